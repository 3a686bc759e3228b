package tmux

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"berth/internal/command"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/tmux/syntax"
	"berth/internal/workspace"
	"berth/terminals"
)

// A call is a list of commands being done for one caller. Its methods need Layer.mu held.
type call struct {
	*Layer
	ctx            context.Context
	request        Request
	stdout, stderr bytes.Buffer
	result         Result
	// control is set if the caller is a control client, and hook if it is a hook.
	control *control
	hook    *change

	// current is the pane that a command without a target means, or zero for the likeliest.
	current terminals.ID
	// made are the panes that stay until the list ends, since it may yet set remain-on-exit.
	made []terminals.ID
	// attaching is the session to which the caller's terminal attaches afterwards.
	attaching workspace.SessionID
	depth     int

	// These are of the command that runs.
	args  syntax.Args
	world *world
}

func (l *Layer) newCall(ctx context.Context, request Request) *call {
	return &call{Layer: l, ctx: ctx, request: request}
}

// serve does the request's command line.
func (c *call) serve() {
	commands := syntax.Split(c.request.Words)
	if len(c.request.Words) == 0 {
		commands = []syntax.Command{{"new-session"}}
	}
	if c.stopping {
		c.result = Result{Stopping: true, Again: true}
		return
	}
	c.readConf()
	steps, err := c.check(commands)
	if len(c.Actions.Manager.List()) == 0 && c.option("exit-empty", place{}) == "on" {
		if StartsServer(c.request.Words) {
			c.state.ForTmux = c.request.Separate
		} else if err == nil {
			err = errors.New(NoServer(c.Paths.Socket)) // tmux would have ended with its last session
		}
	}
	if err != nil {
		c.fail(err)
		steps = nil // a server that was started for them still has to end
	}
	c.runList(steps)
	if c.attaching != 0 {
		if s := c.look().session(c.attaching); s != nil {
			c.result.Attach = s.current.active.id
		}
	}
}

// NoServer is what tmux says when there is none.
func NoServer(socket string) string { return "no server running on " + socket }

func (c *call) check(commands []syntax.Command) ([]step, error) {
	return check(commands, c.value("command-alias", place{}).List())
}

// checkText reads commands from a string.
func (c *call) checkText(text string) ([]step, error) {
	commands, err := syntax.ParseCommands(text, c.getenv)
	if err != nil {
		return nil, err
	}
	return c.check(commands)
}

func (c *call) getenv(name string) string {
	return envvar.Get(c.state.Environment.over(c.request.Vars), name)
}

// runList does steps, and then all that follows from them.
func (c *call) runList(steps []step) {
	c.calls = append(c.calls, c)
	defer func() {
		c.calls = slices.DeleteFunc(c.calls, func(other *call) bool { return other == c })
		if c.state.ForTmux || slices.ContainsFunc(steps, func(s step) bool { return s.traits&reads == 0 }) {
			c.result.Stopping = c.settle() || c.result.Stopping
		}
	}()
	for _, s := range steps {
		if c.control != nil && c.hook == nil {
			if !c.control.answer(c, func() error { return c.run(s) }) {
				return
			}
		} else if err := c.run(s); err != nil {
			c.fail(err)
			return
		}
	}
}

var errTooDeep = errors.New("too many nested commands")

// runInside does steps as a part of the command that runs.
func (c *call) runInside(steps []step) error {
	if c.depth >= syntax.MaxDepth {
		return errTooDeep
	}
	c.depth++
	defer func() { c.depth-- }()
	for _, s := range steps {
		if err := c.run(s); err != nil {
			return err
		}
	}
	return nil
}

func (c *call) run(s step) error {
	c.args, c.world = s.args, c.Layer.look()
	err := s.run(c)
	if c.keepFromHooks(); err != nil {
		return err
	}
	return c.runAfterHook(s)
}

// fail reports the error that ends a list.
func (c *call) fail(err error) {
	c.result.Code = 1
	if failure, is := errors.AsType[*fault.Error](err); is {
		err = errors.New(failure.Message)
	}
	fmt.Fprintln(&c.stderr, err)
	if _, is := errors.AsType[notBuilt](err); is {
		c.logRefusal(err.Error())
		c.stderr.WriteString("berth speaks only a part of tmux: 'tmux list-commands' shows the commands and flags that it has.\n")
	}
}

// unlocked waits for something, while other commands may run. The world is new afterwards.
func (c *call) unlocked(wait func()) {
	c.keepFromHooks()
	c.mu.Unlock()
	defer func() {
		c.mu.Lock()
		c.world = c.Layer.look()
	}()
	wait()
}

// again returns a pane as it is after a change.
func (c *call) again(id terminals.ID) (*pane, error) {
	c.world = c.look()
	if p := c.world.panes[id]; p != nil {
		return p, nil
	}
	return nil, fmt.Errorf("can't find pane: %%%d", id)
}

// choose makes a pane its window's active one and, by the level, that window its session's current one.
func (c *call) choose(p *pane, level workspace.Level) error {
	c.current = p.id
	return c.Actions.Workspace.Select(p.id, level)
}

// do does one of berth's actions on a pane.
func (c *call) do(action string, p *pane, args map[string]string) error {
	return c.onClient(&client{}, action, p, args)
}

// onClient is do for an action that needs a client, and names the one.
func (c *call) onClient(who *client, action string, p *pane, args map[string]string) error {
	invocation, err := command.Lookup(action).With(args)
	if err != nil {
		return err
	}
	caller := command.Caller{Dir: c.request.Dir, Vars: c.request.Vars, Terminal: p.id, Client: who.attached}
	actions := c.Actions
	actions.Prefix = c.Config.Get().Keymap.Prefix()
	c.unlocked(func() { _, err = actions.Do(c.ctx, invocation, caller) })
	return err
}

// path makes a path absolute, as the caller would.
func (c *call) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(cmp.Or(c.request.Dir, "/"), name)
}

func (c *call) print(line string) { c.stdout.WriteString(line + "\n") }

// printRow prints a line of a list, by -F or else the usual format, unless -f leaves it out.
func (c *call) printRow(usual string, s scope) {
	if !c.args.Has('f') || s.holds(c.args.Get('f')) {
		c.print(s.expand(c.args.GetOr('F', usual)))
	}
}

// printMade says what a command has made, if -P asks.
func (c *call) printMade(usual string, id terminals.ID) error {
	p, err := c.again(id)
	if err == nil && c.args.Has('P') {
		c.print(c.scope(p.place()).expand(c.args.GetOr('F', usual)))
	}
	return err
}
