package workspace

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/plain"
	"berth/terminals"
)

// Layer says how a pane is shown. The values are stored.
type Layer uint8

// The layers.
const (
	// Tiled panes share their tab.
	Tiled Layer = iota
	// Floating ones lie over them. A session has one of each name, which any of its tabs can show.
	Floating
	// HiddenFloat is a floating pane that has been put away.
	HiddenFloat
	// Popup floats too, but has no name to find it by, is never hidden, and does not outlive a reboot.
	Popup
)

// float is where a pane floats, or did last.
type float struct {
	place layout.Float
	// zoomed has it fill the tab.
	zoomed bool
}

// ErrFloatExists is Spawn's error for a floating pane whose name is taken in its session.
var ErrFloatExists = errors.New("the session has a floating pane of that name")

func notFloating() error { return Refuse(fault.Unsupported, "this pane is not floating") }
func notTiled() error {
	return Refuse(fault.Unsupported, "a floating pane has no place among the others")
}

// ToggleFloat hides the session's float of that name if a pane's tab shows it, and otherwise
// brings it there and takes a client to it, as Focus does. It returns zero if there is no such float.
func (w *Workspace) ToggleFloat(c *Client, from terminals.ID, name string) (found terminals.ID, _ error) {
	err := w.edit(from, func(p *pane) error {
		t, f := p.tab, p.tab.session.floatNamed(name)
		if f == nil {
			return nil
		}
		found = f.info.ID
		shown := f.layer == Floating && f.tab == t
		if w.hide(f); !shown {
			w.takeOut(f)
			w.addFloat(t, f, Floating)
			w.goTo(c, f)
		}
		return nil
	})
	return found, err
}

// FloatPane lifts a tiled pane over its tab, under a name that is free in its session: the one
// given, else its own, else a new one.
func (w *Workspace) FloatPane(id terminals.ID, name string, box layout.Box) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		switch s := t.session; {
		case p.layer != Tiled:
			return Refuse(fault.Unsupported, "this pane is floating already")
		case t.tree.Single():
			return onlyOnePane()
		case name != "" && s.floatNamed(name) != nil:
			return floatExists(name)
		case name != "":
			p.label = name
		}
		if p.float.place == (layout.Float{}) || box != (layout.Box{}) {
			p.float = float{place: t.freePlace(box)}
		}
		w.move(p, func() { w.addFloat(t, p, Floating) })
		p.alias = ""
		p.takeFreeName(t.session)
		return nil
	})
}

func floatExists(name string) error {
	return Refuse(fault.Unsupported, "this session already has a floating pane %s", plain.Printable(name))
}

// TilePane gives a floating pane half of its tab's focused pane or, if that has no room, of another.
func (w *Workspace) TilePane(id terminals.ID) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer == Tiled {
			return notFloating()
		}
		areas := t.tree.Areas(t.tiles(t.area))
		for _, beside := range append([]*pane{t.tiled}, w.panesByID(t.tree.Panes())...) {
			axes := []layout.Axis{layout.Columns, layout.Rows}
			if at := areas[beside.info.ID]; at.W < 2*at.H { // cells are about twice as high as wide
				slices.Reverse(axes)
			}
			for _, axis := range axes {
				if cut := (layout.Cut{Axis: axis}); beside.canSplit(cut) {
					w.move(p, func() { w.split(beside, p, cut) })
					return nil
				}
			}
		}
		return noRoom()
	})
}

// PlaceFloat gives a floating pane the frame that change makes of its present one, kept within its tab.
func (w *Workspace) PlaceFloat(id terminals.ID, change func(tab, frame layout.Rect) layout.Rect) error {
	return w.rearrange(id, func(p *pane, t *tab) error {
		if p.layer == Tiled {
			return notFloating()
		}
		p.float = float{place: layout.FloatAt(t.area, change(t.area, p.frame(t.area)))}
		return nil
	})
}

// The rest of this file needs mu held.

// frame returns where a floating pane lies, with its frame, when its tab has this area.
func (p *pane) frame(area layout.Rect) layout.Rect {
	if p.float.zoomed {
		return area
	}
	return p.float.place.Frame(area)
}

// freePlace returns the place that a box asks for. Unless that says where, it steps aside from floats that it would hide exactly.
func (t *tab) freePlace(box layout.Box) layout.Float {
	frame := box.In(t.area)
	for _, p := range t.floats {
		if box.X == nil && p.layer != HiddenFloat && p.frame(t.area) == frame {
			frame = frame.Moved(layout.Right, 2).Moved(layout.Down, 1)
		}
	}
	return layout.FloatAt(t.area, frame)
}

// floatNamed returns nil if the session has no such float, apart from those to ignore.
func (s *session) floatNamed(name string, ignore ...*pane) *pane {
	for _, t := range s.tabs {
		for _, p := range t.floats {
			if p.layer != Popup && p.name() == name && !slices.Contains(ignore, p) {
				return p
			}
		}
	}
	return nil
}

// takeFreeName numbers a pane that is to float in a session, if another float there has its name.
func (p *pane) takeFreeName(s *session) {
	base := cmp.Or(p.name(), "float")
	for n := 2; s.floatNamed(p.name(), p) != nil; n++ {
		p.alias = base + "-" + strconv.Itoa(n)
	}
}

// addFloat puts a pane that is in no tab on top of one.
func (w *Workspace) addFloat(t *tab, p *pane, layer Layer) {
	p.tab, p.layer, t.floats = t, layer, append(t.floats, p)
	w.regroup(t)
}

// raise shows a floating pane above the others.
func (w *Workspace) raise(p *pane) {
	if p.layer == HiddenFloat {
		p.layer = Floating
	}
	p.tab.floats = append(without(p.tab.floats, p), p)
}

// hide puts a float away, and moves on whoever was in it.
func (w *Workspace) hide(p *pane) {
	t := p.tab
	if p.layer = HiddenFloat; t.focus == p {
		w.refocus(t)
	}
	for _, c := range w.clients {
		if c.focus == p {
			c.focus = t.focus
		}
	}
	if w.last == p.info.ID {
		w.last = t.focus.info.ID
	}
}

// refocus gives a tab whose focused pane has gone the one that was used before.
func (w *Workspace) refocus(t *tab) {
	if t.focus = lastUsed(w.visible(t)); t.focus.layer == Tiled {
		t.focus = t.tiled
	}
}

// releaseFloats sees to the floats of a tab that is losing its last tiled pane. One that is shown takes
// that pane's place, and is returned. So does a hidden one, unless the session has another tab for it.
func (w *Workspace) releaseFloats(t *tab) (successor *pane) {
	for _, p := range t.floats {
		if successor == nil || successor.layer == HiddenFloat || p.layer != HiddenFloat {
			successor = p
		}
	}
	if successor == nil || successor.layer == HiddenFloat && w.leaveHidden(t) {
		return nil
	}
	t.floats, successor.layer = without(t.floats, successor), Tiled
	return successor
}

// leaveHidden passes a tab's hidden floats on to another tab of its session, and reports whether there is one.
func (w *Workspace) leaveHidden(t *tab) bool {
	other := t.session.lastUsedTab(t)
	if other != nil {
		w.addHiddenFloats(other, t.takeHiddenFloats())
	}
	return other != nil
}

// takeHiddenFloats takes out of a tab the floats that stay in its session when it leaves.
func (t *tab) takeHiddenFloats() (hidden []*pane) {
	for _, p := range slices.Clone(t.floats) {
		if p.layer == HiddenFloat {
			t.floats, hidden = without(t.floats, p), append(hidden, p)
		}
	}
	return hidden
}

func (w *Workspace) addHiddenFloats(t *tab, hidden []*pane) {
	for _, p := range hidden {
		w.addFloat(t, p, HiddenFloat)
	}
}

// renameClashingFloats follows a tab's move to another session.
func (t *tab) renameClashingFloats() {
	for _, p := range t.floats {
		if p.layer != Popup {
			p.takeFreeName(t.session)
		}
	}
}

// closeDeadPopups closes the popups whose processes did not survive a restart.
func (w *Workspace) closeDeadPopups() {
	for _, p := range w.panes {
		if p.layer == Popup && p.info.PID == 0 {
			go p.terminal.Close()
		}
	}
}
