package plain

import (
	"bytes"
	"slices"
)

const (
	// maxHeld is how many bytes of finished lines the cursor can go back over: more than a screen has.
	maxHeld = 32 << 10
	// defaultHeight stands for a screen of unknown size.
	defaultHeight = 100
	// skipped stands in Above for a row that the cursor passed without writing. No text holds a \r.
	skipped = "\r\n"
)

// rowState says what leaving a row adds to the text. The values are stored.
type rowState uint8

const (
	// open is a new or erased row, which is a line once it has text or a newline.
	open rowState = iota
	// ended has had its newline, so it is a line even if it is empty.
	ended
	// delivered has gone out already. It is a line again only if it gets new text.
	delivered
)

// row is a row under the cursor.
type row struct {
	Text  []byte   `json:"text,omitempty"`
	State rowState `json:"state,omitzero"`
}

// Resize tells the size of the command's screen, in cells. A program that moves the cursor counts a
// long line as the rows that it wraps to, and cannot go above the top. Without a size, no line wraps.
func (f *Filter) Resize(cols, rows int) { f.cols, f.rows = cols, rows }

func (f *Filter) height() int {
	if f.rows > 0 {
		return f.rows
	}
	return defaultHeight
}

// depthOf gives how many rows of a wrapped line lie above the cell before a column.
func (f *Filter) depthOf(column int) int {
	if f.cols <= 0 {
		return 0
	}
	return max(column-1, 0) / f.cols
}

// up moves the cursor up, taking back the lines that it passes if they are still held.
func (f *Filter) up(n, column int) {
	if f.Addressed {
		f.leaveRows()
		return
	}
	f.prepareToGoUp()
	for ; n > 0 && len(f.Below) < f.height()-1; n-- {
		if f.Line.Depth > 0 {
			f.Line.Depth--
			continue
		}
		f.previousLine()
	}
	f.keepColumn(column)
}

func (f *Filter) prepareToGoUp() {
	if f.partlyOut() {
		f.closeRow(false)
		f.Row = delivered
	}
	f.fixExcess()
}

// previousLine goes to the last row of the line above.
func (f *Filter) previousLine() {
	f.pushBelow()
	f.enter(f.takeBack())
	f.Line.Depth = f.depthOf(endColumn(f.Line.Text, 0))
	f.countLines(-1)
}

// nextLine finishes the cursor's line and goes to the one below.
func (f *Filter) nextLine(skipIfEmpty bool) {
	f.closeRow(skipIfEmpty)
	f.enterBelow()
	f.countLines(1)
}

// countLines follows the cursor's way from the saved position, and forgets that once it is off the screen.
func (f *Filter) countLines(down int) {
	if f.PastSaved += down; f.Saved == 0 || max(f.PastSaved, -f.PastSaved) >= f.height() {
		f.Saved, f.PastSaved = 0, 0
	}
}

// down moves the cursor down, which unlike a newline makes no empty line.
func (f *Filter) down(n, column int) {
	if f.Addressed {
		f.leaveRows()
		return
	}
	for range min(n, f.height()) {
		if f.Line.Depth < f.depthOf(endColumn(f.Line.Text, 0)) {
			f.Line.Depth++
			continue
		}
		f.nextLine(f.Row != ended)
	}
	f.keepColumn(column)
}

// shiftRows inserts or deletes rows at the cursor.
func (f *Filter) shiftRows(insert bool, n int) {
	if f.Addressed || f.partlyOut() {
		return
	}
	for range min(n, f.height()) {
		if !insert {
			f.enterBelow()
		} else if len(f.Below) < f.height() {
			f.pushBelow()
			f.enter(row{})
		}
	}
}

// keepColumn ends a move between rows. On a row without text, what follows is not indented.
func (f *Filter) keepColumn(column int) {
	if len(f.Line.Text) == 0 {
		column = 0
	}
	f.Line.moveTo(column)
}

// restore goes back to the saved position, if that is known.
func (f *Filter) restore() {
	if f.Saved == 0 {
		f.leaveRows()
		return
	}
	column := f.Saved - 1
	if f.PastSaved > 0 {
		f.prepareToGoUp()
	}
	for f.PastSaved > 0 {
		f.previousLine()
	}
	for f.PastSaved < 0 {
		f.nextLine(f.Row != ended)
	}
	f.Line.Depth = f.depthOf(column)
	f.Line.moveTo(column)
}

func (f *Filter) takeBack() row {
	held := f.Above[f.fixed:]
	if len(held) == 0 {
		return row{State: delivered}
	}
	last := held[bytes.LastIndexByte(held[:len(held)-1], '\n')+1:]
	f.Above = f.Above[:len(f.Above)-len(last)]
	f.ages.cutAt(len(f.Above))
	if string(last) == skipped {
		return row{State: delivered}
	}
	return row{Text: last[:len(last)-1], State: ended}
}

func (f *Filter) pushBelow() {
	f.Below = append(f.Below, row{bytes.Clone(f.Line.Text), f.Row})
}

func (f *Filter) enter(r row) {
	f.Line.clear()
	f.Line.Text, f.Row = append(f.Line.Text, r.Text...), r.State
	f.Line.moveTo(0)
}

func (f *Filter) enterBelow() {
	var next row
	if last := len(f.Below) - 1; last >= 0 {
		next, f.Below = f.Below[last], f.Below[:last]
	}
	f.enter(next)
}

// partlyOut reports whether the start of the cursor's line has gone out.
func (f *Filter) partlyOut() bool { return f.Spilled || len(f.Flushed) > 0 }

// closeRow adds the cursor's row to the finished lines.
func (f *Filter) closeRow(skipIfEmpty bool) {
	f.Line.settle()
	switch {
	case f.partlyOut():
		f.Above = append(f.appendUnflushed(f.Above, f.Line.Text), '\n')
		f.fixed = len(f.Above)
	case skipIfEmpty && len(f.Line.Text) == 0:
		f.Above = append(f.Above, skipped...)
	default:
		f.Above = append(append(f.Above, f.Line.Text...), '\n')
	}
	f.Line.clear()
	f.Flushed, f.Spilled, f.Rewound = f.Flushed[:0], false, false
}

// lowestText gives the index in Below of the lowest row that has text, or -1.
func (f *Filter) lowestText() int {
	return slices.IndexFunc(f.Below, func(r row) bool { return len(r.Text) > 0 })
}

// deliverRows ends the cursor's row and those under it for good. The cursor stays on its row.
func (f *Filter) deliverRows() {
	lowest := f.lowestText()
	f.closeRow(lowest < 0 || f.Row != ended)
	for i := len(f.Below) - 1; i >= lowest && lowest >= 0; i-- {
		r := &f.Below[i]
		if len(r.Text) > 0 || r.State == ended {
			f.Above = append(append(f.Above, r.Text...), '\n')
		}
		r.Text, r.State = nil, delivered
	}
	f.fixed, f.Row = len(f.Above), delivered
}

// leaveRows keeps the text of different rows apart when the cursor jumps to one that cannot be told.
func (f *Filter) leaveRows() {
	f.deliverRows()
	f.Below, f.Row, f.Saved, f.Addressed = nil, open, 0, true
}

// fixExcess puts all but the last maxHeld bytes of finished lines out of the cursor's reach.
func (f *Filter) fixExcess() {
	if at := len(f.Above) - maxHeld; at > f.fixed {
		f.fixed = at + bytes.IndexByte(f.Above[at-1:], '\n')
	}
}

// give moves the lines that are out of the cursor's reach to dst.
func (f *Filter) give(dst []byte) []byte {
	if f.fixed == 0 {
		return dst
	}
	for text := range bytes.SplitSeq(f.Above[:f.fixed], []byte(skipped)) {
		dst = append(dst, text...)
	}
	f.Above = f.Above[:copy(f.Above, f.Above[f.fixed:])]
	f.ages.drop(f.fixed)
	f.fixed = 0
	return dst
}
