package copymode

import (
	"strings"

	"berth/internal/vt"
	"berth/keymap"
)

// A jump is the last search for one character within a line.
type jump struct {
	target string
	// till stops next to the character.
	backward, till bool
}

// jumps are the actions that take the next key for their target.
var jumps = map[keymap.CopyAction]jump{
	keymap.CopyJumpForward:  {},
	keymap.CopyJumpBackward: {backward: true},
	keymap.CopyTillForward:  {till: true},
	keymap.CopyTillBackward: {backward: true, till: true},
}

// jumpBy goes to the target's nth place in the line, if it has that many. As in vi, a repeated
// till passes the target that it has stopped at.
func (m *Model) jumpBy(n int, backward, repeated bool) {
	p := &m.page
	step, first, last := p.next, p.firstRow(m.cursor.Row), p.lastRow(m.cursor.Row)
	if backward {
		step = p.previous
	}
	before := m.cursor
	for at, ok := step(before); ok && first <= at.Row && at.Row <= last; at, ok = step(at) {
		if p.char(at) == m.jump.target && (!repeated || !m.jump.till || before != m.cursor) {
			n--
		}
		if n == 0 {
			if m.jump.till {
				at = before
			}
			m.place(at)
			return
		}
		before = at
	}
}

// matchingBracket returns the partner of the line's first bracket from a place on, or that place.
func (p *page) matchingBracket(from vt.Position) vt.Position {
	const brackets = "()[]{}"
	at, last, ok := from, p.lastRow(from.Row), true
	for !strings.Contains(brackets, p.char(at)) || len(p.char(at)) != 1 {
		if at, ok = p.next(at); !ok || at.Row > last {
			return from
		}
	}
	i, step := strings.Index(brackets, p.char(at)), p.next
	if i%2 == 1 {
		step = p.previous
	}
	for depth := 0; ok; at, ok = step(at) {
		switch p.char(at) {
		case string(brackets[i]):
			depth++
		case string(brackets[i^1]):
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return from
}
