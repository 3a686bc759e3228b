package tmux

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"berth/internal/vt"
	"berth/internal/workspace"
)

func clientCommands() []spec {
	return []spec{
		{"attach-session", "attach", "dEt:", "", starts, attachSession},
		{"switch-client", "switchc", "c:Elnpt:Z", "", 0, switchClient},
		{"detach-client", "detach", "as:t:", "", 0, detachClient},
		{"list-clients", "lsc", "F:f:t:", "", reads, listClients},
		{"refresh-client", "refresh", "C:lSt:", "", 0, refreshClient},
	}
}

var errNotATerminal = errors.New("open terminal failed: not a terminal")

func (c *call) canAttach() bool { return c.control != nil || c.request.Cols > 0 }

// sessionOrPane resolves a -t that is a session unless it looks like more.
func (c *call) sessionOrPane() (place, error) {
	if strings.ContainsAny(c.args.Get('t'), ":.%") {
		return c.target(aPane)
	}
	return c.target(aSession)
}

func attachSession(c *call) error {
	if len(c.world.sessions) == 0 {
		return errors.New("no sessions")
	}
	at, err := c.sessionOrPane()
	if err != nil {
		return err
	}
	return c.attach(at, c.args.Has('d'))
}

// attach makes the caller a client of a session. One with a terminal attaches when its list has ended.
func (c *call) attach(at place, alone bool) error {
	if !c.canAttach() {
		return errNotATerminal
	}
	for _, other := range c.world.clientsOf(at.session) {
		if alone && (c.control == nil || other.control != c.control) {
			if err := c.detach(other); err != nil {
				return err
			}
		}
	}
	if c.control != nil {
		c.control.enter(at.session.ID)
	} else {
		c.attaching = at.session.ID
	}
	return c.choose(at.pane, workspace.SessionLevel)
}

func switchClient(c *call) error {
	who, err := c.client('c')
	if err != nil {
		return err
	}
	at, err := c.sessionOrPane()
	switch last := c.lastSession(who); {
	case err != nil:
		return err
	case c.args.Has('n'):
		at = beside(c.world.sessions, who.session, 1).place()
	case c.args.Has('p'):
		at = beside(c.world.sessions, who.session, -1).place()
	case c.args.Has('l') && last == nil:
		return errors.New("can't find last session")
	case c.args.Has('l'):
		at = last.place()
	}
	return c.keepingZoom(at.window, func() error { return c.sendTo(who, at.pane) })
}

func detachClient(c *call) error {
	who, err := c.client('t')
	if err != nil {
		return err
	}
	leaving := []*client{who}
	if c.args.Has('s') {
		at, err := c.resolve(c.args.Get('s'), aSession, c.here())
		if err != nil {
			return err
		}
		leaving = c.world.clientsOf(at.session)
	} else if c.args.Has('a') {
		leaving = slices.DeleteFunc(slices.Clone(c.world.clients), func(other *client) bool { return other == who })
	}
	for _, other := range leaving {
		err = errors.Join(err, c.detach(other))
	}
	return err
}

func listClients(c *call) error {
	const usual = "#{client_name}: #{session_name} [#{client_width}x#{client_height} #{client_termname}] (#{client_flags})"
	clients := slices.Clone(c.world.clients)
	if c.args.Has('t') {
		at, err := c.target(aSession)
		if err != nil {
			return err
		}
		clients = c.world.clientsOf(at.session)
	}
	slices.SortFunc(clients, func(a, b *client) int { return a.Since.Compare(b.Since) })
	for i, who := range clients {
		s := c.scope(who.window.place()).with("line", strconv.Itoa(i))
		s.client = who
		c.printRow(usual, s)
	}
	return nil
}

func refreshClient(c *call) error {
	who, err := c.client('t')
	switch {
	case err != nil:
		return err
	case c.args.Has('l'):
		return c.takeInCopies()
	case !c.args.Has('C') && who.control != nil:
		return nil // it has no screen that could be stale
	case !c.args.Has('C'):
		return c.onClient(who, "redraw", who.window.active, nil)
	case who.control == nil:
		return errors.New("not a control client")
	}
	var size vt.Size
	if _, err := fmt.Sscanf(strings.Replace(c.args.Get('C'), ",", "x", 1), "%dx%d", &size.Cols, &size.Rows); err != nil {
		return errors.New("bad size argument")
	}
	if min(size.Cols, size.Rows) < 1 || size.Cols > vt.MaxSize.Cols || size.Rows > vt.MaxSize.Rows {
		return errors.New("size too small or too big")
	}
	who.control.size = size
	for _, w := range who.session.windows {
		_ = c.Actions.Workspace.ResizeTab(w.active.id, size) // a person who shows it decides
	}
	return nil
}
