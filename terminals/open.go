package terminals

import (
	"context"
	"errors"
	"time"

	"berth/cache"
	"berth/internal/fault"
	"berth/internal/limits"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
)

// Opening is a hold on a key's owner, which may still be starting.
type Opening struct {
	Terminal *Terminal
	// Created is true for the one request that made the terminal.
	Created bool

	lease *cache.Lease[*Terminal]
}

// Open returns the owner of the spec's key at once, creating it if there is none or fresh is set.
// The caller must release the result.
func (m *Manager) Open(spec Spec, fresh bool) (*Opening, error) {
	lease, err := m.acquire(spec, wanted{fresh: fresh})
	if err != nil {
		return nil, err
	}
	return &Opening{Terminal: lease.Value(), Created: lease.Created(), lease: lease}, nil
}

// Wait returns once the terminal is ready. If it takes longer than the start timeout, the terminal
// stays open and goes on starting.
func (o *Opening) Wait(ctx context.Context) error {
	t := o.Terminal
	if limit := t.manager.settings().StartTimeout; limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, limit, t.notReady(limit))
		defer cancel()
	}
	if err := o.lease.Wait(ctx); errors.Is(err, cache.ErrClosed) {
		return errStopping()
	} else if err != nil {
		return err
	}
	return t.awaitReady(ctx) // a restored terminal is cached before its shell starts
}

// Release ends the hold. The terminal's idle time counts from here.
func (o *Opening) Release() {
	o.Terminal.use(time.Now(), false)
	o.lease.Release()
}

// wanted says which owner will do for a request.
type wanted struct {
	// fresh accepts no existing terminal, and not accepts any but that one.
	fresh bool
	not   *Terminal
	// forRuns accepts only a shell that berth has an integration for.
	forRuns bool
}

// acquire leases the owner of the spec's key, and publishes a new terminal if there is none that will do.
func (m *Manager) acquire(spec Spec, want wanted) (*cache.Lease[*Terminal], error) {
	key := spec.key()
	spec.Command = nil
	for {
		old, owned := m.owners.Owner(key)
		if owned && (want.forRuns && !old.runnable() || !old.spec.Env.Far.Equal(spec.Env.Far)) {
			want.not = old
		}
		// A request that is going to create a terminal is checked first, so that a bad one starts nothing.
		program, err := m.checkNew(spec, want.forRuns)
		if err != nil && (!owned || want.fresh || old == want.not) {
			return nil, err
		}
		var formerOwner ID
		if owned {
			formerOwner = old.lastWorkingOwner()
		}
		create := func() (*Terminal, cache.Init) {
			t := m.newTerminal(ID(m.terminalIDs.Next()), spec, program)
			t.formerOwner = formerOwner
			return t, t.awaitReady
		}
		var lease *cache.Lease[*Terminal]
		if want.fresh {
			lease, err = m.owners.Renew(key, create)
		} else {
			lease, err = m.owners.Replace(key, want.not, create)
		}
		if err != nil {
			return nil, errStopping()
		}
		t := lease.Value()
		if lease.Created() {
			if !m.publish(t) {
				return nil, errStopping()
			} else if owned {
				t.emit(Event{Kind: OwnerChanged})
				old.emit(Event{Kind: Changed})
				t.step(old.save)
			}
			return lease, nil
		}
		if !want.forRuns || t.runnable() {
			t.handOut(spec)
			return lease, nil
		}
		lease.Release()
	}
}

// lastWorkingOwner passes over an owner that may yet fail to start.
func (t *Terminal) lastWorkingOwner() ID {
	if t.started() || t.wasRestored() {
		return t.id
	}
	return t.formerOwner
}

// giveKeyBack is for a terminal that cannot start. The one that it took the key from may be all
// that a server without descriptors or disk space can run anything in.
func (t *Terminal) giveKeyBack() {
	m := t.manager
	former, err := m.Get(t.formerOwner)
	if err != nil {
		return
	}
	lease, err := m.owners.Replace(t.spec.key(), t, func() (*Terminal, cache.Init) {
		return former, func(context.Context) error { return nil }
	})
	if err != nil {
		return
	}
	defer lease.Release()
	if cause := former.life.Ending().Cause; cause != nil {
		m.owners.Evict(t.spec.key(), former, cause) // its own eviction may have come too early
	} else if lease.Created() {
		former.emit(Event{Kind: OwnerChanged})
		former.step(former.save)
	}
}

// checkNew returns the shell for a new terminal, or why there can be none.
func (m *Manager) checkNew(spec Spec, forRuns bool) (shellProgram, error) {
	program, err := chooseShell(m.settings(), spec, forRuns)
	if err == nil && locked.Read(&m.state, func(s *managerState) int { return len(s.terminals) }) >= maxTerminals {
		err = fault.New(fault.Limit, "%d terminals are open, which is the limit", maxTerminals).
			WithHint("Run 'berth close --idle 5m' to close those that are not in use.")
	}
	return program, err
}

// Spawn starts a terminal that has a key but is never its owner.
func (m *Manager) Spawn(spec Spec) (*Terminal, error) {
	program, err := m.checkNew(spec, false)
	if err != nil {
		return nil, err
	}
	t := m.newTerminal(ID(m.terminalIDs.Next()), spec, program)
	if !m.publish(t) {
		return nil, errStopping()
	}
	return t, nil
}

// publish makes a new terminal known and starts it. It is the creator's work, outside the cache's lock.
func (m *Manager) publish(t *Terminal) (added bool) {
	t.step(func() {
		m.saved(m.terminalIDs.Flush())
		if added = m.add(t); !added {
			t.life.End(lifecycle.Requested, errStopping())
			m.owners.Evict(t.spec.key(), t, errStopping())
			t.cancel()
			close(t.closed)
			return
		}
		defer func() {
			t.life.Move(lifecycle.Created, lifecycle.Starting)
			go t.drive()
		}()
		t.save()
		m.emit(Event{Kind: Opened, Terminal: t, Place: t.spec.Place})
	})
	return added
}

func (m *Manager) add(t *Terminal) bool {
	return m.state.Change(func(s *managerState) {
		if s.shutdown.Cause == nil {
			s.terminals[t.id] = t
			m.working.Add(1)
		}
	}).shutdown.Cause == nil
}

func (t *Terminal) notReady(waited time.Duration) *fault.Error {
	return fault.New(fault.NotReady, "terminal %s has shown no prompt after %s; a start-up file may be waiting for an answer", t.id, waited).
		WithHint("Run 'berth attach %s' to see it.", t.id)
}

// handOut notes that a request has been given this existing terminal, once that has been announced.
func (t *Terminal) handOut(spec Spec) {
	if t.life.Hold(lifecycle.Closed) {
		defer t.release()
	}
	if spec.Keep && !t.usage.Change(func(u *usage) { u.kept = true }).kept {
		t.step(t.save)
	}
	t.use(time.Now(), spec.ByPerson)
	t.startIfDormant(spec.Vars)
	if spec.Size != (vt.Size{}) && !t.screen.Watched() {
		t.Resize(spec.Size)
	}
}

// Warnings returns what the caller should know about the terminal's start, once that is ready.
func (o *Opening) Warnings() []string {
	t := o.Terminal
	warnings := t.process.TakeWarnings()
	if short := t.process.Limits.Get().Shortfall(limits.In(t.spec.Vars)); short != "" && o.Created {
		warnings = append(warnings, t.lacks(short))
	}
	return warnings
}
