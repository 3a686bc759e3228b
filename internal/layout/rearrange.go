package layout

import "slices"

// Clone returns a tree that shares nothing with this one, to try a change on.
func (t *Tree[ID]) Clone() *Tree[ID] { return &Tree[ID]{t.root.clone(nil)} }

func (n *node) clone(parent *node) *node {
	copied := &node{parent: parent, share: n.share, pane: n.pane, axis: n.axis}
	for _, child := range n.children {
		copied.children = append(copied.children, child.clone(copied))
	}
	return copied
}

// Rotate moves each pane so many places on in reading order, the last ones to the front.
func (t *Tree[ID]) Rotate(steps int) {
	leaves, panes := t.root.leaves(), t.Panes()
	for i, pane := range panes {
		leaves[((i+steps)%len(panes)+len(panes))%len(panes)].pane = uint64(pane)
	}
}

// Replace gives a pane's place to one that is not in the tree.
func (t *Tree[ID]) Replace(pane, with ID) { t.find(pane).pane = uint64(with) }

// Resize gives a pane a length on one axis, as far as the panes in line with it give way. A percentage
// is of the whole area. It reports whether there are such panes.
func (t *Tree[ID]) Resize(area Rect, pane ID, a Axis, size Length) bool {
	n := t.find(pane).inLine(a)
	if n == nil || !t.Fits(area) {
		return false
	}
	_, whole := area.along(a)
	n.resize(t.root.areaOf(n.parent, area), size.of(whole))
	return true
}

// inLine returns the node, or the nearest one around it, whose siblings lie along the axis, or nil.
func (n *node) inLine(a Axis) *node {
	for ; n.parent != nil; n = n.parent {
		if n.parent.axis == a {
			return n
		}
	}
	return nil
}

// resize gives a node so many cells of its parent's area. The siblings after it give way first, the
// nearest of them first, and then those before it.
func (n *node) resize(area Rect, cells int) {
	split, at := n.parent, n.index()
	lengths := split.lengths(area)
	wanted := max(cells+1, n.least(split.axis))
	for step := 1; step < len(lengths); step++ {
		other := at + step
		if other >= len(lengths) {
			other = len(lengths) - 1 - step
		}
		taken := min(wanted-lengths[at], lengths[other]-split.children[other].least(split.axis))
		lengths[at] += taken
		lengths[other] -= taken
	}
	split.setLengths(area, lengths)
}

// splitEdge puts a pane along a whole edge. The others shrink in proportion.
func (t *Tree[ID]) splitEdge(area Rect, added ID, cut Cut) {
	_, whole := area.along(cut.Axis)
	size := min((whole-1)/2, whole-t.root.least(cut.Axis))
	if cut.Size != (Length{}) {
		size = cut.Size.of(whole)
	}
	if old := t.root; old.children == nil || old.axis != cut.Axis {
		t.root = &node{axis: cut.Axis, children: []*node{old}}
		old.parent, old.share = t.root, 1
	}
	rest := t.root.lengths(area.slice(cut.Axis, 0, whole-size-1))
	at := len(rest)
	if cut.Before {
		at = 0
	}
	t.root.children = slices.Insert(t.root.children, at, &node{parent: t.root, pane: uint64(added)})
	t.root.setLengths(area, slices.Insert(rest, at, size+1))
}
