package terminals

import (
	"fmt"
	"os"
	"slices"
	"time"

	"berth/internal/proc"
)

// A stall is what the driver knows of an active run that may be waiting for its caller.
type stall struct {
	// sent is how much output the caller has had since then. The time is zero if it is not behind.
	sent  int64
	since time.Time
}

// unblockPipeline keeps the ends of a pipeline from waiting for each other. A run whose caller
// neither feeds nor reads it may be waiting for one that is queued behind it. No look at the callers
// can rule that out, since they may be joined through any program, so after a second the runs that
// somebody waits for go to a second terminal. This one keeps its key.
func (d *driver) unblockPipeline(a *attempt, now time.Time) (due time.Time) {
	awaited := func(r *Run) bool { return r.mayMove() && !r.request.NoWait }
	if a.run.request.NoWait || a.run.internal() || !slices.ContainsFunc(d.queue.Get().waiting, awaited) {
		return due
	}
	sent, behind := a.run.callerBehind()
	if !behind || sent != a.stall.sent || a.stall.since.IsZero() {
		if a.stall = (stall{sent: sent}); behind {
			a.stall.since = now
		}
	}
	if (!behind || now.Sub(a.stall.since) < handOverAfter) && !d.starved(a.run, now) {
		return now.Add(handOverAfter / 4)
	}
	d.queue.admission.Lock()
	defer d.queue.admission.Unlock()
	for _, r := range d.dequeue(awaited) {
		spec := r.request.Spec
		spec.Name = "pipe:" + d.id.String()
		r.warn(fmt.Sprintf("%s goes to a second terminal, without the exports of %s: %s is waiting there for its own caller, as in a pipeline", r.id, d.id, a.run.id))
		d.manager.moveTo(r, d.Terminal, spec)
	}
	return due
}

// callerBehind reports whether the command is held back by its caller, and how much that has been sent.
func (r *Run) callerBehind() (sent int64, behind bool) {
	if r.pipes != nil {
		return r.pipes.backedUp()
	}
	b := r.changeBuffer(func(*buffer) {})
	return b.base, !b.hasRoom()
}

// starved reports whether the command waits for input from a caller who has sent none for a while.
func (t *Terminal) starved(r *Run, now time.Time) bool {
	if !r.request.Stdin || now.Sub(r.Record().Started) < handOverAfter {
		return false
	}
	fifo, err := os.Stat(r.stdinPath())
	if err != nil || now.Sub(fifo.ModTime()) < handOverAfter {
		return false
	}
	tree, _ := proc.Tree(t.process.Shell().OwnPID())
	return slices.ContainsFunc(tree, func(p proc.Info) bool { return proc.MayAwaitPipe(p, fifo) })
}
