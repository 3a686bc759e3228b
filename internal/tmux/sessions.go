package tmux

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/plain"
	"berth/internal/store"
	"berth/internal/workspace"
)

func sessionCommands() []spec {
	return []spec{
		{"new-session", "new", "Ac:dDe:EF:n:Ps:x:y:", "[command ...]", starts, newSession},
		{"has-session", "has", "t:", "", reads, func(c *call) error { _, err := c.target(aSession); return err }},
		{"list-sessions", "ls", "F:f:", "", reads, listSessions},
		{"kill-session", "", "at:", "", 0, killSession},
		{"rename-session", "rename", "t:", "new-name", 0, renameSession},
		{"start-server", "start", "", "", starts, func(*call) error { return nil }},
		{"kill-server", "", "", "", reads, killServer},
	}
}

// sessionName makes a name that no target would take apart.
func sessionName(text string) (string, error) {
	if text == "" {
		return "", errors.New("invalid session: ")
	}
	return strings.NewReplacer(":", "_", ".", "_").Replace(plain.Printable(text)), nil
}

func (w *world) sessionNamed(name string) *session {
	return first(w.sessions, func(s *session) bool { return s.Name == name })
}

// nameOfNewSession is what -s says, or else the first free number from the count of sessions on.
func (c *call) nameOfNewSession() (string, error) {
	if c.args.Has('s') {
		return sessionName(c.scope(c.here()).expand(c.args.Get('s')))
	}
	number := len(c.world.sessions)
	for c.world.sessionNamed(strconv.Itoa(number)) != nil {
		number++
	}
	return strconv.Itoa(number), nil
}

func newSession(c *call) error {
	name, err := c.nameOfNewSession()
	if err != nil {
		return err
	}
	existing := c.world.sessionNamed(name)
	if c.args.Has('A') && !c.args.Has('s') {
		existing = c.here().session
	}
	switch {
	case existing != nil && c.args.Has('A'):
		return c.attach(existing.place(), c.args.Has('D'))
	case existing != nil:
		return fmt.Errorf("duplicate session: %s", name)
	case !c.args.Has('d') && !c.canAttach():
		return errNotATerminal
	}
	spec, err := c.describeTerminal(place{}, 'c')
	if err != nil {
		return err
	}
	if spec.Size, err = c.sizeFor(); err != nil {
		return err
	}
	tabName := plain.Printable(c.scope(c.here()).expand(c.args.Get('n')))
	id, err := c.spawn(spec, workspace.Placement{TabName: tabName, NewSession: &workspace.NewSession{Name: name, Root: spec.Dir}})
	if err != nil {
		return err
	}
	if made, err := c.Actions.Workspace.Locate(id); err == nil && c.control != nil && !c.args.Has('d') {
		c.control.enter(made.Session) // before it hears of the session's window
	}
	p, err := c.again(id)
	if err != nil {
		return err
	}
	s := p.window.session
	s.state.Created = time.Now()
	for _, entry := range c.args.All('e') {
		if name, value, is := strings.Cut(entry, "="); is && name != "" {
			s.state.Environment.set(name, setting{Value: store.Text(value)})
		}
	}
	c.keepName(p.window)
	if err := c.choose(p, workspace.SessionLevel); err != nil {
		return err
	}
	if !c.args.Has('d') {
		err = c.attach(p.place(), false)
	}
	return errors.Join(err, c.finishMaking("#{session_name}:", id))
}

func listSessions(c *call) error {
	const usual = "#{session_name}: #{session_windows} windows (created #{t:session_created})#{?session_attached, (attached),}"
	for i, s := range c.world.sessions {
		c.printRow(usual, c.scope(s.place()).with("line", strconv.Itoa(i)))
	}
	return nil
}

func killSession(c *call) error {
	at, err := c.target(aSession)
	if err != nil {
		return err
	}
	var panes []*pane
	for w := range c.world.windows() {
		if (w.session == at.session) != c.args.Has('a') {
			panes = slices.Concat(panes, w.panes, w.floats)
		}
	}
	c.kill(panes...)
	return nil
}

func renameSession(c *call) error {
	at, err := c.target(aSession)
	if err != nil {
		return err
	}
	name, err := sessionName(c.scope(at).expand(c.args.Word(0)))
	if err != nil {
		return err
	}
	if other := c.world.sessionNamed(name); other != nil && other != at.session {
		return fmt.Errorf("duplicate session: %s", name)
	}
	return c.Actions.Workspace.RenameSession(at.pane.id, name)
}

func killServer(c *call) error {
	c.result.Stopping = true
	c.stop()
	return nil
}
