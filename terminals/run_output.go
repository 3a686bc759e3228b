package terminals

import (
	"bytes"
	"math"
	"slices"
	"time"

	"berth/internal/plain"
	"berth/internal/record"
	"berth/internal/vt"
)

// runOutput turns what a command writes into its record and its caller's stream. The run's lock guards it.
type runOutput struct {
	record *record.Output
	text   plain.Filter
	// release is set while text holds lines that may yet be redrawn.
	release     *time.Timer
	newlineHeld bool
	scratch     []byte
	stream      *Stream // nil if nobody reads the output as it comes
}

// write takes a piece of the command's output on a screen of that size, and returns the stream that it went to.
func (r *Run) write(output []byte, size vt.Size) *Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.internal() || r.finished() {
		return nil
	}
	if r.stopped.Load() != nil {
		output = r.output.holdNewline(output)
	}
	r.output.text.Resize(size.Cols, size.Rows)
	r.output.convert(output)
	r.releaseDue()
	r.written.Set(struct{}{})
	return r.output.stream
}

// releaseDue passes on the lines that were not redrawn in time, and sees to it that the others will
// be. The run's lock is held.
func (r *Run) releaseDue() {
	o := &r.output
	var next time.Time
	if o.scratch, next = o.text.ReleaseDue(o.scratch[:0], time.Now()); len(o.scratch) > 0 {
		o.deliver(unchanged)
	}
	if !next.IsZero() && o.release == nil {
		o.release = r.terminal.Load().after(time.Until(next), r.releaseHeld)
	}
}

func (r *Run) releaseHeld() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.output.release = nil; !r.finished() {
		r.releaseDue()
	}
}

// ReleaseLines adds to Output the finished lines that are held in case they are redrawn, for a
// reader who stops waiting now.
func (r *Run) ReleaseLines() {
	r.manager.step(func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		if o := &r.output; !r.finished() {
			o.scratch = o.text.Release(o.scratch[:0])
			o.deliver(unchanged)
		}
	})
}

func unchanged(_ *Stream, pending []byte) []byte { return pending }

// holdNewline keeps back a newline that stands alone at the end of an interrupted command's output,
// until more follows. If none does, it was the shell's, which bash and zsh print after an interrupt.
func (o *runOutput) holdNewline(output []byte) []byte {
	const newline = "\r\n"
	if o.newlineHeld {
		o.convert([]byte(newline))
	}
	rest, cut := bytes.CutSuffix(output, []byte(newline))
	if o.newlineHeld = cut && (len(rest) == 0 || bytes.HasSuffix(rest, []byte(newline))); o.newlineHeld {
		return rest
	}
	return output
}

func (o *runOutput) convert(output []byte) {
	o.scratch = o.text.Append(o.scratch[:0], output)
	o.deliver(func(s *Stream, pending []byte) []byte {
		if s.format == StyledText {
			return s.styled.Append(pending, output)
		}
		return s.raw.Append(pending, output)
	})
}

// flush passes on all that is held, the unfinished line too.
func (o *runOutput) flush(last bool) {
	if o.release != nil && o.release.Stop() {
		o.release = nil
	}
	o.scratch = o.text.Flush(o.scratch[:0])
	o.deliver(func(s *Stream, pending []byte) []byte {
		if !last {
			return pending
		}
		return s.raw.Flush(s.styled.Flush(pending))
	})
}

// deliver records the plain text in scratch, and gives the stream that or what convert makes.
func (o *runOutput) deliver(convert func(s *Stream, pending []byte) []byte) {
	if len(o.scratch) > 0 {
		o.record.Write(o.scratch)
	}
	if s := o.stream; s != nil && (s.format != PlainText || len(o.scratch) > 0) {
		s.buffer.Change(func(b *buffer) {
			if b.text = o.record.Size(); s.format == PlainText {
				b.pending = append(b.pending, o.scratch...)
			} else {
				b.pending = convert(s, b.pending)
			}
		})
	}
}

// changeBuffer does nothing for a nil run, or one without a stream.
func (r *Run) changeBuffer(change func(*buffer)) (before buffer) {
	if r == nil {
		return before
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.output.stream; s != nil {
		before = s.buffer.Change(change)
	}
	return before
}

// relax lets the reader get to the end of a command that berth is ending.
func (r *Run) relax() {
	r.changeBuffer(func(b *buffer) { b.extra = max(b.extra, len(b.pending)-streamRoom) + extraRoom })
}

// backedUp reports whether the reader is held back by the run's caller.
func (r *Run) backedUp() bool { return !new(r.changeBuffer(func(*buffer) {})).hasRoom() }

func (r *Run) dropStream() {
	r.ReleasePipes()
	r.changeBuffer(func(b *buffer) { b.ended, b.pending, r.output.stream = true, nil, nil })
	r.forget()
}

// rejoin returns the stream of a caller who has come back, with what it has yet to see.
func (r *Run) rejoin(format Format, from Position) *Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !format.hasStream() {
		return nil
	}
	if r.output.stream == nil {
		r.output.stream = newStream(r, format, buffer{gapAt: r.Output().Size()})
	}
	r.output.stream.buffer.Change(func(b *buffer) {
		held := slices.Concat(b.taken, b.pending)
		if b.gapAt < 0 {
			held = held[min(max(from.Bytes-b.base, 0), int64(len(held))):]
		} else {
			missed, whole := readRange(r.Output(), from.Text, b.gapAt)
			held = append(missed, held...)
			r.record.Change(func(run *record.Run) {
				run.Truncated = run.Truncated || !whole || len(missed) > 0 && format != PlainText
			})
		}
		b.taken, b.pending, b.base, b.text, b.gapAt = nil, held, from.Bytes, r.Output().Size(), -1
	})
	return r.output.stream
}

// readRange returns what was kept of the text between two offsets, and whether that is all of it.
func readRange(output *record.Output, from, to int64) (text []byte, whole bool) {
	for whole = true; from < to; {
		data, start := output.ReadFrom(from, int(min(to-from, math.MaxInt32)))
		if len(data) == 0 || start >= to {
			return text, false
		}
		data = data[:min(int64(len(data)), to-start)]
		text, whole, from = append(text, data...), whole && start == from, start+int64(len(data))
	}
	return text, whole
}
