package server

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
	"berth/terminals"
)

// chunkSize is how much recorded output goes into one frame.
const chunkSize = 128 << 10

func init() {
	handle(proto.Wait, (*Server).serveWait)
	handle(proto.WaitRunText, (*Server).serveWaitRunText)
	handle(proto.Runs, (*Server).serveRuns)
	handle(proto.Cancel, (*Server).serveCancel)
}

func (s *Server) serveRuns(context.Context, *caller, proto.None) ([]proto.Run, error) {
	var list []proto.Run
	for _, r := range s.manager.Runs() {
		list = append(list, describeRun(r))
	}
	return list, nil
}

func (s *Server) serveCancel(_ context.Context, c *caller, request proto.CancelRequest) (proto.Run, error) {
	run, err := s.findRun(request.Run)
	if err != nil {
		return proto.Run{}, err
	}
	run.Cancel()
	select {
	case <-run.Done():
		return describeWithOutput(run, 0, 0), nil
	case <-c.present.Done():
		return proto.Run{}, c.present.Err()
	}
}

// serveWait outlasts the server's context, since a server that stops ends its runs first and
// their callers are to learn how.
func (s *Server) serveWait(_ context.Context, c *caller, request proto.WaitRequest) (proto.Run, error) {
	run, err := s.findRun(request.Run)
	if err != nil {
		return proto.Run{}, err
	}
	var reporting sync.WaitGroup
	defer reporting.Wait()
	ctx, cancel := until(c.present, request.Deadline)
	defer cancel()
	if err := avoidWaitingOnCaller(ctx, run, request.Inside); err != nil {
		return proto.Run{}, err
	}
	reporter := progressReporter{caller: c, run: run}
	reporting.Go(func() { reporter.follow(ctx) })

	offset := request.Since
	for stuck := false; ; {
		changed := run.Changed()
		r := run.Record()
		over := r.State.Finished() || ctx.Err() != nil || request.UntilInput && r.WaitingForInput || stuck
		if over && !r.State.Finished() {
			run.ReleaseLines()
		}
		var written <-chan struct{}
		if request.Stream {
			written = run.Output().Changed()
			if offset, err = sendRecorded(c, run.Output(), offset); err != nil {
				return proto.Run{}, err
			}
		}
		if over {
			// The run may have moved on since, but its later output has not been sent.
			return withOutput(describeRun(r), run.Output(), request.Since, request.MaxOutput), c.present.Err()
		}
		var look <-chan time.Time
		if request.UntilInput && r.State == record.Queued {
			look = time.After(remarkAfter)
		}
		select {
		case <-look:
			stuck = run.Status().BehindInput
		case <-changed:
		case <-written:
		case <-ctx.Done():
		}
	}
}

// serveWaitRunText outlasts the server's context, as serveWait does.
func (s *Server) serveWaitRunText(_ context.Context, c *caller, request proto.RunTextRequest) (proto.RunText, error) {
	pattern, err := proto.CompileText(request.Pattern)
	if err != nil {
		return proto.RunText{}, err
	}
	run, err := s.findRun(request.Run)
	if err != nil {
		return proto.RunText{}, err
	}
	ctx, cancel := until(c.present, request.Deadline)
	defer cancel()
	if err := avoidWaitingOnCaller(ctx, run, request.Inside); err != nil {
		return proto.RunText{}, err
	}
	match, end, err := run.WaitText(ctx, pattern, request.Since)
	if err == nil {
		return proto.RunText{Run: describeRun(run.Record()), Found: true, Match: store.Text(match), End: end}, nil
	}
	described := describeRun(run.Record())
	if !errors.Is(err, io.EOF) && described.State.Finished() {
		return s.serveWaitRunText(ctx, c, request) // it has ended since, and its last output may match
	}
	return proto.RunText{Run: described, End: end, LastLines: store.Text(run.Output().LastLines())}, c.present.Err()
}

// avoidWaitingOnCaller keeps a caller that is itself a run from waiting for one that is queued
// behind it. A caller whose deadline has passed only looks.
func avoidWaitingOnCaller(ctx context.Context, run *terminals.Run, caller proto.Inside) error {
	if ctx.Err() != nil {
		return nil //nolint:nilerr // The handler answers with the run as it is.
	}
	parent, _ := terminals.ParseRunID(caller.Run) // a caller that is in no run has none
	return run.MakeWayFor(parent, caller.Group)
}

// sendRecorded sends what has been recorded so far from an offset on, and returns where that ends.
func sendRecorded(c *caller, output *record.Output, offset int64) (int64, error) {
	for size := output.Size(); offset < size; {
		data, start := output.ReadFrom(offset, chunkSize)
		offset = start + int64(len(data))
		if err := c.conn.SendOutput(data, proto.Position{Bytes: offset, Text: offset}); err != nil {
			return offset, err
		}
	}
	return offset, nil
}
