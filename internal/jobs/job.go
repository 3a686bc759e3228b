// Package jobs owns commands that run by the clock: their schedules, their files and their history.
//
// One goroutine sleeps until the next job is due, and starts a goroutine for each job that is. That
// one writes the coming run's token to the job's file and only then submits the run, so that a
// later server finds the run again, or calls it lost, but never repeats it. A run's end arrives as
// an event of the terminals' manager. Jobs share no lock while they touch the disk or a terminal.
package jobs

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

// DefaultTimeout is how long a job's run may take unless the job says otherwise.
const DefaultTimeout = time.Hour

const (
	// maxName, in bytes, keeps a job's file name within every file system's limit.
	maxName = 100
	maxJobs = 500
	// maxHistory matches the record, which lets go of a job's earlier runs first.
	maxHistory = record.JobShare
)

// Job is a command, where it runs and when. Its slices are never changed in place.
type Job struct {
	Name     string   `json:"name"`
	Schedule Schedule `json:"schedule"`
	// Token is the name that the caller gave its request to add the job.
	Token string `json:"token,omitzero"`

	Env environ.Env `json:"env"`
	// EnvChosen is set unless auto picked Env.
	EnvChosen bool       `json:"env_chosen,omitzero"`
	Dir       store.Text `json:"cwd"`
	// TerminalName, if there is one, replaces "job:" and Name.
	TerminalName store.Text `json:"terminal_name,omitzero"`
	// Vars are the variables that the job's shell starts with, and SetVars those of the command.
	Vars    []store.Text `json:"vars,omitempty"`
	SetVars []store.Text `json:"set_vars,omitempty"`
	Cols    int          `json:"cols,omitzero"`
	Rows    int          `json:"rows,omitzero"`
	// Argv is a program and its arguments. If it is empty, Line is a line for the shell.
	Argv []store.Text `json:"argv,omitempty"`
	Line store.Text   `json:"line,omitzero"`
	// Timeout is zero for none.
	Timeout time.Duration `json:"timeout_ns,omitzero"`

	Paused bool `json:"paused,omitzero"`
	// Next is when the job is due, or zero if it is paused or never will be.
	Next time.Time `json:"next,omitzero"`
	// Planned is when Next was worked out. A clock that reads less has been set back.
	Planned time.Time `json:"planned"`
	// Fired is when the job last came due.
	Fired time.Time `json:"fired,omitzero"`
	// History is oldest first. Only its last run can be unfinished.
	History []Entry `json:"history,omitempty"`
}

// Entry is one run of a job, or a stretch of times at which it was skipped.
type Entry struct {
	Time    time.Time     `json:"time"`
	Trigger proto.Trigger `json:"trigger"`
	// Skipped counts the times, from Time on, that the job came due while its last run was not
	// over. An entry that has any is no run.
	Skipped int `json:"skipped,omitzero"`

	// Token finds the run for as long as its id is not on the disk.
	Token    string        `json:"token,omitzero"`
	Run      uint64        `json:"run,omitzero"`
	Terminal uint64        `json:"terminal,omitzero"`
	State    record.State  `json:"state"`
	ExitCode *int          `json:"exit_code,omitzero"`
	Error    *fault.Error  `json:"error,omitzero"`
	Duration time.Duration `json:"duration_ns,omitzero"`
}

// Command returns the command as a person would type it, safe to show on one line.
func (j Job) Command() string { return record.Run{Argv: j.Argv, Line: j.Line}.Command() }

// Last returns the latest run, which may not be over.
func (j Job) Last() (Entry, bool) {
	if i := j.lastIndex(); i >= 0 {
		return j.History[i], true
	}
	return Entry{}, false
}

// Result says in a word or two how the run stands: "ok", "exit 3", "running", "timeout".
func (e Entry) Result() string {
	switch {
	case e.Skipped > 0:
		return string(proto.JobSkipped)
	case e.State != record.Done || e.ExitCode == nil:
		return e.State.String()
	case *e.ExitCode == 0:
		return "ok"
	}
	return fmt.Sprintf("exit %d", *e.ExitCode)
}

func (j Job) lastIndex() int {
	for i, e := range slices.Backward(j.History) {
		if e.Skipped == 0 {
			return i
		}
	}
	return -1
}

// active returns the run that is not over, if there is one.
func (j Job) active() (Entry, bool) {
	last, ok := j.Last()
	return last, ok && !last.State.Finished()
}

// withEntry adds to the history. Skips in a row make one entry, so they push no run out of it.
func (j Job) withEntry(e Entry) Job {
	j.History = slices.Clone(j.History)
	if last := len(j.History) - 1; e.Skipped > 0 && last >= 0 && j.History[last].Skipped > 0 {
		j.History[last].Skipped += e.Skipped
		return j
	}
	j.History = append(j.History[max(len(j.History)+1-maxHistory, 0):], e)
	return j
}

// withLast replaces the latest run.
func (j Job) withLast(e Entry) Job {
	j.History = slices.Clone(j.History)
	j.History[j.lastIndex()] = e
	return j
}

// following brings the entry up to date with its run's record.
func (e Entry) following(run record.Run) Entry {
	e.Token, e.Run, e.Terminal = run.Token, run.ID, run.Terminal
	e.State, e.ExitCode, e.Error = run.State, run.ExitCode, run.Error
	if !run.Started.IsZero() && !run.Finished.IsZero() {
		e.Duration = max(run.Finished.Sub(run.Started), 0)
	}
	return e
}

// ended closes an entry whose run was refused or cannot be found.
func (e Entry) ended(state record.State, err error) Entry {
	e.State, e.ExitCode, e.Error = state, new(proto.ExitFailed), fault.From(err)
	return e
}

// check refuses a job that could never run.
func (j Job) check() error {
	if err := CheckName(j.Name); err != nil {
		return err
	}
	if len(j.Argv) == 0 && j.Line == "" {
		return fault.New(fault.Usage, "job %s has no command", j.Name)
	}
	if j.Timeout < 0 {
		return fault.New(fault.Usage, "--timeout: %v is negative", j.Timeout)
	}
	return j.Schedule.Check()
}

// CheckName refuses a name that a job cannot have.
func CheckName(name string) error {
	foreign := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:", r)
	}
	if name == "" || len(name) > maxName || name[0] == '.' || name[0] == '-' || strings.ContainsFunc(name, foreign) {
		return fault.New(fault.Usage, "NAME: %q cannot be the name of a job", name).
			WithHint("Use up to %d letters, digits, '.', ':', '_' and '-', and start with neither '.' nor '-'.", maxName)
	}
	return nil
}
