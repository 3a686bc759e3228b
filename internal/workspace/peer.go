package workspace

import (
	"slices"
	"time"

	"berth/terminals"
)

// Peer is the process and the outer terminal behind a client.
type Peer struct {
	PID int
	// TTY is the terminal's path, if that is known, and Term its $TERM.
	TTY, Term string
	Since     time.Time
}

// SetPeer says who the client is.
func (c *Client) SetPeer(peer Peer) {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.peer = peer
}

// SetCopying says which panes the client has in copy mode.
func (c *Client) SetCopying(panes []terminals.ID) {
	c.w.mu.Lock()
	defer c.w.mu.Unlock()
	c.copying = panes
}

// InCopyMode reports whether any client has a pane in copy mode.
func (w *Workspace) InCopyMode(id terminals.ID) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.clients, func(c *Client) bool { return slices.Contains(c.copying, id) })
}
