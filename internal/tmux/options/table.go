package options

// The defaults are tmux's, except that a Fixed option has the value that is true of berth.

// applied are the options that berth acts on.
var applied = []Option{
	{Name: "buffer-limit", Scope: Server, Kind: Number, Default: "50"},
	{Name: "command-alias", Scope: Server, Kind: List, Default: "split-pane=split-window,splitp=split-window"},
	{Name: "exit-empty", Scope: Server, Kind: Flag, Default: "on"},

	{Name: "base-index", Scope: Session, Kind: Number, Default: "0"},
	{Name: "default-command", Scope: Session},
	{Name: "default-shell", Scope: Session, Kind: Shell},
	{Name: "default-size", Scope: Session, Kind: Size, Default: "80x24"},
	{Name: "history-limit", Scope: Session, Kind: Number, Default: "2000"},
	{Name: "mouse", Scope: Session, Kind: Flag, Default: "on"},
	{Name: "prefix", Scope: Session, Kind: Key, Default: "C-b"},
	{Name: "renumber-windows", Scope: Session, Kind: Flag, Default: "off"},

	{Name: "automatic-rename", Scope: Window, Kind: Flag, Default: "on"},
	{Name: "automatic-rename-format", Scope: Window, Default: "#{pane_current_command}#{?pane_dead,[dead],}"},
	{Name: "main-pane-height", Scope: Window, Default: "24"},
	{Name: "main-pane-width", Scope: Window, Default: "80"},
	{Name: "other-pane-height", Scope: Window, Default: "0"},
	{Name: "other-pane-width", Scope: Window, Default: "0"},
	{Name: "pane-base-index", Scope: Window, Kind: Number, Default: "0"},
	{Name: "remain-on-exit", Scope: Pane, Kind: Choice, Default: "off", Choices: "off on failed"},
	{Name: "synchronize-panes", Scope: Window, Kind: Flag, Default: "off"},
}

// fixed are those that would change what berth does, and cannot.
var fixed = []Option{
	{Name: "exit-unattached", Scope: Server, Kind: Flag, Default: "off"},
	{Name: "focus-events", Scope: Server, Kind: Flag, Default: "on"},
	{Name: "destroy-unattached", Scope: Session, Kind: Choice, Default: "off", Choices: "off on keep-last keep-group"},
	{Name: "detach-on-destroy", Scope: Session, Kind: Choice, Default: "off", Choices: "off on no-detached previous next"},
	{Name: "key-table", Scope: Session, Default: "root"},
	{Name: "lock-after-time", Scope: Session, Kind: Number, Default: "0"},
	{Name: "prefix2", Scope: Session, Default: "None"},
	{Name: "allow-passthrough", Scope: Pane, Kind: Choice, Default: "on", Choices: "off on all"},
	{Name: "allow-rename", Scope: Pane, Kind: Flag, Default: "off"},
	{Name: "allow-set-title", Scope: Pane, Kind: Flag, Default: "on"},
	{Name: "alternate-screen", Scope: Pane, Kind: Flag, Default: "on"},
	{Name: "monitor-silence", Scope: Window, Kind: Number, Default: "0"},
	{Name: "window-size", Scope: Window, Kind: Choice, Default: "latest", Choices: "largest smallest manual latest"},
	{Name: "xterm-keys", Scope: Window, Kind: Flag, Default: "on"},
}

// styling are those of tmux's own bar, borders, prompts and terminal, none of which berth has.
var styling = []Option{
	{Name: "default-terminal", Scope: Server, Default: "xterm-256color"},
	{Name: "escape-time", Scope: Server, Kind: Number, Default: "10"},
	{Name: "extended-keys", Scope: Server, Kind: Choice, Default: "on", Choices: "off on always"},
	{Name: "extended-keys-format", Scope: Server, Kind: Choice, Default: "xterm", Choices: "csi-u xterm"},
	{Name: "message-limit", Scope: Server, Kind: Number, Default: "1000"},
	{Name: "set-clipboard", Scope: Server, Kind: Choice, Default: "on", Choices: "off external on"},
	{Name: "terminal-features", Scope: Server, Kind: List},
	{Name: "terminal-overrides", Scope: Server, Kind: List},

	{Name: "activity-action", Scope: Session, Kind: Choice, Default: "other", Choices: actions},
	{Name: "bell-action", Scope: Session, Kind: Choice, Default: "any", Choices: actions},
	{Name: "display-panes-active-colour", Scope: Session, Default: "red"},
	{Name: "display-panes-colour", Scope: Session, Default: "blue"},
	{Name: "display-panes-time", Scope: Session, Kind: Number, Default: "1000"},
	{Name: "display-time", Scope: Session, Kind: Number, Default: "750"},
	{Name: "message-command-style", Scope: Session, Default: "bg=black,fg=yellow"},
	{Name: "message-style", Scope: Session, Default: "bg=yellow,fg=black"},
	{Name: "repeat-time", Scope: Session, Kind: Number, Default: "500"},
	{Name: "set-titles", Scope: Session, Kind: Flag, Default: "off"},
	{Name: "set-titles-string", Scope: Session},
	{Name: "status", Scope: Session, Kind: Choice, Default: "on", Choices: "off on 2 3 4 5"},
	{Name: "status-bg", Scope: Session, Default: "default"},
	{Name: "status-fg", Scope: Session, Default: "default"},
	{Name: "status-format", Scope: Session, Kind: List},
	{Name: "status-interval", Scope: Session, Kind: Number, Default: "15"},
	{Name: "status-justify", Scope: Session, Kind: Choice, Default: "left", Choices: "left centre right absolute-centre"},
	{Name: "status-keys", Scope: Session, Kind: Choice, Default: "emacs", Choices: "emacs vi"},
	{Name: "status-left", Scope: Session, Default: "[#{session_name}] "},
	{Name: "status-left-length", Scope: Session, Kind: Number, Default: "10"},
	{Name: "status-left-style", Scope: Session, Default: "default"},
	{Name: "status-position", Scope: Session, Kind: Choice, Default: "bottom", Choices: "top bottom"},
	{Name: "status-right", Scope: Session},
	{Name: "status-right-length", Scope: Session, Kind: Number, Default: "40"},
	{Name: "status-right-style", Scope: Session, Default: "default"},
	{Name: "status-style", Scope: Session, Default: "bg=green,fg=black"},
	{Name: "visual-activity", Scope: Session, Kind: Choice, Default: "off", Choices: "off on both"},
	{Name: "visual-bell", Scope: Session, Kind: Choice, Default: "off", Choices: "off on both"},
	{Name: "visual-silence", Scope: Session, Kind: Choice, Default: "off", Choices: "off on both"},

	{Name: "aggressive-resize", Scope: Window, Kind: Flag, Default: "off"},
	{Name: "clock-mode-colour", Scope: Window, Default: "blue"},
	{Name: "clock-mode-style", Scope: Window, Kind: Choice, Default: "24", Choices: "12 24 12-with-seconds 24-with-seconds"},
	{Name: "copy-mode-current-match-style", Scope: Window, Default: "bg=magenta,fg=black"},
	{Name: "copy-mode-mark-style", Scope: Window, Default: "bg=red,fg=black"},
	{Name: "copy-mode-match-style", Scope: Window, Default: "bg=cyan,fg=black"},
	{Name: "menu-border-lines", Scope: Window, Default: "single"},
	{Name: "menu-border-style", Scope: Window, Default: "default"},
	{Name: "menu-selected-style", Scope: Window, Default: "bg=yellow,fg=black"},
	{Name: "menu-style", Scope: Window, Default: "default"},
	{Name: "mode-keys", Scope: Window, Kind: Choice, Default: "emacs", Choices: "emacs vi"},
	{Name: "mode-style", Scope: Window, Default: "noattr,bg=yellow,fg=black"},
	{Name: "monitor-activity", Scope: Window, Kind: Flag, Default: "off"},
	{Name: "monitor-bell", Scope: Window, Kind: Flag, Default: "on"},
	{Name: "pane-active-border-style", Scope: Pane, Default: "fg=green"},
	{Name: "pane-border-format", Scope: Pane, Default: `#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"`},
	{Name: "pane-border-indicators", Scope: Window, Kind: Choice, Default: "colour", Choices: "off colour arrows both"},
	{Name: "pane-border-lines", Scope: Window, Default: "single"},
	{Name: "pane-border-status", Scope: Window, Kind: Choice, Default: "off", Choices: "off top bottom"},
	{Name: "pane-border-style", Scope: Pane, Default: "default"},
	{Name: "popup-border-lines", Scope: Window, Default: "single"},
	{Name: "popup-border-style", Scope: Window, Default: "default"},
	{Name: "popup-style", Scope: Window, Default: "default"},
	{Name: "remain-on-exit-format", Scope: Pane},
	{Name: "window-active-style", Scope: Pane, Default: "default"},
	{Name: "window-status-activity-style", Scope: Window, Default: "reverse"},
	{Name: "window-status-bell-style", Scope: Window, Default: "reverse"},
	{Name: "window-status-current-format", Scope: Window, Default: windowStatus},
	{Name: "window-status-current-style", Scope: Window, Default: "default"},
	{Name: "window-status-format", Scope: Window, Default: windowStatus},
	{Name: "window-status-last-style", Scope: Window, Default: "default"},
	{Name: "window-status-separator", Scope: Window, Default: " "},
	{Name: "window-status-style", Scope: Window, Default: "default"},
	{Name: "window-style", Scope: Pane, Default: "default"},
}

const (
	actions      = "none any current other"
	windowStatus = "#I:#W#{?window_flags,#{window_flags}, }"
)

// The hooks that berth runs.
const (
	sessionHooks = "after-capture-pane after-kill-pane after-load-buffer after-new-session after-new-window after-paste-buffer " +
		"after-pipe-pane after-rename-session after-rename-window after-resize-pane after-resize-window after-save-buffer " +
		"after-select-layout after-select-pane after-select-window after-send-keys after-set-buffer after-set-environment " +
		"after-set-option after-split-window client-attached client-detached client-resized client-session-changed " +
		"session-closed session-created session-renamed session-window-changed window-linked window-unlinked"
	windowHooks = "pane-died pane-exited pane-title-changed window-layout-changed window-pane-changed window-renamed"
)
