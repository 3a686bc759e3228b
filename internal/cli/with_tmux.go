package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/daemon"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/tmux"
)

func init() {
	register(command{
		use: "with-tmux -- CMD [ARG...]", group: groupScripts, args: []string{"CMD", "[ARG...]"}, proxy: true, complete: completeProgram,
		short: "Run a program for which berth is tmux",
		long: `Run a program with a 'tmux' on its PATH that is berth. Inside berth it gets $TMUX and $TMUX_PANE
too, and so takes its terminal for a pane of tmux. 'tmux = true' in the config does so for all new terminals.`,
		example: `berth with-tmux -- tmuxp load .
berth with-tmux -- nvim`,
		define: func(flags *pflag.FlagSet) action {
			flags.SetInterspersed(false)
			return withTmux
		},
	})
}

func withTmux(ctx context.Context, in *invocation) error {
	paths, err := in.paths()
	if err != nil {
		return err
	}
	c := client.New(paths)
	vars := envvar.Unset(os.Environ(), "TMUX", "TMUX_PANE")
	if vars = envvar.Set(vars, "PATH", tmux.ProgramFolder(paths)+":"+os.Getenv("PATH")); c.Inside().Terminal == "" {
		vars = envvar.Set(envvar.Unset(vars, "BERTH_TERMINAL", "BERTH_RUN"), "BERTH_SOCKET", paths.Socket)
	} else if vars, err = varsInside(ctx, c, paths); err != nil {
		return err
	}
	_ = os.Setenv("PATH", envvar.Get(vars, "PATH")) // for the search, in which tmux itself may be the program
	path, err := exec.LookPath(in.args[0])
	if err != nil {
		return fault.New(fault.NoProgram, "there is no program %s", in.args[0])
	}
	return syscall.Exec(path, in.args, vars)
}

// varsInside returns this process's variables with those that a pane of tmux has.
func varsInside(ctx context.Context, c *client.Client, paths daemon.Paths) ([]string, error) {
	var output strings.Builder
	request := proto.TmuxRequest{Words: store.Texts([]string{"display-message", "-p", "-t", "%" + strings.TrimPrefix(c.Inside().Terminal, "t"), "#{pid} #{session_id} #{pane_id}"}), Terminal: c.Inside().Terminal, Vars: store.Texts(os.Environ())}
	if _, err := c.Tmux(ctx, request, false, nil, &output); err != nil {
		return nil, err
	}
	var pid int
	var pane tmux.Pane
	if _, err := fmt.Sscanf(output.String(), "%d $%d %%%d", &pid, &pane.Session, &pane.Terminal); err != nil {
		return nil, fault.New(fault.NoTerminal, "there is no terminal %s", request.Terminal)
	}
	return tmux.Variables(paths, pid, os.Environ(), pane), nil
}
