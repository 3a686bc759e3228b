package terminals

import (
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/machine"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

const (
	// killAfter is how long a command may ignore an interrupt.
	killAfter = 3 * time.Second
	// closeAfter is how long after that the shell may take to end the run, before it goes too.
	closeAfter = 2 * time.Second
)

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
	waited := now.Sub(in.since)
	if waited >= killAfter+closeAfter {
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
	case waited >= killAfter && in.killed != group:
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
			if time.Since(in.since) >= killAfter {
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
