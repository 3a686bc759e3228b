package proc

import (
	"image"
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// TTY is the state of a pty's far end.
type TTY struct {
	// Foreground is the process group that owns it.
	Foreground int
	// Canonical and Echo are ICANON and ECHO.
	Canonical, Echo bool
	// Unread counts input bytes that a read would return now, or is 0 where that cannot be known.
	Unread int
	// Paused is set if it is known to take no output, as after Ctrl-S.
	Paused bool

	device uint64
	// beingRead is set if some process is blocked in a read of it.
	beingRead bool
}

// Inspect describes the tty behind a pty's master.
func Inspect(pty *os.File) (tty TTY, err error) {
	err = control(pty, func(fd int) error {
		modes, err := unix.IoctlGetTermios(fd, getTermios)
		if err != nil {
			return err
		}
		tty.Canonical, tty.Echo = modes.Lflag&unix.ICANON != 0, modes.Lflag&unix.ECHO != 0
		tty.inspectInput(fd)
		tty.Foreground, err = foreground(fd)
		return err
	})
	return tty, err
}

// Foreground returns the process group that owns the tty behind a pty's master.
func Foreground(pty *os.File) (group int, err error) {
	err = control(pty, func(fd int) error {
		group, err = foreground(fd)
		return err
	})
	return group, err
}

func foreground(fd int) (int, error) { return unix.IoctlGetInt(fd, unix.TIOCGPGRP) }

// SetSize resizes a pty, whose cells keep their size in pixels. The kernel tells the foreground
// program if the size changed.
func SetSize(pty *os.File, cols, rows int) error {
	return changeSize(pty, func(cells, _ *image.Point) { *cells = image.Pt(cols, rows) })
}

// SetCell gives a pty's cells a size in pixels.
func SetCell(pty *os.File, size image.Point) error {
	return changeSize(pty, func(_, cell *image.Point) { *cell = size })
}

func changeSize(pty *os.File, change func(cells, cell *image.Point)) error {
	return control(pty, func(fd int) error {
		old, err := unix.IoctlGetWinsize(fd, unix.TIOCGWINSZ)
		if err != nil {
			return err
		}
		cells := image.Pt(int(old.Col), int(old.Row))
		cell := image.Pt(int(old.Xpixel/max(old.Col, 1)), int(old.Ypixel/max(old.Row, 1)))
		change(&cells, &cell)
		return unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{
			Col: uint16(cells.X), Row: uint16(cells.Y),
			Xpixel: uint16(min(cells.X*cell.X, math.MaxUint16)), Ypixel: uint16(min(cells.Y*cell.Y, math.MaxUint16)),
		})
	})
}

// control lends out a file's descriptor. File.Fd would make it blocking.
func control(f *os.File, use func(fd int) error) error {
	raw, err := f.SyscallConn()
	if err != nil {
		return err
	}
	var useErr error
	if err := raw.Control(func(fd uintptr) { useErr = use(int(fd)) }); err != nil {
		return err
	}
	return os.NewSyscallError("ioctl", useErr)
}
