package ui

import (
	"cmp"
	"strconv"
	"time"

	"berth/internal/barformat"
	"berth/internal/config"
	"berth/internal/format"
	"berth/internal/workspace"
)

// expander expands the formats of one frame.
type expander struct {
	values barformat.Values
	scope  format.Scope
	// lookUps counts the branches and outputs that have been asked for.
	lookUps int
}

func (b *bar) newExpander(branchOf func(string) string, now time.Time) *expander {
	e := &expander{values: barformat.Values{Client: b.state.Client}}
	e.values.Branch = func(dir string) string {
		e.lookUps++
		if b.dirs == nil { // those of the other tabs too, which then show at once
			for i := range b.tabs {
				b.dirs = append(b.dirs, b.tabs[i].Shell.Dir)
			}
		}
		return branchOf(dir)
	}
	e.scope = format.Scope{Value: e.values.Get, Now: now, Output: func(command format.Command) string {
		if e.lookUps++; e.values.Remote {
			return b.commands.Output(b.state.dir, command)
		}
		return b.commands.Output(cmp.Or(e.values.Dir, b.state.dir), command)
	}}
	return e
}

// expand gives a format's result for a tab, from the style of a first piece.
func (e *expander) expand(f barformat.Format, tab barformat.Tab, first piece) pieces {
	e.values.Tab = tab
	return piecesOf(f.Expand(e.scope), first)
}

func barMark(status workspace.Status) barformat.StatusMark {
	if mark := indicatorOf(status); mark != nil {
		return barformat.StatusMark{Text: mark[0].text, Role: inkRoles[mark[0].ink]}
	}
	return barformat.StatusMark{}
}

func (s *barState) valuesOf(tab *workspace.Tab) barformat.Tab {
	if s.Tabs == 0 {
		return barformat.Tab{}
	}
	report := tab.Status.Report
	values := barformat.Tab{
		Name: tab.Title, Number: tab.Index + 1, Panes: tab.Panes, Current: tab.Index == s.focus.Index,
		News: tab.Status.Unseen || tab.Status.Attention, StatusMark: barMark(tab.Status),
		Status: report.State.String(), Message: report.Message, App: report.App, Terminal: tab.Focus.String(),
		Dir: tab.Shell.Dir, Env: tab.Shell.Env, Program: tab.Shell.Foreground, Title: tab.Shell.Title, Remote: tab.Shell.Remote,
	}
	if report.HasProgress {
		values.Progress = strconv.Itoa(report.Progress)
	}
	return values
}

// knownLabels keeps the tabs' labels from one frame to the next, so that going to another tab expands
// two, however many there are. It has none that shows a time, a branch or a command's output.
type knownLabels struct {
	formats *config.Bar
	client  barformat.Client
	labels  map[labelKey]pieces
}

type labelKey struct {
	tab                  workspace.Tab
	titleWidth           int
	current, sharesTitle bool
}

// mostKnownLabels is several bars' worth.
const mostKnownLabels = 500

func (k *knownLabels) keepFor(state *barState) {
	client := state.Client
	if !state.formats.Tab.ShowsPrefix {
		client.Mode = ""
	}
	if k.formats != state.formats || k.client != client || len(k.labels) > mostKnownLabels {
		*k = knownLabels{state.formats, client, map[labelKey]pieces{}}
	}
}

// labels expands the tabs from the current one outwards, until either side alone would fill the bar.
// It returns the place of the first in b.tabs.
func (b *bar) labels(e *expander, titleWidth int) (base int, labels []pieces) {
	if len(b.tabs) == 0 {
		return 0, nil
	}
	b.known.keepFor(&b.state)
	labels, current := make([]pieces, len(b.tabs)), b.state.focus.Index-b.tabs[0].Index
	reach := func(from, step int) int {
		for width := 0; from >= 0 && from < len(labels) && width <= b.state.Width; from += step {
			labels[from] = b.label(e, from, titleWidth)
			width += labels[from].width()
		}
		return from
	}
	base, end := reach(current, -1)+1, reach(current+1, 1)
	return base, labels[base:end]
}

func (b *bar) label(e *expander, at, titleWidth int) pieces {
	tab := &b.tabs[at]
	key := labelKey{tab: *tab, titleWidth: titleWidth, current: tab.Index == b.state.focus.Index}
	for i := 0; i < len(b.tabs) && tab.Program != "" && !key.sharesTitle; i++ {
		key.sharesTitle = i != at && b.tabs[i].Title == tab.Title
	}
	if known, ok := b.known.labels[key]; ok {
		return known
	}
	first, values := piece{on: strip, tab: tab.Index + 1}, b.state.valuesOf(tab)
	if key.current {
		first.on, titleWidth = raised, min(longTitle, max(b.state.Width/3, 1))
	}
	cut := func(s string, width int) string { return label(strip, barformat.Text, s, "").cut(width).String() }
	if key.sharesTitle {
		values.Detail = cut(tab.Program, titleWidth*2/3-1)
		titleWidth -= text(muted, " "+values.Detail).width()
	}
	values.Name = cut(values.Name, titleWidth)
	lookUps, f := e.lookUps, b.state.formats.Tab
	expanded := e.expand(f, values, first)
	if e.lookUps == lookUps && f.ClockStep == 0 {
		b.known.labels[key] = expanded
	}
	return expanded
}
