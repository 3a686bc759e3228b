package tmux

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/terminals"
)

// describeTerminal reads what the commands that start something share: -c, -e and the words.
func (c *call) describeTerminal(from place, dirFlag byte) (terminals.Spec, error) {
	vars := c.variablesFor(from.session)
	start, err := c.Actions.Envs.Resolve(environ.Query{Dir: c.startDir(from, dirFlag), CallerDir: c.request.Dir, Vars: vars})
	if err != nil {
		return terminals.Spec{}, err
	}
	spec := terminals.Spec{Env: start.Env, Dir: start.Dir, Vars: vars, ExtraVars: c.extraVariables(from.session), Stay: terminals.StayAlways}
	spec.Command = c.commandFor(from, c.args.Words)
	if shell := c.option("default-shell", from); shell != "" {
		spec.Vars = envvar.Set(spec.Vars, "SHELL", shell)
	}
	return spec, nil
}

// startDir is the directory that a flag names, or else the caller's. As in tmux, one that is not
// there gives way to the home folder.
func (c *call) startDir(from place, flag byte) string {
	dir := c.request.Dir
	if c.args.Get(flag) != "" {
		dir = c.path(c.scope(from).expand(c.args.Get(flag)))
	} else if from.session != nil && (c.control != nil || c.hook != nil || flag == 'd') {
		dir = cmp.Or(from.session.Root, dir)
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return cmp.Or(c.getenv("HOME"), "/")
	}
	return dir
}

// commandFor returns the program for a command's words, or nil for a shell. One word is a shell line.
func (c *call) commandFor(at place, words []string) []string {
	if len(words) > 1 {
		return words
	}
	line := cmp.Or(strings.Join(words, ""), c.option("default-command", at))
	if line == "" {
		return nil
	}
	return []string{c.defaultShell(at), "-c", line}
}

func (c *call) defaultShell(at place) string {
	return cmp.Or(c.option("default-shell", at), c.Config.Get().Shell, c.getenv("SHELL"), "/bin/sh")
}

// spawn opens a pane, and returns it once its process is there.
func (c *call) spawn(spec terminals.Spec, where workspace.Placement) (terminals.ID, error) {
	c.control.hold() // until the client has been told of the pane
	t, err := c.Actions.Workspace.Spawn(spec, where)
	if err != nil {
		return 0, err
	}
	c.adopt(t.ID())
	return t.ID(), nil
}

// adopt notes that this call starts a pane's process.
func (c *call) adopt(id terminals.ID) {
	state := entry(c.state.Panes, id)
	c.made, state.Made, state.starting = append(c.made, id), true, true
}

// awaitProcess waits until a pane that has been made or respawned has a process id.
func (c *call) awaitProcess(id terminals.ID) error {
	p, err := c.again(id)
	if err != nil {
		return err
	}
	var pid int
	c.unlocked(func() { pid, err = p.Terminal.AwaitProcess(c.ctx) })
	p.state.PID = pid
	return err
}

// sizeFor is that of a new session: by -x and -y, else the caller's terminal's, else default-size.
func (c *call) sizeFor() (vt.Size, error) {
	size, own := c.defaultSize(place{}), vt.Size{Cols: c.request.Cols, Rows: c.request.Rows - 1}
	if c.request.Rows == 0 {
		own = size
	}
	if !c.args.Has('d') {
		size = own
	}
	for _, side := range []struct {
		flag   byte
		name   string
		length *int
		own    int
	}{{'x', "width", &size.Cols, own.Cols}, {'y', "height", &size.Rows, own.Rows}} {
		var err error
		if text := c.args.Get(side.flag); text == "-" {
			*side.length = side.own
		} else if c.args.Has(side.flag) {
			if *side.length, err = numberIn(text, side.name, 1, vt.MaxSize.Cols); err != nil {
				return size, err
			}
		}
	}
	size.Rows = min(size.Rows, vt.MaxSize.Rows)
	return size, nil
}

func (c *call) defaultSize(at place) (size vt.Size) {
	if _, err := fmt.Sscanf(c.option("default-size", at), "%dx%d", &size.Cols, &size.Rows); err != nil {
		return vt.Size{Cols: 80, Rows: 24}
	}
	return vt.Size{Cols: min(max(size.Cols, 1), vt.MaxSize.Cols), Rows: min(max(size.Rows, 1), vt.MaxSize.Rows)}
}

// kill closes panes, and returns when their processes are gone.
func (c *call) kill(panes ...*pane) {
	var closing []*terminals.Terminal
	for _, p := range panes {
		closing, p.state.killed = append(closing, p.Terminal), true
	}
	gone := c.Actions.Manager.StartClosing(closing...) // no other command sees half of it
	c.unlocked(gone)
}
