package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	actions "berth/internal/command"
	"berth/internal/suggest"
)

// synonyms are what other multiplexers and schedulers call a command.
var synonyms = map[string][]string{
	"attach":   {"attach-session", "a", "at"},
	"capture":  {"capture-pane"},
	"close":    {"kill", "kill-pane", "kill-window", "kill-session"},
	"keys":     {"list-keys"},
	"sessions": {"list-sessions"},
	"ls":       {"list-windows", "list-panes"},
	"open":     {"new", "new-session", "new-window", "split-window"},
	"run":      {"exec"},
	"send":     {"send-keys"},
	"stop":     {"kill-server"},
	"rm":       {"remove", "delete", "del"},
}

// guess returns a hint at what a word that is no subcommand was meant to be, or nothing.
func guess(parent *cobra.Command, word string) string {
	meant := func(words string) string { return "Did you mean '" + words + "'?" }
	var names []string
	for _, sub := range parent.Commands() {
		if slices.Contains(synonyms[sub.Name()], word) {
			return meant(sub.CommandPath())
		}
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	if action := cmp.Or(actions.Lookup(word), actions.ForTmux(word)); action != nil && (!parent.HasParent() || parent.Name() == "do") {
		return meant("berth do " + action.Name)
	}
	if way := actions.InsteadOfTmux(word); way != "" {
		return "That is tmux's command; here " + way + "."
	}
	if nearest, near := suggest.Nearest(word, names); near {
		return meant(parent.CommandPath() + " " + nearest)
	}
	return ""
}
