package vt

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
)

// The bits of vt10x.Glyph.Mode, which that package does not export.
const (
	glyphReverse = 1 << iota
	glyphUnderline
	glyphBold
	_
	glyphItalic
	glyphBlink
	glyphWrapped
)

// vt10xEmulator adapts vt10x, which has no history, no reflow and no wide characters.
//
// vt10x draws the screen and moves the cursor. It is given only the sequences that it knows, since
// it mistakes others for them. Modes, strings, queries and saving are left to a native emulator,
// which is given every sequence but no text.
type vt10xEmulator struct {
	*native
	term vt10x.Terminal
	// seen holds each row as it was last read, to tell when it changes.
	seen []vt10xRow
}

type vt10xRow struct {
	glyphs  []vt10x.Glyph
	version uint64
}

// newVT10x takes over from a native emulator.
func newVT10x(from *native) *vt10xEmulator {
	from.history, from.options.Pictures = history{}, nil
	e := &vt10xEmulator{native: from}
	e.restart()
	return e
}

// restart makes a new vt10x that shows what the native emulator does.
func (e *vt10xEmulator) restart() {
	e.term = vt10x.New(vt10x.WithSize(e.size.Cols, e.size.Rows))
	e.seen = make([]vt10xRow, e.size.Rows)
	e.draw(e.screens[primary].rows)
	e.send("\x1b[%d;%dH\x1b7", e.screens[primary].saved.y+1, e.screens[primary].saved.x+1)
	if e.modes.AltScreen {
		e.send("\x1b[?47h")
		e.draw(e.rows)
	}
	e.send("\x1b[%d;%dr\x1b[%d;%dH%s", e.top+1, e.bottom+1, e.y+1, e.x+1, appendSGR(nil, e.pen.Style))
	if !e.autowrap {
		e.send("\x1b[?7l")
	}
}

func (e *vt10xEmulator) draw(rows []*row) {
	cells := make([]Cell, e.size.Cols)
	for y, r := range rows {
		r.read(cells)
		for x := range cells {
			cells[x].Link, cells[x].Style.UnderlineColor = nil, 0
			cells[x].Style.Underline = min(cells[x].Style.Underline, SingleUnderline)
			if cells[x].Span != Narrow || utf8.RuneCountInString(cells[x].Text) > 1 {
				cells[x].Text, cells[x].Span = "\ufffd", Narrow
			}
		}
		e.send("\x1b[%d;1H%s", y+1, new(styledLine).append(nil, cells, true))
	}
}

func (e *vt10xEmulator) send(format string, args ...any) { _, _ = fmt.Fprintf(e.term, format, args...) }

// syncCursor and syncRows copy from vt10x to the native emulator.
func (e *vt10xEmulator) syncCursor() { e.x, e.y = e.term.Cursor().X, e.term.Cursor().Y }

func (e *vt10xEmulator) syncRows() {
	e.syncCursor()
	for y := range e.rows {
		e.rows[y] = e.row(y)
	}
}

func (e *vt10xEmulator) Write(p []byte) {
	e.parse(e, p)
	e.syncCursor()
}

func (e *vt10xEmulator) text(p []byte) int {
	var valid []byte
	n := 0
	for n < len(p) && !isControl(p[n]) && utf8.FullRune(p[n:]) {
		char, size := utf8.DecodeRune(p[n:])
		valid, n = utf8.AppendRune(valid, char), n+size
	}
	_, _ = e.term.Write(valid)
	return n
}

func (e *vt10xEmulator) control(b byte) {
	e.native.control(b)
	e.send("%c", b)
}

func (e *vt10xEmulator) escape(sequence []byte) {
	e.syncCursor()
	e.native.escape(sequence)
	switch string(sequence) {
	case "c":
		e.restart()
	case "D", "E", "H", "M", "7", "8", "(0", "(B", "#8":
		e.send("\x1b%s", sequence)
	}
}

func (e *vt10xEmulator) csi(c *csi) {
	e.syncCursor()
	setsMode := c.intermediate == 0 && (c.final == 'h' || c.final == 'l')
	if setsMode && c.private == '?' {
		e.setPrivateModes(c)
		return
	}
	e.native.csi(c)
	if setsMode && c.private == 0 || c.private|c.intermediate == 0 && strings.IndexByte("@ABCDEFGHIJKLMPSTXZ`adefgmrsu", c.final) >= 0 {
		// vt10x reads parameters up to the first that is empty, and takes 0 for a count.
		params := c.params[:c.count]
		if c.final == 'r' {
			params = []int{c.arg(0, 1), c.arg(1, e.size.Rows)}
		}
		if len(params) == 1 && params[0] == 0 {
			params = nil
		}
		if c.colons == 0 {
			e.send("\x1b[%s%c", strings.TrimPrefix(string(appendParams(nil, ';', params...)), ";"), c.final)
		}
	}
}

func (e *vt10xEmulator) setPrivateModes(c *csi) {
	for _, mode := range c.params[:c.count] {
		switches := mode == 47 || mode == 1047 || mode == 1049
		if switches && e.modes.AltScreen == (c.final == 'h') {
			continue // vt10x would switch all the same
		}
		if switches {
			e.syncRows()
		}
		e.setPrivateMode(mode, c.final == 'h')
		e.send("\x1b[?%d%c", mode, c.final)
	}
}

func (e *vt10xEmulator) Resize(size Size) {
	if size = size.bounded(); size == e.size {
		return
	}
	e.native.Resize(size)
	e.term.Resize(size.Cols, size.Rows)
	e.seen = make([]vt10xRow, size.Rows)
	e.syncCursor()
}

func (e *vt10xEmulator) ResetModes() {
	e.syncRows()
	e.native.ResetModes()
	e.restart()
}

// SetScrollback does nothing, as there is no history.
func (e *vt10xEmulator) SetScrollback(int, int) {}

func (e *vt10xEmulator) Snapshot() *Snapshot {
	e.syncRows()
	return e.native.Snapshot()
}

func (e *vt10xEmulator) Freeze(bool) *Text {
	e.syncRows()
	return &Text{cols: e.size.Cols, cursor: e.Cursor(), screen: blockOf(e.rows)}
}

func (e *vt10xEmulator) RowVersion(y int) uint64 {
	seen, cols := &e.seen[y], e.Size().Cols
	if seen.glyphs == nil {
		seen.glyphs = make([]vt10x.Glyph, cols)
	}
	for x := range cols {
		if g := e.term.Cell(x, y); g != seen.glyphs[x] {
			seen.glyphs[x], seen.version = g, 0
		}
	}
	if seen.version == 0 {
		seen.version = lastVersion.Add(1)
	}
	return seen.version
}

func (e *vt10xEmulator) RowWidth(int) int { return e.Size().Cols }

func (e *vt10xEmulator) ReadRow(y int, dst []Cell) (wrapped bool) {
	r := e.row(y)
	r.read(dst)
	return r.wrapped
}

// row converts one of vt10x's rows. vt10x gives every character one column, so one that needs
// more or less is shown as U+FFFD.
func (e *vt10xEmulator) row(y int) *row {
	r := newRow(e.Size().Cols)
	last := r.cols - 1
	r.wrapped = e.term.Cell(last, y).Mode&glyphWrapped != 0
	for x := range r.cols {
		g := e.term.Cell(x, y)
		p := pen{Style: glyphStyle(g)}
		if g.Char == 0 || g.Char == ' ' && p.plain() && !r.wrapped {
			continue
		}
		if traitsOf(g.Char).width() != 1 {
			g.Char = '\ufffd'
		}
		r.fill(x, x+1, g.Char, &p)
	}
	return r
}

func glyphStyle(g vt10x.Glyph) Style {
	var s Style
	if g.Mode&glyphReverse != 0 && g.FG != vt10x.DefaultFG && g.BG != vt10x.DefaultBG {
		// vt10x has swapped the colours already, except in erased cells.
		g.FG, g.BG, s.Attrs = g.BG, g.FG, Reverse
	}
	s.Fg, s.Bg = glyphColor(g.FG), glyphColor(g.BG)
	if g.Mode&glyphBold != 0 {
		s.Attrs |= Bold
	}
	if g.Mode&glyphItalic != 0 {
		s.Attrs |= Italic
	}
	if g.Mode&glyphBlink != 0 {
		s.Attrs |= Blink
	}
	if g.Mode&glyphUnderline != 0 {
		s.Underline = SingleUnderline
	}
	return s
}

func glyphColor(c vt10x.Color) Color {
	switch {
	case c >= vt10x.DefaultFG:
		return 0
	case c < 256:
		return Indexed(uint8(c))
	}
	return rgbColor | Color(c)
}
