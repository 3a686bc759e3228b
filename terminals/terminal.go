package terminals

import (
	"cmp"
	"context"
	"crypto/rand"
	"path/filepath"
	"sync"
	"time"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/machine"
	"berth/internal/plain"
	"berth/internal/proc"
	"berth/internal/shell"
	"berth/internal/vt"
)

// Terminal is one shell on one pty, with its screen and its queue of runs. It is safe for concurrent use.
type Terminal struct {
	manager *Manager
	id      ID
	spec    Spec
	program shellProgram
	nonce   string

	// Each of these is closed once: when others may use the terminal, when its shell is ready for
	// runs, and when all its processes are gone.
	published, ready, closed chan struct{}
	// life ends when the terminal has begun to close.
	life    context.Context
	endLife context.CancelFunc
	// woken tells the driver to look again.
	woken    chan struct{}
	keyboard keyboard
	watchers callbacks[func()]
	// admission keeps runs in arrival order while they are recorded and queued.
	admission sync.Mutex
	// saving orders the writes and the removal of the terminal's files.
	saving sync.Mutex
	// last is the record as it was written last, and synced as it last reached the disk. saving guards them.
	last, synced savedTerminal
	// handedOver says that an upgrade brought the terminal here, with nothing lost; screenIsNewer, that
	// its saved screen is in a later format and must be left alone. Only Recover sets them.
	handedOver, screenIsNewer bool

	mu     sync.Mutex
	screen vt.Emulator
	outer  vt.Outer
	// signals are the screen's events that have yet to be passed on, outside the lock.
	signals []vt.Event
	link    *link // nil until the shell has started
	prompt  prompt
	queue   []*Run
	active  *attempt
	// lastRun and lastExit are what the tab shows.
	lastRun  RunID
	lastExit *int
	heard    *transcript
	agent    followed
	usage    usage
	saver    saver
	// restored is set while a terminal from before a reboot has no shell or is starting one.
	restored *restored
	// startOver says that its driver is about to replace a shell that an earlier server was starting.
	startOver bool
	// ending is why the terminal is closing. It is set once, and after that no run is queued.
	ending *ending
}

// A link is the way to a started shell. Its fields never change.
type link struct {
	*keeper.Shell
	// machine is nil while the far side of a remote terminal has yet to answer.
	machine machine.Machine
	scanner *shell.Scanner // the reader's
	// drained is closed when the reader has ended.
	drained chan struct{}
}

// newTerminal only allocates, since it may run under the cache's lock.
func (m *Manager) newTerminal(id ID, spec Spec, program shellProgram) *Terminal {
	life, endLife := context.WithCancel(context.Background())
	return &Terminal{
		manager: m, id: id, spec: spec, program: program, nonce: newToken(),
		published: make(chan struct{}), ready: make(chan struct{}), closed: make(chan struct{}),
		life: life, endLife: endLife, woken: make(chan struct{}, 1),
		keyboard: keyboard{gate: m.gate},
		agent:    followed{values: followedIn(spec.Vars)},
		usage:    usage{last: time.Now(), byPerson: spec.ByPerson},
	}
}

// newToken returns 80 random bits.
func newToken() string { return rand.Text()[:16] }

// ID returns the terminal's id.
func (t *Terminal) ID() ID { return t.id }

// Spec returns what the terminal was made from.
func (t *Terminal) Spec() Spec { return t.spec }

// Closed returns a channel that is closed when every process of the terminal is gone.
func (t *Terminal) Closed() <-chan struct{} { return t.closed }

func (t *Terminal) runnable() bool { return t.program.kind != shell.Other }
func (t *Terminal) isFar() bool    { return t.spec.Env.Far != nil }

func (t *Terminal) wake() {
	select {
	case t.woken <- struct{}{}:
	default:
	}
}

// awaitReady is the terminal's initialization, as the cache sees it.
func (t *Terminal) awaitReady(ctx context.Context) error {
	start, ready := &try{}, t.ready
	t.mu.Lock()
	if t.ending != nil {
		ready = nil // how it ended counts, and not how it once started
	} else if t.restored != nil {
		start = cmp.Or(t.restored.try, start)
	}
	t.mu.Unlock()
	select {
	case <-start.failed:
		return start.cause
	case <-ready:
		return nil
	case <-t.life.Done():
		return t.ending.cause
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t *Terminal) notReady(waited time.Duration) *fault.Error {
	return fault.New(fault.NotReady, "terminal %s has shown no prompt after %s; a start-up file may be waiting for an answer", t.id, waited).
		WithHint("Run 'berth attach %s' to see it.", t.id)
}

// handOut notes that a request has been given this existing terminal.
func (t *Terminal) handOut(spec Spec) {
	t.mu.Lock()
	t.usage.last = time.Now()
	t.usage.byPerson = t.usage.byPerson || spec.ByPerson
	t.rouse(spec.Vars)
	t.mu.Unlock()
	if spec.Size != (vt.Size{}) && len(t.watchers.list()) == 0 {
		t.Resize(spec.Size)
	}
}

// State is what a terminal is doing.
type State uint8

// The states.
const (
	Starting State = iota
	Idle
	// Running means that it has a run.
	Running
	// Busy means that something other than a run holds the shell.
	Busy
)

func (s State) String() string { return [...]string{"starting", "idle", "running", "busy"}[s] }

// Info is a terminal at one moment.
type Info struct {
	ID ID
	Key
	EnvLabel string
	Owner    bool
	State    State
	// PID is that of the shell, or of the program that reaches another machine. It is 0 until there is one.
	PID int
	// Title is a short name: the key's name, or else its folder's. ProgramTitle is what a program set.
	Title, ProgramTitle string
	// Program names what a person runs in a busy terminal on this machine, within seconds of its output.
	Program string
	// Waiting says that the active run waits for input.
	Waiting bool
	// Run is the active run, or else the last.
	Run RunID
	// LastExit is the last run's exit code, until a person runs something else.
	LastExit *int
	Queued   int
}

// Info describes the terminal.
func (t *Terminal) Info() Info {
	info := Info{ID: t.id, Key: t.spec.key(), EnvLabel: t.spec.Env.Label, Title: t.title()}
	owner, _ := t.manager.owners.Owner(info.Key)
	info.Owner = owner == t

	t.mu.Lock()
	info.ProgramTitle, info.Run, info.LastExit, info.Queued = t.screen.Title(), t.lastRun, t.lastExit, len(t.queue)
	switch {
	case t.restored != nil && !t.restored.roused:
		info.State = Idle
	case !isClosed(t.ready):
		info.State = Starting
	case t.active != nil && !t.active.run.errand:
		info.State, info.Waiting = Running, t.active.waiting
	case t.prompt.state == inUse:
		info.State, info.Program = Busy, t.prompt.program
	case len(t.queue) > 0:
		info.State = Running
	default:
		info.State = Idle
	}
	link := t.link
	t.mu.Unlock()

	if link != nil {
		info.PID = link.PID
		if !t.runnable() {
			if group, err := proc.Foreground(link.Pty); err == nil && group != link.PID {
				info.State = Busy
			}
		}
	}
	return info
}

func (t *Terminal) title() string {
	folder := filepath.Base(t.spec.Dir)
	if t.spec.Dir == "" {
		folder = t.spec.Env.Label
	}
	return plain.Printable(cmp.Or(shortName(t.spec.Name), folder))
}

// process returns the way to the shell and the shell's pid on its own machine, or nil if there is none yet.
func (t *Terminal) process() (*link, int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.link == nil || t.link.machine == nil {
		return nil, 0
	}
	if t.prompt.pid == 0 && t.isFar() {
		return nil, 0
	}
	return t.link, cmp.Or(t.prompt.pid, t.link.PID)
}

// Cwd returns the directory that the shell is in now, or the key's if that cannot be known.
func (t *Terminal) Cwd() string {
	if link, pid := t.process(); link != nil && !t.isFar() {
		if dir, err := proc.Cwd(pid); err == nil {
			return dir
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.restored != nil {
		return cmp.Or(t.restored.cwd, t.spec.Dir)
	}
	return t.spec.Dir
}
