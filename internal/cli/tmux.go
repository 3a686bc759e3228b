package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/limits"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/tmux"
	"berth/internal/tmux/syntax"
)

func init() {
	register(command{
		use: "tmux [-2CuV] [-f FILE] [-L NAME] [-S PATH] [COMMAND [ARG...]]", group: groupScripts, args: []string{"[ARG...]"},
		complete: firstOnly(completeTmuxCommands),
		short:    "Do a command of tmux, on berth's own sessions",
		long: `Speak tmux's command line, for the tools that drive it. berth does the same when it is called by
the name tmux. 'berth tmux list-commands' shows the commands and their flags; any other exits with 1.`,
		example: `berth tmux new-session -d -s api
berth tmux send-keys -t api 'make test' Enter`,
		do: func(context.Context, *invocation) error {
			return usageError("tmux must be the first word, after --server NAME if there is one")
		},
	})
}

func completeTmuxCommands(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return tmux.CommandNames(), cobra.ShellCompDirectiveNoFileComp
}

// tmuxWords returns the command line for tmux, if this is one. berth's own flags cannot parse it.
func tmuxWords(args []string) (words []string, is bool) {
	if len(args) > 0 && strings.HasPrefix(args[0], "--server=") {
		args = append(strings.SplitN(args[0], "=", 2), args[1:]...)
	}
	if len(args) > 2 && args[0] == "--server" {
		words, args = []string{"-L", args[1]}, args[2:]
	}
	if len(args) == 0 || args[0] != "tmux" || slices.Equal(args[1:], []string{"--help"}) {
		return nil, false
	}
	return append(words, args[1:]...), true
}

// speakTmux is the whole of the program tmux. Its failures read as tmux's do, and exit with 1.
func speakTmux(words []string, called tmux.Called) int {
	code, err := runTmux(context.Background(), words, called)
	if err != nil {
		failure := fault.From(err)
		fmt.Fprint(os.Stderr, printableLines(strings.TrimSpace(failure.Message+"\n"+failure.Hint)))
		return exitFailure
	}
	return code
}

func runTmux(ctx context.Context, words []string, called tmux.Called) (int, error) {
	flags, err := syntax.ParseFlags("2Cf:L:S:uV", words)
	if err == nil && len(flags.All('C')) > 1 {
		err = errors.New("-CC is not built, but plain control mode is: -C")
	}
	if err == nil && flags.Has('V') {
		_, err = fmt.Println("tmux", tmux.Version)
		return 0, err
	}
	server, findErr := tmux.FindServer(flags, called)
	if err != nil && findErr == nil {
		tmux.NoteRefusal(server.Paths, "tmux: "+err.Error())
	}
	if err != nil {
		return 0, fault.New(fault.Usage, "tmux: %v", err).WithHint("usage: tmux [-2CuV] [-f file] [-L socket-name] [-S socket-path] [command [flags]]")
	} else if findErr != nil {
		return 0, findErr
	}

	dir, _ := syscall.Getwd() // without one, new panes start at home
	request := proto.TmuxRequest{
		Words: store.Texts(flags.Words), CallerDir: store.Text(dir), Vars: store.Texts(limits.Environ()), Terminal: server.Terminal,
		ConfigFile: store.Text(flags.Get('f')), Control: flags.Has('C'), Separate: server.Separate,
	}
	if cols, rows, err := term.GetSize(int(os.Stdin.Fd())); err == nil {
		request.Cols, request.Rows = max(cols, 2), max(rows, 3)
		if cols == 0 || rows == 0 {
			request.Cols, request.Rows = 80, 24
		}
	}
	c := client.New(server.Paths)
	reply, err := c.Tmux(ctx, request, tmux.StartsServer(flags.Words), os.Stdin, os.Stdout)
	if fault.Is(err, fault.NoServer) {
		return 0, errors.New(tmux.NoServer(server.Paths.Socket))
	} else if err != nil {
		return 0, err
	}
	if reply.Stderr != "" {
		fmt.Fprint(os.Stderr, printableLines(strings.TrimSuffix(string(reply.Stderr), "\n")))
	}
	switch {
	case reply.Stopping != nil:
		err = c.AwaitStop(ctx, reply.Stopping)
	case reply.Attach != "":
		err = attachForTmux(ctx, c, reply.Attach)
	}
	return reply.Code, err
}

func attachForTmux(ctx context.Context, c *client.Client, terminal string) error {
	// A program in berth may attach on a pty of its own, so only the tty itself tells that it is inside.
	_ = os.Unsetenv("BERTH_TERMINAL")
	farewell, err := c.Attach(ctx, client.AttachOptions{Terminal: terminal})
	if farewell != "" {
		fmt.Print(printableLines(farewell))
	}
	return err
}
