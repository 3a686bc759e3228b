package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/paint"
	"berth/internal/workspace"
	"berth/keymap"
)

// sidebarState is everything that the sidebar shows, or the version of it.
type sidebarState struct {
	theme *theme
	at    rect
	// current is the client's tab, and selected is zero unless the sidebar is being walked.
	current, selected rowID
	outline           uint64
	checkouts         int64
	keymap            *keymap.Map
}

// sidebar is the column of sessions and their tabs, as last drawn.
type sidebar struct {
	state sidebarState
	// folded is the client's Chrome.Folded. Whoever changes it or top sets stale.
	folded []workspace.SessionID
	top    int
	stale  bool

	rows  []sidebarRow
	roots []string
	// layers has one for each line, so that the painter reads and compares only those that change.
	layers []paint.Layer
	// due is when an age that is shown changes, or zero if none is shown.
	due time.Time
}

func (m *Model) sidebarState() sidebarState {
	c := m.chrome
	state := sidebarState{
		theme: m.theme, at: m.sidebarArea(), current: m.currentRow(), outline: c.outline, checkouts: c.checkouts.Load(),
		keymap: m.config.Keymap,
	}
	if walk, ok := m.mode.(*sidebarWalk); ok {
		state.selected = walk.selected
	}
	if !slices.Equal(c.sidebar.folded, c.choices.Folded) {
		c.sidebar.folded, c.sidebar.stale = c.choices.Folded, true
	}
	return state
}

func (m *Model) currentRow() rowID {
	for _, tab := range m.view.Tabs {
		if tab.Index == m.view.Focus.Tab {
			return rowID{m.view.Focus.Session.ID, tab.ID}
		}
	}
	return rowID{}
}

// width is that of a row, which a space keeps from the edge.
func (s *sidebar) width() int { return s.state.at.W - 2 }

// height is how many rows there is room for. The last line is for the keys.
func (s *sidebar) height() int {
	if s.state.at.H < 8 {
		return s.state.at.H
	}
	return s.state.at.H - 1
}

// find returns the index of an item's first row, or else of its session's, or -1.
func (s *sidebar) find(id rowID) int {
	for _, id := range []rowID{id, {session: id.session}} {
		if i := slices.IndexFunc(s.rows, func(r sidebarRow) bool { return r.id == id }); i >= 0 && id != (rowID{}) {
			return i
		}
	}
	return -1
}

func (s *sidebar) scroll(rows int) { s.top, s.stale = s.top+rows, true }

func (s *sidebar) inView(id rowID) bool {
	row, _ := s.rowAt(s.find(id) - s.top)
	return row != nil
}

// reveal scrolls to an item, clear of the lines that count what is out of view.
func (s *sidebar) reveal(id rowID) {
	first := s.find(id)
	if first < 0 {
		return
	}
	end := first + 1
	for end < len(s.rows) && s.rows[end].id == s.rows[first].id {
		end++
	}
	s.top = min(max(s.top, end+1-s.height()), first-min(2, s.height()/3))
}

func (s *sidebar) draw(state sidebarState, sessions []workspace.SessionOutline, branchOf func(string) string, now time.Time) []paint.Layer {
	ticked := !s.due.IsZero() && !now.Before(s.due)
	if state == s.state && !s.stale && !ticked {
		return s.layers
	}
	before := s.state
	followed := s.inView(cmp.Or(before.selected, before.current))
	s.state, s.stale = state, false
	s.list(sessions, branchOf)
	if state.selected != (rowID{}) && (state.selected != before.selected || state.at != before.at) {
		s.reveal(state.selected)
	} else if state.current != before.current || state.at != before.at {
		s.reveal(state.current)
	} else if lit := cmp.Or(state.selected, state.current); followed && !s.inView(lit) {
		s.reveal(lit) // rows have come or gone above it
	}
	s.top = max(min(s.top, len(s.rows)-s.height()), 0)

	lit, edge := state.current, rule
	if state.selected != (rowID{}) {
		lit, edge = state.selected, accent
	}
	if i := s.find(lit); i >= 0 {
		lit = s.rows[i].id
	}
	s.due, s.layers = time.Time{}, make([]paint.Layer, state.at.H)
	width, border := state.at.W-1, state.theme.render(page, text(edge, "│"))
	for y := range s.layers {
		var content line
		on := page
		switch row, beyond := s.rowAt(y); {
		case y >= s.height():
			content = s.keys(width)
		case beyond != 0:
			content = s.beyond(beyond)
		case row != nil && row.draw != nil:
			if content = s.withAge(row, s.width(), now); row.id == lit && !row.follows {
				on = raised
			}
		}
		at := paint.Rect{X: state.at.X, Y: state.at.Y + y, W: state.at.W, H: 1}
		s.layers[y] = paint.Layer{Rect: at, Text: state.theme.render(on, content.fit(width)) + border}
	}
	if ticked && !s.due.IsZero() && s.due.Sub(now) < time.Minute {
		s.due = now.Add(time.Minute) // many ages, each with its own moment, share one wake-up
	}
	return s.layers
}

// rowAt returns the row on a line of the sidebar, if any. For a line that counts what is out of
// view, beyond is -1 at the top and 1 at the bottom.
func (s *sidebar) rowAt(y int) (row *sidebarRow, beyond int) {
	switch i, height := s.top+y, s.height(); {
	case y < 0 || y >= height || i < 0 || i >= len(s.rows):
		return nil, 0
	case height >= 5 && y == 0 && s.top > 0:
		return nil, -1
	case height >= 5 && y == height-1 && i < len(s.rows)-1:
		return nil, 1
	default:
		return &s.rows[i], 0
	}
}

// beyond counts the items that are out of view on one side, with the mark of any that needs the person.
func (s *sidebar) beyond(side int) line {
	arrow, rows := "↑", s.rows[:s.top+1]
	if side > 0 {
		arrow, rows = "↓", s.rows[s.top+s.height()-1:]
	}
	count, urgent := 0, workspace.Status{}
	for i := range rows {
		if rows[i].draw != nil && !rows[i].follows {
			count++
		}
		if status := rows[i].status; status != nil && status.Attention {
			urgent.Include(status)
		}
	}
	if count == 0 {
		return text(muted, arrow)
	}
	return join(text(muted, arrow+" "), markOf(urgent), text(muted, " "+strconv.Itoa(count)+" more"))
}

func (s *sidebar) keys(width int) (hints line) {
	all := []keyHelp{{strokeOf(s.state.keymap, "focus-sidebar"), "walk"}}
	if s.state.selected != (rowID{}) {
		all = []keyHelp{{"enter", "go"}, {"←→", "fold"}, {"<>", "size"}, {"esc", "leave"}}
	}
	for _, hint := range all {
		if next := join(hints, text(normal, " "+hint.key), text(muted, " "+hint.help+" ")); hint.key != "" && next.width() <= width {
			hints = next
		}
	}
	return hints
}

func (s *sidebar) withAge(row *sidebarRow, width int, now time.Time) line {
	if row.status == nil || row.status.Report.Since.IsZero() || width < narrowestSidebar+4 {
		return row.draw(width)
	}
	label, changes := age(row.status.Report.Since, now)
	if s.due.IsZero() || changes.Before(s.due) {
		s.due = changes
	}
	width -= len(label) + 1
	return join(row.draw(width).fit(width), text(muted, " "+label))
}

// age says how long ago something was in at most three cells or so, and when that will no longer hold.
func age(since, now time.Time) (label string, changes time.Time) {
	since = since.Round(0)
	elapsed, step, unit := now.Sub(since), 24*time.Hour, "d"
	switch {
	case elapsed < time.Minute:
		return "now", since.Add(time.Minute)
	case elapsed < time.Hour:
		step, unit = time.Minute, "m"
	case elapsed < 24*time.Hour:
		step, unit = time.Hour, "h"
	}
	return strconv.Itoa(int(elapsed/step)) + unit, since.Add(elapsed.Truncate(step) + step)
}

// markOf is a status's mark in one cell.
func markOf(status workspace.Status) line {
	mark := indicatorOf(status)
	if mark == nil {
		return gap(1)
	}
	return text(mark[0].ink, strings.SplitN(mark[0].text, "", 2)[0])
}
