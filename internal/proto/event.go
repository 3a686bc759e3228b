package proto

import (
	"time"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/store"
)

// Events sends a note of type Event for everything that happens, beginning with EventListening.
// It is answered when the server stops.
var Events = Op[None, None]{Name: "events", Traits: Traits{Repeatable: true}}

// EventKind names what happened. Kinds may be added, never renamed.
type EventKind string

// The kinds.
const (
	EventListening      EventKind = "listening"
	EventMissed         EventKind = "missed"
	EventTerminalOpened EventKind = "terminal_opened"
	EventTerminalReady  EventKind = "terminal_ready"
	EventTerminalClosed EventKind = "terminal_closed"
	EventOwnerChanged   EventKind = "owner_changed"
	EventRunQueued      EventKind = "run_queued"
	EventRunStarted     EventKind = "run_started"
	EventRunWaiting     EventKind = "run_waiting_for_input"
	EventRunFinished    EventKind = "run_finished"
	EventServiceChanged EventKind = "service_changed"
	EventStatusChanged  EventKind = "status_changed"
	EventTitleChanged   EventKind = "title_changed"
	EventBell           EventKind = "bell"
	EventNotification   EventKind = "notification"
	EventSessionOpened  EventKind = "session_opened"
	EventSessionRenamed EventKind = "session_renamed"
	EventSessionClosed  EventKind = "session_closed"
	EventTabOpened      EventKind = "tab_opened"
	EventTabRenamed     EventKind = "tab_renamed"
	EventTabMoved       EventKind = "tab_moved"
	EventTabClosed      EventKind = "tab_closed"
	EventClientAttached EventKind = "client_attached"
	EventClientDetached EventKind = "client_detached"
	EventFocusChanged   EventKind = "focus_changed"
)

// HookEvents lists the kinds that are about more than one listener's stream.
func HookEvents() []EventKind {
	return []EventKind{
		EventTerminalOpened, EventTerminalReady, EventTerminalClosed, EventOwnerChanged,
		EventRunQueued, EventRunStarted, EventRunWaiting, EventRunFinished,
		EventServiceChanged, EventStatusChanged, EventTitleChanged, EventBell, EventNotification,
		EventSessionOpened, EventSessionRenamed, EventSessionClosed, EventTabOpened, EventTabRenamed, EventTabMoved, EventTabClosed,
		EventClientAttached, EventClientDetached, EventFocusChanged,
	}
}

// Event is a line of `berth events`. Fields that do not apply to its kind are left out.
type Event struct {
	Kind     EventKind  `json:"event"`
	Time     time.Time  `json:"time"`
	Terminal string     `json:"terminal,omitzero"`
	Run      string     `json:"run,omitzero"`
	Env      store.Text `json:"env,omitzero"`
	Cwd      store.Text `json:"cwd,omitzero"`
	Name     store.Text `json:"name,omitzero"`
	Owner    *bool      `json:"owner,omitzero"`
	Command  string     `json:"command,omitzero"`
	// State and ExitCode are a run's.
	State     *record.State `json:"state,omitzero"`
	ExitCode  *int          `json:"exit_code,omitzero"`
	Error     string        `json:"error,omitzero"`
	ErrorCode fault.Code    `json:"error_code,omitzero"`
	// ServiceState is that of the service called Name, of the project at Cwd.
	ServiceState ServiceState `json:"service_state,omitzero"`
	// Session and Tab are ids. Client tells apart the attached clients of one server.
	Session string     `json:"session,omitzero"`
	Tab     string     `json:"tab,omitzero"`
	Client  uint64     `json:"client,omitzero"`
	Status  StatusNews `json:"status,omitzero"`
	// Title is a program's, or a notification's with its Message. Either may be empty.
	Title   *string `json:"title,omitzero"`
	Message *string `json:"message,omitzero"`
	// Count is how many events were missed. It is left out when nobody can know.
	Count int `json:"count,omitzero"`
}

// Public returns the value with text that is valid UTF-8, so that its JSON holds plain strings.
func (e Event) Public() Event {
	makeValid(&e.Env, &e.Cwd, &e.Name)
	return e
}
