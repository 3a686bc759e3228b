package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"berth/internal/fault"
	"berth/internal/proto"
)

// runTextReport is the JSON of `berth wait RUN --text`.
type runTextReport struct {
	textReport
	Run      string   `json:"run"`
	Offset   int64    `json:"offset"`
	ExitCode *int     `json:"exit_code"`
	Output   string   `json:"output"`
	Warnings []string `json:"warnings"`
}

func (o *waitOptions) waitForRunText(ctx context.Context, in *invocation, deadline time.Time) error {
	reply, err := o.askForRunText(ctx, in, proto.RunTextRequest{Run: in.args[0], Pattern: o.text, Since: o.since, Deadline: deadline})
	failed := exitStatus(proto.ExitFailed)
	if err = cmp.Or(err, reply.Err(o.text)); fault.Is(err, fault.RunEnded) {
		failed = cmp.Or(exitStatus(*reply.Run.ExitCode), failed)
	}
	if err != nil && !in.json && reply.LastLines != "" {
		fmt.Fprint(os.Stderr, printableLines(string(reply.LastLines)))
	}
	report := runTextReport{
		textReport{Terminal: reply.Run.Terminal, Match: string(reply.Match), Failure: proto.FailureOf(fault.From(err))},
		in.args[0], reply.End, reply.Run.ExitCode, string(reply.LastLines), append([]string{}, reply.Run.Warnings...),
	}
	return finishWait(in, report, printableLines(string(reply.Match)), err, failed)
}

// askForRunText turns to the record if no server runs.
func (o *waitOptions) askForRunText(ctx context.Context, in *invocation, request proto.RunTextRequest) (proto.RunText, error) {
	c, err := in.client()
	if err = cmp.Or(o.checkSince(), in.exclusive("text", "max-output"), err); err != nil {
		return proto.RunText{}, err
	}
	reply, err := c.WaitRunText(ctx, request)
	if fault.Is(err, fault.NoServer) {
		past, pastErr := in.past()
		if pastErr != nil {
			return reply, pastErr
		}
		if reply, found := past.RunText(request); found {
			return reply, nil
		}
	}
	return reply, err
}
