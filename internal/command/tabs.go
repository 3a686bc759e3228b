package command

import "berth/keymap"

var tabNameArg = declare(Param{Name: "name", Form: Positional, Value: "NAME", Help: "the new name; empty for its terminal's title"}, parseName)

func init() {
	register(
		Action{ID: keymap.NextTab, Run: func(c *Call) error { return c.goTo(c.Workspace.TabBeside(c.id(), 1)) }},
		Action{ID: keymap.PreviousTab, Run: func(c *Call) error { return c.goTo(c.Workspace.TabBeside(c.id(), -1)) }},
		Action{ID: keymap.LastTab, Run: func(c *Call) error { return c.goTo(c.Workspace.LastTab(c.id(), c.Client)) }},
		Action{ID: keymap.NextAttention, Run: func(c *Call) error { return c.goTo(c.Workspace.NextAttention(c.id())) }},
		Action{ID: keymap.RenameTab, Params: []Param{tabNameArg.Param}, Run: renameTab},
		Action{ID: keymap.MoveTabLeft, Run: func(c *Call) error { return c.Workspace.MoveTab(c.id(), -1) }},
		Action{ID: keymap.MoveTabRight, Run: func(c *Call) error { return c.Workspace.MoveTab(c.id(), 1) }},
	)
	for id := keymap.Tab1; id <= keymap.Tab9; id++ {
		register(Action{ID: id, Run: func(c *Call) error { return c.goTo(c.Workspace.TabAt(c.id(), int(id-keymap.Tab1))) }})
	}
}

func renameTab(c *Call) error {
	rename := func(name string) error { return c.Workspace.RenameTab(c.id(), name) }
	if name, given := tabNameArg.given(c); given {
		return rename(name)
	}
	if c.Screen == nil {
		return c.action.usageError("rename-tab needs NAME")
	}
	c.Screen.Prompt("Rename tab", c.Tab.Title, rename)
	return nil
}
