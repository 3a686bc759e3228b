package workspace

import (
	"cmp"
	"slices"

	"berth/internal/record"
	"berth/internal/vt"
	"berth/terminals"
)

// closingPane is what is remembered of a pane from when it goes until its runs have ended.
type closingPane struct {
	tab     string
	watched bool
}

func (w *Workspace) observe(event terminals.Event) {
	if event.Terminal == nil {
		return
	}
	var from origin
	if event.Kind == terminals.Opened {
		from = w.originOf(event.Terminal.Spec())
	}
	w.mu.Lock()
	rearranged := w.follow(event, from)
	w.mu.Unlock()
	if rearranged {
		w.settle()
	}
}

// The rest of this file needs mu held.

// follow reports whether a pane came or went. The origin is that of a terminal that opens.
func (w *Workspace) follow(event terminals.Event, from origin) (rearranged bool) {
	id := event.Terminal.ID()
	switch p := w.panes[id]; {
	case event.Kind == terminals.Opened:
		spec := event.Terminal.Spec()
		p = w.add(event.Terminal)
		place := w.placementOf(p)
		place.origin = from
		w.place(p, place)
		if spec.Env.Far == nil {
			w.remember(spec.Dir)
		}
	case event.Kind == terminals.Closed:
		delete(w.closing, id)
		return false
	case p == nil:
		if gone, ok := w.closing[id]; ok && event.Kind == terminals.RunFinished {
			w.reportLastRun(gone, event.Run)
		}
		return false
	case event.Kind == terminals.Closing:
		if event.Err != nil && event.Terminal.Spec().ByPerson {
			w.announce(Alert{Kind: Notice, Text: event.Err.Message})
		}
		if event.Terminal.Swept() {
			w.announce(Alert{Kind: Swept, Tab: cmp.Or(p.label, p.info.Title), Text: id.String()})
		}
		w.closing[id] = closingPane{p.tab.title(), w.watched(p)}
		w.remove(p)
	default:
		p.info = p.terminal.Info()
		w.note(p, event)
		w.updateStatus(p.tab)
		w.refresh()
		return false
	}
	w.changed()
	return true
}

// reportLastRun tells of a run that ended with its terminal, since no tab is left to show that.
func (w *Workspace) reportLastRun(gone closingPane, run record.Run) {
	if !gone.watched {
		w.broadcast(Alert{Kind: RunEnded, Tab: gone.tab, Run: &run})
	}
	if run.State == record.Lost {
		w.announce(Alert{Kind: RunLost, Tab: gone.tab, Run: &run})
	}
}

// watched reports whether a person can see the pane.
func (w *Workspace) watched(p *pane) bool {
	return slices.ContainsFunc(w.clients, func(c *Client) bool { return c.shows(p) && !c.away })
}

// note records what happened in a pane, and tells the clients that should know.
func (w *Workspace) note(p *pane, event terminals.Event) {
	switch event.Kind {
	case terminals.Output:
		p.output = true
	case terminals.RunFinished:
		p.finished = p.finished || event.Run.State != record.Cancelled
		// A program that has reported its result is news for that.
		if !w.watched(p) && (p.info.Status.Source != terminals.FromProgram || !p.info.Status.EndsWhenSeen()) {
			w.broadcast(Alert{Kind: RunEnded, Tab: w.label(p.tab), Run: new(event.Run)})
		}
	case terminals.RunWaiting:
		if !w.watched(p) && p.info.Status.Source != terminals.FromProgram {
			w.broadcast(Alert{Kind: RunWaits, Tab: w.label(p.tab), Run: new(event.Run)})
		}
	case terminals.StatusChanged:
		if p.notifier.reported(event.Status) && !w.watched(p) {
			w.notify(p, Alert{Kind: Reported, Status: event.Status.Status})
		}
	case terminals.ProcessExited:
		p.finished = true
	case terminals.Signalled:
		w.signal(p, event.Screen)
	default:
	}
}

func (w *Workspace) signal(p *pane, event vt.Event) {
	switch event.Kind {
	case vt.Bell:
		w.broadcast(Alert{Kind: Rang})
	case vt.Notification:
		w.notify(p, Alert{Kind: Notified, Title: event.Title, Text: event.Text})
	case vt.Clipboard:
		w.setClipboard(event.Text)
	default:
	}
}
