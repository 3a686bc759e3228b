package vt

import (
	"encoding/binary"
	"iter"

	"berth/internal/picture"
	"berth/internal/picture/kitty"
)

// tile is what a cell of a picture holds in place of text. It lies among its row's clusters, so it
// goes wherever a cluster does. To all but ReadRow it reads as a space.
type tile struct {
	placementKey
	col, row uint16
	// cut counts the tiles that follow this one and did not fit in the row.
	cut uint16
	// marks counts those that have followed a placeholder.
	marks uint8
}

// placementKey is how a tile names its placement.
type placementKey struct {
	// serial is the emulator's own number for it, or 0 in a tile that the program wrote as one of
	// kitty's placeholders. That has the program's ids instead.
	serial, imageID, placementID uint32
}

const tileBytes = 19

func (t tile) append(dst []byte) []byte {
	for _, n := range [...]uint32{t.serial, t.imageID, t.placementID} {
		dst = binary.LittleEndian.AppendUint32(dst, n)
	}
	for _, n := range [...]uint16{t.col, t.row, t.cut} {
		dst = binary.LittleEndian.AppendUint16(dst, n)
	}
	return append(dst, t.marks)
}

func tileOf(b []byte) tile {
	if len(b) < tileBytes {
		return tile{}
	}
	le := binary.LittleEndian
	return tile{placementKey{le.Uint32(b), le.Uint32(b[4:]), le.Uint32(b[8:])}, le.Uint16(b[12:]), le.Uint16(b[14:]), le.Uint16(b[16:]), b[18]}
}

// right returns the tile n columns on.
func (t tile) right(n int) tile {
	t.col += uint16(n)
	return t
}

// tileAt returns the tile in column x, if there is one.
func (r *row) tileAt(x int) (_ tile, ok bool) {
	if x < 0 || x >= r.used || !r.cells[x].isTile() {
		return tile{}, false
	}
	return tileOf(r.cluster(r.cells[x])), true
}

// tiles yields the row's tiles with their columns.
func (r *row) tiles() iter.Seq2[int, tile] {
	return func(yield func(int, tile) bool) {
		for x := 0; len(r.clusters) > 0 && x < r.used; x++ {
			if t, ok := r.tileAt(x); ok && !yield(x, t) {
				return
			}
		}
	}
}

// addTile is addCluster for a tile.
func (r *row) addTile(t tile) cell {
	var buf [tileBytes]byte
	return r.addCluster(t.append(buf[:0])) | tileCell
}

// setTile puts a tile in column x, on the background that is there.
func (r *row) setTile(x int, t tile) {
	r.allocate()
	r.open(x, x+1)
	bits := r.intern(&pen{Style: Style{Bg: r.penOf(r.cells[x]).Bg}})
	r.cells[x] = bits | r.addTile(t)
}

// lastRun returns the column from which the row's text, of that width, is one picture, or width.
func (r *row) lastRun(width int) int {
	last, ok := r.tileAt(width - 1)
	for ; ok; ok = width > 0 && r.cells[width-1].isTile() {
		if t, _ := r.tileAt(width - 1); t.placementKey != last.placementKey {
			break
		}
		width--
	}
	return width
}

// cutAfter notes in the tile in column x, if there is one, that n more follow it unseen.
func (r *row) cutAfter(x, n int) {
	if t, ok := r.tileAt(x); ok {
		t.cut = uint16(min(n, picture.MaxCells))
		r.setTile(x, t)
	}
}

// uncut brings back as many of the tiles that were cut off the row's end as fit now.
func (r *row) uncut() {
	x := r.used - 1
	t, ok := r.tileAt(x)
	if !ok || t.cut == 0 || r.used == r.cols {
		return
	}
	cut := int(t.cut)
	n := min(cut, r.cols-r.used)
	t.cut = 0
	for i := range n + 1 {
		r.setTile(x+i, t.right(i))
	}
	r.cutAfter(x+n, cut-n)
}

// tileIndex says what each placement is to a painter. It is replaced, never changed, so that
// snapshots can share it.
type tileIndex map[placementKey]indexEntry

type indexEntry struct {
	handle     picture.Handle
	cols, rows int
}

// apply gives the cells that were read from a row their tiles.
func (index tileIndex) apply(r *row, dst []Cell) {
	if len(index) == 0 {
		return
	}
	for x, t := range r.tiles() {
		if p := index[t.placementKey]; x < len(dst) && int(t.col) < p.cols && int(t.row) < p.rows {
			dst[x].Tile = picture.NewTile(p.handle, int(t.col), int(t.row))
		}
	}
}

// lowBytes is the part of an id that a colour gives.
const lowBytes = 0xffffff

// printPlaceholder puts a tile of the image that the pen's colours name. Until marks say otherwise,
// it goes on from one of the same colours on its left.
func (e *native) printPlaceholder() {
	r := e.makeRoom(1)
	t := tile{placementKey: placementKey{imageID: uint32(e.pen.Fg & lowBytes), placementID: uint32(e.pen.UnderlineColor & lowBytes)}}
	if left, ok := r.tileAt(e.x - 1); ok && left.serial == 0 && left.imageID&lowBytes == t.imageID && left.placementID == t.placementID {
		t.imageID, t.row, t.col = left.imageID, left.row, left.col+1
	}
	r.put(e.x, r.intern(&pen{Style: Style{Bg: e.pen.Bg}})|r.addTile(t), 1)
	e.advance(1)
	e.lastChar = kitty.Placeholder
}

// markPlaceholder takes a mark that follows the tile in column x.
func (r *row) markPlaceholder(x int, mark rune) {
	t, _ := r.tileAt(x)
	n, ok := kitty.MarkNumber(mark)
	if !ok || t.serial != 0 {
		return
	}
	t.marks++
	switch value := uint16(n); t.marks {
	case 1:
		if value != t.row {
			t.imageID, t.row, t.col = t.imageID&lowBytes, value, 0
		}
	case 2:
		if value != t.col {
			t.imageID, t.col = t.imageID&lowBytes, value
		}
	case 3:
		t.imageID = t.imageID&lowBytes | uint32(n)<<24
	default:
		return
	}
	r.setTile(x, t)
}
