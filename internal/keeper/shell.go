// Package keeper owns the shells' processes. A shell hangs up when the last copy of its pty's
// master closes, and only its parent learns how it ended. So a small process that never reads
// a pty, the keeper, starts the shells, holds a copy of each master, and restarts a server
// that dies.
//
//	server (Client) --start, release, adopt, guard, join, quit--> keeper (Serve)
//	server (Client) <--------- shell, listed, failed, exited ---- keeper (Serve)
package keeper

import (
	"errors"
	"image"
	"os"
	"syscall"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/proc"
)

// Command is a shell to start on a new pty, as the leader of a new session.
type Command struct {
	ID uint64
	// Path is the program's file; PATH is not searched.
	Path string
	// Args begin with the program's name, and Env is its whole environment.
	Args, Env  []string
	Dir        string
	Cols, Rows int
	// Cell is the size of one in pixels.
	Cell image.Point
}

// Shell is a started Command.
type Shell struct {
	ID  uint64
	PID int
	// Pty is the master, which the receiver closes. Deadlines work, as long as nobody calls Fd.
	Pty *os.File
	// Exit delivers one Status.
	Exit <-chan Status
	// Release has the keeper forget the shell and close its copy of the master.
	Release func()
}

// Status is how a shell ended.
type Status struct {
	// Known is false for a shell that outlived the keeper that started it.
	Known bool `json:"known"`
	// Code is the exit code, or 128+N after signal N.
	Code   int            `json:"code"`
	Signal syscall.Signal `json:"signal,omitempty"`
}

// Starter starts shells. Its errors are faults.
type Starter interface {
	Start(Command) (*Shell, error)
}

// Direct starts shells as children of this process, which they do not outlive. It is for a program
// that uses terminals without a server.
type Direct struct{}

// Start implements Starter.
func (Direct) Start(c Command) (*Shell, error) {
	pid, master, err := spawn(c)
	if err != nil {
		return nil, err
	}
	exit := make(chan Status, 1)
	go func() { exit <- reap(pid) }()
	return &Shell{ID: c.ID, PID: pid, Pty: os.NewFile(uintptr(master), "pty"), Exit: exit, Release: func() {}}, nil
}

// spawn returns the master as a bare, non-blocking descriptor. In an os.File it would join the
// runtime's poller, and wake the keeper at every byte of output.
func spawn(c Command) (pid, master int, err error) {
	master, tty, err := openPty(c)
	if err != nil {
		return 0, 0, fault.New(fault.Limit, "cannot open a pty: %v", ptyError(err)).
			WithHint("Close some terminals, for example with 'berth close --idle 1h'.")
	}
	defer tty.Close()
	if len(c.Args) == 0 {
		c.Args = []string{c.Path}
	}
	pid, err = syscall.ForkExec(c.Path, c.Args, &syscall.ProcAttr{
		Dir: c.Dir, Env: c.Env,
		Files: []uintptr{tty.Fd(), tty.Fd(), tty.Fd()},
		Sys:   &syscall.SysProcAttr{Setsid: true, Setctty: true},
	})
	if err != nil {
		_ = unix.Close(master)
		return 0, 0, startError(c, err)
	}
	return pid, master, nil
}

func openPty(c Command) (master int, tty *os.File, err error) {
	file, tty, err := pty.Open()
	if err != nil {
		return 0, nil, err
	}
	defer file.Close()
	if modes, err := unix.IoctlGetTermios(int(tty.Fd()), getTermios); err == nil {
		// Without it, Backspace in a program that reads whole lines erases part of a character.
		modes.Iflag |= unix.IUTF8
		_ = unix.IoctlSetTermios(int(tty.Fd()), setTermios, modes)
	}
	if err = errors.Join(proc.SetSize(tty, c.Cols, c.Rows), proc.SetCell(tty, c.Cell)); err == nil {
		master, err = unix.FcntlInt(file.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	}
	if err != nil {
		_ = tty.Close()
		return 0, nil, err
	}
	_ = unix.SetNonblock(master, true)
	return master, tty, nil
}

func ptyError(err error) error {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.ENXIO) {
		return errors.New("the system has none left")
	}
	return err
}

// startError finds the cause, since the child reports only an errno for all its steps.
func startError(c Command, err error) error {
	if c.Dir != "" {
		if err := unix.Access(c.Dir+"/.", unix.X_OK); err != nil {
			return fault.New(fault.BadDirectory, "cannot enter %s: %v", c.Dir, err)
		}
	}
	code := fault.BadShell
	switch err { //nolint:errorlint // ForkExec returns a bare errno.
	case syscall.EAGAIN, syscall.ENOMEM, syscall.EMFILE, syscall.ENFILE, syscall.E2BIG:
		code = fault.Limit
	}
	return fault.New(code, "cannot start %s: %v", c.Path, err)
}
