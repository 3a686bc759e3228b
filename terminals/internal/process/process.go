// Package process owns the way to a terminal's shell: its pty, its machine and its processes.
package process

import (
	"cmp"
	"image"
	"slices"
	"time"

	"berth/internal/keeper"
	"berth/internal/limits"
	"berth/internal/machine"
	"berth/internal/proc"
	"berth/internal/shell"
	"berth/internal/vt"
	"berth/terminals/internal/locked"
)

// drainPatience bounds the wait for a pty's last output, which an escaped process can keep open.
const drainPatience = time.Second

// Shell is what is known of a terminal's shell at one moment. The zero value is no shell.
type Shell struct {
	*keeper.Shell
	// Machine is nil while the far side of a remote terminal has yet to answer.
	machine.Machine
	Far bool
	// Reported is the pid that the shell gave in its first mark, on its own machine.
	Reported int
	// Scanner is the reader's, which closes Drained when it ends.
	Scanner *shell.Scanner
	Drained chan struct{}
	// Narrowed says that the pty is a column narrower than the screen, until the next Resize.
	Narrowed bool
}

// Process holds a terminal's Shell. It is safe for concurrent use.
type Process struct {
	locked.Value[Shell]
	// Nonce is the secret in the shell's marks. It is set before the terminal is shared.
	Nonce string
	// Limits are those that the shell started with, or none if they are not known.
	Limits locked.Value[limits.Limits]
	// NestedIn lists the multiplexers that its start-up files were told it is inside.
	NestedIn locked.Value[[]shell.Multiplexer]
	// Warnings are about its start, for the first caller who uses it.
	Warnings locked.Value[[]string]
}

func (p *Process) Warn(text string) {
	p.Warnings.Change(func(list *[]string) { *list = append(*list, text) })
}

func (p *Process) TakeWarnings() []string {
	return p.Warnings.Change(func(list *[]string) { *list = nil })
}

func (p *Process) Shell() Shell { return p.Get() }

// Resize gives the pty a size. That is read under the lock, so of two racing resizes the later stands.
func (p *Process) Resize(current func() vt.Size) { p.resize(current, 0) }

// Narrow is Resize to one column less.
func (p *Process) Narrow(current func() vt.Size) { p.resize(current, 1) }

func (p *Process) resize(current func() vt.Size, lessCols int) {
	p.Change(func(s *Shell) {
		if size := current(); s.Started() {
			s.Narrowed = lessCols > 0
			_ = proc.SetSize(s.Pty, size.Cols-lessCols, size.Rows) // it fails only once the pty is closed
		}
	})
}

// SetCell gives the pty's cells a size in pixels, which is read as Resize reads its own.
func (p *Process) SetCell(current func() image.Point) {
	p.Change(func(s *Shell) {
		if s.Started() {
			_ = proc.SetCell(s.Pty, current()) // it fails only once the pty is closed
		}
	})
}

func (s Shell) Started() bool { return s.Shell != nil }

// Reached reports whether the shell's files and processes can be used.
func (s Shell) Reached() bool { return s.Machine != nil && (!s.Far || s.Reported != 0) }

// Local reports whether there is a shell, and on this machine.
func (s Shell) Local() bool { return s.Started() && !s.Far }

// OwnPID is the shell's on its own machine. PID may be that of a program which led to it.
func (s Shell) OwnPID() int { return cmp.Or(s.Reported, s.PID) }

func (s Shell) Inspect() (machine.Look, error) { return s.Look(s.OwnPID()) }

// TakesReplies reports whether a program has set the tty so that it can read a reply to a query unseen.
func (s Shell) TakesReplies() bool {
	if !s.Started() {
		return false
	}
	tty, err := proc.Inspect(s.Pty)
	return err == nil && (!tty.Canonical || !tty.Echo)
}

// Foreground returns the process group that has the tty of a local shell, or 0.
func (s Shell) Foreground() (group int) {
	if s.Local() {
		group, _ = proc.Foreground(s.Pty) // it fails only once the pty is closed
	}
	return max(group, 0)
}

// Job is Foreground, but 0 for the shell's own group.
func (s Shell) Job() int {
	if group := s.Foreground(); group != 0 && group != s.OwnPID() {
		return group
	}
	return 0
}

// Program names a process other than the shell and those to ignore, if possible the one that has the tty.
func (s Shell) Program(ignore []int) (name string, found bool) {
	switch {
	case s.Local():
		job := s.Job()
		for _, p := range proc.Family(s.PID) {
			if p.PID != s.OwnPID() && p.PID != s.PID && !slices.Contains(ignore, p.PID) && (!found || p.PID == job) {
				name, found = p.Name, true
			}
		}
	case s.Reached():
		look, _ := s.Inspect()
		if i := slices.IndexFunc(look.Processes, func(p machine.Process) bool { return p.PID != s.OwnPID() }); i >= 0 {
			return look.Processes[i].Name, true
		}
	}
	return name, found
}

// Multiplexer returns the one that has taken the tty, if any. A mere `tmux ls` leaves its modes alone.
func (s Shell) Multiplexer() shell.Multiplexer {
	look, _ := s.Inspect()
	for _, p := range look.Processes {
		if m := shell.MultiplexerNamed(p.Name); m != "" && p.Group == look.Foreground && !look.Canonical {
			return m
		}
	}
	return ""
}

// End hangs up, kills what is left after the grace, and returns once every process is gone.
func (s Shell) End(grace time.Duration) {
	if s.Far && s.Machine != nil {
		_ = s.Close() // it ends the processes over there, unless the connection has dropped
	}
	proc.EndTree(s.PID, grace)
}

// Drain waits until the reader has had the last output, and reports whether it has.
func (s Shell) Drain() bool {
	select {
	case <-s.Drained:
		return true
	case <-time.After(drainPatience):
		return false
	}
}
