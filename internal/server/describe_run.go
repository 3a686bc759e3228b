package server

import (
	"time"

	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
	"berth/terminals"
)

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

// withOutput adds only the size of the output unless limit is positive.
func withOutput(run proto.Run, output *record.Output, since int64, limit int) proto.Run {
	run = run.WithPipes(output.Pipes(), limit)
	if limit <= 0 {
		run.Offset = output.Size()
		return run
	}
	return withExcerpt(run, output, since, limit)
}

// withExcerpt adds the output from an offset on, cut to limit bytes if that is positive.
func withExcerpt(run proto.Run, output *record.Output, since int64, limit int) proto.Run {
	text, end, truncated := output.Excerpt(since, limit)
	run.Output, run.Offset, run.Truncated = store.Text(text), end, run.Truncated || truncated
	return run
}

// terminalName is empty for a run that has no terminal.
func terminalName(id uint64) string { return idOrNone(terminals.ID(id)) }
