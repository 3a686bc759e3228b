package terminals

import (
	"context"

	"berth/internal/proc"
	"berth/terminals/internal/lifecycle"
)

// This file has what lets a program outside a terminal follow it byte by byte and process by process.

// Extras are what a process gets besides its caller's variables.
type Extras struct {
	// Vars are NAME=value entries, and Path lists folders to put first in PATH.
	Vars, Path []string
}

func (m *Manager) extrasFor(id ID, own []string) Extras {
	if m.options.Extras == nil {
		return Extras{}
	}
	return m.options.Extras(id, own)
}

// Tap calls f with all that any terminal's programs write, without berth's marks, until cancel is
// called. f must neither block nor keep the bytes.
func (m *Manager) Tap(f func(id ID, output []byte)) (cancel func()) { return m.taps.Add(f) }

// AwaitProcess returns the id of the terminal's process once it has been started, or 0 if it has
// ended already. The error says why it could not be started.
func (t *Terminal) AwaitProcess(ctx context.Context) (pid int, err error) {
	changed := make(chan struct{}, 1)
	defer t.manager.Observe(func(e Event) {
		if e.Terminal == t {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	})()
	for {
		switch sh, phase := t.process.Shell(), t.life.Phase(); {
		case sh.Started():
			return sh.PID, nil
		case phase >= lifecycle.Closing:
			return 0, t.life.Ending().Cause
		case phase == lifecycle.Exited:
			return 0, nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return 0, context.Cause(ctx)
		}
	}
}

// AwaitPrompt returns once the terminal's start is over, with the reason if that has failed. A
// terminal that has ended otherwise, as one with a short program does, has not failed.
func (t *Terminal) AwaitPrompt(ctx context.Context) error {
	err := t.awaitStart(ctx, t.life.Start())
	if cause := t.endEvent(Closing).Err; cause != nil {
		return cause
	}
	return err
}

// TTY returns the path of the terminal's device, or "" while it has none.
func (t *Terminal) TTY() string {
	if sh := t.process.Shell(); sh.Started() {
		return proc.PeerName(sh.Pty)
	}
	return ""
}

// ResetScreen gives the terminal a blank screen in its initial modes. What it showed goes into the scrollback.
func (t *Terminal) ResetScreen() { t.step(t.screen.StartAfresh) }
