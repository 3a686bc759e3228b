// Package cli owns the command line: a file per command, each of which parses, calls the client
// and prints. Exit codes and the form of a failure are decided here, in Main.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"berth/internal/fault"
	"berth/internal/limits"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/internal/tmux"
	_ "berth/internal/warmup" // for its init
)

// Exit codes of the commands that do not stand in for another program.
const (
	exitFailure = 1
	exitUsage   = 2
)

// exitStatus ends a command that has said all it has to say with that exit code.
type exitStatus int //nolint:errname // It is a result, not a failure.

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// Main executes a command line, without the program's name, and returns the exit code.
func Main(args []string) int {
	if len(args) > 2 && args[0] == limits.Subcommand {
		return withLimits(args[1:])
	}
	if filepath.Base(os.Args[0]) == "tmux" {
		return speakTmux(args, tmux.AsTmux)
	}
	if words, is := tmuxWords(args); is {
		return speakTmux(words, tmux.AsBerth)
	}
	root := rootFor(args)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}

	failure := fault.From(err)
	if failure.Code == fault.Usage && failure.Hint == "" {
		failure.Hint = fmt.Sprintf("Run '%s --help' to see how it is used.", cmd.CommandPath())
	}
	proxy := cmd.Annotations[proxyAnnotation] != ""
	switch {
	case !wantsJSON(cmd, args):
		complain(failure)
	case proxy:
		_ = printJSON(proto.FailedRun(failure))
	default:
		_ = printJSON(proto.FailureOf(failure))
	}
	switch {
	case proxy:
		return proto.ExitFailed
	case failure.Code == fault.Usage:
		return exitUsage
	}
	return exitFailure
}

// wantsJSON also finds a --json that stands behind the mistake at which parsing stopped.
func wantsJSON(cmd *cobra.Command, args []string) bool {
	flag := cmd.Flags().Lookup("json")
	if flag == nil {
		return false
	}
	if flag.Changed {
		return flag.Value.String() == "true"
	}
	if dash := slices.Index(args, "--"); dash >= 0 {
		args = args[:dash]
	}
	return slices.Contains(args, "--json")
}

// complain prints a failure for a person.
func complain(err error) {
	failure := fault.From(err)
	text := "berth: " + failure.Message
	if failure.Hint != "" {
		text += "\n" + failure.Hint
	}
	fmt.Fprint(os.Stderr, printableLines(text))
}

// remark prints one line of berth's own on stderr.
func remark(format string, args ...any) {
	fmt.Fprintln(os.Stderr, "berth: "+plain.Printable(fmt.Sprintf(format, args...)))
}

func usageError(format string, args ...any) *fault.Error {
	return fault.New(fault.Usage, format, args...)
}
