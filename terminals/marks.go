package terminals

import (
	"cmp"
	"strconv"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
	"berth/terminals/internal/transcript"
)

// handle acts on a mark from the shell.
func (r *reader) handle(mark shell.Mark) {
	if a := r.queue.Get().active(); a != nil && a.concerns(mark) {
		r.runMark(a, mark)
	} else {
		r.shellMark(mark)
	}
	r.wake()
}

func (a *attempt) concerns(mark shell.Mark) bool {
	switch mark.Kind {
	case shell.Begin, shell.Start, shell.End:
		return mark.Token == a.token
	case shell.Hello, shell.KeyPressed:
		return false
	default:
		return true
	}
}

// shellMark follows the shell between runs. The screen is given the standard marks, OSC 133.
func (r *reader) shellMark(mark shell.Mark) {
	if mark.Kind == shell.Exec {
		r.queue.setExit(nil)
	}
	switch before := r.prompt.Change(func(s *prompt.State) { s.Follow(mark) }); mark.Kind {
	case shell.Hello:
		r.process.Change(func(sh *process.Shell) { sh.Reported = mark.PID })
	case shell.Fail:
		r.failStart(r.problem(mark.Problem))
	case shell.Unwind:
		r.unwinding = screen.Read(&r.screen, vt.Emulator.Cursor).X == 0
	case shell.Done:
		if r.unwinding {
			r.screen.DropBlankRow()
		}
		if r.unwinding = false; before.Position == prompt.InUse {
			r.screen.Draw("\x1b]133;D;" + strconv.Itoa(mark.Status) + "\a")
		}
	case shell.BeforePrompt:
		r.screen.Draw(promptStart(before.Kind))
		r.noteProgramEnded()
	case shell.Prompt:
		if before.Kind != shell.Fish { // whose mark comes before its prompt is drawn
			r.screen.Draw("\x1b]133;B\a")
		}
		if q := r.queue.Get(); q.active() == nil && (len(q.waiting) == 0 || !q.waiting[0].internal()) {
			r.life.Move(lifecycle.Starting, lifecycle.Prompted)
		}
	case shell.Exec:
		r.screen.Draw("\x1b]133;C\a")
		r.transcript.Unmute()
		r.changeStatus(r.endFinishedStatus)
	default:
	}
}

// promptStart also tells the screen how much of its prompt the shell draws again after a resize.
func promptStart(kind shell.Kind) string {
	switch kind {
	case shell.Zsh, shell.Fish:
		return "\x1b]133;A\a"
	case shell.Bash:
		return "\x1b]133;A;redraw=last\a"
	default:
		return "\x1b]133;A;redraw=0\a"
	}
}

// runMark moves the active attempt along.
func (r *reader) runMark(a *attempt, mark shell.Mark) {
	switch p := a.progress.Get(); {
	case mark.Kind == shell.Begin:
		r.begin(a, p.leftover)
	case mark.Kind == shell.Blocked:
		a.run.warn(r.blockedEnvrc())
	case mark.Kind == shell.Start:
		r.markStarted(a)
	case mark.Kind == shell.End, mark.Kind == shell.Done && p.stage == started && p.origin == own:
		r.conclude(a, func() outcome { return r.exited(a, mark.Status) })
	case mark.Kind == shell.Fail:
		result := r.unstarted(mark.Problem)
		r.conclude(a, func() outcome { return result })
	case p.stage >= begun && (mark.Kind == shell.Done || mark.Kind == shell.Prompt):
		r.conclude(a, func() outcome { return r.unmarked(a) })
		r.shellMark(mark)
	case p.stage < begun && mark.Kind == shell.Done:
		a.advance(refused)
	case p.stage < begun && mark.Kind == shell.BeforePrompt:
		r.shellMark(mark)
	}
}

// begin is the moment at which the shell has claimed the run.
func (t *Terminal) begin(a *attempt, leftover string) {
	kind := t.prompt.Change(func(s *prompt.State) {
		s.Enter(prompt.Returning)
		s.Answered()
		s.Runs++
	}).Kind
	t.deliveredVars(a.script.Exports)
	t.screen.ShowCommand(t.typedFor(a, kind), kind.FixedLine(), leftover)
	t.screen.Draw("\x1b]133;C\a")
	a.advance(begun)
	t.keyboard.Release()
}

func (t *Terminal) markStarted(a *attempt) {
	if t.noteActivity(a, nil); a.advance(started) && !a.run.internal() {
		t.prompt.Change(func(s *prompt.State) { s.Enter(prompt.Returning) })
		t.transcript.Begin(transcript.Beginning{Record: a.run.Output()})
		if a.run.start(); a.run.pipes != nil {
			a.run.pipes.start(t)
		}
	}
}

// exited is the outcome of a command that has a status. If it was suspended, the shell may have gone
// on with the rest of the line, so that only a look at the processes tells. Any key may have done
// that: an editor stops itself, on a command or on its own encoding of Ctrl-Z.
func (t *Terminal) exited(a *attempt, status int) outcome {
	if sh := t.process.Shell(); sh.Reached() && (status == exitSuspended || t.prompt.State().TypedAt.After(a.pressedAt)) {
		if look, _ := sh.Inspect(); t.prompt.NoteStopped(look) {
			return outcome{State: record.Done, Code: exitSuspended, Cause: fault.New(fault.Suspended, "the command was suspended in terminal %s", t.id).
				WithHint("Type 'fg' there to go on with it.")}
		}
	}
	return outcome{State: record.Done, Code: status}
}

// unmarked is the outcome of a run whose end mark never came. Its status file may still tell.
func (t *Terminal) unmarked(a *attempt) outcome {
	if result, known := t.statusOnFile(a); known {
		return result
	}
	return lost("the shell of terminal %s returned to its prompt without reporting the command's status", t.id)
}

// unstarted is the outcome of a run that the shell took but did not start.
func (t *Terminal) unstarted(problem shell.Problem) outcome {
	if problem == shell.Interrupted {
		return cancelled(fault.New(fault.Cancelled, "the run was interrupted in terminal %s before its command started", t.id))
	}
	return failed(t.problem(problem))
}

func (t *Terminal) blockedEnvrc() string {
	file := "the .envrc"
	if !t.isFar() {
		file = cmp.Or(plain.Printable(environ.NearestEnvrc(t.spec.Dir)), file)
	}
	return file + " is blocked, so the command runs without its variables; 'direnv allow' approves it"
}

// problem explains a Fail mark.
func (t *Terminal) problem(problem shell.Problem) *fault.Error {
	switch problem {
	case shell.NoDirectory:
		if t.spec.Dir == "" {
			return fault.New(fault.BadDirectory, "terminal %s cannot enter the home folder on the other machine", t.id).WithHint("Pass --cwd.")
		}
		return fault.New(fault.BadDirectory, "terminal %s cannot enter %s: it is gone or closed to this user", t.id, plain.Printable(t.spec.Dir))
	case shell.NoEnvironment:
		if t.isFar() {
			return fault.New(fault.BadEnvironment, "env.%s.base: there is no venv at that path on the other machine", plain.Printable(t.spec.Env.ID))
		}
		return fault.New(fault.BadEnvironment, "the environment %s is gone", plain.Printable(t.spec.Env.ID))
	case shell.SetupFailed:
		return fault.New(fault.BadEnvironment, "the set-up line of environment %s failed%s", plain.Printable(t.spec.Env.ID), t.screen.QuoteLastLine())
	default:
		return fault.New(fault.BadShell, "the shell of terminal %s met an error before the command started%s", t.id, t.screen.QuoteLastLine())
	}
}
