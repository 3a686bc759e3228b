package proc

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// PeerName returns the path of the tty that belongs to a pty, or "" if it has none.
func PeerName(pty *os.File) (name string) {
	_ = control(pty, func(fd int) error {
		var stat unix.Stat_t
		err := unix.Fstat(fd, &stat)
		if err == nil { // both ends have the same minor number
			name = fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(stat.Rdev)))
		}
		return err
	})
	return name
}
