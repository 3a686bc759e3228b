package cli

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/project/worktree"
	"berth/internal/proto"
)

func init() {
	register(command{
		use: "worktree (add | ls | rm)", group: groupProjects,
		short: "Work on several branches at once, each in its own folder and session",
		long:  "Add, list and remove git work trees, each with its own session. Merging is left to git.",
		example: `berth worktree add fix-login
berth worktree rm fix-login`,
		subcommands: []command{{
			use: "add BRANCH [flags] [-- CMD...]", args: []string{"BRANCH", "[CMD...]"}, json: true, complete: thenProgram(firstOnly(completeBranches)),
			short: "Make or reuse a branch's work tree, set it up and open its session",
			long: `Have git make a work tree for a branch, which is made too if there is none, in a folder beside the
repository's. The files in berth.toml's [worktree] are copied into it, and its setup is run and waited for.
That accepts the file. The work tree's path is printed. With -- CMD, a tab there runs that program.`,
			example: `berth worktree add fix-login --show
berth worktree add try-sqlite -- claude`,
			define: defineWorktreeAdd,
		}, {
			use: "ls [flags]", aliases: []string{"list"}, json: true,
			short:   "List the repository's work trees and their sessions",
			long:    "List the repository's work trees, the main one first, each with its branch and its session.",
			example: "berth worktree ls --json | jq -r '.[].path'",
			define:  defineWorktreeList,
		}, {
			use: "rm BRANCH [--force] [flags]", aliases: []string{"remove"}, args: []string{"BRANCH"}, json: true, complete: firstOnly(completeWorktrees),
			short: "Stop a work tree's services, close its session and remove its folder",
			long: `Stop the services of a branch's work tree, close its session and have git remove its folder. The branch
stays. It is refused while there are uncommitted changes. A work tree without a branch is named by its path.`,
			example: "berth worktree rm fix-login",
			define:  defineWorktreeRemove,
		}},
	})
}

// worktreeReport is an element of the JSON of `berth worktree ls`.
type worktreeReport struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// Session is an id, or empty.
	Session string `json:"session"`
	Main    bool   `json:"main"`
}

// repositoryFlag declares --cwd, and returns what finds that directory and its repository.
func repositoryFlag(flags *pflag.FlagSet) func(context.Context) (string, worktree.Repository, error) {
	directory := directoryFlag(flags)
	return func(ctx context.Context) (dir string, repository worktree.Repository, err error) {
		if dir, err = directory(); err == nil {
			repository, err = worktree.Open(ctx, dir)
		}
		return dir, repository, err
	}
}

// sessionsIn returns those whose root is in a work tree, and in none of the others that lie within it.
func sessionsIn(tree worktree.Tree, trees []worktree.Tree, sessions []proto.TreeSession) []proto.TreeSession {
	return slices.DeleteFunc(slices.Clone(sessions), func(s proto.TreeSession) bool {
		return !tree.Contains(s.Root) || slices.ContainsFunc(trees, func(other worktree.Tree) bool {
			return other.Path != tree.Path && tree.Contains(other.Path) && other.Contains(s.Root)
		})
	})
}

func defineWorktreeList(flags *pflag.FlagSet) action {
	open := repositoryFlag(flags)
	return func(ctx context.Context, in *invocation) error {
		_, repository, err := open(ctx)
		if err != nil {
			return err
		}
		trees, err := repository.List(ctx)
		if err != nil {
			return err
		}
		sessions, err := fetchSessions(ctx, in)
		if err != nil {
			return err
		}
		rows, reports := [][]string{{"BRANCH", "SESSION", "PATH"}}, []worktreeReport{}
		for _, tree := range trees {
			first := append(sessionsIn(tree, trees, sessions), proto.TreeSession{})[0]
			rows = append(rows, []string{tree.Branch, first.Name, tilde(tree.Path)})
			reports = append(reports, worktreeReport{tree.Path, tree.Branch, first.ID, tree.Main})
		}
		if in.json {
			return printJSON(reports)
		}
		return printTable(rows)
	}
}

func completeBranches(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return worktree.Repository{Top: directoryOf(cmd)}.Branches(cmd.Context()), cobra.ShellCompDirectiveNoFileComp
}

func completeWorktrees(cmd *cobra.Command, _ []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	trees, _ := worktree.Repository{Top: directoryOf(cmd)}.List(cmd.Context()) // outside a repository there are none
	for _, tree := range trees {
		if !tree.Main && tree.Branch != "" {
			words = append(words, suggestion(tree.Branch, tilde(tree.Path)))
		}
	}
	return words, cobra.ShellCompDirectiveNoFileComp
}
