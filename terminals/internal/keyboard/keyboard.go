// Package keyboard owns the writing to a terminal's pty.
package keyboard

import (
	"os"
	"sync"
	"syscall"

	"berth/internal/ttyio"
)

// MaxBacklog bounds the replies and sent text that wait for a program that does not read.
const MaxBacklog = 64 << 20

// Keyboard writes to a pty without ever blocking its caller: what the pty does not take at once
// is left to a goroutine, since a program may have to be read from before it reads again.
type Keyboard struct {
	// Step runs each later write, so that its owner can hold them up.
	Step func(func())

	mu      sync.Mutex
	pty     syscall.RawConn // nil until the shell has started
	backlog []byte
	// flushing is set while the goroutine runs.
	flushing bool
	// held collects a person's keys while berth's own are on their way. It is nil otherwise.
	held []byte
}

func (k *Keyboard) Connect(pty *os.File) {
	conn, err := pty.SyscallConn()
	if err != nil {
		return // the pty is closed
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pty = conn
	k.flushLater()
}

// Disconnect drops what a shell that has ended did not read.
func (k *Keyboard) Disconnect() {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.pty, k.backlog, k.held = nil, nil, nil
}

// Press writes a person's keys, or holds them.
func (k *Keyboard) Press(p []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.held != nil {
		k.held = append(k.held, p...)
		return
	}
	if k.pty != nil {
		_ = k.pty.Control(ttyio.ExpectEcho)
	}
	k.writeLocked(p)
}

// Write writes berth's own keys.
func (k *Keyboard) Write(p string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.writeLocked([]byte(p))
}

// Reply queues the screen's answer to a query.
func (k *Keyboard) Reply(p []byte) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if len(k.backlog) < MaxBacklog/64 {
		k.backlog = append(k.backlog, p...)
		k.flushLater()
	}
}

func (k *Keyboard) Hold() {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.held == nil {
		k.held = []byte{}
	}
}

func (k *Keyboard) Release() {
	k.mu.Lock()
	defer k.mu.Unlock()
	held := k.held
	k.held = nil
	k.writeLocked(held)
}

// Unwritten returns a copy of what the pty has yet to take.
func (k *Keyboard) Unwritten() []byte {
	k.mu.Lock()
	defer k.mu.Unlock()
	return append(append([]byte(nil), k.backlog...), k.held...)
}

func (k *Keyboard) Waiting() int {
	k.mu.Lock()
	defer k.mu.Unlock()
	return len(k.backlog)
}

func (k *Keyboard) writeLocked(p []byte) {
	if len(p) > 0 && len(k.backlog) == 0 && k.pty != nil {
		_ = k.pty.Control(func(fd uintptr) { p = p[ttyio.TryWrite(fd, p):] })
	}
	k.backlog = append(k.backlog, p...)
	k.flushLater()
}

func (k *Keyboard) flushLater() {
	if len(k.backlog) > 0 && k.pty != nil && !k.flushing {
		k.flushing = true
		go k.flush(k.pty)
	}
}

func (k *Keyboard) flush(pty syscall.RawConn) {
	err := pty.Write(func(fd uintptr) (done bool) {
		k.Step(func() { done = k.writeBacklog(int(fd)) })
		return done
	})
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.flushing = false; err != nil && k.pty == pty {
		k.backlog, k.pty = nil, nil
	}
	k.flushLater()
}

func (k *Keyboard) writeBacklog(fd int) (done bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for len(k.backlog) > 0 {
		n, err := syscall.Write(fd, k.backlog[:min(len(k.backlog), 64<<10)])
		switch err {
		case nil:
			k.backlog = k.backlog[n:]
		case syscall.EINTR:
		case syscall.EAGAIN:
			return false
		default:
			k.backlog = nil // nobody is left to read it
		}
	}
	k.backlog = nil
	return true
}
