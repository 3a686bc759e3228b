package copymode

import (
	"strings"

	"berth/internal/vt"
)

// LastOutput returns what the last command printed, or has printed so far, without the line
// breaks at its end. It reports false if the text shows no command.
func LastOutput(text *vt.Text) (string, bool) {
	p := page{Text: text}
	s, ok := p.outputAround(text.Len() - 1)
	return p.text(s), ok
}

func (m *Model) goToPrompt(backward bool, count int) Result {
	direction, notice := 1, "no later prompt"
	if backward {
		direction, notice = -1, "no earlier prompt"
	}
	from := m.cursor.Row
	if start, ok := m.page.findPrompt(from, -1); ok && backward && from == m.page.Top()+m.page.Cursor().Y {
		if _, running := m.page.markWithin(vt.OutputStart, start.Row+1, m.page.Len()); !running {
			from = start.Row // the prompt being typed at may have several rows, and is no destination
		}
	}
	for range count {
		at, ok := m.page.findPrompt(from+direction, direction)
		if !ok {
			return Result{Notice: notice}
		}
		m.place(m.page.snap(at))
		from, notice = at.Row, ""
		if !m.shows(at.Row) {
			m.view.top = at.Row // its output fills the view
		}
	}
	return Result{}
}

// takeOutput selects or copies the output of the command that the cursor is in.
func (m *Model) takeOutput(yank bool) Result {
	s, ok := m.page.outputAround(m.cursor.Row)
	switch {
	case !ok:
		return Result{Notice: "no command here"}
	case s.start == s.end:
		return Result{Notice: "that command printed nothing"}
	case yank:
		return Result{Done: true, Copy: m.page.text(s)}
	}
	m.selectSpan(s)
	return Result{}
}

// findPrompt returns the start of the first prompt from a row on, upwards (-1) or downwards (1).
func (p *page) findPrompt(from, direction int) (vt.Position, bool) {
	for number, n := from, p.Len(); number >= 0 && number < n; number += direction {
		if col, ok := p.MarkAt(number, vt.PromptStart); ok {
			return vt.Position{Row: number, Col: col}, true
		}
	}
	return vt.Position{}, false
}

// markWithin returns the first mark of a kind on the rows from first up to end.
func (p *page) markWithin(mark vt.CommandBoundary, first, end int) (vt.Position, bool) {
	for number := first; number < end; number++ {
		if col, ok := p.MarkAt(number, mark); ok {
			return vt.Position{Row: number, Col: col}, true
		}
	}
	return vt.Position{}, false
}

// outputAround returns the output of the command that a row belongs to. A prompt at which
// nothing ran belongs to the command before it.
func (p *page) outputAround(number int) (span, bool) {
	next, finished := p.findPrompt(number+1, 1)
	if !finished {
		next.Row = p.Len() - 1
	}
	for {
		prompt, prompted := p.findPrompt(number, -1)
		first := 0
		if prompted {
			first = prompt.Row + 1
		}
		start, marked := p.markWithin(vt.OutputStart, first, next.Row+1)
		if !marked && !prompted {
			// Its start has left the history, if there is an end.
			end, ended := p.markWithin(vt.OutputEnd, 0, next.Row+1)
			marked = ended && start.Before(end)
		}
		if marked {
			return p.trimmed(span{start, p.outputEnd(start)}), true
		}
		if !prompted {
			return span{}, false
		}
		if s := p.belowInput(prompt, next); finished && s.start != s.end {
			return s, true
		}
		number, next, finished = prompt.Row-1, prompt, true
	}
}

// belowInput returns what lies between the line typed at a prompt and the next prompt. A POSIX
// shell has no hook with which to mark the output of what a person types.
func (p *page) belowInput(prompt, next vt.Position) span {
	for number := next.Row - 1; number >= prompt.Row; number-- {
		if _, ok := p.MarkAt(number, vt.InputStart); ok {
			return p.trimmed(span{vt.Position{Row: p.lastRow(number) + 1}, next})
		}
	}
	return span{}
}

// outputEnd returns where the output that starts at a place ends.
func (p *page) outputEnd(start vt.Position) vt.Position {
	for number := start.Row; number < p.Len(); number++ {
		for _, mark := range []vt.CommandBoundary{vt.OutputEnd, vt.PromptStart} {
			col, ok := p.MarkAt(number, mark)
			if end := (vt.Position{Row: number, Col: col}); ok && !end.Before(start) {
				return end
			}
		}
	}
	return vt.Position{Row: p.Len() - 1, Col: p.Cols()}
}

// trimmed takes the blank rows off the end of a span.
func (p *page) trimmed(s span) span {
	for s.end.Row > s.start.Row && strings.TrimSpace(p.cut(s.end.Row, 0, s.end.Col)) == "" {
		s.end = vt.Position{Row: s.end.Row - 1, Col: p.Cols()}
	}
	s.end.Col = min(s.end.Col, p.row(s.end.Row).used)
	if s.end.Before(s.start) {
		s.end = s.start
	}
	return s
}
