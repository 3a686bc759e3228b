package daemon

import (
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

const (
	// maxAddress is the longest path that a socket's address holds on every system.
	maxAddress = 103
	// backlog lets callers queue while a server starts. The kernel may allow fewer.
	backlog = 4096
)

// checkSocketDir refuses a default socket folder that is not this user's alone: it lies in /tmp,
// where anyone could have made it first. A folder that the user chose is theirs to judge.
func checkSocketDir(socket string) error {
	if dir := filepath.Dir(socket); dir == defaultSocketDir() {
		return checkPrivate(dir)
	}
	return nil
}

func checkPrivate(dir string) error {
	var stat unix.Stat_t
	err := unix.Lstat(dir, &stat)
	const hint = "Have it removed, or set BERTH_SOCKET to a path in a folder of your own."
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return socketError(dir, err)
	case int(stat.Uid) != os.Geteuid():
		return fault.New(fault.Storage, "the socket folder %s belongs to another user (uid %d)", dir, stat.Uid).WithHint(hint)
	case stat.Mode&unix.S_IFMT != unix.S_IFDIR:
		return fault.New(fault.Storage, "the socket folder %s is not a folder", dir).WithHint(hint)
	case stat.Mode&0o777 != 0o700:
		return os.Chmod(dir, 0o700) //nolint:gosec // A folder needs its x.
	}
	return nil
}

func socketError(path string, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	failure := fault.New(fault.Storage, "cannot use the socket %s: %v", path, err)
	if failure.Code == fault.Limit {
		return failure
	}
	return failure.WithHint("Set BERTH_SOCKET to a path in a folder of your own.")
}

// throughShortPath calls use with a path of at most limit bytes that leads to target.
func throughShortPath(target string, limit int, use func(path string) error) error {
	if len(target) <= limit {
		return use(target)
	}
	dir, err := os.MkdirTemp("/tmp", "berth-alias-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	alias := filepath.Join(dir, "a")
	if err := os.Symlink(target, alias); err != nil {
		return err
	}
	return use(alias)
}

func connect(socket string) (conn *net.UnixConn, err error) {
	err = throughShortPath(socket, maxAddress, func(path string) error {
		conn, err = net.DialUnix("unix", nil, &net.UnixAddr{Net: "unix", Name: path})
		return err
	})
	return conn, err
}

// nobodyListens tells a missing or stale socket from one that cannot be reached. On macOS a full
// queue looks the same, so this alone is never a reason to replace a socket.
func nobodyListens(err error) bool {
	return errors.Is(err, unix.ENOENT) || errors.Is(err, unix.ECONNREFUSED) || errors.Is(err, unix.ENOTSOCK)
}

// hasQueue reports whether callers wait to be accepted.
func hasQueue(socket int) bool {
	ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(socket), Events: unix.POLLIN}}, 0)
	return ready > 0
}

// listen returns a listening descriptor. The socket is made under another name and then moved,
// so that it appears private and listening, and replaces a stale one, in a single step.
func listen(socket string) (fd int, err error) {
	dir := filepath.Dir(socket)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return 0, socketError(socket, err)
	}
	if err := checkSocketDir(socket); err != nil {
		return 0, err
	}
	if info, err := os.Lstat(socket); err == nil && info.Mode().Type() != fs.ModeSocket {
		return 0, socketError(socket, errors.New("something that is not a socket is there"))
	}
	syscall.ForkLock.RLock()
	if fd, err = unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0); err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return 0, socketError(socket, err)
	}
	name := ".berth-" + strconv.Itoa(os.Getpid())
	temp := filepath.Join(dir, name)
	_ = unix.Unlink(temp)
	bind := func(dir string) error { return unix.Bind(fd, &unix.SockaddrUnix{Name: filepath.Join(dir, name)}) }
	if err = throughShortPath(dir, maxAddress-len("/"+name), bind); err == nil {
		err = errors.Join(unix.Chmod(temp, 0o600), unix.Listen(fd, backlog))
	}
	if err == nil {
		err = unix.Rename(temp, socket)
	}
	if err != nil {
		_, _ = unix.Close(fd), unix.Unlink(temp)
		return 0, socketError(socket, err)
	}
	return fd, nil
}

// listenerOn leaves the descriptor open.
func listenerOn(socket int, path string) (*net.UnixListener, error) {
	fd, err := unix.FcntlInt(uintptr(socket), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, socketError(path, err)
	}
	file := os.NewFile(uintptr(fd), path)
	defer file.Close()
	listener, err := net.FileListener(file)
	if err != nil {
		return nil, socketError(path, err)
	}
	unixListener, ok := listener.(*net.UnixListener)
	if !ok {
		_ = listener.Close()
		return nil, socketError(path, unix.ENOTSOCK)
	}
	return unixListener, nil
}

// peer is the process at the other end of a connection.
type peer struct{ uid, pid int }

func readPeer(conn *net.UnixConn) (p peer, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return p, err
	}
	controlErr := raw.Control(func(fd uintptr) { p, err = peerOf(int(fd)) })
	return p, errors.Join(controlErr, err)
}

// CheckPeer refuses a connection whose other end is another user's, root included.
func CheckPeer(conn *net.UnixConn) error {
	p, err := readPeer(conn)
	if err == nil && p.uid != os.Geteuid() {
		return fmt.Errorf("it belongs to another user (uid %d)", p.uid)
	}
	return err
}

// PeerPID returns the pid of a connection's other end, or 0 if this process cannot see that one.
func PeerPID(conn *net.UnixConn) int {
	p, _ := readPeer(conn)
	return p.pid
}
