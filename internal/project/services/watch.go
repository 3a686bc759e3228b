package services

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/record"
	"berth/terminals"
)

const (
	// A run that ends before it has been ready for steadyAfter has ended quickly. The pause before a
	// restart doubles with each of those in a row, and after maxQuickEnds there is none.
	steadyAfter  = 10 * time.Second
	firstPause   = 250 * time.Millisecond
	maxQuickEnds = 5
	// keptRuns is how many of a service's runs its log has.
	keptRuns = 20
)

// A watcher follows one launch from its start until its processes are gone.
type watcher struct {
	supervisor *Supervisor
	group      *group
	service    *service
	// ctx ends when the run is to be ended.
	ctx    context.Context
	cancel context.CancelFunc

	// These are copies, for use without the lock.
	launch     launch
	definition project.Service
	ports      portVars
	vars       []string
	// run is zero until there is one.
	run terminals.RunID
}

func (v *Supervisor) newWatcher(g *group, s *service) *watcher {
	w := &watcher{supervisor: v, group: g, service: s, launch: *s.Launch, definition: s.Definition, ports: g.ports(s), vars: v.varsOf(g)}
	w.ctx, w.cancel = context.WithCancel(context.Background())
	return w
}

// change makes a change only while nobody has given the service another state.
func (w *watcher) change(change func(s *service)) {
	w.supervisor.change(w.group, func() {
		if w.service.State.running() {
			change(w.service)
		}
	})
}

func (w *watcher) watch() {
	defer w.cancel()
	if run, err := w.submit(); err != nil {
		cause := fault.From(err)
		w.change(func(s *service) {
			w.ended(s, Failed, &fault.Error{Code: cause.Code, Message: s.name() + " cannot start: " + cause.Message, Hint: cause.Hint}, false)
		})
	} else if run != nil {
		w.follow(run)
	}
	w.supervisor.change(w.group, func() { w.service.Launch = nil })
}

// submit returns the launch's run, which an earlier server may have submitted, or nil if there is
// none and none is wanted any more.
func (w *watcher) submit() (*terminals.Run, error) {
	options, d, root := w.supervisor.options, w.definition, string(w.group.Root)
	if ticket, err := options.Manager.Submit(terminals.Request{Token: w.launch.Token, Resume: &terminals.Position{}}); err == nil || w.ctx.Err() != nil {
		return ticket.Run, nil
	}
	query := environ.Query{Spec: d.Env, Dir: d.Cwd, CallerDir: root, Vars: w.vars}
	resolved, err := options.Envs.Resolve(query)
	if err != nil {
		return nil, err
	}
	set, file := w.ports.entries(), ""
	if d.DotEnv != "" {
		// The file wins over the others' ports, which every run in the project gets anyway.
		set, file = []string{"PORT=" + w.ports["PORT"]}, filepath.Join(root, project.VariableFile)
	}
	for _, name := range slices.Sorted(maps.Keys(d.Vars)) {
		set = append(set, name+"="+w.ports.expand(d.Vars[name]))
	}
	ticket, err := options.Manager.Submit(terminals.Request{
		Spec: terminals.Spec{
			Env: resolved.Env, EnvChosen: query.Chooses(), Dir: resolved.Dir, Name: d.Name, Vars: w.vars,
			Keep: true, Place: terminals.Place{Project: root},
		},
		Argv: []string{"sh", "-c", d.Run}, SetVars: append(set, mark(d.Name)), VariableFile: terminals.VariableFile{Path: file},
		Background: true, Restart: true, Token: w.launch.Token,
	})
	return ticket.Run, err
}

// mark is the variable that tells a service's processes, wherever they go.
func mark(name string) string { return "BERTH_SERVICE=" + name }

// follow returns when the run is over, and what it has left running is gone too.
func (w *watcher) follow(run *terminals.Run) {
	defer context.AfterFunc(w.ctx, run.Cancel)()
	w.run = terminals.RunID(run.Record().ID)
	w.noteRun(run)
	readyAt := w.awaitReady(run)
	select {
	case <-run.Done():
	case <-w.supervisor.ctx.Done():
		return
	}
	result := run.Record()
	steady := !readyAt.IsZero() && result.Finished.Sub(readyAt) >= steadyAfter
	state, cause := w.judge(run, !readyAt.IsZero())
	w.change(func(s *service) {
		s.ExitCode = result.ExitCode
		w.ended(s, state, cause, steady)
	})
	// What a task has left, such as a daemon that it started, is its purpose.
	if state != Done || !w.definition.Once {
		w.supervisor.options.Manager.EndLeftovers(mark(w.definition.Name), w.run)
	}
}

// noteRun records the run and its terminal, and closes an idle one that the service had under another key.
func (w *watcher) noteRun(run *terminals.Run) {
	now := run.Record()
	var former terminals.ID
	w.supervisor.change(w.group, func() {
		s := w.service
		if _, err := w.supervisor.options.Manager.Get(terminals.ID(now.Terminal)); err == nil {
			former, s.Terminal = s.Terminal, terminals.ID(now.Terminal)
		}
		if !slices.Contains(s.Runs, w.run) {
			s.Runs = append(s.Runs[max(len(s.Runs)+1-keptRuns, 0):], w.run)
		}
	})
	if t, err := w.supervisor.options.Manager.Get(former); err == nil && former != terminals.ID(now.Terminal) && t.Info().State == terminals.Idle {
		go t.Close()
	}
}

// awaitReady returns when the service became ready, or zero if it did not.
func (w *watcher) awaitReady(run *terminals.Run) time.Time {
	if w.launch.WasReady {
		return run.Record().Started
	}
	for terminal := run.Record().Terminal; ; {
		changed, now := run.Changed(), run.Record()
		if now.Terminal != terminal {
			w.noteRun(run)
			terminal = now.Terminal
		}
		if now.State != record.Queued {
			break
		}
		<-changed
	}
	err := w.probe(run)
	switch {
	case err == nil && w.ctx.Err() == nil:
		run.ReleaseLines() // for whoever now asks for its log
		w.change(func(s *service) { s.State, s.Launch.WasReady = Ready, true })
		return time.Now()
	case err != nil && !run.Record().State.Finished() && w.ctx.Err() == nil:
		w.change(func(s *service) { w.ended(s, Failed, fault.From(err), false) })
	}
	return time.Time{}
}

// judge says what a run's end makes of its service, and unless that is up, why.
func (w *watcher) judge(run *terminals.Run, wasReady bool) (State, *fault.Error) {
	result, name := run.Record(), w.definition.Name
	switch code := *result.ExitCode; {
	case result.State == record.Cancelled || run.Interrupted():
		return Stopped, fault.New(fault.ServiceFailed, "%s was stopped", name)
	case result.Error != nil:
		return Failed, fault.New(fault.ServiceFailed, "%s ended with %d: %s", name, code, result.Error.Message).WithHint("%s", result.Error.Hint)
	case code != 0:
		return Failed, fault.New(fault.ServiceFailed, "%s exited with %d", name, code)
	case w.definition.Once:
		return Done, nil
	case wasReady:
		return Done, fault.New(fault.ServiceFailed, "%s exited with 0", name)
	}
	return Failed, fault.New(fault.ServiceFailed, "%s exited with 0 before it was ready", name).WithHint("If it is meant to end, give it once = true.")
}

// ended gives a service the state that its run has come to, or has it restarted. The lock is held.
func (w *watcher) ended(s *service, state State, cause *fault.Error, steady bool) {
	if s.State = state; cause == nil {
		return
	}
	if state == Failed {
		s.Failure = cause
	}
	s.setback = &SetbackError{Service: s.info(), Run: w.run, Cause: cause}
	policy := s.Definition.Restart
	if state == Stopped || policy == project.RestartNo || policy == project.RestartOnFailure && s.ExitCode != nil && *s.ExitCode == 0 {
		return
	}
	if s.QuickEnds++; steady {
		s.QuickEnds = 0
	}
	if s.QuickEnds < maxQuickEnds {
		s.State, s.RestartAt = Waiting, time.Now().Add(firstPause<<max(s.QuickEnds-1, 0))
		return
	}
	s.State = Failed
	s.Failure = fault.New(fault.ServiceFailed, "%s; after %d quick ends in a row it is not started again", cause.Message, maxQuickEnds).
		WithHint("See 'berth logs %s', and then run 'berth restart %[1]s'.", s.name())
	w.supervisor.options.Notify(s.Terminal, fmt.Sprintf("%s, in %s", s.Failure.Message, plain.Printable(filepath.Base(string(w.group.Root)))))
}
