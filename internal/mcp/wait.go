package mcp

import (
	"cmp"
	"context"
	"slices"
	"time"
	"unicode/utf8"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
)

const waitDescription = `Wait instead of sleeping or polling. It never starts or stops anything, and gives up after wait_seconds (default 48).

With run: wait until that run ends or asks for input, and get its state, exit code and output. Pass the offset of the last result as since to get only new output. wait_seconds 0 just looks. It also reads the output of a run that is long over. With since and until, such as those of a result's "omitted", it reads that stretch from its start, a page at a time.

With run and text: wait until a regular expression matches that run's output, from since on, such as a server's "listening on". The result is the match and the offset after it. If the run ends first, that is an error at once, with its exit code and last lines.

With terminal and text: the same for what that terminal has printed since its last run or send began, such as a REPL's prompt. Not finding the text in time is an error.

With terminal and status: wait until that terminal's status is one of those states, such as ["blocked", "done", "error"] for another agent that you have sent a task. After a send, an earlier done or error does not count. The result is the status; not getting it in time is an error, after which you may wait again.`

type waitInput struct {
	Run          string   `json:"run,omitempty" jsonschema:"a run's id, such as r3"`
	Since        int64    `json:"since,omitempty" jsonschema:"leave out the output before this offset of the run, or of the terminal's latest run"`
	Until        *int64   `json:"until,omitempty" jsonschema:"with run: do not wait, and read from since towards this offset, without cutting out a middle"`
	ThroughInput bool     `json:"through_input,omitempty" jsonschema:"with run: keep waiting while it asks for input, as when the user is going to answer"`
	Terminal     string   `json:"terminal,omitempty" jsonschema:"instead of run: a terminal's id, such as t1, or another target, such as its name"`
	Text         string   `json:"text,omitempty" jsonschema:"a regular expression (RE2); ^ and $ are the ends of a line"`
	Status       []string `json:"status,omitempty" jsonschema:"with terminal, instead of text: the states to wait for, out of working, blocked, done, error and idle"`
	WaitSeconds  *float64 `json:"wait_seconds,omitempty" jsonschema:"stop waiting after this long; default 48"`
	MaxOutput    int      `json:"max_output,omitempty" jsonschema:"cut the output to its head and tail at this many bytes; default: what keeps the result under 50,000 characters"`
}

// waitReport is a run, or else a terminal with a match or a status.
type waitReport struct {
	runReport
	Match  string        `json:"match,omitempty" jsonschema:"with text: what matched"`
	Status *proto.Status `json:"status,omitempty"`
	// missed says that a run's output has no match.
	missed bool
}

func (r waitReport) failed() bool { return r.missed || r.Match == "" && r.runReport.failed() }

func (t tools) wait(ctx context.Context, in waitInput) (waitReport, error) {
	patience, waitErr := seconds("wait_seconds", in.WaitSeconds, defaultWait)
	limit, limitErr := outputLimit(in.MaxOutput)
	if err := cmp.Or(waitErr, limitErr); err != nil {
		return waitReport{}, err
	}
	deadline := time.Now().Add(patience)
	switch {
	case in.Since < 0:
		return waitReport{}, fault.New(fault.Usage, "since: %d is not an offset", in.Since)
	case len(in.Status) > 0:
		return t.waitForStatus(ctx, in, deadline)
	case in.Until != nil && (in.Run == "" || in.Text != "" || *in.Until < in.Since):
		return waitReport{}, fault.New(fault.Usage, "until: give it with run, without text, and not less than since")
	case in.Until != nil:
		report, err := t.page(ctx, in.Run, span{in.Since, *in.Until}, limit)
		return waitReport{runReport: report}, err
	case in.Run != "" && in.Text == "":
		request := proto.WaitRequest{Run: in.Run, Since: in.Since, Deadline: deadline, MaxOutput: limit.bytes(), UntilInput: !in.ThroughInput}
		run, err := t.client.Wait(ctx, request, client.Streams{})
		return waitReport{runReport: t.report(ctx, run, in.Since, limit)}, err
	case in.Text != "" && (in.Run != "" || in.Terminal != "" && in.Since > 0):
		return t.waitForRunText(ctx, in, deadline, limit)
	case in.Terminal != "" && in.Text != "":
		id, err := t.client.Terminal(ctx, in.Terminal)
		if err != nil {
			return waitReport{}, err
		}
		request := proto.WaitTextRequest{Terminal: id, Pattern: store.Text(in.Text), Deadline: deadline}
		match, err := client.Call(ctx, t.client, proto.WaitText, request)
		return fit(limit, func(room int) waitReport {
			text, truncated := lastBytes(string(match), room)
			return waitReport{runReport: runReport{Terminal: id, Truncated: truncated}, Match: text}
		}), err
	}
	return waitReport{}, fault.New(fault.Usage, "give either run, or terminal and text or status")
}

func (t tools) waitForStatus(ctx context.Context, in waitInput, deadline time.Time) (waitReport, error) {
	if in.Terminal == "" || in.Run != "" || in.Text != "" || in.Until != nil {
		return waitReport{}, fault.New(fault.Usage, "status: give it with terminal, and without run, text or until")
	}
	states, err := proto.ParseStates(in.Status...)
	if err != nil {
		return waitReport{}, err
	}
	id, err := t.client.Terminal(ctx, in.Terminal)
	if err != nil {
		return waitReport{}, err
	}
	reply, err := client.Call(ctx, t.client, proto.WaitStatus, proto.WaitStatusRequest{Terminal: id, States: states, Deadline: deadline})
	return waitReport{runReport: runReport{Terminal: id}, Status: reply.Status}, err
}

func (t tools) waitForRunText(ctx context.Context, in waitInput, deadline time.Time, l limit) (waitReport, error) {
	id, err := t.runOf(ctx, in)
	if err != nil {
		return waitReport{}, err
	}
	reply, err := t.client.WaitRunText(ctx, proto.RunTextRequest{Run: id, Pattern: store.Text(in.Text), Since: in.Since, Deadline: deadline})
	reply.Run.Offset, reply.Run.Failure = reply.End, proto.FailureOf(fault.From(reply.Err(store.Text(in.Text))))
	return fit(l, func(room int) waitReport {
		report := waitReport{runReport: reportRun(reply.Run), missed: !reply.Found}
		if report.Match, report.Truncated = lastBytes(string(reply.Match), room); report.missed {
			text, _ := lastBytes(string(reply.LastLines), room)
			report.Output = readable(text)
		}
		return report
	}), err
}

// runOf returns the run that a call names, or else the latest of its terminal.
func (t tools) runOf(ctx context.Context, in waitInput) (string, error) {
	if in.Run != "" {
		return in.Run, nil
	}
	id, err := t.client.Terminal(ctx, in.Terminal)
	if err != nil {
		return "", err
	}
	runs, err := client.Call(ctx, t.client, proto.Runs, proto.None{})
	for _, run := range slices.Backward(runs) {
		if run.Terminal == id && run.StartedAt != nil {
			return run.ID, nil
		}
	}
	return "", cmp.Or(err, error(fault.New(fault.Usage, "since: it is an offset in a run's output, and terminal %s has had no run", id)))
}

// page reads as much of the start of a span of a run's output as the limit allows.
func (t tools) page(ctx context.Context, id string, wanted span, l limit) (runReport, error) {
	run, err := t.client.Wait(ctx, proto.WaitRequest{Run: id, Deadline: time.Now()}, client.Streams{})
	if err != nil {
		return runReport{}, err
	}
	wanted.Until = min(wanted.Until, run.Offset)
	wanted.Since = min(wanted.Since, wanted.Until)
	data, start, err := t.client.Page(ctx, id, wanted.Since, max(l.bytes(), utf8.UTFMax))
	start = min(start, wanted.Until)
	data = data[:min(int64(len(data)), wanted.Until-start)]
	var notKept string
	if start > wanted.Since {
		notKept = record.Omission(start - wanted.Since)
	}
	return fit(l, func(room int) runReport {
		// Even the smallest page holds a character, so that paging ends.
		text := string(data[:min(len(data), max(room-len(notKept), utf8.UTFMax))])
		if start+int64(len(text)) < wanted.Until {
			text = cmp.Or(wholeStart(text), text)
		}
		run.Offset = start + int64(len(text))
		report := reportRun(run)
		report.Output, report.Truncated = readable(notKept+text), notKept != ""
		if rest := (span{run.Offset, wanted.Until}); rest.Since < rest.Until {
			report.Truncated, report.Omitted, report.Next = true, &rest, howToRead(id, rest)
		}
		return report
	}), err
}
