package terminals

import (
	"time"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
)

// Event is something that happened to a terminal or to one of its runs.
type Event struct {
	Kind     EventKind
	Time     time.Time
	Terminal *Terminal
	// Run is set for the events of runs.
	Run record.Run
	// Screen is set for Signalled, and for the Changed that a program's new title causes.
	Screen vt.Event
	// Status is set for StatusChanged.
	Status Status
	// Place is set for Opened.
	Place Place
	// Err is set for Closing and Closed if the terminal failed to start.
	Err *fault.Error
	// Killed is set for both if the shell was ended from outside, as when the machine shuts down.
	// The next server then restores the terminal if this one ends before KeptUntil.
	Killed    bool
	KeptUntil time.Time
}

// EventKind says what an Event reports.
type EventKind uint8

// The kinds of event.
const (
	// Opened is a terminal's first event. It comes before the request that created it returns.
	Opened EventKind = iota
	Ready
	// Closed is its last, once its runs have ended and its processes are gone.
	Closed
	// OwnerChanged names a terminal that took its key from another.
	OwnerChanged
	RunQueued
	RunStarted
	RunWaiting
	RunFinished
	// Changed says that the terminal's Info may differ.
	Changed
	// Output is the first output since the terminal was last watched.
	Output
	// Signalled passes on a program's bell, clipboard request or notification.
	Signalled
	// Closing says that the terminal has left the list and given up its key. Closed follows.
	Closing
	// StatusChanged gives the terminal's new Status. Each change has one, in order.
	StatusChanged
	// ProcessExited says that the shell or program has ended, and that the terminal stays.
	ProcessExited
)

// Observe calls f with every event until cancel is called. f runs on the goroutine that caused the
// event: it may read a terminal, but must not block or submit runs.
func (m *Manager) Observe(f func(Event)) (cancel func()) { return m.observers.Add(f) }

func (m *Manager) emit(e Event) {
	e.Time = time.Now()
	for _, observe := range m.observers.Get() {
		(*observe)(e)
	}
}

// emit delivers an event after the terminal's Opened and before its Closed, or not at all.
func (t *Terminal) emit(e Event) {
	if t.life.Hold(lifecycle.Closed) {
		defer t.release()
		if effect := t.statusEffect(e); effect != nil {
			t.recordStatus(effect)
			defer t.announceStatus()
		}
		e.Terminal = t
		t.manager.emit(e)
	}
}

func (t *Terminal) release() {
	if t.life.Release() {
		t.wake()
	}
}

// Tap calls f with all that any terminal's programs write, without berth's marks, until cancel is
// called. f must neither block nor keep the bytes.
func (m *Manager) Tap(f func(id ID, output []byte)) (cancel func()) { return m.taps.Add(f) }
