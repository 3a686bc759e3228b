package proc

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// PeerName returns the path of the tty that belongs to a pty, or "" if it has none.
func PeerName(pty *os.File) (name string) {
	_ = control(pty, func(fd int) error {
		number, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
		if err == nil {
			name = "/dev/pts/" + strconv.Itoa(int(number))
		}
		return err
	})
	return name
}
