package client

import (
	"context"
	"slices"
	"syscall"
	"time"

	"berth/internal/daemon"
	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/proto"
)

// stopTimeout is how long a server has to stop by itself. Closing 2,000 terminals whose programs
// resist takes a fraction of it.
const stopTimeout = 30 * time.Second

// Stop closes every terminal, and returns once the server and all its processes are gone. They are
// killed if they do not answer, or are still there after stopTimeout or at the context's deadline.
// Without a server it does nothing.
func (c *Client) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	processes := daemon.Processes(c.paths)
	programs := daemon.Programs(processes)
	err := c.askToStop(ctx, processes)
	overdue := ctx.Err() == context.DeadlineExceeded || fault.Is(err, fault.Timeout)
	if err == nil || !overdue || len(daemon.Processes(c.paths)) == 0 {
		return err
	}
	daemon.Kill(c.paths, programs)
	c.remark("the server did not stop and was killed, so the next one may restore its tabs")
	return nil
}

// askToStop goes on asking while any of the processes that it has seen is left: a keeper that
// outlives its server may have a new one, after a crash or an upgrade.
func (c *Client) askToStop(ctx context.Context, left []daemon.Process) error {
	for {
		daemon.Signal(left, syscall.SIGCONT)
		reply, err := Call(ctx, c, proto.Stop, proto.None{})
		switch {
		case fault.Is(err, fault.NoServer):
			daemon.Signal(left, daemon.RepairSignal)
		case fault.Is(err, fault.Lost): // The server may have been ending anyway, which is as good.
			continue
		case err != nil:
			return err
		}
		for _, pid := range reply.PIDs {
			if info, err := proc.Stat(pid); err == nil {
				left = append(left, daemon.Process{Identity: info.Identity()})
			}
		}
		if len(reply.PIDs) > 0 {
			if err := awaitExit(ctx, reply.PIDs[0]); err != nil {
				return err
			}
		}
		if left = slices.DeleteFunc(left, func(p daemon.Process) bool { return !p.Alive() }); len(left) == 0 {
			return nil
		}
		if len(reply.PIDs) == 0 {
			if err := pause(ctx); err != nil {
				return err
			}
		}
	}
}

// AwaitStop returns once a server that has said that it stops is gone, with its keeper.
func (c *Client) AwaitStop(ctx context.Context, pids []int) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	for _, pid := range pids {
		if err := awaitExit(ctx, pid); err != nil {
			return err
		}
	}
	return nil
}

func awaitExit(ctx context.Context, pid int) error {
	exited := make(chan struct{})
	go func() {
		proc.AwaitExit(pid)
		close(exited)
	}()
	select {
	case <-exited:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
