package workspace

import (
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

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

// SwapPanes exchanges two panes' places, in one tab or in two. A tab's focus, and a client's, that
// would leave for another tab stays at its place.
func (w *Workspace) SwapPanes(a, b terminals.ID) error {
	return w.rearrange(a, func(first *pane, t *tab) error {
		second := w.panes[b]
		if second == nil {
			return noTerminal(b.String())
		}
		if first.layer != Tiled || second.layer != Tiled {
			return Refuse(fault.Unsupported, "a floating pane has no place to exchange")
		}
		other := second.tab
		if t.zoomed, other.zoomed = false, false; other == t {
			t.tree.Swap(a, b)
			return nil
		}
		t.tree.Replace(a, b)
		other.tree.Replace(b, a)
		first.tab, second.tab = other, t
		foci := []**pane{&t.focus, &t.tiled, &other.focus, &other.tiled}
		for _, c := range w.clients {
			foci = append(foci, &c.focus)
		}
		for _, focus := range foci {
			if replacement := (map[*pane]*pane{first: second, second: first})[*focus]; replacement != nil {
				*focus = replacement
			}
		}
		first.used, second.used, first.asked, second.asked = 0, 0, vt.Size{}, vt.Size{}
		w.regroup(t)
		w.regroup(other)
		return nil
	})
}

// SwapTabs exchanges the places of two panes' tabs, in one session or in two.
func (w *Workspace) SwapTabs(a, b terminals.ID) error {
	return w.edit(a, func(p *pane) error {
		if w.panes[b] == nil {
			return noTerminal(b.String())
		}
		first, second := p.tab, w.panes[b].tab
		first.session.tabs[first.index], second.session.tabs[second.index] = second, first
		first.session, second.session, first.index, second.index = second.session, first.session, second.index, first.index
		first.used, second.used = second.used, first.used
		if first.session != second.session {
			leaving, coming := first.takeHiddenFloats(), second.takeHiddenFloats()
			w.addHiddenFloats(first, coming)
			w.addHiddenFloats(second, leaving)
			first.renameClashingFloats()
			second.renameClashingFloats()
			w.updateStatus(first)
			w.updateStatus(second)
		}
		for _, c := range w.clients { // each stays in its session, at the same place
			if c.focus != nil && (c.focus.tab == first || c.focus.tab == second) {
				c.focus = map[*tab]*tab{first: second, second: first}[c.focus.tab].focus
				c.noteVisit()
			}
		}
		return nil
	})
}
