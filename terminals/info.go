package terminals

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

// State is what a terminal is doing.
type State uint8

// The states.
const (
	Starting State = iota
	Idle
	// Running means that it has a run.
	Running
	// Busy means that something other than a run holds the shell.
	Busy
	// Exited means that its shell or program has ended, and that it waits for Respawn.
	Exited
)

func (s State) String() string {
	return [...]string{"starting", "idle", "running", "busy", "exited"}[s]
}

// Info is a terminal at one moment.
type Info struct {
	ID ID
	Key
	EnvLabel string
	Owner    bool
	State    State
	// PID is that of the shell, or of the program that reaches another machine. It is 0 until there is one.
	PID int
	// Title is a short name: the key's name, else its one program's, else its folder's. ProgramTitle is what a program set.
	Title, ProgramTitle string
	// Program names what a person runs in a busy terminal on this machine, within seconds of its output.
	Program string
	// Foreground names the program that has the terminal, whoever started it, or else the shell. It is
	// empty for another machine. CurrentDir is where the shell is, and may hold any byte. Both are from
	// berth's last look, which follows a typed line at once and other output within seconds.
	Foreground, CurrentDir string
	Status                 Status
	// Waiting says that the active run waits for input.
	Waiting bool
	// SteadyOutput says that its command keeps printing, as a server does, so that more output is no news.
	SteadyOutput bool
	// Run is the active run, or else the last.
	Run RunID
	// LastExit is the last run's exit code, until a person runs something else. Of an Exited
	// terminal it is ExitCode.
	LastExit *int
	Queued   int
}

// Info describes the terminal. It reads no file and no process, so it may be called for every frame.
func (t *Terminal) Info() Info {
	info := Info{ID: t.id, Key: t.spec.key(), EnvLabel: t.spec.Env.Label, Title: t.title()}
	owner, _ := t.manager.owners.Owner(info.Key)
	info.Owner = owner == t
	info.ProgramTitle = screen.Read(&t.screen, vt.Emulator.Title)
	q, p, sh := t.queue.Get(), t.prompt.State(), t.process.Shell()
	info.Run, info.LastExit, info.Queued = q.lastRun, q.lastExit, len(q.waiting)
	switch {
	case t.life.Phase() == lifecycle.Exited:
		info.State, info.LastExit = Exited, nil
		if code, known := t.ExitCode(); known {
			info.LastExit = &code
		}
	case t.holdsProgram() && t.started():
		info.State, info.Program = Busy, t.task.Get().name()
	case t.life.Phase() == lifecycle.Dormant:
		info.State = Idle
	case !t.started():
		info.State = Starting
	case q.running() != nil:
		info.State, info.Waiting = Running, q.attempt.run.Record().WaitingForInput
	case p.Position == prompt.InUse, !t.runnable() && sh.Job() != 0:
		info.State, info.Program = Busy, p.Program
	case len(q.waiting) > 0:
		info.State = Running
	default:
		info.State = Idle
	}
	info.SteadyOutput = t.printsSteadily()
	if sh.Started() {
		info.PID = sh.PID
	}
	info.Status = t.Status()
	t.describeForeground(&info)
	return info
}

// started reports whether the terminal has been Ready, whatever it is now.
func (t *Terminal) started() bool { return errors.Is(context.Cause(t.life.Start()), context.Canceled) }

func (t *Terminal) title() string {
	folder := filepath.Base(t.spec.Dir)
	if t.spec.Dir == "" {
		folder = t.spec.Env.Label
	}
	return plain.Printable(cmp.Or(shortName(t.spec.Name), t.task.Get().name(), folder))
}

// Cwd returns the directory that the shell is in now, or the key's if that cannot be known.
func (t *Terminal) Cwd() string {
	if sh := t.process.Shell(); sh.Local() {
		if dir, err := proc.Cwd(sh.OwnPID()); err == nil {
			return dir
		}
	}
	if old := t.restoring(); old != nil {
		return cmp.Or(old.cwd, t.spec.Dir)
	}
	return t.startDir()
}

// Program is what keeps a terminal from being idle.
type Program struct {
	// Name is the process's. It is empty for the shell, and where the system does not tell.
	Name string
	// IsShell is set if the shell is busy by itself, if only with half a line.
	IsShell bool
}

// Running returns a program that runs in the terminal, in the foreground or the background.
func (t *Terminal) Running() (program Program, ok bool) {
	if k := t.task.Get(); k.program {
		return Program{Name: k.name()}, t.life.Phase() != lifecycle.Exited
	}
	p := t.prompt.State()
	busy := t.queue.Get().running() != nil || p.Position == prompt.InUse
	name, found := t.process.Shell().Program(p.Residents)
	return Program{Name: name, IsShell: busy && !found}, found || busy
}

// TTY returns the path of the terminal's device, or "" while it has none.
func (t *Terminal) TTY() string {
	if sh := t.process.Shell(); sh.Started() {
		return proc.PeerName(sh.Pty)
	}
	return ""
}
