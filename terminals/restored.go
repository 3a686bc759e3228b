package terminals

import (
	"strings"
	"time"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

// restored is what a terminal from before a reboot needs until its new shell is ready.
type restored struct {
	// cwd is where the old shell was, and command what it was running.
	cwd, command string
	// untold says that the screen has yet to show that. It is the launch's.
	untold bool
}

// settleTime is how long the new shell of a restored terminal must live to count as started, if
// berth has no integration that would tell.
const settleTime = time.Second

// wasRestored reports whether the terminal's shell takes the place of one from before a reboot.
func (t *Terminal) wasRestored() bool { return t.task.Get().restored != nil }

// restoring returns what the old shell left, until the new one has shown its prompt. Otherwise it is nil.
func (t *Terminal) restoring() *restored {
	if t.life.Phase() >= lifecycle.Prompted {
		return nil
	}
	return t.task.Get().restored
}

func (t *Terminal) startIfDormant(vars []string) {
	if t.life.Phase() == lifecycle.Dormant {
		t.task.Change(func(k *task) {
			if t.life.Move(lifecycle.Dormant, lifecycle.Starting) {
				k.vars = vars
				t.wake()
			}
		})
	}
}

// prepareRestored readies a restored terminal for a new shell, and returns where that starts.
func (t *Terminal) prepareRestored(old *restored, vars []string) (dir string) {
	t.followed.Set(followedVars{values: followedIn(vars)})
	if old.untold {
		old.untold = false
		note := "berth: restored in a new shell"
		if old.command != "" {
			note += "; this was running, and has not been started again: " + screen.Shown(old.command)
		}
		t.screen.Remark(note)
	}
	return firstDir(old.cwd, t.spec.Dir, envvar.Get(vars, "HOME"))
}

// promptIfSettled returns when it next needs to be called, or zero.
func (d *driver) promptIfSettled(now time.Time) time.Time {
	if d.runnable() || d.process.Shell().Machine == nil {
		return time.Time{}
	}
	due := now
	if d.wasRestored() {
		due = d.prompt.State().Since.Add(settleTime)
	}
	if !now.Before(due) {
		d.life.Move(lifecycle.Starting, lifecycle.Prompted)
	}
	return due
}

// offer types the old command, if it can wait at the prompt for Enter.
func (t *Terminal) offer(command string) {
	const maxOffer = 1000 // a tty in canonical mode takes no longer line
	// A program would send its own line after the offer, and so run both.
	if p := t.prompt.State(); (t.usage.Get().byPerson || t.screen.Watched()) && p.Input == prompt.Untouched && p.Kind != shell.Other &&
		len(command) <= maxOffer && plain.Printable(command) == command {
		t.typeIn([]byte(strings.TrimSpace(command)), false)
	}
}

// giveUpStart closes a terminal whose shell did not start. A restored one becomes dormant again, since
// closing it would cost its scrollback. It gives up its key, so that the failure is not cached.
func (d *driver) giveUpStart(cause *fault.Error) {
	if d.task.Get().respawned {
		d.failRespawn(cause)
		return
	}
	if !d.wasRestored() || !d.life.Move(lifecycle.Starting, lifecycle.Resetting) {
		d.giveKeyBack() // first, so that a caller who learns of the failure finds that owner
		d.end(lifecycle.Failed, cause)
		return
	}
	d.manager.owners.Evict(d.spec.key(), d.Terminal, cause)
	d.reset(failed(cause))
	var queued []*Run
	d.queue.Change(func(q *queueState) { // in one step, so that a run that comes later starts the shell again
		queued, q.waiting = q.waiting, nil
		d.life.MoveBecause(lifecycle.Resetting, lifecycle.Dormant, cause)
	})
	d.screen.Remark("berth: " + plain.Printable(cause.Message) + "\r\nPress Enter for another try at a shell.")
	d.save()
	d.emit(Event{Kind: Changed})
	for _, r := range queued {
		r.finish(r.settle(failed(cause)))
	}
}
