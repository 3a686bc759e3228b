package terminals

import (
	"bytes"
	"math"

	"berth/internal/plain"
	"berth/internal/record"
)

// runOutput turns what a command writes into its record and its caller's stream. The run's lock guards it.
type runOutput struct {
	record      *record.Output
	text        plain.Filter
	newlineHeld bool
	scratch     []byte
	stream      *Stream // nil if nobody reads the output as it comes
}

// write takes a piece of the command's output, and returns the stream that it went to.
func (r *Run) write(output []byte) *Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.internal() || r.finished() {
		return nil
	}
	if r.stopped.Load() != nil {
		output = r.output.holdNewline(output)
	}
	r.output.convert(output)
	return r.output.stream
}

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
	o.deliver(func(s *Stream) []byte {
		if s.format == StyledText {
			return s.styled.Append(s.pending, output)
		}
		return s.raw.Append(s.pending, output)
	})
}

// flush passes on the unfinished line.
func (o *runOutput) flush(last bool) {
	o.scratch = o.text.Flush(o.scratch[:0])
	o.deliver(func(s *Stream) []byte {
		if !last {
			return s.pending
		}
		return s.raw.Flush(s.styled.Flush(s.pending))
	})
}

// deliver records the plain text in scratch, and gives the stream that or what convert makes.
func (o *runOutput) deliver(convert func(*Stream) []byte) {
	if len(o.scratch) > 0 {
		o.record.Write(o.scratch)
	}
	s := o.stream
	if s == nil || s.format == PlainText && len(o.scratch) == 0 {
		return
	}
	size := o.record.Size()
	s.edit(func() {
		if s.text = size; s.format == PlainText {
			s.pending = append(s.pending, o.scratch...)
		} else {
			s.pending = convert(s)
		}
	})
}

// relax lets the reader get to the end of a command that berth is ending. A nil run needs nothing.
func (r *Run) relax() {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.output.stream; s != nil {
		s.edit(func() { s.room = max(s.room, len(s.pending)) + extraRoom })
	}
}

// backedUp reports whether the reader is held back by the run's caller.
func (r *Run) backedUp() (full bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.output.stream; s != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.full()
	}
	return false
}

func (r *Run) dropStream() {
	r.mu.Lock()
	s := r.output.stream
	r.output.stream = nil
	r.mu.Unlock()
	if s != nil {
		s.edit(func() { s.dropped, s.pending = true, nil })
	}
	r.forget()
}

// rejoin returns the stream of a caller who has come back, with what it has yet to see.
func (r *Run) rejoin(format Format, from Position) *Stream {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.rejoined.Store(true); format == NoStream {
		return nil
	}
	if r.output.stream == nil {
		r.output.stream = newStream(r, format)
		r.output.stream.gapAt, r.output.stream.closed = r.output.record.Size(), r.finished()
	}
	s := r.output.stream
	s.edit(func() {
		held := append(append([]byte(nil), s.taken...), s.pending...)
		if s.gapAt < 0 {
			held = held[min(max(from.Bytes-s.base, 0), int64(len(held))):]
		} else {
			missed, whole := readRange(r.output.record, from.Text, s.gapAt)
			held = append(missed, held...)
			now := r.Record()
			now.Truncated = now.Truncated || !whole || len(missed) > 0 && format != PlainText
			r.record.Store(&now)
		}
		s.taken, s.pending, s.base, s.text, s.gapAt = nil, held, from.Bytes, r.output.record.Size(), -1
	})
	return s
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
