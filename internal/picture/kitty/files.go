package kitty

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"berth/internal/picture"
)

// Files allows a terminal's programs to send an image as the path of a file on this machine.
type Files struct {
	// TempDir is the terminal's $TMPDIR, if it has one.
	TempDir string
}

// read returns a part of a regular file. Whatever is wrong with the path, the error is the same.
func (f *Files) read(name string, d Data) ([]byte, error) {
	path, err := filepath.EvalSymlinks(name)
	if err != nil || !filepath.IsAbs(path) || within(path, "/proc", "/sys", "/dev") && !within(path, "/dev/shm") {
		return nil, errFile
	}
	// Opening a device can have effects, so the kind is checked before as well as after.
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errFile
	}
	in, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, errFile
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return nil, errFile
	}
	if d.medium == temporaryFile && strings.Contains(path, "tty-graphics-protocol") && within(path, "/tmp", "/dev/shm", f.TempDir) {
		_ = os.Remove(path) // it can be read all the same
	}
	size := max(info.Size()-int64(d.fileOffset), 0)
	if d.fileBytes > 0 {
		size = min(size, int64(d.fileBytes))
	}
	if size > picture.MaxBytes {
		return nil, picture.ErrTooLarge
	}
	data := make([]byte, size)
	if _, err := in.ReadAt(data, int64(d.fileOffset)); err != nil {
		return nil, errFile
	}
	return data, nil
}

// within reports whether a path without links lies in one of the folders.
func within(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool {
		folder, err := filepath.EvalSymlinks(folder)
		return err == nil && strings.HasPrefix(path, folder+"/")
	})
}
