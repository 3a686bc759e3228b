package paint

import (
	"cmp"
	"image"
	"image/color"
	"maps"
	"slices"

	"berth/internal/picture"
	"berth/internal/picture/iterm"
	"berth/internal/picture/kitty"
	"berth/internal/picture/sixel"
	"berth/internal/vt"
)

// medium is all that decides how a picture is encoded for a terminal. What its protocol does not
// depend on is zero.
type medium struct {
	protocol picture.Protocol
	cell     image.Point
	// colors is how many a sixel picture may have.
	colors     int
	background color.NRGBA
}

// artKey names some cells of a placement, in the form that one protocol needs.
type artKey struct {
	picture.Placement
	cells    image.Rectangle
	protocol picture.Protocol
}

// art is a picture made ready for one terminal.
type art struct {
	// sequence draws it. With kitty's protocol it sends it, and is nil once that is done.
	sequence []byte
	// id is its name in a kitty terminal, and cell how many of its pixels make a cell.
	id   uint32
	cell image.Point
	// blocks has two pixels for each cell, one above the other, from the tile at corner on.
	blocks *image.NRGBA
	corner image.Point
	// bytes is the memory that it takes here or, with an id, in the terminal.
	bytes int
	// used is the last frame that needed it.
	used uint64
}

// make is slow, and is called with no lock held.
func (m medium) make(key artKey, id uint32, store *picture.Store) *art {
	a := &art{cell: m.cellFor(key)}
	store.Work(m.effort(key), func() {
		switch pixels := key.Render(key.cells, a.cell); key.protocol {
		case picture.Kitty:
			a.sequence, a.id, a.bytes = kitty.Encode(id, pixels), id, len(pixels.Pix)
		case picture.Sixel:
			a.sequence = sixel.Encode(pixels, m.colors, m.background)
			a.bytes = cap(a.sequence)
		case picture.ITerm2:
			a.sequence = iterm.Encode(pixels, key.cells.Size())
			a.bytes = cap(a.sequence)
		default:
			a.blocks, a.corner, a.bytes = pixels, key.cells.Min, len(pixels.Pix)
		}
	})
	return a
}

// cellFor returns how many pixels of the art make a cell.
func (m medium) cellFor(key artKey) image.Point {
	// kitty takes no image with a longer side. It stretches a coarser one to its cells.
	const kittySide = 10000
	if key.protocol == picture.Blocks {
		return image.Pt(1, 2)
	}
	cell := m.cell
	for size := picture.Times(key.cells.Size(), cell); picture.CheckSize(size) != nil || max(size.X, size.Y) > kittySide; {
		cell = image.Pt((cell.X+1)/2, (cell.Y+1)/2)
		size = picture.Times(key.cells.Size(), cell)
	}
	return cell
}

// effort returns the size of the art or of its image, whichever is larger.
func (m medium) effort(key artKey) image.Point {
	return slices.MaxFunc([]image.Point{key.Image.Size(), picture.Times(key.cells.Size(), m.cellFor(key))},
		func(a, b image.Point) int { return cmp.Compare(a.X*a.Y, b.X*b.Y) })
}

// squareOf returns the tiles whose blocks are made together with a tile's. Those of a whole
// placement could take 32 MB for one cell that shows.
func squareOf(tile picture.Tile) image.Rectangle {
	const side = 64
	return image.Rect(0, 0, side, side).Add(tile.At().Div(side).Mul(side))
}

// block returns the cell that stands for a tile, on the background of the blank that holds it.
func (a *art) block(blank vt.Cell, background color.NRGBA, depth Depth) vt.Cell {
	at := blank.Tile.At().Sub(a.corner)
	// half returns 0 where the background is to show.
	half := func(y int) vt.Color {
		const faint = 16
		p := a.blocks.NRGBAAt(at.X, y)
		mix := func(over, under uint8) uint8 {
			return uint8((int(over)*int(p.A) + int(under)*int(0xff-p.A)) / 0xff)
		}
		c := color.NRGBA{R: mix(p.R, background.R), G: mix(p.G, background.G), B: mix(p.B, background.B), A: 0xff}
		if p.A < faint || depth == Monochrome && isLight(c) == isLight(background) {
			return 0
		}
		return vt.RGB(c.R, c.G, c.B)
	}
	top, bottom, bg := half(2*at.Y), half(2*at.Y+1), blank.Style.Bg
	switch {
	case top != 0 && bottom != 0 && depth == Monochrome:
		return vt.Cell{Text: "█"}
	case top == bottom:
		return vt.Cell{Style: vt.Style{Bg: cmp.Or(top, bg)}}
	case top == 0:
		return vt.Cell{Text: "▄", Style: vt.Style{Fg: bottom, Bg: bg}}
	}
	return vt.Cell{Text: "▀", Style: vt.Style{Fg: top, Bg: cmp.Or(bottom, bg)}}
}

func isLight(c color.NRGBA) bool { return 299*int(c.R)+587*int(c.G)+114*int(c.B) >= 128000 }

const (
	// What is not on the screen is kept up to these: bytes in the server, bytes in a kitty terminal,
	// whose own limit is 320 MB, and pieces.
	maxArtBytes   = 8 << 20
	maxKittyBytes = 128 << 20
	maxArts       = 256
)

// artCache holds what has been made for one terminal.
type artCache map[artKey]*art

// trim drops what a frame did not need, oldest first, until the rest is within the limits. It
// appends the commands that free it in the terminal.
func (c artCache) trim(out []byte, frame uint64, protocol picture.Protocol) []byte {
	room := maxArtBytes
	if protocol == picture.Kitty {
		room = maxKittyBytes
	}
	newestFirst := slices.SortedFunc(maps.Keys(c), func(a, b artKey) int { return cmp.Compare(c[b].used, c[a].used) })
	for i, key := range newestFirst {
		if room -= c[key].bytes; c[key].used != frame && (room < 0 || i >= maxArts || key.Image.Gone()) {
			out = c.drop(out, key)
		}
	}
	return out
}

func (c artCache) drop(out []byte, key artKey) []byte {
	if a := c[key]; a.id != 0 && a.sequence == nil {
		out = kitty.AppendFree(out, a.id)
	}
	delete(c, key)
	return out
}
