package command

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/terminals"
)

var (
	commandArg = declare(Param{Name: "command", Form: Trailing, Value: "CMD...", Help: "a program to hold in place of a shell"}, parseCommand)
	forceArg   = declare(Param{Name: "force", Form: Switch, Help: "end what still runs there"}, parseSwitch)
	shellArg   = declare(Param{Name: "shell", Form: Switch, Help: "start a shell, whatever it had"}, parseSwitch)
	againArg   = declare(Param{Name: "cwd", Value: DirValue, Help: "start in DIR (default: where it started before)"}, parseText)
)

func programActions() []Action {
	return []Action{{
		Name: "respawn", Help: "start its program again", Section: Panes, Keys: "R", Tmux: []string{"respawn-pane", "respawn-window"},
		Params: []Param{forceArg.Param, shellArg.Param, againArg.Param, commandArg.Param}, Run: respawn,
	}}
}

// parseCommand reads words that are quoted as for a shell.
func parseCommand(text string) ([]string, error) {
	words, err := shellquote.Split(text)
	switch {
	case err != nil:
		return nil, errors.New(strings.ToLower(err.Error()))
	case len(words) == 0 || words[0] == "":
		return nil, errors.New("the command is empty")
	case strings.ContainsRune(text, 0):
		return nil, errors.New("the command has a NUL byte")
	}
	return words, nil
}

// respawnPatience is how long a caller waits for the new shell's prompt. The shell goes on starting.
const respawnPatience = time.Minute

func respawn(c *Call) error {
	t := c.Pane.Terminal
	how := terminals.Respawn{Command: commandArg.in(c), Shell: shellArg.in(c), Dir: againArg.in(c), Force: forceArg.in(c)}
	if c.inService() && !how.Shell && how.Command == nil && how.Dir == "" {
		return restartService(c)
	}
	if how.Shell && how.Command != nil {
		return c.action.usageError("--shell and a command exclude each other")
	}
	if how.Dir != "" && t.Spec().Env.Far == nil {
		resolved, err := c.Envs.Resolve(environ.Query{Spec: "none", Dir: how.Dir, CallerDir: c.Dir, Vars: c.Vars})
		if err != nil {
			return err
		}
		how.Dir = resolved.Dir
	}
	start := func() error {
		ctx, cancel := context.WithTimeoutCause(context.Background(), respawnPatience, fault.New(fault.NotReady, "terminal %s has shown no prompt yet", t.ID()))
		defer cancel()
		return t.Respawn(ctx, how)
	}
	if c.Screen == nil {
		return start()
	}
	how.Force = true
	inBackground := func() { go func() { _ = start() }() } // the pane itself says what went wrong
	if reason := reasonToAsk([]*terminals.Terminal{t}); reason != "" && !forceArg.in(c) {
		c.Screen.Confirm("Close it and start again?", reason, inBackground)
	} else {
		inBackground()
	}
	return nil
}

// exitInterrupted is the code of a program that was left with Ctrl-C, as pickers are with Escape.
const exitInterrupted = 130

// reportFailure tells of a popup that fails, since its words go with it.
func (s Server) reportFailure(t *terminals.Terminal) {
	name := t.Info().Title
	if code, err := s.Manager.AwaitExit(context.Background(), t.ID()); err == nil && code != 0 && code != exitInterrupted {
		s.Workspace.Notice(fmt.Sprintf("the popup %s exited with code %d", name, code))
	}
}
