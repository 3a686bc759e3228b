package vt

import (
	"encoding/binary"
	"sync/atomic"
)

// pen is all that a cell takes from the terminal's state when it is written.
type pen struct {
	Style
	link  *Link
	guard guard
}

// guard says which erasures spare a cell.
type guard uint8

const (
	unguarded guard = iota
	decGuard        // DECSCA: selective erasures
	isoGuard        // SPA: ordinary erasures too
	// spareNone is above every cell's guard, for the erasures that nothing stops.
	spareNone
	// decGuardAlone is for DECSERA, which unlike the other selective erasures ignores SPA.
	decGuardAlone
)

// spares reports whether an erasure leaves a cell that has a guard.
func (spare guard) spares(g guard) bool { return g >= spare || spare == decGuardAlone && g == decGuard }

// row is one line of a screen. It owns its pens and clusters, so rows move freely, nothing is
// hashed, and a program that uses a million styles costs no more than one that uses ten.
type row struct {
	// cells is nil until the row is first written, and then cols long. Those from used on are zero.
	// A wide cell is always followed by a tail with the same pen.
	cells      []cell
	cols, used int
	// pens and clusters may hold entries that no cell refers to, until tidy drops them.
	pens     []pen
	clusters []byte
	// marks holds one more than the column of each kind of mark, or 0.
	marks [markKinds]uint16
	// wrapped is set if the text ran on into the next row.
	wrapped bool
	// version is 0 from a change until somebody asks for it.
	version uint64
}

var lastVersion atomic.Uint64

func newRow(cols int) *row { return &row{cols: cols} }

// allocate gives the row its cells, if it has none yet. It must come before any write to them.
func (r *row) allocate() {
	if r.cells == nil {
		r.cells = make([]cell, r.cols)
	}
}

func (r *row) currentVersion() uint64 {
	if r.version == 0 {
		r.version = lastVersion.Add(1)
	}
	return r.version
}

// reset makes the row as new.
func (r *row) reset() {
	clear(r.cells[:r.used])
	r.used, r.pens, r.clusters = 0, r.pens[:0], r.clusters[:0]
	r.marks, r.wrapped, r.version = [markKinds]uint16{}, false, 0
}

// intern returns the bits of a cell of this row that is written with p. Like addCluster, it may
// renumber what earlier calls returned unless that is stored in a cell by now.
func (r *row) intern(p *pen) cell {
	if p.plain() {
		return 0
	}
	n := len(r.pens)
	if n > 0 && r.pens[n-1].equals(p) {
		return cell(n) << penShift
	}
	if n > r.cols+r.cols/2+8 {
		r.tidyPens()
	}
	r.pens = append(r.pens, *p)
	return cell(len(r.pens)) << penShift
}

// equals is ==, but inlined, and stops at the first colour that differs.
func (p *pen) equals(q *pen) bool {
	return p.Fg == q.Fg && p.Bg == q.Bg && p.UnderlineColor == q.UnderlineColor && p.Attrs == q.Attrs &&
		p.Underline == q.Underline && p.guard == q.guard && p.link == q.link
}

func (p *pen) plain() bool {
	return p.Fg|p.Bg|p.UnderlineColor|Color(p.Attrs)|Color(p.Underline)|Color(p.guard) == 0 && p.link == nil
}

func (r *row) penOf(c cell) pen {
	if i := uint16(c >> penShift); i > 0 {
		return r.pens[i-1]
	}
	return pen{}
}

// tidyPens drops the pens that no cell uses.
func (r *row) tidyPens() {
	var small [512]uint16
	renumbered := small[:]
	if len(r.pens) >= len(small) {
		renumbered = make([]uint16, len(r.pens)+1)
	}
	for _, c := range r.cells[:r.used] {
		renumbered[uint16(c>>penShift)] = 1
	}
	renumbered[0] = 0
	kept := r.pens[:0]
	for i, p := range r.pens {
		if renumbered[i+1] != 0 {
			kept = append(kept, p)
			renumbered[i+1] = uint16(len(kept))
		}
	}
	clear(r.pens[len(kept):])
	r.pens = kept
	for x, c := range r.cells[:r.used] {
		r.cells[x] = c&^penBits | cell(renumbered[uint16(c>>penShift)])<<penShift
	}
}

// addCluster stores a cluster's text and returns the bits that refer to it.
func (r *row) addCluster(text []byte) cell {
	if len(r.clusters) > (r.cols+2)*maxClusterBytes*3/2 {
		r.tidyClusters()
	}
	r.clusters = append(r.clusters, text...)
	return cell(len(r.clusters)-len(text)) | cell(len(text))<<sizeShift | clusterCell
}

func (r *row) tidyClusters() {
	var kept []byte
	for x, c := range r.cells[:r.used] {
		if c.isCluster() {
			r.cells[x] = c>>penShift<<penShift | cell(len(kept))
			kept = append(kept, r.cluster(c)...)
		}
	}
	r.clusters = kept
}

// cluster returns the text of a cell that holds one.
func (r *row) cluster(c cell) []byte { return r.clusters[uint32(c):][:c.size()] }

// appendText appends a cell's text, and may write to four bytes of dst's spare capacity.
func (r *row) appendText(dst []byte, c cell) []byte {
	if c.isCluster() {
		if c.isTile() {
			return append(dst, ' ')
		}
		return append(dst, r.cluster(c)...)
	}
	return binary.LittleEndian.AppendUint32(dst, uint32(c))[:len(dst)+c.size()]
}

// open prepares the columns from x up to end to be overwritten: it erases the other half of any
// wide character that they cut.
func (r *row) open(x, end int) {
	r.version = 0
	if x < r.used {
		r.split(x)
		r.split(end)
	}
	r.used = max(r.used, end)
}

// split erases a wide character that lies across the left edge of column x.
func (r *row) split(x int) {
	if x < len(r.cells) && r.cells[x]&tailCell != 0 {
		r.cells[x-1] &= penBits
		r.cells[x] &= penBits
	}
}

// put stores a character in columns that have been opened.
func (r *row) put(x int, c cell, width int) {
	if width == 2 {
		r.cells[x+1] = c&penBits | tailCell
		c |= wideCell
	}
	r.cells[x] = c
}

// erase blanks the columns from x up to end, leaving them the background colour bg.
func (r *row) erase(x, end int, bg Color) {
	if bg != 0 {
		r.fill(x, end, 0, &pen{Style: Style{Bg: bg}})
		return
	}
	if end = min(end, r.used); x >= end {
		return
	}
	r.open(x, end)
	clear(r.cells[x:end])
	if end == r.used {
		r.used = x
	}
	if r.used == 0 {
		r.pens, r.clusters = r.pens[:0], r.clusters[:0]
	}
}

// fill sets the columns from x up to end to a narrow character.
func (r *row) fill(x, end int, char rune, p *pen) {
	if x >= end {
		return
	}
	r.allocate()
	r.open(x, end)
	c := r.intern(p) | charCell(char)
	for i := range r.cells[x:end] {
		r.cells[x+i] = c
	}
}

// copyFrom copies n columns of another row, from column from, to column x. Half a wide character
// is copied as a blank.
func (r *row) copyFrom(x int, src *row, from, n int) {
	if n <= 0 {
		return
	}
	if src.cells == nil {
		r.erase(x, x+n, 0)
		return
	}
	r.allocate()
	r.open(x, x+n)
	var srcPen, dstPen cell
	for i, c := range src.cells[from : from+n] {
		if i == 0 && c&tailCell != 0 || i == n-1 && c&wideCell != 0 {
			c &= penBits
		}
		if c&penBits != srcPen {
			p := src.penOf(c)
			srcPen, dstPen = c&penBits, r.intern(&p)
		}
		if c.isCluster() {
			c = c&(wideCell|tileCell) | r.addCluster(src.cluster(c))
		}
		r.cells[x+i] = c&^penBits | dstPen
	}
}

// shift moves the columns from x up to end by n, to the right if n is positive. What leaves that
// range is lost, and what it vacates is erased.
func (r *row) shift(x, end, n int, bg Color) {
	if max(n, -n) >= end-x {
		r.erase(x, end, bg)
		return
	}
	used := r.used
	r.allocate()
	r.open(x, end)
	if n > 0 {
		r.split(end - n)
		copy(r.cells[x+n:end], r.cells[x:])
		clear(r.cells[x : x+n])
		r.used = max(used, min(used+n, end))
		r.erase(x, x+n, bg)
	} else {
		r.split(x - n)
		copy(r.cells[x:], r.cells[x-n:end])
		clear(r.cells[end+n : end])
		r.used = used
		r.erase(end+n, end, bg)
	}
}

// extent returns the width of the row's text, and the pen of the erased cells that fill the rest
// of the row, if they have one.
func (r *row) extent() (width int, fill cell) {
	width = r.used
	if width == r.cols && r.cells[width-1].erased() {
		fill = r.cells[width-1]
	}
	for ; width > 0; width-- {
		if c := r.cells[width-1]; c != fill && (!c.erased() || r.penOf(c) != r.penOf(fill)) {
			break
		}
	}
	return width, fill
}

// cropped returns a copy of the row, cut or padded to a width.
func (r *row) cropped(cols int) *row {
	out := newRow(cols)
	out.wrapped = r.wrapped && cols == r.cols
	out.copyFrom(0, r, 0, min(r.used, cols))
	for kind, at := range r.marks {
		out.marks[kind] = min(at, uint16(cols+1))
	}
	return out
}

const printableASCII = " !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~"

// read fills dst with the row as readers see it.
func (r *row) read(dst []Cell) {
	cells := r.cells[:min(r.used, len(dst))]
	clear(dst[len(cells):])
	// All the text beyond ASCII is cut from one string.
	var buf [512]byte
	scratch := buf[:0]
	for _, c := range cells {
		if (c.size() > 1 || c.isCluster()) && !c.isTile() {
			scratch = r.appendText(scratch, c)
		}
	}
	text := string(scratch)
	var bits cell
	var p pen
	for x, c := range cells {
		if c&penBits != bits {
			bits, p = c&penBits, r.penOf(c)
		}
		out := &dst[x]
		*out = Cell{Style: p.Style, Link: p.link, Span: c.span()}
		switch size := c.size(); {
		case size > 1 || c.isCluster():
			if !c.isTile() {
				out.Text, text = text[:size], text[size:]
			}
		case byte(c) > ' ':
			out.Text = printableASCII[byte(c)-' ':][:1]
		}
	}
	if last := len(cells) - 1; last >= 0 && dst[last].Span == Wide {
		dst[last].Text, dst[last].Span = "", Narrow
	}
}
