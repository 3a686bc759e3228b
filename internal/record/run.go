// Package record owns the record of runs: a journal of what was asked and how it ended, and
// each run's output as plain text. Both are private, bounded and survive a killed server.
//
// In the log's folder, journal.jsonl holds a line with the format's version and the file's
// length, and then a line of JSON for each run; a line that is out of date is overwritten with
// blanks. ID.out holds the output of a run that had any, and ID.stdout.out and ID.stderr.out the
// bytes of its pipes.
package record

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/store"
)

// State is how far a run has come, or how it ended.
type State uint8

// The states. Those after Running are final.
const (
	Queued State = iota
	Running
	Done
	Timeout
	Cancelled
	Failed
	Lost
)

var stateNames = [...]string{"queued", "running", "done", "timeout", "cancelled", "failed", "lost"}

// Finished reports whether the state is final.
func (s State) Finished() bool { return s > Running }

func (s State) String() string {
	if int(s) >= len(stateNames) {
		return fmt.Sprintf("state(%d)", s)
	}
	return stateNames[s]
}

// MarshalText gives the state's name.
func (s State) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads a state's name.
func (s *State) UnmarshalText(text []byte) error {
	i := slices.Index(stateNames[:], string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a state of a run", text)
	}
	*s = State(i)
	return nil
}

// Run is what is known of one run, apart from its output.
type Run struct {
	ID       uint64 `json:"id"`
	Terminal uint64 `json:"terminal,omitzero"`
	// Parent is the run from inside which this one was asked for.
	Parent uint64 `json:"parent,omitzero"`
	// Token is the caller's random name for its request.
	Token string     `json:"token,omitzero"`
	Env   store.Text `json:"env,omitzero"`
	Dir   store.Text `json:"cwd,omitzero"`
	Name  store.Text `json:"name,omitzero"`
	Job   store.Text `json:"job,omitzero"`
	// Argv is a program and its arguments. If it is empty, Line is a line for the shell.
	Argv []store.Text `json:"argv,omitempty"`
	Line store.Text   `json:"line,omitzero"`
	// Vars are set for this command only. They may be secret, and are forgotten once it is over.
	Vars []store.Text `json:"vars,omitempty"`
	// HadVars says that Vars have been forgotten, so that the record cannot repeat the run.
	HadVars bool `json:"had_vars,omitzero"`

	State           State        `json:"state"`
	ExitCode        *int         `json:"exit_code,omitzero"`
	Error           *fault.Error `json:"error,omitzero"`
	Created         bool         `json:"created,omitzero"`
	Truncated       bool         `json:"truncated,omitzero"`
	WaitingForInput bool         `json:"waiting_for_input,omitzero"`
	// Warnings are for the run's caller. They are only ever added to.
	Warnings []string `json:"warnings,omitempty"`

	Queued   time.Time `json:"queued,omitzero"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`

	// Detail is what the next server needs to carry the run on. It is forgotten with Vars.
	Detail json.RawMessage `json:"detail,omitempty"`
}

// Command returns the command as a person would type it, safe to show on one line.
func (r Run) Command() string {
	if len(r.Argv) == 0 {
		return plain.Printable(string(r.Line))
	}
	words := make([]string, len(r.Argv))
	for i, arg := range r.Argv {
		words[i] = quote(string(arg))
	}
	return plain.Printable(strings.Join(words, " "))
}

func quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:=,@%+", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// BackgroundPrefix starts the name of a terminal that is dedicated to a background command.
const BackgroundPrefix = "bg:"

// InBackground reports whether the run's terminal is named after a background command.
func (r Run) InBackground() bool { return strings.HasPrefix(string(r.Name), BackgroundPrefix) }
