// Package sixel reads and writes DEC's sixel pictures.
//
// The decoder of charmbracelet/x/ansi allocates whatever size its input names, and its encoder has
// no way to suit a terminal with 16 colours. So only its default palette is used.
package sixel

import (
	"bytes"
	"image"
	"image/color"
	"math"
	"math/bits"

	"github.com/charmbracelet/x/ansi/sixel"

	"berth/internal/picture"
)

const (
	// Colors is how many colours a picture can define at a time.
	Colors = 1024
	// maxPainted bounds the work for a picture that paints the same pixels over and over.
	maxPainted = 8 * picture.MaxPixels
)

// Cut returns the data of a DCS string, given from its first byte on, if that is a picture.
func Cut(dcs []byte) (data []byte, ok bool) {
	return bytes.CutPrefix(bytes.TrimLeft(dcs, "0123456789;"), []byte("q"))
}

// Measure returns a picture's size, if that is within the limits. It allocates nothing.
func Measure(data []byte) (image.Point, error) {
	if len(data) > picture.MaxBytes {
		return image.Point{}, picture.ErrTooLarge
	}
	var size image.Point
	painted := 0
	for s := (scanner{rest: data}); ; {
		switch s.next() {
		case end:
			return size, picture.CheckSize(size)
		case raster:
			size = image.Pt(max(size.X, s.params[2]), max(size.Y, s.params[3]))
		case run:
			size = image.Pt(max(size.X, s.x), max(size.Y, s.y+bits.Len8(s.column)))
			painted += s.count * bits.OnesCount8(s.column)
		case pick:
		}
		if size.X > picture.MaxSide || size.Y > picture.MaxSide || painted > maxPainted {
			return size, picture.ErrTooLarge
		}
	}
}

// Decode draws a picture of the size that Measure gave. Pixels are square, and those that it does
// not paint are transparent.
func Decode(data []byte, size image.Point) *image.NRGBA {
	var palette [Colors]color.NRGBA
	defaults := sixel.DefaultPalette()
	for i := range palette {
		palette[i], _ = color.NRGBAModel.Convert(defaults[i%len(defaults)]).(color.NRGBA)
	}
	out, pen := image.NewNRGBA(image.Rectangle{Max: size}), palette[0]
	for s := (scanner{rest: data}); ; {
		switch s.next() {
		case end:
			return out
		case pick:
			register := &palette[s.params[0]%Colors]
			*register = define(*register, s.params)
			pen = *register
		case run:
			for column := s.column; column != 0; column &= column - 1 {
				row := out.Pix[out.PixOffset(s.x-s.count, s.y+bits.TrailingZeros8(column)):][:4*s.count]
				for ; len(row) >= 4; row = row[4:] {
					row[0], row[1], row[2], row[3] = pen.R, pen.G, pen.B, 0xff
				}
			}
		case raster:
		}
	}
}

// define returns the colour that a register has after a pick.
func define(old color.NRGBA, params [5]int) color.NRGBA {
	const hls, rgb = 1, 2
	share := func(i int) float64 { return float64(min(params[i], 100)) / 100 }
	level := func(share float64) uint8 { return uint8(math.Round(255 * share)) }
	switch params[1] {
	case rgb:
		return color.NRGBA{R: level(share(2)), G: level(share(3)), B: level(share(4))}
	case hls:
		lightness := share(3)
		chroma := share(4) * min(lightness, 1-lightness)
		// A primary is full within 60 degrees of its hue, and absent from 120 on. DEC's blue is at 0.
		primary := func(hue int) uint8 {
			away := math.Abs(float64((params[2]-hue+540)%360 - 180))
			return level(lightness + chroma*max(-1, min(1, (90-away)/30)))
		}
		return color.NRGBA{R: primary(120), G: primary(240), B: primary(0)}
	}
	return old
}

// token is what a scanner has found.
type token uint8

const (
	end    token = iota
	raster       // params: the pixels' shape, the width and the height
	pick         // params: a register, and perhaps a colour for it
	run          // count times the same column of six pixels, which end before x
)

type scanner struct {
	rest   []byte
	x, y   int
	params [5]int
	count  int
	// column has a bit for each pixel to paint, the lowest for the top one.
	column uint8
}

func (s *scanner) next() token {
	for s.count = 1; len(s.rest) > 0; {
		b := s.rest[0]
		switch s.rest = s.rest[1:]; {
		case b >= '?' && b <= '~':
			if s.x, s.column = s.x+s.count, b-'?'; s.column != 0 {
				return run
			}
			s.count = 1
		case b == '!':
			s.readParams()
			s.count = max(s.params[0], 1)
		case b == '#':
			s.readParams()
			return pick
		case b == '"':
			s.readParams()
			return raster
		case b == '$':
			s.x = 0
		case b == '-':
			s.x, s.y = 0, s.y+6
		}
	}
	return end
}

func (s *scanner) readParams() {
	const largest = 1 << 20
	s.params = [5]int{}
	for i := 0; len(s.rest) > 0; s.rest = s.rest[1:] {
		switch b := s.rest[0]; {
		case b == ';':
			i++
		case b == ' ':
		case b < '0' || b > '9':
			return
		case i < len(s.params):
			s.params[i] = min(10*s.params[i]+int(b-'0'), largest)
		}
	}
}
