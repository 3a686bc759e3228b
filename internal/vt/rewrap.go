package vt

import "slices"

// rewrapper lays rows out again at another width.
type rewrapper struct {
	cols int
	// emit takes each finished row, and returns a blank one to go on with.
	emit func(*row) *row
	// out is the row being filled, up to column x. It is number emitted of the new rows.
	out        *row
	x, emitted int
	decoded    row
}

func newRewrapper(cols int, emit func(*row) *row) *rewrapper {
	return &rewrapper{cols: cols, emit: emit, out: newRow(cols)}
}

// anchor is a place in the old rows that is followed to the new ones.
type anchor struct {
	old *row
	col int
	// now is the place in the new rows. Its column is one past the last if the text ends there.
	now Position
}

// add lays out a row's text and finds the anchors in it.
func (w *rewrapper) add(src *row, anchors ...*anchor) {
	width, fill := src.extent()
	if !src.wrapped && fill == 0 {
		// Padding would wrap into rows that look empty. Spaces before a cursor are not padding.
		keep := 0
		for _, a := range anchors {
			if a.old == src {
				keep = max(keep, a.col)
			}
		}
		for width > keep && (src.cells[width-1] == oneByte|' ' || src.cells[width-1] == 0) {
			width--
		}
	}
	// A picture at the end of a line is cut, since its rows must stay under one another.
	uncuttable, whole := width, width
	if !src.wrapped {
		uncuttable = src.lastRun(width)
	}
	for from := 0; ; {
		n := min(width-from, w.cols-w.x)
		if n > 0 && src.cells[from+n-1]&wideCell != 0 {
			n--
		}
		w.out.copyFrom(w.x, src, from, n)
		if from+n > uncuttable {
			last, _ := src.tileAt(whole - 1)
			width = from + n
			w.out.cutAfter(w.x+n-1, whole-width+int(last.cut))
			w.out.uncut()
		}
		done := from+n == width
		// moved gives the new column of an old one, if it lies in this piece.
		moved := func(col int) (int, bool) {
			if col > width {
				return max(w.x+n, min(w.x+col-from, w.cols-1)), done
			}
			return w.x + col - from, col >= from && (col < from+n || done)
		}
		for kind, at := range src.marks {
			if x, ok := moved(int(at) - 1); ok {
				w.out.marks[kind] = uint16(x + 1)
			}
		}
		for _, a := range anchors {
			if x, ok := moved(a.col); ok && a.old == src {
				a.now = Position{Row: w.emitted, Col: x}
			}
		}
		w.x, from = w.x+n, from+n
		if done {
			break
		}
		w.endRow(true)
	}
	if !src.wrapped {
		if fill != 0 {
			p := src.penOf(fill)
			w.out.fill(w.x, w.cols, 0, &p)
		}
		w.endRow(false)
	}
}

func (w *rewrapper) addRecord(rec record) {
	// One column more than the text keeps the record's fill.
	cols := min(rec.width+1, MaxSize.Cols)
	w.decoded.reset()
	w.decoded.cells, w.decoded.cols = slices.Grow(w.decoded.cells[:0], cols)[:cols], cols
	rec.decode(&w.decoded)
	w.add(&w.decoded)
}

// addAsIs takes a row as one row, cut if it is too long.
func (w *rewrapper) addAsIs(src *row, anchors ...*anchor) {
	w.flush()
	for _, a := range anchors {
		if a.old == src {
			a.now = Position{Row: w.emitted, Col: min(a.col, w.cols)}
		}
	}
	w.out = src.cropped(w.cols)
	w.endRow(w.out.wrapped)
}

func (w *rewrapper) endRow(wrapped bool) {
	w.out.wrapped = wrapped
	w.out, w.x = w.emit(w.out), 0
	w.emitted++
}

// flush ends a row whose line goes on in text that is not laid out here.
func (w *rewrapper) flush() {
	if w.x > 0 {
		w.endRow(true)
	}
}

// rewrapBlocks returns blocks that hold the same lines, less the first skip, in rows of a width.
// It shares the blocks that need no change.
func rewrapBlocks(blocks []block, skip, cols int) []block {
	var done []block
	var open block
	var scratch []byte
	seal := func() {
		if open.rows > 0 {
			done, open = append(done, open), block{}
		}
	}
	w := newRewrapper(cols, func(r *row) *row {
		scratch = open.add(r, scratch)
		r.reset()
		return r
	})
	for _, b := range blocks {
		if b.cols == cols && skip <= 0 && w.x == 0 {
			seal()
			done = append(done, b)
			continue
		}
		for _, rec := range b.records() {
			switch {
			case skip > 0:
				if !rec.wrapped {
					skip--
				}
			case w.x == 0 && (b.cols == cols || !rec.wrapped && rec.width <= cols):
				open.addRecord(rec, cols)
			default:
				w.addRecord(rec)
			}
			if open.size >= blockBytes {
				seal()
			}
		}
	}
	w.flush()
	seal()
	return done
}
