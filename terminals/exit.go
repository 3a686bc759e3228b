package terminals

import (
	"cmp"
	"slices"
	"strconv"
	"syscall"

	"berth/internal/fault"
	"berth/internal/keeper"
	"berth/internal/plain"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
)

// processExited deals with a shell or program that has ended by itself.
func (d *driver) processExited(status keeper.Status) {
	k := d.task.Get()
	if !k.program && !k.respawned && d.life.Phase() < lifecycle.Prompted && (k.restored != nil || !k.staysAfter(status)) {
		d.shellExited(status)
		return
	}
	if d.task.Change(func(k *task) { k.exit = &status }); d.life.Phase() == lifecycle.Prompted {
		d.becomeReady()
	}
	name := k.name()
	if isShellLine(k.argv) {
		name = cmp.Or(plain.Printable(d.spec.Name), name)
	}
	what := cmp.Or(name, "the shell") + " " + howItEnded(status)
	switch {
	case k.staysAfter(status):
		d.save() // before the keeper forgets the status
		d.stayExited(what, nil)
	case k.program:
		d.manager.rememberExit(d.id, status)
		reason := lifecycle.Replaced
		if wasKilled(status, "") {
			reason = lifecycle.Killed
		}
		d.end(reason, fault.New(fault.Closed, "%s in terminal %s", what, d.id))
	default:
		d.manager.rememberExit(d.id, status)
		d.shellExited(status)
	}
}

// shellExited explains a shell that has ended by itself.
func (d *driver) shellExited(status keeper.Status) {
	if d.life.Phase() < lifecycle.Prompted {
		d.process.Shell().Drain() // its last line and its last mark tell how far it came
	}
	switch {
	case d.life.Phase() >= lifecycle.Prompted:
		reason := lifecycle.Replaced
		if d.exit = &status; wasKilled(status, d.prompt.State().Kind.Language()) {
			reason = lifecycle.Killed
		}
		d.end(reason, fault.New(fault.Closed, "the shell of terminal %s %s", d.id, howItEnded(status)))
	case d.isFar():
		d.giveUpStart(fault.New(fault.BadEnvironment, "cannot reach %s%s", plain.Printable(d.spec.Env.ID), d.screen.QuoteLastLine()))
	default:
		d.giveUpStart(fault.New(fault.BadShell, "%s %s before its first prompt%s", plain.Printable(d.program.path), howItEnded(status), d.screen.QuoteLastLine()))
	}
}

func howItEnded(status keeper.Status) string {
	switch {
	case !status.Known:
		return "ended"
	case status.Signal != 0:
		return "was ended by a signal (" + status.Signal.String() + ")"
	}
	return "exited with code " + strconv.Itoa(status.Code)
}

// wasKilled reports whether a shell may have been ended from outside. Some exit on a hang-up.
func wasKilled(status keeper.Status, kind shell.Kind) bool {
	hungUp := status.Code == 128+int(syscall.SIGHUP) || kind == shell.Zsh && status.Code == int(syscall.SIGHUP)
	return !status.Known || status.Signal != 0 || hungUp || status.Code == 128+int(syscall.SIGTERM)
}

// stayExited says on the screen what has happened. Those who wait for a start get failure, if there is one.
func (d *driver) stayExited(what string, failure *fault.Error) {
	if !d.stopTask(lost("%s during the run", what)) {
		return
	}
	d.manager.owners.Evict(d.spec.key(), d.Terminal, cmp.Or(failure, fault.New(fault.Closed, "%s in terminal %s", what, d.id)))
	d.screen.Remark("berth: " + what)
	d.life.MoveBecause(lifecycle.Resetting, lifecycle.Exited, failure)
	d.noteExit(what)
	d.saveScreen()
	d.emit(Event{Kind: ProcessExited})
	d.emit(Event{Kind: Changed})
}

// noteLostProgram tells, once, of a program that went down with the machine or the keeper.
func (t *Terminal) noteLostProgram() {
	if k := t.task.Get(); t.life.Phase() == lifecycle.Exited && k.exit == nil {
		t.task.Change(func(k *task) { k.exit = &keeper.Status{} })
		t.screen.Remark("berth: " + cmp.Or(k.name(), "a program") + " was running here, and waits for respawn")
	}
}

// keptExits is far more than the programs that can end between a caller's two requests.
const keptExits = 256

type pastExit struct {
	id     ID
	status keeper.Status
}

func (m *Manager) rememberExit(id ID, status keeper.Status) {
	m.state.Change(func(s *managerState) {
		s.exits = append(slices.Clip(s.exits[max(len(s.exits)-keptExits, 0):]), pastExit{id, status})
	})
}

func (m *Manager) pastExit(id ID) *keeper.Status {
	exits := m.state.Get().exits
	if i := slices.IndexFunc(exits, func(past pastExit) bool { return past.id == id }); i >= 0 {
		return &exits[i].status
	}
	return nil
}
