package plain

import (
	"bytes"
	"slices"
	"time"
)

// Filter turns what a command wrote to a terminal into plain text: no escape sequences, \n line
// ends, and each line as it last looked. Tabs, NULs and invalid bytes pass.
//
// Finished lines are held for a while, since the cursor may go up to redraw them. A line that is
// redrawn after it has gone out follows once more.
type Filter struct {
	filterState
	// fixed is how much of Above the cursor cannot reach any more. It is zero between calls.
	fixed      int
	ages       ages
	cols, rows int
}

type filterState struct {
	scanner
	Placeholders placeholders `json:"placeholders,omitzero"`
	// Above is the finished lines that are held, and Below the rows under the cursor, the nearest last.
	Above []byte   `json:"above,omitempty"`
	Below []row    `json:"below,omitempty"`
	Line  line     `json:"line,omitzero"`
	Row   rowState `json:"row,omitzero"`
	// Flushed is the part of Line that Flush has given out already.
	Flushed []byte `json:"flushed,omitempty"`
	// Spilled says that the start of the line has gone out because the line outgrew maxLine.
	Spilled bool `json:"spilled,omitzero"`
	// Rewound says that the cursor went back into that part, so more text needs a new line.
	Rewound bool `json:"rewound,omitzero"`
	// Saved is one more than the column that the command saved on some line, or zero. PastSaved is
	// how many lines the cursor is under that one, or if negative above it.
	Saved     int `json:"saved,omitzero"`
	PastSaved int `json:"past_saved,omitzero"`
	// Addressed says that the cursor came to this row by its number, as in a full-screen program, so
	// the rows around it are unknown until the next newline.
	Addressed bool `json:"addressed,omitzero"`
}

// Append takes more output, and adds to dst the text that can no longer be redrawn. The rest comes
// from ReleaseDue, Release or Flush.
func (f *Filter) Append(dst, p []byte) []byte { return f.append(dst, f.Placeholders.blank(p)) }

func (f *Filter) append(dst, p []byte) []byte {
	f.ages.latest = time.Time{}
	for len(p) > 0 {
		if f.Phase != inText {
			p = f.skipString(p)
			f.sequenceByte(p[:1])
			p = p[1:]
			continue
		}
		if f.atFreshLine() {
			if f.Above, p = appendWholeLines(f.Above, p); len(p) == 0 {
				break
			}
		}
		n := textLength(p)
		if n > 0 {
			f.write(p[:n])
		} else {
			n = 1
			f.control(p[:1])
		}
		p = p[n:]
	}
	if len(f.Above)-f.fixed > 2*maxHeld { // not sooner, so that a flood moves each byte once
		f.fixExcess()
	}
	return f.give(dst)
}

// Flush adds to dst all that is held, the unfinished line too. If that line then grows, only the
// rest follows; if it is redrawn, its new state follows on a line of its own.
func (f *Filter) Flush(dst []byte) []byte {
	if partial := f.Placeholders.flush(); partial != nil {
		dst = f.append(dst, partial)
	}
	if f.amongFinishedLines() || f.lowestText() >= 0 {
		f.deliverRows()
	}
	dst = f.Release(dst)
	f.Above = nil // a run that is over keeps no buffer
	shown := f.shown()
	before := len(dst)
	if dst = f.appendUnflushed(dst, shown); len(dst) > before {
		f.Flushed = append(f.Flushed[:0], shown...)
	}
	return dst
}

// Pending returns what Flush would add, and changes nothing.
func (f *Filter) Pending() []byte {
	c := Filter{filterState: f.filterState}
	c.Above, c.Below, c.Flushed = slices.Clone(c.Above), slices.Clone(c.Below), slices.Clone(c.Flushed)
	c.Line.Text, c.Line.Over, c.Sequence = slices.Clone(c.Line.Text), slices.Clone(c.Line.Over), slices.Clone(c.Sequence)
	return c.Flush(nil)
}

// appendWholeLines is the fast path: it takes lines for as long as they need no editing.
func appendWholeLines(dst, p []byte) (text, rest []byte) {
	for {
		n := textLength(p)
		for n < len(p) && p[n] == '\t' {
			n += 1 + textLength(p[n+1:])
		}
		switch {
		case n+1 < len(p) && p[n] == '\r' && p[n+1] == '\n':
			dst, p = append(append(dst, p[:n]...), '\n'), p[n+2:]
		case n < len(p) && p[n] == '\n':
			dst, p = append(dst, p[:n+1]...), p[n+1:]
		default:
			return dst, p
		}
	}
}

func (f *Filter) atFreshLine() bool {
	return len(f.Line.Text) == 0 && !f.Line.Moved && !f.partlyOut() && f.Saved == 0 &&
		f.Row == open && len(f.Below) == 0 && f.Line.Depth == 0 && !f.Addressed
}

// shown returns the line as it looks now, leaving Over open to the rest of a split character.
func (f *Filter) shown() []byte {
	if len(f.Line.Over) == 0 {
		return f.Line.Text
	}
	settled := f.Line
	settled.Text = slices.Clone(settled.Text)
	settled.settle()
	return settled.Text
}

func (f *Filter) appendUnflushed(dst, shown []byte) []byte {
	if rest, ok := bytes.CutPrefix(shown, f.Flushed); ok {
		return append(dst, rest...)
	}
	if bytes.HasPrefix(f.Flushed, shown) {
		return dst
	}
	return append(append(dst, '\n'), shown...)
}

func (f *Filter) write(text []byte) {
	if f.Rewound {
		f.endLine()
	}
	for len(text) > 0 {
		held := &f.Line.Text
		if f.Line.Moved {
			held = &f.Line.Over
		}
		if len(*held) >= maxLine {
			f.spill()
			continue
		}
		n := min(len(text), maxLine-len(*held))
		*held, text = append(*held, text[:n]...), text[n:]
	}
}

// spill gives out what is held of the line and forgets it.
func (f *Filter) spill() {
	f.Line.settle()
	f.Above = f.appendUnflushed(f.Above, f.Line.Text)
	f.Line.clear()
	f.fixed, f.Flushed, f.Saved, f.Spilled = len(f.Above), f.Flushed[:0], 0, true
}

func (f *Filter) endLine() {
	f.nextLine(f.Row == delivered)
	f.Addressed = false
}

// moveTo goes to a column counted from the start of the line.
func (f *Filter) moveTo(column int) {
	if f.Spilled {
		f.Rewound = true
		f.spill()
		return
	}
	f.Line.moveTo(column)
}

// settle readies the line for a move or an edit, either of which may have made it too long.
func (f *Filter) settle() {
	l := &f.Line
	written := !l.Moved || len(l.Over) > 0
	if l.settle(); len(l.Text) > maxLine {
		f.spill()
	} else if written && f.cols > 0 && len(l.Text) > f.cols {
		l.Depth = max(l.Depth, f.depthOf(l.column()))
	}
}

// control obeys the C0 control that p holds.
func (f *Filter) control(p []byte) {
	switch p[0] {
	case '\n':
		f.endLine()
	case '\r':
		f.settle()
		f.moveTo(0)
	case '\b':
		f.settle()
		f.Line.moveTo(f.Line.column() - 1)
	case esc:
		f.begin()
	case bell, shiftOut, shiftIn:
	default:
		f.write(p)
	}
}

func (f *Filter) sequenceByte(p []byte) {
	switch f.step(p[0]) {
	case ordinary:
		f.control(p)
	case controlString:
		if p[0] == esc {
			f.begin()
		}
	case escapeSequence:
		// Each has a control sequence that does the same.
		if i := bytes.Index([]byte("78DEM"), f.Sequence); i >= 0 && len(f.Sequence) == 1 {
			f.edit("suBEA"[i], 0)
		}
	case controlSequence:
		if p[0] == 'm' {
			break // Colours are most sequences, and change no text.
		}
		if final, n, ok := f.command(); ok {
			f.edit(final, n)
		}
	case nothing:
	}
}

// edit obeys a control sequence that moves the cursor or erases.
func (f *Filter) edit(final byte, n int) {
	l := &f.Line
	if final == 'K' && n == 0 && !l.Moved && f.Row == open {
		return // grep and gcc send this after every colour.
	}
	f.settle()
	column, count := l.column(), max(n, 1)
	switch final {
	case 'A':
		f.up(count, column)
	case 'F':
		f.up(count, 0)
	case 'B':
		f.down(count, column)
	case 'E':
		f.down(count, 0)
	case 'H', 'd', 'f':
		f.leaveRows()
	case 'G', '`':
		f.moveTo(count - 1)
	case 'C', 'a':
		l.moveTo(column + count)
	case 'D':
		l.moveTo(column - count)
	case 's':
		f.Saved, f.PastSaved = column+1, 0
	case 'u':
		f.restore()
	case 'L', 'M':
		f.shiftRows(final == 'L', count)
	case 'K', 'J', 'X', 'P', '@':
		f.erase(final, n, column)
	}
}

// erase obeys a control sequence that changes text and leaves the cursor in its column.
func (f *Filter) erase(final byte, n, column int) {
	l, count := &f.Line, max(n, 1)
	switch {
	case final == 'K' && n == 0:
		l.eraseFrom(column)
	case final == 'K' && n == 1:
		l.replace(0, column+1, blanks(column+1))
	case final == 'K' && n == 2:
		l.eraseFrom(0)
	case final == 'J' && n == 0:
		l.eraseFrom(column)
		for i := range f.Below {
			f.Below[i].Text, f.Below[i].State = nil, open
		}
	case final == 'X':
		l.replace(column, column+count, blanks(count))
	case final == 'P':
		l.replace(column, column+count, nil)
	case final == '@':
		l.replace(column, column, blanks(count))
	default:
		return
	}
	if l.moveTo(column); len(l.Text) == 0 {
		f.Row = open
	}
}
