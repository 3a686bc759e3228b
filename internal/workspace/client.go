package workspace

import (
	"cmp"
	"slices"

	"berth/internal/layout"
	"berth/internal/vt"
	"berth/terminals"
)

// ClientID tells apart the clients of one server, from 1.
type ClientID uint64

// Client is one attached screen's place in the workspace. It is safe for concurrent use.
type Client struct {
	w    *Workspace
	id   ClientID
	wake chan struct{}

	// Guarded by w.mu.
	area     layout.Rect
	focus    *pane // nil only while there are no tabs
	visits   map[*session]visit
	used     uint64
	away     bool // the outer terminal has lost the focus
	stale    bool // the last View is out of date
	alerts   []Alert
	requests []Request
	peer     Peer
	copying  []terminals.ID
	// summary is as of the Workspace.outline that is in summarized.
	summary    vt.Status
	summarized uint64
}

// visit is what a client remembers of a session. Its tabs may have gone since.
type visit struct {
	tab, lastTab *tab
	used         uint64
}

// Attach adds a client that has this much room for panes. It starts on the terminal or, if there
// is no such, on the one used last.
func (w *Workspace) Attach(size vt.Size, start terminals.ID) *Client {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.attached++
	c := &Client{
		w: w, id: w.attached, wake: make(chan struct{}, 1),
		area: areaOf(size), visits: map[*session]visit{}, used: w.tick(), alerts: w.unread,
	}
	w.clients, w.unread = append(w.clients, c), nil
	if p := cmp.Or(w.panes[start], w.start()); p != nil {
		c.enter(p)
	}
	w.changed()
	return c
}

// ID returns the client's id.
func (c *Client) ID() ClientID { return c.id }

// Attachment is a client at one moment.
type Attachment struct {
	Client *Client
	// Focus is zero while there are no tabs.
	Focus Target
	// Size is its room for panes.
	Size vt.Size
	Peer Peer
}

// Clients describes the clients, the one used last first.
func (w *Workspace) Clients() (all []Attachment) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, c := range slices.SortedFunc(slices.Values(w.clients), func(a, b *Client) int { return cmp.Compare(b.used, a.used) }) {
		described := Attachment{Client: c, Peer: c.peer, Size: vt.Size{Cols: c.area.W, Rows: c.area.H}}
		if c.focus != nil {
			described.Focus = c.focus.target(PaneLevel)
		}
		all = append(all, described)
	}
	return all
}

// Detach removes the client. Its terminals take the size of whoever else shows them.
func (c *Client) Detach() {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.w.clients = without(c.w.clients, c)
	for _, request := range c.requests {
		request.Answer(noClient(request.Action))
	}
	c.requests = nil
	c.w.changed()
}

// Changes receives whenever there is a new View to take.
func (c *Client) Changes() <-chan struct{} { return c.wake }

// Invalidate makes Changes receive, for a reason of the caller's own.
func (c *Client) Invalidate() {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.invalidate()
}

// Stale reports whether there is a new View to take.
func (c *Client) Stale() bool {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	return c.stale
}

// Use records that a person has just used this client, and reports whether its last View holds.
func (c *Client) Use() (current bool) {
	w := c.w
	w.mu.Lock()
	defer w.mu.Unlock()
	if c.away {
		c.away = false
		w.refresh()
	}
	if w.latest(anyClient) != c {
		c.used = w.tick()
		if c.focus != nil {
			w.visit(c.focus)
		}
		w.changed()
	}
	return !c.stale
}

// SetAway records whether the person has left the outer terminal for another window.
func (c *Client) SetAway(away bool) {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	if c.away = away; !away {
		c.w.refresh()
	}
}

// Resize sets the room for panes. If this client used its tab last, the terminals have their new sizes when it returns.
func (c *Client) Resize(size vt.Size) {
	defer c.w.settle()
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.area = areaOf(size)
	if c.focus != nil && c.w.latestOn(c.focus.tab) == c {
		var view View
		c.arrange(&view)
		c.sizeTab(view.Panes)
	}
	c.w.refresh()
}

// The rest of this file needs w.mu held.

// latest returns the client used last among those that match, or nil.
func (w *Workspace) latest(match func(*Client) bool) (found *Client) {
	for _, client := range w.clients {
		if match(client) && (found == nil || client.used > found.used) {
			found = client
		}
	}
	return found
}

func anyClient(*Client) bool { return true }

// clientOr returns the client or, for nil, the one used last, if any.
func (w *Workspace) clientOr(c *Client) *Client { return cmp.Or(c, w.latest(anyClient)) }

// latestOn returns the client that sizes a tab, or nil if none shows it.
func (w *Workspace) latestOn(t *tab) *Client {
	return w.latest(func(c *Client) bool { return c.focus != nil && c.focus.tab == t })
}

func (w *Workspace) shown(p *pane) bool {
	return slices.ContainsFunc(w.clients, func(c *Client) bool { return c.shows(p) })
}

func (c *Client) shows(p *pane) bool {
	if c.focus == nil || c.focus.tab != p.tab || p.layer == HiddenFloat {
		return false
	}
	return p.layer != Tiled || c.focus.orTiled() == p || !p.tab.showsOne(c.area)
}

func (c *Client) enter(p *pane) {
	c.leaveTab()
	c.focus = p
	c.noteVisit()
	c.w.visit(p)
}

// leaveTab allows for another pane becoming the one that fills the client's tab.
func (c *Client) leaveTab() {
	if c.focus != nil && c.focus.tab.showsOne(c.focus.tab.area) {
		c.w.resizeLater(c.focus.tab)
	}
}

// noteVisit follows any change to the client's focus, or to the tab or session that that is in.
func (c *Client) noteVisit() {
	t := c.focus.tab
	now := c.visitTo(t.session)
	if now.tab != t {
		now.tab, now.lastTab = t, now.tab
	}
	now.used = c.w.tick()
	c.visits[t.session] = now
}

// visitTo returns what a client, which may be nil, remembers of a session, without tabs that have left it.
func (c *Client) visitTo(s *session) (found visit) {
	if c != nil {
		found = c.visits[s]
	}
	if !s.holds(found.tab) {
		found.tab = nil
	}
	if !s.holds(found.lastTab) {
		found.lastTab = nil
	}
	return found
}

// session returns the one that the client is in, or nil while there are no tabs.
func (c *Client) session() *session {
	if c.focus == nil {
		return nil
	}
	return c.focus.tab.session
}

func (c *Client) alert(alert Alert) {
	c.alerts = appendAlert(c.alerts, alert)
	c.invalidate()
}

func (c *Client) invalidate() {
	c.stale = true
	select {
	case c.wake <- struct{}{}:
	default:
	}
}
