package command

import (
	"slices"
	"strings"
)

// ForTmux returns the action that does what a command of tmux does, or nil.
func ForTmux(line string) *Action {
	words := strings.Fields(line)
	for end := len(words); end > 0; end-- { // such as "-c DIR" at the end changes nothing here
		for _, a := range table() {
			if slices.Contains(a.Tmux, strings.Join(words[:end], " ")) {
				return a
			}
		}
	}
	return nil
}

// InsteadOfTmux says how to do without a command of tmux that is no action here, or returns nothing.
func InsteadOfTmux(line string) string {
	switch name, _, _ := strings.Cut(strings.TrimSpace(line), " "); name {
	case "source-file", "source":
		return "the config applies as soon as it is saved"
	case "set", "set-option", "setw", "set-window-option", "show", "show-options":
		return "options are in the config, which 'berth config' shows"
	case "bind", "bind-key", "unbind", "unbind-key":
		return "keys are bound in the config's [keys]"
	case "set-hook":
		return "hooks are in the config's [hooks]"
	case "run-shell":
		return `a key takes { shell = "a line" }`
	}
	return ""
}
