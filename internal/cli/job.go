package cli

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"berth/internal/fault"
	"berth/internal/jobs"
	"berth/internal/proto"
	"berth/internal/store"
)

// jobRetryPause is how long to give a server that has the jobs but does not answer yet.
const jobRetryPause = 100 * time.Millisecond

func init() {
	register(command{
		use: "job (add | ls | log | run | pause | resume | rm)", group: groupRuns,
		short: "Run commands by the clock",
		long: `Run commands at intervals, by a cron expression or once. Each job has a terminal of its own and
never overlaps itself. Jobs outlive 'berth stop', but run only while a server does.`,
		example: `berth job add fetch --every 15m -- git fetch
berth job ls`,
		subcommands: []command{
			jobAddCommand(), jobListCommand(), jobLogCommand(), jobRunCommand(),
			jobChangeCommand("pause", "Stop a job from coming due", "A run that has started goes on.", pauseJob(true)),
			jobChangeCommand("resume", "Let a paused job come due again", "Times that passed during the pause are not caught up, except that of a one-time job.", pauseJob(false)),
			jobChangeCommand("rm", "Remove a job", "Its run, if any, is cancelled and its terminal closed.", removeJob),
		},
	})
}

// jobChangeCommand declares a subcommand that does one thing to one job.
func jobChangeCommand(name, short, detail string, change action) command {
	return command{
		use: name + " NAME", args: []string{"NAME"}, json: true, complete: firstOnly(completeJobs),
		short: short, long: short + ". " + detail, example: "berth job " + name + " backup",
		do: func(ctx context.Context, in *invocation) error {
			if err := change(ctx, in); err != nil || !in.json {
				return err
			}
			return printJSON(proto.None{})
		},
	}
}

func pauseJob(paused bool) action {
	return func(ctx context.Context, in *invocation) error {
		request := proto.JobPauseRequest{Name: store.Text(in.args[0]), Paused: paused}
		_, served, err := callJobs(ctx, in, proto.JobPause, request, func(s *jobs.Scheduler) (proto.None, error) {
			return proto.None{}, s.SetPaused(in.args[0], paused)
		})
		if err == nil && !served && !paused {
			warnOfNoServer()
		}
		return err
	}
}

func removeJob(ctx context.Context, in *invocation) error {
	_, _, err := callJobs(ctx, in, proto.JobRemove, proto.JobRequest{Name: store.Text(in.args[0])}, func(s *jobs.Scheduler) (proto.None, error) {
		return proto.None{}, s.Remove(in.args[0])
	})
	return err
}

// callJobs makes a request of the server or, if none runs, does the same with the jobs' files.
// Starting a server instead would run the very job that someone is about to pause or remove.
func callJobs[Request, Reply any](ctx context.Context, in *invocation, op proto.Op[Request, Reply], request Request,
	offline func(*jobs.Scheduler) (Reply, error),
) (reply Reply, served bool, err error) {
	paths, err := in.paths()
	if err != nil {
		return reply, false, err
	}
	for range 50 {
		if reply, err = call(ctx, in, op, request); !fault.Is(err, fault.NoServer) {
			return reply, true, err
		}
		var scheduler *jobs.Scheduler
		if scheduler, err = jobs.OpenOffline(paths.State); err == nil {
			for _, notice := range scheduler.Notices() {
				remark("%s", notice)
			}
			reply, err = offline(scheduler)
			scheduler.Close()
		}
		if !errors.Is(err, jobs.ErrServerRuns) {
			break
		}
		time.Sleep(jobRetryPause)
	}
	return reply, false, err
}

func warnOfNoServer() {
	remark("no server is running, so no job runs: 'berth' or 'berth server' starts one")
}

func describeJobs(ctx context.Context, in *invocation) (list []proto.Job, served bool, err error) {
	return callJobs(ctx, in, proto.JobList, proto.None{}, func(s *jobs.Scheduler) ([]proto.Job, error) { return s.Describe(), nil })
}

func completeJobs(cmd *cobra.Command, _ []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, job := range lookUp(cmd, func(ctx context.Context, in *invocation) ([]proto.Job, error) {
		list, _, err := describeJobs(ctx, in)
		return list, err
	}) {
		words = append(words, suggestion(job.Name, job.Command))
	}
	return words, listedInOrder
}

// jobTime writes a time in the caller's zone.
func jobTime(t time.Time) string { return t.Local().Format(time.DateTime) }
