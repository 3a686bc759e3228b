package tmux

import (
	"os"
	"slices"
	"strings"

	"berth/internal/tmux/options"
)

// variables are what a hook's formats can tell about its cause.
func (h change) variables() []string {
	names := []string{"hook", h.hook}
	if h.at.pane != nil {
		names = append(names, "hook_session", h.at.session.tmuxID(), "hook_session_name", h.at.session.Name,
			"hook_window", h.at.window.tmuxID(), "hook_window_name", h.at.window.Title, "hook_pane", h.at.pane.tmuxID())
	}
	if h.client != nil {
		names = append(names, "hook_client", h.client.name)
	}
	return names
}

// runAfterHook runs the hook after-NAME, as a part of the command. A hook's own commands have none.
func (c *call) runAfterHook(s step) error {
	o, _, err := options.Find("after-" + s.name)
	if c.hook != nil || err != nil || !c.isSetAnywhere(o.Name) {
		return nil //nolint:nilerr // Most commands have no hook.
	}
	c.args, c.world = s.args, c.look()
	at, err := c.target(aPane)
	if made := len(c.made); made > 0 && (strings.HasPrefix(s.name, "new-") || s.name == "split-window") && c.world.panes[c.made[made-1]] != nil {
		at = c.world.panes[c.made[made-1]].place()
	} else if err != nil {
		at = c.here()
	}
	return c.runHook(change{hook: o.Name, at: at})
}

func (l *Layer) isSetAnywhere(name string) bool {
	_, set := l.state.Global[options.Session][name]
	for _, s := range l.state.Sessions {
		_, here := s.Options[name]
		set = set || here
	}
	return set
}

// runHook runs a hook's commands at its place, as a part of this call.
func (c *call) runHook(happened change) error {
	outer, current := c.hook, c.current
	defer func() { c.hook, c.current = outer, current }()
	if c.hook = &happened; happened.at.pane != nil {
		c.current = happened.at.pane.id
	}
	for _, text := range c.value(happened.hook, happened.at).List() {
		if err := c.runText(text); err != nil {
			return err
		}
	}
	return nil
}

// look is Layer.look in the middle of a command. What a hook's command has changed runs no hooks,
// or a hook could set itself off without end. A program's end is no command's doing.
func (c *call) look() *world {
	before := len(c.pending)
	w := c.Layer.look()
	if c.hook != nil {
		ends := slices.DeleteFunc(c.pending[before:], func(h change) bool { return h.hook != "pane-died" && h.hook != "pane-exited" })
		c.pending = c.pending[:before+len(ends)]
	}
	return w
}

// keepFromHooks takes in what a hook's command has changed, before anybody else can see it.
func (c *call) keepFromHooks() {
	if c.hook != nil {
		c.look()
	}
}

// startHook runs a hook for no caller, until it has ended or waits.
func (l *Layer) startHook(happened change) {
	if len(l.value(happened.hook, happened.at).Entries) == 0 {
		return
	}
	request := Request{Dir: happened.at.session.Root, Vars: os.Environ()}
	if vars := happened.at.pane.Terminal.Spec().Vars; len(vars) > 0 {
		request.Vars = vars
	}
	c := l.newCall(l.background, request)
	c.hook = &happened
	c.inBackground(func(c *call) error { return c.runHook(happened) })
}

// inBackground does something as a call of its own, whose failure goes to the person's messages.
func (c *call) inBackground(do func(*call) error) {
	own := c.newCall(c.background, c.request)
	own.request.Stdin, own.current, own.hook, own.depth = nil, c.current, c.hook, c.depth
	c.alongside(func() {
		own.runList([]step{{spec: &spec{run: do}, args: c.args}})
		if message, _, _ := strings.Cut(own.stderr.String(), "\n"); message != "" {
			own.Actions.Workspace.Notice("tmux: " + message)
		}
	})
}
