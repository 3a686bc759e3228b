package proto

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"berth/internal/fault"
	"berth/internal/store"
	"berth/internal/vt"
)

// The requests about a terminal's status.
var (
	// SetStatus reports on a program's behalf.
	SetStatus = Op[SetStatusRequest, StatusReply]{Name: "set-status", Traits: Traits{Repeatable: true}}
	// WaitStatus is answered with the first status that is in one of the states.
	WaitStatus = Op[WaitStatusRequest, StatusReply]{Name: "wait-status", Traits: Traits{Repeatable: true}}
)

// StatusState is working, blocked, done, error or idle.
type StatusState string

// StatusKind is what a blocked program needs: permission, question, auth, or empty if it does not say.
type StatusKind string

// Status is how the work in a terminal stands. Its text is valid UTF-8 without control characters.
type Status struct {
	State   StatusState `json:"state"`
	Kind    StatusKind  `json:"kind"`
	App     string      `json:"app"`
	Message string      `json:"message"`
	// Progress is a percentage.
	Progress *int `json:"progress"`
}

// StatusOf returns nil for no status.
func StatusOf(s vt.Status) *Status {
	if s.State == vt.NoState {
		return nil
	}
	status := &Status{State: StatusState(s.State.String()), Kind: StatusKind(s.Kind.String()), App: s.App, Message: s.Message}
	if s.HasProgress {
		status.Progress = &s.Progress
	}
	return status
}

// StatusNews is an event's status. That of a terminal which has none any more is null, not left out.
type StatusNews struct {
	Present bool
	Status  *Status
}

// MarshalJSON implements json.Marshaler.
func (n StatusNews) MarshalJSON() ([]byte, error) { return json.Marshal(n.Status) }

// UnmarshalJSON implements json.Unmarshaler.
func (n *StatusNews) UnmarshalJSON(data []byte) error {
	n.Present = true
	return json.Unmarshal(data, &n.Status)
}

// SetStatusRequest is a report. One without a state clears the status.
type SetStatusRequest struct {
	// Terminal is empty for the caller's own or, outside berth, for the focus.
	Terminal string         `json:"terminal,omitzero"`
	Inside   Inside         `json:"inside,omitzero"`
	State    vt.State       `json:"state,omitzero"`
	Kind     vt.BlockedKind `json:"kind,omitzero"`
	App      store.Text     `json:"app,omitzero"`
	Message  store.Text     `json:"message,omitzero"`
	Progress *int           `json:"progress,omitzero"`
}

// WaitStatusRequest waits for a terminal to be in one of the states.
type WaitStatusRequest struct {
	Terminal string     `json:"terminal"`
	States   []vt.State `json:"states"`
	// Deadline is when to give up; zero means never.
	Deadline time.Time `json:"deadline,omitzero"`
}

// StatusReply is the JSON of `berth status` and, with a Failure, of `berth wait --status`.
type StatusReply struct {
	Terminal string  `json:"terminal"`
	Status   *Status `json:"status"`
}

// StateNames are the words for a state.
func StateNames() []string { return []string{"working", "blocked", "done", "error", "idle"} }

// ParseStates reads the names of states, in any letter case. Each word may be a list with commas.
func ParseStates(words ...string) (states []vt.State, _ error) {
	for name := range strings.SplitSeq(strings.Join(words, ","), ",") {
		var state vt.State
		if state.UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(name)))) != nil || state == vt.NoState {
			return nil, fault.New(fault.Usage, "%q is not a state: there are %s", name, strings.Join(StateNames(), ", "))
		}
		if !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	return states, nil
}
