package paint

import (
	"image"
	"maps"
	"slices"

	"berth/internal/picture"
	"berth/internal/picture/kitty"
	"berth/internal/vt"
)

// pictures is the part of a screen that shows tiles.
//
// To the painting of text a tile is a blank that differs from any other, so its cell is erased when
// it changes and left alone otherwise. Each patch in which a cell changed is then drawn whole. Half
// blocks are simply text. Art is made by another goroutine; until it is there, the cells that need
// it keep what they show.
type pictures struct {
	store  *picture.Store
	medium medium
	arts   artCache
	frame  uint64
	// lastID numbers the images and the placements in a kitty terminal, and placed holds the latter.
	lastID uint32
	placed map[patch]kittyPlacement

	// due is what this frame draws after its text.
	due []duePatch
	// missing is the art that this frame lacked, and awaited the placements that it is for.
	missing map[artKey]bool
	awaited map[picture.Handle]bool
	// late holds the rows that the next frame composes again.
	late []int
}

type kittyPlacement struct{ image, id uint32 }

type duePatch struct {
	patch
	*art
}

// firstKittyID is far from the small ids of other programs, in a terminal whose screens share them.
const firstKittyID = 0x62000000

func (p *pictures) newID() uint32 {
	p.lastID++
	return firstKittyID + p.lastID%(1<<24)
}

// find returns the art for some tiles of a placement, or nil while that is being made. It is not ok
// if the picture is gone.
func (p *pictures) find(handle picture.Handle, tiles image.Rectangle, protocol picture.Protocol) (_ *art, ok bool) {
	placement, ok := p.store.Placement(handle)
	if !ok {
		return nil, false
	}
	switch whole := (image.Rectangle{Max: placement.Cells}); protocol {
	case picture.Kitty:
		tiles = whole
	case picture.Blocks:
		tiles = tiles.Intersect(whole)
	default:
	}
	key := artKey{placement, tiles, protocol}
	a := p.arts[key]
	switch {
	case a != nil:
		a.used = p.frame
	case p.missing == nil:
		p.missing, p.awaited = map[artKey]bool{key: true}, map[picture.Handle]bool{handle: true}
	default:
		p.missing[key], p.awaited[handle] = true, true
	}
	return a, true
}

// planPictures settles the tiles of the rows that have just been composed.
func (s *screen) planPictures() {
	p, concerned := &s.pictures, false
	p.due, p.missing, p.awaited, p.late = p.due[:0], nil, nil, p.late[:0]
	for y, dirty := range s.dirty {
		if dirty && !concerned {
			want, have := s.rows(y)
			concerned = hasTiles(want) || len(p.arts) > 0 && hasTiles(have)
		}
	}
	if !concerned {
		return
	}
	p.frame++
	for y, dirty := range s.dirty {
		if dirty {
			s.settleRow(y)
		}
	}
	s.planPatches()
	s.out = p.arts.trim(s.out, p.frame, p.medium.protocol)
}

// settleRow blanks the tiles that cannot be shown, and turns those into text that are shown as blocks.
func (s *screen) settleRow(y int) {
	p := &s.pictures
	protocol := p.medium.protocol
	// After drawing, terminals differ in whether they move below the picture, which here would scroll.
	if y == s.size.Rows-1 && (protocol == picture.Sixel || protocol == picture.ITerm2) {
		protocol = picture.Blocks
	}
	var handle picture.Handle
	var square image.Rectangle
	var blocks *art
	exists := false
	for x, cell := range s.wanted[y] {
		if !hasTile(cell) {
			continue
		}
		if (cell.Tile.Handle() != handle || !cell.Tile.At().In(square)) && p.store != nil && protocol != picture.Off {
			if handle, square = cell.Tile.Handle(), squareOf(cell.Tile); protocol == picture.Blocks {
				blocks, exists = p.find(handle, square, protocol)
			} else {
				_, exists = p.store.Placement(handle)
			}
		}
		switch {
		case !exists:
			s.wanted[y][x].Tile = picture.Tile{}
		case protocol != picture.Blocks:
		case blocks != nil:
			s.wanted[y][x] = blocks.block(cell, p.medium.background, s.features.Colors)
		default:
			s.postpone(image.Rect(x, y, x+1, y+1))
		}
	}
}

// postpone leaves cells as they are shown until a later frame.
func (s *screen) postpone(cells image.Rectangle) {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		for x := cells.Min.X; x < cells.Max.X; x++ {
			if s.wanted[y][x] = s.shown[y][x]; s.shown[y][x].Span != vt.Narrow {
				s.wanted[y][x] = vt.Cell{}
			}
		}
		s.pictures.composeAgain(y)
	}
}

func (p *pictures) composeAgain(y int) {
	if len(p.late) == 0 || p.late[len(p.late)-1] != y {
		p.late = append(p.late, y)
	}
}

// planPatches lists the patches to draw, and takes those off a kitty terminal that are not wanted.
func (s *screen) planPatches() {
	// xterm cuts a sixel picture that has a longer side.
	const sixelSide = 1000
	p, largest := &s.pictures, image.Pt(s.size.Cols, s.size.Rows)
	isKitty := p.medium.protocol == picture.Kitty
	if !isKitty {
		largest = image.Pt(max(sixelSide/max(p.medium.cell.X, 1), 1), max(sixelSide/max(p.medium.cell.Y, 1), 1))
	}
	stale := maps.Clone(p.placed)
	for _, next := range findPatches(s.wanted, largest) {
		_, placed := p.placed[next]
		unchanged := placed == isKitty && s.shows(next.at)
		if unchanged && !isKitty {
			continue
		}
		switch a, exists := p.find(next.first.Handle(), next.tiles(), p.medium.protocol); {
		case !exists:
		case a == nil:
			s.postpone(next.at)
			maps.DeleteFunc(stale, func(old patch, _ kittyPlacement) bool { return old.at.Overlaps(next.at) })
		case unchanged:
			delete(stale, next)
		default:
			p.due = append(p.due, duePatch{next, a})
		}
	}
	s.removePlacements(stale)
}

// shows reports whether some cells are already as they are wanted.
func (s *screen) shows(cells image.Rectangle) bool {
	for y := cells.Min.Y; y < cells.Max.Y; y++ {
		if !slices.Equal(s.wanted[y][cells.Min.X:cells.Max.X], s.shown[y][cells.Min.X:cells.Max.X]) {
			return false
		}
	}
	return true
}

func (s *screen) removePlacements(placements map[patch]kittyPlacement) {
	for patch, placement := range placements {
		s.out = kitty.AppendRemove(s.out, placement.image, placement.id)
		delete(s.pictures.placed, patch)
	}
}

// draws reports whether this frame draws a picture on a cell.
func (p *pictures) draws(x, y int) bool {
	return slices.ContainsFunc(p.due, func(due duePatch) bool { return image.Pt(x, y).In(due.at) })
}

// drawPictures follows the text, which in most terminals would erase them.
func (s *screen) drawPictures() {
	p := &s.pictures
	for _, due := range p.due {
		s.moveTo(due.at.Min.X, due.at.Min.Y)
		if s.out = append(s.out, due.sequence...); due.id == 0 {
			s.x, s.y = unknown, unknown
			continue
		}
		placement, tiles := kittyPlacement{due.id, p.newID()}, due.tiles()
		source := image.Rectangle{Min: picture.Times(tiles.Min, due.cell), Max: picture.Times(tiles.Max, due.cell)}
		s.out = kitty.AppendPut(s.out, placement.image, placement.id, source, tiles.Size())
		if due.sequence = nil; p.placed == nil {
			p.placed = map[patch]kittyPlacement{}
		}
		p.placed[due.patch] = placement
	}
	clear(p.due)
}

// forgetArt has all pictures made and sent again.
func (s *screen) forgetArt() {
	s.removePlacements(s.pictures.placed)
	for key := range s.pictures.arts {
		s.out = s.pictures.arts.drop(s.out, key)
	}
}
