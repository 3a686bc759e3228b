package terminals

import (
	"errors"
	"os"
	"strconv"
	"sync"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/internal/shell"
)

const (
	// hangUpGrace is how long processes have between the hang-up and the kill.
	hangUpGrace = 2 * time.Second
	// drainPatience bounds the wait for a pty's last output, which an escaped process can keep open.
	drainPatience = time.Second
)

// An ending is why a terminal closes, and so what becomes of its runs.
type ending struct {
	cause *fault.Error
	// moveQueue sends the queued runs to a replacement.
	moveQueue bool
	// deliberate says that someone asked for it, so that the runs are cancelled rather than failed.
	deliberate bool
	// keep leaves the terminal's files for the next server to restore.
	keep bool
	// killed says that the shell was ended from outside.
	killed bool
}

// Close ends the terminal's shell and all its processes, and returns when they are gone. Its runs
// are cancelled.
func (t *Terminal) Close() { t.manager.Close(t) }

// Close closes the terminals side by side, and returns when all their processes are gone.
func (m *Manager) Close(terminals ...*Terminal) {
	m.gate.do(func() {
		for _, t := range terminals {
			t.end(ending{cause: fault.New(fault.Closed, "terminal %s was closed", t.id), deliberate: true})
		}
	})
	for _, t := range terminals {
		<-t.closed
	}
}

// end begins to close the terminal; its driver does the rest. The first ending stands.
func (t *Terminal) end(e ending) {
	t.mu.Lock()
	first := t.claimEnding(e)
	t.mu.Unlock()
	if first {
		t.announceEnding()
	}
}

// claimEnding is called under the lock.
func (t *Terminal) claimEnding(e ending) bool {
	if t.ending != nil {
		return false
	}
	t.ending = &e
	return true
}

func (t *Terminal) announceEnding() {
	m := t.manager
	m.owners.Evict(t.spec.key(), t, t.ending.cause)
	m.mu.Lock()
	delete(m.terminals, t.id)
	m.mu.Unlock()
	m.emit(t.endEvent(Closing))
	t.endLife()
}

func (t *Terminal) endEvent(kind EventKind) Event {
	event := Event{Kind: kind, Terminal: t, Killed: t.ending.killed}
	if !isClosed(t.ready) && !t.ending.deliberate && !t.ending.moveQueue {
		event.Err = t.ending.cause
	}
	return event
}

// refuse ends a terminal that was never started.
func (t *Terminal) refuse(cause *fault.Error) {
	t.mu.Lock()
	t.claimEnding(ending{cause: cause, deliberate: true})
	t.mu.Unlock()
	t.manager.owners.Evict(t.spec.key(), t, cause)
	t.endLife()
	close(t.closed)
}

// turnAway deals with a run that was queued in a terminal that is closing.
func (t *Terminal) turnAway(r *Run) {
	t.manager.gate.enter()
	defer t.manager.gate.leave()
	<-t.life.Done()
	switch e := t.ending; {
	case r.errand:
	case r.stopped.Load() != nil:
		r.finish(*r.stopped.Load())
	case e.moveQueue:
		t.manager.move(r, t)
	case e.deliberate:
		r.finish(cancelled(fault.New(e.cause.Code, "%s before the run started", e.cause.Message)))
	default:
		r.finish(failed(e.cause)())
	}
}

// tearDown closes the terminal. status is set if that is because its shell has exited.
func (d *driver) tearDown(status *keeper.Status) {
	defer d.manager.working.Done()
	defer close(d.closed)
	d.manager.gate.enter()
	defer d.manager.gate.leave()
	<-d.life.Done()
	d.manager.gate.leave() // a launch that is under way must be able to finish
	d.launching.Wait()
	d.manager.gate.enter()

	d.mu.Lock()
	link, active := d.link, d.active
	unclaimed := active != nil && active.phase < begun
	d.mu.Unlock()
	if unclaimed && link.machine != nil {
		d.withdraw(active, false)
	}
	for _, r := range d.dequeue(func(*Run) bool { return true }) {
		d.turnAway(r)
	}
	if link != nil {
		d.endProcesses(link, active)
	}
	d.mu.Lock()
	active, d.active = d.active, nil
	d.saver.stop()
	d.mu.Unlock()
	if active != nil {
		d.finish(active, active.run.settle(d.fateOf(active, status)))
	}
	if link != nil {
		link.Release()
	}
	_ = os.RemoveAll(d.privateDir()) // what stays goes with the server's folder
	d.forget()
	d.notify()
	d.manager.emit(d.endEvent(Closed))
}

// endProcesses returns once every process is gone and all their output has been read.
func (d *driver) endProcesses(link *link, active *attempt) {
	if active != nil {
		active.run.relax()
	}
	if d.isFar() && link.machine != nil {
		_ = link.machine.Close() // it ends the processes over there, unless the connection has dropped
	}
	proc.EndTree(link.PID, hangUpGrace)
	if active != nil {
		active.run.relax()
	}
	select {
	case <-link.drained:
	case <-time.After(drainPatience):
		if active != nil {
			active.run.update(func(run *record.Run) { run.Truncated = true })
		}
	}
	_ = link.Pty.Close()
}

// endingFor explains a shell that has exited by itself.
func (d *driver) endingFor(status keeper.Status) ending {
	d.mu.Lock()
	link, kind := d.link, d.prompt.kind
	d.mu.Unlock()
	if isClosed(d.ready) {
		cause := fault.New(fault.Closed, "the shell of terminal %s %s", d.id, describe(status))
		return ending{cause: cause, moveQueue: true, killed: wasKilled(status, kind)}
	}
	select {
	case <-link.drained: // its last words are on the screen, and a Fail mark has been heard
	case <-time.After(drainPatience):
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.isFar() {
		return ending{cause: fault.New(fault.BadEnvironment, "cannot reach %s%s", plain.Printable(d.spec.Env.ID), d.lastWords())}
	}
	return ending{cause: fault.New(fault.BadShell, "%s %s before its first prompt%s", plain.Printable(d.program.path), describe(status), d.lastWords())}
}

func describe(status keeper.Status) string {
	switch {
	case !status.Known:
		return "ended"
	case status.Signal != 0:
		return "was ended by a signal (" + status.Signal.String() + ")"
	}
	return "exited with code " + strconv.Itoa(status.Code)
}

// sshFailure is the code with which ssh reports a failure of its own.
const sshFailure = 255

// fateOf is the outcome of a run that was active when its terminal closed.
func (d *driver) fateOf(a *attempt, status *keeper.Status) outcome {
	var onFile outcome
	known := false
	if !d.isFar() {
		onFile, known = d.statusOnFile(a)
	}
	switch e := d.ending; {
	case known && onFile.state != record.Lost:
		return onFile
	case e.keep:
		return lost("the server was shut down during the run")
	case e.deliberate:
		return cancelled(e.cause)
	case status == nil:
		return lost("%s during the run", e.cause.Message)
	}
	// A line can end its shell, by exec or by an exit that berth could not catch, and the shell's
	// status is then the line's. Of the signals, only Ctrl-C is sure not to have been aimed at the shell.
	own := a.phase == started && len(a.run.request.Argv) == 0 && status.Known && (status.Signal == 0 || status.Signal == syscall.SIGINT)
	// An interactive zsh or fish may answer a signal by exiting with 0 or 1.
	own = own && (!known && !d.isFar() || status.Code > 1 || d.prompt.kind != shell.Zsh && d.prompt.kind != shell.Fish)
	if far := d.spec.Env.Far; far != nil {
		// A wrapper that loses its connection may exit with any code, 0 included.
		own = own && far.SSH != "" && status.Code != sshFailure
		if !own {
			return lost("the connection to %s ended during the run", plain.Printable(d.spec.Env.ID))
		}
	}
	if own {
		return outcome{state: record.Done, code: status.Code}
	}
	return lost("%s during the run", d.ending.cause.Message)
}

// Shutdown closes every terminal and returns when all their processes are gone. With keep, it
// saves them first, for the next server to restore.
func (m *Manager) Shutdown(keep bool) {
	m.mu.Lock()
	m.stopping, m.keeping = true, keep
	departed := m.departed
	m.departed = nil
	m.mu.Unlock()
	m.Resume()
	for id, timer := range departed {
		if timer.Stop(); !keep {
			m.removeFiles(id)
		}
	}
	var saving sync.WaitGroup
	for _, t := range m.List() {
		saving.Go(func() {
			if keep {
				m.saved(t.saveScreen())
			}
			t.end(ending{cause: fault.New(fault.Stopping, "the server was stopped"), deliberate: true, keep: keep})
		})
	}
	saving.Wait()
	m.owners.Close()
	m.working.Wait()
	m.saved(errors.Join(m.records.Close(), m.terminalIDs.Close(), m.runIDs.Close()))
	_ = os.RemoveAll(m.privateDir())
}
