package command

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"berth/internal/layout"
	"berth/internal/workspace"
)

var (
	floatNameArg = declare(Param{Name: "name", Form: Positional, Value: "NAME", Help: "which of the session's floats"}, parseName)
	boxSizeArg   = declare(Param{Name: "size", Value: "WxH", Help: "the frame's size WxH, in cells or as 80%x60% (default: 80%x80%)"}, parseBoxSize)
	boxPlaceArg  = declare(Param{Name: "at", Value: "X,Y", Help: "put its top left corner at X,Y, in cells or percentages (default: centred)"}, parseBoxPlace)
)

func floatActions() []Action {
	box := []Param{boxSizeArg.Param, boxPlaceArg.Param}
	start := []Param{boxSizeArg.Param, boxPlaceArg.Param, cwdArg.Param, envArg.Param, commandArg.Param}
	return []Action{
		{
			Name: "toggle-float", Help: "show or hide a float", Section: Floats, Keys: "f",
			Params: append([]Param{floatNameArg.Param}, start...), Run: toggleFloat,
		},
		{
			Name: "popup", Help: "a pane until it exits", Section: Floats, Tmux: []string{"display-popup"},
			Params: start, GivesExitCode: true, Run: popup,
		},
		{
			Name: "float-pane", Help: "float or tile a pane", Section: Floats, Keys: "@",
			Params: append([]Param{floatNameArg.Param}, box...), Run: floatPane,
		},
		{Name: "place-float", Help: "set a float's frame", Section: Floats, Params: box, Run: placeFloat},
		moveFloat("left", layout.Left, resizeColumns), moveFloat("right", layout.Right, resizeColumns),
		moveFloat("up", layout.Up, resizeRows), moveFloat("down", layout.Down, resizeRows),
	}
}

func parseBoxSize(text string) ([2]layout.Length, error) {
	pair, ok := parsePair(strings.ToLower(text), "x")
	if !ok || pair[0] == (layout.Length{}) || pair[1] == (layout.Length{}) {
		return pair, fmt.Errorf("%q is not a width and a height, such as 100x30 or 80%%x60%%", text)
	}
	return pair, nil
}

func parseBoxPlace(text string) ([2]layout.Length, error) {
	pair, ok := parsePair(text, ",")
	if !ok {
		return pair, fmt.Errorf("%q is not a column and a row, such as 0,0 or 50%%,10%%", text)
	}
	return pair, nil
}

// parsePair reads two lengths, which may be none or all of the tab.
func parsePair(text, between string) (pair [2]layout.Length, ok bool) {
	first, second, ok := strings.Cut(text, between)
	for i, part := range []string{first, second} {
		switch part = strings.TrimSpace(part); part {
		case "0", "0%":
		case "100%":
			pair[i].Percent = 100
		default:
			var err error
			pair[i], err = parseLength(part)
			ok = ok && err == nil
		}
	}
	return pair, ok
}

func (c *Call) box() layout.Box {
	size := boxSizeArg.in(c)
	box := layout.Box{W: size[0], H: size[1]}
	if at, given := boxPlaceArg.given(c); given {
		box.X, box.Y = &at[0], &at[1]
	}
	return box
}

func toggleFloat(c *Call) error {
	name := floatNameArg.in(c)
	for {
		found, err := c.Workspace.ToggleFloat(c.Client, c.id(), name)
		if found != 0 || err != nil {
			c.result.Terminal = found
			return err
		}
		// Another caller may make it first.
		if err := c.spawn(name, workspace.Placement{Beside: c.id(), Layer: workspace.Floating, Box: c.box()}); !errors.Is(err, workspace.ErrFloatExists) {
			return err
		}
	}
}

// popup lies on the tab that a person is looking at, unless a target names another.
func popup(c *Call) error {
	where := workspace.Placement{Beside: c.id(), Layer: workspace.Popup, Box: c.box()}
	if _, named := targetArg.given(c); !named && c.Screen == nil {
		if clients := c.Workspace.Clients(); len(clients) > 0 {
			where.Beside = cmp.Or(clients[0].Focus.Terminal, where.Beside)
		}
	}
	err := c.spawn("", where)
	if err == nil && c.Screen != nil && commandArg.in(c) != nil {
		go c.reportFailure(c.result.Made)
	}
	return err
}

func floatPane(c *Call) error {
	if c.Pane.Layer == workspace.Tiled {
		return c.Workspace.FloatPane(c.id(), floatNameArg.in(c), c.box())
	}
	return c.Workspace.TilePane(c.id())
}

// placeFloat keeps the size unless one is given.
func placeFloat(c *Call) error {
	return c.Workspace.PlaceFloat(c.id(), func(tab, frame layout.Rect) layout.Rect {
		box := c.box()
		box.W, box.H = cmp.Or(box.W, layout.Length{Cells: frame.W}), cmp.Or(box.H, layout.Length{Cells: frame.H})
		return box.In(tab)
	})
}

func moveFloat(way string, d layout.Direction, step int) Action {
	return Action{
		Name: "move-float-" + way, Help: "move float " + way, Section: Floats, Keys: "shift+" + way, Repeats: true,
		Params: []Param{cellsArg.Param},
		Run: func(c *Call) error {
			return c.Workspace.PlaceFloat(c.id(), func(_, frame layout.Rect) layout.Rect { return frame.Moved(d, cmp.Or(cellsArg.in(c), step)) })
		},
	}
}
