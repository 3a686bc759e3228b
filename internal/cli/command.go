package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// command declares a subcommand. Its file hands it to register.
type command struct {
	// use is the name and what follows it: "send TERMINAL [--enter] TEXT".
	use                  string
	aliases              []string
	short, long, example string
	group                group
	hidden               bool
	// args names the arguments: "TERMINAL" must be there, "[TERMINAL]" may be, and a last one
	// with "..." may repeat.
	args []string
	// complete suggests arguments. Without it nothing is suggested.
	complete cobra.CompletionFunc
	// json adds the flag --json, with which a failure is JSON too.
	json bool
	// proxy is set if the exit code is another program's, so that berth's own failures are 125.
	proxy bool

	// A command without flags sets do. One with flags sets define, which declares them and
	// returns the action that reads them.
	do     action
	define func(flags *pflag.FlagSet) action

	subcommands []command
	// generate returns more of them, which are made only when this command is used.
	generate func() []command
}

// action is the work of a command.
type action func(ctx context.Context, in *invocation) error

// group is a heading of the help, which says what a person wants to do.
type group string

const (
	groupTerminals group = "Work in sessions, tabs and panes:"
	groupRuns      group = "Run a command and get its result:"
	groupProjects  group = "Start a project, its services and its branches:"
	groupScripts   group = "Connect scripts, agents and tmux's tools:"
	groupServer    group = "Look after the server:"
	groupSetup     group = "Set berth up, and get help:"
)

const proxyAnnotation = "proxy"

// commands is filled before main starts, by each command's file. Growing it would slow every start.
var commands = make([]command, 0, 40)

func register(c command) { commands = append(commands, c) }

func (c command) build() *cobra.Command {
	cmd := &cobra.Command{
		Use: c.use, Aliases: c.aliases, Short: c.short, Long: c.long, Example: indent(c.example),
		GroupID: string(c.group), Hidden: c.hidden, DisableFlagsInUseLine: true,
		Args: c.checkArgs, ValidArgsFunction: c.complete, SuggestionsMinimumDistance: 2,
	}
	if c.complete == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	if c.proxy {
		cmd.Annotations = map[string]string{proxyAnnotation: "yes"}
	}
	cmd.Flags().SortFlags = false
	do := c.do
	if c.define != nil {
		do = c.define(cmd.Flags())
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		complete := cobra.NoFileCompletions
		if parsed, ok := flag.Value.(*parsedFlag); ok && parsed.complete != nil {
			complete = parsed.complete
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // Each flag comes by once.
	})
	var json bool
	if c.json {
		cmd.Flags().BoolVar(&json, "json", false, "print the result, or the failure, as JSON")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if do == nil {
			return usageError("'%s' needs a subcommand", cmd.CommandPath())
		}
		return do(cmd.Context(), &invocation{cmd: cmd, args: args, json: json})
	}
	if c.generate != nil {
		c.subcommands = c.generate()
	}
	for _, sub := range c.subcommands {
		if title := string(sub.group); title != "" && !cmd.ContainsGroup(title) {
			cmd.AddGroup(&cobra.Group{ID: title, Title: title})
		}
		cmd.AddCommand(sub.build())
	}
	return cmd
}

func (c command) checkArgs(cmd *cobra.Command, args []string) error {
	if len(args) < len(c.args) && !strings.HasPrefix(c.args[len(args)], "[") {
		return usageError("'%s' needs %s", cmd.CommandPath(), strings.TrimSuffix(c.args[len(args)], "..."))
	}
	if len(args) <= len(c.args) || len(c.args) > 0 && strings.Contains(c.args[len(c.args)-1], "...") {
		return nil
	}
	extra := args[len(c.args)]
	if !cmd.HasSubCommands() {
		return usageError("'%s' does not expect the argument %q", cmd.CommandPath(), extra)
	}
	err := usageError("%q is not a command of '%s'", extra, cmd.CommandPath())
	if cmd.Flag("list") != nil {
		err = err.WithHint("Run '%s --list' to see them all.", cmd.CommandPath())
	}
	if hint := guess(cmd, extra); hint != "" {
		return err.WithHint("%s", hint)
	}
	return err
}

func indent(text string) string {
	if text == "" {
		return ""
	}
	return "  " + strings.ReplaceAll(text, "\n", "\n  ")
}
