package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/config"
	"berth/internal/environ"
	"berth/internal/project"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/vt"
)

// parsedFlag is a flag whose value a function reads.
type parsedFlag struct {
	parse    func(text string) error
	complete cobra.CompletionFunc
	text     string
}

func (f *parsedFlag) Set(text string) error { f.text = text; return f.parse(text) }
func (f *parsedFlag) String() string        { return f.text }
func (f *parsedFlag) Type() string          { return "string" }

// textFlag refuses an empty value, or --cwd "$UNSET" would mean the caller's directory.
func textFlag[T ~string](flags *pflag.FlagSet, value *T, name, usage string, complete cobra.CompletionFunc) {
	flags.Var(&parsedFlag{complete: complete, parse: func(text string) error {
		if *value = T(text); text == "" {
			return errors.New("the value is empty")
		}
		return nil
	}}, name, usage)
}

func durationFlag(flags *pflag.FlagSet, name, usage string) *time.Duration {
	value := new(time.Duration)
	flags.Var(&parsedFlag{parse: func(text string) (err error) {
		*value, err = config.ParseDuration(text)
		return err
	}}, name, usage)
	return value
}

func choiceFlag[T ~string](flags *pflag.FlagSet, value *T, name, usage string, choices ...T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	flags.Var(&parsedFlag{
		complete: cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp),
		parse: func(text string) error {
			if !slices.Contains(words, text) {
				return fmt.Errorf("%q is not one of %s", text, strings.Join(words, ", "))
			}
			*value = T(text)
			return nil
		},
	}, name, usage)
}

func maxOutputFlag(flags *pflag.FlagSet) *int {
	value := new(proto.DefaultMaxOutput)
	flags.Var(&parsedFlag{parse: func(text string) (err error) {
		if *value, err = config.ParseSize(text); err == nil && *value <= 0 {
			err = fmt.Errorf("%q is no room at all", text)
		}
		return err
	}}, "max-output", "cut the JSON's output to head and tail at this `SIZE` (default 1MiB)")
	return value
}

// cwdFlag declares --cwd.
func cwdFlag[T ~string](flags *pflag.FlagSet, value *T, usage string) {
	textFlag(flags, value, "cwd", usage+" (default: the current one)", completeFolders)
}

// directoryFlag declares a project's --cwd, and returns what gives its canonical form.
func directoryFlag(flags *pflag.FlagSet) func() (string, error) {
	var dir string
	cwdFlag(flags, &dir, "a `DIR` in the project")
	return func() (string, error) {
		here, _ := syscall.Getwd() // only a relative path needs it, and says so
		return project.CanonicalDir(dir, here, os.Environ())
	}
}

// directoryOf returns a command's --cwd, or "" for the current directory.
func directoryOf(cmd *cobra.Command) string {
	if flag := cmd.Flag("cwd"); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// keyFlags are the flags that make a terminal's key.
type keyFlags struct{ env, dir, name store.Text }

func (k *keyFlags) define(flags *pflag.FlagSet) {
	textFlag(flags, &k.env, "env", "the environment `SPEC`: auto (default), none, a path or a name", completeEnvs)
	cwdFlag(flags, &k.dir, "the directory `DIR`")
	// The empty name is that of a project's own terminal, as in the JSON.
	flags.Var(&parsedFlag{complete: completeNames, parse: func(text string) error {
		k.name = store.Text(text)
		return nil
	}}, "name", "use a dedicated terminal with this `NAME`")
}

func (k *keyFlags) key() (proto.Key, error) {
	return client.Locate(proto.Key{Env: k.env, Dir: k.dir, Name: k.name})
}

// placementFlags declares the flags that say how a terminal is shown.
func placementFlags(flags *pflag.FlagSet) *proto.Placement {
	p := &proto.Placement{}
	flags.Var(&parsedFlag{parse: func(text string) error {
		cols, rows, _ := strings.Cut(strings.ToLower(text), "x")
		// What is no number reads as 0, which is out of range.
		p.Cols, _ = strconv.Atoi(cols)
		p.Rows, _ = strconv.Atoi(rows)
		// On a single row, shells scroll their prompt sideways and never finish showing it.
		low, high := vt.Size{Cols: vt.MinSize.Cols, Rows: 2}, vt.MaxSize
		if p.Cols < low.Cols || p.Rows < low.Rows || p.Cols > high.Cols || p.Rows > high.Rows {
			return fmt.Errorf("%q is not a size from %dx%d to %dx%d", text, low.Cols, low.Rows, high.Cols, high.Rows)
		}
		return nil
	}}, "size", "the terminal's `COLSxROWS` while no client shows it (default 120x40)")
	flags.BoolVar(&p.Show, "show", false, "focus the terminal in the client used last")
	choiceFlag(flags, &p.Split, "split", "open a new terminal as a pane on this `SIDE`: right or down", proto.SplitRight, proto.SplitDown)
	sessionFlag(flags, &p.Session, "open a new terminal in the session with this `NAME` (default: its project's)")
	return p
}

// commandFlags reads a command, which is given either after -- or with -c.
type commandFlags struct{ lines []string }

func (c *commandFlags) define(flags *pflag.FlagSet) {
	flags.StringArrayVarP(&c.lines, "command", "c", nil, "run this `LINE` in the terminal's own shell")
}

func (c *commandFlags) command(in *invocation) (argv []store.Text, line store.Text, err error) {
	if dash := in.cmd.ArgsLenAtDash(); dash >= 0 {
		argv = store.Texts(in.args[dash:])
	}
	switch {
	case len(c.lines) > 1:
		return nil, "", usageError("-c is given more than once")
	case len(c.lines) == 1 && len(argv) > 0:
		return nil, "", usageError("give either -c LINE or -- CMD, not both")
	case len(c.lines) == 1 && c.lines[0] == "":
		return nil, "", usageError("the line after -c is empty")
	case len(c.lines) == 1:
		return nil, store.Text(c.lines[0]), nil
	case len(argv) == 0:
		return nil, "", usageError("there is no command: give -- CMD [ARG...] or -c LINE")
	case argv[0] == "":
		return nil, "", usageError("the program's name after -- is empty")
	}
	return argv, "", nil
}

// checkVars refuses what -e cannot set.
func checkVars(vars []string) error {
	for _, v := range vars {
		if name, _, ok := strings.Cut(v, "="); !ok || !environ.ValidName(name) {
			return usageError("-e: %q is not of the form VAR=VALUE", v)
		}
	}
	return nil
}

// exclusive fails if flag was given together with one of the others.
func (in *invocation) exclusive(flag string, others ...string) error {
	given := func(name string) bool {
		f := in.cmd.Flag(name)
		return f.Changed && (f.Value.Type() != "bool" || f.Value.String() == "true")
	}
	for _, other := range others {
		if given(flag) && given(other) {
			return usageError("--%s and --%s cannot be used together", flag, other)
		}
	}
	return nil
}
