package terminals

import (
	"cmp"
	"context"
	"sync"
	"time"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// handOverAfter is how long a person's program may hold an owner before a fresh terminal takes the key.
const handOverAfter = time.Second

// A driver makes a terminal's decisions. Its fields belong to its goroutine.
type driver struct {
	*Terminal
	// background counts the goroutines that must end before the shell is dropped.
	background sync.WaitGroup
	// abortLaunch is nil until this driver launches a shell; launchFailed delivers why that failed.
	abortLaunch  context.CancelFunc
	launchFailed chan *fault.Error
	// exit is how the shell ended, if it did so by itself.
	exit *keeper.Status
	// heldSince is when runs began to wait for a person's program, or zero.
	heldSince time.Time
	// files are those of the latest attempt or sync that have yet to be removed.
	files []string
	// turns is the prompt's count when that was last reported.
	turns uint64
	// idleLooks counts looks in a row that found the shell asleep without having answered berth's key.
	idleLooks int
	// occupant is what kept the terminal from being idle at the sweep's last look.
	occupant occupant
}

// drive is the terminal's driver. It sleeps until something happens or its next step is due.
func (t *Terminal) drive() {
	d := &driver{Terminal: t, launchFailed: make(chan *fault.Error, 1)}
	defer d.tearDown()
	if t.queue.Get().attempt != nil {
		d.files = []string{shell.RunFile}
	}
	if t.life.Phase() == lifecycle.Ready { // an earlier server may have left them
		d.files = append(d.files, shell.ActivationFiles()...)
	}
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		timer.Stop()
		t.step(func() {
			if due := d.decide(time.Now()); !due.IsZero() {
				timer.Reset(time.Until(due))
			}
		})
		var exit <-chan keeper.Status
		if sh := t.process.Shell(); sh.Started() {
			exit = sh.Exit
		}
		select {
		case <-t.woken:
		case <-timer.C:
		case cause := <-d.launchFailed:
			t.step(func() { d.giveUpStart(cause) })
		case status := <-exit:
			t.step(func() { d.processExited(status) })
		case <-t.ctx.Done():
			return
		}
	}
}

// decide does what can be done now, and returns when the next thing is due, or zero.
func (d *driver) decide(now time.Time) (due time.Time) {
	d.endSeenStatus()
	switch d.followTask(); d.life.Phase() {
	case lifecycle.Dormant:
		return d.sweepIfDue(now)
	case lifecycle.Resetting:
		d.reset(lost("the shell of terminal %s was started again", d.id))
		d.life.Move(lifecycle.Resetting, lifecycle.Starting)
		return now
	case lifecycle.Starting:
		d.launchOnce()
		due = sooner(d.failIfNotReady(now), d.promptIfSettled(now))
		due = sooner(due, d.leaveMultiplexer(now))
	case lifecycle.Prompted:
		d.becomeReady()
	case lifecycle.Ready:
	default:
		return due
	}
	d.save()
	if turns := d.prompt.State().Turns; turns != d.turns {
		d.turns = turns
		d.lookAfterTurn()
		d.emit(Event{Kind: Changed})
	}
	if a := d.queue.Get().attempt; a != nil {
		switch a.stage() {
		case over:
			d.tidy(a)
		case concluding:
			return due
		default:
			return sooner(due, d.attend(a, now))
		}
	}
	return sooner(due, d.serve(now))
}

// failIfNotReady gives up on runs that have waited too long for the first prompt.
func (d *driver) failIfNotReady(now time.Time) (due time.Time) {
	limit := d.manager.settings().StartTimeout
	late := func(r *Run) bool {
		deadline := r.arrived.Add(limit)
		if limit <= 0 || r.internal() {
			return false
		} else if now.Before(deadline) {
			due = sooner(due, deadline)
		}
		return !now.Before(deadline)
	}
	for _, r := range d.dequeue(late) {
		r.finish(failed(d.notReady(limit)))
	}
	return due
}

// serve starts the next run if the shell is free, or else brings the shell up to date.
func (d *driver) serve(now time.Time) time.Time {
	var next *Run
	ready, p := d.life.Phase() == lifecycle.Ready, d.prompt.State()
	if waiting := d.queue.Get().waiting; len(waiting) > 0 && (ready || waiting[0].internal()) {
		next = waiting[0]
	}
	if !p.PressedAt.IsZero() {
		return d.awaitAnswer(p.PressedAt, now)
	}
	d.idleLooks = 0
	d.removeFiles()
	behind := p.PutBack != "" || len(d.followed.Get().pending) > 0 || !p.MergeAt.IsZero() && !now.Before(p.MergeAt)
	if next == nil && (!behind || !ready || !d.runnable()) {
		d.heldSince = time.Time{}
		return sooner(p.MergeAt, d.sweepIfDue(now))
	}
	v := d.judge(now)
	switch {
	case v.Shell == prompt.Free && (next == nil || p.PutBack != "" && !p.Kind.BindsKey()):
		d.catchUp(v)
		return now
	case v.Shell == prompt.Free:
		d.heldSince = time.Time{}
		d.endRedraw()
		d.attempt(next, v)
		return now
	case v.Shell == prompt.Soon:
		if p.Position != prompt.AtPrompt {
			d.heldSince = time.Time{}
		}
		return v.Retry
	case next == nil:
		return time.Time{} // catching up can wait for the next prompt
	}
	return sooner(v.Retry, d.handOverIfDue(now))
}

func (t *Terminal) judge(now time.Time) prompt.Verdict {
	return t.prompt.Judge(t.process.Shell(), t.keyboard.Waiting, now)
}

// heldByPerson leaves out the pause after typing: it asks who has the shell, not when to press a key.
func (t *Terminal) heldByPerson() bool {
	return t.judge(time.Now().Add(prompt.TypingPause)).Shell == prompt.Held
}

// handOverIfDue moves the runs that need not wait for a person's program to a fresh owner of the
// key. This terminal stays the person's.
func (d *driver) handOverIfDue(now time.Time) time.Time {
	d.heldSince = cmp.Or(d.heldSince, now)
	if due := d.heldSince.Add(handOverAfter); now.Before(due) {
		return due
	}
	// If a new shell that nobody has used ignores berth's key, so would the next.
	if p := d.prompt.State(); d.abortLaunch != nil && p.Runs == 0 && p.Unanswered > 0 && p.TypedAt.IsZero() && !d.usage.Get().byPerson && d.restoring() == nil {
		d.end(lifecycle.Failed, fault.New(fault.BadShell, "the shell of terminal %s does not answer berth's key, Ctrl-^", d.id).
			WithHint("A start-up file may have taken over its prompt or its line editor. Run 'berth doctor', or set shell in the config."))
		return time.Time{}
	}
	// No run may be admitted in between, or it could overtake those that are moving.
	d.queue.admission.Lock()
	defer d.queue.admission.Unlock()
	d.passOn((*Run).mayMove)
	return time.Time{}
}

// sooner returns the earlier of two times, of which zero means never.
func sooner(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}
