package workspace

import (
	"slices"

	"berth/terminals"
)

// MoveTab moves a pane's tab so many places to the right, as far as the ends.
func (w *Workspace) MoveTab(id terminals.ID, step int) error {
	return w.edit(id, func(p *pane) error {
		w.putTab(p.tab, p.tab.session, p.tab.index+step)
		return nil
	})
}

// PutTab puts a pane's tab in the session of another pane, which may be its own, at an index or as
// near to it as there is. The focus stays with its terminal.
func (w *Workspace) PutTab(id, in terminals.ID, index int) error {
	return w.edit(id, func(p *pane) error {
		other := w.panes[in]
		if other == nil {
			return noTerminal(in.String())
		}
		w.putTab(p.tab, other.tab.session, index)
		return nil
	})
}

// PutTabInNewSession makes a session of a pane's tab. The focus stays with its terminal.
func (w *Workspace) PutTabInNewSession(id terminals.ID, name, root string) error {
	return w.edit(id, func(p *pane) error {
		err := w.checkFree(name)
		if err == nil {
			w.putTab(p.tab, w.newSession(name, root), 0)
		}
		return err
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

// The rest of this file needs mu held.

func (w *Workspace) putTab(t *tab, s *session, index int) {
	moves := t.session != s
	if moves {
		w.leaveHidden(t)
		w.dropTab(t)
		t.session, t.used = s, 0 // it does not become the current tab there
	}
	s.tabs = without(s.tabs, t)
	s.tabs = slices.Insert(s.tabs, min(max(index, 0), len(s.tabs)), t)
	s.renumber()
	if !moves {
		return
	}
	t.renameClashingFloats()
	for _, c := range w.clients {
		if c.focus != nil && c.focus.tab == t {
			c.noteVisit()
			t.used = w.tick()
		}
	}
	if last := w.panes[w.last]; last != nil && last.tab == t {
		w.visit(last)
	}
}
