package command

import (
	"fmt"
	"strings"

	"berth/internal/layout"
	"berth/internal/workspace"
)

var (
	paneNameArg  = declare(Param{Name: "name", Form: Positional, Value: "NAME", Help: "the new name; empty for the one that it opened with"}, parseName)
	layoutArg    = declare(Param{Name: "layout", Form: Positional, Value: LayoutValue, Help: "columns, rows, main-left, main-top or tiled"}, parseLayout)
	mainArg      = declare(Param{Name: "size", Value: "SIZE", Help: "the main pane's SIZE, in cells or as 70% (default: 60%)"}, parseLength)
	backArg      = declare(Param{Name: "back", Form: Switch, Help: "go the other way round"}, parseSwitch)
	besideArg    = declare(Param{Name: "to", Value: TargetValue, Help: "the pane, or the tab, that it goes beside"}, parseText)
	downArg      = declare(Param{Name: "down", Form: Switch, Help: "put it below, not on the right"}, parseSwitch)
	wholeEdgeArg = declare(Param{Name: "full", Form: Switch, Help: "take the tab's full height, or its full width"}, parseSwitch)
	syncArg      = declare(Param{Name: "state", Form: Positional, Value: SwitchValue, Help: "set it, whatever it was"}, parseOnOff)
)

func paneActions() []Action {
	return []Action{
		{
			Name: "next-layout", Help: "next layout", Section: Panes, Keys: "space", Tmux: []string{"previous-layout"},
			Params: []Param{backArg.Param, mainArg.Param}, Run: nextLayout,
		},
		{Name: "layout", Help: "choose a layout", Section: Panes, Tmux: []string{"select-layout"}, Params: []Param{layoutArg.Param, mainArg.Param}, Run: setLayout},
		{
			Name: "rotate", Help: "rotate panes", Section: Panes, Keys: "ctrl+o", Tmux: []string{"rotate-window"}, Params: []Param{backArg.Param},
			Run: func(c *Call) error { return c.Workspace.Rotate(c.id(), -c.step()) }, // the second pane becomes the first, as in tmux
		},
		{
			Name: "join-pane", Help: "move pane beside another", Section: Panes, Tmux: []string{"move-pane"},
			Params: []Param{besideArg.Param, downArg.Param, beforeArg.Param, wholeEdgeArg.Param, sizeArg.Param}, Run: joinPane,
		},
		{Name: "rename-pane", Help: "rename pane", Section: Panes, Tmux: []string{"select-pane -T"}, Params: []Param{paneNameArg.Param}, Run: renamePane},
		{
			Name: "pane-numbers", Help: "go to a pane by number", Section: Panes, Keys: "q", Tmux: []string{"display-panes"}, NeedsClient: true,
			Run: func(c *Call) error {
				c.Screen.OpenPaneNumbers()
				return nil
			},
		},
		{
			Name: "toggle-sync", Help: "type in all panes", Section: Panes, Params: []Param{syncArg.Param}, Run: toggleSync,
			Tmux: []string{"setw synchronize-panes", "set synchronize-panes", "set-window-option synchronize-panes"},
		},
		{Name: "clear-history", Help: "clear scrollback", Section: Scrollback, Tmux: []string{"clearhist"}, Run: clearHistory},
	}
}

func parseLayout(text string) (layout.Preset, error) {
	preset := layout.ParsePreset(strings.ToLower(text))
	if preset == 0 {
		return 0, fmt.Errorf("%q is none of %s", text, strings.Join(layout.PresetNames(), ", "))
	}
	return preset, nil
}

func parseOnOff(text string) (bool, error) {
	if text = strings.ToLower(text); text != "on" && text != "off" {
		return false, fmt.Errorf("%q is neither on nor off", text)
	}
	return text == "on", nil
}

func (c *Call) step() int {
	if backArg.in(c) {
		return -1
	}
	return 1
}

func nextLayout(c *Call) error {
	preset, err := c.Workspace.StepLayout(c.id(), c.step(), mainArg.in(c))
	if err == nil && c.Screen != nil {
		c.Screen.Say("layout " + preset.String())
	}
	return err
}

func setLayout(c *Call) error {
	return orAsk(c, layoutArg, "Layout: "+strings.Join(layout.PresetNames(), ", "), "", func(preset layout.Preset) error {
		return c.Workspace.Arrange(c.id(), preset, mainArg.in(c))
	})
}

func joinPane(c *Call) error {
	cut := layout.Cut{Size: sizeArg.in(c), Before: beforeArg.in(c), WholeEdge: wholeEdgeArg.in(c)}
	if downArg.in(c) {
		cut.Axis = layout.Rows
	}
	_, given := besideArg.given(c)
	return orAsk(c, besideArg, "Move pane to a tab, by number or name", "", func(word string) error {
		from := workspace.Caller{Dir: c.Dir, Home: c.home()}
		to, err := c.Workspace.Resolve(word, from)
		if own, missing := c.Workspace.Resolve(c.Pane.Session.ID.String()+":"+word, from); missing == nil && (err != nil || !given) {
			to, err = own, nil // a tab of this session
		}
		if err != nil {
			return err
		}
		return c.Workspace.JoinPane(c.id(), to.Terminal, cut)
	})
}

func renamePane(c *Call) error {
	return orAsk(c, paneNameArg, "Rename pane", c.Pane.Name, func(name string) error { return c.Workspace.RenamePane(c.id(), name) })
}

func toggleSync(c *Call) error {
	on, given := syncArg.given(c)
	return c.Workspace.SetSync(c.id(), on || !given && !c.Tab.Synced)
}

func clearHistory(c *Call) error {
	if c.Pane.Terminal.ClearHistory(); c.Screen != nil {
		c.Screen.Say("scrollback cleared")
	}
	return nil
}
