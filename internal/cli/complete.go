package cli

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"berth/internal/config"
	"berth/internal/environ"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/keymap"
)

const (
	// completionTimeout keeps a stuck server from freezing a person's prompt.
	completionTimeout = 2 * time.Second
	// maxRunCompletions is how many of the latest runs are offered.
	maxRunCompletions = 50
	listedInOrder     = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
)

// lookUp asks for a list to complete from. Any failure just offers nothing.
func lookUp[T any](cmd *cobra.Command, fetch func(context.Context, *invocation) ([]T, error)) []T {
	ctx, cancel := context.WithTimeout(context.Background(), completionTimeout)
	defer cancel()
	items, _ := fetch(ctx, &invocation{cmd: cmd})
	return items
}

func suggestion(word, description string) cobra.Completion {
	return cobra.CompletionWithDesc(word, plain.Printable(shorten(description, commandWidth/2)))
}

// firstOnly completes a command's first argument and no other.
func firstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, word)
	}
}

func completeFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// completeProgram completes what follows --: a program from PATH, and then files.
func completeProgram(cmd *cobra.Command, args []string, word string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	// cobra adds a -- of its own while it completes, so the flags cannot tell if there is one.
	typed := os.Args[:len(os.Args)-1]
	dash := slices.Index(typed, "--")
	switch {
	case dash < 0 && cmd.Name() == "run" && len(args) == 0:
		return []cobra.Completion{cobra.CompletionWithDesc("--", "a program and its arguments")}, cobra.ShellCompDirectiveNoFileComp
	case dash < 0:
		return nil, cobra.ShellCompDirectiveNoFileComp
	case dash < len(typed)-1 || word == "" || strings.ContainsAny(word, "/~") || word[0] == '.':
		return nil, cobra.ShellCompDirectiveDefault
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		words = append(words, namesIn(dir, word, func(info fs.FileInfo) bool { return !info.IsDir() && info.Mode()&0o111 != 0 })...)
	}
	slices.Sort(words)
	return slices.Compact(words), cobra.ShellCompDirectiveNoFileComp
}

// thenProgram completes a command's own arguments with before, which may be nil, and a program after --.
func thenProgram(before cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if before == nil || slices.Contains(os.Args[:len(os.Args)-1], "--") {
			return completeProgram(cmd, args, word)
		}
		return before(cmd, args, word)
	}
}

// namesIn returns the names in a folder that start with prefix and whose files pass.
func namesIn(dir, prefix string, pass func(fs.FileInfo) bool) (names []string) {
	entries, _ := os.ReadDir(dir) // One that cannot be read offers nothing.
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, prefix) && plain.Printable(name) == name {
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && pass(info) {
				names = append(names, name)
			}
		}
	}
	return names
}

// completeZones completes a time zone from the machine's list, a part at a time.
func completeZones(_ *cobra.Command, _ []string, word string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	region, start := path.Split(word)
	dir := filepath.Join("/usr/share/zoneinfo", region)
	// The files that are no zones are named in lower case.
	isZone := func(info fs.FileInfo) bool { return unicode.IsUpper(rune(info.Name()[0])) }
	directive := cobra.ShellCompDirectiveNoFileComp
	for _, name := range namesIn(dir, start, isZone) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
			name, directive = name+"/", directive|cobra.ShellCompDirectiveNoSpace
		}
		words = append(words, region+name)
	}
	return words, directive
}

// completeSend completes the terminal and, with --keys, the names of keys.
func completeSend(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	switch {
	case len(args) == 0:
		return completeTargets(cmd, args, word)
	case cmd.Flag("keys").Changed:
		return completeKeys(cmd, args, word)
	}
	return nil, listedInOrder
}

func completeKeys(_ *cobra.Command, _ []string, word string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	modifiers := word[:strings.LastIndex(word, "+")+1]
	for _, name := range keymap.KeyNames() {
		words = append(words, modifiers+name)
	}
	return append(words, "ctrl+c", "ctrl+d", "ctrl+z"), listedInOrder
}

func completeCopyActions(*cobra.Command, []string, string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, action := range keymap.CopyActions() {
		words = append(words, suggestion(action.String(), action.Help()))
	}
	return words, listedInOrder
}

// completeStates completes the last of a list with commas.
func completeStates(_ *cobra.Command, _ []string, word string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	earlier := word[:strings.LastIndex(word, ",")+1]
	for _, state := range proto.StateNames() {
		words = append(words, earlier+state)
	}
	return words, listedInOrder
}

func completeTerminals(cmd *cobra.Command, args []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, t := range lookUp(cmd, fetchTerminals) {
		if !slices.Contains(args, t.ID) {
			words = append(words, suggestion(t.ID, string(t.Title)))
		}
	}
	return words, listedInOrder
}

func completeNames(cmd *cobra.Command, _ []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, t := range lookUp(cmd, fetchTerminals) {
		if name := string(t.Name); name != "" && plain.Printable(name) == name && !slices.Contains(words, name) {
			words = append(words, name)
		}
	}
	return words, listedInOrder
}

func completeEnvs(cmd *cobra.Command, _ []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if strings.HasPrefix(word, ".") || strings.ContainsAny(word, "/~") {
		return nil, cobra.ShellCompDirectiveFilterDirs
	}
	words := []cobra.Completion{"auto", "none"}
	paths, err := (&invocation{cmd: cmd}).paths()
	if err != nil {
		return words, listedInOrder
	}
	// Whatever fails here only makes the list shorter.
	conf, _ := config.Load(paths.Config)
	here, _ := syscall.Getwd()
	resolver := environ.NewResolver(paths.Pins(), func() map[string]environ.Definition { return conf.Envs })
	survey, _ := resolver.Survey(environ.Query{
		Dir: cmd.Flag("cwd").Value.String(), CallerDir: here, Vars: os.Environ(),
	})
	for _, c := range survey.Candidates {
		if plain.Printable(c.Spec) == c.Spec && c.Env.ID != "" {
			words = append(words, suggestion(nearby(c.Spec, here), c.Source))
		}
	}
	return words, listedInOrder
}

// nearby writes a path below the caller's directory as they would: .venv, app/venv, ./venv.
func nearby(spec, dir string) string {
	rest, below := strings.CutPrefix(spec, dir+"/")
	switch {
	case !below:
		return spec
	case strings.HasPrefix(rest, ".") || strings.Contains(rest, "/"):
		return rest
	}
	return "./" + rest // a bare word could also be a name
}

func latestRuns(cmd *cobra.Command, finishedToo bool) (words []cobra.Completion) {
	for _, run := range slices.Backward(lookUp(cmd, fetchRuns)) {
		if (finishedToo || !run.State.Finished()) && len(words) < maxRunCompletions {
			words = append(words, suggestion(run.ID, run.Command))
		}
	}
	return words
}

func completeActiveRuns(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return latestRuns(cmd, false), listedInOrder
}

func completeRunsAndTerminals(cmd *cobra.Command, args []string, word string) ([]cobra.Completion, cobra.ShellCompDirective) {
	terminals, directive := completeTargets(cmd, args, word)
	return append(latestRuns(cmd, true), terminals...), directive
}
