package ui

import (
	"cmp"
	"strings"

	"berth/internal/layout"
	"berth/internal/paint"
	"berth/internal/plain"
	"berth/internal/vt"
	"berth/keymap"
)

type rect = layout.Rect

// picture is what a part of the screen adds to the scene.
type picture struct {
	layers []paint.Layer
	// cursor is nil if the part has none.
	cursor *vt.Cursor
}

func textLayer(at rect, rows []string) paint.Layer {
	return paint.Layer{Rect: paint.Rect(at), Text: strings.Join(rows, "\n")}
}

// onScreen turns an area of the tab into one of the screen.
func (m *Model) onScreen(r rect) rect {
	area := m.area()
	r.X, r.Y = r.X+area.X, r.Y+area.Y
	return r
}

func (m *Model) scene() paint.Scene {
	scene := paint.Scene{Mouse: m.config.Mouse, TrueColor: m.config.TrueColor, Status: m.view.Summary}
	m.drawPanes(&scene)
	scene.Title = plain.Printable(cmp.Or(m.view.Focus.Info.ProgramTitle, m.tabTitle(), "berth"))
	if m.view.Count == 0 && m.mode == nil {
		scene.Layers = append(scene.Layers, m.welcome())
	}
	scene.Layers = append(scene.Layers, m.chromeLayers()...)
	if m.mode != nil {
		drawn := m.mode.view(m.theme, m.belowBar())
		scene.Layers = append(scene.Layers, drawn.layers...)
		// After the prefix the outer terminal keeps the pane's modes, or the next key could be
		// encoded in either.
		if _, prefixed := m.mode.(*prefixMode); !prefixed {
			scene.Focus, scene.Cursor = nil, drawn.cursor
		}
	}
	scene.Layers = append(scene.Layers, m.messages.draw(m.theme, m.belowBar())...)
	return scene
}

// welcome fills a screen that has no tabs.
func (m *Model) welcome() paint.Layer {
	var pairs []keyHelp
	for _, action := range []keymap.Action{keymap.NewTab, keymap.OpenDirectory, keymap.Help, keymap.Detach} {
		if stroke := strokeOf(m.config.Keymap, action.String()); stroke != "" {
			pairs = append(pairs, keyHelp{stroke, action.Help()})
		}
	}
	lines := append([]line{text(strong, "No terminals are open."), nil}, alignKeys(pairs)...)
	at := centre(m.area(), widest(lines), len(lines))
	return textLayer(at, m.theme.renderAll(lines, at.W))
}

// centre returns an area of that size, or as much of it as fits, in the middle of another.
func centre(in rect, w, h int) rect {
	w, h = min(w, in.W), min(h, in.H)
	return rect{X: in.X + (in.W-w)/2, Y: in.Y + (in.H-h)/2, W: w, H: h}
}
