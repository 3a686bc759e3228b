package terminals

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

const (
	// hideFor and holdKeysFor bound how long a slow shell can hold back its screen and a person's keys.
	hideFor     = 500 * time.Millisecond
	holdKeysFor = 2 * time.Second
	// answerPatience is how long a shell that is not asleep may take to answer berth's key.
	answerPatience = 20 * time.Second
	// sentinel ends a reprinted line, where the tty shows it as screen.SentinelEcho.
	sentinel    = "\x1e\x1f"
	reprintEcho = screen.SentinelEcho + "^R\r\n"
)

// attempt asks the shell to take the run at the head of the queue.
func (d *driver) attempt(r *Run, v prompt.Verdict) {
	activation, err := d.activationFor(d.ctx, r)
	if err == nil && r.pipes != nil {
		_, err = r.pipes.open()
	}
	if err != nil {
		if len(d.dequeue(r.is)) > 0 {
			d.finish(r, failed(fault.From(err)))
		}
		return
	}
	p := d.prompt.State()
	a := &attempt{run: r, token: newToken(), pressedAt: time.Now()}
	a.script = shell.Run{
		Token: a.token, Dir: cmp.Or(r.request.StartDir, d.spec.Dir), Activation: activation, Argv: r.request.Argv, Line: r.request.Line,
		Vars: r.vars(), Path: r.request.invocation.Path, History: d.manager.settings().History && r.request.Line != syncLine,
		Touched: p.Input != prompt.Untouched, Exports: d.followed.Get().pending, Limits: d.limitsFor(r),
	}
	if !r.internal() {
		for _, warning := range d.process.TakeWarnings() {
			r.warn(warning)
		}
	}
	if r.request.Stdin {
		a.script.Stdin = r.stdinPath()
	}
	if paths := r.pipePaths(); r.pipes != nil {
		a.script.Pipes = &shell.Pipes{Stdout: paths[record.Stdout], Stderr: paths[record.Stderr], Hold: r.request.NoWait}
	}
	if p.Kind != shell.Posix || !a.script.Touched || !v.Canonical {
		a.advance(pressed)
	}
	// Keys are noted before they are written, so each is either held or seen by ChangeIf.
	d.keyboard.Hold()
	if !d.prompt.ChangeIf(v, func(s *prompt.State) { s.Input = prompt.Untouched }) || !d.activate(a) {
		d.prompt.Change((*prompt.State).Touch)
		d.keyboard.Release()
		return
	}
	// The token is on record before the shell can see it, so that no later server runs this again.
	r.noteAttempt(a.token)
	if err := d.process.Shell().WriteFile(shell.RunFile, a.script.Script(p.Kind)); err != nil {
		d.takeBack()
		d.finish(r, failed(fault.New(fault.Storage, "cannot hand the command to terminal %s: %v", d.id, err)))
		return
	}
	d.files = []string{shell.RunFile}
	d.press(a)
}

// activate reports whether the attempt's run was still the next.
func (d *driver) activate(a *attempt) (next bool) {
	d.queue.Change(func(q *queueState) {
		if next = len(q.waiting) > 0 && q.waiting[0] == a.run; !next {
			return
		}
		if q.waiting, q.attempt = q.waiting[1:], a; !a.run.internal() {
			q.lastRun, q.lastExit = a.run.id, nil
		}
	})
	return next
}

func (d *driver) press(a *attempt) {
	var keys string
	d.prompt.Change(func(s *prompt.State) {
		switch keys = s.Kind.FixedLine() + "\n"; {
		case s.Kind.BindsKey():
			keys, s.PressedAt = shell.Key, a.pressedAt
		case a.stage() == reprinting:
			keys = sentinel + "\x12"
			a.progress.Change(func(p *progress) { p.erase = strings.Repeat("\x7f", len(sentinel)) })
		case s.Kind == shell.Readline && a.script.Touched:
			// The space makes sure that what is killed, and later yanked, is this line even if it is empty.
			keys, s.PutBack = "\x05 \x15"+keys, "\x19\x7f"
		}
	})
	d.keyboard.Write(keys)
}

// attend looks after the active attempt, and returns when it next needs that.
func (d *driver) attend(a *attempt, now time.Time) (due time.Time) {
	sh, p := d.process.Shell(), a.progress.Get()
	switch {
	case !sh.Reached():
		return due
	case p.origin == adopted || p.origin == adoptedEnded:
		if due = d.checkAdopted(a, now); p.stage < begun || a.stage() >= concluding {
			return due
		}
	case p.stage < begun:
		return d.awaitClaim(a, now)
	}
	d.removeFiles()
	if a.run.stopped.Load() != nil {
		return sooner(due, d.interrupt(a, now))
	}
	if p.stage == started {
		due = sooner(due, sooner(d.watchForInput(a, now), d.unblockPipeline(a, now)))
	}
	return due
}

// awaitClaim waits for the shell to take the run, and withdraws it if the shell does not.
func (d *driver) awaitClaim(a *attempt, now time.Time) time.Time {
	waited, p := now.Sub(a.pressedAt), d.prompt.State()
	d.finishReprint(a, p.Kind)
	if waited >= hideFor {
		d.screen.Repaint()
	}
	if waited >= holdKeysFor {
		d.keyboard.Release()
	}
	ignored := (!p.Kind.BindsKey() || !p.PressedAt.IsZero()) && d.asleep(waited)
	switch stopped, stage := a.run.stopped.Load() != nil, a.stage(); {
	case stage < claimed && (stage == refused || ignored || stopped || waited > answerPatience):
		if d.withdraw(a) && !stopped {
			d.prompt.Change(func(s *prompt.State) { s.PressedAt, s.Unanswered = time.Time{}, s.Unanswered+1 })
		}
		return now
	case stopped && waited > d.manager.graces.interrupt:
		return d.interrupt(a, now)
	}
	return now.Add(d.answerInterval())
}

// finishReprint types the fixed line once the tty has shown the whole half-typed one.
func (d *driver) finishReprint(a *attempt, kind shell.Kind) {
	_, line, found := bytes.Cut(a.progress.Get().echo, []byte(reprintEcho))
	if line, whole := bytes.CutSuffix(line, []byte(screen.SentinelEcho)); found && whole && a.advance(pressed) {
		a.progress.Change(func(p *progress) { p.leftover, p.echo, p.erase = string(line)+screen.SentinelEcho+"^R", nil, "" })
		d.prompt.Change(func(s *prompt.State) { s.PutBack = strings.ReplaceAll(string(line), "^[", "\x1b") })
		d.keyboard.Write("\x15" + kind.FixedLine() + "\n")
	}
}

func (d *driver) answerInterval() time.Duration {
	if d.isFar() {
		return time.Second
	}
	return 2 * prompt.LookAgain
}

// asleep reports whether the shell has read berth's key and gone back to sleep. That tells one that
// swallowed the key from one that is only slow.
func (d *driver) asleep(waited time.Duration) bool {
	sh := d.process.Shell()
	if !sh.Reached() || waited < time.Duration(d.idleLooks+1)*d.answerInterval() {
		return false
	}
	d.idleLooks++
	if look, err := sh.Inspect(); err == nil && !prompt.Asleep(look, sh.OwnPID()) {
		d.idleLooks = 0
	}
	return d.idleLooks >= 2
}

// awaitAnswer keeps a second press back until the shell has dealt with the first. Otherwise the
// first could start a run, and the second reach its command.
func (d *driver) awaitAnswer(pressedAt, now time.Time) time.Time {
	if waited := now.Sub(pressedAt); waited < answerPatience && !d.asleep(waited) {
		return now.Add(d.answerInterval())
	}
	d.prompt.Change(func(s *prompt.State) { s.PressedAt = time.Time{} })
	return now
}

// withdraw puts the run back in the queue and reports that, unless the shell has claimed it first.
func (d *driver) withdraw(a *attempt) bool {
	if ours, err := d.process.Shell().Claim(a.token); err != nil || !ours || !a.advance(concluding) {
		a.advance(claimed)
		return false
	}
	// The claim stays, for a shell that has read the file already. Without the file, it finds no run.
	d.removeFiles()
	d.keyboard.Write(a.progress.Get().erase)
	a.run.noteAttempt("")
	d.queue.Change(func(q *queueState) { q.add(a.run) })
	d.takeBack()
	a.run.dropIfQueued(a.run.stopped.Load())
	return true
}

// takeBack gives the shell back to the person after an attempt that never began.
func (d *driver) takeBack() {
	d.queue.Change(func(q *queueState) { q.attempt = nil })
	d.prompt.Change((*prompt.State).Touch)
	d.keyboard.Release()
	d.screen.Repaint()
}

// tidy is done with an attempt whose result is on record.
func (d *driver) tidy(a *attempt) {
	d.files = append(d.files, a.token)
	d.removeFiles()
	d.killStrays(a)
	d.queue.Change(func(q *queueState) { q.attempt = nil })
}

// removeFiles may fail: a run is claimed only once, and a sync file can be read again.
func (d *driver) removeFiles() {
	if sh := d.process.Shell(); len(d.files) > 0 && sh.Reached() {
		_, d.files = sh.Remove(d.files...), nil
	}
}
