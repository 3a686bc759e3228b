package ui

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/workspace"
)

// paneNumbers shows each pane's number, and goes to the one that is typed.
type paneNumbers struct {
	m     *Model
	typed string
}

func (n *paneNumbers) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch msg := msg.(type) {
	case input.Mouse:
		if isClick(msg) {
			return nil, nil
		}
	case input.Key:
		digit := len(msg.Text) == 1 && msg.Text >= "0" && msg.Text <= "9"
		if digit {
			n.typed += msg.Text
		}
		_, tab, _ := n.m.opts.Workspace.Pane(n.m.view.Focus.Info.ID) // a zoom leaves panes out of the view
		number, _ := strconv.Atoi(n.typed)
		if digit && number > 0 && 10*number <= len(tab.Panes) {
			return n, nil // another digit may follow
		}
		if (digit || pressed(msg, "enter")) && number > 0 && number <= len(tab.Panes) {
			n.m.focus(tab.Panes[number-1].Info.ID)
		}
		return nil, nil
	}
	return n, nil
}

func (n *paneNumbers) view(th *theme, _ rect) (drawn picture) {
	panes := n.m.view.Panes
	for i, p := range panes {
		if number := strconv.Itoa(p.Number); strings.HasPrefix(number, n.typed) {
			drawn.layers = append(drawn.layers, n.draw(th, p, number, panes[i+1:]))
		}
	}
	return drawn
}

// draw puts a number in the middle of its pane or, if a float covers that, in its corner.
func (n *paneNumbers) draw(th *theme, p workspace.Pane, number string, above []workspace.Pane) paint.Layer {
	role := muted
	if n.m.focused(p) {
		role = accent
	}
	caption := text(normal, number+"  "+p.Info.ID.String()+"  "+strconv.Itoa(p.Area.W)+"x"+strconv.Itoa(p.Area.H))
	lines := append(append([]line{nil}, bigDigits(role, number)...), nil, caption, nil)
	width := widest(lines) + 2
	at := centre(p.Area, width, len(lines))
	covered := slices.ContainsFunc(above, func(f workspace.Pane) bool { return f.Frame.Contains(at.X+at.W/2, at.Y+at.H/2) })
	if covered || at.W < width || at.H < len(lines) {
		badge := text(normal, " "+number+" ")
		if at = centre(p.Area, badge.width(), 1); covered {
			at.X, at.Y = p.Area.X, p.Area.Y
		}
		return textLayer(n.m.onScreen(at), []string{n.m.badge(role, badge)})
	}
	for i, l := range lines {
		lines[i] = join(gap((width-l.width())/2), l)
	}
	return textLayer(n.m.onScreen(at), th.renderAll(lines, width))
}

// bigDigits draws a number five rows high.
func bigDigits(role ink, number string) []line {
	// Each octal digit is a row of three blocks, from the top.
	shapes := [...]int{0o75557, 0o26227, 0o71747, 0o71717, 0o55711, 0o74717, 0o74757, 0o71111, 0o75757, 0o75717}
	lines := make([]line, 5)
	for y := range lines {
		var glyphs []string
		for _, digit := range number {
			row := ""
			for x := range 3 {
				row += [...]string{"  ", "██"}[shapes[digit-'0']>>(14-3*y-x)&1]
			}
			glyphs = append(glyphs, row)
		}
		lines[y] = text(role, strings.Join(glyphs, "  "))
	}
	return lines
}
