package terminals

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"berth/internal/record"
	"berth/internal/vt"
)

// Status is how the work in a terminal stands. The zero Status says that there is nothing to report.
type Status struct {
	// Status has text that is one line, without control characters.
	vt.Status
	Source StatusSource
	// Since is when the state began. A new message or progress does not move it.
	Since time.Time
}

// StatusSource says how berth knows a status.
type StatusSource uint8

// The sources. Each outranks those before it.
const (
	NoSource StatusSource = iota
	// FromRun is a run that is going, asks, has passed or has failed, or a program that has exited.
	FromRun
	// FromSignal is a bell or a notification: Blocked while the program that sent it lives, then Done.
	FromSignal
	// FromProgram is the program's own report.
	FromProgram
)

// EndsWhenSeen reports whether a person's look is all that the status waits for.
func (s Status) EndsWhenSeen() bool {
	return s.State == vt.Done || s.State == vt.Failed || s.Source == FromSignal
}

// Urgency orders the statuses of different terminals: blocked, error, done, working, idle, none.
// A program that says it is blocked comes before one that only rang.
func (s Status) Urgency() int {
	if s.State == vt.Blocked && s.Source != FromSignal {
		return int(s.State) + 1
	}
	return int(s.State)
}

// statuses holds what each source says of one terminal.
type statuses struct {
	sources [FromProgram + 1]vt.Status
	current Status
	// seen is a status that a person has looked at, until the driver ends it.
	seen Status
	// turn follows the work that a program asked for last, with a send or a run.
	turn turn
	// waiters are each given the first status that they want.
	waiters []*statusWaiter
	// unannounced are the changes that have yet to be emitted, by the one goroutine that is announcing.
	unannounced []Status
	announcing  bool
}

// set changes what one source says.
func (s *statuses) set(source StatusSource, status vt.Status) {
	s.sources[source] = status
	var next Status
	for from, said := range s.sources {
		if said.State != vt.NoState {
			next = Status{Status: said, Source: StatusSource(from), Since: s.current.Since}
		}
	}
	if next == s.current {
		return
	}
	if next.State != s.current.State && next.State != vt.NoState {
		next.Since = time.Now()
	}
	s.current, s.unannounced = next, append(s.unannounced, next)
	s.serveWaiters()
}

// endFinished drops what only waits to be seen, lowest source first so that none shows on the way.
func (s *statuses) endFinished() {
	if state := s.sources[FromRun].State; state == vt.Done || state == vt.Failed {
		s.set(FromRun, vt.Status{})
	}
	s.set(FromSignal, vt.Status{})
}

// Status returns the terminal's status. It asks nothing of the system.
func (t *Terminal) Status() Status { return t.statuses.Get().current }

// SetStatus takes a report as if the terminal's program had sent it. The zero value clears all
// reports, and whatever else waits to be seen.
func (t *Terminal) SetStatus(report vt.Status) {
	t.step(func() {
		t.changeStatus(func(s *statuses) {
			if report.State == vt.NoState {
				s.endFinished()
			}
			t.screen.Change(func(e vt.Emulator) { e.ReportStatus(report) })
		})
	})
}

// Seen says that a person has looked at the terminal while it had this status, which ends soon if it
// is one that EndsWhenSeen. It never blocks and emits nothing, so an observer may call it.
func (t *Terminal) Seen(status Status) {
	if status.EndsWhenSeen() {
		t.statuses.Change(func(s *statuses) { s.seen = status })
		t.wake()
	}
}

// endSeenStatus is the driver's half of Seen.
func (t *Terminal) endSeenStatus() {
	if t.statuses.Get().seen.State == vt.NoState {
		return
	}
	t.changeStatus(func(s *statuses) {
		if s.seen == s.current {
			s.turn.keep(s.current)
			t.endFinishedStatus(s)
		}
		s.seen = Status{}
	})
}

// beginTurn ends what the last turn left, so that a wait from here on is for the next.
func (t *Terminal) beginTurn(s *statuses) {
	t.endFinishedStatus(s)
	s.turn = turn{unanswered: true}
}

func (t *Terminal) endFinishedStatus(s *statuses) {
	s.endFinished()
	if s.sources[FromProgram].State != vt.NoState { // or the screen would be saved for nothing
		t.screen.Change(vt.Emulator.EndFinishedStatus)
	}
}

// changeStatus makes a change, and announces what has come of it.
func (t *Terminal) changeStatus(change func(*statuses)) {
	t.recordStatus(change)
	t.announceStatus()
}

// recordStatus makes a change between two looks at what the programs have reported.
func (t *Terminal) recordStatus(change func(*statuses)) {
	t.statuses.Change(func(s *statuses) {
		t.takeReports(s)
		change(s)
		t.takeReports(s)
	})
}

func (t *Terminal) takeReports(s *statuses) {
	for _, report := range t.screen.TakeReports() {
		if report.State != vt.NoState {
			s.sources[FromSignal] = vt.Status{} // a program that reports says more than its bell did
		}
		s.set(FromProgram, report)
	}
}

// announceStatus emits the changes in their order, with no lock held.
func (t *Terminal) announceStatus() {
	for mine := false; ; {
		var changes []Status
		t.statuses.Change(func(s *statuses) {
			if mine || !s.announcing {
				changes, s.unannounced = s.unannounced, nil
				mine = len(changes) > 0
				s.announcing = mine
			}
		})
		if !mine {
			return
		}
		for _, status := range changes {
			t.emit(Event{Kind: StatusChanged, Status: status})
		}
	}
}

// statusEffect returns what an event does to the status, or nil.
func (t *Terminal) statusEffect(e Event) func(*statuses) {
	switch {
	case e.Kind == RunQueued:
		return t.beginTurn
	case e.Kind == RunStarted:
		status := statusOfRun(e.Run)
		return func(s *statuses) {
			s.set(FromRun, status)
			t.endFinishedStatus(s)
		}
	case e.Kind == RunWaiting, e.Kind == Changed && e.Run.State == record.Running:
		status := statusOfRun(e.Run)
		return func(s *statuses) {
			if state := s.sources[FromRun].State; state == vt.Working || state == vt.Blocked {
				s.set(FromRun, status)
			}
		}
	case e.Kind == Signalled && (e.Screen.Kind == vt.Bell || e.Screen.Kind == vt.Notification):
		state, signal := vt.Done, e.Screen
		if t.occupied() {
			state = vt.Blocked
		}
		return func(s *statuses) { s.signal(state, signal) }
	}
	return nil
}

// signal takes in a bell or a notification. A bell keeps the words of the notification that it follows.
func (s *statuses) signal(state vt.State, signal vt.Event) {
	if s.sources[FromProgram].State == vt.NoState {
		words := slices.DeleteFunc([]string{signal.Title, signal.Text}, func(text string) bool { return text == "" })
		s.set(FromSignal, vt.Status{State: state, Message: cmp.Or(strings.Join(words, ": "), s.sources[FromSignal].Message)}.Valid())
	}
}

// noteProgramEnded follows the shell's return to its prompt.
func (t *Terminal) noteProgramEnded() {
	t.changeStatus(func(s *statuses) {
		if signal := s.sources[FromSignal]; signal.State == vt.Blocked {
			signal.State = vt.Done
			s.set(FromSignal, signal)
		}
	})
}

// noteExit gives a terminal that stays the status of its program or shell.
func (t *Terminal) noteExit(what string) {
	status := vt.Status{State: vt.Failed, Message: what}
	if exit := t.task.Get().exit; exit != nil && exit.Known && exit.Code == 0 && exit.Signal == 0 {
		status.State = vt.Done
	}
	t.recordResult(status.Valid())
	t.announceStatus()
}

// noteRespawn leaves nothing of the old program's status.
func (t *Terminal) noteRespawn() {
	t.changeStatus(func(s *statuses) {
		t.beginTurn(s)
		t.screen.Use(vt.Emulator.EndRunningStatus)
	})
}

// recordResult sets a result before it takes in the end of the program's reports, so that nothing
// shows in between.
func (t *Terminal) recordResult(status vt.Status) {
	t.statuses.Change(func(s *statuses) {
		defer t.takeReports(s)
		status.Message = cmp.Or(s.sources[FromSignal].Message, status.Message)
		s.set(FromRun, status)
		s.set(FromSignal, vt.Status{})
		t.screen.Use(func(e vt.Emulator) {
			if e.EndRunningStatus(); status.State == vt.Failed && e.Status().State == vt.Done {
				e.EndFinishedStatus() // the program failed after it had said that it was done
			}
		})
	})
}

// isShellLine reports whether a command is sh -c LINE, where only the line says what it is.
func isShellLine[T ~string](argv []T) bool {
	return len(argv) == 3 && argv[0] == "sh" && argv[1] == "-c"
}

func statusOfRun(run record.Run) vt.Status {
	if isShellLine(run.Argv) {
		run.Argv, run.Line = nil, run.Argv[2]
	}
	status := vt.Status{State: vt.Failed, Message: abridged(run.Command(), 200)}
	switch {
	case !run.State.Finished() && run.WaitingForInput:
		status.State, status.Kind = vt.Blocked, vt.Question
	case !run.State.Finished():
		status.State = vt.Working
	case run.State != record.Done:
		status.Message = fmt.Sprintf("%s: %s", run.State, status.Message)
	case *run.ExitCode != 0:
		status.Message = fmt.Sprintf("exit %d: %s", *run.ExitCode, status.Message)
	default:
		status.State = vt.Done
	}
	return status.Valid()
}
