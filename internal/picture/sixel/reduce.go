package sixel

import (
	"cmp"
	"image"
	"math"
	"slices"
)

// rgb is a colour, or a sum or a difference of colours.
type rgb [3]int

// unpainted is the index of a transparent pixel.
const unpainted = -1

// Colours that agree in the first five bits of each channel share a bin.
const bins = 1 << 15

func binOf(c rgb) int { return c[0]>>3<<10 | c[1]>>3<<5 | c[2]>>3 }

type bin struct {
	mean   rgb
	pixels int
}

// reduce chooses a palette for pixels that are opaque or transparent, and returns each one's index.
func reduce(pixels *image.NRGBA, colors int) (palette []rgb, indexes []int16) {
	palette = choose(histogram(pixels), colors)
	nearest := make([]int16, bins) // one more than the index, once that is known
	width := pixels.Rect.Dx()
	indexes = make([]int16, len(pixels.Pix)/4)
	// What a pixel's colour misses by is handed to its neighbours, in quarters: two to the right,
	// one below and one below on the left. A small miss is not, so that flat areas stay flat.
	const noticeable = 12
	owed, below := make([]rgb, width+2), make([]rgb, width+2)
	for i := range indexes {
		x, p := i%width+1, pixels.Pix[4*i:4*i+4]
		if x == 1 {
			owed, below = below, owed
			clear(below)
		}
		if indexes[i] = unpainted; p[3] == 0 {
			continue
		}
		var want rgb
		for c := range want {
			want[c] = max(0, min(int(p[c])+owed[x][c]/4, 0xff))
		}
		known := &nearest[binOf(want)]
		if *known == 0 {
			*known = int16(closest(palette, want)) + 1
		}
		indexes[i] = *known - 1
		for c, got := range palette[indexes[i]] {
			if miss := want[c] - got; max(miss, -miss) > noticeable {
				owed[x+1][c] += 2 * miss
				below[x-1][c] += miss
				below[x][c] += miss
			}
		}
	}
	return palette, indexes
}

func histogram(pixels *image.NRGBA) []bin {
	all := make([]bin, bins)
	for p := pixels.Pix; len(p) >= 4; p = p[4:] {
		if c := (rgb{int(p[0]), int(p[1]), int(p[2])}); p[3] != 0 {
			b := &all[binOf(c)]
			b.mean, b.pixels = rgb{b.mean[0] + c[0], b.mean[1] + c[1], b.mean[2] + c[2]}, b.pixels+1
		}
	}
	all = slices.DeleteFunc(all, func(b bin) bool { return b.pixels == 0 })
	for i, b := range all {
		all[i].mean = rgb{b.mean[0] / b.pixels, b.mean[1] / b.pixels, b.mean[2] / b.pixels}
	}
	return all
}

// box is some bins that get one colour. Its pixels differ most in channel, by spread.
type box struct {
	bins            []bin
	mean            rgb
	channel, spread int
}

func boxOf(bins []bin) box {
	b := box{bins: bins}
	for c := range b.mean {
		pixels, sum, spread := 0, 0, 0
		for _, in := range bins {
			pixels, sum = pixels+in.pixels, sum+in.pixels*in.mean[c]
		}
		b.mean[c] = (sum + pixels/2) / pixels
		for _, in := range bins {
			spread += in.pixels * (in.mean[c] - b.mean[c]) * (in.mean[c] - b.mean[c])
		}
		if spread > b.spread {
			b.channel, b.spread = c, spread
		}
	}
	return b
}

// choose splits the box with the widest spread at its mean, until there is one for each colour.
func choose(bins []bin, colors int) (palette []rgb) {
	if len(bins) == 0 {
		return nil
	}
	boxes := []box{boxOf(bins)}
	for len(boxes) < colors {
		widest := 0
		for i, b := range boxes {
			if b.spread > boxes[widest].spread {
				widest = i
			}
		}
		b := boxes[widest]
		if b.spread == 0 {
			break
		}
		slices.SortFunc(b.bins, func(x, y bin) int { return cmp.Compare(x.mean[b.channel], y.mean[b.channel]) })
		cut := max(1, slices.IndexFunc(b.bins, func(in bin) bool { return in.mean[b.channel] >= b.mean[b.channel] }))
		boxes[widest] = boxOf(b.bins[:cut])
		boxes = append(boxes, boxOf(b.bins[cut:]))
	}
	for _, b := range boxes {
		palette = append(palette, b.mean)
	}
	return palette
}

func closest(palette []rgb, want rgb) (index int) {
	least := math.MaxInt
	for i, c := range palette {
		r, g, b := c[0]-want[0], c[1]-want[1], c[2]-want[2]
		if distance := r*r + g*g + b*b; distance < least {
			index, least = i, distance
		}
	}
	return index
}
