package terminals

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/limits"
)

// Inline tells a caller to execute its command itself. It is inside the run that holds the terminal,
// and would otherwise queue behind itself.
type Inline struct {
	Dir      string
	Vars     []string
	Shell    string
	Terminal ID
}

// holds reports whether the terminal's active run is parent, or waits for it through other runs.
func (m *Manager) holds(parent RunID, t *Terminal) bool {
	active := t.queue.Get().running()
	for r := m.liveRun(parent); r != nil && !r.finished(); r = m.liveRun(r.request.Parent) {
		if r == active {
			return true
		}
		if r.request.Parent >= r.id {
			break // a made-up parent could close a circle
		}
	}
	return false
}

func (t *Terminal) inline(q Request) (Ticket, error) {
	activation, err := t.activation(context.Background(), q.Vars, q.EnvChosen)
	if err != nil {
		return Ticket{}, err
	}
	activation.Path = slices.Concat(q.invocation.Path, activation.Path)
	dir := cmp.Or(q.StartDir, q.Dir)
	vars := q.applyTo(envvar.Set(envvar.Unset(overlay(activation.Apply(q.Vars), t.sharedVars()...), limits.Variable), "PWD", dir))
	return Ticket{Inline: &Inline{Dir: dir, Vars: vars, Shell: t.program.path, Terminal: t.id}}, nil
}

// breakDeadlock moves a run that has just been queued to a fresh owner of its key if it would wait
// for itself, as when two runs each ask for the other's terminal. Only a new request can close such
// a circle, and of two that do so at once, at least one sees it.
func (m *Manager) breakDeadlock(r *Run) {
	if r.request.Parent != 0 && m.waitsForItself(r) {
		r.terminal.Load().passOnWith(r)
	}
}

// MakeWayFor is called for someone who is about to wait for the run, from inside parent or from a
// process group. If the run is queued behind that very caller, it moves to a fresh owner of its key.
func (r *Run) MakeWayFor(parent RunID, group int) error {
	m, t := r.manager, r.terminal.Load()
	if t == nil || !m.holds(parent, t) && !t.runsGroup(group) {
		return nil
	}
	// A job that the run has left in the background may well wait for it.
	if t.queue.Get().running() == r && t.runsGroup(group) {
		return fault.New(fault.Usage, "run %s cannot be waited for from inside itself", r.id)
	}
	t.step(func() { t.passOnWith(r) })
	return nil
}

// passOnWith moves a queued run, and with it, to keep their order, the others that may move.
func (t *Terminal) passOnWith(r *Run) {
	if slices.Contains(t.queue.Get().runs(), r) {
		t.passOn(func(queued *Run) bool { return queued == r || queued.mayMove() })
	}
}

func (r *Run) mayMove() bool { return !r.internal() && r.request.IfBusy != BusyQueue }

// runsGroup reports whether a process group of this machine is the active run's command.
func (t *Terminal) runsGroup(group int) bool {
	a := t.queue.Get().attempt
	return a != nil && a.stage() == started && group > 0 && t.process.Shell().Foreground() == group
}

// waitsForItself follows the waiting: a queued run waits for its terminal's active run, and that for
// the runs which it has asked for.
func (m *Manager) waitsForItself(r *Run) bool {
	live, seen := m.liveRuns(), map[*Run]bool{}
	for waiting := []*Run{r}; len(waiting) > 0; waiting = waiting[1:] {
		t := waiting[0].terminal.Load()
		if t == nil || waiting[0].finished() {
			continue
		}
		active := t.queue.Get().running()
		if active == nil || seen[active] {
			continue
		}
		if seen[active] = true; active.id == r.request.Parent {
			return true
		}
		for _, child := range live {
			if child.request.Parent == active.id {
				waiting = append(waiting, child)
			}
		}
	}
	return false
}

// Surroundings returns the directory and the variables with which another process can do as the run
// does, given those of a caller. What only the shell's start-up files set is not among them.
func (r *Run) Surroundings(callerVars []string) (dir string, vars []string, err error) {
	t := r.terminal.Load()
	if t == nil || t.isFar() {
		return "", nil, fault.New(fault.Unsupported, "run %s is in no terminal of this machine", r.id)
	}
	q := r.request
	q.Vars = callerVars
	ticket, err := t.inline(q)
	if err != nil {
		return "", nil, err
	}
	return ticket.Inline.Dir, envvar.Unset(ticket.Inline.Vars, "BERTH_RUN", "BERTH_TERMINAL"), nil
}
