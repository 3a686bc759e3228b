package tmux

import (
	"errors"
	"fmt"
	"slices"

	"berth/internal/layout"
	"berth/internal/tmux/layouts"
	"berth/internal/vt"
	"berth/internal/workspace"
)

func layoutCommands() []spec {
	return []spec{
		{"select-layout", "selectl", "Enopt:", "[layout]", 0, selectLayout},
		{"next-layout", "nextl", "t:", "", 0, func(c *call) error { return c.stepLayout(aWindow, 1) }},
		{"previous-layout", "prevl", "t:", "", 0, func(c *call) error { return c.stepLayout(aWindow, -1) }},
		{"resize-window", "resizew", "aADLRt:Ux:y:", "[adjustment]", 0, resizeWindow},
		{"resize-pane", "resizep", "DLRt:Ux:y:Z", "[adjustment]", 0, resizePane},
	}
}

func selectLayout(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	w, text := at.window, c.args.Word(0)
	switch {
	case c.args.Has('n'):
		return c.stepLayout(aPane, 1)
	case c.args.Has('p'):
		return c.stepLayout(aPane, -1)
	case c.args.Has('E'):
		w.state.Previous = w.layout().String()
		return c.Actions.Workspace.Even(at.pane.id)
	case len(c.args.Words) == 0 && c.args.Has('o'):
		text = w.state.Previous
	case len(c.args.Words) == 0:
		text = w.state.Layout
	}
	if text == "" && len(c.args.Words) == 0 {
		return nil // there is none to go back to
	}
	if name, found := layouts.Lookup(text); found {
		return c.useLayout(w, name)
	}
	cell, ok := layouts.Parse(text)
	switch {
	case !ok:
		return fmt.Errorf("invalid layout: %s", text)
	case cell.Count() < len(w.panes):
		return fmt.Errorf("have %d panes but need %d: %s", len(w.panes), cell.Count(), text)
	}
	size := vt.Size{Cols: min(cell.W, vt.MaxSize.Cols), Rows: min(cell.H, vt.MaxSize.Rows)}
	_ = c.Actions.Workspace.ResizeTab(at.pane.id, size) // where a person decides the size, the layout is scaled to it
	return c.arrange(w, cell.Shrunk(len(w.panes)))
}

func (c *call) stepLayout(kind wanted, step int) error {
	at, err := c.target(kind)
	if err != nil {
		return err
	}
	from := at.window.state.Layout
	if !slices.Contains(layouts.Names[:], from) {
		from = beside(layouts.Names[:], layouts.Names[0], min(-step, 0))
	}
	return c.useLayout(at.window, beside(layouts.Names[:], from, step))
}

func (c *call) useLayout(w *window, name string) error {
	w.state.Layout = name
	return c.arrange(w, layouts.Named(name, w.Area, len(w.panes), func(a layout.Axis, room int) (main, others int) {
		side := []string{layout.Columns: "width", layout.Rows: "height"}[a]
		// As in tmux, a length that makes no sense counts as none.
		main, _ = lengthIn(c.option("main-pane-"+side, w.place()), side, room)
		others, _ = lengthIn(c.option("other-pane-"+side, w.place()), side, room)
		if main > room {
			main = []int{layout.Columns: 80, layout.Rows: 24}[a]
		}
		return main, others
	}))
}

func (c *call) arrange(w *window, cell layouts.Cell) error {
	ids := make([]uint64, len(w.panes))
	for i, p := range w.panes {
		ids[i] = uint64(p.id)
	}
	w.state.Previous = w.layout().String()
	return c.Actions.Workspace.SetLayout(w.active.id, cell.Tree(ids))
}

// adjustment is how far -L, -R, -U and -D go.
func (c *call) adjustment() (int, error) {
	if len(c.args.Words) == 0 {
		return 1, nil
	}
	return numberIn(c.args.Word(0), "adjustment", 1, anySize)
}

// direction is that of the flag -L, -R, -U or -D, if one is given.
func (c *call) direction() (_ layout.Direction, given bool) {
	i := slices.IndexFunc([]byte("LRUD"), func(flag byte) bool { return c.args.Has(flag) })
	return layout.Direction(max(i, 0)), i >= 0
}

func resizeWindow(c *call) error {
	at, err := c.target(aWindow)
	if err != nil {
		return err
	}
	cells, err := c.adjustment()
	size := vt.Size{Cols: at.window.Area.W, Rows: at.window.Area.H}
	if err == nil && c.args.Has('x') {
		size.Cols, err = numberIn(c.args.Get('x'), "width", 1, vt.MaxSize.Cols)
	}
	if err == nil && c.args.Has('y') {
		size.Rows, err = numberIn(c.args.Get('y'), "height", 1, vt.MaxSize.Rows)
	}
	if err != nil {
		return err
	}
	if d, given := c.direction(); given {
		length := []*int{&size.Cols, &size.Cols, &size.Rows, &size.Rows}[d]
		if d == layout.Right || d == layout.Down {
			*length += cells
		} else if *length > cells {
			*length -= cells
		}
	}
	if c.args.Has('a', 'A') {
		size = c.sizeOfClients(at.session)
	}
	size = vt.Size{Cols: min(size.Cols, vt.MaxSize.Cols), Rows: min(size.Rows, vt.MaxSize.Rows)}
	return c.Actions.Workspace.ResizeTab(at.pane.id, size)
}

// sizeOfClients is the smallest size among a session's clients or, with -A, the largest.
func (c *call) sizeOfClients(s *session) vt.Size {
	choose := slices.Min[[]int]
	if c.args.Has('A') {
		choose = slices.Max[[]int]
	}
	var cols, rows []int
	for _, who := range c.world.clientsOf(s) {
		cols, rows = append(cols, who.size.Cols), append(rows, who.size.Rows)
	}
	if cols == nil {
		return c.defaultSize(s.place())
	}
	return vt.Size{Cols: choose(cols), Rows: choose(rows)}
}

func resizePane(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	w := at.window
	if c.args.Has('Z') {
		if len(w.panes) == 1 {
			return nil // it fills its window either way
		}
		return c.Actions.Workspace.Zoom(at.pane.id)
	}
	cells, err := c.adjustment()
	if err != nil {
		return err
	}
	for axis, side := range []struct {
		flag  byte
		name  string
		whole int
	}{layout.Columns: {'x', "width", w.Area.W}, layout.Rows: {'y', "height", w.Area.H}} {
		if !c.args.Has(side.flag) {
			continue
		}
		length, err := lengthIn(c.args.Get(side.flag), side.name, side.whole)
		if err != nil {
			return err
		}
		if err := unlessNoBorder(c.Actions.Workspace.ResizePane(at.pane.id, layout.Axis(axis), layout.Length{Cells: max(length, 1)})); err != nil {
			return err
		}
	}
	if d, given := c.direction(); given {
		return unlessNoBorder(c.Actions.Workspace.MoveBorder(at.pane.id, d, cells))
	}
	return nil
}

// unlessNoBorder drops the refusal to move a border that is not there, which tmux takes in silence too.
func unlessNoBorder(err error) error {
	if _, refused := errors.AsType[workspace.Refusal](err); refused {
		return nil
	}
	return err
}
