package workspace

import (
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

func noRoom() error { return Refuse(fault.Limit, "no room for another pane") }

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

// The rest of this file needs mu held.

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
