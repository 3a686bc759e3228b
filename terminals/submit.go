package terminals

import (
	"cmp"
	"time"

	"berth/cache"
	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/record"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/transcript"
)

// Ticket is the answer to a Request.
type Ticket struct {
	// Run is nil if Inline is set.
	Run *Run
	// Created is true if a terminal was made for this request.
	Created bool
	// Stream is the output as it comes, unless the request's format is NoStream or PipedBytes.
	Stream *Stream
	Inline *Inline
}

// Submit queues a run in the owner of the request's key, which it creates if need be. It does not wait.
func (m *Manager) Submit(q Request) (ticket Ticket, err error) {
	m.step(func() { ticket, err = m.submit(q) })
	return ticket, err
}

func (m *Manager) submit(q Request) (Ticket, error) {
	if past, known := m.records.ByToken(q.Token); known {
		return m.resume(past, q), nil
	}
	if q.Resume != nil {
		return Ticket{}, fault.New(fault.Lost, "the server was restarted and has no record of the run")
	}
	q.NoWait = q.NoWait || q.Background
	if err := q.check(); err != nil {
		return Ticket{}, err
	}
	if q.Background {
		q.Name, q.Format = cmp.Or(q.Name, q.backgroundName()), NoStream
	}
	if err := q.VariableFile.read(q.Vars); err != nil {
		return Ticket{}, err
	}
	// A job runs long after the tool that added it, and this machine's paths mean nothing on another.
	if q.Vars, q.invocation = environ.SplitInvocation(q.Vars); q.Job != "" || q.Env.Far != nil {
		q.invocation = environ.Invocation{}
	}
	if q.NoWait {
		q.Parent, q.Group, q.Caller = 0, 0, proc.Identity{} // nobody waits, so nothing can deadlock
	}
	for want := (wanted{forRuns: true}); ; {
		lease, err := m.acquire(q.Spec, want)
		if err != nil {
			return Ticket{}, err
		}
		ticket, elsewhere, err := m.admit(q, lease)
		if !elsewhere {
			return ticket, err
		}
		want.not = lease.Value()
	}
}

// admit queues a new run in the leased terminal, or says to try another.
func (m *Manager) admit(q Request, lease *cache.Lease[*Terminal]) (ticket Ticket, elsewhere bool, err error) {
	t, kept := lease.Value(), false
	open := t.life.Hold(lifecycle.Closing)
	defer func() {
		if !kept {
			lease.Release()
		}
		if !kept && open {
			t.release()
		}
	}()
	if m.holds(q.Parent, t) || t.runsGroup(q.Group) {
		ticket, err = t.inline(q)
		return ticket, false, err
	}
	held := (q.IfBusy == BusyFail || q.IfBusy == BusyNew) && t.heldByPerson()

	t.queue.admission.Lock()
	defer t.queue.admission.Unlock()
	queued := t.queue.Get()
	runs, active := queued.runs(), queued.running()
	same := q.sameRun(runs)
	switch busy := held || len(runs) > 0; {
	case !open && lease.Created():
		return ticket, false, t.life.Ending().Cause
	case !open:
		return ticket, true, nil
	case same != nil:
		same.replaceOrWarn(q, runs)
		return Ticket{Run: same}, false, nil
	case busy && q.IfBusy == BusyNew:
		return ticket, true, nil
	case busy && q.IfBusy == BusyFail:
		return ticket, false, t.busy(runs)
	case len(runs) >= maxQueuedRuns:
		return ticket, false, fault.New(fault.Limit, "%d runs are queued in terminal %s, which is the limit", maxQueuedRuns, t.id)
	}

	r, err := m.accept(q, lease)
	if err != nil {
		return ticket, false, err
	}
	ticket, kept = Ticket{Run: r, Created: lease.Created(), Stream: r.output.stream}, true
	now, _ := r.update(func(run *record.Run) { run.Terminal, run.Created = uint64(t.id), lease.Created() })
	t.step(func() { t.emit(Event{Kind: RunQueued, Run: now}) })
	r.armTimeout(now.Queued)
	t.enqueue(r)
	m.breakDeadlock(r)
	if q.Background {
		r.replaceOrWarn(q, runs)
	} else if q.IfBusy == BusyInterrupt && active != nil {
		active.stopFor(r)
	}
	return ticket, false, nil
}

func (m *Manager) accept(q Request, lease *cache.Lease[*Terminal]) (*Run, error) {
	r := m.newRun(q.newRecord(RunID(m.runIDs.Next())), q)
	m.saved(m.runIDs.Flush())
	if q.Stdin {
		if err := r.makeStdin(); err != nil {
			return nil, err
		}
	}
	if q.Format == PipedBytes {
		if err := r.makePipes(); err != nil {
			return nil, err
		}
	}
	r.lease = lease
	r.terminal.Store(lease.Value())
	if q.Format.hasStream() {
		r.output.stream = newStream(r, q.Format, buffer{gapAt: -1})
	}
	m.state.Change(func(s *managerState) { s.runs[r.id] = r })
	return r, nil
}

func (t *Terminal) busy(runs []*Run) error {
	cause := fault.New(fault.Busy, "terminal %s is busy with a command that was typed there", t.id)
	if len(runs) > 0 {
		cause = fault.New(fault.Busy, "terminal %s is busy with run %s", t.id, runs[0].id)
	}
	return cause.WithHint("Leave out --if-busy to wait, or use --if-busy new.")
}

// enqueue adds a run that has a hold on the terminal.
func (t *Terminal) enqueue(r *Run) {
	if r.request.Job == "" {
		t.follow(r.request.Vars)
	}
	// Behind a typed line the run may start late or elsewhere, and what that line goes on to print counts.
	behindLine := t.prompt.State().Position == prompt.InUse
	t.queue.Change(func(q *queueState) {
		t.startIfDormant(r.request.Vars) // a start may have failed since the terminal was handed out
		if q.empty() {
			t.transcript.Begin(transcript.Beginning{Muted: !behindLine})
		}
		r.arrived = time.Now()
		q.add(r)
	})
	r.dropIfQueued(r.stopped.Load())
	t.emit(Event{Kind: Changed})
}

// maxMoves ends a run whose terminals keep dying under it.
const maxMoves = 10

// move takes a run that has not started from one terminal to the owner of its key.
func (m *Manager) move(r *Run, from *Terminal) { m.moveTo(r, from, r.request.Spec) }

func (m *Manager) moveTo(r *Run, from *Terminal, spec Spec) {
	r.mu.Lock()
	r.moves++
	moves := r.moves
	r.mu.Unlock()
	if moves > maxMoves {
		r.finish(failed(fault.New(fault.Closed, "the run was moved %d times, and no terminal stayed open for it", maxMoves)))
		return
	}
	lease, err := m.acquire(spec, wanted{not: from, forRuns: true})
	if err != nil {
		r.finish(r.settle(failed(fault.From(err))))
		return
	}
	t := lease.Value()
	if !t.life.Hold(lifecycle.Closing) {
		lease.Release()
		t.turnAway(r)
		return
	}
	left := r.terminal.Swap(t)
	defer left.release()
	defer left.emit(Event{Kind: Changed})
	r.update(func(run *record.Run) {
		run.Terminal, run.Created = uint64(t.id), run.Created || lease.Created()
		lease, r.lease, r.token = r.lease, lease, ""
	})
	if lease != nil {
		lease.Release()
	}
	t.enqueue(r)
	m.breakDeadlock(r)
}

// resume gives a caller the run that it has asked for before.
func (m *Manager) resume(past record.Run, q Request) Ticket {
	r := m.liveRun(RunID(past.ID))
	if r == nil {
		past, _ = m.records.Get(past.ID) // it may have finished since
		r = m.newRun(past, Request{})
	}
	var from Position
	if q.Resume != nil {
		from = *q.Resume
	}
	r.rejoinedBy.Store(&q.Caller)
	stream := r.rejoin(q.Format, from)
	return Ticket{Run: r, Created: past.Created, Stream: stream}
}
