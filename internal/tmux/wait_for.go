package tmux

import (
	"fmt"
	"slices"
)

// A channel is what wait-for signals or locks. It is dropped when there is nothing to remember.
type channel struct {
	// signalled is set by a signal for which nobody was waiting, and locked while somebody has the lock.
	signalled, locked bool
	waiters, lockers  []chan struct{}
}

func waitFor(c *call) (err error) {
	name := c.args.Word(0)
	ch := entry(c.channels, name)
	switch {
	case c.args.Has('S'):
		ch.signalled = len(ch.waiters) == 0
		for _, waiter := range ch.waiters {
			close(waiter)
		}
		ch.waiters = nil
	case c.args.Has('U') && !ch.locked:
		err = fmt.Errorf("channel %s not locked", name)
	case c.args.Has('U'):
		ch.unlock()
	case c.args.Has('L') && !ch.locked:
		ch.locked = true
	case c.args.Has('L'):
		err = c.queueIn(&ch.lockers)
	case ch.signalled:
		ch.signalled = false
	default:
		err = c.queueIn(&ch.waiters)
	}
	if c.channels[name] == ch && !ch.signalled && !ch.locked && len(ch.waiters) == 0 {
		delete(c.channels, name)
	}
	return err
}

// unlock passes the lock to the next in line, if there is one.
func (ch *channel) unlock() {
	if ch.locked = len(ch.lockers) > 0; ch.locked {
		close(ch.lockers[0])
		ch.lockers = ch.lockers[1:]
	}
}

// queueIn waits in a line until it is woken, or the caller leaves.
func (c *call) queueIn(line *[]chan struct{}) error {
	woken := make(chan struct{})
	*line = append(*line, woken)
	c.unlocked(func() {
		select {
		case <-woken:
		case <-c.ctx.Done():
		}
	})
	if i := slices.Index(*line, woken); i >= 0 {
		*line = slices.Delete(*line, i, i+1)
		return c.ctx.Err()
	}
	return nil
}
