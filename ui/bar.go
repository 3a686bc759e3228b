package ui

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/barformat"
	"berth/internal/config"
	"berth/internal/envvar"
	"berth/internal/input"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/keymap"
)

const (
	// narrowestTab bounds how many tabs a bar can show, and so its cost.
	narrowestTab = 2
	// Titles are cut to longTitle, and to shortTitle before any tab is left out.
	longTitle  = 24
	shortTitle = 10
	// wideBar is the width from which the tabs leave a quarter to the parts that give way.
	wideBar = 120
)

// barState is everything that the bar shows, apart from the tabs, or the version of it.
type barState struct {
	theme   *theme
	formats *config.Bar
	barformat.Client
	// focus is the current tab, as this client sees it, and dir is where commands run.
	focus     workspace.Tab
	dir       string
	attention int
	checkouts int64
	outputs   int
	// hidden leaves only the badges.
	hidden bool
	badges
}

// bar is the line of chrome, as last drawn.
type bar struct {
	commands *barformat.Commands
	host     string

	state barState
	tabs  []workspace.Tab
	// first is the leftmost tab shown. It moves only when it must, so that tabs stay in their places.
	first int
	known knownLabels
	shown pieces
	text  string
	width int
	// dirs are those whose branch is shown, and due is when a clock that is shown changes.
	dirs []string
	due  time.Time
}

func newBar(vars []string, changed func()) *bar {
	host, _ := os.Hostname() // a format then shows none
	return &bar{commands: barformat.NewCommands(vars, changed), host: host}
}

func (m *Model) barState() barState {
	c, focus := m.chrome, m.view.Focus
	state := barState{
		theme: m.theme, formats: &m.config.Bar, dir: m.opts.Dir, attention: m.view.Attention,
		checkouts: c.checkouts.Load(), hidden: m.barRow() < 0, badges: m.badges(),
		Client: barformat.Client{
			Session: focus.Session.Name, Host: c.bar.host, User: envvar.Get(m.opts.Vars, "USER"), Home: envvar.Get(m.opts.Vars, "HOME"),
			Mode: m.modeName(), HelpKey: strokeOf(m.config.Keymap, keymap.Help.String()),
			Sessions: m.view.Sessions, Tabs: m.view.Count, Width: m.size.Cols, HiddenPanes: m.view.Hidden, Unaccepted: c.unaccepted,
		},
	}
	state.Other.Name, state.Other.StatusMark, state.Other.More = c.other.name, barMark(c.other.status), max(c.other.count-1, 0)
	if i := slices.IndexFunc(m.view.Tabs, func(t workspace.Tab) bool { return t.Index == focus.Tab }); i >= 0 {
		state.focus = m.view.Tabs[i]
		if !state.focus.Shell.Remote {
			state.dir = state.focus.Shell.Dir
		}
	}
	var failures []string
	state.outputs, failures = c.bar.commands.News()
	for _, failure := range failures {
		m.messages.keep(failure)
	}
	return state
}

func (m *Model) tilde(path string) string { return plain.Tilde(path, envvar.Get(m.opts.Vars, "HOME")) }

// draw brings the text up to date. The tabs are those around the current one.
func (b *bar) draw(state barState, tabs []workspace.Tab, branchOf func(string) string, now time.Time) {
	if state == b.state && slices.Equal(tabs, b.tabs) && (b.due.IsZero() || now.Before(b.due)) {
		return
	}
	b.state, b.tabs, b.dirs, b.due = state, tabs, nil, time.Time{}
	if state.hidden {
		b.shown = state.alone()
	} else {
		b.shown = b.layOut(b.newExpander(branchOf, now))
		formats := state.formats
		for _, step := range []time.Duration{formats.Left.ClockStep, formats.Right.ClockStep, formats.Tab.ClockStep} {
			if next := now.Truncate(step).Add(step); step > 0 && (b.due.IsZero() || next.Before(b.due)) {
				b.due = next
			}
		}
	}
	b.commands.EndFrame(state.formats.Interval)
	var out strings.Builder
	for _, p := range b.shown {
		style := state.theme.brushFor(p.on, p.Look)
		out.WriteString(style.open)
		out.WriteString(p.text)
		out.WriteString(style.close)
	}
	b.text, b.width = out.String(), b.shown.width()
}

// layOut fills the bar's width. The tabs come before the numbered parts of the sides, and the rest of
// the sides may have half of the bar whatever the tabs need.
func (b *bar) layOut(e *expander) pieces {
	s := &b.state
	focus := s.valuesOf(&s.focus)
	left := e.expand(s.formats.Left, focus, piece{on: strip})
	right := s.after(e.expand(s.formats.Right, focus, piece{on: strip}))
	base, labels := b.labels(e, longTitle)
	wanted := 0
	for _, label := range labels {
		wanted += label.width()
	}

	spare := s.Width - wanted - left.lasting() - right.lasting()
	if s.Width >= wideBar {
		spare = max(spare, s.Width/4-right.lasting())
	}
	left, right = giveWay(left, right, spare)
	limit := max(s.Width/2, s.Width-wanted)
	left = left.cut(max(limit-right.width(), limit/2))
	right = right.loseStart(left.width()+right.width()-limit, func(piece) bool { return true })

	room := s.Width - left.width() - right.width()
	if wanted > room {
		base, labels = b.labels(e, shortTitle)
	}
	middle := b.window(base, labels, room)
	all := slices.Concat(left, middle, blank(room-middle.width()))
	if s.message != "" {
		right = blank(right.width())
	}
	return append(all, right...).under(s.cover(s.Width - left.width() - middle.width()))
}

// window returns as many labels as fit, the current one among them, between counts of the others.
// The labels are those of b.tabs from an offset.
func (b *bar) window(offset int, labels []pieces, room int) pieces {
	if len(labels) == 0 {
		return nil
	}
	base := b.tabs[offset].Index
	current := b.state.focus.Index - base
	widths := make([]int, len(labels)+1) // of all labels before each
	for i, label := range labels {
		widths[i+1] = widths[i] + label.width()
	}
	fits := func(from, to int) bool {
		return counterWidth(base+from)+widths[to]-widths[from]+counterWidth(b.state.Tabs-base-to) <= room
	}
	from, to := min(max(b.first-base, 0), current), current+1
	for from < current && !fits(from, to) {
		from++
	}
	for end := to + 1; end <= len(labels); end++ {
		if fits(from, end) {
			to = end
		}
	}
	for start := from - 1; start >= 0; start-- {
		if fits(start, to) {
			from = start
		}
	}
	b.first = base + from
	if !fits(from, to) {
		return labels[current].cut(room)
	}
	left, right := needy(b.tabs[:offset+from]), needy(b.tabs[offset+to:])
	// Of tabs too far away to be among b.tabs, the side is not known.
	if far := b.state.attention - needy(b.tabs); b.tabs[len(b.tabs)-1].Index+1 < b.state.Tabs {
		right += far
	} else {
		left += far
	}
	return slices.Concat(counter(base+from, left > 0), slices.Concat(labels[from:to]...), counter(b.state.Tabs-base-to, right > 0))
}

func needy(tabs []workspace.Tab) (count int) {
	for i := range tabs {
		if tabs[i].Status.Attention {
			count++
		}
	}
	return count
}

func counterWidth(tabs int) int {
	if tabs == 0 {
		return 0
	}
	return len(strconv.Itoa(tabs)) + len(" + ")
}

// counter stands for tabs that are left out, and says if any such tab needs attention.
func counter(tabs int, attention bool) pieces {
	switch count := " +" + strconv.Itoa(tabs); {
	case tabs == 0:
		return nil
	case attention:
		return label(strip, barformat.Warning, count+"!", keymap.NextAttention.String())
	default:
		return label(strip, barformat.Muted, count+" ", keymap.Switcher.String())
	}
}

func (m *Model) mouseOnBar(e input.Mouse) {
	if step := wheel(e); step != 0 {
		m.selectTab(m.view.Focus.Tab + step)
	}
	x := e.X
	for _, p := range m.chrome.bar.shown {
		if isClick(e) && x >= 0 && x < p.width {
			m.clickOnBar(p)
		}
		x -= p.width
	}
}

func (m *Model) clickOnBar(p piece) {
	if p.tab != 0 {
		m.selectTab(p.tab - 1)
		m.sync()
	}
	if p.Click != "" {
		m.setMode(m.invoke(keymap.Binding{Do: p.Click}))
	}
}
