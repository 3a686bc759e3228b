package terminals

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/plain"
	"berth/internal/record"
	"berth/terminals/internal/lifecycle"
)

// Respawn says what to start in a terminal. The zero value is what it had, where that started.
type Respawn struct {
	// Command is another program, and Shell asks for a shell instead.
	Command []string
	Shell   bool
	Dir     string
	// Vars are the caller's variables, which replace those that the terminal began with.
	// ExtraVars are added to the Spec's.
	Vars, ExtraVars []string
	// Force ends a shell or program that is still there. Without it, that is an error.
	Force bool
}

type respawnRequest struct {
	Respawn
	// started is given the new start, or the reason why there is none.
	started chan respawnAnswer
}

type respawnAnswer struct {
	start context.Context
	err   error
}

// Respawn starts a new process in the terminal, whose id and scrollback stay. It returns once that
// is ready. If it cannot start, the terminal is Exited.
func (t *Terminal) Respawn(ctx context.Context, how Respawn) error {
	request := respawnRequest{how, make(chan respawnAnswer, 1)}
	t.task.Change(func(k *task) { k.requests = append(slices.Clip(k.requests), request) })
	t.wake()
	select {
	case answer := <-request.started:
		if answer.err != nil {
			return answer.err
		}
		return t.awaitStart(ctx, answer.start)
	case <-t.ctx.Done():
		return noTerminal(t.id.String())
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *Terminal) awaitStart(ctx, start context.Context) error {
	select {
	case <-start.Done():
	case <-t.ctx.Done():
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if cause, failed := context.Cause(start).(*fault.Error); failed { //nolint:errorlint // it is the very cause that was given
		return cause
	}
	return nil
}

// followTask serves the requests to respawn, and passes on the runs that the terminal can no longer take.
func (d *driver) followTask() {
	if k := d.task.Get(); len(k.requests) > 0 {
		for _, request := range d.task.Change(func(k *task) { k.requests = nil }).requests {
			err := d.respawn(request.Respawn)
			request.started <- respawnAnswer{d.life.Start(), err}
		}
	}
	if d.life.Phase() == lifecycle.Exited || d.holdsProgram() {
		for _, r := range d.queue.remove(func(*Run) bool { return true }) {
			if !r.internal() {
				d.manager.move(r, d.Terminal)
			}
		}
	}
}

func (d *driver) respawn(how Respawn) error {
	k, phase := d.task.Get(), d.life.Phase()
	switch {
	case len(how.Command) > 0 || how.Shell:
		k.program, k.argv = len(how.Command) > 0, how.Command
	case k.program && len(k.argv) == 0:
		return errCommandNotSaved(d.id)
	}
	if phase != lifecycle.Exited && phase != lifecycle.Dormant && !how.Force {
		return fault.New(fault.Busy, "%s is still running in terminal %s", cmp.Or(d.task.Get().name(), "a shell"), d.id).
			WithHint("Add --force to end it.")
	}
	vars := how.Vars
	if len(vars) == 0 {
		vars = d.launchVars()
	}
	cause := fault.New(fault.Closed, "terminal %s was respawned", d.id)
	if !d.stopTask(cancelled(cause)) {
		return noTerminal(d.id.String())
	}
	if k.program {
		d.manager.owners.Evict(d.spec.key(), d.Terminal, cause)
	}
	d.task.Change(func(now *task) {
		now.program, now.argv, now.dir, now.extraVars = k.program, k.argv, cmp.Or(how.Dir, k.dir), overlay(k.extraVars, how.ExtraVars...)
		now.exit, now.respawned, now.vars = nil, true, vars
	})
	d.followed.Set(followedVars{values: followedIn(vars)})
	d.queue.setExit(nil)
	d.screen.StartAfresh()
	d.noteRespawn()
	d.life.Move(lifecycle.Resetting, lifecycle.Starting)
	d.save()
	return nil
}

// stopTask makes the terminal Resetting, and ends its processes. A run that they had gets the outcome,
// unless it has one of its own. It reports false if the terminal is closing.
func (d *driver) stopTask(fate outcome) bool {
	for !d.life.Move(d.life.Phase(), lifecycle.Resetting) { // the reader may move it on meanwhile
		if phase := d.life.Phase(); phase == lifecycle.Resetting {
			break
		} else if phase >= lifecycle.Closing {
			return false
		}
	}
	a := d.queue.Get().attempt
	if a != nil && a.stage() < claimed && d.process.Shell().Reached() {
		d.withdraw(a)
	}
	if a = d.queue.Get().attempt; a != nil {
		d.endProcesses()
	}
	if a != nil && a.stage() != over {
		if a.advance(concluding); !d.isFar() {
			if own, known := d.statusOnFile(a); known && own.State != record.Lost {
				fate = own
			}
		}
		d.finish(a.run, a.run.settle(fate))
	}
	d.dropShell()
	return true
}

// processExited deals with a shell or program that has ended by itself.
func (d *driver) processExited(status keeper.Status) {
	k := d.task.Get()
	if !k.program && !k.respawned && !k.staysAfter(status) && d.life.Phase() < lifecycle.Prompted || !k.program && d.restoring() {
		d.shellExited(status)
		return
	}
	if d.task.Change(func(k *task) { k.exit = &status }); d.life.Phase() == lifecycle.Prompted {
		d.becomeReady()
	}
	name := k.name()
	if isShellLine(k.argv) {
		name = cmp.Or(plain.Printable(d.spec.Name), name)
	}
	what := cmp.Or(name, "the shell") + " " + describe(status)
	switch {
	case k.staysAfter(status):
		d.save() // before the keeper forgets the status
		d.stayExited(what, nil)
	case k.program:
		d.manager.rememberExit(d.id, status)
		reason := lifecycle.Replaced
		if wasKilled(status, "") {
			reason = lifecycle.Killed
		}
		d.end(reason, fault.New(fault.Closed, "%s in terminal %s", what, d.id))
	default:
		d.manager.rememberExit(d.id, status)
		d.shellExited(status)
	}
}

// The codes with which a shell reports a command that it cannot run.
const (
	exitCannotStart = 126
	exitNotFound    = 127
)

// failRespawn leaves the terminal Exited, since closing it would cost its scrollback.
func (d *driver) failRespawn(cause *fault.Error) {
	status := keeper.Status{Known: true, Code: exitCannotStart}
	if cause.Code == fault.NoProgram {
		status.Code = exitNotFound
	}
	d.task.Change(func(k *task) { k.exit = cmp.Or(k.exit, &status) })
	d.stayExited(plain.Printable(cause.Message), cause)
}

// stayExited says on the screen what has happened. Those who wait for a start get failure, if there is one.
func (d *driver) stayExited(what string, failure *fault.Error) {
	if !d.stopTask(lost("%s during the run", what)) {
		return
	}
	d.manager.owners.Evict(d.spec.key(), d.Terminal, cmp.Or(failure, fault.New(fault.Closed, "%s in terminal %s", what, d.id)))
	d.screen.Remark("berth: " + what)
	d.life.MoveBecause(lifecycle.Resetting, lifecycle.Exited, failure)
	d.noteExit(what)
	d.saveScreen()
	d.emit(Event{Kind: ProcessExited})
	d.emit(Event{Kind: Changed})
}

// noteInterrupted tells, once, of a program that went down with the machine or the keeper.
func (t *Terminal) noteInterrupted() {
	if k := t.task.Get(); t.life.Phase() == lifecycle.Exited && k.exit == nil {
		t.task.Change(func(k *task) { k.exit = &keeper.Status{} })
		t.screen.Remark("berth: " + cmp.Or(k.name(), "a program") + " was running here, and waits for respawn")
	}
}

// keptExits is far more than the programs that can end between a caller's two requests.
const keptExits = 256

type pastExit struct {
	id     ID
	status keeper.Status
}

func (m *Manager) rememberExit(id ID, status keeper.Status) {
	m.state.Change(func(s *managerState) {
		s.exits = append(slices.Clip(s.exits[max(len(s.exits)-keptExits, 0):]), pastExit{id, status})
	})
}

// AwaitExit returns the exit code of a terminal's program, which may have ended a moment ago.
// It is an error if the terminal is closed first.
func (m *Manager) AwaitExit(ctx context.Context, id ID) (code int, err error) {
	changed := make(chan struct{}, 1)
	defer m.Observe(func(e Event) {
		if e.Terminal != nil && e.Terminal.id == id && (e.Kind == ProcessExited || e.Kind == Closing) {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})()
	for {
		var status *keeper.Status
		t, gone := m.Get(id)
		if gone == nil {
			status = t.task.Get().exit
		}
		for _, past := range m.state.Get().exits {
			if past.id == id {
				status = &past.status
			}
		}
		switch {
		case status != nil && status.Known:
			return status.Code, nil
		case status != nil:
			return 0, fault.New(fault.Lost, "the exit code of the program in terminal %s is not known", id)
		case gone != nil:
			return 0, fault.New(fault.Closed, "terminal %s was closed before its program ended", id)
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}
