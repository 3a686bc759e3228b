package workspace

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/fault"
	"berth/terminals"
)

// Request is an action that only a client can do, asked for by someone else.
type Request struct {
	Action string
	Args   map[string]string
	// Pane is the target, or zero if there are no tabs.
	Pane terminals.ID
	// Client is the one that is to do it, or nil for the likeliest.
	Client *Client
	answer chan error
}

// Answer tells the one who asked how it went. It is called once, and does not block.
func (r Request) Answer(err error) { r.answer <- err }

func noClient(action string) error {
	return fault.New(fault.NoClient, "%s needs an attached client, and there is none", action).WithHint("Run 'berth attach' first.")
}

// Ask hands a request to the client used last, among those on its pane's tab if there are any, and
// waits for the answer.
func (w *Workspace) Ask(ctx context.Context, request Request) error {
	request.answer = make(chan error, 1)
	w.mu.Lock()
	c := w.latest(anyClient)
	if p := w.panes[request.Pane]; p != nil {
		c = cmp.Or(w.latestOn(p.tab), c)
	}
	if request.Client != nil {
		if c = request.Client; !slices.Contains(w.clients, c) {
			c = nil
		}
	}
	if c != nil {
		c.requests = append(c.requests, request)
		c.invalidate()
	}
	w.mu.Unlock()
	if c == nil {
		return noClient(request.Action)
	}
	select {
	case err := <-request.answer:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}
