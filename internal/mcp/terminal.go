package mcp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
)

const (
	// listedRuns is how many finished runs list shows, and listedCommand how many bytes of each command.
	listedRuns    = 20
	listedCommand = 200
)

const sendDescription = `Type into a terminal, whatever program reads it: answer a run that is waiting for input, or drive a REPL, a debugger or a full-screen program that you started with run. First text is typed exactly, then keys are pressed, then Enter if asked for. Follow it with wait or capture to see the effect.

Do not use it to start commands, since there is no exit code: use run. Do not send to a terminal whose state is "busy" unless you started that program or were asked to: it may be the user's editor.`

const captureDescription = `Read what a terminal shows now, a row per line. Use it for full-screen and interactive programs, to see why a terminal is not ready, or to see what the user did there. For a run's output use wait, which has all of it and no prompts.`

const listDescription = `List the open terminals, and the runs that are unfinished or among the latest 20. Use it to find an id again, or to see what is running. A terminal's state is starting, idle, running (a run), busy (a program that was typed in, usually by the user) or exited (its program has ended). Its status is what its program says, or berth knows, of its work: working, blocked, done, error or idle.`

const closeDescription = `Close a terminal and end every process in it; its runs are cancelled. Use it for a terminal that you made with name or background and no longer need. Do not close the user's terminals. There is no need to tidy up after ordinary runs, and cancel is the way to stop one command.`

type sendInput struct {
	Terminal string   `json:"terminal" jsonschema:"a terminal's id, such as t1, or another target, such as its name"`
	Text     string   `json:"text,omitempty" jsonschema:"typed exactly as it is"`
	Keys     []string `json:"keys,omitempty" jsonschema:"keys to press, such as ctrl+c, ctrl+d, esc, tab, up, f5"`
	Enter    bool     `json:"enter,omitempty" jsonschema:"press Enter at the end"`
}

type terminalID struct {
	Terminal string `json:"terminal" jsonschema:"a terminal's id, such as t1, or another target, such as its name"`
}

func (t tools) send(ctx context.Context, in sendInput) (terminalID, error) {
	if in.Enter {
		in.Keys = append(in.Keys, "enter")
	}
	if in.Text == "" && len(in.Keys) == 0 {
		return terminalID{}, fault.New(fault.Usage, "there is nothing to send: give text, keys or enter")
	}
	id, err := t.client.Terminal(ctx, in.Terminal)
	if err == nil {
		_, err = client.Call(ctx, t.client, proto.SendInput, proto.SendRequest{Terminal: id, Text: store.Text(in.Text), Keys: in.Keys})
	}
	return terminalID{id}, err
}

type captureInput struct {
	Terminal   string `json:"terminal" jsonschema:"a terminal's id, such as t1, or another target, such as its name"`
	Scrollback bool   `json:"scrollback,omitempty" jsonschema:"include what has scrolled off the screen"`
	MaxOutput  int    `json:"max_output,omitempty" jsonschema:"keep only the last this many bytes; default: what keeps the result under 50,000 characters"`
}

type captureReport struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated,omitempty" jsonschema:"the start is left out"`
}

func (t tools) capture(ctx context.Context, in captureInput) (captureReport, error) {
	limit, err := outputLimit(in.MaxOutput)
	if err != nil {
		return captureReport{}, err
	}
	id, err := t.client.Terminal(ctx, in.Terminal)
	if err != nil {
		return captureReport{}, err
	}
	screen, err := client.Call(ctx, t.client, proto.Capture, proto.CaptureRequest{Terminal: id, Scrollback: in.Scrollback})
	return fit(limit, func(room int) captureReport {
		text, truncated := lastBytes(strings.TrimRight(string(screen), "\n"), room)
		return captureReport{text, truncated}
	}), err
}

func (t tools) close(ctx context.Context, in terminalID) (terminalID, error) {
	ids, err := t.client.TerminalsToClose(ctx, in.Terminal)
	if err != nil {
		return in, err
	}
	_, err = client.Call(ctx, t.client, proto.Close, proto.CloseRequest{Terminals: ids})
	return terminalID{ids[0]}, err
}

type listInput struct {
	MaxOutput int `json:"max_output,omitempty" jsonschema:"list only the newest entries that take this many bytes; default: what keeps the result under 50,000 characters"`
}

type listReport struct {
	Terminals []proto.Terminal `json:"terminals"`
	Runs      []listedRun      `json:"runs"`
	Truncated bool             `json:"truncated,omitempty" jsonschema:"the oldest entries are left out"`
}

type listedRun struct {
	ID       string `json:"id"`
	Terminal string `json:"terminal"`
	Command  string `json:"command"`
	State    string `json:"state"`
	ExitCode *int   `json:"exit_code,omitempty"`
}

func (t tools) list(ctx context.Context, in listInput) (listReport, error) {
	limit, err := outputLimit(in.MaxOutput)
	if err != nil {
		return listReport{}, err
	}
	report := listReport{Terminals: []proto.Terminal{}, Runs: []listedRun{}}
	terminals, err := client.Call(ctx, t.client, proto.List, proto.None{})
	if fault.Is(err, fault.NoServer) {
		return report, nil
	} else if err != nil {
		return report, err
	}
	for _, terminal := range terminals {
		report.Terminals = append(report.Terminals, terminal.Public())
	}
	runs, err := client.Call(ctx, t.client, proto.Runs, proto.None{})
	for i, run := range runs {
		if run.State.Finished() && i < len(runs)-listedRuns {
			continue
		}
		report.Runs = append(report.Runs, listedRun{run.ID, run.Terminal, abridged(run.Command, listedCommand), run.State.String(), run.ExitCode})
	}
	return fit(limit, func(room int) listReport {
		_, taken := newest(report.Runs, room/2) // neither list crowds out the other
		terminals, taken := newest(report.Terminals, room-taken)
		runs, _ := newest(report.Runs, room-taken)
		return listReport{terminals, runs, len(terminals) < len(report.Terminals) || len(runs) < len(report.Runs)}
	}), err
}

// newest gives the last entries whose JSON fits in room, and how much of it they take.
func newest[T any](entries []T, room int) (last []T, taken int) {
	for i, entry := range slices.Backward(entries) {
		data, _ := json.Marshal(entry)
		if taken+len(data) > room {
			return entries[i+1:], taken
		}
		taken += len(data)
	}
	return entries, taken
}
