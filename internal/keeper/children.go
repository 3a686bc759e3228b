package keeper

import (
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"

	"berth/internal/proc"
)

// children collects the statuses of any number of shells with one goroutine. The runtime never
// frees a goroutine, so one for each would stay as memory long after the shell.
type children struct {
	mu      sync.Mutex
	waiting map[int]func(Status)
}

func watchChildren() *children {
	c, exits := &children{waiting: map[int]func(Status){}}, make(chan os.Signal, 1)
	signal.Notify(exits, syscall.SIGCHLD)
	go func() {
		for range exits {
			c.mu.Lock()
			pids := slices.Collect(maps.Keys(c.waiting))
			c.mu.Unlock()
			for _, pid := range pids {
				c.collect(pid)
			}
		}
	}()
	return c
}

// await calls ended, once, when the child has exited, which it may have done already.
func (c *children) await(pid int, ended func(Status)) {
	c.mu.Lock()
	c.waiting[pid] = ended
	c.mu.Unlock()
	c.collect(pid)
}

func (c *children) collect(pid int) {
	c.mu.Lock()
	var status syscall.WaitStatus
	ended, exited := c.waiting[pid], 0
	if ended != nil {
		exited, _ = syscall.Wait4(pid, &status, syscall.WNOHANG, nil) // it neither blocks nor fails for a child
	}
	if exited == pid {
		delete(c.waiting, pid)
	}
	c.mu.Unlock()
	if exited == pid {
		ended(statusOf(status))
	}
}

// reap waits for a child to end.
func reap(pid int) Status {
	status, err := proc.Reap(pid)
	if err != nil {
		return Status{}
	}
	return statusOf(status)
}

func statusOf(status syscall.WaitStatus) Status {
	if status.Signaled() {
		return Status{Known: true, Code: 128 + int(status.Signal()), Signal: status.Signal()}
	}
	return Status{Known: true, Code: status.ExitStatus()}
}
