package terminals

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"berth/cache"
	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/proc"
	"berth/internal/remote"
	"berth/internal/shell"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// A recovery is a new manager's reading of what an earlier one left.
type recovery struct {
	*Manager
	// handover is empty unless the earlier manager was paused for an upgrade.
	handover handover
	// loading names the screen that earlier servers died loading, if any.
	loading screenLoad
	notices []string
}

func (r *recovery) notice(format string, args ...any) {
	r.notices = append(r.notices, fmt.Sprintf(format, args...))
}

// exact reports whether an upgrade brought the terminal here, with nothing lost.
func (r *recovery) exact(t *Terminal) bool {
	_, handed := r.handover.Terminals[t.id]
	return handed && t.process.Shell().Started()
}

func (r *recovery) later(step func()) {
	r.state.Change(func(s *managerState) { s.onResume = append(s.onResume, step) })
}

// Recover takes over the terminals and runs of an earlier manager, and returns what a person should
// be told. A terminal whose shell is not among shells starts a new one when it is first used.
// paused is what the earlier manager's Pause returned, or nil. State of a later release is an error.
// Call it once, before anything else. It emits no events, and leaves the manager paused.
func (m *Manager) Recover(shells []*keeper.Shell, paused []byte) (notices []string, err error) {
	m.setGate(gateShut)
	r := &recovery{Manager: m, notices: slices.Clone(m.records.Notices())}
	for _, counter := range []*store.Counter{m.terminalIDs, m.runIDs} {
		if err := counter.Damage(); err != nil {
			r.notice("%v", err)
		}
	}
	if paused != nil {
		if r.handover, err = decodeHandover(paused); err != nil {
			return nil, err
		}
		m.records.TakeOver(r.handover.Outputs)
	}
	r.loading, _ = store.Load[screenLoad](m.screenLoadPath(), formatVersion) // there is seldom one
	defer os.Remove(m.screenLoadPath())
	alive := map[ID]*keeper.Shell{}
	for _, s := range shells {
		alive[ID(s.ID)] = s
		m.terminalIDs.Skip(s.ID)
	}
	files, _ := os.ReadDir(m.terminalsDir()) // a first server has none
	for _, file := range files {
		name, isRecord := strings.CutSuffix(file.Name(), ".json")
		if id, err := ParseID(name); isRecord && err == nil {
			m.terminalIDs.Skip(uint64(id))
			if err := r.terminal(id, alive[id], len(shells) > 0); err != nil {
				return nil, err
			}
		}
	}
	for id, s := range alive {
		if _, err := m.Get(id); err != nil {
			r.stray(s)
		}
	}
	for _, past := range m.records.List() {
		if t, _ := m.Get(ID(past.Terminal)); t != nil && !r.exact(t) && t.queue.Get().attempt == nil && !past.Started.IsZero() {
			t.queue.Change(func(q *queueState) { q.lastRun = RunID(past.ID) })
		}
		if _, reading := r.handover.Runs[RunID(past.ID)]; reading || !past.State.Finished() {
			r.run(past)
		}
	}
	r.later(m.clearLeftovers)
	for _, t := range m.List() {
		r.later(func() { t.resume(r.exact(t)) })
	}
	return r.notices, nil
}

// terminal brings one terminal back. Of two that claim a key, the newer has it.
func (r *recovery) terminal(id ID, alive *keeper.Shell, othersLive bool) error {
	saved, err := store.Load[savedTerminal](r.recordPath(id), formatVersion)
	_, screenErr := os.Stat(r.screenPath(id))
	switch {
	case errors.Is(err, store.ErrNewer):
		return err
	case errors.Is(err, store.ErrDamaged) && alive == nil && screenErr == nil:
		r.notice("terminal %s has its scrollback, but lost its directory and environment: %v", id, err)
		saved = savedTerminal{Dir: store.Text(firstDir(os.Getenv("HOME"))), ByPerson: true}
	case err != nil:
		r.notice("terminal %s could not be restored: %v", id, err)
		return nil
	case saved.Killed && alive == nil && othersLive:
		r.later(func() { r.removeFiles(id) })
		return nil
	}
	if _, installed := findProgram(string(saved.Shell), nil); alive == nil && !installed {
		// A shell that cannot start would take the tab and its scrollback with it.
		program, _ := chooseShell(r.settings(), Spec{Env: saved.Env, Vars: os.Environ()}, false)
		saved.Shell = store.Text(program.path)
	}
	t := r.revive(id, saved, alive)
	if rival, owned := r.owners.Owner(t.spec.key()); saved.Owner && (!owned || rival.id < id) {
		init := t.awaitReady
		if alive == nil {
			init = func(context.Context) error { return nil } // so that the sweep may claim it unused
		}
		if lease, err := r.owners.Renew(t.spec.key(), func() (*Terminal, cache.Init) { return t, init }); err == nil {
			lease.Release()
		}
	}
	return nil
}

func (r *recovery) revive(id ID, saved savedTerminal, alive *keeper.Shell) *Terminal {
	spec := Spec{
		Env: saved.Env, EnvChosen: saved.EnvChosen, Dir: string(saved.Dir), Name: string(saved.Name), ByPerson: saved.ByPerson, Keep: saved.Kept,
		Size: vt.Size{Cols: saved.Cols, Rows: saved.Rows},
	}
	program := shellProgram{path: string(saved.Shell), kind: shell.KindOf(string(saved.Shell))}
	if spec.Env.Far != nil {
		program.kind = shell.Posix
	}
	t := r.newTerminal(id, spec, program)
	saved.Killed = false
	t.spec.Vars, t.saver.written = r.varsOf(id, saved, alive), saved
	if t.restoreTask(saved, r.handover.Terminals[id], alive); alive != nil {
		t.adopt(alive, saved.savedShell)
	}
	r.screen(t)
	r.add(t)
	return t
}

// stray keeps a live shell whose record is lost, as a tab that takes no runs.
func (r *recovery) stray(s *keeper.Shell) {
	dir, err := proc.Cwd(s.PID)
	if err != nil {
		r.later(func() {
			r.working.Go(func() {
				proc.EndTree(s.PID, r.graces.hangUp)
				_ = s.Pty.Close()
				s.Release()
			})
		})
		return
	}
	saved := savedTerminal{Dir: store.Text(dir), ByPerson: true, Cols: defaultSize.Cols, Rows: defaultSize.Rows, savedShell: savedShell{Ready: true}}
	t := r.revive(ID(s.ID), saved, s)
	r.notice("terminal %s lives on without its record: it has no key and takes no runs", t.id)
}

func (t *Terminal) adopt(alive *keeper.Shell, saved savedShell) {
	t.process.Nonce = saved.Nonce
	t.setShell(alive, saved.PID)
	t.process.Limits.Set(saved.Limits)
	t.followed.Set(followedVars{values: store.Strings(saved.Followed)})
	phase, position := lifecycle.Starting, prompt.Booting
	if saved.Ready {
		phase, position = lifecycle.Ready, prompt.AtPrompt
	}
	if saved.InUse {
		position = prompt.InUse
	}
	t.life.Move(lifecycle.Created, phase)
	t.prompt.Change(func(s *prompt.State) {
		// Nothing is known of what was typed since, so the next run looks carefully.
		s.Kind, s.Position, s.Residents, s.Input = saved.Kind, position, saved.Residents, prompt.Touched
	})
}

// resume starts a recovered terminal's goroutines.
func (t *Terminal) resume(exact bool) {
	defer func() { go t.drive() }()
	var cursor vt.Cursor
	t.screen.Change(func(e vt.Emulator) { cursor = e.Cursor() }) // the disk may be behind a hand-over
	if t.noteLostProgram(); !t.process.Shell().Started() {
		return
	}
	a, ready, inUse := t.queue.Get().attempt, t.started(), t.prompt.State().Position == prompt.InUse
	// The shell's first marks may be among the bytes that died with the earlier server.
	switch unsure := !exact && !ready && !t.usage.Get().byPerson; {
	case unsure && t.wasRestored(): // its scrollback must not go with the shell
		t.life.Move(lifecycle.Starting, lifecycle.Resetting)
	case unsure:
		t.end(lifecycle.Replaced, fault.New(fault.Closed, "the server was restarted while terminal %s was starting", t.id))
	case ready && t.isFar(): // otherwise the driver connects
		if far, err := remote.Reconnect(t.privateDir()); err != nil {
			t.end(lifecycle.Replaced, fault.From(err))
		} else {
			t.reach(far)
		}
	}
	if a != nil {
		t.assess(a)
	}
	t.connect()
	if blank := cursor.X == 0 && cursor.Y == 0; !exact && (a != nil || inUse || !t.runnable() || blank) {
		t.redraw()
	} else {
		t.process.Resize(t.screen.Size) // the earlier server may have ended during a redraw
	}
}
