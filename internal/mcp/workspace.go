package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"berth/internal/client"
	"berth/internal/command"
	"berth/internal/fault"
	"berth/internal/proto"
)

const treeDescription = `Get the layout: sessions, their tabs, and each tab's panes with their terminals, sizes and status. Use it to find a target for do, and to see at a glance which terminals are working, blocked or done.`

const doIntroduction = `Arrange the workspace as a person does with keys: split a pane, open, name and close tabs and sessions, resize, change the layout. Give the action's name, and its arguments as on a command line, one word each, such as action "split-right" and args ["--size", "30%", "--name", "logs"].

Without target it acts on the terminal that this server runs in or, outside berth, on the user's focus. An action that makes a terminal returns it, and leaves the user's focus alone unless it has --show. Do not close, move or resize the user's panes unless asked to. To run a command and get its result, use run.

The actions:`

// doDescription lists the actions that need no person.
func doDescription() string {
	lines := []string{doIntroduction}
	for _, a := range command.Actions() {
		if !a.NeedsClient && !strings.HasPrefix(a.Name, "tab-") {
			lines = append(lines, strings.TrimSpace(a.Name+" "+a.Arguments())+": "+a.Help)
		}
	}
	return strings.Join(lines, "\n")
}

type treeInput struct {
	Session   string `json:"session,omitempty" jsonschema:"only the session with this name or id"`
	MaxOutput int    `json:"max_output,omitempty" jsonschema:"give only the last sessions that take this many bytes; default: what keeps the result under 50,000 characters"`
}

type treeReport struct {
	proto.Tree
	Truncated bool `json:"truncated,omitempty" jsonschema:"the first sessions are left out; ask for one by its name"`
}

func (t tools) tree(ctx context.Context, in treeInput) (treeReport, error) {
	limit, err := outputLimit(in.MaxOutput)
	if err != nil {
		return treeReport{}, err
	}
	tree, err := client.Call(ctx, t.client, proto.ReadTree, proto.None{})
	if err != nil && !fault.Is(err, fault.NoServer) {
		return treeReport{}, err
	}
	all := slices.DeleteFunc(append([]proto.TreeSession{}, tree.Sessions...), func(s proto.TreeSession) bool {
		return in.Session != "" && in.Session != s.ID && in.Session != s.Name
	})
	if in.Session != "" && len(all) == 0 {
		return treeReport{}, fault.New(fault.NoTerminal, "there is no session %q", in.Session).WithHint("Call tree without session to see them.")
	}
	return fit(limit, func(room int) treeReport {
		sessions, _ := newest(all, room)
		return treeReport{proto.Tree{Sessions: sessions}, len(sessions) < len(all)}
	}), nil
}

type doInput struct {
	Action string   `json:"action" jsonschema:"the action's name, such as split-right or rename-tab"`
	Args   []string `json:"args,omitempty" jsonschema:"its arguments, one word each, passed exactly"`
	Target string   `json:"target,omitempty" jsonschema:"a terminal (t3), a tab (w2, api:2, api:editor) or a session (s1, api)"`
}

func (t tools) do(ctx context.Context, in doInput) (proto.Location, error) {
	words := []string{in.Action}
	if in.Target != "" {
		words = append(words, fmt.Sprintf("--%s=%s", command.TargetParam().Name, in.Target))
	}
	if words = append(words, in.Args...); strings.Contains(strings.Join(words, ""), "\x00") {
		return proto.Location{}, fault.New(fault.Usage, "an argument cannot hold a NUL byte")
	}
	invocation, err := command.ParseWords(words)
	if err != nil {
		return proto.Location{}, err
	}
	reply, err := t.client.Do(ctx, invocation.Action.Name, invocation.Args, invocation.Action.StartsServer())
	return reply.Location, err
}
