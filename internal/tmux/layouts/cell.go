// Package layouts owns tmux's ways to state a layout, by a string and by a name, and turns them into
// berth's trees and back.
package layouts

import (
	"cmp"

	"berth/internal/layout"
)

// A Cell is a pane or a split, in cells.
type Cell struct {
	layout.Rect
	// Pane is zero in a split.
	Pane     uint64
	Axis     layout.Axis
	Children []Cell
}

// Of lays a tree out in an area.
func Of(saved layout.Saved, area layout.Rect) Cell {
	areas := layout.Restore(saved, func(uint64) bool { return true }).Areas(area)
	var convert func(layout.Saved) Cell
	convert = func(s layout.Saved) Cell {
		if s.Terminal != 0 {
			return Cell{Rect: areas[s.Terminal], Pane: s.Terminal}
		}
		split, children := Cell{Axis: layout.Columns}, s.Columns
		if len(children) == 0 {
			split.Axis, children = layout.Rows, s.Rows
		}
		for _, child := range children {
			split.Children = append(split.Children, convert(child))
		}
		first, last := split.Children[0], split.Children[len(children)-1]
		split.Rect = layout.Rect{X: first.X, Y: first.Y, W: last.X + last.W - first.X, H: last.Y + last.H - first.Y}
		return split
	}
	return convert(saved)
}

// Count is the number of panes.
func (c Cell) Count() int {
	count := 0
	for _, child := range c.Children {
		count += child.Count()
	}
	return max(count, 1)
}

// Find returns a pane's area, which is empty if the pane is not there.
func (c Cell) Find(pane uint64) (area layout.Rect) {
	if c.Pane == pane {
		return c.Rect
	}
	for _, child := range c.Children {
		area = cmp.Or(area, child.Find(pane))
	}
	return area
}

// Tree gives the cell's places to panes, in reading order. There are Count of them.
func (c Cell) Tree(panes []uint64) layout.Saved {
	if len(c.Children) == 0 {
		return layout.Saved{Terminal: panes[0]}
	}
	children := make([]layout.Saved, len(c.Children))
	for i, child := range c.Children {
		children[i] = child.Tree(panes)
		children[i].Share = float64(child.length(c.Axis)+1) / float64(c.length(c.Axis)+1)
		panes = panes[child.Count():]
	}
	if c.Axis == layout.Columns {
		return layout.Saved{Columns: children}
	}
	return layout.Saved{Rows: children}
}

func (c Cell) length(a layout.Axis) int {
	if a == layout.Columns {
		return c.W
	}
	return c.H
}

// part is a pane with the cell's breadth and the given length on the axis.
func (c Cell) part(a layout.Axis, length int) Cell {
	if a == layout.Columns {
		return Cell{Rect: layout.Rect{W: length, H: c.H}}
	}
	return Cell{Rect: layout.Rect{W: c.W, H: length}}
}

// Shrunk returns the layout without its last panes, so that count are left.
func (c Cell) Shrunk(count int) Cell {
	for c.Count() > count {
		c = c.withoutLast()
	}
	return c
}

func (c Cell) withoutLast() Cell {
	last := len(c.Children) - 1
	children := append([]Cell(nil), c.Children...)
	if children[last].Count() > 1 {
		children[last] = children[last].withoutLast()
	} else {
		children[last-1].Rect = c.part(c.Axis, children[last-1].length(c.Axis)+1+children[last].length(c.Axis)).Rect
		children = children[:last]
	}
	if c.Children = children; len(children) == 1 {
		return children[0]
	}
	return c
}
