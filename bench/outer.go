package main

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/creack/pty"
)

const (
	cols, rows = 200, 50
	// Marks are single characters that no workload or status bar prints, so they survive
	// any way of redrawing the screen.
	promptMark = "Ѧ"
	readyMark  = "Ѫ"
	doneMark   = "Ѭ"
	foundMark  = "Ѯ"
)

// replies answers the queries that multiplexers send to the terminal they start in.
var replies = map[string]string{
	"\x1b[>c":     "\x1b[>41;380;0c",
	"\x1b[6n":     "\x1b[1;1R",
	"\x1b[14t":    "\x1b[4;1000;2000t",
	"\x1b[16t":    "\x1b[6;20;10t",
	"\x1b]10;?":   "\x1b]10;rgb:ffff/ffff/ffff\x1b\\",
	"\x1b]11;?":   "\x1b]11;rgb:0000/0000/0000\x1b\\",
	"\x1b[?2026$": "\x1b[?2026;2$y",
}

// A terminalKind is the replies in which one kind of outer terminal differs from another.
type terminalKind struct{ name, attributes, sideMarginsMode string }

var (
	plainTerminal = terminalKind{"no side margins", "\x1b[?62;22c", "\x1b[?69;0$y"}
	// tmux learns of the margins from attribute 21, and berth from the mode.
	marginsTerminal = terminalKind{"side margins", "\x1b[?64;21;22c", "\x1b[?69;2$y"}
)

// answer replies to the queries in output in the order they were asked, as a terminal does: a program
// may take the reply to its last query to mean that no other will come.
func (k terminalKind) answer(output []byte) []byte {
	replies := maps.Clone(replies)
	replies["\x1b[c"], replies["\x1b[?69$"] = k.attributes, k.sideMarginsMode
	var answers []byte
	for _, sequence := range bytes.Split(output, []byte("\x1b"))[1:] {
		for query, reply := range replies {
			if bytes.HasPrefix(sequence, []byte(query[1:])) {
				answers = append(answers, reply...)
			}
		}
	}
	return answers
}

// An outer is the terminal in which one multiplexer runs.
type outer struct {
	pty     *os.File
	painted atomic.Int64 // bytes received

	mu   sync.Mutex
	mark []byte
	seen chan time.Time
}

// launch starts the target in a terminal, and times the arrival of its shell's prompt.
func (s *session) launch() (time.Duration, error) {
	o := &outer{}
	seen := o.expect(promptMark)
	started := time.Now()
	var err error
	if o.pty, err = pty.StartWithSize(s.command(), &pty.Winsize{Cols: cols, Rows: rows}); err != nil {
		return 0, err
	}
	s.outer = o
	go o.drain(s.terminal)
	at, err := s.await(seen)
	if err != nil {
		return 0, fmt.Errorf("first prompt: %w", err)
	}
	return at.Sub(started), nil
}

func (o *outer) drain(kind terminalKind) {
	buf := make([]byte, 1<<16)
	for {
		// buf[0] carries the previous read's last byte, since a two-byte mark may be split.
		n, err := o.pty.Read(buf[1:])
		if err != nil {
			return
		}
		now, chunk := time.Now(), buf[:n+1]
		if o.painted.Add(int64(n)) < 1<<18 {
			if reply := kind.answer(chunk); reply != nil {
				_, _ = o.pty.Write(reply) // a closed pty ends the next Read
			}
		}
		o.mu.Lock()
		if o.mark != nil && bytes.Contains(chunk, o.mark) {
			o.seen <- now
			o.mark = nil
		}
		o.mu.Unlock()
		buf[0] = buf[n]
	}
}

func (o *outer) expect(mark string) <-chan time.Time {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.mark, o.seen = []byte(mark), make(chan time.Time, 1)
	return o.seen
}

func (s *session) await(seen <-chan time.Time) (time.Time, error) {
	select {
	case at := <-seen:
		return at, nil
	case <-s.ctx.Done():
		return time.Time{}, s.ctx.Err()
	case <-time.After(60 * time.Second):
		return time.Time{}, os.ErrDeadlineExceeded
	}
}

// roundTrip types keys and times the arrival of mark.
func (s *session) roundTrip(keys, mark string) (time.Duration, error) {
	seen := s.expect(mark)
	start := time.Now()
	if _, err := s.pty.WriteString(keys); err != nil {
		return 0, err
	}
	at, err := s.await(seen)
	if err != nil {
		return 0, fmt.Errorf("after typing %q: %w", keys, err)
	}
	return at.Sub(start), nil
}

// startGuest runs this program in the focused tab and waits until it is ready for a key.
func (s *session) startGuest(args string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	time.Sleep(300 * time.Millisecond)
	_, err = s.roundTrip(self+" guest "+args+"\r", readyMark)
	time.Sleep(100 * time.Millisecond)
	return err
}

// press types keys as far apart as a person would, and gives the last time to take effect.
func (s *session) press(keys ...string) error {
	for _, key := range keys {
		time.Sleep(100 * time.Millisecond)
		if _, err := s.pty.WriteString(key); err != nil {
			return err
		}
	}
	time.Sleep(300 * time.Millisecond)
	return nil
}
