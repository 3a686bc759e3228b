package terminals

import (
	"os"
	"path/filepath"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/prompt"
)

// stdinPath is the FIFO through which the caller feeds the command. The server never holds it open,
// so a restart of the server cannot end the input early.
func (r *Run) stdinPath() string { return r.pipePath("stdin") }

func (r *Run) makeStdin() error {
	if err := makeFIFO(r.stdinPath()); err != nil {
		return fault.New(fault.Storage, "cannot make a pipe for the command's input: %v", err)
	}
	return nil
}

func makeFIFO(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	_ = os.Remove(path) // a server with another state folder may have left one
	return syscall.Mkfifo(path, 0o600)
}

// removeStdin also lets go a caller that is still opening the FIFO.
func (r *Run) removeStdin() {
	fd, err := syscall.Open(r.stdinPath(), syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	_ = os.Remove(r.stdinPath())
	if err == nil {
		_ = syscall.Close(fd)
	}
}

// endStdin gives the command an end of file on behalf of a caller that may never have opened the FIFO.
func (r *Run) endStdin() {
	for wait := prompt.LookAgain / 10; wait < lastLook; wait *= 2 {
		if fd, err := syscall.Open(r.stdinPath(), syscall.O_WRONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0); err == nil {
			_ = syscall.Close(fd)
			return
		}
		select {
		case <-r.done:
			return
		case <-time.After(wait):
		}
	}
}
