package ui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"berth/internal/input"
	"berth/internal/workspace"
)

// resizeStep is how many columns a key adds to the sidebar's width or takes from it.
const resizeStep = 2

// sidebarWalk is the mode in which keys move through the sidebar. A sidebar that does not stand
// covers the panes meanwhile, so a look at it resizes nothing.
type sidebarWalk struct {
	m        *Model
	selected rowID
}

func (s *actionScreen) WalkSidebar() {
	if s.m.view.Count > 0 {
		s.opened = &sidebarWalk{s.m, s.m.currentRow()}
	}
}

// view adds nothing: the sidebar is drawn with the bar.
func (*sidebarWalk) view(*theme, rect) picture { return picture{} }

func (w *sidebarWalk) update(msg tea.Msg) (overlay, tea.Cmd) {
	m, bar := w.m, &w.m.chrome.sidebar
	if cancels(msg, bar.state.at) || pressed(msg, "q") || m.view.Count == 0 {
		return nil, nil
	}
	switch msg := msg.(type) {
	case refreshMsg:
		if !slices.ContainsFunc(m.chrome.sessions, func(s workspace.SessionOutline) bool { return s.ID == w.selected.session }) {
			w.selected = m.currentRow()
		}
	case input.Mouse:
		if bar.state.at.Contains(msg.X, msg.Y) && m.mouseOnSidebar(msg) {
			return nil, nil
		}
	case input.Key:
		if at := bar.find(w.selected); at >= 0 {
			return w.key(keyOf(msg).String(), at), nil
		}
	}
	return w, nil
}

func (w *sidebarWalk) key(name string, at int) overlay {
	m, bar := w.m, &w.m.chrome.sidebar
	row := bar.rows[at]
	item := func(sidebarRow) bool { return true }
	session := func(r sidebarRow) bool { return r.id.tab == 0 }
	needy := func(r sidebarRow) bool { return r.status != nil && r.status.Attention }
	switch name {
	case "down", "j", "ctrl+n", "tab":
		w.move(at, 1, item)
	case "up", "k", "ctrl+p", "shift+tab":
		w.move(at, -1, item)
	case "J", ")":
		w.move(at, 1, session)
	case "K", "(":
		w.move(at, -1, session)
	case "pgdown", "ctrl+d":
		w.move(at, bar.height()/2+1, item)
	case "pgup", "ctrl+u":
		w.move(at, -bar.height()/2-1, item)
	case "end", "G":
		w.move(at, len(bar.rows), item)
	case "home", "g":
		w.move(at, -len(bar.rows), item)
	case "a":
		if !w.move(at, 1, needy) {
			w.move(-1, 1, needy)
		}
	case "left", "h":
		m.fold(row.id.session, row.id.tab == 0)
		w.selected.tab = 0
	case "right", "l":
		m.fold(row.id.session, false)
	case "space":
		m.fold(row.id.session, !slices.Contains(m.chrome.choices.Folded, row.id.session))
		w.selected.tab = 0
	case "<":
		m.resizeSidebar(bar.state.at.W - resizeStep)
	case ">":
		m.resizeSidebar(bar.state.at.W + resizeStep)
	case "/":
		return m.switcher("")
	case "enter", "ctrl+j":
		m.focus(row.leadsTo)
		return nil
	}
	return w
}

// move selects the item that is so many on from a row, or as near to that as there is one. It counts
// those that match, and reports whether there was any.
func (w *sidebarWalk) move(from, by int, match func(sidebarRow) bool) (moved bool) {
	rows, step := w.m.chrome.sidebar.rows, min(max(by, -1), 1)
	for i := from + step; by != 0 && i >= 0 && i < len(rows); i += step {
		if rows[i].draw != nil && !rows[i].follows && match(rows[i]) {
			w.selected, by, moved = rows[i].id, by-step, true
		}
	}
	return moved
}

func (m *Model) fold(id workspace.SessionID, folded bool) {
	m.choose(func(c *workspace.Chrome) {
		if c.Folded = slices.DeleteFunc(slices.Clone(c.Folded), func(other workspace.SessionID) bool { return other == id }); folded {
			c.Folded = append(c.Folded, id)
		}
	})
}

func (m *Model) resizeSidebar(width int) {
	width = max(min(width, m.size.Cols/2), narrowestSidebar)
	m.choose(func(c *workspace.Chrome) { c.SidebarWidth = width })
}

// mouseOnSidebar reports whether the event went to a tab.
func (m *Model) mouseOnSidebar(e input.Mouse) (went bool) {
	bar := &m.chrome.sidebar
	e = within(e, bar.state.at)
	if step := wheel(e); step != 0 {
		bar.scroll(step * wheelLines)
	}
	if !isClick(e) {
		return false
	}
	m.pointer.grab = func(input.Mouse) {} // the rest of this click is not for a program
	switch row, beyond := bar.rowAt(e.Y); {
	case e.X == bar.state.at.W-1:
		m.pointer.grab = func(e input.Mouse) {
			if e.Action == input.Motion {
				m.resizeSidebar(e.X + 1)
			}
		}
	case beyond != 0:
		bar.scroll(beyond * (bar.height() - 2))
	case row == nil || row.draw == nil:
	case row.id.tab == 0 && !row.follows && e.X < 2:
		m.fold(row.id.session, !slices.Contains(m.chrome.choices.Folded, row.id.session))
	default:
		return m.focus(row.leadsTo)
	}
	return false
}
