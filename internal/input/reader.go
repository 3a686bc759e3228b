package input

import (
	"errors"
	"os"
	"slices"
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"berth/internal/ttyio"
)

// Reader reads events from the outer terminal.
type Reader struct {
	decoder
	tty        *ttyio.File
	escapeTime func() time.Duration
	timed      bool // a deadline is set on tty
	buf        [4096]byte
	events     []Event
}

// NewReader reads from tty, which must support deadlines. escapeTime says how long a lone Esc may
// wait for the rest of a sequence.
func NewReader(tty *ttyio.File, escapeTime func() time.Duration) *Reader {
	return &Reader{tty: tty, escapeTime: escapeTime}
}

// Read waits for at least one event. The slice is valid until the next call.
// Closing the terminal ends the wait.
func (r *Reader) Read() ([]Event, error) {
	r.events = r.events[:0]
	for len(r.events) == 0 {
		if err := r.setDeadline(); err != nil {
			return nil, err
		}
		n, err := r.tty.Read(r.buf[:])
		if errors.Is(err, os.ErrDeadlineExceeded) {
			// On a busy machine the deadline can pass with the rest already there.
			if n, err = r.tty.TryRead(r.buf[:]), nil; n == 0 {
				r.events = r.expire(r.events)
			}
		}
		if err != nil {
			return nil, err
		}
		r.events = r.feed(r.events, r.buf[:n])
	}
	return markTypedOn(joinAlt(r.events)), nil
}

// joinAlt makes one key of an Esc and a cursor or function key that arrived together. That is how
// rxvt, PuTTY and macOS's terminals write Alt with such a key.
func joinAlt(events []Event) []Event {
	for i := 1; i < len(events); i++ {
		if before, ok := events[i-1].(Key); !ok || before.Raw != "\x1b" {
			continue
		}
		k, _ := events[i].(Key)
		if _, _, ok := functionKey(k.Code); ok && k.Mod&uv.ModAlt == 0 && !k.Release {
			k.Mod, k.Raw = k.Mod|uv.ModAlt, "\x1b"+k.Raw
			events = slices.Replace(events, i-1, i+1, Event(k))
		}
	}
	return events
}

// markTypedOn marks each key with Alt that plain typing follows.
func markTypedOn(events []Event) []Event {
	for i := 1; i < len(events); i++ {
		k, _ := events[i-1].(Key)
		if next, ok := events[i].(Key); ok && k.Mod&uv.ModAlt != 0 && next.Mod&(uv.ModAlt|uv.ModCtrl) == 0 {
			k.typedOn = true
			events[i-1] = k
		}
	}
	return events
}

func (r *Reader) setDeadline() error {
	var deadline time.Time
	wait, timed := r.wait(r.escapeTime())
	if timed {
		deadline = time.Now().Add(wait)
	} else if !r.timed {
		return nil
	}
	r.timed = timed
	return r.tty.SetReadDeadline(deadline)
}
