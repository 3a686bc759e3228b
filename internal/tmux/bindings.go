package tmux

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/kballard/go-shellquote"

	"berth/internal/store"
	"berth/internal/tmux/syntax"
	"berth/keymap"
)

// A binding is what bind-key or unbind-key has made of a key. It lies over berth's own.
type binding struct {
	// Root is set if the key works without the prefix.
	Root bool   `json:"root,omitzero"`
	Key  string `json:"key"`
	// Words are a command line for tmux. Without any, the key is unbound.
	Words []store.Text `json:"words,omitempty"`
}

func bindingCommands() []spec {
	return []spec{
		{"bind-key", "bind", "nN:rT:", "key command [argument ...]", 0, bindKey},
		{"unbind-key", "unbind", "nqT:", "key", 0, func(c *call) error { return quietly(c.bind(nil), c.args) }},
	}
}

func bindKey(c *call) error {
	commands, err := syntax.Bound(c.args.Words[1:], c.getenv)
	if err != nil {
		return err
	}
	if len(commands) == 0 {
		return errors.New("no command")
	}
	if _, err := c.check(commands); err != nil {
		return err
	}
	return c.bind([]string{"if-shell", "-F", "1", syntax.Join(commands) + " "}) // with the space, no ";" ends the word
}

func (c *call) bind(words []string) error {
	key, ok := syntax.ParseKey(c.args.Word(0))
	if !ok {
		return fmt.Errorf("unknown key: %s", c.args.Word(0))
	}
	table := c.args.GetOr('T', "prefix")
	if table != "prefix" && table != "root" {
		return refusal("key table %s is not built", table)
	}
	made := binding{Root: table == "root" || c.args.Has('n'), Key: key.String(), Words: store.Texts(words)}
	c.state.Bindings = append(slices.DeleteFunc(c.state.Bindings, func(b binding) bool { return b.Root == made.Root && b.Key == made.Key }), made)
	c.overrideConfig()
	return nil
}

// berthBindings has each key run this program as tmux, for the focused pane.
func (l *Layer) berthBindings() (bindings []keymap.Binding) {
	for _, b := range l.state.Bindings {
		key, err := keymap.ParseKey(b.Key)
		if err != nil {
			continue
		}
		made := keymap.Binding{Key: key}
		if b.Root {
			made.Table = keymap.Direct
		}
		if len(b.Words) > 0 {
			made.Shell = shellquote.Join(append([]string{filepath.Join(ProgramFolder(l.Paths), "tmux"), "-S", l.Paths.Socket}, store.Strings(b.Words)...)...)
		}
		bindings = append(bindings, made)
	}
	return bindings
}
