package daemon

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/keeper"
)

// usualLockWait covers the exit of the server before this one.
const usualLockWait = 200 * time.Millisecond

// writerLock is the right to read the ptys, answer callers and write the state. Unlike the lock
// file, which the keeper and each successor share, it is never inherited: one process has it at most.
// It is a lock on the state folder itself, so it needs neither room nor write access there.
type writerLock struct {
	held bool
	fd   int
}

// acquire waits, for a time at most, until whoever has the lock has let go or exited.
func (w *writerLock) acquire(paths Paths, limit time.Duration) error {
	deadline := time.Now().Add(limit)
	for pause := 100 * time.Microsecond; ; pause = min(2*pause, 50*time.Millisecond) {
		_ = os.MkdirAll(paths.State, 0o700)
		fd, err := flock(paths.State, unix.O_RDONLY|unix.O_DIRECTORY, unix.LOCK_EX|unix.LOCK_NB)
		if err != nil && !errors.Is(err, errLocked) {
			fd, err = flock(paths.Socket+".writer", lockFileFlags|unix.O_CREAT, unix.LOCK_EX|unix.LOCK_NB)
		}
		switch {
		case err == nil:
			w.release()
			w.held, w.fd = true, fd
			return nil
		case !errors.Is(err, errLocked):
			return lockError(paths.State, err)
		case time.Now().After(deadline):
			return fault.New(fault.Busy, "another server is using %s", paths.State).WithHint("Run 'berth stop' first.")
		}
		time.Sleep(pause)
	}
}

func (w *writerLock) release() {
	if w.held {
		// A child that is between fork and exec has a copy, which closing alone would leave locked.
		_ = unix.Flock(w.fd, unix.LOCK_UN)
		keeper.CloseAll(w.fd)
		w.held = false
	}
}
