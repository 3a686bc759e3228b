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
	Chrome Chrome       `json:"chrome,omitzero"`
}

// SavedSession is one session of a Snapshot.
type SavedSession struct {
	ID         SessionID  `json:"id"`
	Name       store.Text `json:"name"`
	Root       store.Text `json:"root,omitzero"`
	Repository store.Text `json:"repository,omitzero"`
	// OfProject is Session.OfProject.
	OfProject bool `json:"of_project,omitzero"`
	// Used orders the sessions, and the tabs, by when they were used last.
	Used uint64 `json:"used,omitzero"`
}

// SavedTab is one tab of a Snapshot.
type SavedTab struct {
	ID      TabID        `json:"id,omitzero"`
	Session SessionID    `json:"session,omitzero"`
	Name    store.Text   `json:"name,omitzero"`
	Focus   uint64       `json:"focus"`
	Zoomed  bool         `json:"zoomed,omitzero"`
	Used    uint64       `json:"used,omitzero"`
	Cols    int          `json:"cols,omitzero"`
	Rows    int          `json:"rows,omitzero"`
	Layout  layout.Saved `json:"layout"`
	// Asked holds the sizes that requests gave its terminals.
	Asked []SavedSize `json:"asked,omitempty"`
	// Panes lists the floats, and the tiled panes that have been renamed or have floated.
	Panes  []SavedPane `json:"panes,omitempty"`
	Synced bool        `json:"synced,omitzero"`
	Titled bool        `json:"titled,omitzero"`
	Preset string      `json:"preset,omitzero"`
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
	snapshot := Snapshot{Focus: uint64(w.last), Recent: store.Texts(w.recent), Chrome: w.chrome}
	for _, s := range w.sessions {
		snapshot.Sessions = append(snapshot.Sessions, SavedSession{s.id, store.Text(s.name), store.Text(s.root), store.Text(s.repository), s.ofProject, s.used})
	}
	for t := range w.tabs() {
		saved := SavedTab{
			ID: t.id, Session: t.session.id, Name: store.Text(t.name), Focus: uint64(t.tiled.info.ID), Zoomed: t.zoomed,
			Used: t.used, Cols: t.area.W, Rows: t.area.H, Layout: t.tree.Save(),
			Panes: w.savePanes(t), Synced: t.synced, Titled: t.titled, Preset: t.preset.String(),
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
// left out, and terminals that the snapshot does not know join their sessions as new ones do. It resizes and
// writes nothing: call Resume once the manager runs.
func (w *Workspace) Restore(snapshot Snapshot) {
	var recovered []*pane
	origins := map[*pane]origin{}
	for _, terminal := range w.manager.List() {
		recovered = append(recovered, &pane{terminal: terminal, info: terminal.Info(), asked: screenSize(terminal)})
		origins[recovered[len(recovered)-1]] = w.originOf(terminal.Spec())
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.restore(snapshot, recovered, origins)
}

// Resume gives the restored terminals their sizes, and has the tabs' new ids saved.
func (w *Workspace) Resume() {
	defer w.settle()
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.closeDeadPopups(); len(w.panes) > 0 {
		w.tellListeners()
	}
}

// The rest of this file needs mu held.

// restore takes panes whose asked size is the one that their terminal has.
func (w *Workspace) restore(snapshot Snapshot, recovered []*pane, origins map[*pane]origin) {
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
		w.options.TabIDs.Skip(uint64(saved.ID))
	}
	taken := map[TabID]bool{0: true}
	for _, saved := range snapshot.Tabs {
		if tree := layout.Restore(saved.Layout, claim); tree != nil {
			if taken[saved.ID] {
				saved.ID = TabID(w.options.TabIDs.Next())
			}
			taken[saved.ID] = true
			s, home := sessions[saved.Session], origins[w.panes[tree.Panes()[0]]].home
			if s == nil {
				s = w.mainSession(home)
			}
			s.root = cmp.Or(s.root, home)
			w.restoreTab(s, saved, tree, claim)
		}
	}
	for _, p := range recovered {
		if unplaced[p.info.ID] != nil {
			w.newTab(w.sessionFor(placement{origin: origins[p]}), p, areaOf(p.asked))
		}
	}
	w.sessions = slices.DeleteFunc(w.sessions, func(s *session) bool { return len(s.tabs) == 0 })
	if w.last = terminals.ID(snapshot.Focus); w.panes[w.last] != nil {
		t := w.panes[w.last].tab
		t.used = w.tick()
		t.session.used = t.used
	}
	w.chrome = snapshot.Chrome
	for _, dir := range slices.Backward(snapshot.Recent) {
		w.remember(string(dir))
	}
	w.refresh()
}

func (w *Workspace) restoreSessions(saved []SavedSession) map[SessionID]*session {
	byID := map[SessionID]*session{}
	for _, s := range saved {
		w.options.SessionIDs.Skip(uint64(s.ID))
		if s.ID == 0 || byID[s.ID] != nil || w.checkFree(string(s.Name)) != nil {
			continue
		}
		root := string(s.Root)
		byID[s.ID] = &session{id: s.ID, name: string(s.Name), root: root, repository: string(s.Repository), used: s.Used}
		byID[s.ID].ofProject = s.OfProject && w.sessionOfProject(root) == nil
		w.sessions, w.clock = append(w.sessions, byID[s.ID]), max(w.clock, s.Used)
	}
	return byID
}

func (w *Workspace) restoreTab(s *session, saved SavedTab, tree *layout.Tree[terminals.ID], claim func(terminals.ID) bool) {
	t := &tab{id: saved.ID, name: string(saved.Name), tree: tree, used: saved.Used, synced: saved.Synced, titled: saved.Titled}
	t.preset = layout.ParsePreset(saved.Preset)
	w.clock = max(w.clock, t.used)
	for _, p := range w.panesOf(t) {
		p.tab = t
		if t.focus == nil || uint64(p.info.ID) == saved.Focus {
			t.focus = p
		}
	}
	t.zoomed = saved.Zoomed && !tree.Single() && uint64(t.focus.info.ID) == saved.Focus
	t.tiled = t.focus
	w.restorePanes(t, saved.Panes, claim)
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
}

// inferArea gives a tab that was saved without a size the one that its terminals fill, and returns
// the sizes of those that would change in it.
func (w *Workspace) inferArea(t *tab) (odd []SavedSize) {
	t.area = t.tree.Around(func(id terminals.ID) layout.Rect { return areaOf(w.panes[id].asked) })
	if t.zoomed {
		t.area = areaOf(t.tiled.asked)
	}
	for id, area := range w.areas(t) {
		if size := w.panes[id].asked; size != sizeOf(area) {
			odd = append(odd, SavedSize{uint64(id), size.Cols, size.Rows})
		}
	}
	return odd
}
