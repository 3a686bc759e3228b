package workspace

import "berth/terminals"

// Indicator is the one thing most worth knowing about a pane or a tab. A larger one wins.
type Indicator uint8

// The indicators.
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

// Status is how a pane or a tab stands.
type Status struct {
	Indicator Indicator
	// ExitCode goes with Failed.
	ExitCode int
	// Unseen is set if there is output that nobody has looked at.
	Unseen bool
	// Attention is set while a run waits for input, and after a bell or a run's end that nobody saw.
	Attention bool
}

func (p *pane) status() Status {
	status := Status{Unseen: p.newOutput(), Attention: p.info.Waiting || p.bell || p.finished}
	switch {
	case p.info.Waiting:
		status.Indicator = Waiting
	case p.bell:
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

// updateStatus brings a tab's status up to date. What a client shows is not news.
func (w *Workspace) updateStatus(t *tab) {
	var sum Status
	for _, p := range w.panesOf(t) {
		if w.shown(p) {
			p.output, p.bell, p.finished = false, false, false
		}
		status := p.status()
		if status.Indicator > sum.Indicator {
			sum.Indicator, sum.ExitCode = status.Indicator, status.ExitCode
		}
		sum.Unseen, sum.Attention = sum.Unseen || status.Unseen, sum.Attention || status.Attention
	}
	t.status = sum
}
