package command

import (
	"cmp"
	"fmt"
	"strings"

	"berth/internal/workspace"
)

// Part is a part of the screen that can be hidden.
type Part uint8

// The parts.
const (
	Bar Part = iota
	Sidebar
)

// Choice returns where the choice for the part is kept.
func (p Part) Choice(in *workspace.Chrome) *workspace.Choice {
	if p == Bar {
		return &in.Bar
	}
	return &in.Sidebar
}

// VisibilityValue is its own list of choices.
const VisibilityValue Value = "on|off|auto"

var visibilityArg = declare(Param{
	Name: "state", Form: Positional, Value: VisibilityValue, Help: "show it, hide it, or leave it to the config again",
}, parseVisibility)

func chromeActions() []Action {
	return []Action{
		{
			Name: "toggle-sidebar", Help: "sidebar", Section: General, Keys: "b", WorksWithoutTabs: true, PrefersClient: true,
			Params: []Param{visibilityArg.Param}, Run: func(c *Call) error { return toggle(c, Sidebar, workspace.Hidden) },
		},
		{
			Name: "focus-sidebar", Help: "walk the sidebar", Section: General, Keys: "B", WorksWithoutTabs: true, NeedsClient: true,
			Run: func(c *Call) error {
				c.Screen.WalkSidebar()
				return nil
			},
		},
		{
			Name: "toggle-bar", Help: "show or hide the bar", Section: General, WorksWithoutTabs: true, PrefersClient: true,
			Params: []Param{visibilityArg.Param}, Run: func(c *Call) error { return toggle(c, Bar, workspace.Shown) },
		},
	}
}

func parseVisibility(text string) (workspace.Visibility, error) {
	switch word := workspace.Visibility(strings.ToLower(text)); word {
	case workspace.Shown, workspace.Hidden:
		return word, nil
	case "auto":
		return workspace.AsConfigured, nil
	default:
		return "", fmt.Errorf("%q is not on, off or auto", text)
	}
}

// toggle acts on a client or, if none is attached, for the next one, on which the part usually is as given.
func toggle(c *Call, part Part, usually workspace.Visibility) error {
	choose := func(shown bool) workspace.Visibility {
		switch asked, given := visibilityArg.given(c); {
		case given:
			return asked
		case shown:
			return workspace.Hidden
		}
		return workspace.Shown
	}
	if c.Screen != nil {
		c.Screen.SetVisibility(part, choose)
		return nil
	}
	c.Workspace.ChangeChrome(func(chrome *workspace.Chrome) {
		choice := part.Choice(chrome)
		*choice = workspace.Choice{Visibility: choose(cmp.Or(choice.Visibility, usually) == workspace.Shown)}
	})
	return nil
}
