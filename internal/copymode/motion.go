package copymode

import (
	"math"

	"berth/internal/vt"
	"berth/keymap"
)

// move carries out an action that only moves the cursor or the view, and reports whether it was
// one. A count of 0 means that none was typed.
func (m *Model) move(action keymap.CopyAction, count int) bool {
	n, rows := max(count, 1), m.rows()
	switch action {
	case keymap.CopyUp:
		m.goToRow(m.cursor.Row - n)
	case keymap.CopyDown:
		m.goToRow(m.cursor.Row + n)
	case keymap.CopyScreenTop:
		m.goToRow(m.view.top + min(n, rows) - 1)
	case keymap.CopyScreenMiddle:
		m.goToRow(m.view.top + (rows-1)/2)
	case keymap.CopyScreenBottom:
		m.goToRow(m.view.top + max(rows-n, 0))
	case keymap.CopyScrollUp:
		m.scroll(-n)
	case keymap.CopyScrollDown:
		m.scroll(n)
	case keymap.CopyHalfPageUp:
		m.turn(-n * max(rows/2, 1))
	case keymap.CopyHalfPageDown:
		m.turn(n * max(rows/2, 1))
	case keymap.CopyPageUp:
		m.turn(-n * max(rows-2, 1))
	case keymap.CopyPageDown:
		m.turn(n * max(rows-2, 1))
	case keymap.CopyTop, keymap.CopyBottom:
		if action == keymap.CopyBottom && count == 0 {
			m.view.top, n = m.page.Len(), m.lastWritten()+1
		}
		m.place(m.page.snap(vt.Position{Row: n - 1}))
	case keymap.CopyJumpAgain, keymap.CopyJumpReverse:
		m.jumpBy(n, m.jump.backward == (action == keymap.CopyJumpAgain), true)
	case keymap.CopyMatchingBracket:
		m.place(m.page.matchingBracket(m.cursor))
	case keymap.CopyLineEnd:
		last := m.page.lastRow(m.cursor.Row)
		for ; n > 1 && last+1 < m.page.Len(); n-- {
			last = m.page.lastRow(last + 1)
		}
		m.place(m.page.rowEnd(last, m.options.Keys.Emacs()))
		if m.selection.unit == block {
			m.goal = math.MaxInt // as in vi, the block then takes every line to its end
		}
	default:
		for range n {
			to, known := m.step(action)
			if !known {
				return false
			}
			if to == m.cursor {
				break
			}
			m.place(to)
		}
	}
	return true
}

// step returns where one repetition of a motion leads, if the action is such a motion.
func (m *Model) step(action keymap.CopyAction) (to vt.Position, known bool) {
	p, at, words := &m.page, m.cursor, smallWords
	if m.options.Keys.Emacs() {
		words = plainWords
	}
	switch action {
	case keymap.CopyLeft:
		return m.sideways(p.previous, vt.Position{Row: at.Row, Col: at.Col - 1}), true
	case keymap.CopyRight:
		return m.sideways(p.next, p.after(at)), true
	case keymap.CopyLineStart:
		return vt.Position{Row: p.firstRow(at.Row)}, true
	case keymap.CopyTextStart:
		start := vt.Position{Row: p.firstRow(at.Row)}
		if first, ok := p.nextWord(start, p.next, bigWords); ok && p.char(start) == " " && first.Row <= p.lastRow(at.Row) {
			return first, true
		}
		return start, true
	case keymap.CopyNextWord:
		return m.wordStart(words), true
	case keymap.CopyNextBigWord:
		return m.wordStart(bigWords), true
	case keymap.CopyPreviousWord:
		return m.farEdge(p.previous, words), true
	case keymap.CopyPreviousBigWord:
		return m.farEdge(p.previous, bigWords), true
	case keymap.CopyWordEnd:
		return m.wordEnd(words), true
	case keymap.CopyBigWordEnd:
		return m.wordEnd(bigWords), true
	case keymap.CopyPreviousParagraph:
		return m.paragraphEdge(-1), true
	case keymap.CopyNextParagraph:
		return m.paragraphEdge(1), true
	}
	return at, false
}

// sideways steps through the text, but to the neighbouring cell while a block is selected, whose
// corner may lie where there is none.
func (m *Model) sideways(step stepper, neighbour vt.Position) vt.Position {
	if m.selection.unit == block {
		return m.page.snap(neighbour)
	}
	to, _ := step(m.cursor)
	return to
}

func (m *Model) goToRow(number int) {
	m.cursor = m.page.snap(vt.Position{Row: number, Col: m.goal})
	if end := m.page.rowEnd(m.cursor.Row, m.options.Keys.Emacs()); m.selection.unit != block && end.Before(m.cursor) {
		m.cursor = end
	}
}

// lastWritten returns the last row that has text or the terminal's cursor.
func (m *Model) lastWritten() int {
	last := m.page.Len() - 1
	for last > m.page.Top()+m.page.Cursor().Y && m.page.RowText(last) == "" {
		last--
	}
	return last
}

func (m *Model) wordStart(classOf classifier) vt.Position {
	p, from := &m.page, m.cursor
	if classOf(p.char(from)) != space {
		from = p.edge(from, p.next, classOf)
	}
	if to, ok := p.nextWord(from, p.next, classOf); ok {
		return to
	}
	return from
}

// farEdge goes to the far side of this word, or of the next if the cursor is there already.
func (m *Model) farEdge(step stepper, classOf classifier) vt.Position {
	near, ok := m.page.nextWord(m.cursor, step, classOf)
	if !ok {
		return m.cursor
	}
	return m.page.edge(near, step, classOf)
}

func (m *Model) wordEnd(classOf classifier) vt.Position {
	p := &m.page
	if !m.options.Keys.Emacs() {
		return m.farEdge(p.next, classOf)
	}
	last := m.farEdge(p.next, classOf)
	if classOf(p.char(m.cursor)) != space {
		last = p.edge(m.cursor, p.next, classOf)
	} else if last == m.cursor {
		return last
	}
	past, _ := p.next(last)
	return past
}

// paragraphEdge finds the blank row beyond this paragraph, upwards (-1) or downwards (1).
func (m *Model) paragraphEdge(direction int) vt.Position {
	number := m.cursor.Row
	for _, blank := range []bool{true, false} {
		for number >= 0 && number < m.page.Len() && (m.page.RowText(number) == "") == blank {
			number += direction
		}
	}
	return m.page.snap(vt.Position{Row: number})
}
