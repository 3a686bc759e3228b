package tmux

import (
	"fmt"
	"reflect"

	"berth/internal/plain"
	"berth/internal/workspace"
)

// A change is something that hooks and control clients are told of.
type change struct {
	hook string
	// at is where it happened. What has gone is as it was before.
	at     place
	client *client
}

// noteChanges compares a world with the one before.
func (l *Layer) noteChanges(now *world) {
	before := l.seen
	if l.seen = now; before == nil || !l.watched.Load() {
		return
	}
	for _, happened := range append(sessionChanges(before, now), clientChanges(before, now)...) {
		l.pending = append(l.pending, happened)
		for _, c := range l.controls {
			if line := happened.notice(l, c); line != "" {
				c.notify(line)
			}
		}
	}
}

func sessionChanges(before, now *world) (changes []change) {
	add := func(is bool, hook string, at place) {
		if is {
			changes = append(changes, change{hook: hook, at: at})
		}
	}
	windows := map[workspace.TabID]*window{}
	for w := range before.windows() {
		windows[w.ID] = w
		for _, p := range w.panes {
			add(now.panes[p.id] == nil && !p.state.killed, "pane-exited", p.place())
		}
	}
	for w := range now.windows() {
		old := windows[w.ID]
		if old == nil || old.session.ID != w.session.ID {
			add(true, "window-linked", w.place())
			continue
		}
		delete(windows, w.ID)
		add(old.active.TabName != w.active.TabName, "window-renamed", w.place())
		add(old.active.id != w.active.id, "window-pane-changed", w.place())
		add(old.Area != w.Area || old.Zoomed != w.Zoomed || !reflect.DeepEqual(old.Tiling.Tree, w.Tiling.Tree), "window-layout-changed", w.place())
		for _, p := range w.panes {
			was := before.panes[p.id]
			add(was != nil && !was.dead() && p.dead() && !p.state.starting, "pane-died", p.place())
			add(was != nil && (was.Name != p.Name || was.Info.ProgramTitle != p.Info.ProgramTitle), "pane-title-changed", p.place())
		}
	}
	for w := range before.windows() {
		add(windows[w.ID] != nil, "window-unlinked", w.place())
	}
	for _, s := range now.sessions {
		old := before.session(s.ID)
		add(old == nil, "session-created", s.place())
		add(old != nil && old.Name != s.Name, "session-renamed", s.place())
		add(old != nil && old.current.ID != s.current.ID, "session-window-changed", s.place())
	}
	for _, s := range before.sessions {
		add(now.session(s.ID) == nil, "session-closed", s.place())
	}
	return changes
}

func clientChanges(before, now *world) (changes []change) {
	same := func(w *world, c *client) *client {
		return first(w.clients, func(other *client) bool { return other.attached == c.attached && other.control == c.control })
	}
	add := func(is bool, hook string, c *client) {
		if is {
			changes = append(changes, change{hook, c.session.place(), c})
		}
	}
	for _, c := range now.clients {
		old := same(before, c)
		add(old == nil || old.session.ID != c.session.ID, "client-session-changed", c)
		add(old == nil, "client-attached", c)
		add(old != nil && old.size != c.size, "client-resized", c)
	}
	for _, c := range before.clients {
		add(same(now, c) == nil, "client-detached", c)
	}
	return changes
}

// notice is the line that tells a control client of the change, or "".
func (h change) notice(l *Layer, to *control) string {
	s, w := h.at.session, h.at.window
	name := plain.Printable(s.Name)
	prefix := "%unlinked-window-"
	if s.ID == to.sessionID() {
		prefix = "%window-"
	}
	switch h.hook {
	case "window-linked":
		return prefix + "add " + w.tmuxID()
	case "window-unlinked":
		return "%unlinked-window-close " + w.tmuxID()
	case "window-renamed":
		return prefix + "renamed " + w.tmuxID() + " " + plain.Printable(w.Title)
	case "window-pane-changed":
		return "%window-pane-changed " + w.tmuxID() + " " + w.active.tmuxID()
	case "window-layout-changed":
		if s.ID == to.sessionID() {
			return fmt.Sprintf("%%layout-change %s %s %s %s", w.tmuxID(), w.layout(), w.visibleLayout(), l.windowFlags(w))
		}
	case "session-created", "session-closed":
		return "%sessions-changed"
	case "session-renamed":
		return "%session-renamed " + s.tmuxID() + " " + name
	case "session-window-changed":
		return "%session-window-changed " + s.tmuxID() + " " + w.tmuxID()
	case "client-session-changed":
		if h.client.control == to {
			return "%session-changed " + s.tmuxID() + " " + name
		}
		return "%client-session-changed " + h.client.name + " " + s.tmuxID() + " " + name
	case "client-detached":
		if h.client.control != to {
			return "%client-detached " + h.client.name
		}
	}
	return ""
}
