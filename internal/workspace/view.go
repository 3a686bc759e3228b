package workspace

import (
	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

// Tab is a tab as the bar shows it.
type Tab struct {
	ID     TabID
	Index  int
	Title  string
	Status Status
	// Program is what a person runs in its focused terminal, if that is known.
	Program string
	// Focus is its focused pane.
	Focus terminals.ID
	Shell Shell
	Panes int
}

// Shell is where a pane's shell is, and what it runs.
type Shell struct {
	Dir, Env, Foreground, Title string
	// Remote is set if it is on another machine.
	Remote bool
}

func (p *pane) shell() Shell {
	return Shell{p.info.CurrentDir, p.info.EnvLabel, p.info.Foreground, p.info.ProgramTitle, p.terminal.Spec().Env.Far != nil}
}

// View is what one client should show. Its tiled panes and borders fill the client's room exactly,
// but for a row of titles.
type View struct {
	// Panes are the tiled ones in reading order, and then the floats from the bottom up.
	Panes   []Pane
	Borders []layout.Border
	// Titled says that the first row is left for the titles of the panes below it.
	Titled bool
	// Synced says that keys for a tiled pane go to all of them.
	Synced bool
	// Focus is the pane that gets the keys. Its Terminal is nil while there are no tabs.
	Focus Pane
	// Hidden counts the tab's panes that a zoom, or too small a screen, leaves out.
	Hidden int
	// Tabs are those around the current one, out of the Count that its session has. The current one
	// has this client's focus.
	Tabs  []Tab
	Count int
	// Sessions counts them all. The client's own is Focus.Session, and Workspace.Sessions has the others.
	Sessions int
	// Outline changes whenever Workspace.Sessions may give something new.
	Outline uint64
	// Attention counts the tabs that need it.
	Attention int
	// Summary is the most urgent status of any session.
	Summary vt.Status
	Alerts  []Alert
	// Requests must each be answered.
	Requests []Request
}

// View returns what to show, with up to reach tabs on each side of the current one, and hands over
// the pending alerts and requests. If this client used the tab last, the tab takes its size.
func (c *Client) View(reach int) View {
	defer c.w.settle()
	w := c.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.focus == nil && len(w.panes) > 0 {
		c.enter(w.start())
		w.changed()
	}
	view := View{Outline: w.outline, Alerts: c.alerts, Requests: c.requests}
	c.alerts, c.requests, c.stale = nil, nil, false
	select {
	case <-c.wake:
	default:
	}
	if c.focus == nil {
		return view
	}
	t, tabs := c.focus.tab, c.focus.tab.session.tabs
	c.arrange(&view)
	if c.summarized != w.outline { // or else it would walk every tab for each view
		c.summary, c.summarized = w.summary(), w.outline
	}
	view.Summary = c.summary
	view.Count, view.Sessions = len(tabs), len(w.sessions)
	view.Tabs = outlineTabs(tabs[max(t.index-reach, 0):min(t.index+reach+1, len(tabs))])
	own := &view.Tabs[min(t.index, reach)]
	own.Focus, own.Shell = c.focus.info.ID, c.focus.shell()
	for _, other := range tabs {
		if other.status.Attention {
			view.Attention++
		}
	}
	if w.latestOn(t) == c {
		c.sizeTab(view.Panes)
	}
	return view
}

// The rest of this file needs w.mu held.

func outlineTabs(tabs []*tab) []Tab {
	outlines := make([]Tab, len(tabs))
	for i, t := range tabs {
		outlines[i] = t.outline()
	}
	return outlines
}

func (t *tab) outline() Tab {
	return Tab{
		ID: t.id, Index: t.index, Title: t.title(), Status: t.status, Program: t.focus.info.Program, Focus: t.focus.info.ID,
		Shell: t.focus.shell(), Panes: len(t.tree.Panes()),
	}
}

func (c *Client) arrange(view *View) {
	w, t := c.w, c.focus.tab
	if titled := w.options.PaneTitles != nil && w.options.PaneTitles(); titled != t.titled {
		t.titled = titled
		w.tellListeners()
	}
	if ids := t.tree.Panes(); t.showsOne(c.area) {
		view.Panes, view.Hidden = []Pane{c.focus.orTiled().describe(c.area)}, len(ids)-1
	} else {
		areas := t.tree.Areas(t.tiles(c.area))
		for _, id := range ids {
			view.Panes = append(view.Panes, w.panes[id].describe(areas[id]))
		}
		view.Borders, view.Titled = t.tree.Borders(t.tiles(c.area)), t.titled
	}
	for _, p := range t.floats {
		if p.layer != HiddenFloat {
			described := p.describe(p.frame(c.area).Inside())
			described.Frame = p.frame(c.area)
			view.Panes = append(view.Panes, described)
		}
	}
	numbers := map[terminals.ID]int{}
	for i, p := range w.visible(t) {
		numbers[p.info.ID] = i + 1
	}
	for i := range view.Panes {
		p := &view.Panes[i]
		if p.Number = numbers[p.Info.ID]; p.Info.ID == c.focus.info.ID {
			view.Focus = *p
		}
	}
	view.Synced = t.synced
}

// sizeTab gives the client's size to its tab, of which it shows these panes.
func (c *Client) sizeTab(shown []Pane) {
	t := c.focus.tab
	differs := t.area != c.area
	t.area = c.area
	for _, described := range shown {
		p := c.w.panes[described.Info.ID]
		differs, p.asked = differs || p.asked != vt.Size{}, vt.Size{}
	}
	c.w.resizeLater(t)
	if differs {
		c.w.tellListeners()
	}
}
