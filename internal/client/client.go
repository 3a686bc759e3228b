// Package client owns the caller's side of a request: it dials or starts the server, and carries
// on with the next server when one crashes or is upgraded.
package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"berth/internal/daemon"
	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/limits"
	"berth/internal/proto"
	"berth/internal/store"
)

const (
	// greetingTimeout is how long a server may take to pick up. It leaves room for a restart on
	// a loaded machine.
	greetingTimeout = 20 * time.Second
	// maxDrops is how often in a row a server may go away at once before a caller gives up.
	maxDrops = 200
	// redialPause keeps a caller from spinning on a server that is on its way out.
	redialPause = 20 * time.Millisecond
)

// errDropped reports that the server went away in the middle of an exchange.
var errDropped = errors.New("the server went away")

// Client makes requests of one server. It is safe for concurrent use.
type Client struct {
	paths daemon.Paths
	// OnRemark, if set, is given what a person would like to know while they wait.
	OnRemark func(text string)
	// BeforeStart, if set, is asked before a server is started, with the request's key if it has
	// one. Its error is the request's.
	BeforeStart func(context.Context, proto.Key) error
}

// New returns a client of the server at those paths, which need not be running.
func New(paths daemon.Paths) *Client { return &Client{paths: paths} }

// Locate completes a key with this process's directory and variables. If that directory has been
// deleted it is left empty, which is an error unless the key's own is absolute.
func Locate(key proto.Key) (proto.Key, error) {
	dir, err := syscall.Getwd()
	key.CallerDir, key.Vars = store.Text(dir), store.Texts(environ.NoteMakeChanges(limits.Environ()))
	if err != nil && !filepath.IsAbs(string(key.Dir)) {
		return key, fault.New(fault.BadDirectory, "the current directory is gone or cannot be read").
			WithHint("Change to another one, or give --cwd an absolute path.")
	}
	return key, nil
}

// Inside tells which of this server's terminals and runs this process is in, if any.
func (c *Client) Inside() proto.Inside {
	if os.Getenv("BERTH_SOCKET") != c.paths.Socket {
		return proto.Inside{}
	}
	if os.Getenv(envvar.Event) != "" { // a hook is told of a run, but is no part of it
		return proto.Inside{Terminal: os.Getenv("BERTH_TERMINAL")}
	}
	return proto.Inside{Terminal: os.Getenv("BERTH_TERMINAL"), Run: os.Getenv("BERTH_RUN")}
}

// Call makes a request and returns its reply. Without a server it fails with fault.NoServer.
func Call[Request, Reply any](ctx context.Context, c *Client, op proto.Op[Request, Reply], request Request) (Reply, error) {
	return persist(ctx, c, op, &request, func(conn *proto.Conn) (Reply, error) {
		return await[Reply](ctx, conn, c.showRemark)
	})
}

// persist makes a request and lets follow see it through. When the server goes away meanwhile,
// a repeatable request is made again of its successor, as follow has left it.
func persist[Request, Reply any](ctx context.Context, c *Client, op proto.Op[Request, Reply], request *Request,
	follow func(*proto.Conn) (Reply, error),
) (Reply, error) {
	var none Reply
	conn, err := begin(ctx, c, op, *request, nil)
	if err != nil {
		return none, err
	}
	op.Starts = false // A server that went away has a successor, or else the result is unknown.
	for drops := 0; drops < maxDrops; drops++ {
		began := time.Now()
		reply, err := follow(conn)
		if errors.Is(err, proto.ErrGarbage) {
			return none, fault.New(fault.Version, "cannot read the server's answer: %v", err).
				WithHint("If it is of another release, run 'berth upgrade'.")
		}
		if !errors.Is(err, errDropped) {
			return reply, err
		}
		if !op.Repeatable {
			break
		}
		if time.Since(began) > time.Second {
			drops = 0
		}
		if err := pause(ctx); err != nil {
			return none, err
		}
		conn, err = begin(ctx, c, op, *request, nil)
		if fault.Is(err, fault.NoServer) {
			break
		}
		if err != nil {
			return none, fault.New(fault.Lost, "the server went away, and then %v", err)
		}
	}
	return none, fault.New(fault.Lost, "the server went away before it answered, so the result is unknown")
}

func (c *Client) showRemark(frame proto.Frame) error {
	remark, err := proto.Decode[proto.Remark](frame)
	if remark.Text != "" {
		c.remark("%s", remark.Text)
	}
	return err
}

func (c *Client) remark(format string, args ...any) {
	if c.OnRemark != nil {
		c.OnRemark(fmt.Sprintf(format, args...))
	}
}

// begin sends a request, with a file if there is one, and returns once a server has picked up.
// The caller closes the connection.
func begin[Request, Reply any](ctx context.Context, c *Client, op proto.Op[Request, Reply], request Request, file *os.File) (*proto.Conn, error) {
	for range maxDrops {
		socket, err := c.dial(ctx, op.Starts, op.KeyOf(request))
		if errors.Is(err, daemon.ErrNoServer) {
			return nil, fault.New(fault.NoServer, "no server is running").
				WithHint("'berth', 'berth run' and 'berth open' start one.")
		}
		if err != nil {
			return nil, err
		}
		conn := proto.NewClient(socket)
		err = c.handshake(ctx, conn, func() error { return op.Ask(conn, request, file) })
		if err == nil {
			return conn, nil
		}
		conn.Close()
		// A server that has not greeted has not acted either, so any request may be repeated.
		if !errors.Is(err, errDropped) {
			return nil, err
		}
		if err := pause(ctx); err != nil {
			return nil, err
		}
	}
	return nil, fault.New(fault.Internal, "the server at %s keeps hanging up", c.paths.Socket).WithHint("Run 'berth doctor'.")
}

func (c *Client) dial(ctx context.Context, start bool, key proto.Key) (*net.UnixConn, error) {
	if !start {
		return daemon.Dial(ctx, c.paths, nil)
	}
	return daemon.Dial(ctx, c.paths, &daemon.Start{
		Check: sync.OnceValue(func() error {
			if c.BeforeStart == nil {
				return nil
			}
			return c.BeforeStart(ctx, key)
		}),
		Report: func(notice string) { c.remark("%s", notice) },
	})
}

func (c *Client) handshake(ctx context.Context, conn *proto.Conn, ask func() error) error {
	defer context.AfterFunc(ctx, conn.Close)()
	_ = conn.SetDeadline(time.Now().Add(greetingTimeout))
	// A server that refuses may hang up before it has read everything, and has then said why.
	if err := ask(); fault.Is(err, fault.Limit) {
		return err
	}
	_, err := conn.ReadGreeting()
	switch {
	case err == nil:
		_ = conn.SetDeadline(time.Time{})
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, proto.ErrGarbage):
		return fault.New(fault.Unsupported, "%s is the socket of another program", c.paths.Socket).
			WithHint("Set BERTH_SOCKET to another path.")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fault.New(fault.Timeout, "the server at %s has not answered in %v", c.paths.Socket, greetingTimeout).
			WithHint("Run 'berth doctor'.")
	}
	return errDropped
}

// await passes notes and output to each until the reply comes, and closes the connection.
func await[Reply any](ctx context.Context, conn *proto.Conn, each func(proto.Frame) error) (Reply, error) {
	defer conn.Close()
	defer context.AfterFunc(ctx, conn.Close)()
	// The first decoding of a type is slow. This one is done while the server works.
	_, _ = proto.Decode[Reply](proto.Frame{Data: []byte("{}")})
	var none Reply
	for {
		frame, err := conn.Receive()
		switch {
		case ctx.Err() != nil:
			return none, ctx.Err()
		case errors.Is(err, proto.ErrGarbage), fault.Is(err, fault.Limit):
			return none, err
		case err != nil:
			return none, errDropped
		case frame.Kind == proto.KindReply:
			return proto.Decode[Reply](frame)
		case frame.Kind == proto.KindFailure:
			return none, frame.Failure()
		}
		if err := each(frame); err != nil {
			return none, err
		}
	}
}

func pause(ctx context.Context) error {
	select {
	case <-time.After(redialPause):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
