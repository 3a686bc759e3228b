package keeper

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"syscall"
	"time"

	"berth/internal/fault"
	"berth/internal/fdlimit"
	"berth/internal/proc"
	"berth/internal/timelimit"
)

const (
	// answerTimeout bounds the wait for a keeper to list its shells or to be replaced.
	answerTimeout = 10 * time.Second
	// continueAfter is how long a keeper may keep the server waiting before it is taken to be stopped.
	continueAfter = 500 * time.Millisecond
	// quitTimeout is how long a keeper has to quit before it is killed.
	quitTimeout = 2 * time.Second
	// startTries is how many keepers may die over one start before the command is taken to be the cause.
	startTries = 3
)

var (
	errKeeperGone = errors.New("the keeper went away")
	errClosing    = fault.New(fault.Stopping, "the server is stopping")
)

// Options say how a Client replaces a keeper that dies.
type Options struct {
	// Binary, started with Args and Env, calls Serve on descriptor 3.
	Binary    *Binary
	Args, Env []string
	Log       *slog.Logger
	// Successor says that the link is from Join. A keeper that dies is then replaced only after
	// AllowReplacement.
	Successor bool
}

// Client is a server's side of the keeper. It is a Starter, and safe for concurrent use.
type Client struct {
	options Options
	// gone is closed when the last link has ended, after Quit.
	gone chan struct{}
	// closing is closed by StopStarting.
	closing     chan struct{}
	markClosing func()
	// replacing holds a token while a keeper is being replaced, and while two servers share one:
	// each would start its own, and the old server's would take its exit for a crash.
	replacing chan struct{}

	// stateOrder orders what is said of the restart plan and the shells with a change of keeper. It is
	// taken before mu, which is never held across a send.
	stateOrder   sync.Mutex
	restart      *program
	restartFiles []int

	mu     sync.Mutex
	link   *link
	pid    int
	linked chan struct{} // closed while link is usable
	calls  map[uint64]chan answer
	last   uint64 // the last call's number
	shells map[int]*trackedShell
}

// trackedShell is a shell that has not been released, or whose status is still to come.
type trackedShell struct {
	shell    *Shell
	exit     chan Status
	status   *Status
	released bool
}

type answer struct {
	shell *Shell
	err   error
}

// Connect takes over the link on that descriptor, and returns the shells that the keeper holds.
// With a negative descriptor, or a keeper that has died, it starts one. A successor fails instead,
// since it would not have all the shells.
func Connect(fd int, options Options) (*Client, []*Shell, error) {
	c := &Client{
		options: options, gone: make(chan struct{}), linked: make(chan struct{}),
		closing: make(chan struct{}), replacing: make(chan struct{}, 1),
		calls: map[uint64]chan answer{}, shells: map[int]*trackedShell{},
	}
	c.markClosing = sync.OnceFunc(func() { close(c.closing) })
	if options.Successor {
		c.replacing <- struct{}{}
	}
	var shells []*Shell
	err := errKeeperGone
	if fd >= 0 {
		var l *link
		if l, err = newLink(fd); err == nil {
			shells, err = c.readListing(l)
		}
	}
	if errors.Is(err, errKeeperGone) && !options.Successor {
		err = c.replace()
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot reach the keeper: %w", err)
	}
	go c.listen()
	slices.SortFunc(shells, func(a, b *Shell) int { return cmp.Compare(a.ID, b.ID) })
	return c, shells, nil
}

// readListing reads what a link opens with.
func (c *Client) readListing(l *link) (shells []*Shell, err error) {
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	_ = l.conn.SetReadDeadline(time.Now().Add(timelimit.Of(answerTimeout)))
	for {
		m, files, err := l.receive()
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return nil, err
		case err != nil:
			return shells, errKeeperGone
		case len(files) != m.Files:
			return nil, fdlimit.Refusal()
		case m.Kind == kindShell:
			shells = append(shells, c.track(m, files[0]))
		case m.Kind == kindListed:
			c.mu.Lock()
			c.link, c.pid = l, m.PID
			close(c.linked)
			c.mu.Unlock()
			return shells, l.conn.SetReadDeadline(time.Time{})
		}
	}
}

func (c *Client) track(m message, master int) *Shell {
	k := &trackedShell{exit: make(chan Status, 1), status: m.Status}
	k.shell = &Shell{ID: m.ID, PID: m.PID, Pty: os.NewFile(uintptr(master), "pty"), Exit: k.exit, Release: func() { c.release(k) }}
	if m.Status != nil {
		k.exit <- *m.Status
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.shells[m.PID] = k
	return k.shell
}

func (c *Client) release(k *trackedShell) {
	c.stateOrder.Lock()
	defer c.stateOrder.Unlock()
	c.mu.Lock()
	k.released = true
	c.forgetIfDone(k)
	l := c.link
	c.mu.Unlock()
	defer c.continueIfSlow()()
	_ = l.send(message{Kind: kindRelease, ID: k.shell.ID, PID: k.shell.PID})
}

// forgetIfDone is called with mu held.
func (c *Client) forgetIfDone(k *trackedShell) {
	if k.released && k.status != nil && c.shells[k.shell.PID] == k {
		delete(c.shells, k.shell.PID)
	}
}

func (c *Client) exited(pid int, status Status) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if k := c.shells[pid]; k != nil && k.status == nil {
		k.status = &status
		k.exit <- status
		c.forgetIfDone(k)
	}
}

// listen reads the keeper's messages, and those of each keeper after it.
func (c *Client) listen() {
	defer close(c.gone)
	for {
		l := c.current()
		for c.handleNext(l) {
		}
		l.close()
		c.failCalls()
		if !c.replaceUntilDone() {
			return
		}
		c.options.Log.Warn("the keeper died and was replaced", "keeper", c.PID())
	}
}

func (c *Client) handleNext(l *link) bool {
	m, files, err := l.receive()
	switch {
	case err != nil:
		return false
	case m.Kind == kindShell && (len(files) == 0 || !fdlimit.Terminal.Allows(files[0])):
		CloseAll(files...)
		go func() {
			_ = l.send(message{Kind: kindRelease, ID: m.ID, PID: m.PID})
			proc.EndTree(m.PID, 0)
			c.answer(m.Call, answer{err: fdlimit.Refusal()})
		}()
	case m.Kind == kindShell:
		if shell := c.track(m, files[0]); !c.answer(m.Call, answer{shell: shell}) {
			proc.EndTree(shell.PID, 0) // The server is stopping, and nobody else knows of it.
			_ = shell.Pty.Close()
		}
	case m.Kind == kindFailed:
		c.answer(m.Call, answer{err: m.Error})
	case m.Kind == kindExited:
		c.exited(m.PID, *m.Status)
	default:
		CloseAll(files...)
	}
	return true
}

// answer reports whether the call was still waiting.
func (c *Client) answer(call uint64, a answer) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	waiter := c.calls[call]
	if waiter != nil {
		delete(c.calls, call)
		waiter <- a
	}
	return waiter != nil
}

// failCalls fails the calls that a dead keeper will never answer, and makes new ones wait.
func (c *Client) failCalls() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.linked = make(chan struct{})
	for call, waiter := range c.calls {
		delete(c.calls, call)
		waiter <- answer{err: errKeeperGone}
	}
}

// Start implements Starter. It tries again if the keeper dies meanwhile, which hangs up any
// shell that it had started but not yet handed over.
func (c *Client) Start(command Command) (*Shell, error) {
	if !fdlimit.Terminal.HasRoom() {
		return nil, fdlimit.Refusal()
	}
	for range startTries {
		if a := c.call(message{Kind: kindStart, ID: command.ID, Command: command.program()}); !errors.Is(a.err, errKeeperGone) {
			return a.shell, a.err
		}
	}
	return nil, fault.New(fault.Internal, "cannot start a shell: %v", errKeeperGone).WithHint("Run 'berth doctor'.")
}

// call asks one keeper. It fails with errKeeperGone only once that one's link has ended, so that the
// next call goes to another.
func (c *Client) call(m message) answer {
	waiter := make(chan answer, 1)
	l, err := c.enlist(&m, waiter)
	if err != nil {
		return answer{err: err}
	}
	defer c.continueIfSlow()()
	var giveUp <-chan time.Time
	if err = l.send(m); fault.Is(err, fault.Limit) {
		c.answer(m.Call, answer{err: err})
	} else if err != nil {
		giveUp = time.After(timelimit.Of(answerTimeout / startTries)) // in case the keeper lives
	}
	select {
	case a := <-waiter:
		return a
	case <-giveUp:
		c.answer(m.Call, answer{err: errKeeperGone})
	case <-c.closing:
		c.answer(m.Call, answer{err: errClosing})
	}
	return <-waiter
}

// enlist waits for a usable link and numbers the call in one step, so that the link's end fails it.
func (c *Client) enlist(m *message, waiter chan answer) (*link, error) {
	giveUp := time.After(timelimit.Of(answerTimeout / startTries))
	for {
		c.mu.Lock()
		l, linked := c.link, c.linked
		select {
		case <-linked:
			c.last++
			m.Call, c.calls[c.last] = c.last, waiter
			c.mu.Unlock()
			return l, nil
		default:
			c.mu.Unlock()
		}
		select {
		case <-linked:
		case <-c.closing:
			return nil, errClosing
		case <-giveUp:
			return nil, errKeeperGone
		}
	}
}

// continueIfSlow wakes a keeper that was stopped by a signal, for as long as it is waited for.
func (c *Client) continueIfSlow() (stop func()) {
	done := make(chan struct{})
	timer := time.AfterFunc(timelimit.Of(continueAfter), func() {
		for {
			_ = syscall.Kill(c.PID(), syscall.SIGCONT)
			select {
			case <-done:
				return
			case <-time.After(continueAfter):
			}
		}
	})
	return func() {
		timer.Stop()
		close(done)
	}
}

// RestartOnCrash has the keeper bring back this server if it dies: Options.Binary is started
// with those arguments and variables, the files from descriptor 3 on, and after them its link.
// The files must stay open until the next RestartOnCrash or Quit.
func (c *Client) RestartOnCrash(args, env []string, files []int) {
	c.stateOrder.Lock()
	defer c.stateOrder.Unlock()
	c.restart = Command{Path: c.options.Binary.Installed, Args: args, Env: env}.program()
	c.restartFiles = append([]int{c.options.Binary.fd}, files...)
	c.sendRestartPlan(c.current())
}

// sendRestartPlan is called with stateOrder held. If the keeper is dead, the next one is told.
func (c *Client) sendRestartPlan(l *link) {
	if c.restart != nil {
		defer c.continueIfSlow()()
		_ = l.send(message{Kind: kindRestartPlan, Restart: c.restart}, c.restartFiles...)
	}
}

func (c *Client) current() *link {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.link
}

// PID returns the keeper's process id.
func (c *Client) PID() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.pid
}

// StopStarting fails every Start, those under way included, so that a stopping server waits for none.
func (c *Client) StopStarting() { c.markClosing() }

// Quit ends the keeper, and returns once it has let go of everything.
func (c *Client) Quit() {
	c.StopStarting()
	defer c.continueIfSlow()()
	defer time.AfterFunc(quitTimeout, func() { _ = syscall.Kill(c.PID(), syscall.SIGKILL) }).Stop()
	c.stateOrder.Lock()
	c.restart = nil
	c.stateOrder.Unlock()
	// A keeper that was being started meanwhile has to be told as well.
	for deadline := time.Now().Add(answerTimeout); time.Now().Before(deadline); {
		_ = c.current().send(message{Kind: kindQuit})
		select {
		case <-c.gone:
			return
		case <-time.After(50 * time.Millisecond):
		}
	}
}
