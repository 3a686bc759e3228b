package cli

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/client"
)

// Root builds the tree of commands.
func Root() *cobra.Command { return rootOf(commands) }

// rootFor leaves out the commands that a command line cannot reach, since every start and every run
// would pay for building them.
func rootFor(args []string) *cobra.Command {
	if len(args) == 0 {
		return rootOf(nil)
	}
	for i, c := range commands {
		if name, _, _ := strings.Cut(c.use, " "); args[0] == name {
			return rootOf(commands[i : i+1])
		}
	}
	all := slices.Clone(commands)
	for i, c := range all {
		if name, _, _ := strings.Cut(c.use, " "); !slices.Contains(args, name) {
			all[i].generate = nil
		}
	}
	return rootOf(all)
}

func rootOf(commands []command) *cobra.Command {
	root := command{
		use:   "berth",
		short: "A terminal multiplexer whose tabs belong to an environment and a directory",
		long: `berth is a terminal multiplexer whose tabs belong to an environment and a directory.

Without a command it attaches, and goes to this directory's terminal, in its project's session.
Press ctrl+b ? for the keys, and ctrl+b d to detach.`,
		example: `berth
berth run -- pytest -q
berth up
berth worktree add fix-login --show`,
		define: func(flags *pflag.FlagSet) action {
			version := flags.BoolP("version", "V", false, "print the version")
			options := client.AttachOptions{Open: true}
			sessionFlag(flags, &options.Session, "return to the session with this `NAME`, or make it here")
			return func(ctx context.Context, in *invocation) error {
				if *version {
					return printVersion(ctx, in)
				}
				return attach(ctx, in, options)
			}
		},
	}.build()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetOut(os.Stdout)
	root.SetFlagErrorFunc(describeFlagError)
	textFlag(root.PersistentFlags(), new(string), "server", "use the separate server with this `NAME`", nil)
	_ = root.RegisterFlagCompletionFunc("server", cobra.NoFileCompletions) // The flag exists.
	for _, g := range []group{groupTerminals, groupRuns, groupProjects, groupScripts, groupServer, groupSetup} {
		root.AddGroup(&cobra.Group{ID: string(g), Title: string(g)})
	}
	root.SetHelpCommand(helpCommand().build())
	for _, c := range commands {
		root.AddCommand(c.build())
	}
	return root
}

// describeFlagError leaves it to a flag's own parser to say what is wrong with a value.
func describeFlagError(_ *cobra.Command, err error) error {
	invalid, ok := errors.AsType[*pflag.InvalidValueError](err)
	if !ok {
		return usageError("%v", err)
	}
	flag := invalid.GetFlag()
	if _, own := flag.Value.(*parsedFlag); own {
		return usageError("--%s: %v", flag.Name, invalid.Unwrap())
	}
	return usageError("--%s: %q is not a value for it", flag.Name, invalid.GetValue())
}
