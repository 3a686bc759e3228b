package workspace

import (
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

func wrap(i, n int) int { return (i%n + n) % n }

func onlyOnePane() error { return Refuse(fault.Unsupported, "this tab has only one pane") }

// RenameTab names a pane's tab. With no name it takes the title of its oldest pane.
func (w *Workspace) RenameTab(id terminals.ID, name string) error {
	return w.edit(id, func(p *pane) error {
		p.tab.name = name
		return nil
	})
}

// MoveTab moves a pane's tab so many places to the right, as far as the ends.
func (w *Workspace) MoveTab(id terminals.ID, step int) error {
	return w.edit(id, func(p *pane) error {
		w.putTab(p.tab, p.tab.session, p.tab.index+step)
		return nil
	})
}

// rearrange changes the layout of a pane's tab. The panes whose size that changes give up any that
// a request had asked for.
func (w *Workspace) rearrange(id terminals.ID, change func(*pane, *tab) error) error {
	return w.edit(id, func(p *pane) error {
		t := p.tab
		before := w.areas(t)
		if err := change(p, t); err != nil {
			return err
		}
		var after map[terminals.ID]layout.Rect
		if t.focus != nil {
			after = w.areas(t)
		}
		for id, area := range before {
			if sizeOf(after[id]) != sizeOf(area) {
				w.panes[id].asked = vt.Size{}
			}
		}
		w.resizeLater(t)
		return nil
	})
}

// Zoom makes a pane fill its tab or, if one does, puts that back. Whoever was on the tab's focused
// pane, which is now hidden, goes to this one.
func (w *Workspace) Zoom(id terminals.ID) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer != Tiled {
			p.float.zoomed = !p.float.zoomed
			return nil
		}
		if t.tree.Single() {
			return onlyOnePane()
		}
		if t.zoomed = !t.zoomed; !t.zoomed || t.tiled == p {
			return nil
		}
		for _, c := range w.clients {
			if c.focus == t.tiled {
				c.focus = p
			}
		}
		if w.last == t.tiled.info.ID {
			w.last = id
		}
		if t.focus == t.tiled {
			t.focus = p
		}
		p.used, t.tiled.used = t.tiled.used, p.used
		t.tiled = p
		return nil
	})
}

// Swap exchanges a pane with the one so many places on. The focus stays with its terminal.
func (w *Workspace) Swap(id terminals.ID, step int) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer != Tiled {
			return notTiled()
		}
		if t.tree.Single() {
			return onlyOnePane()
		}
		ids := t.tree.Panes()
		t.tree.Swap(id, ids[wrap(slices.Index(ids, id)+step, len(ids))])
		t.zoomed = false
		return nil
	})
}

// Even shares a pane's tab evenly among its panes.
func (w *Workspace) Even(id terminals.ID) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		t.tree.Even()
		t.zoomed = false
		return nil
	})
}

// BreakOut moves a pane to a tab of its own, of the same size. The focus stays with its terminal.
func (w *Workspace) BreakOut(id terminals.ID) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if t.tree.Single() && p.layer == Tiled {
			return onlyOnePane()
		}
		w.takeOut(p)
		w.newTab(t.session, p, t.area)
		for _, c := range w.clients {
			if c.focus == p {
				c.noteVisit()
			}
		}
		return nil
	})
}

// MoveBorder moves the border after a pane, or the one before it if it is the last. Of a float it
// moves the right or the lower edge.
func (w *Workspace) MoveBorder(id terminals.ID, d layout.Direction, cells int) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer != Tiled {
			p.float = float{place: layout.FloatAt(t.area, p.frame(t.area).Stretched(d, cells))}
			return nil
		}
		if !t.tree.MoveBorder(t.tiles(t.area), id, d, cells) {
			return Refuse(fault.Unsupported, "this pane has no border that moves that way")
		}
		t.zoomed = false
		return nil
	})
}

// DragBorder moves a border of a pane's tab, from an earlier View, to a cell if it is still there.
func (w *Workspace) DragBorder(id terminals.ID, border layout.Border, x, y int) {
	_ = w.rearrange(id, func(_ *pane, t *tab) error { // a drag may outlast its pane
		t.tree.DragBorder(t.tiles(t.area), border, x, y)
		return nil
	})
}
