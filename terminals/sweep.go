package terminals

import (
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// usage is what the idle sweep goes by.
type usage struct {
	// unseen says that there has been output since the terminal was last watched.
	unseen atomic.Bool

	mu   sync.Mutex
	last time.Time
	// byPerson says that a person opened the terminal or has typed in it.
	byPerson bool
}

// note takes note of a use, and reports whether it is the first by a person.
func (u *usage) note(at time.Time, byPerson bool) (first bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if at.After(u.last) {
		u.last = at
	}
	first, u.byPerson = byPerson && !u.byPerson, byPerson || u.byPerson
	return first
}

func (u *usage) state() (last time.Time, byPerson bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.last, u.byPerson
}

func (t *Terminal) use() {
	t.usage.note(time.Now(), false)
	t.wake()
}

// An occupant is something other than a run from whose end the idle time counts.
type occupant uint8

const (
	nobody occupant = iota
	typedLine
	backgroundJob
)

// sweepable reports whether the terminal is one that the sweep may close, if it is old enough.
func (t *Terminal) sweepable() bool {
	phase := t.life.Phase()
	return (phase == lifecycle.Ready || phase == lifecycle.Dormant) && t.queue.state().empty() && !t.screen.Watched()
}

// sweepIfDue closes the terminal if it has been idle for too long, and otherwise returns when it
// will have been. Each terminal keeps its own time, so no timer ticks while nothing is due.
func (d *driver) sweepIfDue(now time.Time) time.Time {
	if p := d.prompt.State(); p.Position == prompt.InUse {
		d.occupant = typedLine
		return time.Time{} // the next prompt wakes the driver
	} else if d.occupant == typedLine {
		d.occupant = nobody
		d.usage.note(p.Since, false)
	}
	limit := d.manager.settings().IdleTimeout
	last, byPerson := d.usage.state()
	if limit <= 0 || byPerson || !d.sweepable() {
		return time.Time{}
	}
	if due := last.Add(limit); now.Before(due) {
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
	d.usage.note(now, false)
	return now.Add(max(limit, prompt.LookAgain))
}

// reap begins to close the terminal if nothing has used it since the cutoff and it runs no program.
// Tests force their races with looked, which is called between the look and the claim.
func (t *Terminal) reap(cutoff time.Time, looked func()) bool {
	if last, byPerson := t.usage.state(); byPerson || last.After(cutoff) || !t.sweepable() {
		return false
	}
	if _, running := t.Running(); running {
		return false
	}
	looked()
	ending := lifecycle.Ending{Reason: lifecycle.Replaced, Cause: fault.New(fault.Closed, "terminal %s was idle", t.id)}
	return t.endIf(func() bool {
		return t.manager.owners.Claim(t.spec.key(), t, func() bool {
			u := &t.usage
			u.mu.Lock()
			defer u.mu.Unlock()
			return !u.byPerson && !u.last.After(cutoff) && t.sweepable() && t.life.End(ending)
		})
	})
}

// CloseIdle closes what the sweep would if its timeout were idle, in parallel, and returns them.
func (m *Manager) CloseIdle(idle time.Duration) (closed []*Terminal) {
	cutoff, list := time.Now().Add(-idle), m.List()
	reaped := make([]bool, len(list))
	var closing sync.WaitGroup
	for i, t := range list {
		closing.Go(func() {
			if reaped[i] = t.reap(cutoff, func() {}); reaped[i] {
				<-t.closed
			}
		})
	}
	closing.Wait()
	for i, t := range list {
		if reaped[i] {
			closed = append(closed, t)
		}
	}
	return closed
}

// DiskUsage returns the size of the server's files. It holds no lock.
func (m *Manager) DiskUsage() int64 { return m.diskUsage(os.DirFS) }

func (m *Manager) diskUsage(open func(dir string) fs.FS) (total int64) {
	for _, dir := range []string{m.options.Dir, m.privateDir} {
		// Files come and go during the walk, and one that cannot be read counts as nothing.
		_ = fs.WalkDir(open(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if info, err := entry.Info(); err == nil {
					total += info.Size()
				}
			}
			return nil
		})
	}
	return total
}
