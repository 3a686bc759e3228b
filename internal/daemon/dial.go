package daemon

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/limits"
	"berth/internal/proc"
)

// ErrNoServer reports that no server runs, and none is about to.
var ErrNoServer = errors.New("no server is running")

// dialTimeout is how long a caller waits for whoever holds the lock to listen or to let go.
// A server that is stopping needs a few seconds for programs that ignore the hang-up.
const dialTimeout = 15 * time.Second

// Start is a caller's part in starting a server. Both fields must be set.
type Start struct {
	// Check is called before each try, while nothing has been changed. Its error is Dial's, and starts no server.
	Check func() error
	// Report is told what the new server could not restore.
	Report func(notice string)
}

// connectToOwn refuses another user's server.
func connectToOwn(socket string) (*net.UnixConn, error) {
	conn, err := connect(socket)
	if err != nil {
		return nil, err
	}
	if err := CheckPeer(conn); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// Dial connects to the server. If none runs it starts one, or for a nil start returns
// ErrNoServer. While a server restarts, the connection waits for it in the socket's queue.
func Dial(ctx context.Context, paths Paths, start *Start) (*net.UnixConn, error) {
	if err := checkSocketDir(paths.Socket); err != nil {
		return nil, err
	}
	deadline := time.Now().Add(dialTimeout)
	for pause := time.Millisecond; time.Now().Before(deadline); pause = min(2*pause, 50*time.Millisecond) {
		conn, err := connectToOwn(paths.Socket)
		switch {
		case err == nil:
			return conn, nil
		case errors.Is(err, unix.EAGAIN): // its queue is full
		case !nobodyListens(err):
			return nil, socketError(paths.Socket, err)
		case start == nil && !locked(paths) && len(withoutLock(paths)) == 0:
			return nil, ErrNoServer
		case start != nil:
			err := launch(ctx, paths, *start)
			if err == nil {
				continue
			}
			if !errors.Is(err, errLocked) {
				return nil, err
			}
		}
		if pause > time.Millisecond {
			askForRepair(paths)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	return nil, fault.New(fault.Timeout, "a server (pid %d) is running, but does not listen at %s", lockPID(paths), paths.Socket).
		WithHint("Its log is %s.", paths.Log())
}

func askForRepair(paths Paths) {
	if pid := lockPID(paths); pid != 0 && locked(paths) {
		_ = unix.Kill(pid, RepairSignal)
	} else {
		Signal(withoutLock(paths), RepairSignal)
	}
}

// launcher starts the server, which has more to do, and beside it the keeper, as nobody's children.
// It comes on sh's standard input, out of the way of systemd-run, which expands variables in arguments.
const launcher = `"$` + binaryVar + `" ` + serverCommand + ` ` + inheritFlag + ` 7<&- &
"$` + binaryVar + `" ` + keeperCommand + ` 3<&7 4<&- 5<&- 6<&- 7<&- &
`

// launch takes the lock and the socket, and hands them to a new server. Callers queue from the
// moment it listens.
func launch(ctx context.Context, paths Paths, start Start) error {
	others := make(chan []Process, 1) // each of the two looks takes a while, so they go side by side
	go func() { others <- withoutLock(paths) }()
	if err := start.Check(); err != nil {
		return err
	}
	if len(<-others) > 0 {
		return errLocked
	}
	owner, err := lockAndListen(paths)
	if err != nil {
		return err
	}
	// A caller that is already in the queue has to see a failed server hang up.
	reporter, err := owner.spawn()
	owner.close()
	if err != nil {
		owner.RemoveSocket()
		return fmt.Errorf("cannot start the server: %w", err)
	}
	defer reporter.Close()
	notices, err := awaitReport(ctx, reporter, paths)
	for _, notice := range notices {
		start.Report(notice)
	}
	return err
}

func (o *Ownership) spawn() (reporter *os.File, err error) {
	binary, err := keeper.OwnBinary("")
	if err != nil {
		return nil, err
	}
	defer binary.Close()
	path, err := binary.Path()
	if err != nil {
		return nil, err
	}
	serverLink, keeperLink, err := keeper.Pair()
	if err != nil {
		return nil, err
	}
	defer keeper.CloseAll(serverLink, keeperLink)
	reporter, theirs, err := reportPair()
	if err != nil {
		return nil, err
	}
	defer keeper.CloseAll(theirs)

	h := newHandover(o.Paths, binary.Installed, OnDemand)
	h.Limits = limits.Own()
	env := append(h.environ(), binaryVar+"="+path)
	files := []int{o.lock, o.socket, serverLink, theirs, keeperLink}
	if scope := scopeCommand(); scope != nil && runLauncher(scope, env, files) == nil {
		return reporter, nil
	}
	if err := runLauncher(nil, env, files); err != nil {
		_ = reporter.Close()
		return nil, err
	}
	return reporter, nil
}

func runLauncher(prefix, env []string, files []int) error {
	script, feed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer script.Close()
	_, err = feed.WriteString(launcher)
	if err := errors.Join(err, feed.Close()); err != nil {
		return err
	}
	args := slices.Concat(prefix, []string{"/bin/sh"})
	pid, err := keeper.Detach(args[0], args, env, script, files)
	if err != nil {
		return err
	}
	status, err := proc.Reap(pid)
	if err == nil && status != 0 {
		return fmt.Errorf("%s failed", args[0])
	}
	return nil
}
