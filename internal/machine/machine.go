// Package machine owns what berth needs of the machine that a shell runs on: private files, a
// look at the processes, and signals.
package machine

import (
	"syscall"

	"berth/internal/proc"
)

// Machine reaches one terminal's shell without going through its tty.
// File names are relative to the terminal's private folder. It is safe for concurrent use.
type Machine interface {
	// WriteFile replaces a file atomically. Only its owner can read it.
	WriteFile(name string, data []byte) error
	// Claim takes a name for berth, and reports false if the shell has made a file there first. The
	// claim leads to a folder, so that a later server can tell it from the shell's, and repeat it.
	Claim(name string) (bool, error)
	// ReadFile returns an error that is fs.ErrNotExist for a missing file.
	ReadFile(name string) ([]byte, error)
	// Remove ignores files that are missing.
	Remove(names ...string) error
	// Look reports on the shell with that pid.
	Look(shell int) (Look, error)
	// Signal signals a process, or with a negative pid a process group.
	Signal(pid int, sig syscall.Signal) error
	// Close removes the private folder.
	Close() error
}

// Look is the state of a shell's tty and processes at one moment.
type Look struct {
	// Foreground is the process group that owns the tty.
	Foreground int
	// Canonical and Echo are the tty's ICANON and ECHO.
	Canonical, Echo bool
	// Unread counts the input bytes that nobody has read, or is 0 where that cannot be known.
	Unread int
	// Paused is set if the tty is known to take no output, as after Ctrl-S.
	Paused bool
	// Processes are the shell and its descendants, without zombies.
	Processes []Process
}

// Process is one process in a Look.
type Process struct {
	PID, Parent, Group int
	State              proc.State
	// Name is the program's short name.
	Name string
	// Input says whether it is blocked on input from the tty.
	Input proc.Input
}
