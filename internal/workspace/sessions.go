package workspace

import (
	"cmp"
	"slices"
	"strconv"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/terminals"
)

// SessionID names a session, as s1, s2 and so on. Ids are never reused.
type SessionID uint64

func (id SessionID) String() string { return "s" + strconv.FormatUint(uint64(id), 10) }

// MainSession is the name of the session that directories in no project share.
const MainSession = "main"

// A session is a named list of tabs. Workspace.mu guards it, and tabs and panes too.
type session struct {
	id SessionID
	// name is not empty, and no other session has it.
	name string
	root string
	// ofProject is set if root is a project whose terminals come here. It is so for one session of each.
	ofProject bool
	// repository is that of a project in a git work tree. Its sessions are next to each other.
	repository string
	// tabs is empty once the session has ended.
	tabs []*tab
	used uint64
}

// Session is what a session is called and where it is.
type Session struct {
	ID         SessionID
	Name, Root string
	// OfProject is set if Root is a project, and this is the session that its terminals join.
	OfProject bool
	// Repository is the same for the sessions of one git repository's work trees, which are listed together.
	Repository string
}

func (s *session) describe() Session { return Session{s.id, s.name, s.root, s.ofProject, s.repository} }

// SessionOutline is a session with its tabs, as a list shows it.
type SessionOutline struct {
	Session
	Tabs []Tab
	// Current is the index of the tab that going to the session leads to.
	Current int
	// Clients counts those that are in it.
	Clients int
	// Services are those of its project, if it is that one's session.
	Services []Service
}

// Sessions outlines every session, in order. Each one's current tab is the one that a client
// remembers there or, for nil, the one used last. It takes time for each tab, but none for a pane.
func (w *Workspace) Sessions(c *Client) []SessionOutline {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := make([]SessionOutline, len(w.sessions))
	for i, s := range w.sessions {
		all[i] = SessionOutline{Session: s.describe(), Tabs: outlineTabs(s.tabs), Current: s.tabFor(c).index}
		if s.ofProject {
			all[i].Services = w.services[s.root]
		}
		for _, client := range w.clients {
			if client.session() == s {
				all[i].Clients++
			}
		}
	}
	return all
}

// SessionNamed returns the session that has this id or else this name, as a target.
func (w *Workspace) SessionNamed(word string) (_ Target, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sessionCalled(word); s != nil {
		return s.target(), true
	}
	return Target{}, false
}

// SessionOfProject returns the session of the project that has this root, as a target.
func (w *Workspace) SessionOfProject(root string) (_ Target, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sessionOfProject(root); s != nil {
		return s.target(), true
	}
	return Target{}, false
}

// Terminals returns all those of a session.
func (w *Workspace) Terminals(id SessionID) (all []*terminals.Terminal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, p := range w.panes {
		if p.tab.session.id == id {
			all = append(all, p.terminal)
		}
	}
	slices.SortFunc(all, func(a, b *terminals.Terminal) int { return cmp.Compare(a.ID(), b.ID()) })
	return all
}

// OpenSession makes a session for a person, with the owner of the spec's key. If that has a pane
// already, the session gets a terminal that owns no key, and the opening is nil.
func (w *Workspace) OpenSession(name string, spec terminals.Spec) (*terminals.Terminal, *terminals.Opening, error) {
	if _, open := w.manager.Owner(spec); !open {
		spec.ByPerson, spec.Place = true, terminals.Place{Session: name}
		opening, err := w.manager.Open(spec, false)
		if err != nil {
			return nil, nil, err
		}
		if opening.Created {
			return opening.Terminal, opening, nil
		}
		opening.Release()
	}
	made, err := w.Spawn(spec, Placement{NewSession: &NewSession{Name: name}})
	return made, nil, err
}

// SessionFocus returns the pane that going to a pane's session leads to: the focus of the tab that a
// client remembers there. For nil that is the client used last, if any.
func (w *Workspace) SessionFocus(from terminals.ID, c *Client) (terminals.ID, error) {
	return w.find(from, nil, func(p *pane) *pane { return p.tab.session.tabFor(w.clientOr(c)).focus })
}

// SessionBeside is SessionFocus for the session so many places on, round the end.
func (w *Workspace) SessionBeside(from terminals.ID, c *Client, step int) (terminals.ID, error) {
	return w.find(from, Refuse(fault.NoTerminal, "there is no other session"), func(p *pane) *pane {
		if len(w.sessions) == 1 {
			return nil
		}
		return w.sessions[wrap(slices.Index(w.sessions, p.tab.session)+step, len(w.sessions))].tabFor(w.clientOr(c)).focus
	})
}

// LastSession is SessionFocus for the other session that was used last.
func (w *Workspace) LastSession(from terminals.ID, c *Client) (terminals.ID, error) {
	return w.find(from, Refuse(fault.NoTerminal, "there is no other session"), func(p *pane) *pane {
		return w.focusOutside(p.tab.session, w.clientOr(c))
	})
}

// The rest of this file needs mu held.

func (w *Workspace) checkFree(name string) error {
	switch {
	case name == "":
		return fault.New(fault.Usage, "a session needs a name")
	case w.sessionWithName(name) != nil:
		return fault.New(fault.SessionExists, "there is already a session %s", plain.Printable(name)).
			WithHint("Choose another name. 'berth sessions' lists those in use.")
	}
	return nil
}

func (w *Workspace) findSession(match func(*session) bool) *session {
	if i := slices.IndexFunc(w.sessions, match); i >= 0 {
		return w.sessions[i]
	}
	return nil
}

func (w *Workspace) sessionWithName(name string) *session {
	return w.findSession(func(s *session) bool { return s.name == name })
}

func (w *Workspace) sessionCalled(word string) *session {
	return cmp.Or(w.findSession(func(s *session) bool { return s.id.String() == word }), w.sessionWithName(word))
}

func (w *Workspace) sessionOfProject(root string) *session {
	return w.findSession(func(s *session) bool { return s.ofProject && s.root == root })
}

// newSession adds a session, which the caller must give a tab.
func (w *Workspace) newSession(name, root string) *session {
	s := &session{id: SessionID(w.options.SessionIDs.Next()), name: name, root: root}
	w.sessions = append(w.sessions, s)
	return s
}

// dropTab takes a tab out of its session's list. A session ends with its last tab.
func (w *Workspace) dropTab(t *tab) {
	s := t.session
	s.tabs = slices.Delete(s.tabs, t.index, t.index+1)
	s.renumber()
	if len(s.tabs) == 0 {
		w.sessions = without(w.sessions, s)
		for _, c := range w.clients {
			delete(c.visits, s)
		}
	}
}

// focusOutside returns where a client, which may be nil, goes on leaving a session: to the one that
// it used last, or else that anyone did. It returns nil if there is no other.
func (w *Workspace) focusOutside(left *session, c *Client) *pane {
	others := without(slices.Clone(w.sessions), left)
	if len(others) == 0 {
		return nil
	}
	return slices.MaxFunc(others, func(a, b *session) int {
		return cmp.Or(cmp.Compare(c.visitTo(a).used, c.visitTo(b).used), cmp.Compare(a.used, b.used))
	}).tabFor(c).focus
}

// tabFor returns the tab that a client, which may be nil, comes back to.
func (s *session) tabFor(c *Client) *tab {
	visit := c.visitTo(s)
	if t := cmp.Or(visit.tab, visit.lastTab); t != nil {
		return t
	}
	return s.lastUsedTab(nil)
}

// holds reports whether a tab, which may be nil, is still one of the session's.
func (s *session) holds(t *tab) bool { return t != nil && t.focus != nil && t.session == s }

func (s *session) target() Target { return s.lastUsedTab(nil).focus.target(SessionLevel) }

func (s *session) renumber() {
	for i, t := range s.tabs {
		t.index = i
	}
}

// lastUsedTab returns the session's tab that was used last, leaving one out. It may return nil.
func (s *session) lastUsedTab(except *tab) (found *tab) {
	for _, t := range s.tabs {
		if t != except && (found == nil || t.used > found.used) {
			found = t
		}
	}
	return found
}
