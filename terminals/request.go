package terminals

import (
	"slices"
	"strings"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/store"
)

// Request asks for a run in the terminal that its Spec names.
type Request struct {
	Spec
	// StartDir is where the command starts, if that is not the key's directory.
	StartDir string
	// Argv is a program from PATH and its arguments. Without it, Line is a line for the terminal's shell.
	Argv []string
	Line string
	// SetVars are NAME=value entries for this command only.
	SetVars []string
	// VariableFile has more of them, over which SetVars win.
	VariableFile VariableFile
	// Timeout counts from the request. Zero means none.
	Timeout time.Duration
	IfBusy  IfBusy
	// Background runs the command in a terminal dedicated to it, unless it is running there already.
	Background bool
	// Restart has a background run replace even the same command.
	Restart bool
	// NoWait says that the run does not depend on its caller.
	NoWait bool
	// Stdin has the command read a FIFO in place of the terminal.
	Stdin bool
	// NoPager turns off pagers and git's editor.
	NoPager bool
	Format  Format
	// Parent is the run from inside which the request is made.
	Parent RunID
	// Group is the caller's process group. It tells the parent of a caller who has lost BERTH_RUN.
	Group int
	// Caller is its process, if that is known. After a restart, the run waits for it as long as it lives.
	Caller proc.Identity
	// Job names the job that the run belongs to.
	Job string
	// Token is the caller's random name for the request. Submitting it again returns the same run.
	Token string
	// Resume is set by a caller who knows that the run was accepted, and has its output up to there.
	Resume *Position

	// invocation is the part of the caller's variables that goes with this run only.
	invocation environ.Invocation
}

// IfBusy says what a run does when its terminal is in use.
type IfBusy uint8

// The choices.
const (
	// BusyAuto queues behind runs, and takes a fresh terminal if a person's program holds this one.
	BusyAuto IfBusy = iota
	// BusyQueue waits for anything.
	BusyQueue
	// BusyNew takes the key with a fresh terminal at once.
	BusyNew
	// BusyInterrupt cancels the active run, and is otherwise BusyAuto.
	BusyInterrupt
	// BusyFail refuses the run.
	BusyFail
)

var ifBusyNames = [...]string{"auto", "queue", "new", "interrupt", "fail"}

func (b IfBusy) String() string { return ifBusyNames[b] }

// MarshalText returns the name that --if-busy takes.
func (b IfBusy) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads the name that --if-busy takes.
func (b *IfBusy) UnmarshalText(text []byte) error {
	i := slices.Index(ifBusyNames[:], string(text))
	if i < 0 {
		return fault.New(fault.Usage, "%q is not one of %s", text, strings.Join(ifBusyNames[:], ", "))
	}
	*b = IfBusy(i)
	return nil
}

func (q Request) check() error {
	for _, text := range slices.Concat(q.Argv, q.SetVars, []string{q.Line}) {
		if strings.ContainsRune(text, 0) {
			return fault.New(fault.Usage, "a command or variable cannot hold a NUL byte")
		}
	}
	for _, entry := range q.SetVars {
		if name, value, found := strings.Cut(entry, "="); !found || !environ.ValidName(name) {
			return fault.New(fault.Usage, "%s is not NAME=VALUE with a name of letters, digits and underscores", plain.Printable(entry))
		} else if len(q.Argv) == 0 && shell.Reserved(name, value) {
			return fault.New(fault.Usage, "-e cannot set %s for a line: shells keep that variable for themselves", name).
				WithHint("Give the command after -- instead of -c.")
		}
	}
	switch {
	case q.Restart && (!q.Background || q.IfBusy != BusyAuto && q.IfBusy != BusyInterrupt):
		return fault.New(fault.Usage, "--restart replaces a --background run, and cannot go with another --if-busy")
	case q.Format == PipedBytes && q.Background:
		return fault.New(fault.Usage, "--pipe needs a caller that waits for the run")
	case q.Format == PipedBytes && q.Env.Far != nil:
		return fault.New(fault.Unsupported, "--pipe cannot reach a command on another machine").
			WithHint("Redirect its output to a file there with -c, and copy that.")
	case q.Stdin && q.NoWait:
		return fault.New(fault.Usage, "--stdin needs a caller that waits for the run")
	case q.Stdin && q.Env.Far != nil:
		return fault.New(fault.Unsupported, "--stdin cannot reach a command on another machine").
			WithHint("Copy the input there and redirect it with -c.")
	}
	return nil
}

// newRecord is the record of a run that has just been asked for.
func (q Request) newRecord(id RunID) record.Run {
	return record.Run{
		ID: uint64(id), Parent: uint64(q.Parent), Token: q.Token, Queued: time.Now(),
		Env: store.Text(q.Env.ID), Dir: store.Text(q.Dir), Name: store.Text(q.Name), Job: store.Text(q.Job),
		Argv: store.Texts(q.Argv), Line: store.Text(q.Line), Vars: store.Texts(q.SetVars),
	}
}
