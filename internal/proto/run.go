package proto

import (
	"time"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/store"
)

// The requests about runs. A run is named by its id as the user wrote it.
var (
	// Submit queues a run and, unless told not to wait, streams its output and answers when it is
	// over. The server's notes are Progress, the client's are Orders.
	Submit = Op[RunRequest, RunReply]{
		Name: "run", Traits: Traits{Starts: true, Repeatable: true, Talks: true},
		key: func(r RunRequest) Key { return r.Key },
	}
	// Wait follows a run that exists. Its notes are Progress.
	Wait = Op[WaitRequest, Run]{Name: "wait", Traits: Traits{Repeatable: true}}
	// Runs lists recent and queued runs, oldest first.
	Runs = Op[None, []Run]{Name: "runs", Traits: Traits{Repeatable: true}}
	// Cancel is answered once the run is over.
	Cancel = Op[CancelRequest, Run]{Name: "cancel", Traits: Traits{Repeatable: true}}
)

// Exit codes of a run that are berth's and not the command's.
const (
	ExitTimeout   = 124
	ExitFailed    = 125
	ExitCancelled = 130
)

// DefaultMaxOutput is how much of a run's output its JSON holds unless the caller says otherwise.
const DefaultMaxOutput = 1 << 20

// Format is the form in which output is streamed. The zero value streams nothing.
type Format string

// The formats.
const (
	Plain  Format = "plain"
	Styled Format = "styled"
	Raw    Format = "raw"
)

// IfBusy says what a run does when its terminal is in use. The zero value is BusyAuto.
type IfBusy string

// The policies.
const (
	BusyAuto      IfBusy = "auto"
	BusyQueue     IfBusy = "queue"
	BusyNew       IfBusy = "new"
	BusyInterrupt IfBusy = "interrupt"
	BusyFail      IfBusy = "fail"
)

// RunRequest asks for either Argv or Line to be run.
type RunRequest struct {
	Key       Key       `json:"key"`
	Placement Placement `json:"placement,omitzero"`
	Inside    Inside    `json:"inside,omitzero"`

	Argv    []store.Text  `json:"argv,omitzero"`
	Line    store.Text    `json:"line,omitzero"`
	SetVars []store.Text  `json:"set_vars,omitzero"`
	Timeout time.Duration `json:"timeout,omitzero"`
	IfBusy  IfBusy        `json:"if_busy,omitzero"`

	// Project uses the terminal of the root of the key's project. The command still starts in the key's directory.
	Project bool `json:"project,omitzero"`

	Background bool   `json:"background,omitzero"`
	NoWait     bool   `json:"no_wait,omitzero"`
	Stdin      bool   `json:"stdin,omitzero"`
	NoPager    bool   `json:"no_pager,omitzero"`
	Format     Format `json:"format,omitzero"`
	Restart    bool   `json:"restart,omitzero"`
	// Pipe gives the command pipes for its stdout and stderr. With any Format, their bytes are streamed.
	// A Position is then the Offsets in the two, of which each frame advances one.
	Pipe bool `json:"pipe,omitzero"`
	// MaxOutput is how many bytes of output the reply holds at most; zero means none.
	MaxOutput int `json:"max_output,omitzero"`

	// Token makes the request safe to repeat: the same token gives the same run.
	Token string `json:"token"`
	// Resume is set once the caller knows that the run was accepted.
	Resume *Position `json:"resume,omitzero"`
}

// RunReply is the run, or else tells the caller to execute the command itself.
type RunReply struct {
	Run    Run     `json:"run"`
	Inline *Inline `json:"inline,omitzero"`
}

// Inline is how to execute a request that was made from inside its own terminal's active run.
type Inline struct {
	Dir   store.Text   `json:"dir"`
	Vars  []store.Text `json:"vars"`
	Shell store.Text   `json:"shell"`
}

// Progress reports on a run that is not over. The first one tells that the run was accepted.
type Progress struct {
	Remark
	// Run and Terminal are empty in a note that holds only a remark.
	Run      string `json:"run,omitzero"`
	Terminal string `json:"terminal,omitzero"`
	// WaitsFor says why the run is still queued.
	WaitsFor        string `json:"waits_for,omitzero"`
	WaitingForInput bool   `json:"waiting_for_input,omitzero"`
	// StdinPath is a FIFO that the caller opens, fills and closes.
	StdinPath store.Text `json:"stdin_path,omitzero"`
	// PipePaths are FIFOs that the caller first opens for reading, and never reads. They keep what the
	// command writes while no server runs.
	PipePaths [2]store.Text `json:"pipe_paths,omitzero"`
}

// Order is what a waiting caller can tell its run.
type Order string

// The orders.
const (
	OrderCancel    Order = "cancel"
	OrderBreakPipe Order = "break_pipe"
)

// WaitRequest follows a run until it is over or the deadline has passed. Either way the reply is
// the run as it then is.
type WaitRequest struct {
	Run      string    `json:"run"`
	Since    int64     `json:"since,omitzero"`
	Deadline time.Time `json:"deadline,omitzero"`
	// Stream asks for the plain text from Since on, as it comes.
	Stream bool `json:"stream,omitzero"`
	// MaxOutput is how many bytes of output the reply holds at most; zero means none.
	MaxOutput int `json:"max_output,omitzero"`
	// UntilInput also ends the wait when the command, or the one it is queued behind, waits for input.
	UntilInput bool   `json:"until_input,omitzero"`
	Inside     Inside `json:"inside,omitzero"`
}

// CancelRequest names the run to cancel.
type CancelRequest struct {
	Run string `json:"run"`
}

// Run is the JSON of `berth run`, `wait` and `runs`.
type Run struct {
	ID              string       `json:"id"`
	Terminal        string       `json:"terminal"`
	Created         bool         `json:"created"`
	Env             store.Text   `json:"env"`
	Cwd             store.Text   `json:"cwd"`
	Name            store.Text   `json:"name"`
	Job             store.Text   `json:"job"`
	Command         string       `json:"command"`
	State           record.State `json:"state"`
	ExitCode        *int         `json:"exit_code"`
	Output          store.Text   `json:"output"`
	Truncated       bool         `json:"truncated"`
	Offset          int64        `json:"offset"`
	WaitingForInput bool         `json:"waiting_for_input"`
	QueuedAt        *time.Time   `json:"queued_at"`
	StartedAt       *time.Time   `json:"started_at"`
	DurationMS      int64        `json:"duration_ms"`
	Failure
	Warnings []string `json:"warnings"`
	// Stdout and Stderr are set for a run with pipes, if the reply holds output. They are always from the start.
	Stdout *store.Text `json:"stdout,omitzero"`
	Stderr *store.Text `json:"stderr,omitzero"`
	// PipeBytes is how much has gone through each of its pipes.
	PipeBytes *record.Offsets `json:"pipe_bytes,omitzero"`
}

// Public returns the value with text that is valid UTF-8, so that its JSON holds plain strings.
func (r Run) Public() Run {
	makeValid(&r.Env, &r.Cwd, &r.Name, &r.Job, &r.Output)
	r.Warnings, r.PipeBytes = append([]string{}, r.Warnings...), nil
	if r.Stdout != nil {
		r.Stdout, r.Stderr = new(*r.Stdout), new(*r.Stderr)
		makeValid(r.Stdout, r.Stderr)
	}
	return r
}

// WithPipes adds what a run's pipes hold, each cut to limit bytes if that is positive, or else only their sizes.
func (r Run) WithPipes(pipes record.Pipes, limit int) Run {
	if len(pipes) == 0 {
		return r
	}
	if r.PipeBytes = new(pipes.Sizes()); limit <= 0 {
		return r
	}
	for i, into := range []**store.Text{&r.Stdout, &r.Stderr} {
		text, end, truncated := pipes[i].Excerpt(0, limit)
		*into, r.PipeBytes[i], r.Truncated = new(store.Text(text)), end, r.Truncated || truncated
	}
	return r
}

// Offsets reads the position in a run's pipes.
func (p Position) Offsets() record.Offsets { return record.Offsets{p.Bytes, p.Text} }

// PositionIn undoes Offsets.
func PositionIn(at record.Offsets) Position {
	return Position{Bytes: at[record.Stdout], Text: at[record.Stderr]}
}

// Failure is how an error stands in JSON output.
type Failure struct {
	Error     string     `json:"error"`
	ErrorCode fault.Code `json:"error_code"`
	Hint      string     `json:"hint"`
}

// FailureOf maps nil to the zero Failure.
func FailureOf(err *fault.Error) Failure {
	if err == nil {
		return Failure{}
	}
	return Failure{Error: err.Message, ErrorCode: err.Code, Hint: err.Hint}
}

// Err undoes FailureOf.
func (f Failure) Err() error {
	if f == (Failure{}) {
		return nil
	}
	return &fault.Error{Code: f.ErrorCode, Message: f.Error, Hint: f.Hint}
}

// FailedRun stands for a run that the server refused, or that it can no longer tell about.
func FailedRun(err error) Run {
	run := Run{State: record.Failed, ExitCode: new(ExitFailed), Failure: FailureOf(fault.From(err))}
	switch run.ErrorCode {
	case fault.Lost:
		run.State = record.Lost
	case fault.Cancelled:
		run.State, run.ExitCode = record.Cancelled, new(ExitCancelled)
	}
	return run
}
