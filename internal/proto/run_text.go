package proto

import (
	"time"

	"berth/internal/fault"
	"berth/internal/store"
)

// WaitRunText is answered when a run's output matches, the run is over, or the deadline has passed.
var WaitRunText = Op[RunTextRequest, RunText]{Name: "wait_run_text", Traits: Traits{Repeatable: true}}

// RunTextRequest waits for a regular expression in one run's plain text, from an offset on.
type RunTextRequest struct {
	Run     string     `json:"run"`
	Pattern store.Text `json:"pattern"`
	Since   int64      `json:"since,omitzero"`
	// Deadline is when to give up; zero means never.
	Deadline time.Time `json:"deadline,omitzero"`
	Inside   Inside    `json:"inside,omitzero"`
}

// RunText is how such a wait ended.
type RunText struct {
	Run   Run        `json:"run"`
	Found bool       `json:"found"`
	Match store.Text `json:"match"`
	// End is the offset after the match, or else after the output.
	End int64 `json:"end"`
	// LastLines end the output of a run that has no match.
	LastLines store.Text `json:"last_lines"`
}

// Err says why there is no match, or is nil.
func (t RunText) Err(pattern store.Text) error {
	switch run := t.Run; {
	case t.Found:
		return nil
	case run.Error != "":
		return &fault.Error{Code: fault.RunEnded, Message: run.ID + " ended before its output matched " + string(pattern) + ": " + run.Error, Hint: run.Hint}
	case run.ExitCode != nil:
		return fault.New(fault.RunEnded, "%s exited with %d before its output matched %s", run.ID, *run.ExitCode, pattern)
	case run.WaitingForInput:
		return fault.New(fault.Timeout, "timed out: nothing in the output of %s matches %s, and it is waiting for input in %s", run.ID, pattern, run.Terminal)
	default:
		return fault.New(fault.Timeout, "timed out: nothing in the output of %s matches %s, and it is still %s", run.ID, pattern, run.State)
	}
}
