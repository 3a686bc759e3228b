package config

import (
	"runtime"
	"strconv"
	"time"

	"berth/internal/barformat"
	"berth/internal/environ"
	"berth/internal/paint"
	"berth/internal/picture"
	"berth/internal/vt"
)

// An option is one top-level setting. Its name is for ever.
type option struct {
	name string
	// initial is the default, written as in the file but without quotes.
	initial string
	// varies describes a default that differs between systems, or is too long for the manual's table.
	varies string
	field  func(*Config) field
	help   string
}

// options lists the options in the order in which they are documented.
func options() []option {
	return []option{
		{
			name: "prefix", initial: "ctrl+b",
			field: func(c *Config) field { return prefixField{c.Keymap} },
			help:  "The key that comes before berth's own keys. Pressed twice, it goes to the program.",
		},
		{
			name: "copy_keys", initial: "auto",
			field: func(c *Config) field {
				return choice(&c.CopyKeys, []string{CopyAuto: "auto", CopyVi: "vi", CopyEmacs: "emacs"})
			},
			help: "The keys of copy mode. With auto they are vi's, unless $VISUAL or $EDITOR names an Emacs.",
		},
		{
			name: "hint_delay", initial: "500ms",
			field: func(c *Config) field { return duration(&c.HintDelay, 0, time.Minute) },
			help:  "How long a pause after the prefix must be to show the keys that can follow.",
		},
		{
			name: "escape_time", initial: "10ms",
			field: func(c *Config) field { return duration(&c.EscapeTime, 0, 2*time.Second) },
			help: "How long a lone Esc is held in case it starts another key. " +
				"Raise it if arrow keys arrive as letters over a slow link.",
		},
		{
			name: "mouse", initial: "true",
			field: func(c *Config) field { return switchField{&c.Mouse} },
			help:  "Click tabs and panes, drag borders, select text and scroll with the mouse.",
		},
		{
			name: "theme", initial: "auto",
			field: func(c *Config) field {
				return choice(&c.Theme, []string{ThemeAuto: "auto", ThemeDark: "dark", ThemeLight: "light"})
			},
			help: "The background that berth's own colours suit. With auto it asks your terminal.",
		},
		{
			name: "true_color", initial: "auto",
			field: func(c *Config) field {
				return choice(&c.TrueColor, []string{paint.TrueColorAuto: "auto", paint.TrueColorOn: "on", paint.TrueColorOff: "off"})
			},
			help: "Whether your terminal is sent 24-bit colours, or the nearest that it has. With auto it is asked.",
		},
		{
			name: "bar_position", initial: "top",
			field: func(c *Config) field { return choice(&c.BarPosition, []string{BarTop: "top", BarBottom: "bottom"}) },
			help:  "Where the tab bar is.",
		},
		{
			name: "bar", initial: "true",
			field: func(c *Config) field { return switchField{&c.Bar.Shown} },
			help:  "Show the bar. The action toggle-bar overrules this.",
		},
		{
			name: "bar_left", initial: barformat.DefaultLeft, varies: "the session",
			field: func(c *Config) field { return formatField{&c.Bar.Left} },
			help:  "What the bar shows before the tabs.",
		},
		{
			name: "tab_format", initial: barformat.DefaultTab, varies: "number, name and mark",
			field: func(c *Config) field { return formatField{&c.Bar.Tab} },
			help:  "How the bar shows each tab.",
		},
		{
			name: "bar_right", initial: barformat.DefaultRight, varies: "who needs you, and where you are",
			field: func(c *Config) field { return formatField{&c.Bar.Right} },
			help:  "What the bar shows at its right end.",
		},
		{
			name: "bar_interval", initial: "5s",
			field: func(c *Config) field { return duration(&c.Bar.Interval, 0, day) },
			help:  "How long after its end a command in the bar's formats runs again; 0 for never.",
		},
		{
			name: "sidebar", initial: "auto",
			field: func(c *Config) field { return choice(&c.Sidebar, sidebarNames) },
			help:  "Show the sidebar: with auto, from 140 columns when there are several sessions. Its key overrules this.",
		},
		{
			name: "pictures", initial: "auto",
			field: func(c *Config) field {
				return choice(&c.Pictures, []string{
					picture.Auto: "auto", picture.Kitty: "kitty", picture.Sixel: "sixel", picture.ITerm2: "iterm2",
					picture.Blocks: "blocks", picture.Off: "off",
				})
			},
			help: "How programs' pictures are shown in your terminal. With auto it is the first of these that it has.",
		},
		{
			name: "clipboard", initial: "true",
			field: func(c *Config) field { return switchField{&c.Clipboard} },
			help:  "Let programs in a terminal set your clipboard with OSC 52. They can never read it.",
		},
		{
			name: "notifications", initial: "true",
			field: func(c *Config) field { return switchField{&c.Notifications} },
			help: "Pass programs' notifications to your terminal, and send one when a long run " +
				"ends or waits for input in a tab that nobody is looking at.",
		},
		{
			name: "notify_after", initial: "10s",
			field: func(c *Config) field { return duration(&c.NotifyAfter, 0, 365*day) },
			help:  "How long a run must last to earn a notification.",
		},
		{
			name: "pane_titles", initial: "true",
			field: func(c *Config) field { return switchField{&c.PaneTitles} },
			help:  "Show each pane's name or program, and its status, in the border above it. A tab of several panes gives a row for that.",
		},
		{
			name: "tmux", initial: "false",
			field: func(c *Config) field { return switchField{&c.Tmux} },
			help:  "Give new terminals $TMUX, $TMUX_PANE and a tmux on PATH that is berth, for the tools that work with tmux.",
		},
		{
			name: "project_sessions", initial: "true",
			field: func(c *Config) field { return switchField{&c.ProjectSessions} },
			help:  "Give each project a session of its own. When false, all share one, apart from those that you make.",
		},
		{
			name: "hook_timeout", initial: "1m",
			field: func(c *Config) field { return duration(&c.HookTimeout, 10*time.Millisecond, day) },
			help:  "How long a hook, or a key's shell line, may run before it is killed.",
		},
		{
			name:  "shell",
			field: func(c *Config) field { return programField{&c.Shell} },
			help:  "The shell of new terminals. When empty it is the $SHELL of whoever opens one.",
		},
		{
			name: "login_shell", initial: strconv.FormatBool(runtime.GOOS == "darwin"),
			varies: "`true` on macOS, else `false`",
			field:  func(c *Config) field { return switchField{&c.LoginShell} },
			help:   "Start new shells as login shells, which read your profile.",
		},
		{
			name: "history", initial: "true",
			field: func(c *Config) field { return switchField{&c.History} },
			help:  "Put each run's command in the shell's history, so that Up recalls it.",
		},
		{
			name: "activation", initial: "startup",
			field: func(c *Config) field {
				return choice(&c.Activation, []string{environ.Startup: "startup", environ.Command: "command", environ.Off: "off"})
			},
			help: "How a terminal's environment is activated: silently after the start-up files, " +
				"as a command shown in the tab, or not at all.",
		},
		{
			name: "start_timeout", initial: "30s",
			field: func(c *Config) field { return duration(&c.StartTimeout, 10*time.Millisecond, day) },
			help:  "How long a caller waits for a new shell's first prompt. The tab stays open after that.",
		},
		{
			name: "idle_timeout", initial: "30m",
			field: func(c *Config) field { return duration(&c.IdleTimeout, 0, 365*day) },
			help:  "How long a terminal that a program opened may sit unused before it is closed; 0 for never.",
		},
		{
			name: "scrollback", initial: strconv.Itoa(vt.DefaultScrollback),
			field: func(c *Config) field { return count(&c.Scrollback, 0, maxScrollback) },
			help:  "How many lines each terminal keeps above its screen.",
		},
		{
			name: "scrollback_bytes", initial: formatSize(vt.DefaultScrollbackBytes),
			field: func(c *Config) field { return size(&c.ScrollbackBytes, 64<<10, 1<<30) },
			help:  "How large one terminal's scrollback may grow, however few lines that is.",
		},
		{
			name: "save_contents", initial: "true",
			field: func(c *Config) field { return switchField{&c.SaveContents} },
			help: "Keep screens, scrollback and the output of runs on disk. " +
				"When false they are in memory only, and a crash or a reboot loses them.",
		},
		{
			name: "emulator", initial: "berth",
			field: func(c *Config) field { return choice(&c.Emulator, []string{vt.Native: "berth", vt.VT10x: "vt10x"}) },
			help:  "The emulator of new terminals. vt10x has no scrollback, reflow or wide characters.",
		},
	}
}
