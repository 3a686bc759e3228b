package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"berth/internal/plain"
	"berth/internal/tmux/options"
	"berth/internal/workspace"
	"berth/terminals"
)

const usualPane = "#{session_name}:#{window_index}.#{pane_index}"

func windowCommands() []spec {
	return []spec{
		{"new-window", "neww", "abc:de:F:kn:PSt:", "[command ...]", 0, newWindow},
		{"list-windows", "lsw", "aF:f:t:", "", reads, listWindows},
		{"select-window", "selectw", "lnpTt:", "", 0, selectWindow},
		{"next-window", "next", "t:", "", 0, func(c *call) error { return c.stepWindow(aSession, 1) }},
		{"previous-window", "prev", "t:", "", 0, func(c *call) error { return c.stepWindow(aSession, -1) }},
		{"last-window", "last", "t:", "", 0, func(c *call) error { return c.stepWindow(aSession, 0) }},
		{"rename-window", "renamew", "t:", "new-name", 0, renameWindow},
		{"move-window", "movew", "abdkrs:t:", "", 0, moveWindow},
		{"swap-window", "swapw", "ds:t:", "", 0, swapWindow},
		{"kill-window", "killw", "at:", "", 0, killWindow},
	}
}

func newWindow(c *call) error {
	to, err := c.resolve(c.args.Get('t'), aSlot, c.here())
	if err != nil {
		return err
	}
	name := plain.Printable(c.scope(to.session.place()).expand(c.args.Get('n')))
	if c.args.Has('S') && c.args.Has('n') && to.index == noIndex {
		switch same := slices.DeleteFunc(slices.Clone(to.session.windows), func(w *window) bool { return c.windowName(w) != name }); {
		case len(same) > 1:
			return fmt.Errorf("multiple windows named %s", name)
		case len(same) == 1 && c.args.Has('d'):
			return nil
		case len(same) == 1:
			return c.choose(same[0].active, workspace.TabLevel)
		}
	}
	claim, err := c.claim(to, "create window failed: index %d in use")
	if err != nil {
		return err
	}
	spec, err := c.describeTerminal(to.session.place(), 'c')
	if err != nil {
		return err
	}
	id, err := c.spawn(spec, workspace.Placement{Beside: to.session.current.active.id, TabName: name})
	if err != nil {
		return err
	}
	p, err := c.settleIn(claim, id)
	if err != nil {
		return err
	}
	c.keepName(p.window)
	return c.finishMaking(usualPane, id)
}

// keepName stops a window that -n has named from being named after its program.
func (c *call) keepName(w *window) {
	if c.args.Has('n') {
		w.state.Options.Put("automatic-rename", options.Value{Text: "off"})
	}
}

// finishMaking waits for a new pane's process, and says what has been made.
func (c *call) finishMaking(usual string, id terminals.ID) error {
	if err := c.awaitProcess(id); err != nil {
		return err
	}
	return c.printMade(usual, id)
}

func listWindows(c *call) error {
	usual := "#{window_index}: #{window_name}#{window_raw_flags} (#{window_panes} panes) [#{window_width}x#{window_height}] "
	at, err := c.target(aSession)
	if err != nil {
		return err
	}
	sessions := c.world.sessions
	if c.args.Has('a') {
		usual = "#{session_name}:" + usual
	} else {
		sessions, usual = []*session{at.session}, usual+"[layout #{window_layout}] #{window_id}#{?window_active, (active),}"
	}
	for _, s := range sessions {
		for i, w := range s.windows {
			c.printRow(usual, c.scope(w.place()).with("line", strconv.Itoa(i)))
		}
	}
	return nil
}

func selectWindow(c *call) error {
	at, err := c.target(aWindow)
	switch {
	case err != nil:
		return err
	case c.args.Has('n'):
		return c.stepWindow(aWindow, 1)
	case c.args.Has('p'):
		return c.stepWindow(aWindow, -1)
	case c.args.Has('l'), c.args.Has('T') && at.window == at.session.current:
		return c.stepWindow(aWindow, 0)
	}
	return c.choose(at.window.active, workspace.TabLevel)
}

// stepWindow goes to the next window or the previous or, for 0, to the last.
func (c *call) stepWindow(kind wanted, step int) error {
	at, err := c.target(kind)
	if err != nil {
		return err
	}
	w := at.session.last()
	if step != 0 {
		w = beside(at.session.windows, at.session.current, step)
	}
	if w == nil || w == at.session.current {
		return fmt.Errorf("no %s window", []string{"previous", "last", "next"}[step+1])
	}
	return c.choose(w.active, workspace.TabLevel)
}

func renameWindow(c *call) error {
	at, err := c.target(aWindow)
	if err != nil {
		return err
	}
	at.window.state.Options.Put("automatic-rename", options.Value{Text: "off"})
	return c.Actions.Workspace.RenameTab(at.pane.id, plain.Printable(c.scope(at).expand(c.args.Word(0))))
}

func moveWindow(c *call) error {
	from, err := c.resolve(c.args.Get('s'), aWindow, c.here())
	if err != nil {
		return err
	}
	if c.args.Has('r') {
		at, err := c.target(aSession)
		if err == nil {
			at.session.number(c.number("base-index", at), true)
		}
		return err
	}
	to, err := c.resolve(c.args.Get('t'), aSlot, c.here())
	if err != nil {
		return err
	}
	return c.moveTo(from.window, to)
}

func (c *call) moveTo(w *window, to slot) error {
	if to.window == w && to.index == w.index && !c.args.Has('a', 'b') {
		return fmt.Errorf("same index: %d", w.index)
	}
	claim, err := c.claim(to, "index in use: %d")
	if err != nil {
		return err
	}
	if to.session != w.session {
		c.moveOnFrom(w)
	} else if w == w.session.current && c.args.Has('d') {
		claim.current = claim.successor()
		if err := c.Actions.Workspace.Select(claim.current.active.id, workspace.TabLevel); err != nil {
			return err
		}
	}
	w.state.movedAt = w.Used
	_, err = c.settleIn(claim, w.active.id)
	return err
}

func swapWindow(c *call) error {
	from, err := c.source(aWindow)
	if err != nil {
		return err
	}
	to, err := c.target(aWindow)
	if err != nil || from.window == to.window {
		return err
	}
	a, b := from.window, to.window
	if err := c.Actions.Workspace.SwapTabs(a.active.id, b.active.id); err != nil {
		return err
	}
	a.state.Session, a.state.Index, b.state.Session, b.state.Index = b.session.ID, b.index, a.session.ID, a.index
	a.state.movedAt, b.state.movedAt = b.state.movedAt, a.state.movedAt
	// The current index stays so, unless -d asks to go with the source.
	if c.args.Has('d') && a.session != b.session {
		err = c.Actions.Workspace.Select(b.active.id, workspace.TabLevel)
	}
	if c.args.Has('d') {
		err = errors.Join(err, c.Actions.Workspace.Select(a.active.id, workspace.TabLevel))
	}
	return err
}

func killWindow(c *call) error {
	at, err := c.target(aWindow)
	if err != nil {
		return err
	}
	var panes []*pane
	for _, w := range at.session.windows {
		if (w == at.window) != c.args.Has('a') {
			panes = slices.Concat(panes, w.panes, w.shownFloats())
		}
	}
	if !c.args.Has('a') {
		if c.moveOnFrom(at.window); len(at.session.windows) == 1 { // a hidden float would keep the session open
			panes = slices.Concat(at.window.panes, at.window.floats)
		}
	}
	c.kill(panes...)
	return nil
}

// moveOnFrom makes another window current, if this one is and is about to go: the last, else the previous.
func (c *call) moveOnFrom(w *window) {
	if w == w.session.current && len(w.session.windows) > 1 {
		next := cmp.Or(w.session.last(), beside(w.session.windows, w, -1))
		_ = c.Actions.Workspace.Select(next.active.id, workspace.TabLevel) // if it has gone too, berth chooses
	}
}
