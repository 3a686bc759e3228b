// Package server owns the running server: it answers the socket, runs a Bubble Tea program for
// each attached client, and carries its state through a crash, an upgrade and a reboot.
//
// One goroutine, in Run, decides its life:
//
//	berth stop      close every terminal, keep no tabs, end the keeper
//	SIGTERM, SIGINT save, close every terminal, end the keeper: the next server restores the tabs
//	berth upgrade   pause, hand over to the successor, exit; or resume if that fails
//	RepairSignal    make the socket and the lock again if they are gone
package server

import (
	"context"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/environ"
	"berth/internal/jobs"
	"berth/internal/keeper"
	"berth/internal/memory"
	"berth/internal/project/services"
	"berth/internal/project/tabs"
	"berth/internal/tmux"
	"berth/internal/version"
	"berth/internal/workspace"
	"berth/terminals"
)

// replyTimeout is how long a stopping server waits for its callers to be told.
const replyTimeout = time.Second

// Server is the one server of a socket.
type Server struct {
	paths     daemon.Paths
	log       *slog.Logger
	config    *config.Live
	envs      *environ.Resolver
	manager   *terminals.Manager
	workspace *workspace.Workspace
	jobs      *jobs.Scheduler
	services  *services.Supervisor
	hooks     *hookFeed
	tabs      *tabs.Arranger
	keeper    *keeper.Client
	tmux      *tmux.Layer

	callers atomic.Int32

	// These belong to Run's goroutine.
	owner    *daemon.Ownership
	acceptor acceptor
	saver    *saver

	// stop ends running, which asks Run to stop, and does not wait.
	stop     context.CancelFunc
	running  context.Context
	upgrades chan upgrade
	handing  atomic.Bool
	attached attachments
}

// Run serves until the server is stopped or has been succeeded. The process must then exit.
func Run(owner *daemon.Ownership) error {
	if owner.Origin == daemon.Replaced {
		owner.ForwardSignals()
		return nil
	}
	ending, repairs := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM, syscall.SIGINT)
	signal.Notify(repairs, daemon.RepairSignal)

	s := &Server{
		paths: owner.Paths, owner: owner, log: daemon.OpenLog(owner.Paths).With("server", os.Getpid()),
		upgrades: make(chan upgrade),
	}
	s.running, s.stop = context.WithCancel(context.Background())
	ctx, cancelHandlers := context.WithCancel(context.Background())
	defer cancelHandlers()
	if err := s.start(ctx); err != nil {
		s.log.Error("cannot start", "error", err)
		owner.Fail(err)
		return err
	}
	for {
		select {
		case <-s.running.Done():
			s.shutDown(false, cancelHandlers)
			return nil
		case <-ending:
			s.shutDown(true, cancelHandlers)
			return nil
		case <-repairs:
			s.repair()
		case u := <-s.upgrades:
			if s.handOver(u) {
				// Returning would cancel the handlers, which must leave everything as it is.
				owner.ExitAfterHandOver()
			}
		}
	}
}

func (s *Server) start(ctx context.Context) error {
	if err := s.owner.Lock(); err != nil {
		return err
	}
	notices, err := s.load()
	if err != nil {
		return err
	}
	listener, err := s.owner.Listener()
	if err != nil {
		return err
	}
	s.acceptor = acceptor{log: s.log, serve: s.serve, ctx: ctx, listener: listener, open: map[*net.UnixConn]time.Time{}}
	s.owner.Loaded(s.log, notices)
	// Until here a crash brings back the server that was before this one, which may not be able to
	// read what this one writes.
	s.owner.RestartOnCrash()
	s.startHooks()
	s.resume()
	s.acceptor.start()

	s.log.Info("started", "version", version.String(), "how", s.owner.Origin, "terminals", len(s.manager.List()))
	for _, notice := range notices {
		s.log.Warn(notice)
		s.workspace.Notice(notice)
	}
	memory.Watch()
	memory.ScheduleTrim()
	return nil
}

func (s *Server) resume() {
	s.manager.Resume()
	s.jobs.Resume()
	s.services.Resume()
	s.workspace.Resume()
	s.saver.resume()
	s.tmux.Resume()
}

func (s *Server) repair() {
	if err := s.owner.RepairLock(); err != nil {
		s.log.Error("cannot take the lock again", "error", err)
	}
	s.acceptor.stop()
	defer s.acceptor.start()
	listener, err := s.owner.RepairSocket()
	if err != nil {
		s.log.Error("cannot listen again", "error", err)
	} else if listener != nil {
		_ = s.acceptor.listener.Close()
		s.acceptor.listener = listener
		s.log.Warn("the socket was gone and has been made again")
	}
}

// shutDown returns once every shell and the keeper are gone. With keep, the next server restores
// the tabs.
func (s *Server) shutDown(keep bool, cancelHandlers func()) {
	s.stop()
	s.owner.RemoveSocket()
	s.acceptor.stop()
	s.keeper.StopStarting()
	s.hooks.close()
	s.jobs.Close()
	s.services.Close()
	s.saver.finish(keep)
	disposable := !keep && s.tmux.StartedServer()
	s.tmux.Close(keep)
	s.manager.Shutdown(keep)
	cancelHandlers()
	s.acceptor.awaitFewer(1, time.Time{}, replyTimeout)
	s.workspace.Close()
	s.log.Info("stopped", "tabs_kept", keep)
	if disposable {
		s.owner.RemoveStateIfEmpty()
	}
	s.owner.Release()
}

// handingOver reports whether a successor is taking over. A handler must then cancel nothing and
// report no failure: its client will ask again.
func (s *Server) handingOver() bool { return s.handing.Load() }

// pids are berth's own processes.
func (s *Server) pids() []int { return []int{os.Getpid(), s.keeper.PID()} }
