package command

import (
	"cmp"

	"berth/internal/layout"
	"berth/keymap"
)

// One press moves a border so far. Cells are about twice as high as wide.
const (
	resizeColumns = 4
	resizeRows    = 2
)

var cellsArg = declare(Param{Name: "cells", Form: Positional, Value: "CELLS", Help: "how far; by default 4 columns or 2 rows"}, parseCells)

func arrangeActions() []Action {
	return []Action{
		{ID: keymap.Zoom, Run: func(c *Call) error { return c.Workspace.Zoom(c.id()) }},
		resize(keymap.ResizeLeft, layout.Left, resizeColumns),
		resize(keymap.ResizeRight, layout.Right, resizeColumns),
		resize(keymap.ResizeUp, layout.Up, resizeRows),
		resize(keymap.ResizeDown, layout.Down, resizeRows),
		{ID: keymap.SwapPrevious, Run: func(c *Call) error { return c.Workspace.Swap(c.id(), -1) }},
		{ID: keymap.SwapNext, Run: func(c *Call) error { return c.Workspace.Swap(c.id(), 1) }},
		{ID: keymap.EvenOut, Run: func(c *Call) error { return c.Workspace.Even(c.id()) }},
		{ID: keymap.BreakOut, Run: func(c *Call) error { return c.Workspace.BreakOut(c.id()) }},
	}
}

func resize(id keymap.Action, d layout.Direction, step int) Action {
	return Action{ID: id, Params: []Param{cellsArg.Param}, Run: func(c *Call) error {
		return c.Workspace.MoveBorder(c.id(), d, cmp.Or(cellsArg.in(c), step))
	}}
}
