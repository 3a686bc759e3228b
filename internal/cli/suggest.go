package cli

import (
	"cmp"
	"slices"

	"github.com/spf13/cobra"

	actions "berth/internal/command"
	"berth/internal/suggest"
	"berth/internal/tmux"
)

// synonyms are what other multiplexers and schedulers call a command.
var synonyms = map[string][]string{
	"attach":   {"attach-session", "a", "at"},
	"capture":  {"capture-pane"},
	"close":    {"kill", "kill-pane"},
	"keys":     {"list-keys"},
	"ls":       {"list-panes"},
	"sessions": {"list-sessions"},
	"tree":     {"list-windows"},
	"run":      {"exec"},
	"send":     {"send-keys"},
	"stop":     {"kill-server"},
	"rm":       {"remove", "delete", "del"},
}

// guess returns a hint at what a word that is no subcommand was meant to be, or nothing.
func guess(parent *cobra.Command, word string) string {
	if sub := withSynonym(parent, word); sub != nil {
		return meant(sub.CommandPath())
	}
	if !parent.HasParent() || parent.Name() == "do" {
		if hint := guessByMeaning(parent, word); hint != "" {
			return hint
		}
	}
	var names []string
	for _, sub := range parent.Commands() {
		if !sub.Hidden {
			names = append(names, sub.Name())
		}
	}
	if nearest, near := suggest.Nearest(word, names); near {
		return meant(parent.CommandPath() + " " + nearest)
	}
	return ""
}

func meant(words string) string { return "Did you mean '" + words + "'?" }

func withSynonym(parent *cobra.Command, word string) *cobra.Command {
	for _, sub := range parent.Commands() {
		if slices.Contains(synonyms[sub.Name()], word) {
			return sub
		}
	}
	return nil
}

// guessByMeaning names berth's way for an action's name or a command of tmux. Neither is a slip of
// the finger, so what is only spelled like it must not be offered.
func guessByMeaning(parent *cobra.Command, word string) string {
	name, spoken := tmux.FullName(word)
	if sub := withSynonym(parent, name); sub != nil {
		return meant(sub.CommandPath())
	}
	if action := cmp.Or(actions.Lookup(word), actions.Lookup(name), actions.ForTmux(name)); action != nil {
		return meant("berth do " + action.Name)
	}
	if way := actions.InsteadOfTmux(name); way != "" {
		return "That is tmux's command; here " + way + "."
	}
	if !spoken {
		return ""
	}
	for ours, theirs := range synonyms {
		if slices.Contains(theirs, name) {
			return meant("berth " + ours)
		}
	}
	return meant("berth tmux " + word)
}
