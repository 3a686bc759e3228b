package terminals

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/plain"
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

// followTask serves the requests to respawn, and passes on the runs that the terminal can no longer take.
func (d *driver) followTask() {
	if len(d.task.Get().requests) > 0 {
		for _, request := range d.task.Change(func(k *task) { k.requests = nil }).requests {
			err := d.respawn(request.Respawn)
			request.started <- respawnAnswer{d.life.Start(), err}
		}
	}
	if d.life.Phase() == lifecycle.Exited || d.holdsProgram() {
		d.passOn(anyRun)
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
		now.exit, now.respawned, now.restored, now.vars = nil, true, nil, vars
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
	d.withdrawUnclaimed()
	d.reset(fate)
	return true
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
