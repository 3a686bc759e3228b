package terminals

import (
	"context"
	"io"
	"sync"
	"time"

	"berth/internal/plain"
	"berth/terminals/internal/notify"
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
)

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

	mu      sync.Mutex
	changed notify.Change
	// taken is the chunk that the caller was given last, which starts at offset base; pending follows it.
	taken, pending []byte
	base           int64
	// text is the length of the run's plain text at the end of pending.
	text int64
	room int
	// gapAt is where the record ended when this server took over without the earlier one's stream, or -1.
	gapAt           int64
	closed, dropped bool
}

func newStream(r *Run, format Format) *Stream {
	return &Stream{run: r, format: format, room: streamRoom, gapAt: -1}
}

// Next returns the next chunk, which is valid until the following call, and the position after it.
// Asking again says that the last chunk has arrived. The error is io.EOF once the run is over.
func (s *Stream) Next(ctx context.Context) ([]byte, Position, error) {
	s.mu.Lock()
	flooding := len(s.taken) >= floodChunk && len(s.pending) < streamRoom/4 && !s.closed
	s.base += int64(len(s.taken))
	s.taken = s.taken[:0]
	if flooding {
		s.mu.Unlock()
		time.Sleep(floodPause)
		s.mu.Lock()
	}
	for len(s.pending) == 0 && !s.closed && !s.dropped {
		changed := s.changed.Next()
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
			return nil, Position{}, ctx.Err()
		}
		s.mu.Lock()
	}
	s.taken, s.pending = s.pending, s.taken
	chunk, at := s.taken, Position{Bytes: s.base + int64(len(s.taken)), Text: s.text}
	s.changed.Announce()
	s.mu.Unlock()
	if len(chunk) == 0 {
		s.run.forget()
		return nil, at, io.EOF
	}
	return chunk, at, nil
}

func (s *Stream) edit(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.changed.Announce()
}

func (s *Stream) close() { s.edit(func() { s.closed = true }) }

// awaitRoom holds the terminal's reader back while the caller is behind. A nil stream has room.
func (s *Stream) awaitRoom() {
	for s != nil {
		s.mu.Lock()
		if !s.full() {
			s.mu.Unlock()
			return
		}
		changed := s.changed.Next()
		s.mu.Unlock()
		<-changed
	}
}

func (s *Stream) full() bool { return len(s.pending) >= s.room && !s.closed && !s.dropped }
