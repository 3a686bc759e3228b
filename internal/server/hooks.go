package server

import (
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/daemon"
	"berth/internal/hooks"
	"berth/internal/proto"
)

// hookFeed gives the hooks their events. It observes only while the config has a hook, so that
// nobody else pays for describing them.
type hookFeed struct {
	*hooks.Runner
	server *Server

	mu sync.Mutex
	// unobserve is nil while nothing is observed.
	unobserve func()
	closed    bool
}

func (s *Server) startHooks() {
	s.hooks = &hookFeed{server: s, Runner: hooks.New(hooks.Options{
		Lines:  func(kind proto.EventKind) []string { return s.config.Get().Hooks[kind] },
		Limit:  func() time.Duration { return s.config.Get().HookTimeout },
		Socket: s.paths.Socket, Report: s.workspace.Notice, TerminalOf: s.terminalOfSession,
		Vars: func() []string {
			if vars := s.manager.ClientVars(); len(vars) > 0 {
				return vars
			}
			return os.Environ() // those of the caller who started this server
		},
	})}
	s.config.OnChange(s.hooks.follow)
	s.hooks.follow()
}

func (s *Server) terminalOfSession(session int) (id string, found bool) {
	for _, t := range s.manager.List() {
		if t.Info().PID == session { // a terminal's first process leads its session
			return t.ID().String(), true
		}
	}
	return "", false
}

// follow starts or stops observing, as the config now requires.
func (f *hookFeed) follow() {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch wanted := len(f.server.config.Get().Hooks) > 0 && !f.closed; {
	case wanted && f.unobserve == nil:
		f.unobserve = f.server.observe(f.Fire)
	case !wanted && f.unobserve != nil:
		f.unobserve()
		f.unobserve = nil
	}
}

// serving must enclose each request, so that what a hook brings about is known as its doing.
func (f *hookFeed) serving(c *caller, op string, body []byte) (done func()) {
	f.follow() // the config may have been read a moment ago, by another goroutine
	return f.Serving(op, body, func() int {
		pid := daemon.PeerPID(c.socket)
		if session, err := unix.Getsid(pid); pid != 0 && err == nil {
			return session
		}
		return 0
	})
}

func (f *hookFeed) close() {
	f.mu.Lock()
	f.closed = true
	f.mu.Unlock()
	f.follow()
	f.Close()
}
