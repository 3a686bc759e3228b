package command

import (
	"berth/internal/fault"
	"berth/internal/input"
	"berth/keymap"
)

func clientActions() []Action {
	return []Action{
		onScreen(keymap.Switcher, Screen.OpenSwitcher),
		onScreen(keymap.OpenDirectory, Screen.OpenDirectories),
		onScreen(keymap.Runs, Screen.OpenRuns),
		onScreen(keymap.Palette, Screen.OpenPalette),
		onScreen(keymap.Help, Screen.OpenHelp),
		onScreen(keymap.Messages, Screen.OpenMessages),
		onScreen(keymap.Redraw, Screen.Redraw),
		onScreen(keymap.Detach, Screen.Detach),
		onScreen(keymap.Suspend, Screen.Suspend),
		{ID: keymap.SendPrefix, Run: sendPrefix},
	}
}

// onScreen is an action that is all a client's own.
func onScreen(id keymap.Action, do func(Screen)) Action {
	return Action{ID: id, NeedsClient: true, WorksWithoutTabs: true, Run: func(c *Call) error {
		do(c.Screen)
		return nil
	}}
}

func sendPrefix(c *Call) error {
	key, ok := input.Named(c.Prefix.String())
	if !ok {
		return fault.New(fault.Unsupported, "the key %q cannot be sent", c.Prefix)
	}
	return c.input(key)
}
