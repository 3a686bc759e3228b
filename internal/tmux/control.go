package tmux

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"berth/internal/envvar"
	"berth/internal/tmux/syntax"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/terminals"
)

// A control is a client in control mode: it sends lines of commands, and gets their answers, its
// session's output and notices of changes. Layer.mu guards the fields above mu.
type control struct {
	peer        workspace.Peer
	size        vt.Size
	lastSession workspace.SessionID
	// number counts its commands, and origin is 0 for those of the command line and 1 for the others.
	number, origin int
	// entered tells the caller of each new session.
	entered func(workspace.SessionID)
	// answering is set while one of its commands runs, and ended once it has been asked to leave.
	answering, ended bool
	lines            *queue

	mu      sync.Mutex
	session workspace.SessionID
	// held is not nil while what it is told must wait for the answer to a command.
	held []heldLine
}

type heldLine struct {
	// session is that of a pane's output, and zero for a notice.
	session workspace.SessionID
	line    []byte
}

func (l *Layer) serveControl(ctx context.Context, request Request) Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	client := &control{
		peer: workspace.Peer{PID: request.PID, Term: envvar.Get(request.Vars, "TERM"), Since: time.Now()},
		size: vt.Size{Cols: 80, Rows: 24}, entered: request.Entered, lines: newQueue(),
	}
	untap := l.Actions.Manager.Tap(func(id terminals.ID, output []byte) {
		if at, err := l.Actions.Workspace.Locate(id); err == nil {
			client.tellOutput(at.Session, id, output)
		}
	})
	defer untap()
	c := l.newCall(ctx, request)
	c.control = client
	leave := func() {
		l.controls = slices.DeleteFunc(l.controls, func(other *control) bool { return other == client })
	}
	l.locked(func() {
		l.controls = append(l.controls, client)
		l.watched.Store(true)
		l.seen = nil
		if c.serve(); c.result.Again {
			return
		}
		if message := strings.TrimSpace(c.stderr.String()); message != "" && c.result.Code != 0 {
			client.answer(c, func() error { return errors.New(message) })
		}
		if client.origin = 1; client.sessionID() == 0 {
			client.end()
		}
	})
	if c.result.Again {
		l.locked(leave)
		return c.result
	}
	go l.readControl(ctx, request, client)
	defer context.AfterFunc(ctx, client.lines.close)()
	_, err := io.Copy(request.Stdout, client.lines)
	if errors.Is(err, errTooFarBehind) {
		c.result.Code = 1
		fmt.Fprintf(request.Stdout, "%%exit %v\n", err)
	}
	l.locked(func() {
		leave()
		c.result.Stopping = l.settle() || c.result.Stopping
	})
	return c.result
}

// readControl does the client's lines, until an empty one or the end.
func (l *Layer) readControl(ctx context.Context, request Request, client *control) {
	defer l.survivePanic()
	defer l.locked(client.end)
	lines := bufio.NewScanner(request.Stdin)
	lines.Buffer(nil, syntax.MaxText)
	for ctx.Err() == nil && lines.Scan() && strings.TrimSuffix(lines.Text(), "\r") != "" {
		c := l.newCall(ctx, request)
		c.control = client
		l.locked(func() {
			if steps, err := c.checkText(lines.Text()); err != nil {
				client.answer(c, func() error { return fmt.Errorf("parse error: %w", err) })
			} else {
				c.runList(steps)
			}
		})
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		l.locked(func() {
			client.answer(l.newCall(ctx, request), func() error { return fmt.Errorf("parse error: %w", syntax.ErrTooLong) })
		})
	}
}

// answer does a command, sends what it has printed as one block, and reports whether it succeeded.
func (client *control) answer(c *call, do func() error) bool {
	client.number++
	guard := fmt.Sprintf(" %d %d %d\n", time.Now().Unix(), client.number, client.origin)
	client.answering = true
	err, closing := do(), "%end"
	if c.stderr.Reset(); err != nil {
		c.fail(err)
		message, _, _ := strings.Cut(c.stderr.String(), "\n")
		c.print(message)
		closing = "%error"
	}
	if output := c.stdout.Bytes(); len(output) > 0 && output[len(output)-1] != '\n' {
		c.print("")
	}
	client.lines.add([]byte("%begin" + guard + c.stdout.String() + closing + guard))
	c.stdout.Reset()
	c.stderr.Reset()
	c.look()
	client.release()
	if client.answering = false; client.ended {
		client.end()
	}
	return err == nil
}

// end says goodbye, after the answer to a command that is under way.
func (client *control) end() {
	if client.ended = true; !client.answering {
		client.lines.add([]byte("%exit\n"))
		client.lines.close()
	}
}

func (client *control) sessionID() workspace.SessionID {
	client.mu.Lock()
	defer client.mu.Unlock()
	return client.session
}

func (client *control) enter(id workspace.SessionID) {
	client.mu.Lock()
	defer client.mu.Unlock()
	if client.session != id {
		client.lastSession, client.session = client.session, id
		client.entered(id)
	}
}

// hold keeps back what the client is told, so that it hears of a new pane before that pane's
// output. The client may be nil.
func (client *control) hold() {
	if client == nil {
		return
	}
	client.mu.Lock()
	defer client.mu.Unlock()
	if client.held == nil {
		client.held = []heldLine{}
	}
}

// release sends what was held back: the notices, and then the output of what is now its session.
func (client *control) release() {
	client.mu.Lock()
	defer client.mu.Unlock()
	for _, session := range slices.Compact([]workspace.SessionID{0, client.session}) {
		for _, held := range client.held {
			if held.session == session {
				client.lines.add(held.line)
			}
		}
	}
	client.held = nil
}

func (client *control) tell(session workspace.SessionID, line func() []byte) {
	client.mu.Lock()
	defer client.mu.Unlock()
	switch {
	case client.held != nil:
		client.held = append(client.held, heldLine{session, line()})
	case session == 0 || session == client.session:
		client.lines.add(line())
	}
}

func (client *control) notify(line string) {
	client.tell(0, func() []byte { return []byte(line + "\n") })
}

func (client *control) tellOutput(session workspace.SessionID, id terminals.ID, output []byte) {
	client.tell(session, func() []byte {
		line := fmt.Appendf(make([]byte, 0, len(output)+32), "%%output %%%d ", id)
		for _, b := range output {
			if b < ' ' || b == '\\' {
				line = append(line, '\\', '0'+b>>6, '0'+b>>3&7, '0'+b&7)
			} else {
				line = append(line, b)
			}
		}
		return append(line, '\n')
	})
}
