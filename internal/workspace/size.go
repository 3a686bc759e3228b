package workspace

import (
	"slices"

	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

// defaultSize is that of a tab that no client has shown and no request has sized.
var defaultSize = vt.Size{Cols: 120, Rows: 40}

func areaOf(size vt.Size) layout.Rect { return layout.Rect{W: max(size.Cols, 1), H: max(size.Rows, 1)} }
func sizeOf(area layout.Rect) vt.Size { return TerminalSize(vt.Size{Cols: area.W, Rows: area.H}) }

// TerminalSize returns the size that a terminal takes in a pane of the given size.
func TerminalSize(pane vt.Size) vt.Size {
	return vt.Size{Cols: max(pane.Cols, layout.SmallestPane), Rows: max(pane.Rows, layout.SmallestPane)}
}

func screenSize(terminal *terminals.Terminal) (size vt.Size) {
	terminal.View(func(screen vt.Emulator) { size = screen.Size() })
	return size
}

// AskSize gives a terminal that no client shows the size that a request names. A tab of one pane
// takes it too.
func (w *Workspace) AskSize(id terminals.ID, size vt.Size) {
	_ = w.edit(id, func(p *pane) error { // a terminal that has closed needs no size
		if !w.shown(p) {
			if p.asked = size; p.tab.tree.Single() && p.layer == Tiled {
				p.tab.area = areaOf(size)
			}
			w.resizeLater(p.tab)
		}
		return nil
	})
}

// settle does what a change leaves to be done outside the lock.
func (w *Workspace) settle() {
	_, _ = w.options.SessionIDs.Flush(), w.options.TabIDs.Flush() // the tabs' own file fails on the same disk, and that is reported
	w.sizing.Lock()
	defer w.sizing.Unlock()
	for _, due := range w.takeResizes() {
		w.resize(due.terminal, due.size)
	}
}

type dueResize struct {
	terminal *terminals.Terminal
	size     vt.Size
}

func (w *Workspace) takeResizes() (due []dueResize) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, t := range w.unsized {
		if t.focus == nil {
			continue
		}
		for id, area := range w.areas(t) {
			p, size := w.panes[id], sizeOf(area)
			if p.asked != (vt.Size{}) && !w.shown(p) {
				size = p.asked
			} else if p.layer == Tiled && !t.tree.Fits(t.tiles(t.area)) && p != w.foremost(t) {
				continue // squeezing a hidden program would only cost it its screen
			}
			due = append(due, dueResize{p.terminal, size})
		}
	}
	w.unsized = nil
	return due
}

// The rest of this file needs mu held.

func (w *Workspace) resizeLater(t *tab) {
	if !slices.Contains(w.unsized, t) {
		w.unsized = append(w.unsized, t)
	}
}

// areas returns where each of a tab's panes lies. One that hides the others has the whole tab.
func (w *Workspace) areas(t *tab) map[terminals.ID]layout.Rect {
	areas := t.tree.Areas(t.tiles(t.area))
	if t.showsOne(t.area) {
		areas[w.foremost(t).info.ID] = t.area
	}
	for _, p := range t.floats {
		areas[p.info.ID] = p.frame(t.area).Inside()
	}
	return areas
}

// tiles returns the part of the tab, when that has this area, that several panes would share.
func (t *tab) tiles(area layout.Rect) layout.Rect {
	if t.titled {
		area.Y, area.H = 1, area.H-1
	}
	return area
}

// showsOne reports whether one pane fills the tab, when that has this area, and hides any others.
func (t *tab) showsOne(area layout.Rect) bool {
	return t.zoomed || t.tree.Single() || !t.tree.Fits(t.tiles(area))
}

// foremost returns the tiled focus of the client that sizes the tab, or else the tab's own.
func (w *Workspace) foremost(t *tab) *pane {
	if c := w.latestOn(t); c != nil {
		return c.focus.orTiled()
	}
	return t.tiled
}
