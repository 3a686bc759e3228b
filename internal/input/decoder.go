package input

import (
	"bytes"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"berth/internal/timelimit"
)

const (
	pasteStart = "\x1b[200~"
	pasteEnd   = "\x1b[201~"

	// sequenceWait is how long the rest of a sequence may take on a slow link.
	sequenceWait = 500 * time.Millisecond
	// pasteWait is how long a paste may stall before its end is taken to be lost.
	pasteWait = 10 * time.Second
)

// conversation is how far the outer terminal has got with berth's queries.
type conversation uint8

const (
	settled conversation = iota
	asked
	// answering lasts from a reply to the next pause. An Esc is then more likely to start another.
	answering
)

// decoder turns a stream of bytes into events, wherever the stream is cut.
// The zero value is ready to use.
type decoder struct {
	held []byte
	// spent counts the first bytes of held that already went out as a key. They are kept while
	// replies are due, in case what follows shows that they were the start of one.
	spent   int
	queries conversation
	// pasting is set between the marks of a paste; begun, once its first piece is out.
	pasting, begun bool
	// single holds the meanings of the single bytes seen so far.
	single [256]Event
}

// Expect notes that queries are on their way, the last of them for the device attributes.
func (d *decoder) Expect() { d.queries = asked }

// Expecting reports whether the last query is still unanswered.
func (d *decoder) Expecting() bool { return d.queries != settled }

// feed appends the events that p completes.
func (d *decoder) feed(events []Event, p []byte) []Event {
	if len(d.held) > 0 {
		p = append(d.held, p...)
	}
	for len(p) > 0 {
		var n int
		if d.pasting {
			events, n = d.paste(events, p)
		} else {
			events, n = d.next(events, p)
		}
		if n == 0 {
			break
		}
		p = p[n:]
	}
	d.held = append(d.held[:0], p...)
	return events
}

// next takes one character or sequence from p and returns its length, or 0 if it is unfinished.
func (d *decoder) next(events []Event, p []byte) ([]Event, int) {
	n, s := frame(p)
	if spent := d.spent; spent > 0 {
		if s == ambiguous && p[len(p)-1] != 'O' || s == partialReport {
			return events, 0
		}
		d.spent = 0
		if s != wholeReply {
			return events, spent
		}
	}
	switch {
	case s == wholeReply:
		return append(events, d.reply(string(p[:n]))), n
	case s != whole:
		return events, 0
	case string(p[:n]) == pasteStart:
		d.pasting, d.begun = true, false
		return events, n
	case string(p[:n]) == pasteEnd: // of a paste that was given up on
		return events, n
	}
	return append(events, d.decode(p[:n])), n
}

// decode remembers the meaning of each single byte, which is most of what is typed.
func (d *decoder) decode(p []byte) Event {
	if len(p) > 1 {
		return decode(p)
	}
	if d.single[p[0]] == nil {
		d.single[p[0]] = decode(p)
	}
	return d.single[p[0]]
}

func (d *decoder) reply(raw string) Reply {
	if strings.HasPrefix(raw, "\x1b[?") && strings.HasSuffix(raw, "c") {
		d.queries = settled
	} else if d.queries == asked {
		d.queries = answering
	}
	return Reply{Raw: raw}
}

func (d *decoder) paste(events []Event, p []byte) ([]Event, int) {
	if end := bytes.Index(p, []byte(pasteEnd)); end >= 0 {
		return append(events, d.piece(p[:end], true)), end + len(pasteEnd)
	}
	n := len(p) - unfinishedTail(p)
	if n > 0 {
		events = append(events, d.piece(p[:n], false))
	}
	return events, n
}

func (d *decoder) piece(text []byte, last bool) Paste {
	first := !d.begun
	d.pasting, d.begun = !last, true
	return Paste{Text: string(text), First: first, Last: last}
}

// unfinishedTail counts the last bytes of p that may start the end mark or a character.
func unfinishedTail(p []byte) int {
	for n := 1; n < len(pasteEnd) && n <= len(p); n++ {
		tail := p[len(p)-n:]
		if string(tail) == pasteEnd[:n] || !utf8.FullRune(tail) {
			return n
		}
	}
	return 0
}

// wait says how long to wait for more bytes before calling expire, given how long a lone Esc may
// be held. It returns false if there is no limit.
func (d *decoder) wait(escapeTime time.Duration) (time.Duration, bool) {
	if d.pasting {
		return pasteWait, true
	}
	if len(d.held) == d.spent {
		return timelimit.Of(sequenceWait), d.queries == answering
	}
	switch _, s := frame(d.held); {
	case s == partialReport:
		return 0, false
	case s == partial, d.queries == answering, d.queries == asked && len(d.held) > 1:
		return max(timelimit.Of(sequenceWait), escapeTime), true
	}
	return escapeTime, true
}

// expire appends the bytes held so far as the events they are by themselves.
func (d *decoder) expire(events []Event) []Event {
	rest := d.held[d.spent:]
	switch {
	case d.pasting:
		events = append(events, d.piece(rest, true))
	case len(rest) > 0:
		events = append(events, decode(rest))
	}
	startsReply := slices.Contains([]string{"\x1b", "\x1b[", "\x1b]", "\x1bP", "\x1b_"}, string(d.held))
	if !d.Expecting() || !startsReply {
		d.held = d.held[:0]
	}
	d.spent, d.queries = len(d.held), min(d.queries, asked)
	return events
}
