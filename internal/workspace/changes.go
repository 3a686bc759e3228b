package workspace

import (
	"cmp"
	"maps"
	"slices"
)

// ChangeKind says what a Change reports.
type ChangeKind uint8

// The kinds, in the order in which those of one operation are told.
const (
	SessionOpened ChangeKind = iota
	SessionRenamed
	TabOpened
	TabRenamed
	// TabMoved is to another session.
	TabMoved
	ClientAttached
	FocusChanged
	ClientDetached
	TabClosed
	SessionClosed
)

// Change is something that happened to a session, a tab or a client.
type Change struct {
	Kind ChangeKind
	// Target is the session, the tab or the client's focus. What does not apply is zero.
	Target
	// Name is the session's or the tab's.
	Name   string
	Client ClientID
}

// Observe calls f with every change until cancel is called. It is called with the workspace locked,
// so it must only take note. Changes are found by comparing, so that no operation can forget one.
func (w *Workspace) Observe(f func(Change)) (cancel func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	before := w.inventory()
	return w.listen(func() {
		now := w.inventory()
		for _, change := range now.since(before) {
			f(change)
		}
		before = now
	})
}

// An inventory holds the Change that would announce each session, tab and client.
type inventory map[subject]Change

type subject struct {
	opening ChangeKind
	id      uint64
}

// inventory needs mu held.
func (w *Workspace) inventory() inventory {
	all := make(inventory, len(w.sessions)+len(w.panes)+len(w.clients))
	for _, s := range w.sessions {
		all[subject{SessionOpened, uint64(s.id)}] = Change{Kind: SessionOpened, Target: Target{Session: s.id}, Name: s.name}
		for _, t := range s.tabs {
			all[subject{TabOpened, uint64(t.id)}] = Change{Kind: TabOpened, Target: Target{Session: s.id, Tab: t.id}, Name: t.title()}
		}
	}
	for _, c := range w.clients {
		change := Change{Kind: ClientAttached, Client: c.id}
		if c.focus != nil {
			change.Target = c.focus.target(PaneLevel)
		}
		all[subject{ClientAttached, uint64(c.id)}] = change
	}
	return all
}

func (now inventory) since(before inventory) (changes []Change) {
	if maps.Equal(now, before) {
		return nil
	}
	tell := func(kind ChangeKind, change Change) {
		change.Kind = kind
		changes = append(changes, change)
	}
	for subject, is := range now {
		switch was, known := before[subject]; {
		case !known:
			tell(is.Kind, is)
		case is == was:
		case is.Kind == SessionOpened:
			tell(SessionRenamed, is)
		case is.Kind == TabOpened:
			if is.Name != was.Name {
				tell(TabRenamed, is)
			}
			if is.Session != was.Session {
				tell(TabMoved, is)
			}
		case is.Terminal != 0:
			tell(FocusChanged, is)
		}
	}
	for subject, was := range before {
		if _, stays := now[subject]; !stays {
			tell([...]ChangeKind{SessionOpened: SessionClosed, TabOpened: TabClosed, ClientAttached: ClientDetached}[was.Kind], was)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Client, b.Client), cmp.Compare(a.Tab, b.Tab), cmp.Compare(a.Session, b.Session))
	})
	return changes
}
