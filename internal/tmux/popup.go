package tmux

import (
	"slices"

	"berth/internal/layout"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/terminals"
)

// displayPopup lays a pane over a client's tab, and waits until it has gone. It has berth's frame and colours.
func displayPopup(c *call) error {
	who, err := c.client('c')
	if err != nil {
		return err
	}
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	over := who.window
	if c.args.Has('C') {
		c.kill(slices.DeleteFunc(slices.Clone(over.floats), func(p *pane) bool { return p.Layer != workspace.Popup })...)
		return nil
	}
	box, err := c.boxOver(over)
	if err != nil {
		return err
	}
	spec, err := c.describeTerminal(at, 'd')
	if err != nil {
		return err
	}
	spec.Stay = []terminals.Stay{terminals.StayAlways, terminals.StayNever, terminals.StayOnFailure}[min(len(c.args.All('E')), 2)]
	t, err := c.Actions.Workspace.Spawn(spec, workspace.Placement{Beside: over.active.id, Layer: workspace.Popup, Box: box})
	if err != nil {
		return err
	}
	// It may have ended already, which is no failure.
	_ = c.Actions.Workspace.RenamePane(t.ID(), plain.Printable(c.scope(at).expand(c.args.Get('T'))))
	if who.attached != nil {
		_ = c.Actions.Workspace.Focus(who.attached, t.ID())
	}
	c.unlocked(func() {
		select {
		case <-t.Closed():
		case <-c.ctx.Done():
			t.Close()
		}
	})
	code, known := t.ExitCode()
	if c.result.Code = code; !known {
		c.result.Code = exitHungUp
	}
	return nil
}

// exitHungUp is what tmux gives for a popup that was closed while its program ran.
const exitHungUp = 129

// boxOver reads -w, -h, -x and -y. Without a border tmux's size is the program's, and berth adds its frame.
func (c *call) boxOver(w *window) (box layout.Box, _ error) {
	width, err := lengthIn(c.args.GetOr('w', "50%"), "width", w.Area.W)
	if err != nil {
		return box, err
	}
	height, err := lengthIn(c.args.GetOr('h', "50%"), "height", w.Area.H)
	if err != nil {
		return box, err
	}
	if c.args.Has('B') || c.args.Get('b') == "none" {
		width, height = width+2, height+2
	}
	width, height = min(max(width, 1), w.Area.W), min(max(height, 1), w.Area.H)
	box.W, box.H = layout.Length{Cells: width}, layout.Length{Cells: height}
	// -x is the left edge and -y the bottom one. R is the right, P the pane's corner, and S or W the status line.
	pane := w.active.Area
	for _, side := range []struct {
		flag        byte
		start       **layout.Length
		named       map[string]int
		less, limit int
	}{
		{'x', &box.X, map[string]int{"R": w.Area.W, "P": pane.X, "W": 0}, 0, w.Area.W - width},
		{'y', &box.Y, map[string]int{"P": pane.Y + pane.H, "S": w.Area.H, "W": w.Area.H}, height, w.Area.H - height},
	} {
		word := c.scope(w.place()).expand(c.args.GetOr(side.flag, "C"))
		at, known := side.named[word]
		if !known && word != "C" {
			if at, err = numberIn(word, "position", 0, anySize); err != nil {
				return box, refusal("command display-popup: -%c %s is not built", side.flag, word)
			}
		}
		if word != "C" {
			*side.start = &layout.Length{Cells: min(max(at-side.less, 0), side.limit)}
		}
	}
	return box, nil
}
