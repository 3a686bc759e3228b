package terminals

import (
	"os"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
)

// cutShort is what is known of a run whose shell ended before it had a status.
type cutShort struct {
	// startedLine says that it is a line for the shell, and had started.
	startedLine bool
	// shellLeft says that the shell noted its own exit.
	shellLeft bool
}

// withdrawUnclaimed saves a run that a shell which is about to be ended has not taken.
func (d *driver) withdrawUnclaimed() {
	if a := d.queue.Get().attempt; a != nil && a.stage() < claimed && d.process.Shell().Reached() {
		d.withdraw(a)
	}
}

// endShell ends every process, reads all their output and removes the shell's files. The run that
// had the shell gets what fate says, unless it has a status of its own.
func (d *driver) endShell(fate func(cutShort) outcome) {
	if sh, r := d.process.Shell(), d.queue.Get().running(); sh.Started() {
		defer sh.Release()
		r.relax()
		sh.End(d.manager.graces.hangUp)
		if r.relax(); !sh.Drain() && r != nil {
			r.markTruncated()
		}
		_ = sh.Pty.Close()
	}
	if a := d.queue.Get().attempt; a != nil && a.stage() != over {
		d.step(func() { d.finish(a.run, a.run.settle(d.concludeCutShort(a, fate))) })
	}
	_ = os.RemoveAll(d.privateDir()) // what stays goes with the server's folder
}

func (d *driver) concludeCutShort(a *attempt, fate func(cutShort) outcome) outcome {
	run := cutShort{startedLine: a.stage() == started && len(a.run.request.Argv) == 0}
	if a.run.pipes != nil {
		a.run.pipes.drain(d.Terminal)
	}
	if a.advance(concluding); !d.isFar() {
		own, known := d.statusOnFile(a)
		if known && own.State != record.Lost {
			return own
		}
		run.shellLeft = known
	}
	return fate(run)
}

// reset ends the shell of a terminal that is Resetting, and leaves that as it was before the shell started.
func (d *driver) reset(fate outcome) {
	if d.abortLaunch != nil {
		d.abortLaunch()
	}
	d.background.Wait()
	d.endShell(func(cutShort) outcome { return fate })
	d.keyboard.Disconnect()
	d.transcript.Unmute()
	// A failure of the aborted launch is of no interest, and the next launch queues its own lines.
	d.abortLaunch, d.launchFailed, d.files = nil, make(chan *fault.Error, 1), nil
	d.dequeue((*Run).internal)
	d.queue.Change(func(q *queueState) { q.attempt = nil })
	d.process.Set(process.Shell{})
	d.prompt.Set(prompt.State{})
}
