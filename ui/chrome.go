package ui

import (
	"cmp"
	"slices"
	"strconv"
	"sync/atomic"
	"time"

	"berth/internal/command"
	"berth/internal/config"
	"berth/internal/envvar"
	"berth/internal/gitbranch"
	"berth/internal/paint"
	"berth/internal/vt"
	"berth/internal/workspace"
)

const (
	// autoSidebarColumns leaves the panes more than 100 columns.
	autoSidebarColumns = 140
	// The sidebar's width counts its edge. Until it is resized, it has a part of the screen within these bounds.
	narrowestSidebar, narrowSidebar, wideSidebar = 12, 24, 34
)

// chrome is the bar and the sidebar, and what they share.
type chrome struct {
	choices workspace.Chrome
	// autoSidebar is what "auto" came to when the person last did something that could decide it.
	autoSidebar bool
	// room is what the workspace was last told is left for panes.
	room vt.Size

	bar     *bar
	sidebar sidebar

	// sessions is every session as of View.Outline, and other is the one that most needs the person.
	sessions []workspace.SessionOutline
	outline  uint64
	other    otherSession
	// unaccepted is set while the focus is in a project whose file was never accepted.
	unaccepted bool

	branches *gitbranch.Watcher
	// checkouts counts the changes that branches has reported.
	checkouts atomic.Int64
	// alarm runs only while a clock or an age is on the screen, and rings when that changes.
	alarm *time.Timer
}

// otherSession is the session that most needs the person, out of how many do.
type otherSession struct {
	name   string
	status workspace.Status
	count  int
}

// startChrome attaches the client, with the room that the bar and the sidebar leave.
func (m *Model) startChrome() {
	c := &chrome{choices: m.opts.Workspace.Chrome()}
	m.chrome, m.config = c, m.opts.Config.Get()
	m.expireChoices()
	m.decideSidebar(len(m.opts.Workspace.Sessions(nil)))
	c.room, m.config = sizeOf(m.area()), nil // the first sync reads the config
	m.client = m.opts.Workspace.Attach(c.room, m.opts.Terminal)
	wake := m.client.Invalidate
	outside := envvar.Unset(slices.Clone(m.opts.Vars), "BERTH_TERMINAL", "BERTH_RUN") // which would be another server's
	c.bar = newBar(envvar.Set(outside, "BERTH_SOCKET", m.opts.Socket), wake)
	c.branches = gitbranch.Watch(func() {
		c.checkouts.Add(1)
		wake()
	})
	c.alarm = time.AfterFunc(time.Hour, wake)
	c.alarm.Stop()
}

func (c *chrome) close() {
	c.alarm.Stop()
	c.branches.Close()
	c.bar.commands.Close()
}

// belowBar is the part of the screen that the bar leaves, where overlays go.
func (m *Model) belowBar() rect {
	area := rect{W: max(m.size.Cols, 1), H: max(m.size.Rows, 1)}
	if row := m.barRow(); row >= 0 {
		if area.H--; row == 0 {
			area.Y = 1
		}
	}
	return area
}

// area is the part of the screen that is left for panes.
func (m *Model) area() rect {
	area := m.belowBar()
	if m.sidebarStands() {
		area.X = m.sidebarArea().W
		area.W -= area.X
	}
	return area
}

func (m *Model) paneSize() vt.Size { return workspace.TerminalSize(sizeOf(m.area())) }

// barRow is the row of the bar, or -1 if it is hidden or the screen has a single row.
func (m *Model) barRow() int {
	if m.size.Rows < 2 || !m.wanted(command.Bar) {
		return -1
	}
	return m.barEdge()
}

func (m *Model) barEdge() int {
	if m.config.BarPosition == config.BarBottom {
		return max(m.size.Rows-1, 0)
	}
	return 0
}

// sidebarArea is where the sidebar is when it is drawn.
func (m *Model) sidebarArea() rect {
	area := m.belowBar()
	width := cmp.Or(m.chrome.choices.SidebarWidth, min(max(area.W*3/14, narrowSidebar), wideSidebar))
	area.W = min(max(min(width, area.W/2), narrowestSidebar), area.W)
	return area
}

// sidebarStands reports whether the sidebar has columns of its own. While it is walked, it is drawn anyway.
func (m *Model) sidebarStands() bool {
	return m.wanted(command.Sidebar) && m.size.Cols >= 2*narrowSidebar
}

func (m *Model) wanted(part command.Part) bool {
	switch chosen := part.Choice(&m.chrome.choices).Visibility; {
	case chosen != workspace.AsConfigured:
		return chosen == workspace.Shown
	case part == command.Bar:
		return m.config.Bar.Shown
	case m.config.Sidebar == config.SidebarAuto:
		return m.chrome.autoSidebar
	}
	return m.config.Sidebar == config.SidebarOn
}

// decideSidebar settles "auto". That resizes the panes, so it is only for when the person attaches,
// resizes the window or goes to another tab, and never for what a program does.
func (m *Model) decideSidebar(sessions int) {
	m.chrome.autoSidebar = sessions > 1 && m.size.Cols >= autoSidebarColumns
}

// fitPanes tells the workspace how much room there is, and reports whether that has changed.
func (m *Model) fitPanes() (changed bool) {
	room := sizeOf(m.area())
	if changed = room != m.chrome.room; changed {
		m.chrome.room = room
		m.client.Resize(room)
	}
	return changed
}

// choose changes this client's choices, and those that the next client starts with.
func (m *Model) choose(change func(*workspace.Chrome)) {
	change(&m.chrome.choices)
	m.opts.Workspace.ChangeChrome(change)
}

func (m *Model) optionOf(part command.Part) string {
	if part == command.Bar {
		return strconv.FormatBool(m.config.Bar.Shown)
	}
	return m.config.Sidebar.String()
}

// expireChoices lets a change to the config win over an earlier choice.
func (m *Model) expireChoices() {
	for _, part := range []command.Part{command.Bar, command.Sidebar} {
		choice, option := *part.Choice(&m.chrome.choices), m.optionOf(part)
		switch {
		case choice.Visibility == workspace.AsConfigured || choice.Option == option:
			continue
		case choice.Option == "":
			choice.Option = option
		default:
			choice = workspace.Choice{}
		}
		m.choose(func(c *workspace.Chrome) { *part.Choice(c) = choice })
	}
}

func (s *actionScreen) SetVisibility(part command.Part, next func(shown bool) workspace.Visibility) {
	m := s.m
	choice := workspace.Choice{Visibility: next(m.wanted(part)), Option: m.optionOf(part)}
	m.choose(func(c *workspace.Chrome) { *part.Choice(c) = choice })
	if part == command.Sidebar {
		if m.decideSidebar(m.view.Sessions); m.wanted(part) && !m.sidebarStands() {
			m.say("the sidebar needs " + plural(2*narrowSidebar, "column"))
		}
	}
	m.fitPanes() // before a script that has asked goes on
}

// followSessions catches up with the other sessions. It walks their tabs only after one has changed.
func (m *Model) followSessions(before workspace.View) {
	c, focus := m.chrome, m.view.Focus
	if c.outline == m.view.Outline {
		return
	}
	c.unaccepted = m.opts.Unaccepted != nil && focus.Terminal != nil && focus.Terminal.Spec().Env.Far == nil &&
		m.opts.Unaccepted(focus.Info.CurrentDir, envvar.Get(m.opts.Vars, "HOME"))
	c.sessions, c.outline, c.other = m.opts.Workspace.Sessions(m.client), m.view.Outline, otherSession{}
	for _, s := range c.sessions {
		if status := mostUrgent(s.Tabs); s.ID != focus.Session.ID && status.Attention {
			if c.other.count++; c.other.status.Include(&status) {
				c.other.name = s.Name
			}
		}
	}
	if focus.Terminal != before.Focus.Terminal {
		c.branches.RefreshOnly(focus.Session.Root, focus.Info.CurrentDir)
	} else if focus.Info.State != before.Focus.Info.State {
		c.branches.Refresh() // the last command may have made a repository
	}
}

// mostUrgent rolls up the tabs that need the person or, if none does, all.
func mostUrgent(tabs []workspace.Tab) workspace.Status {
	var all, needy workspace.Status
	for i := range tabs {
		if all.Include(&tabs[i].Status); tabs[i].Status.Attention {
			needy.Include(&tabs[i].Status)
		}
	}
	if needy.Attention {
		return needy
	}
	return all
}

// chromeLayers draws the bar and the sidebar. Each is made again only if what it shows has changed.
func (m *Model) chromeLayers() (layers []paint.Layer) {
	c, now := m.chrome, time.Now().Round(0)
	branchOf := func(dir string) string { return c.branches.Get(dir).Head() }
	_, walking := m.mode.(*sidebarWalk)
	var due []time.Time
	var roots []string
	if walking || m.sidebarStands() {
		layers = append(layers, c.sidebar.draw(m.sidebarState(), c.sessions, branchOf, now)...)
		due, roots = append(due, c.sidebar.due), c.sidebar.roots
	}
	c.bar.draw(m.barState(), m.view.Tabs, branchOf, now)
	if width := c.bar.width; width > 0 {
		layers = append(layers, paint.Layer{Rect: paint.Rect{X: m.size.Cols - width, Y: m.barEdge(), W: width, H: 1}, Text: c.bar.text})
	}
	c.branches.Follow(slices.Concat(roots, c.bar.dirs))
	if due = slices.DeleteFunc(append(due, c.bar.due), time.Time.IsZero); len(due) > 0 {
		c.alarm.Reset(slices.MinFunc(due, time.Time.Compare).Sub(now))
	} else {
		c.alarm.Stop()
	}
	return layers
}
