package terminals

import (
	"syscall"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
)

// Close ends the terminal's shell and all its processes, and returns when they are gone. Its runs
// are cancelled.
func (t *Terminal) Close() { t.manager.Close(t) }

// Close closes the terminals side by side, and returns when all their processes are gone.
func (m *Manager) Close(terminals ...*Terminal) { m.StartClosing(terminals...)() }

// StartClosing is Close, but returns once the terminals have left the list. wait does the rest.
func (m *Manager) StartClosing(terminals ...*Terminal) (wait func()) {
	for _, t := range terminals {
		t.end(lifecycle.Requested, fault.New(fault.Closed, "terminal %s was closed", t.id))
	}
	return func() {
		for _, t := range terminals {
			<-t.closed
		}
	}
}

// end begins to close the terminal; its driver does the rest. The first ending stands.
func (t *Terminal) end(reason lifecycle.Reason, cause *fault.Error) {
	t.endIf(func() bool { return t.life.End(reason, cause) })
}

// endIf announces the ending, if claim has given the terminal one.
func (t *Terminal) endIf(claim func() bool) (claimed bool) {
	t.step(func() {
		if !t.life.Hold(lifecycle.Closing) {
			return
		}
		defer t.release()
		if claimed = claim(); claimed {
			defer t.cancel()
			m := t.manager
			m.owners.Evict(t.spec.key(), t, t.life.Ending().Cause)
			m.state.Change(func(s *managerState) { delete(s.terminals, t.id) })
			m.emit(t.endEvent(Closing))
		}
	})
	return claimed
}

func (t *Terminal) endEvent(kind EventKind) Event {
	e, ending := Event{Kind: kind, Terminal: t}, t.life.Ending()
	if ending.Reason == lifecycle.Failed && !t.started() {
		e.Err = ending.Cause
	}
	if ending.Reason == lifecycle.Killed {
		e.Killed, e.KeptUntil = true, ending.At.Add(keepKilledFor)
	}
	return e
}

// turnAway deals with a run that was queued in a terminal that is closing.
func (t *Terminal) turnAway(r *Run) {
	switch e := t.life.Ending(); {
	case e.Reason >= lifecycle.Replaced && !r.internal() && r.stopped.Load() == nil:
		t.manager.move(r, t)
	case e.Reason == lifecycle.Failed:
		r.finish(r.settle(failed(e.Cause)))
	default:
		r.finish(r.settle(cancelled(fault.New(e.Cause.Code, "%s before the run started", e.Cause.Message))))
	}
}

// tearDown does the closing. Each run's end is a step of its own, so that a panic there spares the rest.
func (d *driver) tearDown() {
	defer d.manager.working.Done()
	defer close(d.closed)
	d.background.Wait()
	emptyQueue := func() {
		for _, r := range d.dequeue(anyRun) {
			d.step(func() { d.turnAway(r) })
		}
	}
	d.step(func() {
		d.withdrawUnclaimed()
		emptyQueue()
		d.endShell(d.fateOf)
		d.forget()
		d.screen.Repaint()
		// A request that had the terminal in hand may still bring a run.
		for emptyQueue(); !d.life.Move(lifecycle.Closing, lifecycle.Closed); emptyQueue() {
			<-d.woken
		}
		d.screen.Use(vt.Emulator.DropPictures)
		d.manager.emit(d.endEvent(Closed))
	})
}

// sshFailure is the code with which ssh reports a failure of its own.
const sshFailure = 255

// fateOf is the outcome of a run that was active when its terminal closed.
func (d *driver) fateOf(run cutShort) outcome {
	e, status, kind := d.life.Ending(), d.exit, d.prompt.State().Kind.Language()
	switch {
	case e.Reason == lifecycle.Suspended:
		return lost("the server was shut down during the run")
	case e.Reason == lifecycle.Requested:
		return cancelled(e.Cause)
	case status == nil:
		return lost("%s during the run", e.Cause.Message)
	}
	// A line can end its shell, by exec or by an exit that berth could not catch, and the shell's
	// status is then the line's. Of the signals, only Ctrl-C is sure not to have been aimed at the shell.
	ownStatus := run.startedLine && status.Known && (status.Signal == 0 || status.Signal == syscall.SIGINT)
	// An interactive zsh or fish may answer a signal by exiting with 0 or 1.
	ownStatus = ownStatus && (!run.shellLeft && !d.isFar() || status.Code > 1 || kind != shell.Zsh && kind != shell.Fish)
	if far := d.spec.Env.Far; far != nil {
		// A wrapper that loses its connection may exit with any code, 0 included.
		ownStatus = ownStatus && far.SSH != "" && status.Code != sshFailure
		if !ownStatus {
			return lost("the connection to %s ended during the run", plain.Printable(d.spec.Env.ID))
		}
	}
	if ownStatus {
		return outcome{State: record.Done, Code: status.Code}
	}
	return lost("%s during the run", e.Cause.Message)
}
