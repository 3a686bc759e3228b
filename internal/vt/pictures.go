package vt

import (
	"cmp"
	"runtime"
	"slices"

	"berth/internal/picture"
)

// pictures is what an emulator knows of pictures besides the tiles in its cells.
type pictures struct {
	// album is nil until the first picture begins.
	album *picture.Album
	// placements is in the order of their serials.
	placements []*placement
	lastSerial uint32
	// index is nil from a change of placements until somebody asks for it.
	index tileIndex
	// names holds the images that a program gave an id, oldest first.
	names []namedImage
	// overhang is the rest of a placement that reaches below the screen, which scrolling brings in.
	overhang *overhang
	// transfer is a picture that comes in several sequences. holding is set while the album has been
	// told of unfinished bytes.
	transfer *transfer
	holding  bool
	// unswept is the bytes added since the last sweep, and inBlocks the serials that it found in
	// each sealed block of the history.
	unswept  int
	inBlocks map[uint64][]uint32
	// blobs holds the images that have been saved, and lastImage the highest number given to one.
	blobs     map[*picture.Image]imageBlob
	lastImage uint32
}

type placement struct {
	picture.Placement
	placementKey
	kind   placementKind
	z      int32
	handle picture.Handle
	// covered holds, by row, the cells that a layered placement hides, or nil. It is not saved.
	covered []*row
}

type placementKind uint8

const (
	// drawn is sixel's and iTerm2's: it takes the place of the text.
	drawn placementKind = iota
	// layered is kitty's, which has a depth and can be deleted.
	layered
	// virtual is kitty's too, and is shown by placeholders.
	virtual
)

type overhang struct {
	*placement
	x, nextRow int
}

func (e *native) takesPictures() bool { return e.options.Pictures.Enabled() }

// album needs a store. The pictures of an emulator that is replaced go when it is collected.
func (e *native) album() *picture.Album {
	if e.pictures.album == nil {
		e.pictures.album = e.options.Pictures.NewAlbum()
		runtime.AddCleanup(e, (*picture.Album).Close, e.pictures.album)
	}
	return e.pictures.album
}

func (e *native) DropPictures() {
	if e.pictures.album != nil {
		e.pictures.album.Close()
	}
}

// aside runs work that must not touch the emulator, which others may use meanwhile.
func (e *native) aside(work func()) {
	if e.options.Aside == nil {
		work()
	} else {
		e.options.Aside(work)
	}
}

// addImage keeps an image, which must be placed or named before the next is added.
func (e *native) addImage(img *picture.Image) (*picture.Image, error) {
	// Sweeping often enough keeps a video's old frames from pushing out pictures that still show.
	const sweepBytes, leastBytes = 4 << 20, 64 << 10
	if e.pictures.unswept += max(len(img.Encoded()), leastBytes); e.pictures.unswept > sweepBytes {
		e.sweepPictures()
	}
	return e.album().Add(img)
}

// addPlacement gives a placement its serial and its handle.
func (e *native) addPlacement(p *placement) {
	all := &e.pictures
	if len(all.placements) >= maxPlacements {
		e.sweepPictures()
		// Several go at once, so that a sweep is not due again with the next.
		if excess := len(all.placements) - maxPlacements*7/8; excess > 0 {
			oldestKept := all.placements[excess].serial
			e.forgetPlacements(func(p *placement) bool { return p.serial < oldestKept })
			e.touchPictures()
		}
	}
	all.lastSerial++
	p.serial, p.handle = all.lastSerial, e.album().Place(p.Placement)
	all.placements, all.index = append(all.placements, p), nil
	if i := len(all.placements) - 1 - maxCovering; i >= 0 {
		all.placements[i].covered = nil
	}
	if p.kind == virtual {
		e.touchPictures()
	}
}

// placement returns nil if that serial's is gone.
func (all *pictures) placement(serial uint32) *placement {
	if i, ok := slices.BinarySearchFunc(all.placements, serial, func(p *placement, n uint32) int { return cmp.Compare(p.serial, n) }); ok {
		return all.placements[i]
	}
	return nil
}

func (all *pictures) tileIndex() tileIndex {
	if all.index == nil && len(all.placements) > 0 {
		all.index = tileIndex{}
		for _, p := range all.placements {
			entry := indexEntry{p.handle, p.Cells.X, p.Cells.Y}
			if p.kind == virtual {
				all.index[placementKey{imageID: p.imageID}] = entry
				all.index[placementKey{imageID: p.imageID, placementID: p.placementID}] = entry
			} else {
				all.index[placementKey{serial: p.serial}] = entry
			}
		}
	}
	return all.index
}

// touchPictures gives a new version to each row that may hold tiles.
func (e *native) touchPictures() {
	for _, s := range e.screens {
		for _, r := range s.rows {
			if len(r.clusters) > 0 {
				r.version = 0
			}
		}
	}
}

// forgetPlacements removes placements, and leaves their tiles to read as blanks.
func (e *native) forgetPlacements(goes func(*placement) bool) {
	all := &e.pictures
	all.placements = slices.DeleteFunc(all.placements, func(p *placement) bool {
		if !goes(p) {
			return false
		}
		all.album.Remove(p.handle)
		if all.index = nil; all.overhang != nil && all.overhang.placement == p {
			all.overhang = nil
		}
		return true
	})
}

// drawPicture keeps a sixel or iTerm2 picture, and has put write its tiles.
func (e *native) drawPicture(layout picture.Placement, put func(*placement)) {
	var err error
	if layout.Image, err = e.addImage(layout.Image); err == nil {
		p := &placement{Placement: layout}
		e.addPlacement(p)
		put(p)
	}
}

// putScrolling writes a placement's tiles from the cursor on, and leaves that in their last row.
func (e *native) putScrolling(p *placement) {
	e.wrapNext = false
	for row := range p.Cells.Y {
		if row > 0 {
			if e.y == e.size.Rows-1 && e.y != e.bottom || e.y == e.bottom && !e.betweenSides() {
				return // nothing scrolls here
			}
			e.index()
		}
		e.putRow(p, row, e.x, e.y)
	}
}

// putInPlace writes a placement's tiles from a cell on, and moves nothing.
func (e *native) putInPlace(p *placement, x, y int) {
	rows := min(p.Cells.Y, e.size.Rows-y)
	for row := range rows {
		e.putRow(p, row, x, y+row)
	}
	if rows < p.Cells.Y {
		e.pictures.overhang = &overhang{p, x, rows}
	}
}

// scrollOverhang goes on with the overhang in the last n rows, which have just scrolled in.
func (e *native) scrollOverhang(n int) {
	o := e.pictures.overhang
	for y := e.size.Rows - n; y < e.size.Rows && o.nextRow < o.Cells.Y; y, o.nextRow = y+1, o.nextRow+1 {
		if y >= 0 {
			e.putRow(o.placement, o.nextRow, o.x, y)
		}
	}
	if o.nextRow == o.Cells.Y {
		e.pictures.overhang = nil
	}
}

// putRow writes one row of a placement's tiles from column x of the screen's row y.
func (e *native) putRow(p *placement, line, x, y int) {
	r, n := e.rows[y], min(p.Cells.X, e.size.Cols-x)
	if p.kind == layered && x < r.used {
		if p.covered == nil {
			p.covered = make([]*row, p.Cells.Y)
		}
		p.covered[line] = newRow(min(n, r.used-x))
		p.covered[line].copyFrom(0, r, x, p.covered[line].cols)
	}
	for col := range n {
		if p.kind == layered && e.staysAbove(r, x+col, p.z) {
			continue
		}
		t := tile{placementKey: placementKey{serial: p.serial}, col: uint16(col), row: uint16(line)}
		if col == n-1 {
			t.cut = uint16(p.Cells.X - n)
		}
		r.setTile(x+col, t)
	}
	e.unwrap(y - 1)
	e.unwrap(y)
}

// staysAbove reports whether a cell keeps what it has when a picture is put on it at depth z.
func (e *native) staysAbove(r *row, x int, z int32) bool {
	if t, ok := r.tileAt(x); ok {
		above := e.pictures.placement(t.serial)
		return above != nil && above.kind == layered && above.z > z
	}
	return z < 0 && x < r.used && !r.cells[x].erased() && r.cells[x]&^penBits != oneByte|' '
}

// sweepPictures drops the placements that no cell shows, and the images that nothing can show again.
func (e *native) sweepPictures() {
	all := &e.pictures
	if all.album == nil {
		return
	}
	shown, used := map[uint32]bool{}, map[*picture.Image]bool{}
	note := func(rows []*row) {
		for _, r := range rows {
			if r != nil {
				for _, t := range r.tiles() {
					shown[t.serial] = true
				}
			}
		}
	}
	if len(all.placements) > 0 {
		note(e.screens[primary].rows)
		note(e.screens[alternate].rows)
		e.noteHistoryTiles(shown)
	}
	for _, p := range slices.Backward(all.placements) {
		if shown[p.serial] {
			note(p.covered)
		}
	}
	e.forgetPlacements(func(p *placement) bool {
		if p.Image.Gone() {
			e.touchPictures()
			return true
		}
		return p.kind != virtual && !shown[p.serial]
	})
	all.names = slices.DeleteFunc(all.names, func(n namedImage) bool { return n.Gone() })
	for _, img := range all.images() {
		used[img] = true
	}
	all.album.Keep(used)
	all.unswept = 0
}

func (e *native) noteHistoryTiles(shown map[uint32]bool) {
	inBlocks := map[uint64][]uint32{}
	note := func(serials []uint32) {
		for _, serial := range serials {
			shown[serial] = true
		}
	}
	for _, b := range e.history.full {
		serials, known := e.pictures.inBlocks[b.serial]
		if !known {
			serials = b.placementSerials()
		}
		inBlocks[b.serial] = serials
		note(serials)
	}
	note(e.history.tail.placementSerials())
	e.pictures.inBlocks = inBlocks
}

// images lists those that are placed or named, each once.
func (all *pictures) images() (images []*picture.Image) {
	seen := map[*picture.Image]bool{}
	add := func(img *picture.Image) {
		if !seen[img] {
			images, seen[img] = append(images, img), true
		}
	}
	for _, p := range all.placements {
		add(p.Image)
	}
	for _, n := range all.names {
		add(n.Image)
	}
	return images
}
