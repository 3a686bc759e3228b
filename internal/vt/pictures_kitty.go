package vt

import (
	"image"
	"slices"

	"berth/internal/picture"
	"berth/internal/picture/kitty"
)

// namedImage is one that a program can put on the screen again. Its number may be 0.
type namedImage struct {
	*picture.Image
	id, number uint32
}

func (e *native) kittyGraphics(sequence []byte) {
	c, payload, ok := kitty.Parse(sequence)
	if !ok {
		return
	}
	id, err := c.ID, c.Check()
	switch c.Action {
	case kitty.Transmit, kitty.TransmitAndPut, kitty.Query:
		t := e.pictures.transfer
		if t == nil || t.command == nil {
			t = &transfer{command: new(c)}
		}
		t.command.Quiet = max(t.command.Quiet, c.Quiet)
		if t.Add(payload); c.More {
			e.pictures.transfer = t
			return
		}
		e.pictures.transfer, c = nil, *t.command
		id, err = e.receive(t)
	case kitty.Put:
		if named, found := e.pictures.named(c); !found {
			err = kitty.ErrNotFound
		} else if id = named.id; err == nil {
			err = e.putImage(named, c)
		}
	case kitty.Delete:
		e.pictures.transfer = nil
		e.deleteImages(c)
		return
	default:
		err = kitty.ErrUnsupported
	}
	if reply := c.Reply(id, err); reply != "" {
		e.reply("%s", reply)
	}
}

// receive carries out a command whose data has all come, and returns the image's id.
func (e *native) receive(t *transfer) (id uint32, err error) {
	c, all := *t.command, &e.pictures
	if err := c.Check(); err != nil {
		return c.ID, err
	}
	named := namedImage{id: c.ID, number: c.Number}
	e.aside(func() {
		var data []byte
		if data, err = t.Bytes(); err == nil {
			named.Image, err = c.Load(data, e.options.PictureFiles, e.options.Pictures)
		}
	})
	if err != nil || c.Action == kitty.Query {
		return c.ID, err
	}
	if c.Number != 0 {
		named.id = all.freeID()
	}
	if named.id != 0 {
		e.removePlacements(func(p *placement) bool { return p.imageID == named.id })
		all.names = slices.DeleteFunc(all.names, func(n namedImage) bool { return n.id == named.id })
	}
	if named.Image, err = e.addImage(named.Image); err != nil {
		return c.ID, err
	}
	if named.id != 0 {
		all.names = pushBounded(all.names, named, maxPlacements)
	}
	if c.Action == kitty.TransmitAndPut {
		err = e.putImage(named, c)
	}
	return named.id, err
}

// named finds the image with a command's id, or the newest with its number.
func (all *pictures) named(c kitty.Command) (_ namedImage, ok bool) {
	for _, n := range slices.Backward(all.names) {
		if n.id == c.ID || c.Number != 0 && n.number == c.Number {
			return n, !n.Gone()
		}
	}
	return namedImage{}, false
}

func (all *pictures) freeID() uint32 {
	taken := map[uint32]bool{}
	for _, n := range all.names {
		taken[n.id] = true
	}
	id := uint32(1)
	for taken[id] {
		id++
	}
	return id
}

func (e *native) putImage(named namedImage, c kitty.Command) error {
	layout, err := c.Place(named.Image, e.outer.Cell())
	if err != nil {
		return err
	}
	p := &placement{Placement: layout, kind: layered, z: int32(c.Z)}
	if p.imageID = named.id; named.id != 0 {
		p.placementID = c.Placement
	}
	if c.Virtual {
		p.kind = virtual
	}
	if p.placementID != 0 || c.Virtual {
		e.removePlacements(func(old *placement) bool {
			return old.imageID == p.imageID && old.placementID == p.placementID && (p.placementID != 0 || old.kind == virtual)
		})
	}
	switch e.addPlacement(p); {
	case c.Virtual:
	case c.KeepsCursor:
		e.putInPlace(p, e.x, e.y)
	default:
		e.putScrolling(p)
		e.advance(p.Cells.X)
	}
	return nil
}

func (e *native) deleteImages(c kitty.Command) {
	all := &e.pictures
	which, frees := c.Which|' ', c.Which < 'a'
	// The images that are named, or that lose a placement, are the ones to free.
	touched := map[uint32]bool{}
	remove := func(picks func(*placement) bool) (some bool) {
		e.removePlacements(func(p *placement) bool {
			goes := p.kind != drawn && picks(p)
			touched[p.imageID], some = touched[p.imageID] || goes, some || goes
			return goes
		})
		return some
	}
	switch which {
	case 'i', 'n':
		if named, _ := all.named(c); named.id != 0 {
			touched[named.id] = true
			remove(func(p *placement) bool {
				return p.imageID == named.id && (c.Placement == 0 || p.placementID == c.Placement)
			})
		}
	case 'r':
		for _, n := range all.names {
			touched[n.id] = int(n.id) >= c.Corner.X && int(n.id) <= c.Corner.Y
		}
		remove(func(p *placement) bool { return touched[p.imageID] })
	default:
		// Removing a placement may uncover another.
		for area, again := e.deletedArea(which, c.Corner), true; again; {
			shown := e.serialsIn(area)
			again = remove(func(p *placement) bool { return shown[p.serial] && (which != 'q' && which != 'z' || int(p.z) == c.Z) })
		}
	}
	if frees {
		for _, p := range all.placements {
			touched[p.imageID] = false
		}
		all.names = slices.DeleteFunc(all.names, func(n namedImage) bool { return touched[n.id] })
	}
}

// deletedArea returns the cells whose placements a way of deleting takes. at counts from 1.
func (e *native) deletedArea(which byte, at image.Point) image.Rectangle {
	switch which {
	case 'a', 'z':
		return image.Rect(0, 0, e.size.Cols, e.size.Rows)
	case 'c':
		return image.Rect(e.x, e.y, e.x+1, e.y+1)
	case 'p', 'q':
		return image.Rect(at.X-1, at.Y-1, at.X, at.Y)
	case 'x':
		return image.Rect(at.X-1, 0, at.X, e.size.Rows)
	case 'y':
		return image.Rect(0, at.Y-1, e.size.Cols, at.Y)
	}
	return image.Rectangle{}
}

func (e *native) serialsIn(area image.Rectangle) map[uint32]bool {
	serials := map[uint32]bool{}
	for y, r := range e.rows {
		for x, t := range r.tiles() {
			if image.Pt(x, y).In(area) {
				serials[t.serial] = true
			}
		}
	}
	return serials
}

// removePlacements takes placements off the screens, and puts back what they covered.
func (e *native) removePlacements(goes func(*placement) bool) {
	gone := map[uint32]*placement{}
	e.forgetPlacements(func(p *placement) bool {
		if goes(p) {
			gone[p.serial] = p
		}
		return gone[p.serial] != nil
	})
	if len(gone) == 0 {
		return
	}
	for _, r := range slices.Concat(e.screens[primary].rows, e.screens[alternate].rows) {
		for x, t := range r.tiles() {
			// What it covered may be a tile of an older one that goes too.
			for ; gone[t.serial] != nil; t, _ = r.tileAt(x) {
				gone[t.serial].uncover(r, x, t)
			}
		}
	}
	e.touchPictures()
}

// uncover replaces the placement's tile in column x with what was there before.
func (p *placement) uncover(r *row, x int, t tile) {
	var old *row
	if int(t.row) < len(p.covered) {
		old = p.covered[t.row]
	}
	col := int(t.col)
	switch next, _ := r.tileAt(x + 1); {
	case old == nil || col >= old.used:
		r.erase(x, x+1, r.penOf(r.cells[x]).Bg)
	case old.cells[col].span() == Wide && next.serial == t.serial:
		r.copyFrom(x, old, col, 2)
	default:
		r.copyFrom(x, old, col, 1)
	}
}

// resetPictures is a full reset's part. Pictures in the history stay, as its text does.
func (e *native) resetPictures() {
	e.forgetPlacements(func(p *placement) bool { return p.kind == virtual })
	e.pictures.names, e.pictures.transfer, e.pictures.overhang = nil, nil, nil
	for _, p := range e.pictures.placements {
		p.kind, p.imageID = drawn, 0
	}
}
