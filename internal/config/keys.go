package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"berth/internal/suggest"
	"berth/keymap"
)

// The names of the binding tables: [keys], [keys.root] and [keys.copy].
const (
	prefixedTable = "keys"
	rootTable     = "keys.root"
	copyTable     = "keys.copy"
)

// unbound is the action that takes a default binding away.
const unbound = "none"

type prefixField struct{ keys *keymap.Map }

func (f prefixField) literal() string { return strconv.Quote(f.keys.Prefix().String()) }
func (f prefixField) accepts() string { return "a key" }

func (f prefixField) set(text string) error {
	key, err := parseKey(text)
	if err != nil {
		return err
	}
	// A prefix that never arrives would leave no key to detach with.
	if sent, lost := map[string]string{"ctrl+i": "tab", "ctrl+m": "enter", "ctrl+[": "esc"}[key.String()]; lost {
		return fmt.Errorf("terminals send %s as %s; choose another key", key, sent)
	}
	f.keys.SetPrefix(key)
	return nil
}

// parseKey is keymap's, but names the nearest key where one word of it is misspelt.
func parseKey(text string) (keymap.Key, error) {
	key, err := keymap.ParseKey(text)
	if err == nil {
		return key, nil
	}
	words := strings.FieldsFunc(text, func(r rune) bool { return r == '+' || r == '-' || r == ' ' })
	for i, word := range words {
		valid := []string{"ctrl", "alt", "shift", "super"}
		if i == len(words)-1 {
			valid = keymap.KeyNames()
		}
		if nearest, near := suggest.Nearest(word, valid); near && len(word) > 1 {
			words[i] = nearest
		}
	}
	guess, guessErr := keymap.ParseKey(strings.Join(words, "+"))
	if guessErr != nil || len(text) > 32 {
		return key, err
	}
	return key, fmt.Errorf("unknown key %q; the nearest is %q", text, guess)
}

// bind applies an entry under [keys], and reports whether that used up the entries that it holds.
func (r *reader) bind(e entry, contents []entry) (used bool, err error) {
	table, rest := prefixedTable, e.path[1:]
	if name := prefixedTable + "." + suggest.Fold(rest[0]); name == rootTable || name == copyTable {
		table, rest = name, rest[1:]
	}
	if len(rest) == 0 {
		if !e.value.isTable() {
			return false, fmt.Errorf("%s is a table: put [%s] on a line of its own", table, table)
		}
		return false, nil
	}
	key, err := parseKey(rest[0])
	if err != nil {
		if table == prefixedTable && e.value.isTable() && !slices.ContainsFunc(contents, isBindingField) {
			_, err = choose("table", prefixedTable+"."+rest[0], []string{rootTable, copyTable})
		}
		return false, err
	}
	if err := r.claim(bindingName(table, key), e.line); err != nil {
		return false, err
	}
	if table == copyTable {
		return true, r.bindCopy(key, e)
	}

	if len(rest) > 1 { // a dotted key, as in t.run = "make", which has room for one field
		contents = []entry{e}
	}
	binding, err := readBinding(e.value, contents, len(e.path)-len(rest)+2)
	if err != nil {
		return false, err
	}
	binding.Key = key
	if table == rootTable {
		binding.Table = keymap.Direct
	}
	bindOrUnbind(r.config.Keymap, binding)
	return true, nil
}

// bindOrUnbind takes a key's binding away if the new one does nothing.
func bindOrUnbind(keys *keymap.Map, b keymap.Binding) {
	if b.Action == 0 && b.Do+b.Command+b.Shell == "" && b.Steps == nil {
		keys.Unbind(b.Table, b.Key)
	} else {
		keys.Bind(b)
	}
}

func isBindingField(e entry) bool {
	_, err := bindingField(e.name())
	return err == nil
}

func bindingName(table string, key keymap.Key) string {
	return fmt.Sprintf("%q in [%s]", key, table)
}

func (r *reader) bindCopy(key keymap.Key, e entry) error {
	if len(e.path) > 3 || !e.value.isScalar() {
		return errors.New(`a key of copy mode takes an action's name or "none"`)
	}
	action, err := chooseAction(e.value.text, keymap.CopyActions())
	if err == nil {
		r.config.copyBindings = append(r.config.copyBindings, copyBinding{key, action})
	}
	return err
}

// chooseAction finds an action by name. The one that unbinds is the zero value.
func chooseAction[A fmt.Stringer](name string, actions []A) (action A, err error) {
	if strings.TrimSpace(name) == "" {
		return action, fmt.Errorf("the action is empty; to take a key away, write %q", unbound)
	}
	names := make([]string, len(actions), len(actions)+1)
	for i, candidate := range actions {
		names[i] = candidate.String()
	}
	i, err := choose("action", name, append(names, unbound))
	if err != nil || i == len(actions) {
		return action, err
	}
	return actions[i], nil
}

// checkPrefix refuses a key that is both the prefix and bound without it: one could never fire.
func (r *reader) checkPrefix() {
	keys := r.config.Keymap
	if _, bound := keys.Lookup(keymap.Direct, keys.Prefix()); bound {
		keys.Unbind(keymap.Direct, keys.Prefix())
		line := r.lines[bindingName(rootTable, keys.Prefix())]
		r.mistakes = append(r.mistakes, mistake{line, fmt.Errorf("%q is the prefix; choose another key", keys.Prefix())})
	}
}
