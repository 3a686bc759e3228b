package terminals

import (
	"slices"
	"time"

	"berth/internal/machine"
	"berth/internal/record"
)

const (
	// firstLook is how long a command must be silent before berth looks whether it waits for input.
	// Each later look comes after twice the silence.
	firstLook = 200 * time.Millisecond
	// lastLook ends the looking, so that a silent server costs nothing. A question is nearly always
	// printed, which starts it again.
	lastLook = time.Minute
)

// noteActivity takes note of output or a key, and wakes a driver that would sleep for too long.
func (t *Terminal) noteActivity(a *attempt, output []byte) stage {
	return a.progress.Change(func(p *progress) {
		if p.stage == reprinting {
			p.echo = append(p.echo, output...)
		}
		if p.activeAt = time.Now(); p.stage == reprinting || p.lookAt.IsZero() || p.lookAt.Sub(p.activeAt) > firstLook {
			p.lookAt = p.activeAt.Add(firstLook)
			t.wake()
		}
	}).stage
}

// watchForInput says when a command blocks reading the terminal, and when it no longer does.
func (d *driver) watchForInput(a *attempt, now time.Time) (lookAt time.Time) {
	seen := a.progress.Get()
	silence, waiting := now.Sub(seen.activeAt), false
	switch lookAt = seen.lookAt; {
	case lookAt.IsZero():
		return lookAt
	case silence < firstLook:
		lookAt = seen.activeAt.Add(firstLook)
	case !now.Before(lookAt):
		waiting = d.commandAwaitsInput(a)
		if lookAt = now.Add(silence); waiting || silence > lastLook {
			lookAt = time.Time{}
		}
	}
	a.run.setWaiting(func() bool {
		a.progress.Change(func(p *progress) {
			if !p.activeAt.Equal(seen.activeAt) {
				waiting, lookAt = false, now.Add(firstLook)
			}
			p.lookAt = lookAt
		})
		return waiting
	})
	return lookAt
}

func (t *Terminal) commandAwaitsInput(a *attempt) bool {
	if look, err := t.process.Shell().Inspect(); err != nil || !awaitsInput(look) {
		return false
	}
	// It may be the shell at its prompt, with the end mark still unread behind a slow caller.
	_, ended := t.statusOnFile(a)
	return !ended
}

// awaitsInput takes a tty without echo for a password prompt, where the kernel tells no more.
func awaitsInput(look machine.Look) bool {
	return look.Unread == 0 && (look.Canonical && !look.Echo ||
		slices.ContainsFunc(look.Processes, func(p machine.Process) bool { return p.ReadsTerminal }))
}

// setWaiting asks under the run's lock, so that a question's answer cannot overtake its report.
func (r *Run) setWaiting(waiting func() bool) {
	kind := Changed
	if now, changed := r.updateIf(func(run *record.Run) bool {
		was := run.WaitingForInput
		if run.WaitingForInput = waiting(); run.WaitingForInput && !was {
			kind = RunWaiting
			r.output.flush(false) // the question seldom ends in a newline
		}
		return run.WaitingForInput != was
	}); changed {
		r.terminal.Load().emit(Event{Kind: kind, Run: now})
	}
}
