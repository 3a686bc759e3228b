package keymap

import (
	"cmp"
	"slices"
	"strings"
)

// Table says when a binding applies.
type Table uint8

// The tables.
const (
	Prefixed Table = iota // after the prefix
	Direct                // without the prefix, so programs never see the key
)

// Binding is what one key does: an action, a list of them, a command or a shell line.
type Binding struct {
	Table  Table
	Key    Key
	Action Action
	// Command is a shell line, to be run in the focused terminal's directory and environment.
	Command string
	// Do stands in place of Action for one that has arguments, or no constant here. It holds the
	// words that would follow "berth do", such as "resize-left 10".
	Do string
	// Steps are several actions, each written as Do is. The pointer keeps a Binding comparable.
	Steps *[]string
	// Shell is a line for sh, to be run outside any tab.
	Shell string
	// If and Unless are patterns for the foreground program, which gets the key if the binding does not apply.
	If, Unless string
}

// Map is a prefix and a set of bindings. Once it is no longer changed it is safe for concurrent use.
type Map struct {
	prefix   Key
	bindings []Binding // in the order they were made; at most one per table and key
}

// Default returns a new map of the default keys: the prefix is ctrl+b, and no other key is taken.
func Default() *Map {
	m := &Map{prefix: Key{'b', Ctrl}}
	for _, action := range Actions() {
		for _, key := range defaultKeys(actions[action].keys) {
			m.bindings = append(m.bindings, Binding{Key: key, Action: action})
		}
	}
	return m
}

// defaultKeys reads a list of keys from this package's own tables.
func defaultKeys(list string) []Key {
	var keys []Key
	for text := range strings.FieldsSeq(list) {
		key, err := ParseKey(text)
		if err != nil {
			panic(err)
		}
		keys = append(keys, key)
	}
	return keys
}

// Prefix returns the key that comes before the keys of the Prefixed table.
func (m *Map) Prefix() Key { return m.prefix }

// SetPrefix changes the prefix. Pressed twice it is sent to the program, unless it is bound in
// the Prefixed table.
func (m *Map) SetPrefix(key Key) { m.prefix = key }

// Clone returns a copy that can be changed by itself.
func (m *Map) Clone() *Map { return &Map{m.prefix, slices.Clone(m.bindings)} }

// Bind adds a binding, replacing any other of its table and key.
func (m *Map) Bind(binding Binding) {
	m.Unbind(binding.Table, binding.Key)
	m.bindings = append(m.bindings, binding)
}

// Unbind removes the key's binding, if it has one.
func (m *Map) Unbind(table Table, key Key) {
	m.bindings = slices.DeleteFunc(m.bindings, func(b Binding) bool { return b.Table == table && b.Key == key })
}

// Lookup returns what the key does.
func (m *Map) Lookup(table Table, key Key) (Binding, bool) {
	for i := range m.bindings { // every key comes by here, and a Binding is large
		if binding := &m.bindings[i]; binding.Table == table && binding.Key == key {
			return *binding, true
		}
	}
	if table == Prefixed && key == m.prefix {
		return Binding{Key: key, Action: SendPrefix}, true
	}
	return Binding{}, false
}

// Entry is one line of help: an action or a command, and its keys. It may have none.
type Entry struct {
	Section string
	Action  Action
	Command string
	Do      string
	Steps   *[]string
	Shell   string
	// Help is the action's help, or else what is bound, as it was written.
	Help             string
	Prefixed, Direct []Key
}

// Binding returns what does the entry, without a key.
func (e Entry) Binding() Binding {
	return Binding{Action: e.Action, Command: e.Command, Do: e.Do, Steps: e.Steps, Shell: e.Shell}
}

// Entries lists every action and then every bound command, section by section.
func (m *Map) Entries() []Entry {
	var entries []Entry
	for _, action := range Actions() {
		entries = append(entries, Entry{Section: action.section(), Action: action, Help: action.Help()})
	}
	bindings := m.bindings
	if twice, _ := m.Lookup(Prefixed, m.prefix); !slices.Contains(bindings, twice) {
		bindings = append(slices.Clone(bindings), twice)
	}
	for _, b := range bindings {
		own := Entry{Section: "Commands", Action: b.Action, Command: b.Command, Do: b.Do, Steps: b.Steps, Shell: b.Shell}
		if own.Help = b.Command + b.Do + b.Shell; b.Steps != nil {
			own.Help = strings.Join(*b.Steps, "; ")
		}
		i := slices.IndexFunc(entries, func(e Entry) bool { return e.Binding() == own.Binding() })
		if i < 0 {
			i = len(entries)
			entries = append(entries, own)
		}
		if b.Table == Direct {
			entries[i].Direct = append(entries[i].Direct, b.Key)
		} else {
			entries[i].Prefixed = append(entries[i].Prefixed, b.Key)
		}
	}
	return entries
}

// Strokes spells out each way to invoke the entry, such as "alt+z" and "ctrl+b z".
func (m *Map) Strokes(entry Entry) []string {
	var strokes []string
	for _, key := range entry.Direct {
		strokes = append(strokes, key.String())
	}
	for _, key := range entry.Prefixed {
		strokes = append(strokes, m.prefix.String()+" "+key.String())
	}
	return strokes
}

// KeyOf returns the first key that is bound to the action in a table.
func (m *Map) KeyOf(table Table, action Action) (Key, bool) {
	for _, binding := range m.bindings {
		if binding.Table == table && binding.Action == action {
			return binding.Key, true
		}
	}
	return Key{}, false
}

// KeyOfNamed is KeyOf for an action's name, so it also finds those that have no constant.
func (m *Map) KeyOfNamed(table Table, name string) (Key, bool) {
	for _, binding := range m.bindings {
		if binding.Table == table && cmp.Or(binding.Do, binding.Action.String()) == name {
			return binding.Key, true
		}
	}
	return Key{}, false
}
