package server

import (
	"context"
	"errors"
	"maps"
	"path/filepath"
	"sync"
	"time"

	"berth/internal/daemon"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/version"
)

// shortRequestGrace is how long a request that has just come in is given to finish before a hand-over.
// The short ones, such as send, are those that cannot be asked again.
const shortRequestGrace = 100 * time.Millisecond

func init() { handle(proto.Upgrade, (*Server).serveUpgrade) }

// upgrade is a request on its way to Run's goroutine.
type upgrade struct {
	binary string
	// succeeded tells the caller, since the server exits at once; failed takes any other outcome.
	succeeded func()
	failed    chan error
}

func (s *Server) serveUpgrade(ctx context.Context, c *caller, request proto.UpgradeRequest) (proto.UpgradeReply, error) {
	done := proto.UpgradeReply{From: version.String()}
	if !filepath.IsAbs(string(request.Binary)) {
		return done, fault.New(fault.Usage, "the new binary's path, %q, is not absolute", request.Binary)
	}
	u := upgrade{binary: string(request.Binary), failed: make(chan error, 1), succeeded: func() { _ = reply(c, done) }}
	if s.handingOver() {
		return done, reportBusy(c)
	}
	select {
	case s.upgrades <- u:
		return done, <-u.failed
	case <-ctx.Done():
		return done, ctx.Err()
	}
}

// reportBusy answers by itself, since serve reports no failure during a hand-over.
func reportBusy(c *caller) error {
	c.replied = true
	return proto.Send(c.conn, proto.KindFailure, fault.New(fault.Busy, "another upgrade is under way"))
}

// handOver reports whether a successor has taken over. If not, all goes on as before.
func (s *Server) handOver(u upgrade) bool {
	s.acceptor.stop()
	// One of those who have just come is the upgrade itself.
	s.acceptor.awaitFewer(2, time.Now().Add(-shortRequestGrace), shortRequestGrace)
	s.handing.Store(true)
	s.attached.endAll()
	s.tmux.Pause()
	s.jobs.Pause()
	s.services.Pause()
	paused, err := s.manager.Pause()
	if err == nil {
		// On a full disk the successor would find less than this server knows.
		err = s.saver.pause()
	}
	if err == nil {
		err = s.owner.StartSuccessor(u.binary, paused)
	}
	if err == nil {
		s.log.Info("handed over", "binary", u.binary)
		u.succeeded()
		return true
	}
	s.log.Error("the upgrade failed", "binary", u.binary, "error", err)
	if errors.Is(err, daemon.ErrSuperseded) {
		return true
	}
	s.resume()
	s.handing.Store(false)
	s.acceptor.start()
	failure := fault.From(err)
	failure.Message = "the upgrade failed, and version " + version.String() + " goes on: " + failure.Message
	u.failed <- failure
	return false
}

// attachments are the clients whose outer terminals the server reads. It stops before a hand-over,
// so that the keys typed meanwhile wait there for the successor.
type attachments struct {
	mu sync.Mutex
	// open holds what ends each, by the channel that is closed once it has ended.
	open map[chan struct{}]context.CancelFunc
}

// begin returns a context that a hand-over ends, and what to call once the terminal is let go.
func (l *attachments) begin(ctx context.Context) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	ended := make(chan struct{})
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.open == nil {
		l.open = map[chan struct{}]context.CancelFunc{}
	}
	l.open[ended] = cancel
	return ctx, func() {
		cancel()
		close(ended)
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.open, ended)
	}
}

func (l *attachments) endAll() {
	l.mu.Lock()
	open := maps.Clone(l.open)
	l.mu.Unlock()
	for _, cancel := range open {
		cancel()
	}
	timeout := time.After(replyTimeout)
	for ended := range open {
		select {
		case <-ended:
		case <-timeout:
			return
		}
	}
}
