package mcp

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"berth/internal/client"
	"berth/internal/command"
	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

// cancelTimeout bounds the cancelling of a run whose call was itself cancelled.
const cancelTimeout = 10 * time.Second

// replyPatience is how long such a call waits to learn the run's id. Only finding an environment takes
// longer, and a run whose caller leaves during that is never queued.
const replyPatience = time.Second

const runDescription = `Run a command in the terminal of a directory, with that directory's environment active, and get its exit code and its output (stdout and stderr merged, as plain text). Use this for every command: builds, tests, git, scripts.

Give either command (a shell line) or argv (a program and its exact arguments, with no quoting to get wrong). Every run starts in cwd, so cd does not carry over to the next; exported variables and functions do. Pagers are off. Runs in one terminal go one at a time: give each a different name to run several side by side.

It returns when the command ends, when it waits for input, or after wait_seconds (default 48). In the last two cases state is "running" or "queued" and the command goes on: use wait, send or cancel, and do not run it again.

For a server or a watcher that never ends, set background: it gets a terminal of its own, and asking again while it runs returns the same run. Then call wait with that run and the text that says it is up. To replace it, set restart.`

const cancelDescription = `Stop a queued or running run: it is interrupted as by Ctrl-C, and killed if it ignores that for 3 seconds. The terminal stays for the next run. Returns how the run ended; a run that is already over is left as it is. Prefer this to sending ctrl+c and to close.`

type runInput struct {
	Command        string            `json:"command,omitempty" jsonschema:"a line for the user's shell; pipes, && and several lines work"`
	Argv           []string          `json:"argv,omitempty" jsonschema:"instead of command: a program and its arguments, passed exactly"`
	Cwd            string            `json:"cwd,omitempty" jsonschema:"the directory to run in; default: the one that this server's instructions name"`
	Env            string            `json:"env,omitempty" jsonschema:"the environment: auto (default), none, a path such as .venv, or a name"`
	Name           string            `json:"name,omitempty" jsonschema:"use a dedicated terminal with this name, so as not to queue behind other runs"`
	Vars           map[string]string `json:"vars,omitempty" jsonschema:"environment variables for this command only"`
	Background     bool              `json:"background,omitempty" jsonschema:"start it in a terminal of its own and return at once, unless wait_seconds is given"`
	Project        bool              `json:"project,omitempty" jsonschema:"use the terminal of the project's root, so that its folders share one; the command still starts in cwd"`
	Session        string            `json:"session,omitempty" jsonschema:"open a new terminal in the session with this name; default: its project's"`
	Split          string            `json:"split,omitempty" jsonschema:"right or down: open a new terminal as a pane beside your own, not as a tab; give it a name"`
	Show           bool              `json:"show,omitempty" jsonschema:"move the user's focus to the terminal; only if they want to watch or must answer"`
	Restart        bool              `json:"restart,omitempty" jsonschema:"background, in place of what runs in that terminal, even the same command"`
	Pipe           bool              `json:"pipe,omitempty" jsonschema:"give the command pipes and no terminal, and get stdout and stderr apart and unchanged; its stdin is empty"`
	WaitSeconds    *float64          `json:"wait_seconds,omitempty" jsonschema:"stop waiting after this long and leave the command running; default 48"`
	TimeoutSeconds *float64          `json:"timeout_seconds,omitempty" jsonschema:"end the command after this long, queueing included; default: never"`
	IfBusy         string            `json:"if_busy,omitempty" jsonschema:"if the terminal is in use: auto (default; queue behind runs), queue, new (a fresh terminal), interrupt (cancel the active run) or fail"`
	MaxOutput      int               `json:"max_output,omitempty" jsonschema:"cut the output to its head and tail at this many bytes; default: what keeps the result under 50,000 characters"`
}

// runReport is a run as a model sees it. It leaves out what is not known or does not apply.
type runReport struct {
	ID              string   `json:"id,omitempty" jsonschema:"the run, for wait and cancel"`
	Terminal        string   `json:"terminal" jsonschema:"its terminal, for send, capture and close"`
	State           string   `json:"state,omitempty" jsonschema:"queued, running, done, timeout, cancelled, failed (it never started) or lost (the result is unknown)"`
	ExitCode        *int     `json:"exit_code,omitempty" jsonschema:"absent until there is one"`
	Output          *string  `json:"output,omitempty"`
	Stdout          *string  `json:"stdout,omitempty" jsonschema:"with pipe, in place of output; always from its start"`
	Stderr          *string  `json:"stderr,omitempty" jsonschema:"likewise"`
	Truncated       bool     `json:"truncated,omitempty" jsonschema:"a part of the output is left out"`
	Omitted         *span    `json:"omitted,omitempty" jsonschema:"the part that is left out; give these two to wait to read it"`
	Offset          *int64   `json:"offset,omitempty" jsonschema:"give this to wait as since, to get only later output"`
	WaitingForInput bool     `json:"waiting_for_input,omitempty"`
	Cwd             string   `json:"cwd,omitempty"`
	Env             string   `json:"env,omitempty"`
	DurationMS      int64    `json:"duration_ms,omitempty"`
	Warnings        []string `json:"warnings,omitempty" jsonschema:"berth's own remarks, such as that a part of the project's environment is not loaded"`
	Error           string   `json:"error,omitempty"`
	ErrorCode       string   `json:"error_code,omitempty"`
	Next            string   `json:"next,omitempty" jsonschema:"what can be done now"`
}

func (r runReport) failed() bool {
	return r.State == record.Failed.String() || r.State == record.Lost.String()
}

// reportRun leaves out the output.
func reportRun(run proto.Run) runReport {
	run = run.Public()
	report := runReport{
		ID: run.ID, Terminal: run.Terminal, State: run.State.String(), ExitCode: run.ExitCode,
		Truncated: run.Truncated, Offset: &run.Offset, WaitingForInput: run.WaitingForInput,
		Cwd: string(run.Cwd), Env: string(run.Env), DurationMS: run.DurationMS,
		Error: abridged(run.Error, maxMessage), ErrorCode: string(run.ErrorCode), Next: abridged(run.Hint, maxMessage),
	}
	for _, warning := range run.Warnings {
		report.Warnings = append(report.Warnings, abridged(warning, maxMessage))
	}
	again := fmt.Sprintf("wait with run %q and since %d", run.ID, run.Offset)
	switch {
	case run.WaitingForInput:
		report.Next = fmt.Sprintf("The command is waiting for input. Answer with send to terminal %q, or ask the user to, then %s; or cancel it.", run.Terminal, again)
	case run.State == record.Queued:
		report.Next = fmt.Sprintf("The command has not started: terminal %q is starting or in use, which capture shows. Call %s, or cancel it.", run.Terminal, again)
	case run.State == record.Running:
		report.Next = fmt.Sprintf("The command is still running. Call %s, or cancel it.", again)
	}
	return report
}

// report tells of a run whose output was asked for from since on.
func (t tools) report(ctx context.Context, run proto.Run, since int64, l limit) runReport {
	state, output := t.reportState(ctx, run), excerptOf(run, since)
	if run.Stdout != nil {
		return reportPipes(state, run, l)
	}
	return fit(l, func(room int) runReport {
		report := state
		text, omitted := output.cut(room)
		if report.Output, report.Omitted = readable(text), omitted; omitted != nil {
			report.Truncated = true
			report.Next = strings.TrimSpace(report.Next + " " + howToRead(run.ID, *omitted))
		}
		return report
	})
}

func howToRead(run string, rest span) string {
	return fmt.Sprintf("For the output that is left out, call wait with run %q, since %d and until %d.", run, rest.Since, rest.Until)
}

// reportState is reportRun, and names the run that a queued one waits for.
func (t tools) reportState(ctx context.Context, run proto.Run) runReport {
	report := reportRun(run)
	if run.State != record.Queued {
		return report
	}
	runs, _ := client.Call(ctx, t.client, proto.Runs, proto.None{}) // without them, the report only says less
	for _, ahead := range runs {
		if ahead.Terminal != run.Terminal || ahead.State != record.Running || ahead.ID == run.ID {
			continue
		}
		doing := "is still running"
		if ahead.WaitingForInput {
			doing = "is waiting for input"
		}
		report.Next = fmt.Sprintf("The command has not started: it is queued behind run %q (%s), which %s. Answer or cancel that run, or let it end, "+
			"and call wait with run %q; or cancel this one and run it under a name.", ahead.ID, abridged(ahead.Command, listedCommand), doing, run.ID)
	}
	return report
}

func (t tools) run(ctx context.Context, in runInput) (runReport, error) {
	patience := defaultWait
	if in.Background = in.Background || in.Restart; in.Background {
		patience = 0
	}
	patience, waitErr := seconds("wait_seconds", in.WaitSeconds, patience)
	limit, limitErr := outputLimit(in.MaxOutput)
	request, err := t.request(in)
	if err := cmp.Or(err, waitErr, limitErr); err != nil {
		return runReport{}, err
	}
	deadline := time.Now().Add(patience)
	// The reply is needed even by a call that is cancelled meanwhile, which has to end the run.
	submitting, giveUp := context.WithCancel(context.WithoutCancel(ctx))
	defer giveUp()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(replyPatience, giveUp) })()
	reply, err := t.client.Run(submitting, request, client.Streams{})
	if err != nil {
		return runReport{}, err
	}
	id := reply.Run.ID
	run, err := t.client.Wait(ctx, proto.WaitRequest{Run: id, Deadline: deadline, MaxOutput: limit.bytes(), UntilInput: true}, client.Streams{})
	if ctx.Err() != nil && !in.Background {
		// The agent will never learn this run's id, so it ends as it would with Ctrl-C in 'berth run'.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cancelTimeout)
		defer cancel()
		_, cancelErr := client.Call(ctx, t.client, proto.Cancel, proto.CancelRequest{Run: id})
		return runReport{}, cmp.Or(cancelErr, err)
	}
	// The run was accepted, so even a failure names it.
	run.ID, run.Terminal = id, cmp.Or(run.Terminal, reply.Run.Terminal)
	later := slices.DeleteFunc(run.Warnings, func(warning string) bool { return slices.Contains(reply.Run.Warnings, warning) })
	run.Warnings = slices.Concat(reply.Run.Warnings, later)
	return t.report(ctx, run, 0, limit), nil
}

func (t tools) request(in runInput) (proto.RunRequest, error) {
	request := proto.RunRequest{
		Argv: store.Texts(in.Argv), Line: store.Text(in.Command), IfBusy: proto.IfBusy(in.IfBusy),
		Background: in.Background, Restart: in.Restart, Pipe: in.Pipe, NoWait: true, NoPager: true, Project: in.Project,
		Placement: proto.Placement{Show: in.Show, Split: proto.Split(in.Split), Session: store.Text(in.Session)},
	}
	if !slices.Contains([]proto.Split{"", proto.SplitRight, proto.SplitDown}, request.Placement.Split) {
		return request, fault.New(fault.Usage, "split: %q is neither right nor down", in.Split)
	}
	if _, err := command.ParseSessionName(in.Session); err != nil && in.Session != "" {
		return request, fault.New(fault.Usage, "session: %v", err)
	}
	if (in.Command == "") == (len(in.Argv) == 0) {
		return request, fault.New(fault.Usage, "give exactly one of command and argv")
	}
	if len(in.Argv) > 0 && in.Argv[0] == "" {
		return request, fault.New(fault.Usage, "argv: the program's name is empty")
	}
	for _, name := range slices.Sorted(maps.Keys(in.Vars)) {
		if !environ.ValidName(name) {
			return request, fault.New(fault.Usage, "vars: %q is not the name of a variable", name)
		}
		request.SetVars = append(request.SetVars, store.Text(name+"="+in.Vars[name]))
	}
	// JSON can hold a NUL, which no argument of a program can.
	for _, text := range slices.Concat(request.Argv, request.SetVars, store.Texts([]string{in.Command, in.Name})) {
		if strings.Contains(string(text), "\x00") {
			return request, fault.New(fault.Usage, "a command, a variable or a name cannot hold a NUL byte")
		}
	}
	// An agent that is itself a run would otherwise queue behind itself.
	if own := t.client.Inside().Run; own != "" && in.Name == "" && !in.Background {
		in.Name = "mcp:" + own
	}
	key, err := client.Locate(proto.Key{Env: store.Text(in.Env), Dir: store.Text(in.Cwd), Name: store.Text(in.Name)})
	if err != nil {
		return request, err
	}
	request.Key = key
	request.Timeout, err = seconds("timeout_seconds", in.TimeoutSeconds, 0)
	return request, err
}

type cancelInput struct {
	Run string `json:"run" jsonschema:"a run's id, such as r3"`
}

func (t tools) cancel(ctx context.Context, in cancelInput) (runReport, error) {
	run, err := client.Call(ctx, t.client, proto.Cancel, proto.CancelRequest{Run: in.Run})
	report := reportRun(run)
	report.Offset = nil
	report.Next = fmt.Sprintf("For its output, call wait with run %q.", run.ID)
	return report, err
}
