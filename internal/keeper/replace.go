package keeper

import (
	"errors"
	"maps"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/proc"
)

// replaceUntilDone reports false if the server is stopping, and needs no other keeper.
func (c *Client) replaceUntilDone() bool {
	for pause := 10 * time.Millisecond; ; pause = min(2*pause, maxPause) {
		err := c.replace()
		if err == nil || errors.Is(err, errClosing) {
			return err == nil
		}
		c.options.Log.Error("cannot replace the keeper", "error", err)
		time.Sleep(pause)
	}
}

// replace starts a keeper and gives it all that the last one held.
func (c *Client) replace() (err error) {
	select {
	case c.replacing <- struct{}{}:
	case <-c.closing:
		return errClosing
	}
	defer func() {
		if err != nil {
			c.AllowReplacement()
		}
	}()
	select {
	case <-c.closing:
		return errClosing
	default:
	}
	path, err := c.options.Binary.Path()
	if err != nil {
		return err
	}
	pid, l, err := startLinked(path, c.options.Args, c.options.Env, nil)
	if err != nil {
		return err
	}
	go reap(pid)
	c.mu.Lock()
	orphans := slices.Collect(maps.Values(c.shells))
	c.mu.Unlock()
	if _, err := c.readListing(l); err != nil {
		return err
	}
	// The new keeper answers while it is told, so the listener must be free to read.
	go c.resendState(l, orphans)
	return nil
}

func (c *Client) resendState(l *link, orphans []*trackedShell) {
	defer c.AllowReplacement()
	c.stateOrder.Lock()
	defer c.stateOrder.Unlock()
	for _, k := range orphans {
		c.mu.Lock()
		m, released := message{Kind: kindAdopt, ID: k.shell.ID, PID: k.shell.PID, Status: k.status}, k.released
		c.mu.Unlock()
		if released || sendFile(l, m, k.shell.Pty) != nil {
			go func() {
				proc.AwaitExit(m.PID)
				c.exited(m.PID, Status{})
			}()
		}
	}
	c.sendRestartPlan(l)
}

func sendFile(l *link, m message, file *os.File) error {
	raw, err := file.SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) { sendErr = l.send(m, int(fd)) })
	return errors.Join(err, sendErr)
}

// Join returns a further link for a successor to Connect to. The caller closes the descriptor.
// From then on a keeper that dies is not replaced, until AllowReplacement.
func (c *Client) Join() (int, error) {
	defer c.continueIfSlow()()
	select {
	case c.replacing <- struct{}{}:
	case <-time.After(answerTimeout):
		return 0, errKeeperGone
	}
	ours, theirs, err := Pair()
	if err != nil {
		c.AllowReplacement()
		return 0, err
	}
	// macOS may flush a socket that is closed while it is on its way, so wait until it has arrived.
	defer CloseAll(theirs)
	if c.current().send(message{Kind: kindJoin}, theirs) != nil || !c.awaitAnswer(ours) {
		CloseAll(ours)
		c.AllowReplacement()
		return 0, errKeeperGone
	}
	return ours, nil
}

// awaitAnswer reports whether the keeper has written to a link. It reads nothing.
func (c *Client) awaitAnswer(link int) bool {
	const pollMilliseconds = 20
	for deadline := time.Now().Add(answerTimeout); proc.Alive(c.PID()) && time.Now().Before(deadline); {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(link), Events: unix.POLLIN}}, pollMilliseconds); ready > 0 {
			return true
		}
	}
	return false
}

// AllowReplacement says that this server is the keeper's only one again, after Join or as a Successor.
func (c *Client) AllowReplacement() { <-c.replacing }
