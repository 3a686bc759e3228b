package workspace

import (
	"berth/internal/record"
	"berth/terminals"
)

// Focus takes a client to a terminal. For nil that is the client used last or, if none is
// attached, the next one.
func (w *Workspace) Focus(c *Client, id terminals.ID) error {
	return w.edit(id, func(p *pane) error {
		w.goTo(c, p)
		return nil
	})
}

// goTo needs mu held.
func (w *Workspace) goTo(c *Client, p *pane) {
	if c = w.clientOr(c); c == nil {
		w.visit(p)
	} else {
		c.enter(p)
	}
}

// FocusNew is Focus on a pane that has just been made. A float that was hidden meanwhile stays so.
func (w *Workspace) FocusNew(c *Client, id terminals.ID) error {
	return w.edit(id, func(p *pane) error {
		if p.layer != HiddenFloat {
			w.goTo(c, p)
		}
		return nil
	})
}

// ShowRun is Focus on the terminal that a run starts in. A run that finds a person's program in its
// terminal moves to a fresh one, so the focus waits for that and never enters the program.
func (w *Workspace) ShowRun(c *Client, run *terminals.Run) {
	var shown terminals.ID
	look := func() (next <-chan struct{}) {
		next, now := run.Changed(), run.Record()
		id, queued := terminals.ID(now.Terminal), now.State == record.Queued
		if id != shown && (!now.Started.IsZero() || queued && !w.isBusy(id)) {
			shown = id
			_ = w.Focus(c, id) // if it has closed, the run moves again or fails
		}
		if !queued {
			return nil
		}
		return next
	}
	if next := look(); next != nil {
		go func() {
			for ; next != nil; next = look() {
				<-next
			}
		}()
	}
}

func (w *Workspace) isBusy(id terminals.ID) bool {
	terminal, err := w.manager.Get(id)
	return err == nil && terminal.Info().State == terminals.Busy
}
