package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/pflag"
	"golang.org/x/term"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

func init() {
	register(command{
		use: "run [flags] (-- CMD [ARG...] | -c LINE)", group: groupRuns,
		args: []string{"[CMD...]"}, json: true, proxy: true, complete: completeProgram,
		short: "Run a command in a project's terminal, and get its output and exit code",
		long: `Run a command in the terminal of an environment and a directory, opening it if needed.

After -- comes a program from PATH, whose arguments arrive byte for byte. A line given with
-c is read by the terminal's own shell, so its exports and functions carry over.

The exit code is the command's, or 124 for a timeout, 130 if the run was cancelled, and 125
if berth itself failed. Ctrl-C cancels the run.`,
		example: `berth run --env .venv --cwd app -- pytest -q
berth run -c 'make 2>&1 | tail'
berth run --pipe -- tar cz src > src.tgz
berth run --background -- npm run dev`,
		define: defineRun,
	})
}

// cancelPatience is how long a cancelled run's end is waited for: the 3 s until an ignored
// interrupt is followed by a kill, and some more.
const cancelPatience = 6 * time.Second

type runOptions struct {
	key       keyFlags
	command   commandFlags
	placement *proto.Placement
	timeout   *time.Duration
	maxOutput *int
	ifBusy    proto.IfBusy
	vars      []string

	project, noWait, background, restart, stdin, pipe, raw, quiet bool
}

func defineRun(flags *pflag.FlagSet) action {
	var o runOptions
	flags.SetInterspersed(false)
	o.command.define(flags)
	o.key.define(flags)
	flags.BoolVar(&o.project, "project", false, "use the terminal of the project's root, and still start in the directory")
	o.placement = placementFlags(flags)
	flags.BoolVar(&o.noWait, "no-wait", false, "print the run's id and return")
	flags.BoolVar(&o.background, "background", false, "--no-wait, in a terminal dedicated to this command")
	flags.BoolVar(&o.restart, "restart", false, "--background, in place of what runs in that terminal, even the same command")
	o.timeout = durationFlag(flags, "timeout", "interrupt, then kill, after this `DURATION`, queueing included")
	choiceFlag(flags, &o.ifBusy, "if-busy", "the `POLICY` for a terminal in use: auto (default), queue, new, interrupt or fail",
		proto.BusyAuto, proto.BusyQueue, proto.BusyNew, proto.BusyInterrupt, proto.BusyFail)
	flags.BoolVar(&o.stdin, "stdin", false, "feed stdin to the command, which otherwise reads the tab's keyboard")
	flags.BoolVar(&o.pipe, "pipe", false, "connect the command's stdin, stdout and stderr to this process's, byte for byte")
	flags.StringArrayVarP(&o.vars, "set", "e", nil, "set `VAR=VALUE` for this command only; may be repeated")
	flags.BoolVar(&o.raw, "raw", false, "print the bytes as the command wrote them")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print neither output nor remarks")
	o.maxOutput = maxOutputFlag(flags)
	return o.run
}

func (o *runOptions) check(in *invocation) error {
	if len(in.args) > 0 && in.cmd.ArgsLenAtDash() != 0 {
		return usageError("'berth run' does not expect the argument %q", in.args[0]).
			WithHint("Put -- before a program, and quotes around the line of -c.")
	}
	return cmp.Or(checkVars(o.vars), in.exclusive("stdin", "no-wait", "background", "restart"),
		in.exclusive("pipe", "raw", "quiet", "no-wait", "background", "restart"), in.exclusive("raw", "json", "quiet", "no-wait", "background", "restart"))
}

func (o *runOptions) request(in *invocation) (proto.RunRequest, error) {
	if err := o.check(in); err != nil {
		return proto.RunRequest{}, err
	}
	argv, line, err := o.command.command(in)
	if err != nil {
		return proto.RunRequest{}, err
	}
	key, err := o.key.key()
	o.background = o.background || o.restart
	watched := !o.pipe && !in.json && !o.quiet && term.IsTerminal(syscall.Stdout)
	r := proto.RunRequest{
		Key: key, Placement: *o.placement, Argv: argv, Line: line, SetVars: store.Texts(o.vars),
		Timeout: *o.timeout, IfBusy: o.ifBusy, Background: o.background, NoWait: o.noWait || o.background,
		Restart: o.restart, Stdin: o.stdin || o.pipe, Pipe: o.pipe, NoPager: !watched, Project: o.project,
	}
	switch {
	case o.quiet:
	case in.json:
		r.MaxOutput = *o.maxOutput
	case r.NoWait:
	case o.raw || o.pipe:
		r.Format = proto.Raw
	case watched:
		r.Format = proto.Styled
	default:
		r.Format = proto.Plain
	}
	return r, err
}

func (o *runOptions) run(ctx context.Context, in *invocation) error {
	go proto.Submit.Prepare() // while the socket is found and reached
	request, err := o.request(in)
	if err != nil {
		return err
	}
	c, err := in.client()
	if err != nil {
		return err
	}
	if o.quiet {
		c.OnRemark = nil
	}
	request.Inside = c.Inside()
	run, err := runUntilSignalled(ctx, c, request, os.Stdout)
	if err != nil || !request.NoWait || run.State == record.Failed {
		return finish(in, run, err, o.quiet)
	}
	switch {
	case in.json:
		return printJSON(run.Public())
	case o.quiet:
		return nil
	}
	_, err = fmt.Println(run.ID)
	return err
}

// runUntilSignalled cancels the run at an interrupt or SIGTERM, and stops waiting at a second.
func runUntilSignalled(ctx context.Context, c *client.Client, request proto.RunRequest, output io.Writer) (proto.Run, error) {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	// A closed stdout is to be an error that can be passed on, and not the end of this process.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	cancel, done := make(chan struct{}), make(chan struct{})
	var reply proto.RunReply
	var err error
	go func() {
		defer close(done)
		reply, err = c.Run(ctx, request, client.Streams{Output: output, Stderr: os.Stderr, Stdin: os.Stdin, Cancel: cancel})
	}()
	select {
	case <-done:
		return reply.Run, err
	case <-signals:
	}
	close(cancel)
	select {
	case <-done:
		return reply.Run, err
	case <-signals:
	case <-time.After(cancelPatience):
	}
	abandoned := fault.New(fault.Cancelled, "the run was cancelled, and its end was not waited for")
	return proto.FailedRun(abandoned), abandoned
}

// finish reports how a run ended, or the failure that stands for it, and passes on the exit code.
func finish(in *invocation, run proto.Run, err error, quiet bool) error {
	if errors.Is(err, syscall.EPIPE) {
		return exitStatus(128 + syscall.SIGPIPE)
	}
	code := proto.ExitFailed
	switch {
	case run.ExitCode != nil:
		code = *run.ExitCode
	case run.ErrorCode == fault.Timeout:
		code = proto.ExitTimeout
	}
	switch {
	case in.json:
		if err := printJSON(run.Public()); err != nil {
			return err
		}
	case run.Err() != nil && (!quiet || code == proto.ExitFailed):
		complain(run.Err())
	case run.Truncated && !quiet:
		remark("a part of the output of %s may be missing", run.ID)
	}
	return exitStatus(code)
}
