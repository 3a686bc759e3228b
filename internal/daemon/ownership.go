package daemon

import (
	"errors"
	"log/slog"
	"net"
	"os"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/keeper"
)

// Ownership is the right to be the server at some paths: the lock, the listening socket and the
// keeper. It passes from the caller who starts a server to that server, and on to each successor,
// without ever being free. It is not safe for concurrent use.
type Ownership struct {
	Paths Paths
	// Origin is how this server was started.
	Origin Origin
	// Crashes counts the servers that crashed in a row, soon after starting, before this one.
	Crashes int

	lock, socket int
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

// Connect reaches the keeper, starting one if need be, and returns the shells that it holds.
func (o *Ownership) Connect(log *slog.Logger) (*keeper.Client, []*keeper.Shell, error) {
	binary, err := keeper.OwnBinary(o.installed)
	if err != nil {
		return nil, nil, err
	}
	o.installed = binary.Installed
	client, shells, err := keeper.Connect(o.link, keeper.Options{
		Binary: binary, Args: []string{o.installed, keeperCommand}, Env: handoverEnv(o.Paths, o.installed, OnDemand), Log: log,
	})
	o.keeper = client
	return client, shells, err
}

// RestartOnCrash makes this process the server that the keeper brings back, and that callers signal.
func (o *Ownership) RestartOnCrash() {
	writePID(o.lock)
	o.keeper.RestartOnCrash(serverArgs(o.installed), handoverEnv(o.Paths, o.installed, Restarted), []int{o.lock, o.socket})
}

// Listener returns a listener on the socket. Closing it leaves callers waiting in the queue.
func (o *Ownership) Listener() (*net.UnixListener, error) {
	fd, err := unix.FcntlInt(uintptr(o.socket), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, socketError(o.Paths.Socket, err)
	}
	file := os.NewFile(uintptr(fd), o.Paths.Socket)
	defer file.Close()
	listener, err := net.FileListener(file)
	if err != nil {
		return nil, socketError(o.Paths.Socket, err)
	}
	unixListener, ok := listener.(*net.UnixListener)
	if !ok {
		_ = listener.Close()
		return nil, socketError(o.Paths.Socket, unix.ENOTSOCK)
	}
	return unixListener, nil
}

// RepairSocket makes a new socket if nothing listens at the path. It then reports true, and the caller
// needs a new Listener.
func (o *Ownership) RepairSocket() (bool, error) {
	if o.socketListens() {
		return false, nil
	}
	fd, err := listen(o.Paths.Socket)
	if err != nil {
		return false, err
	}
	old := o.socket
	o.socket = fd
	o.socketFile, _ = os.Lstat(o.Paths.Socket)
	o.RestartOnCrash()
	keeper.CloseAll(old)
	return true, nil
}

// RemoveSocket removes the socket. Callers then wait until Release, and may start another server.
func (o *Ownership) RemoveSocket() { o.unlink() }

// Release ends the keeper and frees the lock.
func (o *Ownership) Release() {
	o.unlink()
	if o.keeper != nil {
		o.keeper.Quit()
	}
	o.close()
}

func (o *Ownership) unlink() {
	if there, err := os.Lstat(o.Paths.Socket); err == nil && os.SameFile(there, o.socketFile) {
		_ = os.Remove(o.Paths.Socket)
	}
	o.socketFile = nil
}

func (o *Ownership) close() { keeper.CloseAll(o.socket, o.lock) }
