package terminals

import (
	"time"

	"berth/internal/plain"
	"berth/internal/record"
	"berth/internal/shell"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
)

// Internal runs are lines that berth runs for itself. They have no id and no record, and go first.
const (
	activationLine = "berth_activate"
	// syncLine does nothing, but like every run it carries the variables that the shell is to follow.
	syncLine = ":"
)

func (r *Run) internal() bool { return r.id == 0 }

func (t *Terminal) queueInternal(line string, vars []string) {
	r := t.manager.newRun(record.Run{}, Request{Spec: Spec{Vars: vars}, Line: line})
	t.queue.Change(func(q *queueState) { q.add(r) })
}

// typedFor is what the tab shows for an attempt.
func (t *Terminal) typedFor(a *attempt, kind shell.Kind) string {
	switch {
	case !a.run.internal():
		return a.script.Typed(kind)
	case a.script.Line == activationLine:
		return activationLine + " # " + plain.Printable(t.spec.Env.ID)
	}
	return ""
}

func (t *Terminal) finishInternal(result outcome) {
	t.deliveredVars(t.followed.Get().pending) // another try would fail the same way
	if result.State != record.Failed || !t.failStart(result.Cause) {
		t.life.Move(lifecycle.Starting, lifecycle.Prompted)
	}
	t.wake()
}

// catchUp has a free shell put back a half-typed line, and take up changed variables.
func (d *driver) catchUp(v prompt.Verdict) {
	p, exports := d.prompt.State(), d.followed.Get().pending
	if p.Kind.BindsKey() && len(exports) > 0 {
		d.files = []string{shell.SyncFile}
		d.manager.saved(d.process.Shell().WriteFile(shell.SyncFile, shell.SyncScript(p.Kind, exports)))
	}
	d.keyboard.Hold()
	defer d.keyboard.Release()
	switch {
	case p.Kind.BindsKey():
		if d.prompt.ChangeIf(v, func(s *prompt.State) { s.PressedAt, s.MergeAt, s.PutBack = time.Now(), time.Time{}, "" }) {
			d.deliveredVars(exports)
			d.keyboard.Write(shell.Key)
		}
	case p.PutBack == "":
		d.queueInternal(syncLine, d.spec.Vars)
	case d.prompt.ChangeIf(v, func(s *prompt.State) { s.PutBack, s.Input = "", prompt.Edited }):
		d.keyboard.Write(p.PutBack)
	}
}
