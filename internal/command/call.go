package command

import (
	"context"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/input"
	"berth/internal/project/services"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// Server is what actions work on.
type Server struct {
	Workspace *workspace.Workspace
	Manager   *terminals.Manager
	Envs      *environ.Resolver
	Services  *services.Supervisor
	Prefix    keymap.Key
}

// Caller is who asks for an action.
type Caller struct {
	// Dir is where relative paths start, and Vars are what a new shell starts from.
	Dir  string
	Vars []string
	// Terminal is the target unless another is named. Zero stands for the focus of the client used last.
	Terminal terminals.ID

	// Client is the caller, or else the one that is to do an action that needs one. It may be nil.
	Client *workspace.Client
	// The rest is set only for a person at an attached client. Size is the room for its panes.
	Screen Screen
	Size   vt.Size
}

// Screen is what an attached client can show and ask.
type Screen interface {
	OpenSwitcher()
	OpenDirectories()
	OpenRuns()
	OpenPalette()
	OpenHelp()
	OpenMessages()
	OpenCopies()
	OpenPaneNumbers()
	Ask(question Question, accept func(string) error)
	// Confirm asks whether to close something.
	Confirm(title, reason string, yes func())
	// CopyMode puts a pane in copy mode, and does what is asked there unless that is zero.
	CopyMode(workspace.Pane, keymap.CopyAction)
	// Copy puts text on the person's clipboard.
	Copy(text string)
	// Input is a key or a paste for a pane, which may be in copy mode.
	Input(workspace.Pane, input.Event)
	// SetVisibility shows or hides a part, as next says when it is told whether that is shown now.
	SetVisibility(part Part, next func(shown bool) workspace.Visibility)
	WalkSidebar()
	// Say shows a few words for a moment.
	Say(text string)
	Redraw()
	Detach()
	Suspend()
}

// Result says where an action took place: at what it made or went to, or else at its target.
type Result struct {
	workspace.Target
	// Made is the terminal that the action made, if any. It may still be starting.
	Made *terminals.Terminal
}

// Call is one use of an action.
type Call struct {
	Server
	Caller
	// Pane is the target and Tab its tab. Pane.Terminal is nil if there are no tabs.
	Pane workspace.Pane
	Tab  workspace.TabTree

	action *Action
	args   map[string]string
	result Result
}

// Do does an action. One that needs a client is passed on to one if the caller is none.
func (s Server) Do(ctx context.Context, invocation Invocation, caller Caller) (Result, error) {
	action := invocation.Action
	c := &Call{Server: s, Caller: caller, action: action, args: invocation.Args}
	if err := c.findTarget(); err != nil {
		return Result{}, err
	}
	if c.Pane.Terminal == nil && !action.WorksWithoutTabs {
		return Result{}, workspace.Refuse(fault.NoTerminal, "no terminals are open")
	}
	if (action.NeedsClient || action.PrefersClient) && c.Screen == nil {
		err := s.Workspace.Ask(ctx, workspace.Request{Action: action.Name, Args: c.args, Pane: c.id(), Client: c.Client})
		if action.NeedsClient || !fault.Is(err, fault.NoClient) {
			return c.result, err
		}
	}
	if err := action.Run(c); err != nil {
		return Result{}, err
	}
	if now, err := s.Workspace.Locate(c.result.Terminal); err == nil {
		c.result.Target = now
	}
	return c.result, nil
}

// Serve does what another caller has passed on to a client, and answers it.
func (s Server) Serve(ctx context.Context, request workspace.Request, caller Caller) {
	delete(request.Args, targetArg.Name) // it has been resolved
	caller.Terminal = request.Pane
	_, err := s.Do(ctx, Invocation{Lookup(request.Action), request.Args}, caller)
	request.Answer(err)
}

func (c *Call) findTarget() (err error) {
	from, found := workspace.Caller{Dir: c.Dir, Home: c.home(), Terminal: c.Terminal}, true
	if word, named := targetArg.given(c); named {
		c.result.Target, err = c.Workspace.Resolve(word, from)
	} else {
		c.result.Target, found, err = c.Workspace.DefaultTarget(from)
	}
	if err == nil && found {
		c.Pane, c.Tab, err = c.Workspace.Pane(c.result.Terminal)
	}
	return err
}

func (c *Call) id() terminals.ID { return c.Pane.Info.ID }
func (c *Call) home() string     { return envvar.Get(c.Vars, "HOME") }

// goTo focuses what a search of the workspace has found.
func (c *Call) goTo(id terminals.ID, err error) error {
	if err != nil {
		return err
	}
	c.result.Terminal = id
	return c.Workspace.Focus(c.Client, id)
}

// shows reports whether the caller is to be taken to what the action makes.
func (c *Call) shows() bool { return c.Screen != nil || showArg.in(c) }

// input gives the target a key or a paste.
func (c *Call) input(event input.Event) error {
	if c.Screen != nil {
		c.Screen.Input(c.Pane, event)
		return nil
	}
	return c.Pane.Terminal.Send(input.Encode(event, c.Pane.Terminal.Modes()))
}
