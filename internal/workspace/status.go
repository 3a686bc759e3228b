package workspace

import (
	"cmp"
	"slices"
	"strings"

	"berth/internal/fault"
	"berth/internal/vt"
	"berth/terminals"
)

// Indicator is the one thing most worth knowing about a pane, a tab or a session.
type Indicator uint8

// The indicators. Of two whose reports are as urgent, the larger wins.
const (
	NoIndicator Indicator = iota
	NewOutput
	Passed
	Failed
	Starting
	Running
	Bell
	Waiting
)

// Status is how a pane stands or, for a tab or a session, its most urgent pane.
type Status struct {
	Indicator Indicator
	// ExitCode goes with Failed. It is 0 if a program has reported the failure.
	ExitCode int
	// Report is the terminal's status. It is zero once a result has been seen, though the Indicator may stay.
	Report terminals.Status
	// Unseen is set if there is output that nobody has looked at, in any of the panes.
	Unseen bool
	// Attention is set while any of them is blocked, or has a bell or a result that nobody has seen.
	Attention bool
}

func (p *pane) status() Status {
	report := p.info.Status
	status := Status{Report: report, Unseen: p.newOutput(), Attention: p.finished || report.State == vt.Blocked}
	if report.Source > terminals.FromRun {
		status.Attention = report.State >= vt.Done
	}
	switch {
	case report.Source == terminals.FromProgram:
		status.Indicator = [...]Indicator{vt.Working: Running, vt.Done: Passed, vt.Failed: Failed, vt.Blocked: Waiting}[report.State]
	case p.info.Waiting:
		status.Indicator = Waiting
	case report.Source == terminals.FromSignal:
		status.Indicator = Bell
	case p.info.State == terminals.Running:
		status.Indicator = Running
	case p.info.State == terminals.Starting:
		status.Indicator = Starting
	case p.info.LastExit != nil && *p.info.LastExit != 0:
		status.Indicator, status.ExitCode = Failed, *p.info.LastExit
	case p.info.LastExit != nil:
		status.Indicator = Passed
	case p.newOutput():
		status.Indicator = NewOutput
	}
	return status
}

func (p *pane) newOutput() bool { return p.output && !p.info.SteadyOutput }

// Include rolls the status of a part up into that of the whole, and reports whether it is the most urgent so far.
func (s *Status) Include(part *Status) (leads bool) {
	unseen, attention := s.Unseen || part.Unseen, s.Attention || part.Attention
	if leads = cmp.Or(cmp.Compare(part.Report.Urgency(), s.Report.Urgency()), cmp.Compare(part.Indicator, s.Indicator)) > 0; leads {
		*s = *part
	}
	s.Unseen, s.Attention = unseen, attention
	return leads
}

// NextAttention returns the pane of any session that most needs a person or, failing that, has unseen
// output. Of equals it is the next after from.
func (w *Workspace) NextAttention(from terminals.ID) (terminals.ID, error) {
	return w.find(from, Refuse(fault.NoTerminal, "no other tab needs attention"), func(start *pane) (found *pane) {
		var all []*pane
		for t := range w.tabs() {
			all = append(all, w.panesOf(t)...)
		}
		at, best := slices.Index(all, start), 0
		for _, p := range slices.Concat(all[at+1:], all[:max(at, 0)]) {
			if need := p.need(); need > best {
				found, best = p, need
			}
		}
		return found
	})
}

// The rest of this file needs mu held.

// need says how much a pane needs a person. A blocked one that someone has come to and left ranks
// below results, or two of them would keep a person from ever reaching those.
func (p *pane) need() int {
	const unseenOutput, left, result = 1, 2, 3
	switch status := p.status(); {
	case status.Attention && status.Report.State == vt.Blocked && p.visited.Equal(status.Report.Since):
		return left
	case status.Attention:
		return result + status.Report.Urgency()
	case status.Unseen:
		return unseenOutput
	}
	return 0
}

// summary returns the most urgent status of any session. Its message starts with where that is.
func (w *Workspace) summary() vt.Status {
	var all Status
	var top *tab
	for t := range w.tabs() {
		if all.Include(&t.status) {
			top = t
		}
	}
	if all.Report.State == vt.NoState {
		return vt.Status{}
	}
	all.Report.Message = strings.TrimSuffix(w.label(top)+": "+all.Report.Message, ": ")
	return all.Report.Status
}

// updateStatus brings a tab's status up to date. What a client shows is not news.
func (w *Workspace) updateStatus(t *tab) {
	var sum Status
	for _, p := range w.panesOf(t) {
		if w.shown(p) {
			p.output, p.finished = false, false
			w.noteLook(p)
		}
		sum.Include(new(p.status()))
	}
	t.status = sum
	w.noteOutline(t)
}

// noteLook ends a status that a person has seen. A program's own report takes the focus for that, so
// that of several agents side by side those that are done stay marked.
func (w *Workspace) noteLook(p *pane) {
	report := p.info.Status
	focused := slices.ContainsFunc(w.clients, func(c *Client) bool { return c.focus == p && !c.away })
	if focused {
		p.visited = report.Since
	}
	if report.EndsWhenSeen() && (focused || report.Source != terminals.FromProgram && w.watched(p)) {
		p.terminal.Seen(report)
		p.info.Status = terminals.Status{} // the terminal says so soon
	}
}
