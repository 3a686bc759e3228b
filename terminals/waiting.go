package terminals

import (
	"time"

	"berth/internal/record"
	"berth/terminals/internal/screen"
)

const (
	// firstLook is how long a command must be silent before berth looks whether it waits for input.
	// Each later look comes after twice the silence.
	firstLook = 200 * time.Millisecond
	// lastLook ends the looking, so that a silent server costs nothing. A question is nearly always
	// printed, which starts it again.
	lastLook = time.Minute
	// maxBeat is the longest pause between the reports of a command that keeps printing.
	maxBeat = 10 * time.Second
)

// noteActivity takes note of output or a key, and wakes a driver that would sleep for too long.
func (t *Terminal) noteActivity(a *attempt, output []byte) stage {
	return a.progress.Change(func(p *progress) {
		if p.stage == reprinting {
			p.echo = append(p.echo, output...)
		}
		switch pause := time.Since(p.activeAt); {
		case output == nil:
			p.beat = 0
		case p.asked && pause < maxBeat:
			p.beat = pause
		}
		if p.activeAt, p.asked = time.Now(), false; p.stage == reprinting || p.lookAt.IsZero() || p.lookAt.Sub(p.activeAt) > firstLook {
			p.lookAt = p.activeAt.Add(firstLook)
			t.wake()
		}
	}).stage
}

// watchForInput says when a command waits for an answer, and when it no longer does.
func (d *driver) watchForInput(a *attempt, now time.Time) (lookAt time.Time) {
	seen := a.progress.Get()
	silence, waiting := now.Sub(seen.activeAt), false
	switch lookAt = seen.lookAt; {
	case lookAt.IsZero():
		return lookAt
	case silence < firstLook:
		lookAt = seen.activeAt.Add(firstLook)
	case !now.Before(lookAt):
		asks, needed := d.commandAsks(a)
		needed = max(needed, 2*seen.beat)
		switch waiting, lookAt = asks && silence >= needed, now.Add(silence); {
		case waiting || silence > lastLook:
			lookAt = time.Time{}
		case asks:
			lookAt = seen.activeAt.Add(needed)
		}
	}
	a.run.setWaiting(func() bool {
		a.progress.Change(func(p *progress) {
			if !p.activeAt.Equal(seen.activeAt) {
				waiting, lookAt = false, now.Add(firstLook)
			}
			p.lookAt, p.asked = lookAt, waiting
		})
		return waiting
	})
	return lookAt
}

func (t *Terminal) commandAsks(a *attempt) (asks bool, silence time.Duration) {
	look, err := t.process.Shell().Inspect()
	if asks, silence = asksQuestion(look, screen.Read(&t.screen, cursorPlaceOf)); err != nil || !asks {
		return false, 0
	}
	// It may be the shell at its prompt, with the end mark still unread behind a slow caller.
	_, ended := t.statusOnFile(a)
	// Or one that waits for its caller, where the kernel does not tell what it is blocked on.
	_, behind := a.run.callerBehind()
	return !ended && !behind, silence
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
