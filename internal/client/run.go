package client

import (
	"context"
	"crypto/rand"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"syscall"

	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

// Streams connects a caller to a run. Any field may be nil.
type Streams struct {
	// Output receives what is streamed. If it fails, so does the call: Run first ends the
	// command as a closed pipe would.
	Output io.Writer
	// Stderr receives the stderr of a run with pipes, whose stdout goes to Output.
	Stderr io.Writer
	// Stdin feeds a run that asked for it.
	Stdin io.Reader
	// Cancel, once closed, cancels the run. Run still returns how it ended.
	Cancel <-chan struct{}
}

// Run submits a run and follows it to its end, through any change of server. The run starts at
// most once. Ending ctx only abandons it.
//
// With an error, the reply describes the failure and names the run if it was accepted.
func (c *Client) Run(ctx context.Context, request proto.RunRequest, streams Streams) (proto.RunReply, error) {
	if request.Token == "" {
		request.Token = rand.Text()
	}
	request.Inside.Group = syscall.Getpgrp()
	heedful, warned := c.heeding()
	f := &follower{client: c, heedful: heedful, streams: streams, piped: request.Pipe}
	defer f.releasePipes()
	reply, err := persist(ctx, heedful, proto.Submit, &request, func(conn *proto.Conn) (proto.RunReply, error) {
		defer f.relayOrders(conn)()
		reply, err := await[proto.RunReply](ctx, conn, func(frame proto.Frame) error {
			if frame.Kind == proto.KindNote {
				return f.progress(frame)
			}
			return f.runOutput(conn, frame)
		})
		if f.run != "" {
			request.Resume = &f.position
		}
		return reply, err
	})
	if reply.Inline != nil {
		reply.Run, err = runInline(ctx, request, reply, streams)
	}
	if err == nil {
		err = f.outputErr
	}
	if sizes := reply.Run.PipeBytes; err == nil && request.Format != "" && sizes != nil && *sizes == f.position.Offsets() {
		reply.Run.Truncated = false // at most the tab's copy is
	}
	if failed := f.stdinErr.Load(); err == nil && failed != nil {
		err = failed
	}
	if err != nil {
		reply = proto.RunReply{Run: f.failed(err)}
	}
	reply.Run.Warnings = warned.with(reply.Run.Warnings)
	return reply, err
}

// Wait follows a run until it is over or the request's deadline has passed, through any change of
// server, and returns it as it then is. With an error, the run describes the failure.
func (c *Client) Wait(ctx context.Context, request proto.WaitRequest, streams Streams) (proto.Run, error) {
	request.Inside = c.Inside()
	request.Inside.Group = syscall.Getpgrp()
	heedful, warned := c.heeding()
	f := &follower{client: c, heedful: heedful, streams: streams}
	run, err := persist(ctx, heedful, proto.Wait, &request, func(conn *proto.Conn) (proto.Run, error) {
		return await[proto.Run](ctx, conn, func(frame proto.Frame) error {
			if frame.Kind == proto.KindNote {
				return f.progress(frame)
			}
			data, end, err := frame.Output()
			if err != nil {
				return err
			}
			if gap := end.Text - int64(len(data)) - request.Since; gap > 0 {
				heedful.remark("%d bytes of the output were not kept", gap)
			}
			request.Since = end.Text
			return write(streams.Output, data)
		})
	})
	if err != nil {
		run = f.failed(err)
	}
	run.Warnings = warned.with(run.Warnings)
	return run, err
}

// follower is what a caller knows of its run. It outlives a connection.
type follower struct {
	// What is said through heedful is also among the result's warnings, unlike news of progress.
	client, heedful *Client
	streams         Streams

	// run and terminal are empty until the run is known to be accepted.
	run, terminal string
	position      proto.Position
	waitsFor      string
	waiting       bool
	outputErr     error

	piped bool
	// held are the run's FIFOs.
	held []*os.File

	feeding  sync.Once
	stdinErr atomic.Pointer[fault.Error]
}

func (f *follower) failed(err error) proto.Run {
	run := proto.FailedRun(err)
	run.ID, run.Terminal = f.run, f.terminal
	return run
}

func (f *follower) progress(frame proto.Frame) error {
	p, err := proto.Decode[proto.Progress](frame)
	if err != nil {
		return err
	}
	if p.Run == "" {
		return f.heedful.showRemark(frame)
	}
	f.run, f.terminal = p.Run, p.Terminal
	if p.WaitsFor != "" && p.WaitsFor != f.waitsFor {
		f.waitsFor = p.WaitsFor
		f.client.remark("%s is queued, waiting for %s", p.Run, p.WaitsFor)
	}
	if p.WaitingForInput && !f.waiting {
		f.client.remark("%s is waiting for input in %s: answer in its tab, or with 'berth send %[2]s --enter TEXT'", p.Run, p.Terminal)
	}
	f.waiting = p.WaitingForInput
	if p.StdinPath != "" {
		f.feeding.Do(func() {
			f.holdPipes(p.PipePaths)
			go f.feed(p.StdinPath)
		})
	}
	return nil
}

// holdPipes may fail: a crash of the server then makes the run lost.
func (f *follower) holdPipes(paths [2]store.Text) {
	for _, path := range paths {
		if fifo, err := os.OpenFile(string(path), os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
			f.held = append(f.held, fifo)
		}
	}
}

func (f *follower) releasePipes() {
	for _, fifo := range f.held {
		_ = fifo.Close()
	}
}

func write(to io.Writer, data []byte) error {
	if to == nil {
		return nil
	}
	_, err := to.Write(data)
	return err
}

func (f *follower) runOutput(conn *proto.Conn, frame proto.Frame) error {
	data, end, err := frame.Output()
	if err != nil {
		return err
	}
	to := f.streams.Output
	if f.piped && end.Offsets()[record.Stderr] != f.position.Offsets()[record.Stderr] {
		to = f.streams.Stderr
	}
	f.position = end
	if f.outputErr == nil {
		if f.outputErr = write(to, data); f.outputErr != nil {
			order(conn, proto.OrderBreakPipe)
		}
	}
	return nil
}

// relayOrders gives a server the orders that stand, and the cancellation whenever it comes.
func (f *follower) relayOrders(conn *proto.Conn) (stop func()) {
	if f.outputErr != nil {
		order(conn, proto.OrderBreakPipe)
	}
	stopped := make(chan struct{})
	go func() {
		select {
		case <-f.streams.Cancel:
			order(conn, proto.OrderCancel)
		case <-stopped:
		}
	}()
	return func() { close(stopped) }
}

// order ignores a broken connection, since the next one is given the order again.
func order(conn *proto.Conn, o proto.Order) { _ = proto.Send(conn, proto.KindNote, o) }

// feed copies stdin to the command. The server is not on the way, so a change of server loses nothing.
func (f *follower) feed(path store.Text) {
	fifo, err := os.OpenFile(string(path), os.O_WRONLY, 0)
	if err != nil {
		return // The run ended before it read anything.
	}
	defer fifo.Close()
	if f.streams.Stdin == nil {
		return
	}
	buf := make([]byte, 64<<10)
	for {
		n, readErr := f.streams.Stdin.Read(buf)
		if _, err := fifo.Write(buf[:n]); err != nil || readErr == io.EOF {
			return // A command need not read all of its input.
		}
		if readErr != nil {
			f.stdinErr.Store(fault.New(fault.Storage, "the command got only a part of its input: %v", readErr))
			return
		}
	}
}
