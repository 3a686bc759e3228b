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

// tasks lists the jobs by name and then the runs, the newest first.
func (m *Model) tasks() []task {
	runs := m.opts.Manager.Runs()
	slices.SortFunc(runs, func(a, b record.Run) int { return cmp.Compare(b.ID, a.ID) })
	var tasks []task
	if m.opts.Jobs != nil {
		for _, job := range m.opts.Jobs.List() {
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

func (m *Model) runOf(t task) *terminals.Run {
	run, _ := m.opts.Manager.Run(terminals.RunID(t.run.ID)) // nil if there was none, or it is forgotten
	return run
}

func (m *Model) tail(t task) string {
	run := m.runOf(t)
	if run == nil {
		return ""
	}
	data, start := run.Output().ReadFrom(max(run.Output().Size()-tailBytes, 0), tailBytes)
	if _, rest, cut := bytes.Cut(data, []byte("\n")); start > 0 && cut && len(rest) > 0 {
		data = rest
	}
	return string(data)
}

func (m *Model) outputOf(t task) []byte {
	run := m.runOf(t)
	if run == nil {
		return nil
	}
	output, _, _ := run.Output().Excerpt(0, outputBytes)
	return bytes.TrimRight(output, "\n")
}

func (m *Model) copyOutput(t task) {
	if output := m.outputOf(t); len(output) > 0 {
		m.copy(string(output))
	} else {
		m.say("there is no output to copy")
	}
}

func (m *Model) cancelRun(t task) {
	if run := m.runOf(t); run != nil && !t.run.State.Finished() {
		run.Cancel()
	} else {
		m.say("it is not running")
	}
}

func (m *Model) togglePause(t task) {
	if t.job != nil {
		m.inBackground(func() error {
			defer m.client.Invalidate()
			return m.opts.Jobs.SetPaused(t.job.Name, !t.job.Paused)
		})
	}
}

func (m *Model) runAgain(t task) overlay {
	job := string(t.run.Job)
	if t.job != nil {
		job = t.job.Name
	}
	if job != "" && m.opts.Jobs != nil {
		m.inBackground(func() error {
			entry, err := m.opts.Jobs.RunNow(job)
			if run, err := m.opts.Manager.Run(terminals.RunID(entry.Run)); err == nil {
				m.opts.Workspace.ShowRun(m.client, run)
			}
			return err
		})
		return nil
	}
	if t.run.HadVars {
		return &confirm{
			title: "Run it without its variables?", reason: "It was given variables with -e, which berth does not keep.",
			hints: []keyHelp{{"y", "run"}, {"n", "cancel"}}, yes: func() { m.repeat(t.run) },
		}
	}
	m.repeat(t.run)
	return nil
}

func (m *Model) repeat(run record.Run) {
	query := environ.Query{Spec: cmp.Or(string(run.Env), "none"), Dir: string(run.Dir), CallerDir: "/", Vars: m.opts.Vars}
	resolved, err := m.opts.Envs.Resolve(query)
	if err != nil {
		m.fail(err)
		return
	}
	request := terminals.Request{
		Spec: m.caller(nil).Spec(resolved.Env, resolved.Dir),
		Argv: store.Strings(run.Argv), Line: string(run.Line), SetVars: store.Strings(run.Vars),
	}
	// The record does not say who chose, so it is auto's if auto would pick the same.
	auto, err := m.opts.Envs.Resolve(environ.Query{Dir: resolved.Dir, CallerDir: "/", Vars: m.opts.Vars})
	request.Name, request.EnvChosen = string(run.Name), err != nil || auto.Env.ID != resolved.Env.ID
	m.report(m.server().Run(request, m.caller(nil)))
}

// jumpTo goes to a run's terminal. Once the run is over, its output may have scrolled away or gone
// with the terminal, so it is shown from the record.
func (m *Model) jumpTo(t task) overlay {
	if t.run.ID == 0 {
		m.say("it has not run yet")
		return nil
	}
	if m.focus(terminals.ID(t.run.Terminal)) && !t.run.State.Finished() {
		return nil
	}
	return m.showOutput(t)
}
