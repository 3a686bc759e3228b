package workspace

import (
	"cmp"
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

// Placement is where Spawn puts a terminal.
type Placement struct {
	// Beside is the pane to split or, for a new tab, one whose tab's session and size it takes.
	// It is zero only while there are no tabs.
	Beside terminals.ID
	// Cut is nil for a new tab.
	Cut *layout.Cut
	// TabName names a new tab.
	TabName string
}

// placement is a Placement for any terminal, however it was opened.
type placement struct {
	Placement
	// size is that of a new tab, and zero for the default. With asked, it was asked for by name.
	size  vt.Size
	asked bool
}

// Spawn starts a terminal that owns no key and is never swept, and gives it a pane. It moves no focus.
func (w *Workspace) Spawn(spec terminals.Spec, where Placement) (*terminals.Terminal, error) {
	w.spawning.Lock()
	defer w.spawning.Unlock()
	place := placement{Placement: where, size: spec.Size}
	if where.Beside != 0 {
		var err error
		place.size, err = read(w, where.Beside, func(p *pane) (size vt.Size, err error) {
			if where.Cut != nil && !p.canSplit(*where.Cut) {
				err = Refuse(fault.Limit, "no room for another pane")
			}
			return sizeOf(p.tab.area), err
		})
		if err != nil {
			return nil, err
		}
	}
	w.expect(&place)
	defer w.expect(nil)
	spec.ByPerson, spec.Size, spec.Place = true, place.size, terminals.Place{Beside: where.Beside}
	return w.manager.Spawn(spec)
}

func (w *Workspace) expect(place *placement) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.spawned = place
}

// The rest of this file needs mu held.

// placementOf says where a terminal that has just opened goes. Of a person's terminals only those of
// Spawn name a neighbour, and one Spawn goes at a time.
func (w *Workspace) placementOf(spec terminals.Spec) placement {
	if w.spawned != nil && spec.ByPerson && spec.Place.Beside == w.spawned.Beside {
		return *w.spawned
	}
	place := placement{Placement: Placement{Beside: spec.Place.Beside}, size: spec.Size, asked: !spec.ByPerson}
	switch spec.Place.Split {
	case terminals.SplitRight:
		place.Cut = &layout.Cut{Axis: layout.Columns}
	case terminals.SplitDown:
		place.Cut = &layout.Cut{Axis: layout.Rows}
	case terminals.NoSplit:
	}
	return place
}

// add gives a terminal a pane, as yet in no tab.
func (w *Workspace) add(terminal *terminals.Terminal) *pane {
	p := &pane{terminal: terminal, info: terminal.Info()}
	w.panes[p.info.ID] = p
	return p
}

// place puts a pane where it was asked for or, if there is no room, in a tab of its own.
func (w *Workspace) place(p *pane, place placement) {
	if place.asked {
		p.asked = place.size
	}
	beside, s := w.panes[place.Beside], w.sessions[0]
	if beside == nil && place.Cut != nil {
		beside = w.start()
	}
	if beside != nil {
		s = beside.tab.session
	}
	if place.Cut == nil || beside == nil || !beside.canSplit(*place.Cut) {
		w.newTab(s, p, areaOf(cmp.Or(place.size, defaultSize))).name = place.TabName
		return
	}
	t := beside.tab
	if !place.asked {
		beside.asked = vt.Size{}
	}
	p.tab, t.zoomed = t, false
	t.tree.Split(t.area, beside.info.ID, p.info.ID, *place.Cut)
	w.updateStatus(t)
	w.resizeLater(t)
}

func (p *pane) canSplit(cut layout.Cut) bool { return p.tab.tree.CanSplit(p.tab.area, p.info.ID, cut) }

func (w *Workspace) newTab(s *session, p *pane, area layout.Rect) *tab {
	p.tab = &tab{id: TabID(w.tabIDs.Next()), tree: layout.New(p.info.ID), focus: p, area: area}
	w.appendTab(s, p.tab)
	w.resizeLater(p.tab)
	return p.tab
}

func (w *Workspace) appendTab(s *session, t *tab) {
	t.session, t.index = s, len(s.tabs)
	s.tabs = append(s.tabs, t)
	w.updateStatus(t)
}

// takeOut takes a pane out of its tab, and removes the tab if that leaves it empty.
func (w *Workspace) takeOut(p *pane) {
	t := p.tab
	if t.tree.Single() {
		t.session.tabs, t.focus = slices.Delete(t.session.tabs, t.index, t.index+1), nil
		t.session.renumber()
		return
	}
	t.tree.Remove(p.info.ID)
	if t.focus == p {
		t.focus, t.zoomed = lastUsed(w.panesOf(t)), false
	}
	t.zoomed = t.zoomed && !t.tree.Single()
	w.updateStatus(t)
	w.resizeLater(t)
}

// remove forgets a pane. Clients on it go to its tab's next pane, else back to their last tab.
func (w *Workspace) remove(p *pane) {
	w.takeOut(p)
	delete(w.panes, p.info.ID)
	for _, client := range w.clients {
		if client.focus != p {
			continue
		}
		next := p.tab.focus
		if next == nil && client.lastTab != nil {
			next = client.lastTab.focus
		}
		if tabs := p.tab.session.tabs; next == nil && len(tabs) > 0 {
			next = tabs[max(p.tab.index-1, 0)].focus
		}
		client.focus = next
		if next != nil && w.last == p.info.ID {
			w.visit(next)
		}
	}
}
