package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"berth/internal/config"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
)

func init() {
	register(command{
		use: "config [path | check [FILE] | import [FILE]]", group: groupSetup,
		short: "Print the default config, its path, or its mistakes",
		long: `Print a config file in which every option is a comment, with its default and its help.
berth needs no config; a saved change applies at once.`,
		example: `berth config | less
mkdir -p ~/.config/berth && berth config > ~/.config/berth/config.toml`,
		do: func(context.Context, *invocation) error {
			_, err := fmt.Print(config.Template())
			return err
		},
		subcommands: []command{{
			use:     "path",
			short:   "Print where the config is read from",
			long:    "Print where the config is read from, whether or not a file is there.",
			example: `$EDITOR "$(berth config path)"`,
			do:      printConfigPath,
		}, {
			use: "check [FILE]", args: []string{"[FILE]"}, complete: firstOnly(completeFiles),
			short:   "List the config's mistakes",
			long:    "List every mistake in the config, or in another file, and exit 1 if there is one.\nA berth.toml or a Procfile is checked as what it is.",
			example: "berth config check",
			do:      checkConfig,
		}, {
			use: "import [FILE]", args: []string{"[FILE]"}, complete: firstOnly(completeFiles),
			short: "Print the config that matches a tmux.conf",
			long: `Print the config that matches a tmux.conf, by default the one that tmux reads. Comments at its end
list the lines that have no equivalent. It writes and runs nothing.`,
			example: "berth config import ~/.tmux.conf",
			do:      importConfig,
		}},
	})
}

func printConfigPath(_ context.Context, in *invocation) error {
	paths, err := in.paths()
	if err == nil {
		_, err = fmt.Println(paths.Config)
	}
	return err
}

func checkConfig(_ context.Context, in *invocation) error {
	paths, err := in.paths()
	if err != nil {
		return err
	}
	path, verdict := paths.Config, "has no mistakes"
	if len(in.args) > 0 {
		path = in.args[0]
	}
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if len(in.args) > 0 {
			return fault.New(fault.BadConfig, "there is no file %s", path)
		}
		verdict = "does not exist, so the defaults apply"
	}
	check := config.Check
	if len(in.args) > 0 && (filepath.Base(path) == project.FileName || project.IsProcfile(path)) {
		check = project.Check
	}
	mistakes := check(path)
	for _, mistake := range mistakes {
		fmt.Fprintln(os.Stderr, mistake) // no prefix, so that an editor can jump to path:line
	}
	if len(mistakes) > 0 {
		return exitStatus(exitFailure)
	}
	_, err = fmt.Println(plain.Printable(path), verdict)
	return err
}
