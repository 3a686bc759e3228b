package terminals

import (
	"slices"
	"sync"
	"time"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/vt"
)

// Event is something that happened to a terminal or to one of its runs.
type Event struct {
	Kind     EventKind
	Time     time.Time
	Terminal *Terminal
	// Run is set for the events of runs.
	Run record.Run
	// Screen is set for Signalled.
	Screen vt.Event
	// Place is set for Opened.
	Place Place
	// Err is set for Closed if the terminal failed to start.
	Err *fault.Error
	// Killed is set for Closed if the shell was ended from outside, as when the machine shuts down.
	Killed bool
}

// EventKind says what an Event reports.
type EventKind uint8

// The kinds of event.
const (
	// Opened comes before the request that created the terminal returns.
	Opened EventKind = iota
	Ready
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
)

// Observe calls f with every event until cancel is called. f runs on the goroutine that caused the
// event: it may read a terminal, but must not block or submit runs.
func (m *Manager) Observe(f func(Event)) (cancel func()) { return m.observers.add(f) }

func (m *Manager) emit(e Event) {
	e.Time = time.Now()
	for _, observe := range m.observers.list() {
		(*observe)(e)
	}
}

func (t *Terminal) emit(kind EventKind) { t.manager.emit(Event{Kind: kind, Terminal: t}) }

// callbacks is a list that can be called without a lock while it is being changed.
type callbacks[F any] struct {
	mu  sync.Mutex
	all []*F // replaced, never changed in place
}

func (c *callbacks[F]) add(f F) (remove func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = append(slices.Clip(c.all), &f)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.all = slices.DeleteFunc(slices.Clone(c.all), func(other *F) bool { return other == &f })
	}
}

func (c *callbacks[F]) list() []*F {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all
}

// A beacon wakes everyone who waits for the next change. Its owner's lock guards it.
type beacon struct{ next chan struct{} }

func (b *beacon) wait() <-chan struct{} {
	if b.next == nil {
		b.next = make(chan struct{})
	}
	return b.next
}

func (b *beacon) fire() {
	if b.next != nil {
		close(b.next)
		b.next = nil
	}
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
