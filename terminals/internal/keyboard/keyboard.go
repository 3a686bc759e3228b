// Package keyboard owns the writing to a terminal's pty.
package keyboard

import (
	"os"
	"slices"
	"syscall"

	"berth/internal/ttyio"
	"berth/terminals/internal/locked"
)

// MaxBacklog bounds the replies and sent text that wait for a program that does not read.
const MaxBacklog = 64 << 20

// Keyboard writes to a pty without ever blocking its caller: what the pty does not take at once
// is left to a goroutine, since a program may have to be read from before it reads again.
type Keyboard struct {
	// Step runs each later write, so that its owner can hold them up.
	Step func(func())

	state locked.Value[state]
}

type state struct {
	pty     syscall.RawConn // nil until the shell has started
	backlog []byte
	// flushing is set while the goroutine runs.
	flushing bool
	// held collects a person's keys while berth's own are on their way. It is nil otherwise.
	held []byte
}

// change follows any change with a goroutine for the backlog, if that needs one.
func (k *Keyboard) change(change func(*state)) {
	k.state.Change(func(s *state) {
		if change(s); len(s.backlog) > 0 && s.pty != nil && !s.flushing {
			s.flushing = true
			go k.flush(s.pty)
		}
	})
}

func (k *Keyboard) Connect(pty *os.File) {
	k.change(func(s *state) { s.pty, _ = pty.SyscallConn() }) // it fails only once the pty is closed
}

// Disconnect drops what a shell that has ended did not read.
func (k *Keyboard) Disconnect() {
	k.change(func(s *state) { s.pty, s.backlog, s.held = nil, nil, nil })
}

// Press writes a person's keys, or holds them.
func (k *Keyboard) Press(p []byte) {
	k.change(func(s *state) {
		if s.held != nil {
			s.held = append(s.held, p...)
			return
		}
		if s.pty != nil {
			_ = s.pty.Control(ttyio.ExpectEcho)
		}
		s.write(p)
	})
}

// Write writes berth's own keys.
func (k *Keyboard) Write(p string) { k.change(func(s *state) { s.write([]byte(p)) }) }

// Reply queues the screen's answer to a query.
func (k *Keyboard) Reply(p []byte) {
	k.change(func(s *state) {
		if len(s.backlog) < MaxBacklog/64 {
			s.backlog = append(s.backlog, p...)
		}
	})
}

func (k *Keyboard) Hold()        { k.change(func(s *state) { s.held = append([]byte{}, s.held...) }) }
func (k *Keyboard) Release()     { k.change(func(s *state) { s.write(s.held); s.held = nil }) }
func (k *Keyboard) Waiting() int { return len(k.state.Get().backlog) }

// Unwritten returns a copy of what the pty has yet to take.
func (k *Keyboard) Unwritten() []byte {
	return locked.Read(&k.state, func(s *state) []byte { return slices.Concat(s.backlog, s.held) })
}

func (s *state) write(p []byte) {
	if len(p) > 0 && len(s.backlog) == 0 && s.pty != nil {
		_ = s.pty.Control(func(fd uintptr) { p = p[ttyio.TryWrite(fd, p):] })
	}
	s.backlog = append(s.backlog, p...)
}

func (k *Keyboard) flush(pty syscall.RawConn) {
	err := pty.Write(func(fd uintptr) (done bool) {
		k.Step(func() { k.change(func(s *state) { done = s.writeBacklog(int(fd)) }) })
		return done
	})
	k.change(func(s *state) {
		if s.flushing = false; err != nil && s.pty == pty {
			s.backlog, s.pty = nil, nil
		}
	})
}

func (s *state) writeBacklog(fd int) (done bool) {
	for len(s.backlog) > 0 {
		switch n, err := syscall.Write(fd, s.backlog[:min(len(s.backlog), 64<<10)]); err {
		case nil:
			s.backlog = s.backlog[n:]
		case syscall.EINTR:
		case syscall.EAGAIN:
			return false
		default:
			s.backlog = nil // nobody is left to read it
		}
	}
	s.backlog = nil
	return true
}
