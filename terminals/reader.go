package terminals

import (
	"context"
	"errors"
	"os"
	"time"

	"berth/internal/shell"
	"berth/internal/ttyio"
	"berth/internal/vt"
	"berth/terminals/internal/process"
	"berth/terminals/internal/prompt"
)

// A reader takes in what a terminal's programs write. Its fields belong to its goroutine.
type reader struct {
	*Terminal
	// unwinding says that the shell is about to print a newline of its own, at the start of a row.
	unwinding bool
}

// read ends when no process has the tty open, or the pty is closed.
func (t *Terminal) read(sh process.Shell) {
	defer close(sh.Drained)
	r, pty := reader{Terminal: t}, ttyio.NewReader(ttyio.New(sh.Pty))
	for err := error(nil); err == nil || errors.Is(err, os.ErrDeadlineExceeded); {
		var stream *Stream
		_ = t.manager.gate.When(context.Background(), (*gate).isOpen)
		t.step(func() { // what has been read must be on the screen before an upgrade saves it
			var output []byte
			output, err = pty.Next()
			stream = r.consume(sh.Scanner, output)
		})
		if stream != nil { // a caller who is behind holds back its own terminal
			_ = stream.buffer.When(context.Background(), (*buffer).hasRoom)
		}
	}
}

// consume puts a read of the pty on the screen and into the active run, whose stream it returns.
func (r *reader) consume(scanner *shell.Scanner, p []byte) (stream *Stream) {
	for len(p) > 0 {
		output, mark, rest := scanner.Next(p)
		if len(output) > 0 {
			w := r.writeToScreen(output)
			if mark.Kind == shell.NoMark && len(rest) == 0 {
				r.screen.Repaint() // an echo does not wait for the rest
				return r.followOutput(w)
			}
			stream = r.followOutput(w)
		}
		if mark.Kind != shell.NoMark {
			r.handle(mark)
			stream = nil
		}
		p = rest
	}
	r.screen.Repaint()
	return stream
}

// written is output that only the screen has had so far, with what the screen made of it.
type written struct {
	// attempt was the active one, if any.
	attempt         *attempt
	output, replies []byte
	signals         []vt.Event
}

func (t *Terminal) writeToScreen(output []byte) written {
	a := t.queue.Get().active()
	if a != nil && t.prompt.State().Kind == shell.Zsh {
		output = shell.WithoutJobNote(output)
	}
	replies, signals := t.screen.Write(output)
	return written{attempt: a, output: output, replies: replies, signals: signals}
}

// followOutput gives output to the transcript and the active run, answers its queries and emits its
// events. It returns the stream that the output went to.
func (t *Terminal) followOutput(w written) (stream *Stream) {
	a, output, replies := w.attempt, w.output, w.replies
	t.transcript.Add(output)
	for _, tap := range t.manager.taps.Get() {
		(*tap)(t.id, output)
	}
	running := a != nil && t.noteActivity(a, output) == started
	if running && !t.isFar() {
		t.holdReplies(a, replies)
	} else {
		t.awaitPictureReader(replies)
		t.reply(replies)
	}
	// A prompt that comes back is not news.
	if p := t.prompt.State(); running || p.Position == prompt.InUse || !t.runnable() {
		if t.notePace(); !t.screen.Watched() && !t.usage.Change(func(u *usage) { u.unseen = true }).unseen {
			t.emit(Event{Kind: Output})
		}
	}
	for _, signal := range w.signals {
		switch signal.Kind {
		case vt.TitleChanged:
			t.emit(Event{Kind: Changed, Screen: signal})
		case vt.DirChanged:
			t.Refresh()
		case vt.StatusChanged:
			t.changeStatus(func(*statuses) {})
		default:
			t.emit(Event{Kind: Signalled, Screen: signal})
		}
	}
	if running {
		stream = a.run.write(output, t.screen.Size())
	}
	return stream
}

const (
	// maxReplies bounds the answers that wait for a command to want them.
	maxReplies = 64 << 10
	// replyPatience is how long after asking a command may take to turn off the tty's echo.
	replyPatience = 100 * time.Millisecond
)

func (t *Terminal) reply(replies []byte) {
	if len(replies) > 0 {
		t.prompt.Change((*prompt.State).Touch) // nobody may read them before the shell does
		t.keyboard.Reply(replies)
	}
}

// holdReplies keeps the screen's replies to a command's queries until it can read them. If it never
// can, the queries were only bytes in its output, into which the tty would echo the replies.
func (t *Terminal) holdReplies(a *attempt, replies []byte) {
	held := a.progress.Change(func(p *progress) {
		p.replies = append(p.replies, replies[:min(len(replies), maxReplies-len(p.replies))]...)
	}).replies
	if len(held)+len(replies) > 0 && !t.answer(a) && len(held) == 0 {
		t.after(replyPatience, func() {
			t.answer(a)
			a.progress.Change(func(p *progress) { p.replies = nil })
		})
	}
}

func (t *Terminal) answer(a *attempt) bool {
	takes := t.process.Shell().TakesReplies()
	// A shell that is back at its prompt already has turned the echo off for its own sake.
	_, ended := t.statusOnFile(a)
	wanted := takes && !ended && a.stage() == started
	if wanted {
		t.reply(a.progress.Change(func(p *progress) { p.replies = nil }).replies)
	}
	return wanted
}
