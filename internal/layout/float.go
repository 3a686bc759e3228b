package layout

import "math"

// Float is the place of a pane that lies over the others, with its frame. Like a tree it holds
// shares of the tab, so that it suits a screen of any size.
type Float struct {
	X float64 `json:"x"`
	Y float64 `json:"y"`
	W float64 `json:"w"`
	H float64 `json:"h"`
}

// smallestFloat has room for the frame.
const smallestFloat = SmallestPane + 2

// FloatAt returns the Float that has this frame in the area, or as near to it as fits.
func FloatAt(area, frame Rect) Float {
	frame = frame.within(area)
	w, h := float64(area.W), float64(area.H)
	return Float{float64(frame.X) / w, float64(frame.Y) / h, float64(frame.W) / w, float64(frame.H) / h}
}

// Frame returns where the float lies in an area, which it never leaves.
func (f Float) Frame(area Rect) Rect {
	cells := func(share float64, whole int) int { return int(math.Round(min(max(share, 0), 1) * float64(whole))) }
	return Rect{cells(f.X, area.W), cells(f.Y, area.H), cells(f.W, area.W), cells(f.H, area.H)}.within(area)
}

func (r Rect) within(area Rect) Rect {
	r.W, r.H = min(max(r.W, smallestFloat), area.W), min(max(r.H, smallestFloat), area.H)
	r.X, r.Y = min(max(r.X, 0), area.W-r.W), min(max(r.Y, 0), area.H-r.H)
	return r
}

// Inside returns what a frame leaves for its pane. One that is too small to be drawn leaves all.
func (r Rect) Inside() Rect {
	if r.W < smallestFloat || r.H < smallestFloat {
		return r
	}
	return Rect{r.X + 1, r.Y + 1, r.W - 2, r.H - 2}
}

// Box asks for a float's frame. What is left out is the default: four fifths of the tab, in its middle.
type Box struct {
	W, H Length
	// X and Y are those of its top left corner.
	X, Y *Length
}

const floatPercent = 80

// In returns the frame that the box asks for in an area.
func (b Box) In(area Rect) Rect {
	place := func(start *Length, length Length, whole int) (int, int) {
		if length == (Length{}) {
			length.Percent = floatPercent
		}
		cells := min(max(length.of(whole), smallestFloat), whole)
		if start == nil {
			return (whole - cells) / 2, cells
		}
		return start.of(whole), cells
	}
	var frame Rect
	frame.X, frame.W = place(b.X, b.W, area.W)
	frame.Y, frame.H = place(b.Y, b.H, area.H)
	return frame.within(area)
}

// Moved returns the area so many cells further in a direction.
func (r Rect) Moved(d Direction, cells int) Rect {
	start, length := r.along(d.axis())
	return r.slice(d.axis(), start+d.sign()*cells, length)
}

// Stretched returns a float's frame with its right or lower edge moved. If that meets the edge of the
// area, the opposite one gives way.
func (r Rect) Stretched(d Direction, cells int) Rect {
	start, length := r.along(d.axis())
	return r.slice(d.axis(), start, length+d.sign()*cells)
}

// Dragged returns a float's frame after the cell of it at x, y has been dragged by dx, dy within an
// area. The top edge moves the whole, and the other edges and the corners resize it.
func (r Rect) Dragged(area Rect, x, y, dx, dy int) Rect {
	left, top, right, bottom := r.X, r.Y, r.X+r.W, r.Y+r.H
	switch x {
	case left:
		left = min(max(left+dx, 0), right-smallestFloat)
	case right - 1:
		right = max(min(right+dx, area.W), left+smallestFloat)
	default:
		if y == top {
			return Rect{r.X + dx, r.Y + dy, r.W, r.H}.within(area)
		}
	}
	switch y {
	case top:
		top = min(max(top+dy, 0), bottom-smallestFloat)
	case bottom - 1:
		bottom = max(min(bottom+dy, area.H), top+smallestFloat)
	}
	return Rect{left, top, right - left, bottom - top}.within(area)
}
