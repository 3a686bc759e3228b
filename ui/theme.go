package ui

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"

	"berth/internal/barformat"
	"berth/internal/config"
	"berth/internal/paint"
	"berth/internal/vt"
)

// ink is the part that a piece of text plays.
type ink uint8

const (
	normal ink = iota
	muted
	strong
	accent
	good
	bad
	warning
	rule // borders
	inks
)

// surface is what text is written on.
type surface uint8

const (
	page   surface = iota // the terminal's own background
	strip                 // the bar
	raised                // the current tab, the selected row
	surfaces
)

// theme is a style for each ink on each surface. They do not change once it has been picked, but
// their sequences are worked out as they are used, so it is for one goroutine.
type theme struct {
	looks [surfaces][inks]lipgloss.Style
	// brushes are those of the looks that have been used.
	brushes [surfaces][inks]*brush
	// colourless is set under NO_COLOR.
	colourless bool
	// formatStyles are those that the bar's formats have asked for.
	formatStyles map[formatStyle]brush
}

func (th *theme) set(on surface, role ink, style lipgloss.Style) {
	th.looks[on][role], th.brushes[on][role] = style, nil
}

func (th *theme) brush(on surface, role ink) brush {
	if th.brushes[on][role] == nil {
		th.brushes[on][role] = new(brushOf(th.looks[on][role]))
	}
	return *th.brushes[on][role]
}

// brush is the sequences that a Lip Gloss style puts around text, worked out once.
type brush struct{ open, close string }

func brushOf(style lipgloss.Style) brush {
	before, after, _ := strings.Cut(style.Render("x"), "x")
	return brush{before, after}
}

// palette holds entries of the 256 colours; 0 stands for the terminal's default.
type palette struct {
	surfaces [surfaces]lipgloss.ANSIColor
	inks     [inks]lipgloss.ANSIColor
}

var (
	lightPalette = palette{
		surfaces: [...]lipgloss.ANSIColor{strip: 255, raised: 252},
		inks:     [...]lipgloss.ANSIColor{236, 240, 232, 25, 22, 124, 94, 248},
	}
	darkPalette = palette{
		surfaces: [...]lipgloss.ANSIColor{strip: 235, raised: 238},
		inks:     [...]lipgloss.ANSIColor{252, 247, 255, 111, 114, 210, 179, 240},
	}
)

// pickTheme is the theme for the outer terminal, with the person's own colours.
func (m *Model) pickTheme() *theme {
	features := paint.Detect(m.opts.Vars)
	if m.opts.Colors != nil {
		features.Colors = m.opts.Colors()
	}
	features.Colors = m.config.TrueColor.Over(features.Colors)
	th := builtInTheme(m.config.Theme, m.outer, features)
	th.recolour(m.config.Colors)
	return th
}

// builtInTheme chooses colours for an outer terminal. One that has few colours, or whose background
// is unknown, gets a theme that leans on the terminal's own palette and suits any background.
func builtInTheme(want config.Theme, outer vt.Outer, features paint.Features) *theme {
	if r, g, b, known := outer.Bg.RGB(); known && want == config.ThemeAuto {
		want = config.ThemeDark
		if 299*int(r)+587*int(g)+114*int(b) > 1000*128 { // luma, by BT.601
			want = config.ThemeLight
		}
	}
	switch {
	case features.Colors < paint.Colors256 || features.NoColor || want == config.ThemeAuto:
		th := basicTheme(features.NoColor || features.Colors == paint.Monochrome)
		if want == config.ThemeLight { // where cyan is faint
			th.recolour(barformat.Palette{barformat.Accent: lipgloss.Blue})
		}
		return th
	case want == config.ThemeLight:
		return lightPalette.theme()
	}
	return darkPalette.theme()
}

func (p palette) theme() *theme {
	th := &theme{}
	for on := range surfaces {
		for role := range inks {
			style := lipgloss.NewStyle().Bold(role == strong)
			if on != page {
				style = style.Background(p.surfaces[on])
			}
			if on != page || role != normal && role != strong {
				style = style.Foreground(p.inks[role])
			}
			th.set(on, role, style)
		}
	}
	return th
}

func basicTheme(colourless bool) *theme {
	th := &theme{colourless: colourless}
	colours := [inks]color.Color{accent: lipgloss.Cyan, good: lipgloss.Green, bad: lipgloss.Red, warning: lipgloss.Magenta}
	for role := range inks {
		style := lipgloss.NewStyle().Bold(role == strong || role == accent && colourless).Faint(role == muted || role == rule)
		if colours[role] != nil && !colourless {
			style = style.Foreground(colours[role])
		}
		th.set(page, role, style)
		th.set(strip, role, style)
		th.set(raised, role, lipgloss.NewStyle().Reverse(true).Bold(role == strong))
	}
	return th
}

func (th *theme) render(on surface, l line) string {
	var out strings.Builder
	for _, s := range l {
		if s.text != "" {
			b := th.brush(on, s.ink)
			out.WriteString(b.open)
			out.WriteString(s.text)
			out.WriteString(b.close)
		}
	}
	return out.String()
}

// renderAll renders lines on the page, each exactly that wide.
func (th *theme) renderAll(lines []line, width int) []string {
	rows := make([]string, len(lines))
	for i, l := range lines {
		rows[i] = th.render(page, l.fit(width))
	}
	return rows
}
