package terminals

import (
	"context"
	"io"
	"time"

	"berth/internal/plain"
	"berth/terminals/internal/locked"
)

// Format is the form in which a caller reads a run's output as it comes.
type Format uint8

// The formats. They are stored with unfinished runs.
const (
	// NoStream leaves the output to the run's record.
	NoStream Format = iota
	// PlainText has no escape sequences, and each line as it last looked.
	PlainText
	// StyledText is for the caller's own terminal.
	StyledText
	// RawBytes is what the command wrote.
	RawBytes
	// PipedBytes has the command write to pipes, which ReadPipes reads, and read nothing from the terminal.
	PipedBytes
)

func (f Format) hasStream() bool { return f != NoStream && f != PipedBytes }

// Position is how much of a stream a caller has: in the stream's bytes, and in bytes of plain text.
type Position struct{ Bytes, Text int64 }

const (
	// streamRoom is how much output may wait for a caller before its command is made to wait.
	streamRoom = 256 << 10
	// extraRoom is added when berth ends a command. It is more than a pty holds, so that the end mark
	// can be read even if the caller never reads again.
	extraRoom = 1 << 20
	// After a chunk of floodChunk bytes the next is left to grow for floodPause. Passing on each read
	// of the pty would wake two more processes for every few kilobytes.
	floodChunk = 2 << 10
	floodPause = time.Millisecond
)

// Stream carries a run's output to the caller who waits for it. A slow caller slows its own command.
type Stream struct {
	run *Run
	// The run's lock guards the converters.
	format Format
	styled plain.Styled
	raw    plain.Raw
	buffer locked.Value[buffer]
}

type buffer struct {
	// taken is the chunk that the caller was given last, which starts at offset base; pending follows it.
	taken, pending []byte
	base           int64
	// text is the length of the run's plain text at the end of pending.
	text int64
	// extra is room beyond streamRoom.
	extra int
	// gapAt is where the record ended when this server took over without the earlier one's stream, or -1.
	gapAt int64
	// ended says that nothing more is added: the run is over, or the caller gone.
	ended bool
}

func newStream(r *Run, format Format, b buffer) *Stream {
	s := &Stream{run: r, format: format}
	b.ended = r.finished()
	s.buffer.Set(b)
	return s
}

// Next returns the next chunk, which is valid until the following call, and the position after it.
// Asking again says that the last chunk has arrived. The error is io.EOF once the run is over.
func (s *Stream) Next(ctx context.Context) (chunk []byte, at Position, err error) {
	last := s.buffer.Change(func(b *buffer) { b.base, b.taken = b.base+int64(len(b.taken)), b.taken[:0] })
	if len(last.taken) >= floodChunk && len(last.pending) < streamRoom/4 && !last.ended {
		time.Sleep(floodPause)
	}
	if err = s.buffer.When(ctx, func(b *buffer) bool {
		b.taken, b.pending = b.pending, b.taken
		chunk, at = b.taken, Position{Bytes: b.base + int64(len(b.taken)), Text: b.text}
		return len(chunk) > 0 || b.ended
	}); err == nil && len(chunk) == 0 {
		s.run.forget()
		return nil, at, io.EOF
	}
	return chunk, at, err
}

func (b *buffer) hasRoom() bool { return len(b.pending) < streamRoom+b.extra || b.ended }
