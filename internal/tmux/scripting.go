package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"berth/internal/plain"
	"berth/internal/textfile"
	"berth/internal/tmux/syntax"
)

// maxShellOutput bounds what run-shell keeps of a command's output.
const maxShellOutput = 16 << 20

func scriptCommands() []spec {
	return []spec{
		{"display-message", "display", "ac:d:F:lpt:", "[message]", reads, displayMessage},
		{"if-shell", "if", "bFt:", "shell-command command [else-command]", 0, ifShell},
		{"run-shell", "run", "bCc:d:Et:", "[shell-command]", 0, runShell},
		{"source-file", "source", "Fnq", "path [path ...]", 0, sourceFile},
		{"wait-for", "wait", "LSU", "channel", reads, waitFor},
		{"list-commands", "lscm", "F:", "[command]", reads | starts, listCommands},
	}
}

func displayMessage(c *call) error {
	const usual = "[#{session_name}] #{window_index}:#{window_name}, current pane #{pane_index} - (%H:%M %d-%b-%y)"
	if c.args.Has('F') && len(c.args.Words) > 0 {
		return errors.New("only one of -F or argument must be given")
	}
	at, _ := c.target(aPane) // as in tmux, the names of a target that is not there are empty
	s := c.scope(at)
	if who := c.world.clientNamed(c.args.Get('c')); who != nil {
		s.client = who
	}
	if c.args.Has('a') {
		for _, name := range slices.Sorted(maps.Keys(knownVariables())) {
			if v := knownVariables()[name]; v.name == name && v.applies(s) {
				c.print(name + "=" + v.value(s))
			}
		}
		return nil
	}
	message := c.args.GetOr('F', usual)
	if len(c.args.Words) > 0 {
		message = c.args.Word(0)
	}
	if s.now = time.Now(); !c.args.Has('l') {
		message = s.expand(message)
	}
	switch {
	case c.args.Has('p'):
		c.print(message)
	case s.client != nil && s.client.control != nil:
		s.client.control.notify("%message " + plain.Printable(message))
	default:
		return c.Actions.Workspace.Say(cmp.Or(at.pane, c.here().pane, &pane{}).id, message)
	}
	return nil
}

// program makes a process that a command runs for a place, outside any pane.
func (c *call) program(ctx context.Context, argv []string, at place) *exec.Cmd {
	program := exec.CommandContext(ctx, argv[0], argv[1:]...)
	program.Dir, program.Env = c.startDir(at, 'c'), Variables(c.Paths, os.Getpid(), c.variablesFor(at.session), at.ids())
	program.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	program.Cancel = func() error { return syscall.Kill(-program.Process.Pid, syscall.SIGKILL) }
	program.WaitDelay = time.Second // for what it has left running in the background, with its output open
	return program
}

func (at place) ids() Pane {
	if at.pane == nil {
		return Pane{}
	}
	return Pane{Session: at.session.ID, Terminal: at.pane.id}
}

// maybeInBackground does the rest of a command at once or, with -b, as a call of its own.
func (c *call) maybeInBackground(do func(*call) error) error {
	if c.args.Has('b') {
		c.inBackground(do)
		return nil
	}
	return do(c)
}

func (c *call) runText(text string) error {
	steps, err := c.checkText(text)
	if err != nil {
		return err
	}
	return c.runInside(steps)
}

func ifShell(c *call) error {
	at, _ := c.target(aPane) // the condition may be about no pane
	return c.maybeInBackground(func(c *call) error {
		var holds bool
		if c.args.Has('F') {
			answer := c.scope(at).expand(c.args.Word(0))
			holds = answer != "" && answer[0] != '0'
		} else {
			test := c.program(c.ctx, c.scope(at).shellCommand(c.args.Word(0)), at)
			c.unlocked(func() { holds = test.Run() == nil })
		}
		if c.ctx.Err() != nil {
			return c.ctx.Err()
		} else if holds {
			return c.runText(c.args.Word(1))
		}
		return c.runText(c.args.Word(2))
	})
}

func runShell(c *call) error {
	at, _ := c.target(aPane) // the command may be about no pane
	delay, err := strconv.ParseFloat(c.args.GetOr('d', "0"), 32)
	if err != nil {
		return fmt.Errorf("invalid delay time: %s", c.args.Get('d'))
	}
	return c.maybeInBackground(func(c *call) error {
		if delay > 0 {
			c.unlocked(func() {
				ctx, cancel := context.WithTimeout(c.ctx, time.Duration(delay*float64(time.Second)))
				defer cancel()
				<-ctx.Done()
			})
		}
		switch {
		case c.ctx.Err() != nil || len(c.args.Words) == 0:
			return c.ctx.Err()
		case c.args.Has('C'):
			return c.runText(c.scope(at).expand(c.args.Word(0)))
		}
		return c.runLine(at)
	})
}

// runLine prints what run-shell's line prints, and how it failed if it did.
func (c *call) runLine(at place) error {
	var output bytes.Buffer
	program := c.program(c.ctx, c.scope(at).shellCommand(c.args.Word(0)), at)
	program.Stdout = writerFunc(func(data []byte) error {
		output.Write(data[:min(len(data), maxShellOutput-output.Len())])
		return nil
	})
	if c.args.Has('E') {
		program.Stderr = program.Stdout
	}
	var err error
	if c.unlocked(func() { err = program.Run() }); program.ProcessState == nil {
		return fmt.Errorf("failed to run command: %w", err)
	}
	if output.Len() > 0 {
		c.print(strings.TrimSuffix(output.String(), "\n"))
	}
	if status, _ := program.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		c.result.Code = 128 + int(status.Signal())
		c.print(fmt.Sprintf("'%s' terminated by signal %d", c.args.Word(0), status.Signal()))
	} else if status.ExitStatus() != 0 {
		c.result.Code = status.ExitStatus()
		c.print(fmt.Sprintf("'%s' returned %d", c.args.Word(0), status.ExitStatus()))
	}
	return nil
}

func sourceFile(c *call) error {
	args := c.args
	for _, pattern := range args.Words {
		if args.Has('F') {
			pattern = c.scope(c.here()).expand(pattern)
		}
		for _, name := range c.filesMatching(pattern) {
			text, err := c.readFile(name, syntax.MaxText+1)
			if errors.Is(err, fs.ErrNotExist) && args.Has('q') {
				continue
			} else if err != nil {
				return err
			}
			if err := c.runFile(name, text, args.Has('n')); err != nil {
				return err
			}
		}
	}
	return nil
}

// filesMatching returns the files that match a pattern or, if none does, the pattern itself.
func (c *call) filesMatching(pattern string) []string {
	if paths, _ := filepath.Glob(c.path(pattern)); paths != nil && strings.ContainsAny(pattern, "*?[") {
		return paths
	}
	return []string{pattern}
}

// runFile runs a file's lines. One that fails is reported, and the rest go on.
func (c *call) runFile(name, text string, onlyCheck bool) error {
	lines, err := syntax.Parse(textfile.Decode([]byte(text)), c.getenv)
	if err != nil || len(text) > syntax.MaxText {
		return fmt.Errorf("%s: %w", name, cmp.Or(err, syntax.ErrTooLong))
	}
	for _, line := range lines {
		steps, err := c.check(line.Commands)
		if line.Conditional {
			err = refusal("%%if is not built")
		}
		if err = cmp.Or(line.Err, err); err == nil && !onlyCheck {
			err = c.runInside(steps)
		}
		if errors.Is(err, errTooDeep) {
			return err
		} else if err != nil {
			c.fail(fmt.Errorf("%s:%d: %w", name, line.Number, err))
		}
	}
	return nil
}
