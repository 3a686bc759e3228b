package terminals

import (
	"bytes"
	"slices"
	"syscall"
	"time"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/proc"
)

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

// Surroundings returns the directory and the variables with which another process can do as the run
// does, given those of a caller. What only the shell's start-up files set is not among them.
func (r *Run) Surroundings(callerVars []string) (dir string, vars []string, err error) {
	t := r.terminal.Load()
	if t == nil || t.isFar() {
		return "", nil, fault.New(fault.Unsupported, "run %s is in no terminal of this machine", r.id)
	}
	q := r.request
	q.Vars = callerVars
	ticket, err := t.inline(q)
	if err != nil {
		return "", nil, err
	}
	return ticket.Inline.Dir, envvar.Unset(ticket.Inline.Vars, "BERTH_RUN", "BERTH_TERMINAL"), nil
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
	}, killAfter)
}

// sharedVars returns the variables that every run in the terminal gets, as its project's ports.
func (t *Terminal) sharedVars() []string {
	if t.manager.options.RunVars == nil || t.isFar() {
		return nil
	}
	return t.manager.options.RunVars(t.spec.Dir)
}
