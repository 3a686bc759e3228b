package workspace

import (
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

func onlyOnePane() error { return Refuse(fault.Unsupported, "this tab has only one pane") }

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

// Even shares a pane's tab evenly among its panes.
func (w *Workspace) Even(id terminals.ID) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		t.tree.Even()
		t.zoomed = false
		return nil
	})
}

// Rotate moves each tiled pane of a tab so many places on. The focus stays with its terminal.
func (w *Workspace) Rotate(id terminals.ID, steps int) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		if t.tree.Single() {
			return onlyOnePane()
		}
		t.tree.Rotate(steps)
		t.zoomed = false
		return nil
	})
}

// Arrange gives a pane's tab a layout. main is the first pane's size where that has one, or zero for the default.
func (w *Workspace) Arrange(id terminals.ID, preset layout.Preset, main layout.Length) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		if !t.arrange(preset, main) {
			return Refuse(fault.Limit, "this tab has no room for the layout %s", preset)
		}
		return nil
	})
}

// StepLayout gives a pane's tab the next layout that it has room for, or with -1 the one before.
func (w *Workspace) StepLayout(id terminals.ID, step int, main layout.Length) (preset layout.Preset, _ error) {
	err := w.rearrange(id, func(_ *pane, t *tab) error {
		if t.tree.Single() {
			return onlyOnePane()
		}
		preset = t.preset
		for range layout.PresetNames() {
			if preset = preset.Next(step); t.arrange(preset, main) {
				return nil
			}
		}
		return Refuse(fault.Limit, "this tab has no room for any layout")
	})
	return preset, err
}

// SetLayout divides a pane's tab as a tree says, which has each of the tab's panes once.
func (w *Workspace) SetLayout(id terminals.ID, saved layout.Saved) error {
	return w.rearrange(id, func(_ *pane, t *tab) error {
		unplaced := t.tree.Panes()
		tree := layout.Restore(saved, func(pane terminals.ID) bool {
			found := slices.Contains(unplaced, pane)
			unplaced = without(unplaced, pane)
			return found
		})
		if len(unplaced) > 0 {
			return Refuse(fault.Unsupported, "the layout has no place for %s", unplaced[0])
		}
		if !tree.Fits(t.tiles(t.area)) {
			return Refuse(fault.Limit, "no room for that layout")
		}
		t.tree, t.zoomed = tree, false
		return nil
	})
}

// The rest of this file needs mu held.

func (t *tab) arrange(preset layout.Preset, main layout.Length) bool {
	if !t.tree.Arrange(t.tiles(t.area), preset, main) {
		return false
	}
	t.preset, t.zoomed = preset, false
	return true
}
