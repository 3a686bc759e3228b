// Package lifecycle owns the one value that says how far a terminal has come, and why it closes.
package lifecycle

import (
	"context"
	"slices"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/locked"
)

// Phase is a step in a terminal's life.
type Phase uint8

// The phases, in the order in which they compare.
const (
	Created   Phase = iota // in the cache, but not yet announced
	Dormant                // restored without a shell, which its first use starts
	Exited                 // its shell or program has ended, and only a respawn starts another
	Starting               // its shell has yet to show a prompt
	Resetting              // its processes are being ended, and it stays
	Prompted               // the shell has shown its prompt; that has yet to be saved and announced
	Ready                  // runs may start
	Closing                // it has no key, and its processes are being ended
	Closed
)

// transitions lists what may follow each phase.
var transitions = [...][]Phase{
	Created:   {Dormant, Exited, Starting, Ready, Closing},
	Dormant:   {Starting, Resetting, Closing},
	Exited:    {Resetting, Closing},
	Starting:  {Prompted, Resetting, Closing},
	Resetting: {Dormant, Exited, Starting, Closing},
	Prompted:  {Ready, Resetting, Closing},
	Ready:     {Resetting, Closing},
	Closing:   {Closed},
	Closed:    {},
}

// Reason is why a terminal closes, which decides what becomes of its runs and its files.
type Reason uint8

// The reasons.
const (
	Failed    Reason = iota // its runs fail
	Requested               // its runs are cancelled
	Suspended               // the same, but the next server restores it
	Replaced                // its queued runs move to a new terminal
	Swept                   // the same, for being idle
	Killed                  // the same, but the machine may be going down, so its files stay a while
)

// Ending is a Reason and what callers are told of it.
type Ending struct {
	Reason Reason
	Cause  *fault.Error
	At     time.Time
}

// Life is safe for concurrent use.
type Life struct{ now locked.Value[state] }

type state struct {
	phase  Phase
	ending Ending
	// holds counts the events being delivered and the unfinished runs. Closed comes after them.
	holds int
	// start is the latest try at starting a shell. It is cancelled with the result.
	start  context.Context
	settle context.CancelCauseFunc
}

// New returns a Life that is Created.
func New() *Life {
	l := &Life{}
	l.now.Change((*state).newStart)
	return l
}

func (s *state) newStart() { s.start, s.settle = context.WithCancelCause(context.Background()) }

func (l *Life) Phase() Phase { return l.now.Get().phase }

// Ending has no cause before Closing.
func (l *Life) Ending() Ending { return l.now.Get().ending }

// Start returns a context that ends with the latest start. Its cause is a fault if that failed.
func (l *Life) Start() context.Context { return l.now.Get().start }

// Move reports whether the phase was from, and is now to.
func (l *Life) Move(from, to Phase) bool { return l.MoveBecause(from, to, nil) }

// MoveBecause is Move for a start that has failed: those who wait for it get the cause.
func (l *Life) MoveBecause(from, to Phase, cause *fault.Error) bool {
	return l.now.Try(func(s *state) bool {
		switch {
		case s.phase != from || !s.enter(to):
			return false
		case cause != nil:
			s.settle(cause)
		case to == Ready, to == Exited:
			s.settle(nil)
		case to == Starting && s.start.Err() != nil:
			s.newStart()
		}
		return true
	}) == nil
}

// End moves to Closing from any phase. The first ending stands, and only it is reported.
func (l *Life) End(reason Reason, cause *fault.Error) bool {
	return l.now.Change(func(s *state) {
		if s.enter(Closing) {
			s.ending = Ending{Reason: reason, Cause: cause, At: time.Now()}
		}
	}).phase < Closing
}

func (s *state) enter(to Phase) bool {
	allowed := slices.Contains(transitions[s.phase], to) && (to != Closed || s.holds == 0)
	if allowed {
		s.phase = to
	}
	return allowed
}

// Hold waits until the terminal has been announced, and keeps it from being Closed until Release.
// It fails if the terminal has reached the given phase.
func (l *Life) Hold(before Phase) (held bool) {
	_ = l.now.When(context.Background(), func(s *state) bool {
		if held = s.phase != Created && s.phase < before; held {
			s.holds++
		}
		return s.phase != Created
	})
	return held
}

// Release reports whether the terminal may be waiting for it.
func (l *Life) Release() bool { return l.now.Change(func(s *state) { s.holds-- }).phase == Closing }
