// Package layout owns the tree of rectangles that divides a tab among its panes. It knows no
// terminal and takes no lock.
package layout

import "slices"

// Tree holds one or more panes, each known by an id that is not zero. It holds shares and not
// cells, so whatever needs cells takes the tab's area. An id that is passed in is one of the tree's.
type Tree[ID ~uint64] struct{ root *node }

// New returns a tree of one pane.
func New[ID ~uint64](pane ID) *Tree[ID] { return &Tree[ID]{&node{pane: uint64(pane)}} }

func (t *Tree[ID]) find(pane ID) *node { return t.root.find(uint64(pane)) }

// Panes returns the panes in reading order.
func (t *Tree[ID]) Panes() (panes []ID) {
	for _, leaf := range t.root.leaves() {
		panes = append(panes, ID(leaf.pane))
	}
	return panes
}

// Single reports whether there is only one pane.
func (t *Tree[ID]) Single() bool { return t.root.children == nil }

// Fits reports whether the area has room for every pane.
func (t *Tree[ID]) Fits(area Rect) bool { return t.root.fits(area) }

// roomy enlarges an area until the tree fits, so that panes have places even on too small a screen.
func (t *Tree[ID]) roomy(area Rect) Rect {
	area.W, area.H = max(area.W, t.root.least(Columns)-1), max(area.H, t.root.least(Rows)-1)
	return area
}

// Areas returns where each pane lies. If the tree does not fit, they reach beyond the area.
func (t *Tree[ID]) Areas(area Rect) map[ID]Rect {
	areas := map[ID]Rect{}
	t.root.walk(t.roomy(area), func(n *node, at Rect) {
		if n.children == nil {
			areas[ID(n.pane)] = at
		}
	})
	return areas
}

// Around returns the area that panes of the given sizes would fill.
func (t *Tree[ID]) Around(size func(ID) Rect) Rect {
	of := func(pane uint64) Rect { return size(ID(pane)) }
	return Rect{W: t.root.reach(Columns, of), H: t.root.reach(Rows, of)}
}

// Cut says how a pane is split.
type Cut struct {
	Axis Axis
	// Size is the new pane's.
	Size Length
	// Before puts the new pane on the left, or above.
	Before bool
	// WholeEdge splits all the panes together, so that the new one lies along an edge of the tab.
	WholeEdge bool
}

// CanSplit reports whether both parts of a pane would be large enough.
func (t *Tree[ID]) CanSplit(area Rect, pane ID, cut Cut) bool {
	if !t.Fits(area) {
		return false
	}
	divided := t.root
	if !cut.WholeEdge {
		divided = t.find(pane)
	}
	_, whole := t.root.areaOf(divided, area).along(cut.Axis)
	size := SmallestPane
	if cut.Size != (Length{}) {
		size = cut.Size.of(whole)
	}
	return size >= SmallestPane && whole-size >= divided.least(cut.Axis)
}

// Split gives a part of a pane, for which CanSplit holds, to a new one.
func (t *Tree[ID]) Split(area Rect, pane, added ID, cut Cut) {
	if cut.WholeEdge {
		t.splitEdge(area, added, cut)
		return
	}
	_, whole := t.root.areaOf(t.find(pane), area).along(cut.Axis)
	t.find(pane).split(cut.Axis, uint64(added))
	first, growth := t.find(pane), -1
	if cut.Before {
		t.Swap(pane, added)
		growth = 1
	}
	if cut.Size != (Length{}) {
		_, now := t.root.areaOf(t.find(added), area).along(cut.Axis)
		first.parent.shift(t.root.areaOf(first.parent, area), first.index(), growth*(cut.Size.of(whole)-now))
	}
}

// Remove gives a pane's room to its neighbour. It is not the only one.
func (t *Tree[ID]) Remove(pane ID) { t.find(pane).remove() }

// Swap exchanges two panes' places.
func (t *Tree[ID]) Swap(a, b ID) {
	first, second := t.find(a), t.find(b)
	first.pane, second.pane = second.pane, first.pane
}

// Even gives every pane the same room as those in line with it.
func (t *Tree[ID]) Even() { t.root.even() }

// Neighbours returns the panes that lie across the border on one side of a pane or, if that side
// is the edge of the tab, at the opposite edge.
func (t *Tree[ID]) Neighbours(area Rect, pane ID, d Direction) (panes []ID) {
	for _, id := range t.root.neighbours(t.roomy(area), t.find(pane), d) {
		panes = append(panes, ID(id))
	}
	return panes
}

// MoveBorder moves the border after a pane, or the one before it if it is the last, as far as the
// panes beside it give way. It reports whether there is such a border.
func (t *Tree[ID]) MoveBorder(area Rect, pane ID, d Direction, cells int) bool {
	n := t.find(pane).inLine(d.axis())
	if n == nil || !t.Fits(area) {
		return false
	}
	n.parent.shift(t.root.areaOf(n.parent, area), min(n.index(), len(n.parent.children)-2), d.sign()*cells)
	return true
}

// Border is the line between two neighbours in a split.
type Border struct {
	Rect
	Vertical bool
	split    *node
	after    int
}

// Borders returns the lines between the panes, in an area that the tree fits.
func (t *Tree[ID]) Borders(area Rect) (borders []Border) {
	t.root.walk(area, func(n *node, at Rect) {
		if n.children == nil {
			return
		}
		end, _ := at.along(n.axis)
		for i, length := range n.lengths(at)[:len(n.children)-1] {
			end += length
			borders = append(borders, Border{at.slice(n.axis, end-1, 1), n.axis == Columns, n, i})
		}
	})
	return borders
}

// DragBorder moves one of the earlier Borders to a cell, and reports whether it is still there.
func (t *Tree[ID]) DragBorder(area Rect, dragged Border, x, y int) bool {
	if !t.Fits(area) {
		return false
	}
	borders := t.Borders(area)
	i := slices.IndexFunc(borders, func(b Border) bool { return b.split == dragged.split && b.after == dragged.after })
	if i < 0 {
		return false
	}
	cells := y - borders[i].Y
	if borders[i].Vertical {
		cells = x - borders[i].X
	}
	dragged.split.shift(t.root.areaOf(dragged.split, area), dragged.after, cells)
	return true
}
