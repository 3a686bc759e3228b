package terminals

import (
	"context"
	"slices"

	"berth/internal/fault"
	"berth/internal/vt"
)

// A turn is the work that a send or a run asked for. Its caller waits in a second request, and a
// person may see the result in between.
type turn struct {
	// unanswered is set until a waiter has been given a result.
	unanswered bool
	// seen is the result that a person's look ended meanwhile.
	seen Status
}

func (t *turn) keep(seen Status) {
	if t.unanswered {
		t.seen = seen
	}
}

type statusWaiter struct {
	states []vt.State
	found  chan Status
}

// offer gives a waiter the status if it wants it, and reports whether it did.
func (s *statuses) offer(w *statusWaiter, status Status) bool {
	if !slices.Contains(w.states, status.State) {
		return false
	}
	if w.found <- status; status.EndsWhenSeen() {
		s.turn = turn{}
	}
	return true
}

func (s *statuses) serveWaiters() {
	if s.current.State != vt.NoState {
		s.turn.seen = Status{}
	}
	s.waiters = slices.DeleteFunc(s.waiters, func(w *statusWaiter) bool { return s.offer(w, s.current) })
}

// WaitStatus returns the terminal's status as soon as it is in one of the states, however briefly.
func (t *Terminal) WaitStatus(ctx context.Context, states ...vt.State) (Status, error) {
	w := &statusWaiter{states: states, found: make(chan Status, 1)}
	t.statuses.Change(func(s *statuses) {
		if !s.offer(w, s.current) && (s.turn.seen.State == vt.NoState || !s.offer(w, s.turn.seen)) {
			s.waiters = append(s.waiters, w)
		}
	})
	var err error
	select {
	case status := <-w.found:
		return status, nil
	case <-ctx.Done():
		err = ctx.Err()
	case <-t.closed:
		err = fault.New(fault.Closed, "terminal %s closed before it had that status", t.id)
	}
	t.statuses.Change(func(s *statuses) { s.waiters = without(s.waiters, []*statusWaiter{w}) })
	if len(w.found) > 0 {
		return <-w.found, nil
	}
	return Status{}, err
}
