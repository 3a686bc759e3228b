package layout

// Saved is a pane, which has a Terminal, or a split, which has Columns or Rows.
type Saved struct {
	// Share is the node's part of the split around it.
	Share    float64 `json:"share,omitzero"`
	Terminal uint64  `json:"terminal,omitzero"`
	Columns  []Saved `json:"columns,omitempty"`
	Rows     []Saved `json:"rows,omitempty"`
}

// Save returns the tree as it is stored.
func (t *Tree[ID]) Save() Saved { return t.root.save() }

func (n *node) save() Saved {
	saved := Saved{Terminal: n.pane}
	if n.parent != nil {
		saved.Share = n.share
	}
	for _, child := range n.children {
		if n.axis == Columns {
			saved.Columns = append(saved.Columns, child.save())
		} else {
			saved.Rows = append(saved.Rows, child.save())
		}
	}
	return saved
}

// Restore builds a sound tree from any saved one. It asks claim about each pane, and leaves out
// those that it refuses. It returns nil if that leaves none.
func Restore[ID ~uint64](saved Saved, claim func(ID) bool) *Tree[ID] {
	if root := saved.restore(func(pane uint64) bool { return claim(ID(pane)) }); root != nil {
		return &Tree[ID]{root}
	}
	return nil
}

func (s Saved) restore(claim func(uint64) bool) *node {
	if s.Terminal != 0 && claim(s.Terminal) {
		return &node{pane: s.Terminal}
	}
	split, children := &node{axis: Columns}, s.Columns
	if len(children) == 0 {
		split.axis, children = Rows, s.Rows
	}
	total := 0.0
	for _, saved := range children {
		child := saved.restore(claim)
		if child == nil {
			continue
		}
		share := saved.Share
		if !(share > 0 && share <= 1) {
			share = 1 / float64(len(children))
		}
		total += share
		parts := []*node{child}
		if child.share = 1; child.children != nil && child.axis == split.axis {
			parts = child.children
		}
		for _, part := range parts {
			part.parent, part.share = split, part.share*share
			split.children = append(split.children, part)
		}
	}
	for _, child := range split.children {
		child.share /= total
	}
	switch len(split.children) {
	case 0:
		return nil
	case 1:
		split.children[0].parent = nil
		return split.children[0]
	}
	return split
}
