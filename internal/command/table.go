// Package command owns the table of actions: each has a name, typed arguments, help and one
// function. Keys, the palette and the command line all go through it, and help, completion and the
// manual come from it. To add an action, declare it in a file of this package.
package command

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"berth/keymap"
)

// Section is a heading under which help lists actions.
type Section string

// The sections.
const (
	Tabs       Section = "Tabs"
	Sessions   Section = "Sessions"
	Panes      Section = "Panes"
	Floats     Section = "Floats"
	Scrollback Section = "Scrollback"
	General    Section = "General"
)

var sections = []Section{Tabs, Panes, Floats, Sessions, Scrollback, General}

// Action is a named operation on the workspace.
type Action struct {
	// ID is set for an action that keymap exports. The five fields below are then taken from there.
	ID keymap.Action

	Name, Help string
	Section    Section
	// Repeats says that just after the action its key works again without the prefix.
	Repeats bool
	// Tmux lists the commands that do the same there, for those who search by them.
	Tmux []string

	// Keys lists the default keys after the prefix, of an action that has no ID.
	Keys   string
	Params []Param
	// NeedsClient has the action done by an attached client, so that Call.Screen is never nil.
	NeedsClient bool
	// PrefersClient has it done by one if any is attached.
	PrefersClient bool
	// WorksWithoutTabs has the action done even if there is no Call.Pane.
	WorksWithoutTabs bool
	// GivesExitCode has the command line wait for the program that the action starts, and exit as that does.
	GivesExitCode bool
	Run           func(*Call) error
}

// declared gathers the actions of each file. Help lists those without an ID in this order.
func declared() []Action {
	return slices.Concat(
		arrangeActions(), chromeActions(), clientActions(), closeActions(), editorActions(), floatActions(),
		focusActions(), keyActions(), openActions(), paneActions(), programActions(), scrollbackActions(),
		serviceActions(), sessionActions(), tabActions(), worktreeActions(),
	)
}

var table = sync.OnceValue(func() []*Action {
	var all []*Action
	actions := declared()
	for _, entry := range new(keymap.Map).Entries() {
		a := &actions[slices.IndexFunc(actions, func(a Action) bool { return a.ID == entry.Action })]
		a.Name, a.Help, a.Section, a.Repeats = a.ID.String(), entry.Help, Section(entry.Section), a.ID.Repeats()
		a.Tmux = a.ID.TmuxCommands()
		all = append(all, a)
	}
	for i := range actions {
		if actions[i].ID == 0 {
			all = append(all, &actions[i])
		}
	}
	slices.SortStableFunc(all, func(a, b *Action) int {
		return cmp.Compare(slices.Index(sections, a.Section), slices.Index(sections, b.Section))
	})
	return all
})

// Actions returns every action, in the order in which help lists them. They must not be changed.
func Actions() []*Action { return table() }

// Lookup returns the action of that name, or nil.
func Lookup(name string) *Action {
	if i := slices.IndexFunc(table(), func(a *Action) bool { return a.Name == name }); i >= 0 {
		return table()[i]
	}
	return nil
}

// String returns the action's name.
func (a *Action) String() string { return a.Name }

// Arguments spells out what the action takes, such as "[CELLS]".
func (a *Action) Arguments() string {
	words := make([]string, len(a.Params))
	for i, p := range a.Params {
		words[i] = "[" + p.String() + "]"
	}
	return strings.Join(words, " ")
}

// Binding returns what binds a key to the action without arguments.
func (a *Action) Binding() keymap.Binding {
	if a.ID != 0 {
		return keymap.Binding{Action: a.ID}
	}
	return keymap.Binding{Do: a.Name}
}

// DefaultKeys returns a new map with the default keys of every action.
func DefaultKeys() *keymap.Map {
	keys := keymap.Default()
	for _, a := range table() {
		for text := range strings.FieldsSeq(a.Keys) {
			key, err := keymap.ParseKey(text)
			if err != nil {
				panic(err)
			}
			keys.Bind(keymap.Binding{Key: key, Do: a.Name})
		}
	}
	return keys
}

// Entries lists every action with its keys, and then whatever else is bound.
func Entries(keys *keymap.Map) (entries []keymap.Entry) {
	bound := keys.Entries()
	for _, a := range table() {
		plain := a.Binding()
		entry := keymap.Entry{Section: string(a.Section), Action: plain.Action, Do: plain.Do, Help: a.Help}
		same := func(e keymap.Entry) bool { return e.Action == entry.Action && e.Do == entry.Do }
		if i := slices.IndexFunc(bound, same); i >= 0 {
			entry.Prefixed, entry.Direct = bound[i].Prefixed, bound[i].Direct
			bound = slices.Delete(bound, i, i+1)
		}
		entries = append(entries, entry)
	}
	return append(entries, bound...)
}
