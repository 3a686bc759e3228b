package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/internal/store"
)

// recallTimeout is how long the server may take to let go of the terminal.
const recallTimeout = 3 * time.Second

// AttachOptions says where to start.
type AttachOptions struct {
	// Terminal is an id as the user wrote it; empty for the terminal used last.
	Terminal string
	// Open starts at the current directory's terminal instead. It and the server are started if need be.
	Open bool
	// Session, with Open, names the session to return to, or else to make here.
	Session store.Text
}

// attachment is this process's stay in front of a server and its successors.
type attachment struct {
	client  *Client
	request proto.AttachRequest
	signals chan os.Signal
}

// Attach shows the server's tabs in this process's terminal, and returns a line that says why it
// ended. However it ends, the terminal is left as it was found.
func (c *Client) Attach(ctx context.Context, options AttachOptions) (farewell string, err error) {
	key, err := Locate(proto.Key{})
	if err != nil && options.Open {
		return "", err
	}
	a := attachment{client: c, signals: make(chan os.Signal, 8)}
	a.request = proto.AttachRequest{Key: key, Open: options.Open, SessionName: options.Session, Terminal: options.Terminal, Inside: a.client.Inside()}
	a.request.Session, _ = unix.Getsid(0) // it cannot fail for this process

	ctx, stop := signal.NotifyContext(ctx, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	defer stop()
	signal.Notify(a.signals, syscall.SIGWINCH, syscall.SIGTSTP, syscall.SIGCONT)
	defer signal.Stop(a.signals)

	for {
		reply, err := a.stay(ctx)
		switch {
		case ctx.Err() != nil:
			return "", fault.New(fault.Cancelled, "detached by a signal")
		case err != nil:
			return "", err
		case reply.Ending != proto.Suspended && reply.Ending != proto.Recalled:
			return farewellFor(reply), nil
		}
		a.suspend(ctx)
	}
}

func farewellFor(reply proto.AttachReply) string {
	switch reply.Ending {
	case proto.Switched:
		return "[already inside berth: switched to " + reply.Terminal + "]"
	case proto.Emptied:
		return "[exited]"
	case proto.Stopped:
		return "[server stopped]"
	default:
		return "[detached]"
	}
}

// stay lends the terminal to the server, and to each successor, until one gives it back.
func (a *attachment) stay(ctx context.Context) (proto.AttachReply, error) {
	outer, err := openOuter()
	if err != nil {
		return proto.AttachReply{}, err
	}
	defer outer.restore(ctx)
	for drops := 0; drops < maxDrops; drops++ {
		op := proto.Attach
		op.Starts = a.request.Open
		var conn *proto.Conn
		err := outer.withFile(func(file *os.File) (err error) {
			conn, err = begin(ctx, a.client, op, a.request, file)
			return err
		})
		if a.request.Resume && fault.Is(err, fault.NoServer) {
			break
		}
		if err != nil {
			return proto.AttachReply{}, err
		}
		began := time.Now()
		reply, err := a.converse(ctx, conn, outer)
		if !errors.Is(err, errDropped) {
			return reply, err
		}
		if time.Since(began) > time.Second {
			drops = 0
		}
		if err := pause(ctx); err != nil {
			return reply, err
		}
	}
	return proto.AttachReply{}, fault.New(fault.NoServer, "the server is gone").WithHint("Run 'berth' to start it again.")
}

// converse follows one server until it has let go of the terminal.
func (a *attachment) converse(ctx context.Context, conn *proto.Conn, outer *outerTerminal) (proto.AttachReply, error) {
	done, forwarded := make(chan struct{}), make(chan struct{})
	var recalled atomic.Bool
	go func() {
		defer close(forwarded)
		a.forwardSignals(ctx, conn, outer, done, &recalled)
	}()
	// Even after a signal the reply is awaited: until then the server may still be painting.
	reply, err := await[proto.AttachReply](context.WithoutCancel(ctx), conn, func(frame proto.Frame) error {
		news, err := proto.Decode[proto.AttachNews](frame)
		if news.Text != "" && !a.request.Resume {
			fmt.Fprintln(os.Stderr, "berth:", plain.Printable(news.Text))
		}
		if news.Focused != "" {
			a.request.Terminal = news.Focused
		}
		if !news.Accepted {
			return err
		}
		a.request.Open, a.request.Resume = false, true
		if err := outer.prepare(); err != nil {
			return err
		}
		tell(conn, proto.Lend)
		return nil
	})
	close(done)
	<-forwarded
	if reply.Terminal != "" {
		a.request.Terminal = reply.Terminal
	}
	if recalled.Load() && errors.Is(err, errDropped) {
		return proto.AttachReply{Ending: proto.Recalled}, nil
	}
	return reply, err
}

func (a *attachment) forwardSignals(ctx context.Context, conn *proto.Conn, outer *outerTerminal, done <-chan struct{}, recalled *atomic.Bool) {
	for !recalled.Load() {
		select {
		case <-done:
			return
		case <-ctx.Done():
			recalled.Store(true)
		case sig := <-a.signals:
			if sig == syscall.SIGTSTP {
				recalled.Store(true)
				break
			}
			if sig == syscall.SIGCONT { // whoever stopped this process may have used the terminal
				outer.keepRaw()
			}
			tell(conn, proto.Resized)
		}
	}
	_ = conn.SetDeadline(time.Now().Add(recallTimeout))
	tell(conn, proto.Recall)
}

// tell sends a note. A server that is gone is noticed by the reader.
func tell(conn *proto.Conn, event proto.AttachEvent) {
	_ = proto.Send(conn, proto.KindNote, proto.AttachNote{Event: event})
}

// suspend stops this job until its shell continues it.
func (a *attachment) suspend(ctx context.Context) {
	if syscall.Getpgrp() == a.request.Session {
		return // no shell is there to do so
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, syscall.SIGCONT)
	defer signal.Stop(continued)
	if syscall.Kill(0, syscall.SIGSTOP) != nil {
		return
	}
	select {
	case <-continued:
	case <-ctx.Done():
	}
}
