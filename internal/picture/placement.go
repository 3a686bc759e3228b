package picture

import (
	"image"
	"math"
)

// Placement lays a part of an image over a block of cells. Equal placements look alike.
type Placement struct {
	Image *Image
	// Source is the part of the image that is shown.
	Source image.Rectangle
	// Cells is the block's columns and rows.
	Cells image.Point
	// Target is where Source goes, in pixels from the block's corner, when a cell measures Cell.
	// In a terminal with other cells the whole block is stretched.
	Target image.Rectangle
	Cell   image.Point
}

// Place returns the placement of a whole image at target, on the fewest cells that hold it.
func Place(img *Image, target image.Rectangle, cell image.Point) Placement {
	cells := image.Pt((target.Max.X+cell.X-1)/cell.X, (target.Max.Y+cell.Y-1)/cell.Y)
	return Placement{Image: img, Source: image.Rectangle{Max: img.size}, Cells: cells, Target: target, Cell: cell}
}

// Check says whether the placement can be shown.
func (p Placement) Check() error {
	switch {
	case p.Cells.X > MaxCells || p.Cells.Y > MaxCells:
		return ErrTooLarge
	case p.Source.Empty() || !p.Source.In(image.Rectangle{Max: p.Image.size}),
		p.Cell.X <= 0 || p.Cell.Y <= 0 || p.Target.Empty() || !p.Target.In(image.Rectangle{Max: Times(p.Cells, p.Cell)}):
		return ErrBroken
	}
	return nil
}

// Times multiplies widths and heights, as of a block of cells and of one cell.
func Times(a, b image.Point) image.Point { return image.Pt(a.X*b.X, a.Y*b.Y) }

// Fit returns the largest size of that shape within a box. A side of the box that is 0 sets no bound.
func Fit(shape, box image.Point) image.Point {
	switch {
	case box == image.Point{}:
		return shape
	case box.Y == 0 || box.X != 0 && box.X*shape.Y <= box.Y*shape.X:
		return image.Pt(box.X, max(box.X*shape.Y/shape.X, 1))
	}
	return image.Pt(max(box.Y*shape.X/shape.Y, 1), box.Y)
}

// Render returns what some of the placement's cells show, at so many pixels to a cell. It is
// transparent if the image is gone.
func (p Placement) Render(cells image.Rectangle, cell image.Point) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: Times(cells.Size(), cell)})
	if pixels := p.Image.pixels(); pixels != nil {
		stretch := func(at image.Point) image.Point {
			return image.Pt((at.X*cell.X+p.Cell.X/2)/p.Cell.X, (at.Y*cell.Y+p.Cell.Y/2)/p.Cell.Y)
		}
		target := image.Rectangle{Min: stretch(p.Target.Min), Max: stretch(p.Target.Max)}
		target.Max = image.Pt(max(target.Max.X, target.Min.X+1), max(target.Max.Y, target.Min.Y+1))
		scale(out, target.Sub(Times(cells.Min, cell)), pixels, p.Source)
	}
	return out
}

// Shrink returns pixels at a smaller size.
func Shrink(pixels *image.NRGBA, size image.Point) *image.NRGBA {
	out := image.NewNRGBA(image.Rectangle{Max: size})
	scale(out, out.Rect, pixels, pixels.Rect)
	return out
}

// scale draws the part from of src on the part to of dst, as far as that lies within dst. Each new
// pixel is the mean of the area that it covers, which keeps a plot's thin lines.
func scale(dst *image.NRGBA, to image.Rectangle, src *image.NRGBA, from image.Rectangle) {
	drawn := to.Intersect(dst.Rect)
	if to.Size() == from.Size() {
		for y := drawn.Min.Y; y < drawn.Max.Y; y++ {
			at := from.Min.Add(image.Pt(drawn.Min.X, y).Sub(to.Min))
			copy(dst.Pix[dst.PixOffset(drawn.Min.X, y):][:4*drawn.Dx()], src.Pix[src.PixOffset(at.X, at.Y):])
		}
		return
	}
	columns := make([]cover, drawn.Dx())
	for x := range columns {
		columns[x] = coverOf(drawn.Min.X+x-to.Min.X, to.Dx(), from.Dx())
	}
	for y := drawn.Min.Y; y < drawn.Max.Y; y++ {
		rows, out := coverOf(y-to.Min.Y, to.Dy(), from.Dy()), dst.Pix[dst.PixOffset(drawn.Min.X, y):]
		for x, cols := range columns {
			var red, green, blue, alpha float64
			for i, height := range rows.shares {
				in := src.Pix[src.PixOffset(from.Min.X+cols.first, from.Min.Y+rows.first+i):]
				for j, width := range cols.shares {
					pixel := in[4*j : 4*j+4]
					weight := width * height * float64(pixel[3])
					red, green, blue = red+weight*float64(pixel[0]), green+weight*float64(pixel[1]), blue+weight*float64(pixel[2])
					alpha += weight
				}
			}
			if alpha > 0 {
				pixel := out[4*x : 4*x+4]
				pixel[0], pixel[1], pixel[2], pixel[3] = uint8(red/alpha+.5), uint8(green/alpha+.5), uint8(blue/alpha+.5), uint8(math.Round(alpha))
			}
		}
	}
}

// cover is the old pixels that a new one covers along one axis, with shares that add up to 1.
type cover struct {
	first  int
	shares []float64
}

// coverOf returns the cover of pixel i, where old pixels become so many new ones.
func coverOf(i, count, old int) cover {
	// In these units an old pixel is count long, and a new one old.
	start, end := i*old, (i+1)*old
	c := cover{first: start / count}
	for at := c.first * count; at < end; at += count {
		c.shares = append(c.shares, float64(min(at+count, end)-max(at, start))/float64(old))
	}
	return c
}
