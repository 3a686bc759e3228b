package server

import (
	"context"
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
	handle(proto.Runs, (*Server).serveRuns)
	handle(proto.Cancel, (*Server).serveCancel)
}

// findRun looks a run up by its id as a user wrote it.
func (s *Server) findRun(word string) (*terminals.Run, error) {
	id, err := terminals.ParseRunID(word)
	if err != nil {
		return nil, err
	}
	return s.manager.Run(id)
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
	if ctx.Err() == nil {
		parent, _ := terminals.ParseRunID(request.Inside.Run) // a caller that is in no run has none
		if err := run.MakeWayFor(parent, request.Inside.Group); err != nil {
			return proto.Run{}, err
		}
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

func describeRun(r record.Run) proto.Run {
	run := proto.Run{
		Terminal: terminalName(r.Terminal), Created: r.Created,
		Env: r.Env, Cwd: r.Dir, Name: r.Name, Job: r.Job, Command: r.Command(),
		State: r.State, ExitCode: r.ExitCode, Truncated: r.Truncated, WaitingForInput: r.WaitingForInput,
		Failure: proto.FailureOf(r.Error), Warnings: r.Warnings,
	}
	if r.ID != 0 {
		run.ID, run.QueuedAt = terminals.RunID(r.ID).String(), &r.Queued
	}
	if !r.Started.IsZero() {
		end := r.Finished
		if end.IsZero() {
			end = time.Now()
		}
		run.StartedAt, run.DurationMS = &r.Started, max(end.Sub(r.Started).Milliseconds(), 0)
	}
	return run
}

// describeWithOutput reads the record before the output, so that a finished run has all of it.
func describeWithOutput(run *terminals.Run, since int64, limit int) proto.Run {
	return withOutput(describeRun(run.Record()), run.Output(), since, limit)
}

func withOutput(run proto.Run, output *record.Output, since int64, limit int) proto.Run {
	run = run.WithPipes(output.Pipes(), limit)
	if limit <= 0 {
		run.Offset = output.Size()
		return run
	}
	text, end, truncated := output.Excerpt(since, limit)
	run.Output, run.Offset, run.Truncated = store.Text(text), end, run.Truncated || truncated
	return run
}

// terminalName is empty for a run that has no terminal.
func terminalName(id uint64) string {
	if id == 0 {
		return ""
	}
	return terminals.ID(id).String()
}
