package client

import "slices"

// warnings are the remarks that were made during one request.
type warnings struct {
	list []string
	show func(text string)
}

// heeding returns a client like c whose remarks are kept as well as shown, each once.
func (c *Client) heeding() (*Client, *warnings) {
	heedful, w := *c, &warnings{show: c.OnRemark}
	heedful.OnRemark = w.add
	return &heedful, w
}

func (w *warnings) add(text string) {
	if slices.Contains(w.list, text) {
		return
	}
	if w.list = append(w.list, text); w.show != nil {
		w.show(text)
	}
}

// with adds those that a reply holds, and returns them all.
func (w *warnings) with(more []string) []string {
	for _, text := range more {
		w.add(text)
	}
	return w.list
}
