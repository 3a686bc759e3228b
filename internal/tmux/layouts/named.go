package layouts

import (
	"slices"
	"strings"

	"berth/internal/layout"
)

// Names are tmux's layouts, in the order in which next-layout goes through them.
var Names = [...]string{
	"even-horizontal", "even-vertical", "main-horizontal", "main-horizontal-mirrored",
	"main-vertical", "main-vertical-mirrored", "tiled",
}

// Lookup returns the name that is the word, or alone starts with it.
func Lookup(word string) (name string, found bool) {
	if slices.Contains(Names[:], word) {
		return word, true
	}
	matches := slices.DeleteFunc(slices.Clone(Names[:]), func(name string) bool { return !strings.HasPrefix(name, word) })
	if len(matches) != 1 {
		return "", false
	}
	return matches[0], true
}

// MainSizes gives the lengths that the options ask for, of the main pane and of the others, out of
// the room that the two share on an axis. Zero leaves the others the rest.
type MainSizes func(a layout.Axis, room int) (main, others int)

// Named makes one of Names for so many panes.
func Named(name string, area layout.Rect, panes int, sizes MainSizes) Cell {
	whole := Cell{Rect: area}
	switch {
	case panes == 1:
		return whole
	case name == "even-horizontal":
		return whole.spread(layout.Columns, panes)
	case name == "even-vertical":
		return whole.spread(layout.Rows, panes)
	case name == "tiled":
		return whole.tiled(panes)
	}
	along, across := layout.Rows, layout.Columns
	if strings.HasPrefix(name, "main-vertical") {
		along, across = across, along
	}
	room := whole.length(along) - 1
	main, others := sizes(along, room)
	if others > 0 {
		main = max(main, room-others)
	}
	main = max(min(main, room-layout.SmallestPane), layout.SmallestPane)
	whole.Axis, whole.Children = along, []Cell{whole.part(along, main), whole.part(along, room-main).spread(across, panes-1)}
	if strings.HasSuffix(name, "-mirrored") {
		slices.Reverse(whole.Children)
	}
	return whole
}

// spread divides a cell evenly. The first parts get what is left over.
func (c Cell) spread(a layout.Axis, parts int) Cell {
	if parts == 1 {
		return c
	}
	c.Axis = a
	for room := c.length(a) + 1; parts > 0; parts-- {
		share := (room + parts - 1) / parts
		c.Children, room = append(c.Children, c.part(a, share-1)), room-share
	}
	return c
}

// tiled has as many rows as columns, or one more. The last row and column get what is left over.
func (c Cell) tiled(panes int) Cell {
	rows := 1
	for rows*rows < panes {
		rows++
	}
	columns := rows
	if rows*(rows-1) >= panes {
		columns--
	}
	width := (c.W+1)/columns - 1
	c = c.stepped(layout.Rows, (c.H+1)/rows-1, (panes+columns-1)/columns)
	for i, row := range c.Children {
		c.Children[i] = row.stepped(layout.Columns, width, min(columns, panes-i*columns))
	}
	return c
}

// stepped divides a cell into parts of one length, of which the last takes the rest.
func (c Cell) stepped(a layout.Axis, length, parts int) Cell {
	if parts > 1 {
		c.Axis = a
		c.Children = append(slices.Repeat([]Cell{c.part(a, length)}, parts-1), c.part(a, c.length(a)-(parts-1)*(length+1)))
	}
	return c
}
