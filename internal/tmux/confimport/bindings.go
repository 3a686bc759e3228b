package confimport

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"berth/internal/command"
	"berth/internal/tmux"
	"berth/internal/tmux/syntax"
	"berth/keymap"
)

// keyName is berth's spelling of a key, or the text itself if that is none.
func keyName(text string) string {
	if key, ok := syntax.ParseKey(text); ok {
		return key.String()
	}
	return text
}

// binding converts bind-key and unbind-key.
func (c *conversion) binding(args syntax.Args, err error) ([]entry, error) {
	key, ok := syntax.ParseKey(args.Word(0))
	if err != nil || !ok {
		return nil, errNoEquivalent
	}
	commands, err := syntax.Bound(args.Words[1:], keepVariable)
	if err != nil {
		return nil, err
	}
	made := entry{key: key.String(), value: quote("none")}
	table := args.GetOr('T', "prefix")
	switch copyTable := map[bool]string{true: "copy-mode", false: "copy-mode-vi"}[c.options["mode-keys"] == "emacs"]; {
	case args.Has('n') || table == "root":
		made.table = "keys.root"
	case table == "prefix":
		made.table = "keys"
	case table == copyTable:
		made.table = "keys.copy"
	default:
		return nil, errNoEquivalent
	}
	switch {
	case len(commands) == 0 && made.table != "keys.copy" && !c.isBound(made, key):
		return nil, errNotNeeded
	case len(commands) == 0:
	case made.table == "keys.copy":
		made.value, err = copyAction(commands)
	default:
		made.value, err = c.bound(commands)
	}
	return []entry{made}, err
}

// keepVariable leaves a variable for the shell that runs the line.
func keepVariable(name string) string { return "${" + name + "}" }

func (c *conversion) isBound(e entry, key keymap.Key) bool {
	for _, old := range c.entries {
		if old.table == e.table && old.key == e.key {
			return true
		}
	}
	binding, found := command.DefaultKeys().Lookup(keymap.Prefixed, key)
	return e.table == "keys" && found && binding.Action != keymap.SendPrefix // which goes with the prefix
}

func copyAction(commands []syntax.Command) (string, error) {
	name, args, _ := tmux.ReadCommand(commands[0]) // what has failed has no flags
	if action := syntax.CopyAction(args.Word(0)); name == "send-keys" && args.Has('X') && action != 0 && len(commands) == 1 {
		return quote(action.String()), nil
	}
	return "", errNoEquivalent
}

// editors is what vim-tmux-navigator's test asks for, as a pattern of a program's name.
const editors = "g?(view|l?n?vim?x?|fzf)(diff)?"

// bound is the value of a key that does these commands.
func (c *conversion) bound(commands []syntax.Command) (string, error) {
	name, args, err := tmux.ReadCommand(commands[0])
	switch {
	case err != nil || len(commands) > 1:
	case name == "run-shell" && !args.Has('C') && !args.Has('c', 'd') && !hasFormat(args.Word(0)):
		return "{ shell = " + quote(args.Word(0)) + " }", nil
	case name == "if-shell" && strings.Contains(args.Word(0), "vim") && strings.HasPrefix(args.Word(1), "send"):
		otherwise, _ := syntax.ParseCommands(args.Word(2), keepVariable) // without any there is no equivalent
		actions, err := c.actions(otherwise)
		return fmt.Sprintf("{ do = %s, unless = %s }", actions, quote(editors)), err
	}
	return c.actions(commands)
}

// actions is one action, or a list.
func (c *conversion) actions(commands []syntax.Command) (string, error) {
	var actions []string
	var last []string
	for _, one := range commands {
		words := c.action(one)
		if followsMovedTab(last, words) {
			last = nil
			continue
		}
		last = words
		if way := command.InsteadOfTmux(one[0]); words == nil && strings.HasPrefix(one[0], "source") {
			return "", errors.New(way)
		} else if words == nil {
			return "", errNoEquivalent
		}
		actions = append(actions, quote(shellquote.Join(words...)))
	}
	switch len(actions) {
	case 0:
		return "", errNoEquivalent
	case 1:
		return actions[0], nil
	}
	return "[" + strings.Join(actions, ", ") + "]", nil
}

// followsMovedTab reports whether an action only goes to the tab that the one before has moved.
// tmux needs that after swap-window, while berth's focus goes with the tab.
func followsMovedTab(before, action []string) bool {
	pair := strings.Join(slices.Concat(before, action), " ")
	return pair == "move-tab-left previous-tab" || pair == "move-tab-right next-tab"
}
