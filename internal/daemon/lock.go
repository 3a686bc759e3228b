package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

// RepairSignal asks a server to make its socket and its lock again if they are gone. It does no harm
// to a process that has come by a dead server's pid.
const RepairSignal = unix.SIGWINCH

const lockFileFlags = unix.O_RDWR | unix.O_NOFOLLOW

var errLocked = errors.New("a server holds the lock")

// lockFiles are the places for the lock. It is in the state folder, which outlives a deleted
// socket folder, unless that cannot be written.
func (p Paths) lockFiles() []string {
	return []string{filepath.Join(p.State, "lock"), p.Socket + ".lock"}
}

// lock returns a descriptor that holds the lock until its last copy is closed, or errLocked.
func lock(paths Paths) (int, error) {
	var firstErr error
	for _, path := range paths.lockFiles() {
		_ = os.MkdirAll(filepath.Dir(path), 0o700)
		fd, err := flock(path, lockFileFlags|unix.O_CREAT, unix.LOCK_EX|unix.LOCK_NB)
		if err == nil || errors.Is(err, errLocked) {
			return fd, err
		}
		if firstErr == nil {
			firstErr = lockError(path, err)
		}
	}
	return 0, firstErr
}

func lockError(path string, err error) error {
	return fault.New(fault.Storage, "cannot lock %s: %v", path, err).WithHint("Set BERTH_STATE to a folder that you can write to.")
}

// locked reports whether a server, or a keeper that is about to restart one, holds the lock.
func locked(paths Paths) bool {
	for _, path := range paths.lockFiles() {
		fd, err := flock(path, lockFileFlags, unix.LOCK_SH|unix.LOCK_NB)
		if errors.Is(err, errLocked) {
			return true
		}
		if err == nil {
			_ = unix.Close(fd)
		}
	}
	return false
}

// awaitUnlocked returns once nobody holds the lock.
func awaitUnlocked(paths Paths) {
	for _, path := range paths.lockFiles() {
		fd, err := flock(path, lockFileFlags, unix.LOCK_SH)
		for errors.Is(err, unix.EINTR) {
			fd, err = flock(path, lockFileFlags, unix.LOCK_SH)
		}
		if err == nil {
			_ = unix.Close(fd)
		}
	}
	if locked(paths) { // its file was deleted, and the server has made another
		awaitUnlocked(paths)
	}
}

// lockIsInPlace reports whether others can find the file that a descriptor holds the lock on.
func lockIsInPlace(paths Paths, lock int) bool {
	var held, there unix.Stat_t
	return unix.Fstat(lock, &held) == nil && slices.ContainsFunc(paths.lockFiles(), func(path string) bool {
		return unix.Lstat(path, &there) == nil && held.Dev == there.Dev && held.Ino == there.Ino
	})
}

func flock(path string, flags, how int) (int, error) {
	fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return 0, err
	}
	if err := unix.Flock(fd, how); err != nil {
		_ = unix.Close(fd)
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = errLocked
		}
		return 0, err
	}
	return fd, nil
}

// writePID writes this process's pid into the lock file, always at the same length.
func writePID(lock int) { _, _ = unix.Pwrite(lock, fmt.Appendf(nil, "%10d\n", os.Getpid()), 0) }

// lockPID returns the pid of the last server to hold the lock, or 0.
func lockPID(paths Paths) int {
	for _, path := range paths.lockFiles() {
		data, _ := os.ReadFile(path)
		if pid, err := strconv.Atoi(strings.TrimSpace(string(data))); err == nil && pid > 1 {
			return pid
		}
	}
	return 0
}
