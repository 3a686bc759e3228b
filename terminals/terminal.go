package terminals

import (
	"context"
	"crypto/rand"
	"time"

	"berth/internal/shell"
	"berth/terminals/internal/keyboard"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
	"berth/terminals/internal/transcript"
)

// Terminal is one shell on one pty, with its screen and its queue of runs. It is safe for concurrent use.
type Terminal struct {
	manager *Manager
	id      ID
	spec    Spec
	program shellProgram
	// formerOwner gets the key back if this terminal cannot start. It is zero for none.
	formerOwner ID

	life *lifecycle.Life
	wakeups

	task       locked.Value[task]
	process    process.Process
	screen     screen.Screen
	keyboard   keyboard.Keyboard
	prompt     prompt.Prompt
	queue      queue
	transcript transcript.Transcript
	saver      saver
	usage      locked.Value[usage]
	followed   locked.Value[followedVars]
	statuses   locked.Value[statuses]
	foreground locked.Value[foreground]
}

// newTerminal only allocates, since it may run under the cache's lock.
func (m *Manager) newTerminal(id ID, spec Spec, program shellProgram) *Terminal {
	t := &Terminal{
		manager: m, id: id, spec: spec, program: program,
		life: lifecycle.New(), wakeups: newWakeups(),
	}
	t.process.Nonce = newToken()
	t.followed.Set(followedVars{values: followedIn(spec.Vars)})
	t.task.Set(newTask(spec))
	t.usage.Set(usage{kept: spec.Keep})
	t.use(time.Now(), spec.ByPerson)
	t.keyboard.Step = t.step
	t.screen.Hooks = screen.Hooks{Options: t.screenOptions, Changed: t.saveSoon, Failed: func() {
		go m.options.Log.Error("the emulator failed and was reset", "terminal", id.String())
	}}
	return t
}

// newToken returns 80 random bits.
func newToken() string { return rand.Text()[:16] }

// ID returns the terminal's id.
func (t *Terminal) ID() ID { return t.id }

// Spec returns what the terminal was made from.
func (t *Terminal) Spec() Spec { return t.spec }

// Closed returns a channel that is closed when every process of the terminal is gone.
func (t *Terminal) Closed() <-chan struct{} { return t.closed }

func (t *Terminal) runnable() bool { return t.program.kind != shell.Other && !t.holdsProgram() }
func (t *Terminal) isFar() bool    { return t.spec.Env.Far != nil }

// wakeups are what a terminal's driver, and whoever waits for its end, sleep on.
type wakeups struct {
	// ctx ends once Closing has been announced, and closed is closed once Closed has.
	ctx    context.Context
	cancel context.CancelFunc
	closed chan struct{}
	// woken tells the driver to look again.
	woken chan struct{}
}

func newWakeups() wakeups {
	ctx, cancel := context.WithCancel(context.Background())
	return wakeups{ctx: ctx, cancel: cancel, closed: make(chan struct{}), woken: make(chan struct{}, 1)}
}

func (w *wakeups) wake() {
	select {
	case w.woken <- struct{}{}:
	default:
	}
}
