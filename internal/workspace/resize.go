package workspace

import (
	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

func noBorder() error {
	return Refuse(fault.Unsupported, "this pane has no border that moves that way")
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
			return noBorder()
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

// ResizePane gives a tiled pane a width or a height, as far as the panes in line with it give way.
func (w *Workspace) ResizePane(id terminals.ID, axis layout.Axis, size layout.Length) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer != Tiled {
			return notTiled()
		}
		if !t.tree.Resize(t.tiles(t.area), id, axis, size) {
			return noBorder()
		}
		t.zoomed = false
		return nil
	})
}

// ResizeTab gives a size to a pane's tab, unless a client shows it and so decides that.
func (w *Workspace) ResizeTab(id terminals.ID, size vt.Size) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		if w.latestOn(t) != nil && areaOf(size) != t.area {
			return Refuse(fault.Unsupported, "a tab that is shown has the size of its client")
		}
		t.area = areaOf(size)
		return nil
	})
}
