package server

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"sync"
	"time"

	"berth/internal/daemon"
	"berth/internal/memory"
)

// acceptPause is the wait after a failure to accept, which lasts while no descriptor is free.
const acceptPause = 20 * time.Millisecond

// acceptor accepts connections and knows which are open. While it is stopped, callers queue.
type acceptor struct {
	log   *slog.Logger
	serve func(context.Context, *net.UnixConn)
	ctx   context.Context // spans the server's life, as the acceptor does

	listener  *net.UnixListener // nil while stopped
	accepting sync.WaitGroup

	mu   sync.Mutex
	open map[*net.UnixConn]time.Time // since when
}

func (a *acceptor) start(listener *net.UnixListener) {
	a.listener = listener
	a.accepting.Go(func() { a.accept(listener) })
}

func (a *acceptor) isRunning() bool { return a.listener != nil }

func (a *acceptor) stop() {
	if a.isRunning() {
		_ = a.listener.Close()
		a.listener = nil
		a.accepting.Wait()
	}
}

func (a *acceptor) accept(listener *net.UnixListener) {
	failing := false
	for {
		conn, err := listener.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil:
			if !failing {
				a.log.Error("cannot accept a caller", "error", err)
			}
			time.Sleep(acceptPause)
		default:
			a.mu.Lock()
			if a.open == nil {
				a.open = map[*net.UnixConn]time.Time{}
			}
			a.open[conn] = time.Now()
			a.mu.Unlock()
			go a.handle(conn)
		}
		failing = err != nil
	}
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

// awaitFewer waits, for a time at most, until fewer than count of the connections accepted since a moment are open.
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
