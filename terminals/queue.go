package terminals

import (
	"cmp"
	"slices"
	"sync"

	"berth/terminals/internal/locked"
)

// A queue holds a terminal's runs.
type queue struct {
	locked.Value[queueState]
	// admission keeps runs in arrival order while they are recorded and added.
	admission sync.Mutex
}

type queueState struct {
	// waiting is in the order of the runs' ids. It is replaced, never changed in place.
	waiting []*Run
	// attempt is the latest, until the driver has removed its files.
	attempt *attempt
	// lastRun and lastExit are what the tab shows.
	lastRun  RunID
	lastExit *int
}

// dequeue removes the waiting runs that match. If that leaves none, the output is no longer the
// echo of a run to come, and counts again for those who wait for a text.
func (t *Terminal) dequeue(match func(*Run) bool) (removed []*Run) {
	t.queue.Change(func(q *queueState) {
		removed = slices.DeleteFunc(slices.Clone(q.waiting), func(r *Run) bool { return !match(r) })
		if q.waiting = slices.DeleteFunc(slices.Clone(q.waiting), match); len(removed) > 0 && q.empty() {
			t.transcript.Unmute()
		}
	})
	return removed
}

// passOn moves the waiting runs that match to another owner of their key.
func (t *Terminal) passOn(match func(*Run) bool) {
	for _, r := range t.dequeue(match) {
		t.manager.move(r, t)
	}
}

func anyRun(*Run) bool { return true }

func (q *queue) setExit(code *int) { q.Change(func(s *queueState) { s.lastExit = code }) }

// add puts a run in its place. One that has moved here may be older than one that came directly.
func (s *queueState) add(r *Run) {
	at, _ := slices.BinarySearchFunc(s.waiting, r.id, func(other *Run, id RunID) int { return cmp.Compare(other.id, id) })
	s.waiting = slices.Insert(slices.Clip(s.waiting), at, r)
}

// active returns the attempt that has the shell, or nil.
func (s queueState) active() *attempt {
	if s.attempt == nil || s.attempt.stage() >= concluding {
		return nil
	}
	return s.attempt
}

// running returns the caller's run that has the shell, or nil.
func (s queueState) running() *Run {
	if a := s.active(); a != nil && !a.run.internal() {
		return a.run
	}
	return nil
}

// runs returns the callers' runs in order.
func (s queueState) runs() []*Run {
	return slices.DeleteFunc(slices.Concat([]*Run{s.running()}, s.waiting), func(r *Run) bool { return r == nil || r.internal() })
}

func (s queueState) empty() bool { return s.active() == nil && len(s.waiting) == 0 }
