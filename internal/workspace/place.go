package workspace

import (
	"cmp"

	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

// Placement is where Spawn puts a terminal.
type Placement struct {
	// Beside is the pane to split or, for a new tab, one whose tab's session and size it takes.
	// Without one, the tab joins its project's session and has the size of the terminal's spec.
	Beside terminals.ID
	// Cut is nil for a new tab.
	Cut *layout.Cut
	// Layer, unless it is Tiled, puts the terminal over Beside's tab instead, in the frame that Box asks for.
	Layer Layer
	Box   layout.Box
	// TabName names a new tab.
	TabName string
	// NewSession, if set, is made for the new tab.
	NewSession *NewSession
}

// NewSession describes a session to make. It becomes the session of a project that has none yet.
type NewSession struct {
	// Name must be free. Root is by default the project of its first terminal, or else that one's directory.
	Name, Root string
}

// placement is a Placement for any terminal, however it was opened.
type placement struct {
	Placement
	// size is that of a new tab, and zero for the default. With asked, it was asked for by name.
	size  vt.Size
	asked bool
	// session is the name or id of the one that a request has asked for.
	session string
	origin  origin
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
				err = noRoom()
			}
			if where.Layer == Floating && p.tab.session.floatNamed(spec.Name) != nil {
				err = ErrFloatExists
			}
			return sizeOf(p.tab.area), err
		})
		if err != nil {
			return nil, err
		}
	}
	if err := w.expect(&place); err != nil {
		return nil, err
	}
	defer func() { _ = w.expect(nil) }()
	spec.ByPerson, spec.Size, spec.Place = true, place.size, terminals.Place{Beside: where.Beside}
	return w.manager.Spawn(spec)
}

func (w *Workspace) expect(place *placement) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if place != nil && place.NewSession != nil {
		if err := w.checkFree(place.NewSession.Name); err != nil {
			return err
		}
	}
	w.spawned = place
	return nil
}

// The rest of this file needs mu held.

// placementOf says where a terminal that has just opened goes. Of a person's terminals only those of
// Spawn own no key, and one Spawn goes at a time.
func (w *Workspace) placementOf(p *pane) placement {
	spec := p.terminal.Spec()
	if w.spawned != nil && spec.ByPerson && !p.info.Owner && spec.Place.Beside == w.spawned.Beside {
		return *w.spawned
	}
	place := placement{Placement: Placement{Beside: spec.Place.Beside}, size: spec.Size, asked: !spec.ByPerson, session: spec.Place.Session}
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
	beside := w.panes[place.Beside]
	if beside == nil && place.Cut != nil && w.start() != nil {
		beside = w.start()
		place.Beside = beside.info.ID
	}
	if place.Layer != Tiled && beside != nil {
		p.float.place = beside.tab.freePlace(place.Box)
		w.addFloat(beside.tab, p, place.Layer)
		return
	}
	if place.Cut == nil || beside == nil || !beside.canSplit(*place.Cut) {
		w.newTab(w.sessionFor(place), p, areaOf(cmp.Or(place.size, defaultSize))).name = place.TabName
		return
	}
	if beside = beside.orTiled(); !place.asked {
		beside.asked = vt.Size{}
	}
	w.split(beside, p, *place.Cut)
}

// split gives a part of a tiled pane to one that is in no tab.
func (w *Workspace) split(beside, p *pane, cut layout.Cut) {
	t := beside.tab
	p.tab, p.layer, t.zoomed = t, Tiled, false
	t.tree.Split(t.tiles(t.area), beside.info.ID, p.info.ID, cut)
	w.regroup(t)
}

func (p *pane) canSplit(cut layout.Cut) bool {
	return p.tab.tree.CanSplit(p.tab.tiles(p.tab.area), p.orTiled().info.ID, cut)
}

func (w *Workspace) newTab(s *session, p *pane, area layout.Rect) *tab {
	p.tab = &tab{id: TabID(w.options.TabIDs.Next()), tree: layout.New(p.info.ID), focus: p, tiled: p, area: area}
	p.layer = Tiled
	w.appendTab(s, p.tab)
	return p.tab
}

func (w *Workspace) appendTab(s *session, t *tab) {
	t.session, t.index = s, len(s.tabs)
	s.tabs = append(s.tabs, t)
	w.regroup(t)
}

// takeOut takes a pane out of its tab, and removes the tab if that leaves it empty.
func (w *Workspace) takeOut(p *pane) {
	t := p.tab
	switch {
	case p.layer != Tiled:
		t.floats = without(t.floats, p)
	case !t.tree.Single():
		t.tree.Remove(p.info.ID)
	default:
		successor := w.releaseFloats(t)
		if successor == nil {
			w.dropTab(t)
			t.focus = nil
			return
		}
		t.tree = layout.New(successor.info.ID)
	}
	if t.tiled == p {
		t.tiled, t.zoomed = lastUsed(w.panesByID(t.tree.Panes())), false
	}
	if t.focus == p {
		w.refocus(t)
	} else if t.focus.layer == Tiled {
		t.focus = t.tiled
	}
	t.zoomed = t.zoomed && !t.tree.Single()
	w.regroup(t)
}

// remove forgets a pane, and moves on the clients that were on it.
func (w *Workspace) remove(p *pane) {
	w.takeOut(p)
	delete(w.panes, p.info.ID)
	for _, client := range w.clients {
		if client.focus != p {
			continue
		}
		if client.focus = w.focusAfter(p.tab, client); client.focus != nil {
			client.noteVisit()
			if w.last == p.info.ID {
				w.visit(client.focus)
			}
		}
	}
}

// focusAfter returns where a client goes whose pane has left a tab: to the tab's next pane, else
// back to its last tab, else to the tab before, else to the session used last.
func (w *Workspace) focusAfter(t *tab, c *Client) *pane {
	switch s := t.session; {
	case t.focus != nil:
		return t.focus
	case len(s.tabs) == 0:
		return w.focusOutside(s, c)
	default:
		return cmp.Or(c.visitTo(s).lastTab, s.tabs[max(t.index-1, 0)]).focus
	}
}
