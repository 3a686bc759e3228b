package terminals

import (
	"cmp"
	"context"
	"slices"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
)

// awaitStart returns the failure of a start, if that comes before the terminal closes.
func (t *Terminal) awaitStart(ctx, start context.Context) error {
	select {
	case <-start.Done():
	case <-t.ctx.Done():
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if cause, failed := context.Cause(start).(*fault.Error); failed { //nolint:errorlint // it is the very cause that was given
		return cause
	}
	return nil
}

// awaitReady is the terminal's initialization, as the cache sees it.
func (t *Terminal) awaitReady(ctx context.Context) error {
	err := t.awaitStart(ctx, t.life.Start())
	if cause := t.life.Ending().Cause; cause != nil {
		return cause // how it ended counts, and not how it once started
	}
	return err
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

// awaitEvents asks done now and after each of a terminal's events of those kinds, until it says yes.
func (m *Manager) awaitEvents(ctx context.Context, id ID, kinds []EventKind, done func() bool) error {
	var events locked.Value[struct{}]
	defer m.Observe(func(e Event) {
		if e.Terminal != nil && e.Terminal.id == id && slices.Contains(kinds, e.Kind) {
			events.Set(struct{}{})
		}
	})()
	for next := events.Changed(); !done(); next = events.Changed() {
		select {
		case <-next:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

// AwaitProcess returns the id of the terminal's process once it has been started, or 0 if it has
// ended already. The error says why it could not be started.
func (t *Terminal) AwaitProcess(ctx context.Context) (pid int, err error) {
	gaveUp := t.manager.awaitEvents(ctx, t.id, []EventKind{Changed, Closing}, func() bool {
		sh, phase := t.process.Shell(), t.life.Phase()
		if sh.Started() {
			pid = sh.PID
		} else if phase >= lifecycle.Closing {
			err = t.life.Ending().Cause
		}
		return pid != 0 || err != nil || phase == lifecycle.Exited
	})
	return pid, cmp.Or(gaveUp, err)
}

// AwaitExit returns the exit code of a terminal's program, which may have ended a moment ago.
// It is an error if the terminal is closed first.
func (m *Manager) AwaitExit(ctx context.Context, id ID) (code int, err error) {
	var status *keeper.Status
	err = m.awaitEvents(ctx, id, []EventKind{ProcessExited, Closing}, func() bool {
		t, gone := m.Get(id)
		if status = m.pastExit(id); status == nil && gone == nil {
			status = t.task.Get().exit
		}
		return status != nil || gone != nil
	})
	switch {
	case err != nil:
		return 0, err
	case status == nil:
		return 0, fault.New(fault.Closed, "terminal %s was closed before its program ended", id)
	case !status.Known:
		return 0, fault.New(fault.Lost, "the exit code of the program in terminal %s is not known", id)
	}
	return status.Code, nil
}
