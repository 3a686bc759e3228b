// Package hooks owns the shell lines that berth runs outside any tab: those of the config's [hooks],
// and those of keys. Nobody waits for one, and its failure is a message. It traces which events a
// hook has caused, to stop one that loops.
package hooks

import (
	"context"
	"fmt"
	"sync"
	"time"

	"berth/internal/proto"
)

const (
	// maxWaiting bounds the events that wait for one hook.
	maxWaiting = 1000
	// quietAfterFailure is how long a hook's further failures go unsaid.
	quietAfterFailure = time.Minute
)

// Options connect a Runner to its server. The functions must not block.
type Options struct {
	// Lines returns a hook's lines, and Limit how long each may take. Lines may be called under any lock.
	Lines func(proto.EventKind) []string
	Limit func() time.Duration
	// Vars returns the variables that a hook starts from.
	Vars func() []string
	// TerminalOf returns the id of the terminal whose processes have this session id.
	TerminalOf func(session int) (id string, found bool)
	// Socket is the server's.
	Socket string
	// Report tells a person of a failure.
	Report func(string)
}

// Runner is safe for concurrent use. Each hook takes its events one at a time, in order.
type Runner struct {
	options Options
	ctx     context.Context
	cancel  context.CancelFunc
	working sync.WaitGroup

	mu sync.Mutex
	// queues has an entry for each hook that is being served.
	queues map[proto.EventKind]*queue
	// failed is when each kind of failure was last reported.
	failed map[string]time.Time
	causes causes
}

type queue struct {
	waiting []call
	// dropped counts the events that did not fit, and looping those that the hook itself brought about.
	dropped, looping int
}

// A call is one event for one hook.
type call struct {
	event proto.Event
	chain *chain
}

// New returns a runner that has nothing to do.
func New(options Options) *Runner {
	r := &Runner{options: options, queues: map[proto.EventKind]*queue{}, failed: map[string]time.Time{}, causes: newCauses()}
	r.ctx, r.cancel = context.WithCancel(context.Background())
	return r
}

// Close ends the lines that are running, and returns when they are gone.
func (r *Runner) Close() {
	r.mu.Lock()
	r.cancel()
	r.mu.Unlock()
	r.working.Wait()
}

// Fire has an event's hook run, if there is one. It only takes note, so it may be called under any lock.
func (r *Runner) Fire(event proto.Event) {
	r.mu.Lock()
	defer r.mu.Unlock()
	cause := r.causes.of(event, time.Now())
	if len(r.options.Lines(event.Kind)) == 0 || r.ctx.Err() != nil {
		return
	}
	q := r.queues[event.Kind]
	if q == nil {
		q = &queue{}
		r.queues[event.Kind] = q
		r.working.Go(func() { r.serve(event.Kind) })
	}
	switch next, allowed := cause.then(event.Kind); {
	case !allowed:
		q.looping++
	case len(q.waiting) == maxWaiting:
		q.dropped++
	default:
		q.waiting = append(q.waiting, call{event, next})
	}
}

// serve runs a hook until no event waits for it.
func (r *Runner) serve(hook proto.EventKind) {
	for {
		next, was := r.take(hook)
		if was.looping > 0 {
			r.fail("loop "+string(hook), fmt.Sprintf("the hook %s was stopped: it kept causing its own event", hook))
		}
		if was.dropped > 0 {
			r.fail("slow "+string(hook), fmt.Sprintf("the hook %s is %d events behind, and misses later ones", hook, maxWaiting))
		}
		if next == nil {
			return
		}
		for _, line := range r.options.Lines(hook) {
			job := Job{Line: line, Event: next.event, Dir: string(next.event.Cwd), Vars: r.options.Vars()}
			if err := r.run(job, next.chain); err != nil {
				r.fail(string(hook)+" "+line, fmt.Sprintf("the hook %s failed: %v", hook, err))
			}
		}
	}
}

// take returns the next call, or nil if the queue has ended, and the queue as it was.
func (r *Runner) take(hook proto.EventKind) (next *call, was queue) {
	r.mu.Lock()
	defer r.mu.Unlock()
	q := r.queues[hook]
	if was = *q; len(q.waiting) == 0 || r.ctx.Err() != nil {
		delete(r.queues, hook)
		return nil, was
	}
	*q = queue{waiting: q.waiting[1:]}
	return &was.waiting[0], was
}

func (r *Runner) fail(kind, text string) {
	r.mu.Lock()
	news := time.Since(r.failed[kind]) > quietAfterFailure && r.ctx.Err() == nil
	if news {
		r.failed[kind] = time.Now()
	}
	r.mu.Unlock()
	if news {
		r.options.Report(text)
	}
}

// Run runs a key's line, and returns once it has ended.
func (r *Runner) Run(job Job) error {
	r.mu.Lock()
	open := r.ctx.Err() == nil
	if open {
		r.working.Add(1)
		defer r.working.Done()
	}
	r.mu.Unlock()
	if !open {
		return r.ctx.Err()
	}
	return r.run(job, nil)
}
