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
	// Tab is the index of its tab, and TabName the name a person gave that tab, if any.
	Tab     int
	TabName string
	Session Session
}

func (p *pane) describe(area layout.Rect) Pane {
	return Pane{p.terminal, p.info, area, p.status(), p.tab.index, p.tab.name, p.tab.session.describe()}
}

// TabTree is a tab with all its panes, hidden ones included, in reading order.
type TabTree struct {
	ID     TabID
	Title  string
	Zoomed bool
	Focus  terminals.ID
	Panes  []Pane
}

// SessionTree is a session with all its tabs.
type SessionTree struct {
	Session
	Tabs []TabTree
	// Current is the index of the tab used last.
	Current int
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
		tree := SessionTree{Session: s.describe(), Current: s.lastUsedTab(nil).index}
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
	tree, areas := TabTree{ID: t.id, Title: t.title(), Zoomed: t.zoomed, Focus: t.focus.info.ID}, w.areas(t)
	for _, p := range w.panesOf(t) {
		tree.Panes = append(tree.Panes, p.describe(areas[p.info.ID]))
	}
	return tree
}
