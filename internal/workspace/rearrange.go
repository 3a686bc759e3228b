package workspace

import (
	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

func noRoom() error { return Refuse(fault.Limit, "no room for another pane") }

// RenamePane names a pane. With no name it takes its terminal's.
func (w *Workspace) RenamePane(id terminals.ID, name string) error {
	return w.edit(id, func(p *pane) error {
		renamed := pane{label: name, info: p.info}
		if p.tab.session.floatNamed(renamed.name(), p) != nil && (p.layer == Floating || p.layer == HiddenFloat) {
			return floatExists(renamed.name())
		}
		p.label, p.alias = name, ""
		return nil
	})
}

// SetSync says whether what a person types into one of a tab's tiled panes goes to all of them.
func (w *Workspace) SetSync(id terminals.ID, on bool) error {
	return w.edit(id, func(p *pane) error {
		p.tab.synced = on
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

// ResizePane gives a tiled pane a width or a height, as far as the panes in line with it give way.
func (w *Workspace) ResizePane(id terminals.ID, axis layout.Axis, size layout.Length) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer != Tiled {
			return notTiled()
		}
		if !t.tree.Resize(t.tiles(t.area), id, axis, size) {
			return Refuse(fault.Unsupported, "this pane has no border that moves that way")
		}
		t.zoomed = false
		return nil
	})
}

// JoinPane moves a pane, tiled or floating, beside another in any tab. The focus stays with its terminal.
func (w *Workspace) JoinPane(id, to terminals.ID, cut layout.Cut) error {
	return w.rearrange(id, func(p *pane, from *tab) error {
		beside := w.panes[to]
		if beside == nil {
			return noTerminal(to.String())
		}
		if beside = beside.orTiled(); beside == p {
			return Refuse(fault.Unsupported, "a pane cannot join itself")
		}
		t := beside.tab
		trial := t.tree.Clone()
		if from == t && p.layer == Tiled {
			trial.Remove(id)
		}
		if !trial.CanSplit(t.tiles(t.area), beside.info.ID, cut) {
			return noRoom()
		}
		p.asked, beside.asked = vt.Size{}, vt.Size{}
		w.move(p, func() { w.split(beside, p, cut) })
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

// move takes a pane out of its tab, and has put give it a new place. Whoever was in it goes along.
func (w *Workspace) move(p *pane, put func()) {
	from, followed := p.tab, w.last == p.info.ID
	focused := from.focus == p
	w.takeOut(p)
	put()
	if followed {
		w.visit(p)
	}
	for _, c := range w.clients {
		if c.focus == p {
			c.noteVisit()
			followed = true
		}
	}
	if followed || focused && p.tab == from {
		w.focusWithin(p)
	}
}
