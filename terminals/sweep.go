package terminals

import (
	"slices"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
	"berth/terminals/internal/prompt"
)

// usage is how a terminal has been used and watched. The idle sweep goes by last, byPerson and kept.
type usage struct {
	last time.Time
	// byPerson says that a person opened the terminal or has typed in it.
	byPerson bool
	// interruptedAt is when Ctrl-C was last pressed in it.
	interruptedAt time.Time
	// kept says that a caller has exempted it.
	kept bool
	// unseen says that there has been output since the terminal was last watched.
	unseen bool
	pace   pace
}

// use starts the idle time again, and reports whether this is the first use by a person.
func (t *Terminal) use(at time.Time, byPerson bool) (first bool) {
	return !t.usage.Change(func(u *usage) {
		if u.byPerson = u.byPerson || byPerson; at.After(u.last) {
			u.last = at
		}
	}).byPerson && byPerson
}

// An occupant is something other than a run from whose end the idle time counts.
type occupant uint8

const (
	nobody occupant = iota
	typedLine
	backgroundJob
)

// sweepable reports whether the sweep may close the terminal, if it was last used before the cutoff.
func (t *Terminal) sweepable(u usage, cutoff time.Time) bool {
	phase := t.life.Phase()
	return !u.byPerson && !u.kept && !u.last.After(cutoff) && (phase == lifecycle.Ready || phase == lifecycle.Dormant) && t.queue.Get().empty() && !t.screen.Watched()
}

// sweepIfDue closes the terminal if it has been idle for too long, and otherwise returns when it
// will have been. Each terminal keeps its own time, so no timer ticks while nothing is due.
func (d *driver) sweepIfDue(now time.Time) time.Time {
	if p := d.prompt.State(); p.Position == prompt.InUse {
		d.occupant = typedLine
		return time.Time{} // the next prompt wakes the driver
	} else if d.occupant == typedLine {
		d.occupant = nobody
		d.use(p.Since, false)
	}
	limit, u := d.manager.settings().IdleTimeout, d.usage.Get()
	if limit <= 0 || !d.sweepable(u, u.last) {
		return time.Time{}
	}
	if due := u.last.Add(limit); now.Before(due) {
		return due
	}
	// Nothing tells when a program in the background ends, so it counts until the look after.
	if _, running := d.Running(); running {
		d.occupant = backgroundJob
	} else if d.occupant == backgroundJob {
		d.occupant = nobody
	} else if d.reap(now.Add(-limit), func() {}) {
		return time.Time{}
	}
	d.use(now, false)
	return now.Add(max(limit, prompt.LookAgain))
}

// reap begins to close the terminal if nothing has used it since the cutoff and it runs no program.
// Tests force their races with looked, which is called between the look and the claim.
func (t *Terminal) reap(cutoff time.Time, looked func()) bool {
	if !t.sweepable(t.usage.Get(), cutoff) {
		return false
	}
	if _, running := t.Running(); running {
		return false
	}
	looked()
	cause := fault.New(fault.Closed, "terminal %s was idle", t.id)
	return t.endIf(func() bool {
		return t.manager.owners.Claim(t.spec.key(), t, func() bool {
			return locked.Read(&t.usage, func(u *usage) bool { return t.sweepable(*u, cutoff) && t.life.End(lifecycle.Swept, cause) })
		})
	})
}

// Swept reports whether the terminal has been closed for being idle.
func (t *Terminal) Swept() bool { return t.life.Ending().Reason == lifecycle.Swept }

// CloseIdle closes what the sweep would if its timeout were idle, in parallel, and returns them.
func (m *Manager) CloseIdle(idle time.Duration) (closed []*Terminal) {
	cutoff := time.Now().Add(-idle)
	closed = slices.DeleteFunc(m.List(), func(t *Terminal) bool { return !t.reap(cutoff, func() {}) })
	for _, t := range closed {
		<-t.closed
	}
	return closed
}
