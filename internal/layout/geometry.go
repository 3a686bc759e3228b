package layout

// SmallestPane is the least width and height of a terminal, even on a smaller screen. On a single
// row, readline scrolls its line sideways, and bash dies of a division by zero if the row is short.
const SmallestPane = 2

// Rect is an area in cells, counted from the top left of a tab.
type Rect struct{ X, Y, W, H int }

// Contains reports whether the cell lies in the area.
func (r Rect) Contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// along returns where the area starts on the axis, and how far it reaches.
func (r Rect) along(a Axis) (start, length int) {
	if a == Columns {
		return r.X, r.W
	}
	return r.Y, r.H
}

// slice returns the part of the area that has this start and length on the axis.
func (r Rect) slice(a Axis, start, length int) Rect {
	if a == Columns {
		return Rect{start, r.Y, length, r.H}
	}
	return Rect{r.X, start, r.W, length}
}

// Axis is the way in which a split lines up its children.
type Axis uint8

// The axes.
const (
	Columns Axis = iota
	Rows
)

func (a Axis) across() Axis { return 1 - a }

// Direction is a way across the screen.
type Direction uint8

// The directions.
const (
	Left Direction = iota
	Right
	Up
	Down
)

func (d Direction) axis() Axis { return Axis(d / 2) }
func (d Direction) sign() int  { return int(d%2)*2 - 1 }

// Length is how much of a pane a split gives away: so many cells, or a percentage. The zero value is half.
type Length struct{ Cells, Percent int }

func (l Length) of(whole int) int { return l.Cells + whole*l.Percent/100 }
