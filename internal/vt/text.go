package vt

import (
	"bytes"
	"sort"
	"sync"
	"sync/atomic"
)

// Text is a snapshot of a screen and perhaps its history, as rows numbered from the oldest. It
// never changes and is safe for concurrent use. A row outside it reads as blank.
type Text struct {
	cols   int
	cursor Cursor
	colors *palette
	tiles  tileIndex
	// history is as the emulator left it: at any width, and with skip lines too many at its start.
	history []block
	skip    int
	screen  block

	// layOut fills blocks with the history at the present width and then the screen, and firsts
	// with the number of each one's first row and then the number of rows.
	layOut sync.Once
	blocks []block
	firsts []int
	// top is the number of the screen's first row.
	top int
	// pages holds the blocks opened last; two serve a view that lies across a boundary.
	pages [2]atomic.Pointer[numberedPage]
}

type numberedPage struct {
	*page
	number int
}

// Position is a cell of a Text.
type Position struct{ Row, Col int }

// Before reports whether p comes before q in reading order.
func (p Position) Before(q Position) bool { return p.Row < q.Row || p.Row == q.Row && p.Col < q.Col }

// CommandBoundary is where a prompt, a typed line or a command's output starts or ends. A shell
// marks these places with OSC 133.
type CommandBoundary uint8

// The boundaries.
const (
	PromptStart CommandBoundary = iota // A
	InputStart                         // B
	OutputStart                        // C
	OutputEnd                          // D

	markKinds = 4
)

func (t *Text) index() []int {
	t.layOut.Do(func() {
		t.setBlocks(append(rewrapBlocks(t.history, t.skip, t.cols), t.screen))
		t.top = t.firsts[len(t.blocks)-1]
	})
	return t.firsts
}

func (t *Text) setBlocks(blocks []block) {
	t.blocks, t.firsts = blocks, make([]int, len(blocks)+1)
	for i, b := range blocks {
		t.firsts[i+1] = t.firsts[i] + b.rows
	}
}

// Len returns the number of rows.
func (t *Text) Len() int {
	firsts := t.index()
	return firsts[len(firsts)-1]
}

// Top returns the number of the screen's first row.
func (t *Text) Top() int {
	t.index()
	return t.top
}

// Cols returns the width of the rows.
func (t *Text) Cols() int { return t.cols }

// Cursor returns the cursor as it was on the screen: its row in the Text is Top() + Y.
func (t *Text) Cursor() Cursor { return t.cursor }

// blockAt returns the number of the block that holds a row of the Text.
func (t *Text) blockAt(i int) int { return sort.SearchInts(t.index(), i+1) - 1 }

func (t *Text) page(number int) *page {
	slot := &t.pages[number%len(t.pages)]
	if cached := slot.Load(); cached != nil && cached.number == number {
		return cached.page
	}
	p, _ := t.blocks[number].open()
	slot.Store(&numberedPage{p, number})
	return p
}

func (t *Text) record(i int) record {
	if i < 0 || i >= t.Len() {
		return record{}
	}
	number := t.blockAt(i)
	return t.page(number).records[i-t.firsts[number]]
}

func (t *Text) row(i int) *row {
	r := newRow(t.cols)
	t.record(i).decode(r)
	return r
}

// ReadRow fills all of dst with row i, cut or padded with blanks, and reports whether the row's
// text goes on in the next.
func (t *Text) ReadRow(i int, dst []Cell) (wrapped bool) {
	r := t.row(i)
	r.read(dst)
	t.colors.apply(dst)
	t.tiles.apply(r, dst)
	return r.wrapped
}

// Wrapped reports whether the text of row i goes on in the next.
func (t *Text) Wrapped(i int) bool { return t.record(i).wrapped }

// RowText returns the text of row i: without trailing spaces, unless it is wrapped.
func (t *Text) RowText(i int) string {
	rec := t.record(i)
	if rec.wrapped {
		return string(rec.text)
	}
	return string(trimSpaces(rec.text))
}

func trimSpaces(text []byte) []byte { return bytes.TrimRight(text, " ") }

// MarkAt returns the column at which row i marks a boundary, if it does. It may be Cols.
func (t *Text) MarkAt(i int, mark CommandBoundary) (col int, ok bool) {
	// Marks are a record's last ops, of three or four bytes each.
	ops := t.record(i).ops
	if len(ops) < 3 || bytes.IndexByte(ops[max(0, len(ops)-4*markKinds):], byte(mark)) < 0 {
		return 0, false
	}
	at := int(t.row(i).marks[mark])
	return max(at-1, 0), at > 0
}

// CaptureOptions say how Capture writes the rows.
type CaptureOptions struct {
	// ANSI keeps styles and links, as escape sequences that end with each line.
	ANSI bool
	// Join writes the rows of a wrapped line as one line.
	Join bool
	// ChangeStyle, if set, appends the sequences that lead from one style to another.
	ChangeStyle func(dst []byte, from, to Style) []byte
}

// Capture returns every row, each line ended by a newline and without trailing spaces.
func (t *Text) Capture(o CaptureOptions) []byte { return t.CaptureRows(0, t.Len(), o) }

// CaptureRows is Capture for the rows from first up to end, as far as there are such.
func (t *Text) CaptureRows(first, end int, o CaptureOptions) []byte {
	var out []byte
	styled := styledLine{changeStyle: o.ChangeStyle}
	r, cells := newRow(t.cols), make([]Cell, t.cols)
	for i, n := max(first, 0), min(end, t.Len()); i < n; i++ {
		rec := t.record(i)
		ends := !rec.wrapped || !o.Join || i == n-1
		if o.ANSI && (len(rec.ops) > 0 || styled.style != Style{} || styled.link != Link{}) {
			rec.decode(r)
			r.read(cells)
			out = styled.append(out, cells[:r.used], ends)
		} else if out = append(out, rec.text...); ends {
			out = trimSpaces(out)
		}
		if ends {
			out = append(out, '\n')
		}
	}
	return out
}
