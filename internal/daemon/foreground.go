package daemon

import (
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/keeper"
)

// ExitAfterHandOver ends a server that has a successor, and does not return. A service manager or
// a container would take the exit of a foreground server for the end of everything, and kill the
// shells. So that one keeps its pid, and starts afresh as Replaced.
func (o *Ownership) ExitAfterHandOver() {
	if o.Origin == Foreground {
		if self, err := keeper.OwnBinary(o.installed); err == nil {
			if path, err := self.Path(); err == nil {
				_ = unix.Exec(path, serverArgs(o.installed), newHandover(o.Paths, o.installed, Replaced).environ())
			}
		}
	}
	os.Exit(0)
}

// ForwardSignals returns when the lock is free. Until then it passes SIGTERM and Ctrl-C on to the
// server.
func (o *Ownership) ForwardSignals() {
	endings, exits := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(endings, unix.SIGTERM, unix.SIGINT)
	signal.Notify(exits, unix.SIGCHLD)
	detachFromCaller(0)
	keepName()
	free := make(chan struct{})
	go func() {
		awaitUnlocked(o.Paths)
		close(free)
	}()
	var retry <-chan time.Time
	for {
		reapChildren()
		select {
		case <-free:
			return
		case <-exits:
			continue
		case <-endings:
		case <-retry:
		}
		// Between two servers the lock still names the earlier one.
		if pid := lockPID(o.Paths); pid == 0 || pid == os.Getpid() || unix.Kill(pid, unix.SIGTERM) != nil {
			retry = time.After(10 * time.Millisecond)
		}
	}
}

// reapChildren collects the successor and the keeper, and in a container every orphan.
func reapChildren() {
	for {
		if pid, _ := unix.Wait4(-1, nil, unix.WNOHANG, nil); pid <= 0 {
			return
		}
	}
}
