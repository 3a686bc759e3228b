package command

import (
	"berth/internal/layout"
	"berth/keymap"
)

func focusActions() []Action {
	destination := targetArg.Param
	destination.Form, destination.Help = Positional, "where to go, in place of --target"
	return []Action{
		{ID: keymap.FocusLeft, Run: focusToward(layout.Left)},
		{ID: keymap.FocusRight, Run: focusToward(layout.Right)},
		{ID: keymap.FocusUp, Run: focusToward(layout.Up)},
		{ID: keymap.FocusDown, Run: focusToward(layout.Down)},
		{ID: keymap.NextPane, Run: func(c *Call) error { return c.goTo(c.Workspace.PaneBeside(c.id(), 1)) }},
		{ID: keymap.LastPane, Run: func(c *Call) error { return c.goTo(c.Workspace.LastPane(c.id())) }},
		{Name: "focus", Help: "go to a target", Section: General, Params: []Param{destination}, Run: focus},
	}
}

func focusToward(d layout.Direction) func(*Call) error {
	return func(c *Call) error { return c.goTo(c.Workspace.PaneToward(c.id(), d)) }
}

// focus asks a person who has not said where to go.
func focus(c *Call) error {
	if _, named := targetArg.given(c); !named && c.Screen != nil {
		c.Screen.OpenSwitcher()
		return nil
	}
	return c.goTo(c.sessionFocus())
}
