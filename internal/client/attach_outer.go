package client

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"berth/internal/fault"
	"berth/internal/paint"
)

// restoreTimeout is how long a client that was told to end waits for a terminal that is not reading.
const restoreTimeout = time.Second

// outerTerminal is the terminal that this process runs in.
type outerTerminal struct {
	// fd does not block. It is what the server gets.
	fd       int
	features paint.Features
	// unblocked is set if fd shares its flags with stdin, which did block.
	unblocked bool

	mu sync.Mutex
	// cooked holds the settings to go back to; nil until they have been changed.
	cooked *term.State
}

func openOuter() (*outerTerminal, error) {
	if !term.IsTerminal(syscall.Stdin) || !term.IsTerminal(syscall.Stdout) {
		return nil, fault.New(fault.Unsupported, "cannot attach: stdin or stdout is not a terminal").
			WithHint("From a script, use 'berth run', 'berth open' or 'berth capture'; over ssh, use 'ssh -t'.")
	}
	o := &outerTerminal{features: paint.Detect(os.Environ())}
	// Opened anew, the terminal has flags of its own, so the shell's stay as they are even if this
	// process is killed. After su that is not allowed.
	var err error
	if o.fd, err = unix.Open(stdinPath(), unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0); err == nil {
		return o, nil
	}
	if o.fd, err = duplicate(syscall.Stdin); err != nil {
		return nil, err
	}
	flags, _ := unix.FcntlInt(uintptr(o.fd), unix.F_GETFL, 0) // neither call fails on an open descriptor
	_ = syscall.SetNonblock(o.fd, true)
	o.unblocked = flags&unix.O_NONBLOCK == 0
	return o, nil
}

func duplicate(fd int) (int, error) {
	fd, err := unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return 0, fmt.Errorf("cannot open the terminal: %w", err)
	}
	return fd, nil
}

// withFile gives use the terminal as a File. None is kept, since Go's poller watches a File, and would
// wake this process at every key and every frame.
func (o *outerTerminal) withFile(use func(*os.File) error) error {
	fd, err := duplicate(o.fd)
	if err != nil {
		return err
	}
	file := os.NewFile(uintptr(fd), "terminal")
	defer file.Close()
	return use(file)
}

// stdinPath returns a path at which the terminal can be opened again.
func stdinPath() string {
	const linux = "/proc/self/fd/0"
	if _, err := os.Stat(linux); err == nil {
		return linux
	}
	var stdin, device unix.Stat_t
	paths, _ := filepath.Glob("/dev/ttys[0-9][0-9][0-9]*") // the pattern is well formed
	for _, path := range paths {
		if unix.Fstat(syscall.Stdin, &stdin) == nil && unix.Stat(path, &device) == nil && device.Rdev == stdin.Rdev {
			return path
		}
	}
	return ""
}

// prepare makes the terminal ready for a server, whatever an earlier one left behind.
func (o *outerTerminal) prepare() (err error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	sequences := o.features.Reset()
	if o.cooked == nil {
		if o.cooked, err = term.MakeRaw(syscall.Stdin); err != nil {
			return fmt.Errorf("cannot put the terminal in raw mode: %w", err)
		}
		sequences = o.features.Enter()
	}
	return o.withFile(func(file *os.File) error {
		_, err := file.WriteString(sequences)
		return err
	})
}

// keepRaw puts the terminal in raw mode again, if it should be.
func (o *outerTerminal) keepRaw() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cooked != nil {
		_, _ = term.MakeRaw(syscall.Stdin) // it fails only for a terminal that is gone
	}
}

// restore undoes everything. The errors that it ignores all mean that the terminal is gone.
func (o *outerTerminal) restore(ctx context.Context) {
	if o.cooked != nil {
		_ = o.withFile(func(file *os.File) error {
			defer context.AfterFunc(ctx, func() { _ = file.SetWriteDeadline(time.Now().Add(restoreTimeout)) })()
			_, err := file.WriteString(o.features.Leave())
			return err
		})
		_ = term.Restore(syscall.Stdin, o.cooked)
	}
	_ = unix.Close(o.fd)
	if o.unblocked {
		_ = syscall.SetNonblock(syscall.Stdin, false)
	}
}
