package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"berth/internal/vt"
	"berth/internal/workspace"
)

// A client is a person's attached terminal, or a control client.
type client struct {
	workspace.Peer
	name    string
	session *session
	// window is the one that it shows. Each of berth's clients has its own.
	window *window
	size   vt.Size
	// One of these is set.
	attached *workspace.Client
	control  *control
}

func (l *Layer) clientsIn(w *world) (clients []*client) {
	for _, a := range l.Actions.Workspace.Clients() {
		if s := w.session(a.Focus.Session); s != nil {
			clients = append(clients, &client{Peer: a.Peer, name: nameOf(a.Peer), session: s, window: cmp.Or(w.window(a.Focus.Tab), s.current), size: a.Size, attached: a.Client})
		}
	}
	for _, c := range l.controls {
		if s := w.session(c.sessionID()); s != nil && !c.ended {
			clients = append(clients, &client{Peer: c.peer, name: nameOf(c.peer), session: s, window: s.current, size: c.size, control: c})
		} else if c.sessionID() != 0 {
			c.end()
		}
	}
	for _, c := range clients {
		if c.Since.After(c.session.state.LastAttached) {
			c.session.state.LastAttached = c.Since
		}
	}
	return clients
}

func nameOf(peer workspace.Peer) string {
	if peer.TTY != "" {
		return peer.TTY
	}
	return "client-" + strconv.Itoa(peer.PID)
}

func (w *world) clientsOf(s *session) (clients []*client) {
	for _, c := range w.clients {
		if c.session == s {
			clients = append(clients, c)
		}
	}
	return clients
}

func (w *world) clientNamed(name string) *client {
	name = strings.TrimSuffix(name, ":")
	return first(w.clients, func(c *client) bool { return c.name == name || c.name == "/dev/"+name })
}

// bestClient returns the caller if it is a client, else the one used last, in the session if any is. It may return nil.
func (c *call) bestClient(s *session) *client {
	for _, matches := range []func(*client) bool{
		func(other *client) bool { return c.control != nil && other.control == c.control },
		func(other *client) bool { return other.session == s },
		func(*client) bool { return true },
	} {
		if found := first(c.world.clients, matches); found != nil {
			return found
		}
	}
	return nil
}

// client returns the one that a flag names, or else the caller's.
func (c *call) client(flag byte) (*client, error) {
	if name := c.args.Get(flag); name != "" {
		if found := c.world.clientNamed(name); found != nil {
			return found, nil
		}
		return nil, fmt.Errorf("can't find client: %s", strings.TrimSuffix(name, ":"))
	}
	if found := c.bestClient(c.here().session); found != nil {
		return found, nil
	}
	return nil, errors.New("no current client")
}

// sendTo takes a client to a pane.
func (c *call) sendTo(who *client, p *pane) error {
	if who.attached != nil {
		return c.Actions.Workspace.Focus(who.attached, p.id)
	}
	who.control.enter(p.window.session.ID)
	return c.choose(p, workspace.SessionLevel)
}

func (c *call) detach(who *client) error {
	if who.control != nil {
		who.control.end()
		return nil
	}
	return c.onClient(who, "detach", who.window.active, nil)
}
