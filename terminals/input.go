package terminals

import (
	"bytes"
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/keyboard"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/transcript"
)

// Input passes on a person's keys, already encoded for the terminal's modes. It never blocks.
func (t *Terminal) Input(p []byte) { t.typeIn(p, true) }

// Report passes on what is not typing, such as a change of focus.
func (t *Terminal) Report(p []byte) { t.keyboard.Press(p) }

// Send types on a program's behalf. WaitText looks at the output from here on.
func (t *Terminal) Send(p []byte) (err error) {
	t.step(func() {
		switch {
		case t.keyboard.Waiting()+len(p) > keyboard.MaxBacklog:
			err = fault.New(fault.Limit, "terminal %s has %d MiB of input waiting, which is the limit", t.id, keyboard.MaxBacklog>>20)
		case t.life.Phase() >= lifecycle.Closing:
			err = noTerminal(t.id.String())
		case t.life.Phase() == lifecycle.Exited:
			err = fault.New(fault.Closed, "nothing runs in terminal %s", t.id).WithHint("Run 'berth do respawn --target %s'.", t.id)
		default:
			t.transcript.Begin(t.beginningOfSend(p))
			t.changeStatus(t.beginTurn)
			if a := t.queue.Get().active(); a != nil && len(p) > 0 {
				t.noteActivity(a, nil)
				a.run.setWaiting(func() bool { return false }) // or the sender's next wait could end at this question
			}
			t.typeIn(p, false)
		}
	})
	return err
}

func (t *Terminal) beginningOfSend(text []byte) (b transcript.Beginning) {
	b.Echoes = bytes.FieldsFunc(bytes.Clone(text), func(r rune) bool { return r == '\r' || r == '\n' })
	p := t.prompt.State()
	if p.Position == prompt.Booting {
		p.Kind = t.program.kind
	}
	// A line editor may draw a line many times over, but says when it has done so.
	if p.Kind.BindsKey() && t.queue.Get().active() == nil && p.Position != prompt.InUse && bytes.ContainsAny(text, "\r\n") {
		b.Muted, b.Echoes = true, b.Echoes[min(1, len(b.Echoes)):]
	}
	if sh := t.process.Shell(); sh.Reached() {
		if look, err := sh.Inspect(); err == nil && look.Canonical && !look.Echo {
			b.Echoes = nil
		}
	}
	return b
}

// WaitText returns the first match in the terminal's output since the last run or send began. The echo
// of what was sent is no match. Before any run or send, the screen counts as output.
func (t *Terminal) WaitText(ctx context.Context, pattern *regexp.Regexp) (match string, err error) {
	found, err := t.transcript.Wait(ctx, pattern, t.screen.Text, t.closed)
	if errors.Is(err, io.EOF) {
		err = fault.New(fault.Closed, "terminal %s closed before the text appeared", t.id)
	}
	return string(found), err
}

func (t *Terminal) typeIn(keys []byte, byPerson bool) {
	// After a failed start, Enter answers berth, and is not for the new shell.
	retry := t.restoring() != nil && t.life.Start().Err() != nil && string(keys) == "\r"
	if t.startIfDormant(nil); retry || len(keys) == 0 || t.life.Phase() == lifecycle.Exited {
		return
	}
	var position prompt.Position
	q, first := t.queue.Get(), t.use(time.Now(), byPerson)
	a := q.active()
	moved := t.prompt.Change(func(s *prompt.State) {
		s.Typed(keys, a != nil)
		position = s.Position
	}).Position != position
	if a != nil {
		t.noteActivity(a, nil)
	}
	t.noteInterrupt(keys)
	if moved {
		t.queue.setExit(nil)
	}
	t.endRedraw()
	// The keys are noted before they are written, so the driver never takes a shell for free too late.
	t.keyboard.Press(keys)
	if moved || first || len(t.queue.Get().waiting) > 0 {
		t.wake()
	}
}
