// Package notify owns two ways to tell others of a change.
package notify

import (
	"slices"
	"sync"
)

// Callbacks is a list that can be called without a lock while it is being changed.
type Callbacks[F any] struct {
	mu  sync.Mutex
	all []*F // replaced, never changed in place
}

func (c *Callbacks[F]) Add(f F) (remove func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.all = append(slices.Clip(c.all), &f)
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.all = slices.DeleteFunc(slices.Clone(c.all), func(other *F) bool { return other == &f })
	}
}

func (c *Callbacks[F]) List() []*F {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all
}

// Change wakes everyone who waits for the next one. Its owner's lock guards it.
type Change struct{ next chan struct{} }

func (c *Change) Next() <-chan struct{} {
	if c.next == nil {
		c.next = make(chan struct{})
	}
	return c.next
}

func (c *Change) Announce() {
	if c.next != nil {
		close(c.next)
		c.next = nil
	}
}
