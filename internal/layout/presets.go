package layout

import "slices"

// Preset is a way to arrange any number of panes.
type Preset uint8

// The presets, in the order in which Next steps through them. The zero value is none.
const (
	EvenColumns Preset = iota + 1
	EvenRows
	MainLeft
	MainTop
	Tiled
)

var presetNames = [...]string{"", "columns", "rows", "main-left", "main-top", "tiled"}

// PresetNames lists the presets' names in order.
func PresetNames() []string { return slices.Clone(presetNames[1:]) }

// ParsePreset returns the preset of that name, or zero.
func ParsePreset(name string) Preset { return Preset(max(slices.Index(presetNames[:], name), 0)) }

func (p Preset) String() string { return presetNames[p] }

// Next returns the preset so many steps on, going round. From none, a step leads to the first or the last.
func (p Preset) Next(steps int) Preset {
	const count = int(Tiled)
	if p == 0 && steps < 0 {
		steps++
	}
	return Preset(((int(p)-1+steps)%count+count)%count + 1)
}

// mainPercent is the main pane's part unless another is asked for.
const mainPercent = 60

// Arrange lays the panes out anew in their reading order, and reports whether the area has room for
// that. main is the size of the first pane in MainLeft and MainTop.
func (t *Tree[ID]) Arrange(area Rect, preset Preset, main Length) bool {
	var panes []*node
	for _, leaf := range t.root.leaves() {
		panes = append(panes, &node{pane: leaf.pane})
	}
	var root *node
	switch preset {
	case EvenColumns:
		root = line(Columns, panes)
	case EvenRows:
		root = line(Rows, panes)
	case MainLeft:
		root = mainAndRest(Columns, panes, area, main)
	case MainTop:
		root = mainAndRest(Rows, panes, area, main)
	default:
		root = grid(panes)
	}
	if !root.fits(area) {
		return false
	}
	t.root = root
	return true
}

// line gives equal shares to nodes, none of which is a split on the axis.
func line(a Axis, nodes []*node) *node {
	if len(nodes) == 1 {
		return nodes[0]
	}
	split := &node{axis: a, children: slices.Clone(nodes)}
	for _, child := range nodes {
		child.parent, child.share = split, 1/float64(len(nodes))
	}
	return split
}

func mainAndRest(a Axis, panes []*node, area Rect, main Length) *node {
	if len(panes) == 1 {
		return panes[0]
	}
	if main == (Length{}) {
		main.Percent = mainPercent
	}
	root := line(a, []*node{panes[0], line(a.across(), panes[1:])})
	if _, whole := area.along(a); root.fits(area) {
		root.children[0].resize(area, main.of(whole))
	}
	return root
}

// grid has as many columns as rows, or one more, since screens are wider than high.
func grid(panes []*node) *node {
	columns := 1
	for columns*columns < len(panes) {
		columns++
	}
	var rows []*node
	for row := range slices.Chunk(panes, columns) {
		rows = append(rows, line(Columns, row))
	}
	return line(Rows, rows)
}
