package proc

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"
)

// TTYName returns the path of an open terminal, or "" if that cannot be found.
func TTYName(tty *os.File) (name string) {
	_ = control(tty, func(fd int) error {
		var own, other unix.Stat_t
		err := unix.Fstat(fd, &own)
		for _, pattern := range []string{"/dev/pts/[0-9]*", "/dev/tty?*"} {
			paths, _ := filepath.Glob(pattern) // the pattern is well formed
			for _, path := range paths {
				if err == nil && unix.Stat(path, &other) == nil && other.Rdev == own.Rdev {
					name = path
					return nil
				}
			}
		}
		return err
	})
	return name
}
