package workspace

import (
	"berth/internal/layout"
	"berth/terminals"
)

// Pane is a terminal in its place.
type Pane struct {
	Terminal *terminals.Terminal
	Info     terminals.Info
	Area     layout.Rect
	Status   Status
	// Name is the one that it was given last, if any.
	Name  string
	Layer Layer
	// Number counts its tab's panes from 1, and Frame lies around a float. Only a View has them.
	Number int
	Frame  layout.Rect
	// Tab is the index of its tab, and TabName the name a person gave that tab, if any.
	Tab     int
	TabName string
	Session Session
	// Used orders the uses of panes, tabs and sessions: the larger is the later, and 0 is never.
	Used uint64
}

func (p *pane) describe(area layout.Rect) Pane {
	return Pane{
		Terminal: p.terminal, Info: p.info, Area: area, Status: p.status(), Name: p.name(), Layer: p.layer,
		Tab: p.tab.index, TabName: p.tab.name, Session: p.tab.session.describe(), Used: p.used,
	}
}

// TabTree is a tab with its panes in the order of their numbers, also those that a zoom hides.
type TabTree struct {
	ID     TabID
	Title  string
	Zoomed bool
	Focus  terminals.ID
	Panes  []Pane
	// HiddenFloats are its session's, and were shown here last.
	HiddenFloats []Pane
	Synced       bool
	// Layout is the one that it was given last, if any.
	Layout layout.Preset
	Tiling Tiling
	Used   uint64
}

// Tiling is how a tab's tiled panes share it.
type Tiling struct {
	Tree layout.Saved
	// Area is the part of the tab that they have, and Focus the one used last.
	Area  layout.Rect
	Focus terminals.ID
}

// SessionTree is a session with all its tabs.
type SessionTree struct {
	Session
	Tabs []TabTree
	// Current is the index of the tab used last.
	Current int
	Used    uint64
}

// Tree describes the whole workspace. Each pane's area has the size that its terminal has.
func (w *Workspace) Tree() []SessionTree {
	w.settle()
	sessions := w.describe()
	for _, s := range sessions {
		for _, t := range s.Tabs {
			for i, p := range t.Panes {
				size := screenSize(p.Terminal)
				t.Panes[i].Area.W, t.Panes[i].Area.H = size.Cols, size.Rows
			}
		}
	}
	return sessions
}

func (w *Workspace) describe() (sessions []SessionTree) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, s := range w.sessions {
		tree := SessionTree{Session: s.describe(), Current: s.lastUsedTab(nil).index, Used: s.used}
		for _, t := range s.tabs {
			tree.Tabs = append(tree.Tabs, w.describeTab(t))
		}
		sessions = append(sessions, tree)
	}
	return sessions
}

// Pane describes a terminal's pane, and the tab that it is in.
func (w *Workspace) Pane(id terminals.ID) (found Pane, _ TabTree, _ error) {
	t, err := read(w, id, func(p *pane) (TabTree, error) {
		found = p.describe(w.areas(p.tab)[id])
		return w.describeTab(p.tab), nil
	})
	return found, t, err
}

// Panes describes every pane, tab by tab. None has an area.
func (w *Workspace) Panes() (all []Pane) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for t := range w.tabs() {
		for _, p := range w.panesOf(t) {
			all = append(all, p.describe(layout.Rect{}))
		}
	}
	return all
}

// describeTab needs mu held.
func (w *Workspace) describeTab(t *tab) TabTree {
	tree, areas := TabTree{ID: t.id, Title: t.title(), Zoomed: t.zoomed, Synced: t.synced, Layout: t.preset, Focus: t.focus.info.ID}, w.areas(t)
	if tree.Tiling, tree.Used = (Tiling{t.tree.Save(), t.tiles(t.area), t.tiled.info.ID}), t.used; t.tree.Single() {
		tree.Tiling.Area = t.area
	}
	for _, p := range w.panesOf(t) {
		if described := p.describe(areas[p.info.ID]); p.layer == HiddenFloat {
			tree.HiddenFloats = append(tree.HiddenFloats, described)
		} else {
			tree.Panes = append(tree.Panes, described)
		}
	}
	return tree
}
