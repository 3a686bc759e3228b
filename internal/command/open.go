package command

import (
	"cmp"
	"os"
	"path/filepath"

	"berth/internal/environ"
	"berth/internal/layout"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

var (
	cwdArg    = declare(Param{Name: "cwd", Value: DirValue, Help: "start in DIR (default: where the target's shell is)"}, parseText)
	envArg    = declare(Param{Name: "env", Value: EnvValue, Help: "the environment SPEC: auto, none, a path or a name (default: the target's, or auto in another project)"}, parseText)
	nameArg   = declare(Param{Name: "name", Value: "NAME", Help: "give it this NAME"}, parseName)
	sizeArg   = declare(Param{Name: "size", Value: "SIZE", Help: "the new pane's SIZE, in cells or as 30% (default: half)"}, parseLength)
	beforeArg = declare(Param{Name: "before", Form: Switch, Help: "put the new pane on the left, or above"}, parseSwitch)
)

func openActions() []Action {
	split := append([]Param{sizeArg.Param, beforeArg.Param, wholeEdgeArg.Param}, newTabParams()...)
	return []Action{
		{ID: keymap.NewTab, Params: newTabParams(), WorksWithoutTabs: true, Run: newTab},
		{ID: keymap.SplitRight, Params: split, Run: splitInto(layout.Columns)},
		{ID: keymap.SplitDown, Params: split, Run: splitInto(layout.Rows)},
	}
}

func newTabParams() []Param {
	return []Param{cwdArg.Param, envArg.Param, nameArg.Param, showArg.Param, commandArg.Param}
}

func newTab(c *Call) error {
	return c.spawn("", workspace.Placement{Beside: c.id(), TabName: nameArg.in(c)})
}

func splitInto(axis layout.Axis) func(*Call) error {
	return func(c *Call) error {
		cut := &layout.Cut{Axis: axis, Size: sizeArg.in(c), Before: beforeArg.in(c), WholeEdge: wholeEdgeArg.in(c)}
		return c.spawn(nameArg.in(c), workspace.Placement{Beside: c.id(), Cut: cut})
	}
}

// spawn opens a terminal. A person is in it before their next key is read, so typing ahead is safe.
func (c *Call) spawn(name string, where workspace.Placement) error {
	query := environ.Query{Spec: envArg.in(c), Dir: cwdArg.in(c), CallerDir: c.Dir, Vars: c.Vars}
	chosen := query.Chooses() || query.Spec == "" && c.Pane.Terminal != nil && c.Pane.Terminal.Spec().EnvChosen
	start, err := c.startingPoint(query)
	if err != nil {
		return err
	}
	if where.NewSession != nil && query.Dir != "" && start.Env.Far == nil {
		where.NewSession.Root = start.Dir
	}
	spec := terminals.Spec{Env: start.Env, EnvChosen: chosen, Dir: start.Dir, Name: name, Vars: c.Vars, Size: c.Size, Command: commandArg.in(c)}
	if where.Layer == workspace.Popup {
		spec.Stay = terminals.StayNever
	}
	made, err := c.Workspace.Spawn(spec, where)
	if err != nil {
		return err
	}
	c.result.Terminal, c.result.Made = made.ID(), made
	if c.shows() || where.Layer != workspace.Tiled {
		_ = c.Workspace.FocusNew(c.Client, made.ID()) // a shell that has failed already is reported as that
	}
	return nil
}

// startingPoint returns the environment and the directory that the arguments name, and for the
// rest the target's. With no tabs they are the caller's.
func (c *Call) startingPoint(query environ.Query) (environ.Resolved, error) {
	t := c.Pane.Terminal
	if t == nil {
		return c.Envs.Resolve(query)
	}
	from, there := t.Spec(), query
	there.Dir = cmp.Or(query.Dir, c.localDir())
	switch {
	case query.Spec == "" && from.Env.Far != nil:
		return environ.Resolved{Env: from.Env, Dir: cmp.Or(query.Dir, t.Cwd())}, nil
	case query.Spec == "" && from.EnvChosen:
		there.Spec = "none"
		resolved, err := c.Envs.Resolve(there)
		resolved.Env = from.Env
		return resolved, err
	case query.Spec == "":
		return c.Envs.Follow(from.Env, from.Dir, there)
	}
	resolved, err := c.Envs.Resolve(there)
	if err == nil && resolved.Env.Far != nil { // a path of this machine means nothing there
		return c.Envs.Resolve(query)
	}
	return resolved, err
}

// localDir returns where the target's shell is or, if that is on another machine, the caller. If
// that has been removed, it is the nearest directory above it.
func (c *Call) localDir() string {
	dir := cmp.Or(c.Dir, "/")
	if t := c.Pane.Terminal; t != nil && t.Spec().Env.Far == nil {
		dir = cmp.Or(t.Cwd(), t.Spec().Dir)
	}
	for dir != filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
