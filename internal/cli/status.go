package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/vt"
)

func init() {
	register(command{
		use: "status STATE [flags]", group: groupScripts, args: []string{"STATE"}, json: true,
		complete: firstOnly(cobra.FixedCompletions(append(proto.StateNames(), "clear"), cobra.ShellCompDirectiveNoFileComp)),
		short:    "Say that a terminal's program is working, blocked, done, in error or idle",
		long: `Report for a program, as from an agent's hook or a script. STATE is working, blocked, done, error
or idle, or clear to take the status away. Without --target it is the caller's own terminal or, outside
berth, the focus of the client used last.

working, blocked and idle end at the shell's next prompt; done and error, once a person has seen them.`,
		example: `berth status working --message 'Compiling' --progress 40
berth status blocked --kind permission --message 'Deploy to production?'`,
		define: defineStatus,
	})
}

func defineStatus(flags *pflag.FlagSet) action {
	var request proto.SetStatusRequest
	var target store.Text
	textFlag(flags, &request.Message, "message", "one line of `TEXT` that says what is going on", nil)
	textFlag(flags, &request.App, "app", "the `NAME` of the program", nil)
	textFlag(flags, &target, "target", "report for this `TARGET`", completeTargets)
	flags.Var(&parsedFlag{
		complete: cobra.FixedCompletions([]string{"permission", "question", "auth"}, cobra.ShellCompDirectiveNoFileComp),
		parse:    func(text string) error { return request.Kind.UnmarshalText([]byte(strings.ToLower(text))) },
	}, "kind", "with blocked, the `KIND` of answer that it needs: permission, question or auth")
	flags.Var(&parsedFlag{parse: func(text string) error {
		percent, err := strconv.Atoi(strings.TrimSuffix(text, "%"))
		if request.Progress = &percent; err != nil || percent < 0 || percent > 100 {
			return fmt.Errorf("%q is not a whole number from 0 to 100", text)
		}
		return nil
	}}, "progress", "with working or blocked, `N` percent are done")
	return func(ctx context.Context, in *invocation) error {
		if err := readState(&request, in.args[0]); err != nil {
			return err
		}
		c, err := in.client()
		if err == nil && flags.Changed("target") {
			request.Terminal, err = c.Terminal(ctx, string(target))
		}
		if err != nil {
			return err
		}
		request.Inside = c.Inside()
		reply, err := client.Call(ctx, c, proto.SetStatus, request)
		if err == nil && in.json {
			return printJSON(reply)
		}
		return err
	}
}

// readState completes a report, and refuses what its state cannot have.
func readState(request *proto.SetStatusRequest, word string) error {
	if !strings.EqualFold(word, "clear") {
		states, err := proto.ParseStates(word)
		if err != nil || len(states) != 1 {
			return usageError("%q is not a state: there are %s and clear", word, strings.Join(proto.StateNames(), ", "))
		}
		request.State = states[0]
	}
	switch {
	case request.Kind != vt.NoKind && request.State != vt.Blocked:
		return usageError("--kind goes only with blocked")
	case request.Progress != nil && request.State != vt.Working && request.State != vt.Blocked:
		return usageError("--progress goes only with working or blocked")
	case request.State == vt.NoState && request.Message+request.App != "":
		return usageError("clear takes neither --message nor --app")
	}
	return nil
}

// statusReport is the JSON of `berth wait --status`.
type statusReport struct {
	proto.StatusReply
	proto.Failure
}

func (o *waitOptions) waitForStatus(ctx context.Context, in *invocation, deadline time.Time) error {
	report := statusReport{StatusReply: proto.StatusReply{Terminal: in.args[0]}}
	states, err := proto.ParseStates(o.states...)
	if err = cmp.Or(err, in.exclusive("status", "text", "since", "max-output")); err == nil {
		var id string
		id, err = in.terminal(ctx, report.Terminal)
		report.Terminal = cmp.Or(id, report.Terminal)
	}
	line := ""
	if err == nil {
		var reply proto.StatusReply
		if reply, err = call(ctx, in, proto.WaitStatus, proto.WaitStatusRequest{Terminal: report.Terminal, States: states, Deadline: deadline}); err == nil {
			report.Status, line = reply.Status, describeStatus(reply.Status)+"\n"
		}
	}
	report.Failure = proto.FailureOf(fault.From(err))
	return finishWait(in, report, line, err, proto.ExitFailed)
}

// describeStatus starts with the state, as a word of its own.
func describeStatus(status *proto.Status) string {
	if status == nil {
		return ""
	}
	words := []string{string(status.State)}
	if status.Progress != nil {
		words = append(words, fmt.Sprintf("%d%%", *status.Progress))
	}
	return strings.TrimSpace(strings.Join(append(words, status.Message), " "))
}
