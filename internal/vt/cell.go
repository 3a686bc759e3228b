package vt

import "berth/internal/picture"

// Size is a screen's extent in cells.
type Size struct{ Cols, Rows int }

// Color is the default colour (the zero value), one of 256 indexed colours, or an RGB value.
type Color uint32

const (
	indexedColor Color = 1 << 24
	rgbColor     Color = 2 << 24
)

// Indexed returns entry i of the palette.
func Indexed(i uint8) Color { return indexedColor | Color(i) }

// RGB returns a true colour.
func RGB(r, g, b uint8) Color { return rgbColor | Color(r)<<16 | Color(g)<<8 | Color(b) }

// Index returns the palette entry, if the colour is one.
func (c Color) Index() (i uint8, ok bool) { return uint8(c), c&indexedColor != 0 }

// RGB returns the components, if the colour is a true colour.
func (c Color) RGB() (r, g, b uint8, ok bool) {
	return uint8(c >> 16), uint8(c >> 8), uint8(c), c&rgbColor != 0
}

// Attr is a set of text attributes.
type Attr uint16

// The attributes.
const (
	Bold Attr = 1 << iota
	Faint
	Italic
	Blink
	Reverse
	Hidden
	Strike
	Overline
)

// Underline is the shape of a cell's underline, numbered as in SGR 4:n.
type Underline uint8

// The underline shapes.
const (
	NoUnderline Underline = iota
	SingleUnderline
	DoubleUnderline
	CurlyUnderline
	DottedUnderline
	DashedUnderline
)

// Style is how a cell looks. The zero value is the terminal's default.
type Style struct {
	Fg, Bg, UnderlineColor Color
	Attrs                  Attr
	Underline              Underline
}

// Link is the target of an OSC 8 hyperlink. It is immutable and free of control characters.
type Link struct{ ID, URL string }

// Cell is one column of one row, as readers of a screen see it. The zero value is a blank.
type Cell struct {
	// Text is one grapheme cluster, free of control characters; empty for a blank and for a Tail.
	Text  string
	Link  *Link
	Style Style
	Span  Span
	// Tile is the part of a picture that a blank shows, if any.
	Tile picture.Tile
}

// Span says which part of a character a cell holds. A Wide cell is always followed by a Tail.
type Span uint8

// The spans.
const (
	Narrow Span = iota
	Wide
	Tail
)

// Cursor is where the next character goes, counted from 0.
type Cursor struct {
	X, Y    int
	Visible bool
	// Shape is the parameter of DECSCUSR; 0 is the outer terminal's own default.
	Shape uint8
	// Color is what OSC 12 set, or the default.
	Color Color
}
