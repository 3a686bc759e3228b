package sixel

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"strconv"
)

// Encode returns the sequence that draws pixels at the cursor in at most so many colours, from 2 to
// 256. Sixel has no partial transparency, so such pixels are mixed with the background in place.
func Encode(pixels *image.NRGBA, colors int, background color.NRGBA) []byte {
	flatten(pixels, background)
	palette, indexes := reduce(pixels, colors)
	size := pixels.Rect.Size()
	out := fmt.Appendf(nil, "\x1bP0;1q\"1;1;%d;%d", size.X, size.Y)
	for i, c := range palette {
		percent := func(channel int) int { return (c[channel]*100 + 127) / 255 }
		out = fmt.Appendf(out, "#%d;2;%d;%d;%d", i, percent(0), percent(1), percent(2))
	}
	// columns holds a band of six rows for each colour, and widths how far the colour reaches in it.
	columns, widths := make([]byte, len(palette)*size.X), make([]int, len(palette))
	for top := 0; top < size.Y; top += 6 {
		if top > 0 {
			out = append(out, '-')
		}
		for y := top; y < min(top+6, size.Y); y++ {
			for x, i := range indexes[y*size.X:][:size.X] {
				if i != unpainted {
					columns[int(i)*size.X+x] |= 1 << (y - top)
					widths[i] = max(widths[i], x+1)
				}
			}
		}
		for i, width := range widths {
			if band := columns[i*size.X:][:width]; width > 0 {
				out = append(appendRuns(strconv.AppendInt(append(out, '#'), int64(i), 10), band), '$')
				clear(band)
			}
		}
		clear(widths)
		out = bytes.TrimSuffix(out, []byte("$"))
	}
	return append(out, "\x1b\\"...)
}

func appendRuns(out, band []byte) []byte {
	for len(band) > 0 {
		n := 1
		for n < len(band) && band[n] == band[0] {
			n++
		}
		if n > 3 {
			out = append(strconv.AppendInt(append(out, '!'), int64(n), 10), '?'+band[0])
		} else {
			for range n {
				out = append(out, '?'+band[0])
			}
		}
		band = band[n:]
	}
	return out
}

// flatten leaves each pixel opaque or transparent.
func flatten(pixels *image.NRGBA, background color.NRGBA) {
	for p := pixels.Pix; len(p) >= 4; p = p[4:] {
		if alpha := int(p[3]); alpha != 0 && alpha != 0xff {
			for i, behind := range [...]uint8{background.R, background.G, background.B} {
				p[i] = uint8((int(p[i])*alpha + int(behind)*(0xff-alpha)) / 0xff)
			}
			p[3] = 0xff
		}
	}
}
