package command

import (
	"fmt"
	"strconv"

	"berth/keymap"
)

var tabNameArg = declare(Param{Name: "name", Form: Positional, Value: "NAME", Help: "the new name; empty for its terminal's title"}, parseName)

var tabNumberArg = declare(Param{Name: "number", Form: Positional, Value: "NUMBER", Help: "the tab's number in its session"}, parseTabNumber)

func tabActions() []Action {
	all := []Action{
		{Name: "tab-10", Help: "go to tab 10", Section: Tabs, Keys: "0", Run: func(c *Call) error { return c.goToTab(10) }},
		{
			Name: "go-to-tab", Help: "go to a tab by number", Section: Tabs, Keys: "'", Params: []Param{tabNumberArg.Param},
			Run: func(c *Call) error { return orAsk(c, tabNumberArg, "Go to tab number", "", c.goToTab) },
		},
		{ID: keymap.NextTab, Run: func(c *Call) error { return c.goTo(c.Workspace.TabBeside(c.id(), 1)) }},
		{ID: keymap.PreviousTab, Run: func(c *Call) error { return c.goTo(c.Workspace.TabBeside(c.id(), -1)) }},
		{ID: keymap.LastTab, Run: func(c *Call) error { return c.goTo(c.Workspace.LastTab(c.id(), c.Client)) }},
		{ID: keymap.NextAttention, Run: func(c *Call) error { return c.goTo(c.Workspace.NextAttention(c.id())) }},
		{ID: keymap.RenameTab, Params: []Param{tabNameArg.Param}, Run: renameTab},
		{ID: keymap.MoveTabLeft, Run: func(c *Call) error { return c.Workspace.MoveTab(c.id(), -1) }},
		{ID: keymap.MoveTabRight, Run: func(c *Call) error { return c.Workspace.MoveTab(c.id(), 1) }},
	}
	for id := keymap.Tab1; id <= keymap.Tab9; id++ {
		all = append(all, Action{ID: id, Run: func(c *Call) error { return c.goToTab(int(id-keymap.Tab1) + 1) }})
	}
	return all
}

func parseTabNumber(text string) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < 1 {
		return 0, fmt.Errorf("%q is not the number of a tab", text)
	}
	return number, nil
}

func (c *Call) goToTab(number int) error { return c.goTo(c.Workspace.TabAt(c.id(), number-1)) }

func renameTab(c *Call) error {
	return orAsk(c, tabNameArg, "Rename tab", c.Tab.Title, func(name string) error { return c.Workspace.RenameTab(c.id(), name) })
}
