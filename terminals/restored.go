package terminals

import (
	"os"
	"strings"
	"time"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/locked"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
)

// restored is what a terminal from before a reboot needs until its new shell is ready.
type restored struct {
	// cwd is where the old shell was, and command what it was running.
	cwd, command string
	// note is what the screen is told at the next start, if anything. It is the launch's.
	note string
	// vars are the variables of whoever used the terminal first.
	vars locked.Value[[]string]
}

// settleTime is how long the new shell of a restored terminal must live to count as started, if
// berth has no integration that would tell.
const settleTime = time.Second

// wasRestored reports whether the terminal's shell takes the place of one from before a reboot.
func (t *Terminal) wasRestored() bool { return t.restored != nil && !t.task.Get().respawned }

func (t *Terminal) restoring() bool { return t.wasRestored() && t.life.Phase() < lifecycle.Prompted }

func (t *Terminal) startIfDormant(vars []string) {
	if t.restored != nil {
		t.restored.vars.Change(func(first *[]string) {
			if t.life.Move(lifecycle.Dormant, lifecycle.Starting) {
				*first = vars
				t.wake()
			}
		})
	}
}

// launchVars returns the variables of whoever caused the shell to be started.
func (t *Terminal) launchVars() []string {
	own := t.spec.Vars
	if k := t.task.Get(); k.vars != nil {
		return k.vars
	}
	choices := [][]string{own, t.manager.state.Get().clientVars}
	if t.restored != nil {
		choices = [][]string{t.restored.vars.Get(), choices[1], own}
	} else if t.life.Phase() != lifecycle.Exited {
		return own
	}
	for _, vars := range choices {
		if len(vars) > 0 {
			return vars
		}
	}
	return os.Environ() // those of the caller who started this server
}

// prepareRestored readies a restored terminal for a new shell, and returns where that starts.
func (t *Terminal) prepareRestored(vars []string) (dir string) {
	t.followed.Set(followedVars{values: followedIn(vars)})
	if note := t.restored.note; note != "" {
		t.restored.note = ""
		t.screen.Remark(note)
	}
	return firstDir(t.restored.cwd, t.spec.Dir, envvar.Get(vars, "HOME"))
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
	if d.restored == nil || !d.life.Move(lifecycle.Starting, lifecycle.Resetting) {
		d.giveKeyBack() // first, so that a caller who learns of the failure finds that owner
		d.end(lifecycle.Failed, cause)
		return
	}
	d.manager.owners.Evict(d.spec.key(), d.Terminal, cause)
	d.dropShell()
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

// dropShell ends a shell that is not yet ready, and leaves the terminal as it was before that started.
func (d *driver) dropShell() {
	if d.abortLaunch != nil {
		d.abortLaunch()
	}
	d.background.Wait()
	d.endProcesses()
	d.keyboard.Disconnect()
	// A failure of the aborted launch is of no interest, and only an internal run can have been attempted.
	d.abortLaunch, d.launchFailed, d.files = nil, make(chan *fault.Error, 1), nil
	d.queue.Change(func(q *queueState) { q.attempt = nil })
	d.removeShell()
	d.process.Set(process.Shell{})
	d.prompt.Set(prompt.State{})
}
