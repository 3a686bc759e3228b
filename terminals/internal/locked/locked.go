// Package locked owns state that goroutines share. Its lock is held only around a function, so that
// no return and no panic leaves it taken.
package locked

import (
	"context"
	"slices"
	"sync"
)

// Value is a T with its lock. The zero value holds T's.
type Value[T any] struct {
	mu    sync.Mutex
	value T
	next  chan struct{} // nil while nobody waits
}

// Get returns a copy. A map in it, or a slice that is changed in place, must be read with Read.
func (v *Value[T]) Get() T { return Read(v, func(value *T) T { return *value }) }

func (v *Value[T]) Set(value T) { v.Change(func(old *T) { *old = value }) }

// Read returns what get makes of the value, which it must not change.
func Read[T, R any](v *Value[T], get func(*T) R) R {
	v.mu.Lock()
	defer v.mu.Unlock()
	return get(&v.value)
}

// Change returns the value as it was before.
func (v *Value[T]) Change(change func(*T)) (before T) {
	v.Try(func(value *T) bool {
		before = *value
		change(value)
		return true
	})
	return before
}

// Try returns nil if change reports that it has been made, and otherwise a channel for the next one.
func (v *Value[T]) Try(change func(*T) bool) <-chan struct{} {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch made := change(&v.value); {
	case made && v.next != nil:
		close(v.next)
		v.next = nil
	case !made && v.next == nil:
		v.next = make(chan struct{})
	}
	return v.next
}

// Changed returns a channel that is closed at the next change.
func (v *Value[T]) Changed() <-chan struct{} { return v.Try(func(*T) bool { return false }) }

// When tries a change now and after each other one, until it has been made.
func (v *Value[T]) When(ctx context.Context, change func(*T) bool) error {
	for next := v.Try(change); next != nil; next = v.Try(change) {
		select {
		case <-next:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// Callbacks is a list that can be called without a lock while it is being changed.
type Callbacks[F any] struct{ Value[[]*F] }

func (c *Callbacks[F]) Add(f F) (remove func()) {
	c.Change(func(all *[]*F) { *all = append(slices.Clip(*all), &f) })
	return func() {
		c.Change(func(all *[]*F) {
			*all = slices.DeleteFunc(slices.Clone(*all), func(other *F) bool { return other == &f })
		})
	}
}
