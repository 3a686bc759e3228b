// Package fifo owns making named pipes, and opening them without waiting for the other end.
package fifo

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Make makes a private FIFO and its folder, in place of any file that is there.
func Make(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	_ = os.Remove(path) // if one stays, Mkfifo says so
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		return &fs.PathError{Op: "mkfifo", Path: path, Err: err}
	}
	return nil
}

// Open takes os.O_RDONLY or os.O_WRONLY. The second fails with ENXIO while there is no reader.
// It goes round os.OpenFile, which on macOS gives a FIFO no deadlines.
func Open(path string, mode int) (*os.File, error) {
	fd, err := syscall.Open(path, mode|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	return os.NewFile(uintptr(fd), path), nil
}
