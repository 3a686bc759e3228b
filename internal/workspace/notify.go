package workspace

import (
	"time"

	"berth/internal/vt"
	"berth/terminals"
)

const (
	// A pane may cause notifyBurst notifications at once, and then one in each notifyEvery.
	notifyBurst = 5
	notifyEvery = 5 * time.Second
	// sameNews is how close together a status and another notification are taken to say the same.
	sameNews = 2 * time.Second
)

// A notifier decides which of a pane's alerts are worth a notification.
type notifier struct {
	// state is the program's, as it last reported it.
	state vt.State
	// last was let through at lastAt. The allowance is whole again at refilled.
	last             Alert
	lastAt, refilled time.Time
}

// reported takes each new status, and says whether a program has just come to need a person.
func (n *notifier) reported(status terminals.Status) bool {
	before := n.state
	if n.state = status.State; status.Source != terminals.FromProgram {
		n.state = vt.NoState
	}
	return n.state != before && n.state >= vt.Done
}

// allows leaves out repeats, and all but the start of a storm.
func (n *notifier) allows(alert Alert, now time.Time) bool {
	switch since := now.Sub(n.lastAt); {
	case alert == n.last && since < notifyEvery:
	case (alert.Kind == Reported) != (n.last.Kind == Reported) && since < sameNews:
	case n.refilled.Sub(now) > (notifyBurst-1)*notifyEvery:
	default:
		if n.refilled.Before(now) {
			n.refilled = now
		}
		n.last, n.lastAt, n.refilled = alert, now, n.refilled.Add(notifyEvery)
		return true
	}
	return false
}

// The rest of this file needs mu held.

func (w *Workspace) notify(p *pane, alert Alert) {
	if alert.Tab = w.label(p.tab); p.notifier.allows(alert, time.Now()) {
		w.broadcast(alert)
	}
}

// label names a tab for someone who may be in another session.
func (w *Workspace) label(t *tab) string {
	if len(w.sessions) > 1 && t.session.name != t.title() {
		return t.session.name + ":" + t.title()
	}
	return t.title()
}
