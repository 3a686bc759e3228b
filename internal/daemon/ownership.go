package daemon

import (
	"errors"
	"log/slog"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/timelimit"
)

// Ownership is the right to be the server at some paths: the lock, the listening socket and the
// keeper. It passes from the caller who starts a server to that server, and on to each successor,
// without ever being free. During an upgrade two servers share it, so each must also hold the
// writer's lock before it acts: see Lock. It is not safe for concurrent use.
type Ownership struct {
	Paths Paths
	// Origin is how this server was started.
	Origin Origin
	// Crashes counts the servers that crashed in a row, soon after starting, before this one.
	Crashes int

	lock, socket int
	writer       writerLock
	// socketFile tells our socket from that of a server started after our lock was deleted.
	socketFile os.FileInfo
	installed  string
	link       int      // to the keeper, until Connect; negative if there is none yet
	reporter   *os.File // to whoever waits for this server to load, or nil
	keeper     *keeper.Client
}

// Take takes the lock and the socket, for a server in the foreground.
func Take(paths Paths) (*Ownership, error) {
	if err := checkSocketDir(paths.Socket); err != nil {
		return nil, err
	}
	owner, err := take(paths)
	if errors.Is(err, errLocked) {
		return nil, fault.New(fault.Busy, "a server is already running at %s", paths.Socket).
			WithHint("Run 'berth stop' first, or give this one a name with --server.")
	}
	if err != nil {
		return nil, err
	}
	detachFromCaller(0)
	return owner, nil
}

func take(paths Paths) (*Ownership, error) {
	if len(withoutLock(paths)) > 0 {
		return nil, errLocked
	}
	return lockAndListen(paths)
}

func lockAndListen(paths Paths) (*Ownership, error) {
	fd, err := lock(paths)
	if err != nil {
		return nil, err
	}
	owner := &Ownership{Paths: paths, Origin: Foreground, lock: fd, link: -1}
	// A server with another state folder has another lock, and may have this very socket.
	if owner.socketListens() {
		keeper.CloseAll(fd)
		return nil, errLocked
	}
	if owner.socket, err = listen(paths.Socket); err != nil {
		keeper.CloseAll(fd)
		return nil, err
	}
	owner.socketFile, _ = os.Lstat(paths.Socket)
	return owner, nil
}

func (o *Ownership) socketListens() bool {
	conn, err := connect(o.Paths.Socket)
	if err == nil {
		_ = conn.Close()
	}
	return err == nil || errors.Is(err, unix.EAGAIN)
}

// Lock makes this process the only one that acts as the server. It comes before any use of the state.
func (o *Ownership) Lock() error {
	err := o.writer.acquire(o.Paths, usualLockWait)
	if fault.Is(err, fault.Busy) {
		OpenLog(o.Paths).Warn("waiting for another server to let go of the state", "server", os.Getpid())
		err = o.writer.acquire(o.Paths, timelimit.Of(loadTimeout))
	}
	return err
}

// Connect reaches the keeper, starting one if need be, and returns the shells that it holds.
func (o *Ownership) Connect(log *slog.Logger) (*keeper.Client, []*keeper.Shell, error) {
	binary, err := keeper.OwnBinary(o.installed)
	if err != nil {
		return nil, nil, err
	}
	o.installed = binary.Installed
	client, shells, err := keeper.Connect(o.link, keeper.Options{
		Binary: binary, Args: []string{o.installed, keeperCommand}, Env: newHandover(o.Paths, o.installed, OnDemand).environ(), Log: log,
		Successor: o.Origin == Upgraded,
	})
	o.keeper = client
	return client, shells, err
}

// RestartOnCrash makes this process the server that the keeper brings back, and that callers signal.
// Only then is the state marked as this release's: an earlier one that came back would refuse it.
func (o *Ownership) RestartOnCrash() {
	writePID(o.lock)
	o.keeper.RestartOnCrash(serverArgs(o.installed), newHandover(o.Paths, o.installed, Restarted).environ(), []int{o.lock, o.socket})
	o.Paths.markFormat()
}

// Listener returns a listener on the socket. Closing it leaves callers waiting in the queue.
func (o *Ownership) Listener() (*net.UnixListener, error) {
	return listenerOn(o.socket, o.Paths.Socket)
}

// RepairLock takes the locks again if the state folder was deleted with them.
func (o *Ownership) RepairLock() error {
	if lockIsInPlace(o.Paths, o.lock) {
		return nil
	}
	fd, err := lock(o.Paths)
	if err != nil {
		return err
	}
	_ = o.writer.acquire(o.Paths, 0) // It fails if the folder is still the one that is locked.
	defer keeper.CloseAll(o.lock)
	o.lock = fd
	o.RestartOnCrash()
	return nil
}

// RepairSocket makes a new socket if nothing listens at the path. It returns a listener on that,
// or nil if the old one is sound. Nothing may accept connections meanwhile.
func (o *Ownership) RepairSocket() (*net.UnixListener, error) {
	// macOS refuses a caller who finds the queue full just as if the socket were stale.
	if o.socketListens() || o.socketIsInPlace() && hasQueue(o.socket) {
		return nil, nil //nolint:nilnil // There is nothing to repair.
	}
	fd, err := listen(o.Paths.Socket)
	if err != nil {
		return nil, err
	}
	listener, err := listenerOn(fd, o.Paths.Socket)
	if err != nil {
		keeper.CloseAll(fd) // The socket is then stale, and the next caller asks again.
		return nil, err
	}
	defer keeper.CloseAll(o.socket)
	o.socket = fd
	o.socketFile, _ = os.Lstat(o.Paths.Socket)
	o.RestartOnCrash()
	return listener, nil
}

func (o *Ownership) socketIsInPlace() bool {
	there, err := os.Lstat(o.Paths.Socket)
	return err == nil && os.SameFile(there, o.socketFile)
}

// RemoveSocket removes the socket. Callers then wait until Release, and may start another server.
func (o *Ownership) RemoveSocket() {
	if o.socketIsInPlace() {
		_ = os.Remove(o.Paths.Socket)
	}
	o.socketFile = nil
}

// Release ends the keeper and frees the lock.
func (o *Ownership) Release() {
	o.RemoveSocket()
	if o.keeper != nil {
		o.keeper.Quit()
	}
	o.writer.release()
	o.close()
}

func (o *Ownership) close() { keeper.CloseAll(o.socket, o.lock) }
