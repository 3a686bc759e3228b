package cli

import (
	"context"
	"embed"
	"os"

	"github.com/spf13/cobra"
)

func init() {
	register(command{
		use: "completion (bash | zsh | fish)", group: groupSetup, args: []string{"SHELL"},
		complete: firstOnly(cobra.FixedCompletions([]string{"bash", "zsh", "fish"}, cobra.ShellCompDirectiveNoFileComp)),
		short:    "Print a shell's completion script",
		long:     "Print a script that completes commands, flags, actions, targets, runs, jobs, services, branches,\nenvironments, keys and programs.",
		example: `eval "$(berth completion bash)"
berth completion zsh > "${fpath[1]}/_berth"
berth completion fish > ~/.config/fish/completions/berth.fish`,
		do: printCompletion,
	})
}

// completions holds berth's own scripts, since cobra's pass the line to eval: a Tab after
// -c 'make; make deploy' would deploy. They ask cobra's __complete, whose last line is a sum of
// 2 (no space after the word), 4 (no files), 16 (folders only) and 32 (keep the order).
//
//go:embed completions
var completions embed.FS

func printCompletion(_ context.Context, in *invocation) error {
	script, err := completions.ReadFile("completions/berth." + in.args[0])
	if err != nil {
		return usageError("there is no completion for %q, only for bash, zsh and fish", in.args[0])
	}
	_, err = os.Stdout.Write(script)
	return err
}
