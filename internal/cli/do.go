package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/client"
	actions "berth/internal/command"
	"berth/internal/layout"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "do (ACTION [ARG...] [--target TARGET] | --list)", group: groupTerminals, json: true,
		short: "Do what a key does: open, arrange, rename and close tabs and panes",
		long: `Do an action, with the same words as in a key binding or the palette. Without --target it acts on
the caller's own terminal or, outside berth, on the focus of the client used last.

An action that makes a terminal prints its id, and moves the focus only with --show.`,
		example: `berth do split-right --size 30% --name logs
berth do rename-tab docs --target main:2
berth do popup -- lazygit
berth do --list`,
		define: defineDo, generate: actionCommands,
	})
}

// actionReport is an element of the JSON of `berth do --list`.
type actionReport struct {
	Name        string           `json:"name"`
	Help        string           `json:"help"`
	Section     actions.Section  `json:"section"`
	Arguments   []argumentReport `json:"arguments"`
	NeedsClient bool             `json:"needs_client"`
}

type argumentReport struct {
	Name  string `json:"name"`
	Usage string `json:"usage"`
	Help  string `json:"help"`
}

func defineDo(flags *pflag.FlagSet) action {
	textFlag(flags, new(string), "target", "act on this `TARGET`: a terminal, a tab or a session", completeTargets)
	list := flags.Bool("list", false, "list the actions and their arguments")
	return func(_ context.Context, in *invocation) error {
		if !*list {
			return usageError("'berth do' needs ACTION").WithHint("Run 'berth do --list' to see them all.")
		}
		rows, reports := [][]string{{"ACTION", "WHAT IT DOES", "ARGUMENTS"}}, []actionReport{}
		for _, a := range actions.Actions() {
			report := actionReport{a.Name, a.Help, a.Section, []argumentReport{}, a.NeedsClient}
			for _, p := range a.Params {
				report.Arguments = append(report.Arguments, argumentReport{p.Name, p.String(), p.Help})
			}
			rows, reports = append(rows, []string{a.Name, a.Help, a.Arguments()}), append(reports, report)
		}
		if in.json {
			return printJSON(reports)
		}
		return printTable(rows)
	}
}

// actionCommands makes a subcommand of each action.
func actionCommands() (all []command) {
	for _, a := range actions.Actions() {
		c := command{
			use: strings.TrimSpace(a.Name + " " + a.Arguments()), json: true,
			short: strings.ToUpper(a.Help[:1]) + a.Help[1:], example: "berth do " + a.Name + " --target t1",
			group: group(a.Section + ":"), define: func(flags *pflag.FlagSet) action { return defineAction(a, flags) },
		}
		c.long = c.short + "."
		if a.NeedsClient {
			c.long += " It needs an attached client."
		}
		for _, p := range a.Params {
			if p.Form == actions.Trailing {
				c.args = append(c.args, "["+string(p.Value)+"]")
				c.long += fmt.Sprintf("\n\n%s: %s.", p.Value, p.Help)
			}
			if p.Form == actions.Positional || p.Form == actions.Words {
				c.args, c.complete = append(c.args, "["+p.String()+"]"), completeValue(p.Value)
				if p.Form == actions.Positional {
					c.complete = firstOnly(c.complete)
				}
				c.long += fmt.Sprintf("\n\n%s: %s.", p, p.Help)
			}
		}
		if slices.ContainsFunc(a.Params, func(p actions.Param) bool { return p.Form == actions.Trailing }) {
			c.complete = thenProgram(c.complete)
		}
		all = append(all, c)
	}
	return all
}

func defineAction(a *actions.Action, flags *pflag.FlagSet) action {
	read := a.Define(flags)
	for _, p := range append(slices.Clip(a.Params), actions.TargetParam()) {
		if p.Form == actions.Flag {
			flag := flags.Lookup(p.Name)
			flag.Value = &parsedFlag{parse: flag.Value.Set, complete: completeValue(p.Value)}
		}
	}
	return func(ctx context.Context, in *invocation) error {
		invocation, err := read(in.args)
		if err != nil {
			return err
		}
		c, err := in.client()
		if err != nil {
			return err
		}
		reply, err := c.Do(ctx, a.Name, invocation.Args, a.StartsServer())
		switch {
		case err != nil:
		case in.json:
			err = printJSON(reply.Location)
		case reply.Made:
			_, err = fmt.Println(reply.Terminal)
		}
		if err == nil && a.GivesExitCode {
			var code int
			if code, err = client.Call(ctx, c, proto.AwaitExit, reply.Terminal); code != 0 {
				return exitStatus(code)
			}
		}
		return err
	}
}

func completeValue(value actions.Value) cobra.CompletionFunc {
	switch value {
	case actions.DirValue:
		return completeFolders
	case actions.BranchValue:
		return completeBranches
	case actions.ServiceValue:
		return completeServices
	case actions.KeysValue:
		return completeKeys
	case actions.CopyActionValue:
		return completeCopyActions
	case actions.VisibilityValue, actions.SwitchValue:
		return cobra.FixedCompletions(strings.Split(string(value), "|"), cobra.ShellCompDirectiveNoFileComp)
	case actions.LayoutValue:
		return cobra.FixedCompletions(layout.PresetNames(), cobra.ShellCompDirectiveNoFileComp)
	case actions.EnvValue:
		return completeEnvs
	case actions.TargetValue:
		return completeTargets
	}
	return cobra.NoFileCompletions
}
