package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"

	"berth/internal/daemon"
	"berth/internal/fdlimit"
	"berth/internal/memory"
)

const (
	// acceptPause is the wait after a failure to accept, which lasts while no descriptor is free.
	acceptPause = 20 * time.Millisecond
	// scarceTurn is how long the next caller waits for the last, while descriptors are scarce.
	scarceTurn = time.Second
)

// acceptor accepts connections and knows which are open. While it is stopped, callers queue.
// Starting again takes no descriptor, and so cannot fail.
type acceptor struct {
	log   *slog.Logger
	serve func(context.Context, *net.UnixConn)
	ctx   context.Context // spans the server's life, as the acceptor does

	listener  *net.UnixListener
	accepting sync.WaitGroup

	mu   sync.Mutex
	open map[*net.UnixConn]time.Time // since when
}

func (a *acceptor) start() {
	_ = a.listener.SetDeadline(time.Time{})
	a.accepting.Go(a.accept)
}

func (a *acceptor) stop() {
	_ = a.listener.SetDeadline(time.Now())
	a.accepting.Wait()
}

func (a *acceptor) accept() {
	failing := false
	for {
		conn, err := a.listener.AcceptUnix()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return
		case err != nil:
			if !failing {
				a.log.Error("cannot accept a caller", "error", err)
			}
			time.Sleep(acceptPause)
		default:
			since := time.Now()
			a.mu.Lock()
			a.open[conn] = since
			a.mu.Unlock()
			scarce := !fdlimit.ShortRequest.Allows(descriptorOf(conn))
			go a.handle(conn)
			if scarce {
				a.awaitFewer(1, since.Add(-1), scarceTurn)
			}
		}
		failing = err != nil
	}
}

func descriptorOf(conn *net.UnixConn) (number int) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { number = int(fd) })
	}
	return number
}

func (a *acceptor) handle(conn *net.UnixConn) {
	if err := daemon.CheckPeer(conn); err != nil {
		a.log.Warn("refused a connection", "reason", err)
		_ = conn.Close()
	} else {
		a.serve(a.ctx, conn)
	}
	a.mu.Lock()
	delete(a.open, conn)
	a.mu.Unlock()
	memory.ScheduleTrim()
}

// awaitFewer waits, for a time at most, until fewer than count of the connections accepted since a
// moment are open.
func (a *acceptor) awaitFewer(count int, since time.Time, limit time.Duration) {
	for deadline := time.Now().Add(limit); a.acceptedSince(since) >= count && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
}

func (a *acceptor) acceptedSince(moment time.Time) (count int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, since := range a.open {
		if since.After(moment) {
			count++
		}
	}
	return count
}
