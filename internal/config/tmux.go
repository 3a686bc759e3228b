package config

import (
	"fmt"
	"slices"
	"strings"

	"berth/internal/command"
	"berth/internal/suggest"
)

// tmuxOptions gives berth's way for the options that are most often set in tmux.
var tmuxOptions = map[string]string{
	"historylimit":       `the option here is "scrollback"`,
	"modekeys":           `the option here is "copy_keys"`,
	"statusposition":     `the option here is "bar_position"`,
	"setclipboard":       `the option here is "clipboard"`,
	"defaultcommand":     `the option here is "shell"`,
	"baseindex":          "tabs are always numbered from 1",
	"panebaseindex":      "panes are always numbered from 1",
	"renumberwindows":    "tabs are always numbered without gaps",
	"focusevents":        "they are always passed on",
	"defaultterminal":    "TERM is always xterm-256color",
	"synchronizepanes":   `the action here is "toggle-sync"`,
	"status":             `the option here is "bar"`,
	"statusleft":         `the option here is "bar_left"`,
	"statusright":        `the option here is "bar_right"`,
	"statusinterval":     `the option here is "bar_interval"`,
	"statusstyle":        "the table here is [colors]",
	"windowstatusformat": `the option here is "tab_format"`,
}

// notAnOption improves on the error for an unknown option, if tmux has one of that name.
func notAnOption(name string, err error) error {
	if ours, ok := tmuxOptions[suggest.Fold(name)]; ok {
		return fmt.Errorf("%q is tmux's name; %s", name, ours)
	}
	return err
}

// notAnAction improves on the error for an unknown action, if the text is a command of tmux or
// looks like a line for the shell.
func notAnAction(text string, err error) error {
	if action := command.ForTmux(text); action != nil {
		return fmt.Errorf("%q is tmux's command; the action here is %q", text, action)
	}
	if way := command.InsteadOfTmux(text); way != "" {
		return fmt.Errorf("%q is tmux's command; here %s", text, way)
	}
	if len(strings.Fields(text)) > 1 {
		return fmt.Errorf("%w; for a shell command write { run = %q }", err, text)
	}
	return err
}

// isTmuxLine reports whether a line comes from a tmux.conf.
func isTmuxLine(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	return !strings.HasPrefix(strings.TrimSpace(rest), "=") &&
		slices.Contains([]string{"set", "setw", "set-option", "set-window-option", "bind", "bind-key", "unbind", "unbind-key"}, first)
}
