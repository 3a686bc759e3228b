package ui

import (
	"bytes"
	"cmp"
	"slices"

	"berth/internal/environ"
	"berth/internal/record"
	"berth/internal/store"
	"berth/terminals"
)

// listedRuns bounds the work of a refresh. `berth runs` has the older ones.
const listedRuns = 500

// How much of a run's output is previewed, and how much is shown or copied.
const (
	tailBytes   = 8 << 10
	outputBytes = 4 << 20
)

// taskActions does for a client what its runs view asks.
type taskActions struct{ m *Model }

// list returns the jobs by name and then the runs, the newest first.
func (a taskActions) list() []task {
	runs := a.m.opts.Manager.Runs()
	slices.SortFunc(runs, func(a, b record.Run) int { return cmp.Compare(b.ID, a.ID) })
	var tasks []task
	if a.m.opts.Jobs != nil {
		for _, job := range a.m.opts.Jobs.List() {
			t := task{job: &job}
			if i := slices.IndexFunc(runs, func(run record.Run) bool { return string(run.Job) == job.Name }); i >= 0 {
				t.run = runs[i]
			}
			tasks = append(tasks, t)
		}
	}
	for _, run := range runs[:min(len(runs), listedRuns)] {
		tasks = append(tasks, task{run: run})
	}
	return tasks
}

func (a taskActions) runOf(t task) *terminals.Run {
	run, _ := a.m.opts.Manager.Run(terminals.RunID(t.run.ID)) // nil if there was none, or it is forgotten
	return run
}

func (a taskActions) tail(t task) string {
	run := a.runOf(t)
	if run == nil {
		return ""
	}
	data, start := run.Output().ReadFrom(max(run.Output().Size()-tailBytes, 0), tailBytes)
	if _, rest, cut := bytes.Cut(data, []byte("\n")); start > 0 && cut && len(rest) > 0 {
		data = rest
	}
	return string(data)
}

func (a taskActions) outputOf(t task) []byte {
	run := a.runOf(t)
	if run == nil {
		return nil
	}
	output, _, _ := run.Output().Excerpt(0, outputBytes)
	return bytes.TrimRight(output, "\n")
}

func (a taskActions) copyOutput(t task) {
	if output := a.outputOf(t); len(output) > 0 {
		a.m.copy(string(output))
	} else {
		a.m.say("there is no output to copy")
	}
}

func (a taskActions) cancelRun(t task) {
	if run := a.runOf(t); run != nil && !t.run.State.Finished() {
		run.Cancel()
	} else {
		a.m.say("it is not running")
	}
}

func (a taskActions) togglePause(t task) {
	if t.job != nil {
		a.m.inBackground(func() error {
			defer a.m.client.Invalidate()
			return a.m.opts.Jobs.SetPaused(t.job.Name, !t.job.Paused)
		})
	}
}

func (a taskActions) runAgain(t task) overlay {
	job := string(t.run.Job)
	if t.job != nil {
		job = t.job.Name
	}
	if job != "" && a.m.opts.Jobs != nil {
		a.m.inBackground(func() error {
			entry, err := a.m.opts.Jobs.RunNow(job)
			if run, err := a.m.opts.Manager.Run(terminals.RunID(entry.Run)); err == nil {
				a.m.opts.Workspace.ShowRun(a.m.client, run)
			}
			return err
		})
		return nil
	}
	if t.run.HadVars {
		return &confirm{
			title: "Run it without its variables?", reason: "It was given variables with -e, which berth does not keep.",
			hints: []keyHelp{{"y", "run"}, {"n", "cancel"}}, yes: func() { a.repeat(t.run) },
		}
	}
	a.repeat(t.run)
	return nil
}

func (a taskActions) repeat(run record.Run) {
	query := environ.Query{Spec: cmp.Or(string(run.Env), "none"), Dir: string(run.Dir), CallerDir: "/", Vars: a.m.opts.Vars}
	resolved, err := a.m.opts.Envs.Resolve(query)
	if err != nil {
		a.m.fail(err)
		return
	}
	request := terminals.Request{
		Spec: a.m.caller(nil).Spec(resolved.Env, resolved.Dir),
		Argv: store.Strings(run.Argv), Line: string(run.Line), SetVars: store.Strings(run.Vars),
	}
	// The record does not say who chose, so it is auto's if auto would pick the same.
	auto, err := a.m.opts.Envs.Resolve(environ.Query{Dir: resolved.Dir, CallerDir: "/", Vars: a.m.opts.Vars})
	request.Name, request.EnvChosen = string(run.Name), err != nil || auto.Env.ID != resolved.Env.ID
	a.m.report(a.m.server().Run(request, a.m.caller(nil)))
}

// jumpTo goes to a run's terminal. Once the run is over, its output may have scrolled away or gone
// with the terminal, so it is shown from the record.
func (a taskActions) jumpTo(t task) overlay {
	if t.run.ID == 0 {
		a.m.say("it has not run yet")
		return nil
	}
	if a.m.focus(terminals.ID(t.run.Terminal)) && !t.run.State.Finished() {
		return nil
	}
	return a.showOutput(t)
}
