package server

import (
	"context"
	"sync"
	"time"

	"berth/internal/proto"
)

const (
	// maxBacklog is how many bytes of events may wait for one listener. Later events are counted
	// and dropped.
	maxBacklog = 1 << 20
	// eventSize is about what an event takes beside its text.
	eventSize = 256
)

func init() { handle(proto.Events, (*Server).serveEvents) }

func (s *Server) serveEvents(ctx context.Context, c *caller, _ proto.None) (proto.None, error) {
	pending := backlog{filled: make(chan struct{}, 1)}
	pending.add(proto.Event{Kind: proto.EventListening, Time: time.Now()})
	defer s.observe(pending.add)()
	for over := false; !over; {
		select {
		case <-pending.filled:
		case <-ctx.Done():
			over = true
		}
		for _, event := range pending.take() {
			if err := proto.Send(c.conn, proto.KindNote, event); err != nil {
				return proto.None{}, err
			}
		}
	}
	return proto.None{}, s.endOfStream()
}

// endOfStream is the result of a request that lasts as long as the server does. After a hand-over it
// must get no reply, so that the client asks the successor.
func (s *Server) endOfStream() error {
	if s.handingOver() {
		return context.Canceled
	}
	return nil
}

// backlog holds the events that a listener has not been sent yet. Adding never blocks.
type backlog struct {
	filled chan struct{}

	mu     sync.Mutex
	events []proto.Event
	size   int
	// missed counts the events that came after the last of events.
	missed int
}

func (b *backlog) add(event proto.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.size >= maxBacklog {
		b.missed++
		return
	}
	b.events = append(b.events, event)
	b.size += eventSize + textSize(event)
	select {
	case b.filled <- struct{}{}:
	default:
	}
}

func (b *backlog) take() []proto.Event {
	b.mu.Lock()
	defer b.mu.Unlock()
	events := b.events
	if b.missed > 0 {
		events = append(events, proto.Event{Kind: proto.EventMissed, Time: time.Now(), Count: b.missed})
	}
	b.events, b.size, b.missed = nil, 0, 0
	return events
}

func textSize(event proto.Event) int {
	size := len(event.Command) + len(event.Name)
	for _, text := range []*string{event.Title, event.Message} {
		if text != nil {
			size += len(*text)
		}
	}
	if status := event.Status.Status; status != nil {
		size += len(status.Message)
	}
	return size
}
