package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "wait (RUN [--text REGEXP] | TARGET --text REGEXP | TARGET --status STATES) [flags]", group: groupRuns,
		args: []string{"RUN or TARGET"}, json: true, proxy: true, complete: firstOnly(completeRunsAndTerminals),
		short: "Wait for a run's output and exit code, or for a text or a status",
		long: `Print a run's output as plain text and exit with its code, during the run or after it.

With --text, wait until a regular expression matches the run's output, and print the match.
^ and $ are the ends of a line. If the run ends first, show its last lines and exit with its
code, or with 125 if that is 0. In a terminal, the search is in what it has printed since its
last run or send began.

With --status, wait until a terminal is in one of the states, and print it with its message.
After a send or a run, an earlier done or error does not count.

A timeout exits with 124 and only stops the waiting.`,
		example: `berth wait r3 --timeout 5m
berth wait r4 --text 'listening on port \d+'
berth wait t2 --text '^>>> $'
berth wait agent --status blocked,done,error`,
		define: defineWait,
	})
}

type waitOptions struct {
	timeout   *time.Duration
	since     int64
	maxOutput *int
	text      store.Text
	states    []string
}

func defineWait(flags *pflag.FlagSet) action {
	var o waitOptions
	o.timeout = durationFlag(flags, "timeout", "stop waiting after this `DURATION`; 0 only looks")
	flags.Int64Var(&o.since, "since", 0, "leave out the output before this `OFFSET`, from an earlier JSON result")
	textFlag(flags, &o.text, "text", "wait for this `REGEXP` in the output", nil)
	flags.Var(&parsedFlag{
		complete: completeStates,
		parse:    func(text string) error { o.states = append(o.states, text); return nil },
	}, "status", "wait for one of these `STATES`, with commas: working, blocked, done, error, idle")
	o.maxOutput = maxOutputFlag(flags)
	return func(ctx context.Context, in *invocation) error {
		var deadline time.Time
		if flags.Changed("timeout") {
			deadline = time.Now().Add(*o.timeout)
		}
		if flags.Changed("status") {
			return o.waitForStatus(ctx, in, deadline)
		}
		if flags.Changed("text") && client.IsRunID(in.args[0]) {
			return o.waitForRunText(ctx, in, deadline)
		}
		if flags.Changed("text") {
			return o.waitForText(ctx, in, deadline)
		}
		return o.waitForRun(ctx, in, deadline)
	}
}

func (o *waitOptions) checkSince() error {
	if o.since < 0 {
		return usageError("--since: %d is not an offset", o.since)
	}
	return nil
}

func (o *waitOptions) waitForRun(ctx context.Context, in *invocation, deadline time.Time) error {
	request := proto.WaitRequest{Run: in.args[0], Since: o.since, Deadline: deadline, Stream: !in.json}
	switch {
	case o.since < 0:
		return o.checkSince()
	case strings.HasPrefix(request.Run, "t"):
		return usageError("%q is not a run, and waiting on a terminal needs --text REGEXP or --status STATES", request.Run)
	case in.json:
		request.MaxOutput = *o.maxOutput
	}
	c, err := in.client()
	if err != nil {
		return err
	}
	run, err := c.Wait(ctx, request, client.Streams{Output: os.Stdout})
	if fault.Is(err, fault.NoServer) {
		return printPastRun(in, request, err)
	}
	if !run.State.Finished() {
		run.Failure = proto.FailureOf(fault.New(fault.Timeout, "timed out: %s is still %s", run.ID, run.State).
			WithHint("Wait again, or run 'berth cancel %s'.", run.ID))
	}
	return finish(in, run, err, false)
}

// printPastRun answers from the record. If that has no such run, the want of a server is the cause.
func printPastRun(in *invocation, request proto.WaitRequest, noServer error) error {
	past, err := in.past()
	if err != nil {
		return err
	}
	run, found := past.Run(request.Run, request.Since, request.MaxOutput)
	if !found {
		return noServer
	}
	if request.Stream {
		if _, err := os.Stdout.WriteString(string(run.Output)); err != nil {
			return err
		}
	}
	return finish(in, run, nil, false)
}

// textReport is the JSON of `berth wait --text`.
type textReport struct {
	Terminal string `json:"terminal"`
	Match    string `json:"match"`
	proto.Failure
}

func (o *waitOptions) waitForText(ctx context.Context, in *invocation, deadline time.Time) error {
	request := proto.WaitTextRequest{Terminal: in.args[0], Pattern: o.text, Deadline: deadline}
	_, err := proto.CompileText(request.Pattern)
	var match store.Text
	if err = cmp.Or(err, in.exclusive("text", "since", "max-output")); err == nil {
		var id string
		id, err = in.terminal(ctx, request.Terminal)
		request.Terminal = cmp.Or(id, request.Terminal)
	}
	if err == nil {
		match, err = call(ctx, in, proto.WaitText, request)
	}
	return finishWait(in, textReport{request.Terminal, string(match), proto.FailureOf(fault.From(err))}, printableLines(string(match)), err, proto.ExitFailed)
}

// finishWait prints how a wait for a text or a status has ended, and gives the exit code for that.
// failed is the code of any failure but a timeout.
func finishWait[Report any](in *invocation, report Report, text string, err error, failed exitStatus) error {
	code := exitStatus(0)
	switch {
	case fault.Is(err, fault.Timeout):
		code = proto.ExitTimeout
	case err != nil:
		code = failed
	}
	switch {
	case in.json:
		err = printJSON(report)
	case err != nil:
		complain(err)
		return code
	default:
		_, err = fmt.Print(text)
	}
	return cmp.Or(err, error(code))
}
