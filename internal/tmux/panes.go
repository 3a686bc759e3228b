package tmux

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"berth/internal/layout"
	"berth/internal/plain"
	"berth/internal/store"
	"berth/internal/tmux/options"
	"berth/internal/workspace"
	"berth/terminals"
)

func paneCommands() []spec {
	return []spec{
		{"split-window", "splitw", "bc:de:fF:hl:p:Pt:vZ", "[command ...]", 0, splitWindow},
		{"list-panes", "lsp", "aF:f:st:", "", reads, listPanes},
		{"select-pane", "selectp", "DLlMmP:RT:t:UZ", "", 0, selectPane},
		{"last-pane", "lastp", "t:Z", "", 0, func(c *call) error { return c.lastPane(aWindow) }},
		{"kill-pane", "killp", "at:", "", 0, killPane},
		{"respawn-pane", "respawnp", "c:e:kt:", "[command ...]", 0, respawnPane},
		{"display-popup", "popup", "Bb:Cc:d:e:Eh:s:S:t:T:w:x:y:", "[command ...]", 0, displayPopup},
	}
}

// cutOf reads how -h, -b, -f, -l and -p divide a pane, with tmux's rounding.
func (c *call) cutOf(p *pane) (layout.Cut, error) {
	cut := layout.Cut{Axis: layout.Rows, Before: c.args.Has('b'), WholeEdge: c.args.Has('f')}
	area := p.window.Area
	if !cut.WholeEdge {
		area = p.window.layout().Find(uint64(p.id))
	}
	whole := area.H
	if c.args.Has('h') {
		cut.Axis, whole = layout.Columns, area.W
	}
	size, err := (whole-1)/2, error(nil)
	if cut.Before {
		size = whole - 1 - size
	}
	if c.args.Has('l') {
		size, err = lengthIn(c.scope(p.place()).expand(c.args.Get('l')), "size", whole)
	} else if c.args.Has('p') {
		size, err = lengthIn(c.args.Get('p')+"%", "size", whole)
	}
	cut.Size.Cells = max(min(size, whole-1-layout.SmallestPane), layout.SmallestPane)
	return cut, err
}

func splitWindow(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	if len(c.args.Words) == 1 && c.args.Word(0) == "" {
		return refusal("command split-window: a pane needs a shell or a command")
	}
	cut, err := c.cutOf(at.pane)
	if err != nil {
		return err
	}
	spec, err := c.describeTerminal(at, 'c')
	if err != nil {
		return err
	}
	id, err := c.spawn(spec, workspace.Placement{Beside: at.pane.id, Cut: &cut})
	if _, refused := errors.AsType[workspace.Refusal](err); refused {
		return errors.New("no space for new pane")
	} else if err != nil {
		return err
	}
	active := at.window.active
	if !c.args.Has('d') {
		if active, err = c.again(id); err == nil {
			err = c.choose(active, workspace.PaneLevel)
		}
	}
	if err == nil && c.args.Has('Z') {
		err = c.Actions.Workspace.Zoom(active.id)
	}
	return errors.Join(err, c.finishMaking(usualPane, id))
}

func listPanes(c *call) error {
	usual := "#{pane_index}: [#{pane_width}x#{pane_height}] [history #{history_size}/#{history_limit}, #{history_bytes} bytes] " +
		"#{pane_id}#{?pane_active, (active),}#{?pane_dead, (dead),}"
	at, err := c.target(aWindow)
	if err != nil {
		return err
	}
	windows := []*window{at.window}
	if c.args.Has('a') {
		windows, usual = slices.Collect(c.world.windows()), "#{session_name}:#{window_index}."+usual
	} else if c.args.Has('s') {
		windows, usual = at.session.windows, "#{window_index}."+usual
	}
	for _, w := range windows {
		for i, p := range w.panes {
			c.printRow(usual, c.scope(p.place()).with("line", strconv.Itoa(i)))
		}
	}
	return nil
}

func selectPane(c *call) error {
	at, err := c.target(aPane)
	switch {
	case err != nil:
		return err
	case c.args.Has('l'):
		return c.lastPane(aPane)
	case c.args.Has('M'), c.args.Has('m') && c.state.Marked == at.pane.id:
		c.state.Marked = 0
		return nil
	case c.args.Has('m'):
		c.state.Marked = at.pane.id
		return nil
	case c.args.Has('P'):
		at.pane.state.Options.Put("window-style", options.Value{Text: store.Text(c.args.Get('P'))})
	}
	p := at.pane
	if d, given := c.direction(); given {
		if p = c.toward(p, d); p == nil {
			return nil // there is no pane that way
		}
	}
	if c.args.Has('T') {
		return c.Actions.Workspace.RenamePane(p.id, plain.Printable(c.scope(at).expand(c.args.Get('T'))))
	}
	return c.keepingZoom(p.window, func() error { return c.choose(p, workspace.PaneLevel) })
}

// keepingZoom makes a change that ends a zoom and, if -Z asks, zooms the active pane again.
func (c *call) keepingZoom(w *window, change func() error) error {
	if err := change(); err != nil || !w.Zoomed || !c.args.Has('Z') {
		return err
	}
	if now := c.look().window(w.ID); now != nil && !now.Zoomed {
		return c.Actions.Workspace.Zoom(now.active.id)
	}
	return nil
}

func (c *call) lastPane(kind wanted) error {
	at, err := c.target(kind)
	if err != nil {
		return err
	}
	w, last := at.window, at.window.last()
	if len(w.panes) == 2 {
		last = beside(w.panes, w.active, 1)
	}
	if last == nil {
		return errors.New("no last pane")
	}
	return c.keepingZoom(w, func() error { return c.choose(last, workspace.PaneLevel) })
}

func killPane(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	if c.args.Has('a') {
		c.kill(slices.DeleteFunc(slices.Clone(at.window.panes), func(p *pane) bool { return p == at.pane })...)
		return nil
	}
	c.moveOnFromPane(at.pane)
	c.kill(at.pane)
	return nil
}

// moveOnFromPane ends the zoom of a pane's window, and makes another pane active if this one is and
// is about to go: the last, else the one before, else the one after.
func (c *call) moveOnFromPane(p *pane) {
	w := p.window
	if w.Zoomed {
		_ = c.Actions.Workspace.Zoom(p.id) // whatever has closed meanwhile needs no care
	}
	switch i := slices.Index(w.panes, p); {
	case len(w.panes) == 1:
		c.moveOnFrom(w)
	case p == w.active:
		_ = c.Actions.Workspace.Select(cmp.Or(w.last(), w.panes[max(i-1, 1-i)]).id, workspace.PaneLevel)
	}
}

func respawnPane(c *call) error {
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	if !at.pane.dead() && !c.args.Has('k') {
		return fmt.Errorf("respawn pane failed: pane %s still active", c.scope(at).expand(usualPane))
	}
	how := terminals.Respawn{Vars: c.variablesFor(at.session), ExtraVars: c.extraVariables(at.session), Force: true}
	if len(c.args.Words) > 0 {
		how.Command = c.commandFor(at, c.args.Words)
	}
	if c.args.Has('c') {
		how.Dir = c.startDir(at, 'c')
	}
	c.adopt(at.pane.id)
	at.pane.Terminal.SetStay(terminals.StayAlways)
	if c.unlocked(func() { err = at.pane.Terminal.Respawn(c.ctx, how) }); err != nil {
		at.pane.state.starting = false
		return err
	}
	return c.awaitProcess(at.pane.id)
}
