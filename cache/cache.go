// Package cache owns the map from a key to the one live value, its owner, that serves it.
//
// The first request for a key publishes a pending entry. Later requests attach to that entry.
// Whoever removes a value compares its identity with the entry's first, so the end of an old
// value never evicts its successor. No work is done under the lock.
package cache

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

var (
	// ErrClosed is the answer of a cache that has been closed.
	ErrClosed = errors.New("the cache is closed")
	// ErrEvicted fails the waiters of a value that was evicted while pending without a cause.
	ErrEvicted = errors.New("evicted before it was ready")
)

// Create returns a new value and the work that makes it ready. It runs under the cache's lock,
// so it only allocates: anything slow belongs in the Init.
type Create[V comparable] func() (V, Init)

// Init makes a value ready, on a goroutine of its own. Its context belongs to the entry, not to
// any caller: it ends when the value is evicted or the cache is closed, and Init must then return.
type Init func(context.Context) error

// Cache holds at most one owner for each key. The zero value is an empty cache.
type Cache[K, V comparable] struct {
	inits sync.WaitGroup

	mu      sync.Mutex
	entries map[K]*entry[V]
	// pending holds every unsettled entry, including those that have been replaced.
	pending map[V]*entry[V]
	closed  bool
}

type entry[V comparable] struct {
	value  V
	cancel context.CancelFunc
	// settled is closed once, after err has been set.
	settled chan struct{}
	err     error
	// leases counts the holders; it is guarded by the cache's lock.
	leases int
}

// Acquire attaches to the key's entry, pending or ready, and publishes one if there is none.
// It never waits for an initialization.
func (c *Cache[K, V]) Acquire(key K, create Create[V]) (*Lease[V], error) {
	return c.lease(key, create, func(V) bool { return true })
}

// Replace is Acquire, except that it does not accept old as the owner. However many callers
// replace the same old value, one successor is made. The old value is left alone.
func (c *Cache[K, V]) Replace(key K, old V, create Create[V]) (*Lease[V], error) {
	return c.lease(key, create, func(owner V) bool { return owner != old })
}

// Renew makes a new owner, whatever the key has now. The old value is left alone.
func (c *Cache[K, V]) Renew(key K, create Create[V]) (*Lease[V], error) {
	return c.lease(key, create, func(V) bool { return false })
}

// lease looks the key up and, if need be, publishes a pending entry, in one locked step.
func (c *Cache[K, V]) lease(key K, create Create[V], accept func(owner V) bool) (*Lease[V], error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return nil, ErrClosed
	}
	e, found := c.entries[key]
	created := !found || !accept(e.value)
	if created {
		e = c.publish(key, create)
	}
	e.leases++
	return &Lease[V]{mu: &c.mu, entry: e, created: created}, nil
}

func (c *Cache[K, V]) publish(key K, create Create[V]) *entry[V] {
	if c.entries == nil {
		c.entries, c.pending = map[K]*entry[V]{}, map[V]*entry[V]{}
	}
	value, init := create()
	if e, ok := c.pending[value]; ok { // a replaced value is back before its waiters have their answer
		c.entries[key] = e
		return e
	}
	ctx, cancel := context.WithCancel(context.Background())
	e := &entry[V]{value: value, cancel: cancel, settled: make(chan struct{})}
	c.entries[key], c.pending[value] = e, e
	c.inits.Go(func() {
		// A panic or a Goexit must settle the entry too, or its waiters would hang.
		err := errors.New("initialization ended without a result")
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("initialization panicked: %v", cause)
			}
			c.mu.Lock()
			defer c.mu.Unlock()
			if err != nil {
				c.remove(key, value)
			}
			c.settle(value, err)
		}()
		err = init(ctx)
	})
	return e
}

// settle gives a pending value's waiters their answer. Only the first answer counts.
func (c *Cache[K, V]) settle(value V, err error) {
	if e, ok := c.pending[value]; ok {
		delete(c.pending, value)
		e.err = err
		e.cancel()
		close(e.settled)
	}
}

// remove deletes the key's entry only if it holds that very value.
func (c *Cache[K, V]) remove(key K, value V) bool {
	e, ok := c.entries[key]
	if !ok || e.value != value {
		return false
	}
	delete(c.entries, key)
	return true
}

// Evict tells the cache that a value has ended, and reports whether it was the key's owner.
// If it was still pending, its waiters fail with cause.
func (c *Cache[K, V]) Evict(key K, value V, cause error) bool {
	if cause == nil {
		cause = ErrEvicted
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.settle(value, cause)
	return c.remove(key, value)
}

// Claim takes a value for an idle sweep, after which it is never handed out again. It refuses an
// owner that is leased, and any value that is pending or that idle turns down. idle runs under
// the cache's lock, so that nobody can acquire the value in between; it may only read memory.
func (c *Cache[K, V]) Claim(key K, value V, idle func() bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries[key]; ok && e.value == value && e.leases > 0 {
		return false
	}
	if _, pending := c.pending[value]; pending || !idle() {
		return false
	}
	c.remove(key, value)
	return true
}

// Owner returns the value that the key has now, pending or ready, without a lease.
func (c *Cache[K, V]) Owner(key K) (owner V, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e, ok := c.entries[key]; ok {
		return e.value, true
	}
	return owner, false
}

// Snapshot returns a copy of the owners, to be worked on outside the lock.
func (c *Cache[K, V]) Snapshot() map[K]V {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.owners()
}

func (c *Cache[K, V]) owners() map[K]V {
	owners := make(map[K]V, len(c.entries))
	for key, e := range c.entries {
		owners[key] = e.value
	}
	return owners
}

// Close refuses further requests, fails every waiter, waits for the initializations to return
// and hands the last owners to the caller to dispose of.
func (c *Cache[K, V]) Close() map[K]V {
	c.mu.Lock()
	owners := c.owners()
	c.closed = true
	clear(c.entries)
	for value := range c.pending {
		c.settle(value, ErrClosed)
	}
	c.mu.Unlock()
	c.inits.Wait()
	return owners
}
