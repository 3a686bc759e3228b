package tmux

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"berth/internal/layout"
	"berth/internal/workspace"
	"berth/terminals"
)

// A world is the workspace at one moment, in tmux's terms.
type world struct {
	// sessions are sorted by name, as tmux lists them.
	sessions []*session
	panes    map[terminals.ID]*pane
	// clients has the one used last first.
	clients []*client
}

type session struct {
	workspace.Session
	state   *sessionState
	windows []*window
	current *window
	used    uint64
}

type window struct {
	workspace.TabTree
	state   *windowState
	session *session
	// index is a copy of the state's, which commands change.
	index int
	// Area starts at 0,0: the row of the panes' titles is no part of it.
	Area layout.Rect
	// panes are the tiled ones. Floats and popups are no panes to tmux.
	panes, floats []*pane
	active        *pane
}

type pane struct {
	workspace.Pane
	id     terminals.ID
	state  *paneState
	window *window
}

// look takes in the workspace as it is now. It gives new tabs their indexes, and notes what has changed.
func (l *Layer) look() *world {
	l.ofConfig = optionsOf(l.Config.Get())
	w := &world{panes: map[terminals.ID]*pane{}}
	for _, tree := range l.Actions.Workspace.Tree() {
		s := &session{Session: tree.Session, state: entry(l.state.Sessions, tree.ID), used: tree.Used}
		if s.state.Created.IsZero() {
			s.state.Created = time.Now()
		}
		for _, tab := range tree.Tabs {
			s.windows = append(s.windows, w.addWindow(l.state, s, tab))
		}
		s.current = s.windows[tree.Current]
		s.number(l.number("base-index", place{session: s}), l.option("renumber-windows", place{session: s}) == "on" && l.lostWindows(s))
		w.sessions = append(w.sessions, s)
	}
	slices.SortFunc(w.sessions, func(a, b *session) int { return strings.Compare(a.Name, b.Name) })
	w.clients = l.clientsIn(w)
	l.state.forgetAllBut(w)
	l.noteChanges(w)
	return w
}

func (w *world) addWindow(state *state, s *session, tab workspace.TabTree) *window {
	added := &window{TabTree: tab, state: entry(state.Windows, tab.ID), session: s}
	for _, described := range slices.Concat(tab.Panes, tab.HiddenFloats) {
		p := &pane{Pane: described, id: described.Info.ID, state: entry(state.Panes, described.Info.ID), window: added}
		if p.Layer != workspace.Tiled {
			added.floats = append(added.floats, p)
			continue
		}
		p.Area.Y = max(p.Area.Y-tab.Tiling.Area.Y, 0)
		added.panes, w.panes[p.id] = append(added.panes, p), p
	}
	added.active, added.Area = w.panes[tab.Tiling.Focus], layout.Rect{W: tab.Tiling.Area.W, H: tab.Tiling.Area.H}
	return added
}

// lostWindows reports whether a window that was in the session at the last look has left it.
func (l *Layer) lostWindows(s *session) bool {
	for id, state := range l.state.Windows {
		if state.Session == s.ID && !slices.ContainsFunc(s.windows, func(w *window) bool { return w.ID == id }) {
			return true
		}
	}
	return false
}

// number makes the indexes rise in the order of the tabs, and changes as few as it can. Tabs that a
// person has reordered exchange theirs, and a new one takes the next. With anew, none is kept.
func (s *session) number(base int, anew bool) {
	var kept []int
	for _, w := range s.windows {
		if w.state.Session == s.ID {
			kept = append(kept, w.state.Index)
		}
	}
	slices.Sort(kept)
	for i, w := range s.windows {
		w.index = base
		if i > 0 {
			w.index = s.windows[i-1].index + 1
		}
		if w.state.Session == s.ID && !anew {
			if i == 0 || kept[0] > w.index {
				w.index = kept[0]
			}
			kept = kept[1:]
		}
		w.state.Session, w.state.Index = s.ID, w.index
	}
}

func (w *world) windows() iter.Seq[*window] {
	return func(yield func(*window) bool) {
		for _, s := range w.sessions {
			for _, window := range s.windows {
				if !yield(window) {
					return
				}
			}
		}
	}
}

func (w *world) window(id workspace.TabID) *window {
	for window := range w.windows() {
		if window.ID == id {
			return window
		}
	}
	return nil
}

func (w *world) session(id workspace.SessionID) *session {
	return first(w.sessions, func(s *session) bool { return s.ID == id })
}

func (s *session) windowAt(index int) *window {
	return first(s.windows, func(w *window) bool { return w.index == index })
}

// shownFloats are those that go with the window. A hidden one is its session's.
func (w *window) shownFloats() []*pane {
	return slices.DeleteFunc(slices.Clone(w.floats), func(p *pane) bool { return p.Layer == workspace.HiddenFloat })
}

// history returns the windows that have been current, the latest first, without the one that is.
func (s *session) history() []*window {
	used := slices.DeleteFunc(slices.Clone(s.windows), func(w *window) bool { return w == s.current || w.Used == 0 || w.Used == w.state.movedAt })
	slices.SortFunc(used, func(a, b *window) int { return cmp.Compare(b.Used, a.Used) })
	return used
}

// last returns the window that was current before, or nil.
func (s *session) last() *window { return append(s.history(), nil)[0] }

// last returns the pane that was active before, or nil.
func (w *window) last() (found *pane) {
	for _, p := range w.panes {
		if p != w.active && p.Used > 0 && (found == nil || p.Used > found.Used) {
			found = p
		}
	}
	return found
}

func (s *session) place() place { return s.current.place() }
func (w *window) place() place  { return w.active.place() }
func (p *pane) place() place    { return place{p.window.session, p.window, p} }

// first returns the first item that matches, or nil.
func first[T any](items []*T, matches func(*T) bool) *T {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i]
	}
	return nil
}

// beside returns the item so many places on, round the end.
func beside[T comparable](items []T, from T, step int) T {
	n := len(items)
	return items[((slices.Index(items, from)+step)%n+n)%n]
}
