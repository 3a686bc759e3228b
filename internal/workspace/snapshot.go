package workspace

import (
	"cmp"
	"slices"

	"berth/internal/layout"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals"
)

// Snapshot is what outlives a server: the sessions and their tabs, without their terminals' contents.
// The first release stored no sessions, ids or sizes.
type Snapshot struct {
	Sessions []SavedSession `json:"sessions,omitempty"`
	Tabs     []SavedTab     `json:"tabs"`
	// Focus is the number of the terminal used last.
	Focus uint64 `json:"focus,omitzero"`
	// Recent lists directories for the switcher, the newest first.
	Recent []store.Text `json:"recent,omitempty"`
}

// SavedSession is one session of a Snapshot.
type SavedSession struct {
	ID   SessionID  `json:"id"`
	Name store.Text `json:"name"`
}

// SavedTab is one tab of a Snapshot.
type SavedTab struct {
	ID      TabID        `json:"id,omitzero"`
	Session SessionID    `json:"session,omitzero"`
	Name    store.Text   `json:"name,omitzero"`
	Focus   uint64       `json:"focus"`
	Zoomed  bool         `json:"zoomed,omitzero"`
	Cols    int          `json:"cols,omitzero"`
	Rows    int          `json:"rows,omitzero"`
	Layout  layout.Saved `json:"layout"`
	// Asked holds the sizes that requests gave its terminals.
	Asked []SavedSize `json:"asked,omitempty"`
}

// SavedSize is a terminal's size.
type SavedSize struct {
	Terminal uint64 `json:"terminal"`
	Cols     int    `json:"cols"`
	Rows     int    `json:"rows"`
}

// Snapshot returns the present arrangement.
func (w *Workspace) Snapshot() Snapshot {
	w.mu.Lock()
	defer w.mu.Unlock()
	snapshot := Snapshot{Focus: uint64(w.last), Recent: store.Texts(w.recent)}
	for _, s := range w.sessions {
		snapshot.Sessions = append(snapshot.Sessions, SavedSession{s.id, store.Text(s.name)})
	}
	for t := range w.tabs() {
		saved := SavedTab{
			ID: t.id, Session: t.session.id, Name: store.Text(t.name), Focus: uint64(t.focus.info.ID), Zoomed: t.zoomed,
			Cols: t.area.W, Rows: t.area.H, Layout: t.tree.Save(),
		}
		for _, p := range w.panesOf(t) {
			if p.asked != (vt.Size{}) {
				saved.Asked = append(saved.Asked, SavedSize{uint64(p.info.ID), p.asked.Cols, p.asked.Rows})
			}
		}
		snapshot.Tabs = append(snapshot.Tabs, saved)
	}
	return snapshot
}

// Restore arranges the terminals that the manager has recovered. Panes whose terminal is gone are
// left out, and terminals that the snapshot does not know get tabs at the end. It resizes and
// writes nothing: call Resume once the manager runs.
func (w *Workspace) Restore(snapshot Snapshot) {
	var recovered []*pane
	for _, terminal := range w.manager.List() {
		recovered = append(recovered, &pane{terminal: terminal, info: terminal.Info(), asked: screenSize(terminal)})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.restore(snapshot, recovered)
}

// Resume gives the restored terminals their sizes, and has the tabs' new ids saved.
func (w *Workspace) Resume() {
	defer w.settle()
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.panes) > 0 {
		w.tellListeners()
	}
}

// The rest of this file needs mu held.

// restore takes panes whose asked size is the one that their terminal has.
func (w *Workspace) restore(snapshot Snapshot, recovered []*pane) {
	unplaced := map[terminals.ID]*pane{}
	for _, p := range recovered {
		if w.panes[p.info.ID] == nil {
			w.panes[p.info.ID], unplaced[p.info.ID] = p, p
		}
	}
	claim := func(id terminals.ID) bool {
		defer delete(unplaced, id)
		return unplaced[id] != nil
	}
	sessions := w.restoreSessions(snapshot.Sessions)
	for _, saved := range snapshot.Tabs {
		w.tabIDs.Skip(uint64(saved.ID))
	}
	taken := map[TabID]bool{0: true}
	for _, saved := range snapshot.Tabs {
		if tree := layout.Restore(saved.Layout, claim); tree != nil {
			if taken[saved.ID] {
				saved.ID = TabID(w.tabIDs.Next())
			}
			taken[saved.ID] = true
			w.restoreTab(cmp.Or(sessions[saved.Session], w.sessions[0]), saved, tree)
		}
	}
	for _, p := range recovered {
		if unplaced[p.info.ID] != nil {
			w.newTab(w.sessions[0], p, areaOf(p.asked))
		}
	}
	if w.last = terminals.ID(snapshot.Focus); w.panes[w.last] != nil {
		w.panes[w.last].tab.used = w.tick()
	}
	for _, dir := range slices.Backward(snapshot.Recent) {
		w.remember(string(dir))
	}
	w.refresh()
}

func (w *Workspace) restoreSessions(saved []SavedSession) map[SessionID]*session {
	byID := map[SessionID]*session{mainID: w.sessions[0]}
	for _, s := range saved {
		if s.ID != 0 && byID[s.ID] == nil {
			byID[s.ID] = &session{id: s.ID, name: string(s.Name)}
			w.sessions = append(w.sessions, byID[s.ID])
		}
	}
	return byID
}

func (w *Workspace) restoreTab(s *session, saved SavedTab, tree *layout.Tree[terminals.ID]) {
	t := &tab{id: saved.ID, name: string(saved.Name), tree: tree}
	for _, p := range w.panesOf(t) {
		p.tab = t
		if t.focus == nil || uint64(p.info.ID) == saved.Focus {
			t.focus = p
		}
	}
	t.zoomed = saved.Zoomed && !tree.Single() && uint64(t.focus.info.ID) == saved.Focus
	t.area = areaOf(vt.Size{Cols: min(saved.Cols, vt.MaxSize.Cols), Rows: min(saved.Rows, vt.MaxSize.Rows)})
	sizes := saved.Asked
	if saved.Cols <= 0 || saved.Rows <= 0 {
		sizes = w.inferArea(t)
	}
	for _, p := range w.panesOf(t) {
		p.asked = vt.Size{}
	}
	for _, size := range sizes {
		if p := w.panes[terminals.ID(size.Terminal)]; p != nil && p.tab == t {
			p.asked = vt.Size{Cols: size.Cols, Rows: size.Rows}
		}
	}
	w.appendTab(s, t)
	w.resizeLater(t)
}

// inferArea gives a tab that was saved without a size the one that its terminals fill, and returns
// the sizes of those that would change in it.
func (w *Workspace) inferArea(t *tab) (odd []SavedSize) {
	t.area = t.tree.Around(func(id terminals.ID) layout.Rect { return areaOf(w.panes[id].asked) })
	if t.zoomed {
		t.area = areaOf(t.focus.asked)
	}
	for id, area := range w.areas(t) {
		if size := w.panes[id].asked; size != sizeOf(area) {
			odd = append(odd, SavedSize{uint64(id), size.Cols, size.Rows})
		}
	}
	return odd
}
