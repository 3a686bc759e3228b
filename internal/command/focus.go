package command

import (
	"berth/internal/layout"
	"berth/keymap"
)

func init() {
	destination := targetArg.Param
	destination.Form, destination.Help = Positional, "where to go, in place of --target"
	register(
		Action{ID: keymap.FocusLeft, Run: focusToward(layout.Left)},
		Action{ID: keymap.FocusRight, Run: focusToward(layout.Right)},
		Action{ID: keymap.FocusUp, Run: focusToward(layout.Up)},
		Action{ID: keymap.FocusDown, Run: focusToward(layout.Down)},
		Action{ID: keymap.NextPane, Run: func(c *Call) error { return c.goTo(c.Workspace.PaneBeside(c.id(), 1)) }},
		Action{ID: keymap.LastPane, Run: func(c *Call) error { return c.goTo(c.Workspace.LastPane(c.id())) }},
		Action{Name: "focus", Help: "go to a target", Section: General, Params: []Param{destination}, Run: focus},
	)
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
