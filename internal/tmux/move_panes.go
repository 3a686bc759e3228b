package tmux

import (
	"cmp"
	"errors"
	"slices"

	"berth/internal/plain"
	"berth/internal/workspace"
)

func movePaneCommands() []spec {
	return []spec{
		{"join-pane", "joinp", "bdfhl:p:s:t:v", "", 0, joinPane},
		{"move-pane", "movep", "bdfhl:p:s:t:v", "", 0, joinPane},
		{"break-pane", "breakp", "abdF:n:Ps:t:", "", 0, breakPane},
		{"swap-pane", "swapp", "dDs:t:UZ", "", 0, swapPane},
		{"rotate-window", "rotatew", "Dt:UZ", "", 0, rotateWindow},
	}
}

func (c *call) sourceAndTarget() (from, to place, err error) {
	if from, err = c.source(aPane); err == nil {
		to, err = c.target(aPane)
	}
	return from, to, err
}

func joinPane(c *call) error {
	from, to, err := c.sourceAndTarget()
	if err != nil {
		return err
	}
	if from.pane == to.pane {
		return errors.New("source and target panes must be different")
	}
	cut, err := c.cutOf(to.pane)
	if err != nil {
		return err
	}
	c.moveOnFromPane(from.pane)
	if len(from.window.panes) == 1 && len(from.session.windows) == 1 {
		c.moveOnFromSession(from.session)
	}
	err = c.Actions.Workspace.JoinPane(from.pane.id, to.pane.id, cut)
	if _, refused := errors.AsType[workspace.Refusal](err); refused {
		return errors.New("create pane failed: pane too small")
	}
	if err != nil || c.args.Has('d') {
		return err
	}
	return c.choose(from.pane, workspace.TabLevel)
}

// moveOnFromSession takes berth's own focus out of a session whose last pane is about to leave. It
// would go with the pane, and make that the active one. A person's focus does so.
func (c *call) moveOnFromSession(s *session) {
	byUse := slices.SortedFunc(slices.Values(c.world.sessions), func(a, b *session) int { return cmp.Compare(b.used, a.used) })
	if byUse[0] == s && len(byUse) > 1 && len(c.Actions.Workspace.Clients()) == 0 {
		_ = c.Actions.Workspace.Select(byUse[1].current.active.id, workspace.SessionLevel) // if it has gone too, berth chooses
	}
}

func breakPane(c *call) error {
	from, err := c.resolve(c.args.Get('s'), aPane, c.here())
	if err != nil {
		return err
	}
	to, err := c.resolve(c.args.Get('t'), aSlot, c.here())
	if err != nil {
		return err
	}
	id := from.pane.id
	if len(from.window.panes) == 1 {
		err = c.moveTo(from.window, to)
	} else {
		err = c.breakOut(from.pane, to)
	}
	if err != nil {
		return err
	}
	p, err := c.again(id)
	if err == nil && c.args.Has('n') {
		c.keepName(p.window)
		err = c.Actions.Workspace.RenameTab(id, plain.Printable(c.args.Get('n')))
	}
	return errors.Join(err, c.printMade(usualPane, id))
}

func (c *call) breakOut(p *pane, to slot) error {
	claim, err := c.claim(to, "index in use: %d")
	if err != nil {
		return err
	}
	c.moveOnFromPane(p)
	if err := c.Actions.Workspace.BreakOut(p.id); err != nil {
		return err
	}
	if claim.current.active == p { // it no longer leads to that window
		claim.current.active = beside(p.window.panes, p, 1)
	}
	_, err = c.settleIn(claim, p.id)
	return err
}

func swapPane(c *call) error {
	from, to, err := c.sourceAndTarget()
	if err != nil {
		return err
	}
	a, b := from.pane, to.pane
	if c.args.Has('D') {
		a = beside(b.window.panes, b, 1)
	} else if c.args.Has('U') {
		a = beside(b.window.panes, b, -1)
	}
	return c.keepingZoom(b.window, func() error {
		if err := c.Actions.Workspace.SwapPanes(a.id, b.id); err != nil || a == b {
			return err
		}
		// Without -d the target becomes active where it has come to. With it, the active places stay so.
		var active []*pane
		switch exchange := (map[*pane]*pane{a: b, b: a}); {
		case c.args.Has('d') && a.window == b.window:
			if b.window.active == a || b.window.active == b {
				active = []*pane{a}
			}
		case c.args.Has('d'):
			active = []*pane{exchange[a.window.active], exchange[b.window.active]}
		case a.window == b.window:
			active = []*pane{b}
		default:
			active = []*pane{a, b}
		}
		for _, p := range active {
			if p != nil {
				err = errors.Join(err, c.Actions.Workspace.Select(p.id, workspace.PaneLevel))
			}
		}
		return err
	})
}

func rotateWindow(c *call) error {
	at, err := c.target(aWindow)
	if err != nil || len(at.window.panes) == 1 {
		return err
	}
	w, step := at.window, -1
	if c.args.Has('D') {
		step = 1
	}
	return c.keepingZoom(w, func() error {
		if err := c.Actions.Workspace.Rotate(w.active.id, step); err != nil {
			return err
		}
		return c.choose(beside(w.panes, w.active, -step), workspace.PaneLevel) // the active place stays so
	})
}
