package layout

import (
	"math"
	"slices"
)

// node is a pane or a split. It holds shares rather than cells, since each client lays the same
// tree out at its own size.
type node struct {
	parent *node
	// share is the node's part of its parent, with the border after it. Siblings' add up to 1.
	share float64
	// pane is zero in a split.
	pane uint64
	// A split has two or more children, and none of them is a split on the same axis.
	axis     Axis
	children []*node
}

func (n *node) index() int { return slices.Index(n.parent.children, n) }

// leaves returns the panes in reading order.
func (n *node) leaves() []*node {
	if n.children == nil {
		return []*node{n}
	}
	var all []*node
	for _, child := range n.children {
		all = append(all, child.leaves()...)
	}
	return all
}

func (n *node) find(id uint64) *node {
	if n.pane == id {
		return n
	}
	for _, child := range n.children {
		if found := child.find(id); found != nil {
			return found
		}
	}
	return nil
}

// count is the most panes that a line along the axis can cross.
func (n *node) count(a Axis) int {
	total := 0
	for _, child := range n.children {
		if n.axis == a {
			total += child.count(a)
		} else {
			total = max(total, child.count(a))
		}
	}
	return max(total, 1)
}

// least is the smallest length of the node and the border after it.
func (n *node) least(a Axis) int { return (SmallestPane + 1) * n.count(a) }

func (n *node) fits(area Rect) bool { return n.least(Columns) <= area.W+1 && n.least(Rows) <= area.H+1 }

// split gives half of a pane to a new one.
func (n *node) split(a Axis, id uint64) {
	if n.parent == nil || n.parent.axis != a {
		old := &node{parent: n, share: 1, pane: n.pane}
		n.pane, n.axis, n.children = 0, a, []*node{old}
		n = old
	}
	n.share /= 2
	added := &node{parent: n.parent, share: n.share, pane: id}
	n.parent.children = slices.Insert(n.parent.children, n.index()+1, added)
}

// remove gives a pane's room to its neighbour. The pane is not the root.
func (n *node) remove() {
	parent, i := n.parent, n.index()
	parent.children = slices.Delete(parent.children, i, i+1)
	parent.children[max(i-1, 0)].share += n.share
	if len(parent.children) > 1 {
		return
	}
	only := parent.children[0]
	parent.pane, parent.axis, parent.children = only.pane, only.axis, only.children
	adopter := parent
	if grand := parent.parent; grand != nil && only.children != nil && grand.axis == only.axis {
		for _, child := range only.children {
			child.share *= parent.share
		}
		at := parent.index()
		grand.children, adopter = slices.Replace(grand.children, at, at+1, only.children...), grand
	}
	for _, child := range only.children {
		child.parent = adopter
	}
}

// even gives every pane the same room as those in line with it.
func (n *node) even() {
	for _, child := range n.children {
		child.share = float64(child.count(n.axis)) / float64(n.count(n.axis))
		child.even()
	}
}

// lengths divides a split's area, which it fits, among its children. Each length includes the
// border after the child; the last one's lies outside the area.
func (n *node) lengths(area Rect) []int {
	_, total := area.along(n.axis)
	total++
	lengths := make([]int, len(n.children))
	reserved, shares, start := n.least(n.axis), 0.0, 0
	for i, child := range n.children {
		least := child.least(n.axis)
		reserved -= least
		shares += child.share
		end := min(max(int(math.Round(shares*float64(total))), start+least), total-reserved)
		if reserved == 0 {
			end = total
		}
		lengths[i], start = end-start, end
	}
	return lengths
}

// walk visits the node and those below it, each with its area.
func (n *node) walk(area Rect, visit func(*node, Rect)) {
	visit(n, area)
	start, _ := area.along(n.axis)
	for i, length := range n.lengths(area) {
		n.children[i].walk(area.slice(n.axis, start, length-1), visit)
		start += length
	}
}

// areaOf returns the area of a node below n.
func (n *node) areaOf(target *node, area Rect) (found Rect) {
	n.walk(area, func(visited *node, at Rect) {
		if visited == target {
			found = at
		}
	})
	return found
}

// shift moves the border after child i of a split by so many cells, as far as its two neighbours
// can give way.
func (n *node) shift(area Rect, i, cells int) {
	lengths := n.lengths(area)
	cells = min(max(cells, n.children[i].least(n.axis)-lengths[i]), lengths[i+1]-n.children[i+1].least(n.axis))
	lengths[i] += cells
	lengths[i+1] -= cells
	n.setLengths(area, lengths)
}

// setLengths is the reverse of lengths.
func (n *node) setLengths(area Rect, lengths []int) {
	_, total := area.along(n.axis)
	for j, child := range n.children {
		child.share = float64(lengths[j]) / float64(total+1)
	}
}

// neighbours returns the panes that lie across the border on one side of a pane or, if that side
// is the edge of the tab, at the opposite edge.
func (n *node) neighbours(area Rect, of *node, d Direction) []uint64 {
	a, from := d.axis(), n.areaOf(of, area)
	_, total := area.along(a)
	precedes := func(first, second Rect) bool {
		start, length := first.along(a)
		next, _ := second.along(a)
		return (start+length+1)%(total+1) == next
	}
	low, breadth := from.along(a.across())
	var found []uint64
	n.walk(area, func(other *node, at Rect) {
		otherLow, otherBreadth := at.along(a.across())
		touches := d.sign() > 0 && precedes(from, at) || d.sign() < 0 && precedes(at, from)
		if other.children == nil && other != of && touches && otherLow <= low+breadth && low <= otherLow+otherBreadth {
			found = append(found, other.pane)
		}
	})
	return found
}

// reach is the node's length on an axis if its panes have the given sizes.
func (n *node) reach(a Axis, size func(pane uint64) Rect) int {
	if n.children == nil {
		_, length := size(n.pane).along(a)
		return length
	}
	total := -1
	for _, child := range n.children {
		if n.axis == a {
			total += child.reach(a, size) + 1
		} else {
			total = max(total, child.reach(a, size))
		}
	}
	return total
}
