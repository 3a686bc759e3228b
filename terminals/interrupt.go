package terminals

import (
	"bytes"
	"slices"
	"syscall"
	"time"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/machine"
	"berth/internal/proc"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// graces are how long processes have to end before berth takes the next step. Tests shorten those that they wait out.
type graces struct {
	// interrupt is how long a command may ignore one before it is killed, and kill how long after
	// that the shell may take to end the run, before it goes too.
	interrupt, kill time.Duration
	// hangUp is how long the processes of a terminal that closes may ignore one.
	hangUp time.Duration
}

var usualGraces = graces{interrupt: 3 * time.Second, kill: 2 * time.Second, hangUp: 2 * time.Second}

// interruption is how far the stopping of a command has come.
type interruption struct {
	since time.Time
	// group is the last process group that was signalled, and killed the last that was killed.
	group, killed int
}

// interrupt stops a command that has begun: first its signal, then a kill, then the whole terminal.
// It signals rather than types Ctrl-C, which a program in raw mode would only read.
func (d *driver) interrupt(a *attempt, now time.Time) time.Time {
	sh := d.process.Shell()
	pid, in, signal := sh.OwnPID(), &a.interrupt, syscall.SIGINT
	if a.run.stopped.Load().Code == exitBrokenPipe {
		signal = syscall.SIGPIPE
	}
	if in.since.IsZero() {
		in.since = now
		if len(a.run.request.Argv) == 0 {
			// The shell traps this, and drops the rest of the line when the current command ends.
			_ = sh.Signal(pid, syscall.SIGURG)
		}
	}
	waited, grace := now.Sub(in.since), d.manager.graces
	if waited >= grace.interrupt+grace.kill {
		d.end(lifecycle.Replaced, fault.New(fault.Closed, "terminal %s ignored an interrupt", d.id))
		return time.Time{}
	}
	look, err := sh.Inspect()
	// A signal that finds its process gone has done no harm, so errors are ignored.
	switch group := look.Foreground; {
	case err != nil || group <= 0 || a.stage() >= concluding:
	case group == pid && in.group == 0 && waited >= prompt.LookAgain:
		// The shell is running the line itself. At first it may only have been about to start a program.
		in.group = group
		_ = sh.Signal(-group, syscall.SIGINT)
	case group == pid:
	case waited >= grace.interrupt && in.killed != group:
		in.killed = group
		a.run.relax()
		_ = sh.Signal(-group, syscall.SIGKILL)
	case in.group != group && inGroup(look, group, a):
		in.group = group
		_ = sh.Signal(-group, signal)
	}
	return now.Add(prompt.LookAgain / 2)
}

// inGroup reports whether the group is the command's, and not the stty with which the shell tidies up.
func inGroup(look machine.Look, group int, a *attempt) bool {
	for _, p := range look.Processes {
		if p.PID == group && p.Name == "stty" {
			return len(a.run.request.Argv) > 0 && a.run.request.Argv[0] == "stty"
		}
	}
	return true
}

// killStrays kills what is left of an interrupted command's process group when its time is up: a
// program's own children may ignore the interrupt that ended it.
func (d *driver) killStrays(a *attempt) {
	sh := d.process.Shell()
	in := a.interrupt
	if in.group == 0 || in.group == sh.OwnPID() {
		return
	}
	d.background.Go(func() {
		// The group is watched until then, since its number may be given out again once it is empty.
		for sh.Signal(-in.group, 0) == nil {
			if time.Since(in.since) >= d.manager.graces.interrupt {
				_ = sh.Signal(-in.group, syscall.SIGKILL)
				return
			}
			select {
			case <-d.ctx.Done():
				return
			case <-time.After(prompt.LookAgain):
			}
		}
	})
}

// interruptPatience is how long after Ctrl-C a command may take to end because of it.
const interruptPatience = 30 * time.Second

// noteInterrupt notes a Ctrl-C, in any of the forms in which a program may have asked for keys.
func (t *Terminal) noteInterrupt(keys []byte) {
	if slices.ContainsFunc([]string{"\x03", "\x1b[99;5u", "\x1b[27;5;99~"}, func(key string) bool { return bytes.Contains(keys, []byte(key)) }) {
		t.usage.Change(func(u *usage) { u.interruptedAt = time.Now() })
	}
}

// Interrupted reports whether a finished run ended at a Ctrl-C in its terminal, whatever code its
// command then chose, or one has been pressed there since.
func (r *Run) Interrupted() bool {
	result := r.Record()
	if t, err := r.manager.Get(ID(result.Terminal)); err == nil {
		if at := t.usage.Get().interruptedAt; at.After(result.Queued) && result.Finished.Sub(at) < interruptPatience {
			return true
		}
	}
	return result.ExitCode != nil && (*result.ExitCode == 128+int(syscall.SIGINT) || *result.ExitCode == exitSuspended)
}

// EndLeftovers ends what finished runs have left running on this machine, even daemons, and returns
// when that is gone. mark is one of the NAME=value entries that they were given.
func (m *Manager) EndLeftovers(mark string, runs ...RunID) {
	if len(runs) == 0 {
		return
	}
	proc.EndMarked(func(vars []string) bool {
		id, _ := parseNumber(envvar.Get(vars, "BERTH_RUN"), "r")
		return slices.Contains(runs, RunID(id)) && slices.Contains(vars, mark) && envvar.Get(vars, "BERTH_SOCKET") == m.options.Socket
	}, m.graces.interrupt)
}
