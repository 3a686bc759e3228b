package ui

import (
	"slices"

	"berth/internal/layout"
	"berth/internal/paint"
	"berth/internal/workspace"
)

// borders is the lines between panes, as last drawn.
type borders struct {
	theme  *theme
	lines  []layout.Border
	focus  rect
	area   rect
	synced bool
	layers []paint.Layer
}

// draw lights the borders around the focused pane.
func (b *borders) draw(th *theme, view workspace.View, area rect) []paint.Layer {
	lines, focus := view.Borders, view.Focus.Area
	if view.Titled {
		lines = append(slices.Clip(lines), layout.Border{Rect: rect{W: area.W, H: 1}})
	}
	if view.Focus.Layer != workspace.Tiled {
		focus = rect{}
	}
	if th == b.theme && focus == b.focus && area == b.area && view.Synced == b.synced && slices.Equal(lines, b.lines) {
		return b.layers
	}
	*b = borders{theme: th, lines: lines, focus: focus, area: area, synced: view.Synced}
	for _, border := range b.lines {
		lines := make([]line, border.H)
		for y := range border.H {
			for x := range border.W {
				glyph, role := b.glyph(border, border.X+x, border.Y+y), b.ink(border.X+x, border.Y+y)
				if last := len(lines[y]) - 1; last >= 0 && lines[y][last].ink == role {
					lines[y][last].text += glyph
				} else {
					lines[y] = append(lines[y], span{role, glyph})
				}
			}
		}
		at := border.Rect
		at.X, at.Y = at.X+area.X, at.Y+area.Y
		b.layers = append(b.layers, textLayer(at, th.renderAll(lines, at.W)))
	}
	return b.layers
}

// glyph joins a border to those that end on it.
func (b *borders) glyph(border layout.Border, x, y int) string {
	glyphs, dx, dy := [...]string{"─", "┴", "┬", "┼"}, 0, 1
	if border.Vertical {
		glyphs, dx, dy = [...]string{"│", "┤", "├", "┼"}, 1, 0
	}
	joins := 0
	for _, other := range b.lines {
		if other.Contains(x-dx, y-dy) {
			joins |= 1
		}
		if other.Contains(x+dx, y+dy) {
			joins |= 2
		}
	}
	return glyphs[joins]
}

func (b *borders) ink(x, y int) ink {
	lit := rect{X: b.focus.X - 1, Y: b.focus.Y - 1, W: b.focus.W + 2, H: b.focus.H + 2}.Contains(x, y)
	if len(b.lines) == 1 { // it touches both panes, so each has a half
		only := b.lines[0]
		firstHalf := 2*(x-only.X) < only.W && 2*(y-only.Y) < only.H
		lit = firstHalf == (b.focus.X == 0 && b.focus.Y == 0)
	}
	switch {
	case b.synced:
		return warning
	case lit && b.focus != rect{}:
		return accent
	}
	return rule
}
