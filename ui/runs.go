package ui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"berth/internal/jobs"
	"berth/internal/paint"
	"berth/internal/record"
	"berth/internal/workspace"
	"berth/terminals"
)

// task is a run, or a job with its latest run if it has had one.
type task struct {
	run record.Run
	job *jobs.Job
}

// runsView lists jobs and recent runs.
type runsView struct {
	actions taskActions
	list    list[task]
	query   field
	// filtering is set while keys go to the query.
	filtering bool
	at        rect
}

// runsTickMsg moves the clocks in a view on.
type runsTickMsg struct{ in *runsView }

func (m *Model) runs() overlay {
	v := &runsView{actions: taskActions{m}}
	v.list.row, v.list.empty = taskRow, "No runs. Try: berth run -- make test"
	v.reload()
	// It opens on the newest run, so that r pressed twice does not set off whichever job is first.
	v.list.move(slices.IndexFunc(v.list.shown, func(it item[task]) bool { return it.value.job == nil }))
	m.later(v.tick())
	return v
}

func (v *runsView) tick() tea.Cmd {
	return tea.Tick(time.Second, func(time.Time) tea.Msg { return runsTickMsg{v} })
}

func (v *runsView) reload() {
	tasks := v.actions.list()
	items := make([]item[task], len(tasks))
	for i, t := range tasks {
		id := terminals.RunID(t.run.ID).String()
		items[i] = item[task]{value: t, id: id, search: strings.Join([]string{t.run.Command(), id, placeOf(t.run), outcome(t.run)}, " ")}
		if t.job != nil {
			items[i] = item[task]{value: t, id: "job " + t.job.Name, group: "Jobs", search: t.job.Name + " " + t.job.Command()}
		} else if tasks[0].job != nil {
			items[i].group = "Runs"
		}
	}
	v.list.set(items)
}

func (v *runsView) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch msg := msg.(type) {
	case runsTickMsg:
		if msg.in == v {
			v.reload()
			return v, v.tick()
		}
	case refreshMsg:
		v.reload()
	}
	switch {
	case v.filtering && pressed(msg, "enter"):
		v.filtering = false
		return v, nil
	case v.filtering && pressed(msg, "esc"):
		v.filtering, v.query = false, field{}
		v.list.filter("")
		return v, nil
	case cancels(msg, v.at) || !v.filtering && pressed(msg, "q"):
		return nil, nil
	}
	taken, picked := v.list.update(msg)
	t, selected := v.list.selected()
	switch {
	case picked:
		return v.actions.jumpTo(t), nil
	case taken:
	case v.filtering:
		if v.query.update(msg) {
			v.list.filter(v.query.value())
		}
	case pressed(msg, "/"):
		v.filtering = true
	case !selected:
	case pressed(msg, "k"):
		v.list.move(-1)
	case pressed(msg, "j"):
		v.list.move(1)
	case pressed(msg, "y"):
		v.actions.copyOutput(t)
	case pressed(msg, "r"):
		return v.actions.runAgain(t), nil
	case pressed(msg, "x"):
		v.actions.cancelRun(t)
	case pressed(msg, "p"):
		v.actions.togglePause(t)
	}
	return v, nil
}

func (v *runsView) view(th *theme, area rect) picture {
	v.at = float(area, 120, 30)
	box := panel{at: v.at, title: text(strong, "Runs"), hints: v.hints()}
	var drawn picture
	var rows []string
	rest := box.inside()
	if v.filtering || v.query.value() != "" {
		query, cursor := v.query.view(rest, "type to filter")
		if rows, rest = below(th, query, rest); v.filtering {
			drawn.cursor = cursor
		}
	}
	t, selected := v.list.selected()
	tailRows := 0
	if selected && rest.H >= 12 {
		tailRows = rest.H * 2 / 5
		rest.H -= tailRows + 1
	}
	rows = append(rows, v.list.view(th, rest)...)
	if tailRows > 0 {
		var lines []line
		for row := range strings.Lines(v.actions.tail(t)) {
			lines = append(lines, text(normal, strings.ReplaceAll(strings.TrimSuffix(row, "\n"), "\t", "    ")))
		}
		if t.run.Error != nil {
			lines = append(lines, wrap(bad, t.run.Error.Message, rest.W)...)
		}
		if lines == nil {
			lines = []line{text(muted, "No output.")}
		}
		rows = append(append(rows, ruleRow(th, rest.W)), th.renderAll(lines[max(len(lines)-tailRows, 0):], rest.W)...)
	}
	drawn.layers = []paint.Layer{box.draw(th, rows)}
	return drawn
}

func (v *runsView) hints() []keyHelp {
	t, selected := v.list.selected()
	if v.filtering {
		return []keyHelp{{"enter", "done"}, {"esc", "clear"}}
	}
	var hints []keyHelp
	if t.run.ID != 0 {
		hints = append(hints, keyHelp{"enter", "output"}, keyHelp{"y", "copy"})
	}
	if t.run.ID != 0 && !t.run.State.Finished() {
		hints = append(hints, keyHelp{"x", "cancel"})
	}
	switch {
	case t.job != nil && t.job.Paused:
		hints = append(hints, keyHelp{"r", "run now"}, keyHelp{"p", "resume"})
	case t.job != nil:
		hints = append(hints, keyHelp{"r", "run now"}, keyHelp{"p", "pause"})
	case selected:
		hints = append(hints, keyHelp{"r", "run again"})
	}
	return append(hints, keyHelp{"/", "filter"}, keyHelp{"esc", "close"})
}

func taskRow(t task, width int) line {
	name, command := terminals.RunID(t.run.ID).String(), t.run.Command()
	where, when := placeOf(t.run), ago(cmp.Or(t.run.Finished, t.run.Started, t.run.Queued))
	var mark, state, took line
	if t.run.ID != 0 {
		mark = runIndicator(t.run)
		state = text(mark[0].ink, outcome(t.run))
	}
	if !t.run.Started.IsZero() {
		took = text(muted, brief(duration(t.run)))
	}
	if job := t.job; job != nil {
		name, command, where, when = job.Name, job.Command(), job.Schedule.String(), "in "+brief(time.Until(job.Next))
		if job.Paused {
			when = "paused"
		} else if job.Next.IsZero() {
			when = "over"
		}
	}
	right := join(state.fit(9), gap(7-took.width()), took)
	if width >= 64 {
		right = join(text(muted, where).fit(width/6), gap(1), right, gap(10-len(when)), text(muted, when))
	}
	left := join(mark.fit(2), text(muted, name+" "), gap(3-len(name)), text(normal, command))
	return join(left.fit(width-right.width()-1), gap(1), right)
}

// placeOf names a run's terminal. The name of a background one would only repeat the command.
func placeOf(run record.Run) string {
	if run.Name != "" && !run.InBackground() {
		return string(run.Name)
	}
	return filepath.Base(string(run.Dir))
}

func ago(t time.Time) string {
	since := time.Since(t)
	switch {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%dm ago", since/time.Minute)
	case since < 48*time.Hour:
		return fmt.Sprintf("%dh ago", since/time.Hour)
	}
	return brief(since) + " ago"
}

func duration(run record.Run) time.Duration { return cmp.Or(run.Finished, time.Now()).Sub(run.Started) }

func succeeded(run record.Run) bool {
	return run.State == record.Done && run.ExitCode != nil && *run.ExitCode == 0
}

// outcome says in a word or two how a run stands.
func outcome(run record.Run) string {
	switch {
	case run.State == record.Running && run.WaitingForInput:
		return "waiting"
	case succeeded(run):
		return "passed"
	case run.State == record.Done && run.ExitCode != nil:
		return fmt.Sprintf("exit %d", *run.ExitCode)
	}
	return run.State.String()
}

func runIndicator(run record.Run) line {
	switch {
	case run.State == record.Queued:
		return indicatorOf(workspace.Status{Indicator: workspace.Starting})
	case run.State == record.Running && run.WaitingForInput:
		return indicatorOf(workspace.Status{Indicator: workspace.Waiting})
	case run.State == record.Running:
		return indicatorOf(workspace.Status{Indicator: workspace.Running})
	case succeeded(run):
		return indicatorOf(workspace.Status{Indicator: workspace.Passed})
	case run.State == record.Cancelled:
		return text(muted, "✗")
	}
	return text(bad, "✗")
}
