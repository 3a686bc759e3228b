package vt

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// term is an emulator that keeps its replies and events.
type term struct {
	Emulator
	options Options
	replies []byte
	events  []Event
}

func newTerm(cols, rows int) *term {
	return termWith(Options{Size: Size{Cols: cols, Rows: rows}, Scrollback: DefaultScrollback})
}

func termWith(o Options) *term {
	t := &term{}
	o.Version = "1.2.3"
	o.Reply = func(p []byte) { t.replies = append(t.replies, p...) }
	o.Notify = func(e Event) { t.events = append(t.events, e) }
	t.Emulator, t.options = New(o), o
	return t
}

var notation = strings.NewReplacer("^", "\x1b[", "¶", "\r\n")

// send writes text in which ^ stands for CSI and ¶ for CR LF.
func (t *term) send(text string) *term {
	t.Write([]byte(notation.Replace(text)))
	return t
}

// shown returns the screen's rows joined by |, without the blank ones at the end.
func (t *term) shown() string { return joined(t.Freeze(false), false) }

// lines is like shown for the history too, with wrapped rows joined.
func (t *term) lines() string { return joined(t.Freeze(true), true) }

func joined(text *Text, join bool) string {
	return strings.ReplaceAll(strings.TrimRight(string(text.Capture(CaptureOptions{Join: join})), "\n"), "\n", "|")
}

func (t *term) at() [2]int { return [2]int{t.Cursor().X, t.Cursor().Y} }

func (t *term) row(y int) []Cell {
	cells := make([]Cell, t.Size().Cols)
	t.ReadRow(y, cells)
	return cells
}

// savedForm returns a snapshot without its pictures.
func savedForm(s *Snapshot) []byte {
	saved, _ := s.EncodeApart()
	return saved
}

func (t *term) reload(tb testing.TB) {
	tb.Helper()
	saved, pictures := t.Snapshot().EncodeApart()
	restored, err := Restore(t.options, saved, slices.Concat(pictures...))
	require.NoError(tb, err)
	t.Emulator = restored
}

// observed is all that can be seen of an emulator from outside.
type observed struct {
	Size       Size
	Cursor     Cursor
	Modes      Modes
	Title, Dir string
	Status     Status
	Screen     [][]Cell
	Text       string
	Marks      []string
	Replies    string
	Events     []Event
}

func (t *term) observe() observed {
	text := t.Freeze(true)
	o := observed{
		Size: t.Size(), Cursor: t.Cursor(), Modes: t.Modes(), Title: t.Title(), Dir: t.Dir(), Status: t.Status(),
		Text: string(text.Capture(CaptureOptions{ANSI: true, Join: true})), Replies: string(t.replies), Events: t.events,
	}
	for y := range o.Size.Rows {
		o.Screen = append(o.Screen, t.row(y))
	}
	for i := range text.Len() {
		for mark := range CommandBoundary(markKinds) {
			if col, ok := text.MarkAt(i, mark); ok {
				o.Marks = append(o.Marks, fmt.Sprintf("%c %d,%d", 'A'+mark, col, i))
			}
		}
	}
	return o
}

// checkIntegrity tests every invariant of an emulator. It is slow.
func checkIntegrity(emulator Emulator) error {
	e, ok := emulator.(*native)
	if !ok {
		e = emulator.(*vt10xEmulator).native
	}
	for _, c := range []cursor{e.cursor, e.screens[primary].saved, e.screens[alternate].saved} {
		if c.x < 0 || c.x >= e.size.Cols || c.y < 0 || c.y >= e.size.Rows {
			return fmt.Errorf("a cursor is at %d,%d on a screen of %v", c.x, c.y, e.size)
		}
	}
	if e.top < 0 || e.top > e.bottom || e.bottom >= e.size.Rows || e.left < 0 || e.left >= e.right || e.right >= e.size.Cols {
		return fmt.Errorf("the margins are %+v on a screen of %v", e.margins, e.size)
	}
	if len(e.tabs) != e.size.Cols || &e.rows[0] != &e.screen().rows[0] || len(e.parser.held) > maxClipboardBytes+1 {
		return fmt.Errorf("the tab stops, the shown rows or the parser's buffer are wrong")
	}
	seen := map[*row]bool{}
	for i, s := range e.screens {
		if len(s.rows) != e.size.Rows && (i == primary || s.rows != nil) {
			return fmt.Errorf("screen %d has %d rows", i, len(s.rows))
		}
		for y, r := range s.rows {
			if err := checkRow(r, e.size.Cols); err != nil || seen[r] {
				return fmt.Errorf("screen %d, row %d (seen before: %t): %w", i, y, seen[r], err)
			}
			seen[r] = true
		}
	}
	return checkHistory(&e.history)
}

func checkRow(r *row, cols int) error {
	if r.cols != cols || r.cells != nil && len(r.cells) != cols || r.used > len(r.cells) || len(r.pens) > 2*cols+10 || len(r.clusters) > 2*(cols+3)*maxClusterBytes {
		return fmt.Errorf("%d cells, %d used, %d pens, %d bytes of clusters", len(r.cells), r.used, len(r.pens), len(r.clusters))
	}
	for x, c := range r.cells {
		problem := ""
		switch {
		case x >= r.used && c != 0:
			problem = "lies beyond used"
		case int(uint16(c>>penShift)) > len(r.pens):
			problem = "has no pen"
		case c.isCluster() && int(uint32(c))+c.size() > len(r.clusters):
			problem = "has no cluster"
		case c&tailCell != 0 && (x == 0 || r.cells[x-1]&wideCell == 0):
			problem = "is a tail without a head"
		case c&wideCell != 0 && (x+1 == cols || r.cells[x+1] != c&penBits|tailCell):
			problem = "is a head without its tail"
		case c.isTile() && (!c.isCluster() || c.size() != tileBytes || c.span() != Narrow):
			problem = "is no tile"
		case c.erased() || c&tailCell != 0:
		case !isPrintable(r.appendText(nil, c)):
			problem = "is not printable"
		case !c.isCluster() && traitsOf(c.char()).width() != c.width():
			problem = "has the wrong width"
		}
		if problem != "" {
			return fmt.Errorf("cell %d (%#x) %s", x, uint64(c), problem)
		}
	}
	for _, at := range r.marks {
		if int(at) > cols+1 {
			return fmt.Errorf("a mark is in column %d", at-1)
		}
	}
	return nil
}

func checkHistory(h *history) error {
	lines, size := -h.tail.lines, -h.tail.size
	for i, b := range append(h.full[:len(h.full):len(h.full)], h.tail) {
		p, intact := b.open()
		ends := 0
		for _, rec := range p.records {
			if !rec.wrapped {
				ends++
			}
		}
		if !intact || ends != b.lines {
			return fmt.Errorf("block %d: intact: %t; %d lines, counted as %d", i, intact, ends, b.lines)
		}
		lines, size = lines+b.lines, size+b.size
	}
	if lines != h.lines || size != h.size || size > h.maxBytes || h.recent < 0 {
		return fmt.Errorf("the history has %d lines and %d bytes, counted as %d and %d; %d are recent", lines, size, h.lines, h.size, h.recent)
	}
	return nil
}
