package terminals

import (
	"encoding/json"
	"time"

	"berth/internal/environ"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/transcript"
)

// run brings back an unfinished run, or a finished one whose caller has yet to read its output.
func (r *recovery) run(past record.Run) {
	var detail savedRun
	readable := json.Unmarshal(past.Detail, &detail) == nil && detail.Version == formatVersion
	t, _ := r.Get(ID(past.Terminal))
	run := r.newRun(past, Request{
		Argv: store.Strings(past.Argv), Line: string(past.Line), SetVars: store.Strings(past.Vars), Parent: RunID(past.Parent),
		Job: string(past.Job), Token: past.Token, Timeout: detail.Timeout, IfBusy: detail.IfBusy, Format: detail.Format,
		NoWait: detail.NoWait, Stdin: detail.Stdin, NoPager: detail.NoPager, Caller: detail.Caller, StartDir: string(detail.StartDir),
		invocation: environ.Invocation{Set: store.Strings(detail.ToolVars), Path: store.Strings(detail.ToolPath)},
	})
	run.token = detail.Attempt
	if run.Piped() && !past.State.Finished() {
		run.usePipes()
	}
	r.state.Change(func(s *managerState) { s.runs[run.id] = run })
	exact, handedOver := r.handover.Runs[run.id]
	if handedOver {
		run.takeOver(exact)
	} else if detail.Format.hasStream() {
		run.output.stream = newStream(run, detail.Format, buffer{gapAt: run.Output().Size()})
	}
	if !run.request.NoWait {
		r.later(run.awaitCaller)
	}
	if past.State.Finished() {
		return
	}
	if t == nil || !t.process.Shell().Started() || !readable {
		r.later(func() { run.finish(lost("the server and the run's shell ended before its result was known")) })
		return
	}
	run.request.Spec = t.spec
	run.request.EnvChosen, run.request.VariableFile.Path = detail.EnvChosen, string(detail.VariableFile)
	if err := run.request.VariableFile.read(t.spec.Vars); err != nil && detail.Attempt == "" {
		r.later(func() { run.finish(failed(err)) })
		return
	}
	run.terminal.Store(t)
	t.life.Hold(lifecycle.Closed)
	run.stopped.Store(detail.Stopped)
	r.later(func() {
		run.armTimeout(past.Queued)
		run.releaseHeld()
		run.dropIfQueued(run.stopped.Load())
	})
	if detail.Attempt == "" || t.queue.Get().attempt != nil {
		run.arrived = time.Now()
		t.queue.Change(func(q *queueState) { q.add(run) })
		return
	}
	r.attempt(t, run, handedOver)
}

func (r *recovery) attempt(t *Terminal, run *Run, handedOver bool) {
	a := &attempt{run: run, token: run.token, script: shell.Run{Argv: run.request.Argv, Line: run.request.Line}, pressedAt: time.Now()}
	p := progress{stage: pressed, origin: adopted, activeAt: a.pressedAt}
	if !run.Record().WaitingForInput {
		p.lookAt = a.pressedAt
	}
	t.queue.Change(func(q *queueState) { q.attempt, q.lastRun = a, run.id })
	switch exact := r.handover.Terminals[t.id]; {
	case handedOver && exact.Attempt == a.token && uint(exact.Stage) < uint(len(handedStages)):
		p.stage, p.origin = handedStages[exact.Stage], own
	case run.Record().State == record.Running:
		// What the earlier server had read and not yet recorded is gone.
		p.stage = started
		run.record.Change(func(run *record.Run) { run.Truncated = true })
	}
	if a.progress.Set(p); p.stage == started {
		t.transcript.Begin(transcript.Beginning{Record: run.Output()})
		t.recoverRunStatus(run.Record())
	}
	switch {
	case run.pipes == nil:
	case !run.pipes.recover(t, a.token) && !handedOver:
		run.stopped.CompareAndSwap(nil, new(lostBytes()))
		run.pipes.abandon()
	case p.stage == started:
		r.later(func() { run.pipes.start(t) })
	}
}

// assess notes what may have died with the earlier server. It must come before the pty is read.
func (t *Terminal) assess(a *attempt) {
	sh := t.process.Shell()
	if !sh.Reached() || a.progress.Get().origin == own {
		return
	}
	// Another machine is not asked: it may be slow to answer, and every terminal waits for this.
	mayHaveBegun, mayHaveEnded := sh.Far, sh.Far
	if !sh.Far {
		// A shell claims a run before it prints anything for it, the start mark included.
		_, err := sh.ReadFile(a.token)
		mayHaveBegun = err == nil
		// The status is written before the end mark. If it is not there yet, the mark cannot be lost.
		_, mayHaveEnded = t.statusOnFile(a)
	}
	if mayHaveBegun {
		a.run.markTruncated()
	}
	if mayHaveEnded {
		a.progress.Change(func(p *progress) { p.origin = adoptedEnded })
	}
}

// checkAdopted works out, once the pty has been read empty, how far an earlier server's attempt has come.
func (d *driver) checkAdopted(a *attempt, now time.Time) time.Time {
	p := a.progress.Get()
	if p.stage < claimed && d.withdraw(a) {
		return now
	}
	if p.origin == adopted && !d.isFar() && p.stage == started {
		return time.Time{}
	}
	// A background job that floods the pty must not keep a finished run open.
	if now.Sub(p.activeAt) < firstLook && now.Sub(a.pressedAt) < answerPatience || a.run.backedUp() {
		return now.Add(prompt.LookAgain)
	}
	if result, ended := d.statusOnFile(a); ended {
		d.conclude(a, func() outcome {
			a.run.markTruncated()
			d.prompt.Change(func(s *prompt.State) {
				s.Enter(prompt.AtPrompt) // its mark may be lost too; the next run looks carefully
				s.Touch()
			})
			return result
		})
	} else if a.stage() < started {
		a.run.markTruncated()
		d.markStarted(a)
	}
	a.progress.Change(func(p *progress) { p.origin = checked })
	return now
}
