package remote

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"berth/internal/fault"
	"berth/internal/fifo"
)

// maxReply bounds what a far side that has gone wrong can make the server hold.
const maxReply = 16 << 20

// channel is the server's end of the second channel. It reads only during a call, so that a server
// that has handed over takes no replies from its successor.
type channel struct {
	requests, replies *os.File
	// turn holds a token while a call is under way.
	turn chan struct{}
}

// openChannel fails with ENXIO while no process holds the FIFOs.
func openChannel(localDir string) (*channel, error) {
	requests, err := fifo.Open(filepath.Join(localDir, requestsFile), os.O_WRONLY)
	if err != nil {
		return nil, err
	}
	replies, err := fifo.Open(filepath.Join(localDir, repliesFile), os.O_RDONLY)
	if err != nil {
		_ = requests.Close()
		return nil, err
	}
	return &channel{requests: requests, replies: replies, turn: make(chan struct{}, 1)}, nil
}

func (c *channel) close() {
	_ = c.requests.Close()
	_ = c.replies.Close()
}

// atomicWrite is PIPE_BUF. A line no longer than this arrives whole or not at all, so a server that
// is killed leaves no half command for the next one to complete.
func atomicWrite() int {
	if runtime.GOOS == "linux" {
		return 4096
	}
	return 512
}

// reply is what a request printed, and its exit status.
type reply struct {
	output []byte
	status int
}

// call sends preparations, which print nothing, and a command, and waits for the command's reply.
func (c *channel) call(ctx context.Context, command string, preparations ...string) (reply, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return reply{}, unanswered(ctx)
	}
	defer c.interruptWhenDone(ctx)()
	id := rand.Text()
	for _, line := range append(slices.Clone(preparations), "begin "+id+"; "+command+" 2>&1; end "+id) {
		if c.send(line) != nil {
			break // what the channel said last tells why
		}
	}
	r, err := readReply(c.replies, id)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return reply{}, unanswered(ctx)
	}
	return r, err
}

// readReply reads the reply that agent.sh's begin and end have framed with id, and drops whatever
// comes before it: stray output, and the replies to calls that gave up.
func readReply(from io.Reader, id string) (reply, error) {
	opening, closing := []byte("\n"+id+"<\n"), []byte("\n"+id+">")
	var received []byte
	for len(received) < maxReply {
		received = slices.Grow(received, 4096)
		n, err := from.Read(received[len(received):cap(received)])
		received = received[:len(received)+n]
		before, after, _ := bytes.Cut(received, closing)
		if digits, _, whole := bytes.Cut(after, []byte("\n")); whole {
			_, output, opened := bytes.Cut(before, opening)
			status, err := strconv.ParseUint(string(digits), 10, 16)
			if !opened || err != nil {
				return reply{}, fault.New(fault.Lost, "the other machine's reply is garbled")
			}
			return reply{output, int(status)}, nil
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			return reply{}, err
		} else if err != nil {
			return reply{}, closed(received)
		}
	}
	return reply{}, fault.New(fault.Lost, "the other machine sends more than %d bytes where berth expects a reply", maxReply)
}

func (c *channel) send(line string) error {
	_, err := c.requests.WriteString(line + "\n")
	return err
}

// interruptWhenDone makes reads and writes fail once ctx ends, until the function returned is called.
func (c *channel) interruptWhenDone(ctx context.Context) (stop func()) {
	setDeadline := func(t time.Time) {
		_ = c.requests.SetWriteDeadline(t)
		_ = c.replies.SetReadDeadline(t)
	}
	interrupted := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		setDeadline(time.Now())
		close(interrupted)
	})
	return func() {
		if !cancel() {
			<-interrupted
			setDeadline(time.Time{})
		}
	}
}

func unanswered(ctx context.Context) error {
	if errors.Is(ctx.Err(), context.Canceled) {
		return ctx.Err()
	}
	return fault.New(fault.Lost, "the other machine does not answer")
}

func closed(said []byte) error {
	const shown = 300
	if last := strings.Join(strings.Fields(string(said[max(0, len(said)-shown):])), " "); last != "" {
		return fault.New(fault.Lost, "the channel to the other machine has closed: %s", strings.ToValidUTF8(last, ""))
	}
	return fault.New(fault.Lost, "the connection to the other machine has closed")
}
