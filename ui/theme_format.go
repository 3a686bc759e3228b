package ui

import (
	"image/color"
	"slices"

	"charm.land/lipgloss/v2"

	"berth/internal/barformat"
)

// inkRoles and surfaceRoles give the names that the config has for inks and surfaces.
var (
	inkRoles = [inks]barformat.Role{
		normal: barformat.Text, muted: barformat.Muted, strong: barformat.Strong, accent: barformat.Accent,
		good: barformat.Good, bad: barformat.Bad, warning: barformat.Warning, rule: barformat.Border,
	}
	surfaceRoles = [surfaces]barformat.Role{strip: barformat.Bar, raised: barformat.Selected}
)

// recolour puts a person's own colours in the place of the theme's.
func (th *theme) recolour(colours barformat.Palette) {
	if th.colourless {
		return
	}
	for on := range surfaces {
		background := colours[surfaceRoles[on]]
		for role := range inks {
			style := th.looks[on][role]
			if style.GetReverse() && background == nil {
				continue // the colour of an ink would be a background there
			} else if style.GetReverse() {
				style = th.looks[page][role]
			}
			th.set(on, role, painted(style, colours[inkRoles[role]], background))
		}
	}
}

// painted gives a style the colours that are not nil.
func painted(style lipgloss.Style, fg, bg color.Color) lipgloss.Style {
	own := func(c color.Color) color.Color {
		if c == (barformat.Terminal{}) {
			return lipgloss.NoColor{}
		}
		return c
	}
	if fg != nil {
		style = style.Foreground(own(fg)).Faint(false)
	}
	if bg != nil {
		style = style.Background(own(bg))
	}
	return style
}

// colourOf returns the colour of a role, whether that is an ink or a surface.
func (th *theme) colourOf(role barformat.Role) color.Color {
	if i := slices.Index(inkRoles[:], role); i >= 0 {
		return th.looks[strip][i].GetForeground()
	}
	return th.looks[slices.Index(surfaceRoles[:], role)][normal].GetBackground()
}

// brushFor returns how a format's text is written on a surface. The current tab's is strong.
func (th *theme) brushFor(on surface, look barformat.Look) brush {
	role := normal
	if on == raised && look.Fg.Fixed == nil { // many terminals would show a bold black as grey
		role = strong
	}
	if i := slices.Index(inkRoles[:], look.Fg.Role); i >= 0 && look.Fg.Role != barformat.NoRole {
		role, look.Fg = ink(i), barformat.Paint{}
	}
	if i := slices.Index(surfaceRoles[:], look.Bg.Role); i > 0 {
		on, look.Bg = surface(i), barformat.Paint{}
	}
	if look == (barformat.Look{}) {
		return th.brush(on, role)
	}
	key := formatStyle{on, role, look}
	if _, known := th.formatStyles[key]; !known {
		if th.formatStyles == nil || len(th.formatStyles) > mostFormatStyles {
			th.formatStyles = map[formatStyle]brush{}
		}
		th.formatStyles[key] = brushOf(th.styleFor(key))
	}
	return th.formatStyles[key]
}

// formatStyle is an ink on a surface, with what a format changes of it.
type formatStyle struct {
	on   surface
	role ink
	barformat.Look
}

// mostFormatStyles bounds the memory of a format whose colours come from a command.
const mostFormatStyles = 1000

func (th *theme) styleFor(want formatStyle) lipgloss.Style {
	fg, bg := want.Fg.Fixed, want.Bg.Fixed
	if want.Fg.Role != barformat.NoRole {
		fg = th.colourOf(want.Fg.Role)
	}
	if want.Bg.Role != barformat.NoRole {
		bg = th.colourOf(want.Bg.Role)
	}
	style := th.looks[want.on][want.role]
	if !th.colourless {
		if bg != nil && style.GetReverse() {
			style = th.looks[page][want.role]
		}
		style = painted(style, fg, bg)
	}
	for attribute, set := range map[barformat.Attribute]func(lipgloss.Style, bool) lipgloss.Style{
		barformat.Bold: lipgloss.Style.Bold, barformat.Dim: lipgloss.Style.Faint, barformat.Italic: lipgloss.Style.Italic,
		barformat.Underline: lipgloss.Style.Underline, barformat.Blink: lipgloss.Style.Blink,
		barformat.Strikethrough: lipgloss.Style.Strikethrough,
	} {
		if (want.On|want.Off)&attribute != 0 {
			style = set(style, want.On&attribute != 0)
		}
	}
	// With few colours the current tab is reversed already, and must still stand out.
	return style.Reverse(style.GetReverse() != (want.On&barformat.Reverse != 0))
}
