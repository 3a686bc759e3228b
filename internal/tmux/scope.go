package tmux

import (
	"slices"
	"strings"
	"sync"
	"time"

	"berth/internal/format"
	"berth/internal/vt"
)

// A scope is what a format's names are about.
type scope struct {
	*call
	place
	client *client
	// extra has names and values in turn.
	extra []string
	now   time.Time
}

func (c *call) scope(at place) scope {
	s := scope{call: c, place: at}
	if best := c.bestClient(at.session); best != nil && (best.control == nil || best.control == c.control || best.session == at.session) {
		s.client = best
	}
	if c.hook != nil {
		s.extra = c.hook.variables()
	}
	return s
}

func (s scope) with(namesAndValues ...string) scope {
	s.extra = slices.Concat(s.extra, namesAndValues)
	return s
}

// expand gives what tmux would: a format with a mistake ends there.
func (s scope) expand(text string) string {
	if !strings.ContainsAny(text, "#%") {
		return text
	}
	f, _ := format.Parse(text)
	return f.Expand(s.forFormat()).String()
}

func (s scope) holds(condition string) bool { return format.IsTrue(s.expand(condition)) }

// shellCommand expands a shell line. The values are its arguments, and no part of its code.
func (s scope) shellCommand(line string) []string {
	f, err := format.Parse(line)
	if err != nil {
		return format.Command{Line: line}.Argv()
	}
	return f.Command(s.forFormat()).Argv()
}

func (s scope) forFormat() format.Scope {
	return format.Scope{Value: s.lookUp, Each: s.each, Search: s.search, Now: s.now}
}

// A variable has a value wherever the thing that its group is about is known.
type variable struct {
	name  string
	value func(scope) string
}

type knownVariable struct {
	variable
	applies func(scope) bool
}

// variables is filled at its first use. Some are formats in their turn, so it can have no initial value.
var variables struct {
	sync.Once
	byName map[string]knownVariable
}

func knownVariables() map[string]knownVariable {
	variables.Do(func() {
		all := map[string]knownVariable{}
		variables.byName = all
		add := func(group []variable, applies func(scope) bool) {
			for _, v := range group {
				all[v.name] = knownVariable{v, applies}
			}
		}
		add(serverVariables(), func(scope) bool { return true })
		add(sessionVariables(), func(s scope) bool { return s.session != nil })
		add(windowVariables(), func(s scope) bool { return s.window != nil })
		add(paneVariables(), func(s scope) bool { return s.pane != nil })
		add(screenVariables(), func(s scope) bool { return s.pane != nil })
		add(clientVariables(), func(s scope) bool { return s.client != nil })
		for short, name := range map[string]string{
			"#D": "pane_id", "#F": "window_flags", "#H": "host", "#h": "host_short", "#I": "window_index",
			"#P": "pane_index", "#S": "session_name", "#T": "pane_title", "#W": "window_name",
		} {
			all[short] = all[name]
		}
	})
	return variables.byName
}

func (s scope) lookUp(name string) (string, bool) {
	for pair := range slices.Chunk(s.extra, 2) {
		if pair[0] == name {
			return pair[1], true
		}
	}
	if v, known := knownVariables()[name]; known && v.applies(s) {
		return v.value(s), true
	} else if known {
		return "", true
	}
	if value, found := s.optionInFormat(name, s.place); found {
		return value, true
	}
	return s.variableInFormat(name, s.session)
}

func (s scope) each(letter byte) (items []format.Item) {
	add := func(at place, who *client, name string, current bool) {
		inner := s
		inner.place, inner.client = at, who
		items = append(items, format.Item{Scope: inner.forFormat(), Name: name, Current: current})
	}
	switch {
	case letter == 'S':
		for _, other := range slices.SortedFunc(slices.Values(s.world.sessions), func(a, b *session) int { return int(a.ID) - int(b.ID) }) {
			add(other.place(), s.client, other.Name, s.client != nil && other == s.client.session)
		}
	case letter == 'L':
		for _, other := range s.world.clients {
			add(s.place, other, other.name, false)
		}
	case letter == 'W' && s.session != nil:
		for _, w := range s.session.windows {
			add(w.place(), s.client, s.windowName(w), w == s.session.current)
		}
	case letter == 'P' && s.window != nil:
		for _, p := range s.window.panes {
			add(p.place(), s.client, "", p == s.window.active)
		}
	}
	return items
}

func (s scope) search(matches func(string) bool) int {
	if s.pane == nil {
		return 0
	}
	text := s.pane.freeze(false)
	for row := range text.Len() {
		if matches(text.RowText(row)) {
			return row + 1
		}
	}
	return 0
}

func (p *pane) freeze(history bool) (text *vt.Text) {
	p.Terminal.View(func(screen vt.Emulator) { text = screen.Freeze(history) })
	return text
}
