package terminals

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"berth/cache"
	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/terminals/internal/locked"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/transcript"
)

// The exit codes that berth gives itself.
const (
	exitTimeout    = 124
	exitFailure    = 125
	exitCancelled  = 130
	exitBrokenPipe = 141
	exitSuspended  = 148
)

// An outcome is how a run ended.
type outcome struct {
	State record.State `json:"state"`
	Code  int          `json:"code"`
	Cause *fault.Error `json:"cause,omitzero"`
}

func lost(format string, args ...any) outcome {
	return outcome{State: record.Lost, Code: exitFailure, Cause: fault.New(fault.Lost, format, args...)}
}

func failed(cause *fault.Error) outcome {
	return outcome{State: record.Failed, Code: exitFailure, Cause: cause}
}

func cancelled(cause *fault.Error) outcome {
	return outcome{State: record.Cancelled, Code: exitCancelled, Cause: cause}
}

// Run is one command in one terminal. It is safe for concurrent use.
type Run struct {
	manager *Manager
	id      RunID
	request Request
	done    chan struct{}
	// terminal is where the run is queued or active, which it keeps from being Closed. It changes if the run moves.
	terminal atomic.Pointer[Terminal]
	// stopped is why berth is ending the run. The first reason stands.
	stopped atomic.Pointer[outcome]
	// record is changed under mu, and read without it.
	record locked.Value[record.Run]
	// arrived is when the run joined its terminal's queue; that queue's lock guards it.
	arrived time.Time
	// rejoinedBy is the caller, once that has come back after a restart.
	rejoinedBy atomic.Pointer[proc.Identity]
	// pipes is nil unless the request asks for them and the run had yet to finish.
	pipes *pipes
	// written changes whenever the command's text may have.
	written locked.Value[struct{}]

	mu sync.Mutex
	// token is that of the current attempt.
	token string
	// lease keeps the terminal from the idle sweep.
	lease    *cache.Lease[*Terminal]
	moves    int
	deadline *time.Timer
	output   runOutput
}

func (m *Manager) newRun(known record.Run, request Request) *Run {
	r := &Run{manager: m, id: RunID(known.ID), request: request, done: make(chan struct{})}
	if r.record.Set(known); !r.internal() {
		r.output.record = m.records.Output(known.ID)
	}
	if r.finished() {
		close(r.done)
	}
	return r
}

func (r *Run) finished() bool     { return r.Record().State.Finished() }
func (r *Run) is(other *Run) bool { return r == other }

// Run returns a run that is going on or on record.
func (m *Manager) Run(id RunID) (*Run, error) {
	if r := m.liveRun(id); r != nil {
		return r, nil
	}
	past, ok := m.records.Get(uint64(id))
	if !ok {
		return nil, noRun(id.String())
	}
	return m.newRun(past, Request{}), nil
}

func (m *Manager) liveRun(id RunID) *Run {
	return locked.Read(&m.state, func(s *managerState) *Run { return s.runs[id] })
}

func (m *Manager) liveRuns() []*Run {
	return locked.Read(&m.state, func(s *managerState) []*Run { return slices.Collect(maps.Values(s.runs)) })
}

// Runs returns the recent and the queued runs, oldest first.
func (m *Manager) Runs() []record.Run { return m.records.List() }

// Record returns what is known of the run now.
func (r *Run) Record() record.Run { return r.record.Get() }

// RunStatus is a run's record, and what its caller may need to know meanwhile.
type RunStatus struct {
	record.Run
	// WaitsFor says why the run is still queued.
	WaitsFor string
	// BehindInput says that this is another run, which waits for input.
	BehindInput bool
	// StdinPath is a FIFO that the caller opens, fills and closes. It is set once the run has started.
	StdinPath string
	// PipePaths are FIFOs that the caller keeps open, without reading, from before it opens StdinPath.
	PipePaths [2]string
}

// Status describes the run.
func (r *Run) Status() RunStatus {
	status := RunStatus{Run: r.Record()}
	if t := r.terminal.Load(); t != nil && status.State == record.Queued {
		status.WaitsFor, status.BehindInput = t.obstacle(r), t.Info().Waiting
	}
	if r.request.Stdin && status.State == record.Running {
		if status.StdinPath = r.stdinPath(); r.pipes != nil {
			status.PipePaths = r.pipePaths()
		}
	}
	return status
}

// obstacle says what a queued run waits for.
func (t *Terminal) obstacle(r *Run) string {
	switch active := t.queue.Get().running(); {
	case !t.started():
		return fmt.Sprintf("terminal %s to show its prompt; 'berth attach %[1]s' shows what it is doing", t.id)
	case active != nil && active != r:
		return fmt.Sprintf("run %s (%s) in terminal %s", active.id, abridged(active.Record().Command(), 60), t.id)
	case t.prompt.State().Position == prompt.InUse:
		return fmt.Sprintf("the command that was typed in terminal %s to end", t.id)
	}
	return fmt.Sprintf("terminal %s to return to its prompt", t.id)
}

func abridged(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit-3]) + "..."
	}
	return text
}

// Changed returns a channel that is closed at the next change of the run's record. Take it before Status.
func (r *Run) Changed() <-chan struct{} { return r.record.Changed() }

// Done returns a channel that is closed when the run is over.
func (r *Run) Done() <-chan struct{} { return r.done }

// Output returns the run's output as plain text.
func (r *Run) Output() *record.Output { return r.output.record }

// Wait returns the run's exit code and its output as plain text, once it is over. The error says why
// if the code is berth's own, as after a timeout.
func (r *Run) Wait(ctx context.Context) (code int, output string, err error) {
	select {
	case <-r.done:
	case <-ctx.Done():
		return exitFailure, "", context.Cause(ctx)
	}
	text, _, _ := r.Output().Excerpt(0, 0)
	if cause := r.Record().Error; cause != nil {
		err = cause
	}
	return *r.Record().ExitCode, string(text), err
}

// Cancel ends the run: at once if it is queued, and otherwise by an interrupt, then a kill.
func (r *Run) Cancel() { r.stop(cancelled(fault.New(fault.Cancelled, "the run was cancelled"))) }

func (r *Run) stopFor(other *Run) {
	r.stop(cancelled(fault.New(fault.Cancelled, "the run was interrupted by %s", other.id)))
}

// BreakPipe says that nobody reads the caller's output any more, which ends the command as a pipe would.
func (r *Run) BreakPipe() {
	r.dropStream()
	r.stop(outcome{State: record.Done, Code: exitBrokenPipe})
}

// Abandon says that the caller is gone. A queued run is dropped, and a started one goes on.
func (r *Run) Abandon() {
	r.dropStream()
	if t := r.terminal.Load(); t != nil && !r.request.NoWait {
		t.step(func() {
			r.dropIfQueued(new(cancelled(fault.New(fault.Cancelled, "the caller went away before the run started"))))
		})
	}
	if r.request.Stdin && !r.finished() {
		go r.endStdin()
	}
}

func (r *Run) stop(reason outcome) {
	if t := r.terminal.Load(); t != nil {
		t.step(func() {
			if !r.finished() && r.stopped.CompareAndSwap(nil, &reason) {
				r.update(func(*record.Run) {}) // the reason is for the next server too
				r.relax()
				if reason.State == record.Cancelled && t.queue.Get().running() == r {
					t.transcript.Begin(transcript.Beginning{Muted: true}) // what it printed no longer holds
				}
				r.dropIfQueued(&reason)
			}
		})
	}
}

// dropIfQueued finishes the run if there is a reason and it is in a queue. Any other is its driver's.
func (r *Run) dropIfQueued(reason *outcome) {
	t := r.terminal.Load()
	if reason != nil && len(t.dequeue(r.is)) > 0 {
		r.finish(*reason)
	}
	t.wake()
}

func (r *Run) armTimeout(queued time.Time) {
	if limit := r.request.Timeout; limit > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.deadline = time.AfterFunc(time.Until(queued.Add(limit)), func() {
			r.stop(outcome{State: record.Timeout, Code: exitTimeout, Cause: fault.New(fault.Timeout, "the run timed out after %s", limit)})
		})
	}
}

// settle returns berth's reason for ending the run, if it had one, and otherwise what happened.
func (r *Run) settle(happened outcome) outcome {
	if reason := r.stopped.Load(); reason != nil {
		return *reason
	}
	return happened
}

// updateIf changes the record of an unfinished run, unless change declines, and reports whether it did.
func (r *Run) updateIf(change func(*record.Run) bool) (record.Run, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.Record()
	if r.internal() || r.finished() || !change(&now) {
		return now, false
	}
	if now.Detail = nil; !now.State.Finished() {
		now.Detail, _ = json.Marshal(r.detail()) // its types cannot fail
	}
	r.manager.saved(r.manager.records.Put(now))
	r.record.Set(now)
	return now, true
}

func (r *Run) update(change func(*record.Run)) (record.Run, bool) {
	return r.updateIf(func(run *record.Run) bool { change(run); return true })
}

func (r *Run) noteAttempt(token string) { r.update(func(*record.Run) { r.token = token }) }
func (r *Run) markTruncated()           { r.update(func(run *record.Run) { run.Truncated = true }) }

// warn tells the run's caller something, once.
func (r *Run) warn(text string) {
	r.updateIf(func(run *record.Run) bool {
		if slices.Contains(run.Warnings, text) {
			return false
		}
		run.Warnings = append(slices.Clip(run.Warnings), text)
		return true
	})
}

func (r *Run) start() {
	if now, ok := r.update(func(run *record.Run) { run.State, run.Started = record.Running, time.Now() }); ok {
		r.terminal.Load().emit(Event{Kind: RunStarted, Run: now})
	}
}

// finish ends the run, once.
func (r *Run) finish(result outcome) {
	now, first := r.update(func(run *record.Run) {
		r.output.flush(true)
		r.output.record.Close()
		run.State, run.ExitCode, run.Error = result.State, &result.Code, result.Cause
		run.Finished, run.WaitingForInput = time.Now(), false
		if r.deadline != nil {
			r.deadline.Stop()
		}
	})
	if !first {
		return
	}
	t := r.terminal.Load()
	if t != nil {
		defer t.release()
	}
	defer r.wrapUp()
	r.manager.emit(Event{Kind: RunFinished, Terminal: t, Run: now})
}

// wrapUp lets go of what a finished run held, and tells those who wait for it.
func (r *Run) wrapUp() {
	r.mu.Lock()
	lease, stream := r.lease, r.output.stream
	r.lease, r.output.scratch = nil, nil
	r.mu.Unlock()
	if lease != nil {
		lease.Release()
	}
	if r.request.Stdin {
		r.removeStdin()
	}
	if r.pipes != nil {
		r.pipes.remove()
	}
	if close(r.done); stream == nil {
		r.forget()
	} else {
		stream.buffer.Change(func(b *buffer) { b.ended = true })
	}
}

// forget leaves a finished run to the record.
func (r *Run) forget() {
	if r.finished() {
		r.manager.state.Change(func(s *managerState) { delete(s.runs, r.id) })
	}
}
