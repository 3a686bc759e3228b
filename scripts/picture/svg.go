package main

import (
	"fmt"
	"html"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"berth/internal/vt"
)

// The picture's measures, in pixels.
const (
	cellWidth, cellHeight = 9, 19
	baseline              = 14
	margin                = 14
)

const foreground, background = "#d4d7de", "#1b1e25"

var palette = [16]string{
	"#1b1e25", "#ee7178", "#8fce7c", "#e8c271", "#6cacf0", "#c792ea", "#63c7d3", "#d4d7de",
	"#6b7280", "#ff8b92", "#aae596", "#ffdc8f", "#8ec3ff", "#ddaeff", "#86e1ec", "#ffffff",
}

// draw pictures a screen. Every character has its own position, so the grid holds in any font.
func draw(screen *vt.Text) string {
	width, height := screen.Cols()*cellWidth+2*margin, screen.Len()*cellHeight+2*margin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="15">`+"\n", width, height)
	fmt.Fprintf(&svg, `<rect width="%d" height="%d" rx="8" fill="%s"/>`+"\n", width, height, background)
	cells, cursor := make([]vt.Cell, screen.Cols()), screen.Cursor()
	for y := range screen.Len() {
		screen.ReadRow(y, cells)
		if cursor.Visible && cursor.Y == y {
			cells[cursor.X].Style.Attrs ^= vt.Reverse
		}
		for x, end := 0, 0; x < len(cells); x = end {
			for end < len(cells) && cells[end].Style == cells[x].Style {
				end++
			}
			drawRun(&svg, margin+x*cellWidth, margin+y*cellHeight, cells[x:end])
		}
	}
	return svg.String() + "</svg>\n"
}

// drawRun draws cells of one style.
func drawRun(svg *strings.Builder, left, top int, cells []vt.Cell) {
	style := cells[0].Style
	fg, bg := colour(style.Fg, foreground), colour(style.Bg, background)
	if style.Attrs&vt.Reverse != 0 {
		fg, bg = bg, fg
	}
	if bg != background {
		fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", left, top, len(cells)*cellWidth, cellHeight, bg)
	}
	look := fmt.Sprintf(`fill="%s"`, fg)
	if style.Attrs&vt.Bold != 0 {
		look += ` font-weight="bold"`
	}
	if style.Attrs&vt.Faint != 0 {
		look += ` opacity="0.6"`
	}
	var spans strings.Builder
	for i, cell := range cells {
		x := left + i*cellWidth
		switch cell.Text {
		case "":
		case "─": // a font's own may leave gaps between the cells
			fmt.Fprintf(svg, `<rect x="%d" y="%d" width="%d" height="1" %s/>`+"\n", x, top+cellHeight/2, cellWidth, look)
		case "│":
			fmt.Fprintf(svg, `<rect x="%d" y="%d" width="1" height="%d" %s/>`+"\n", x+cellWidth/2, top, cellHeight, look)
		default:
			fmt.Fprintf(&spans, `<tspan x="%d">%s</tspan>`, x, html.EscapeString(cell.Text))
		}
	}
	if spans.Len() > 0 {
		fmt.Fprintf(svg, `<text y="%d" %s>%s</text>`+"\n", top+baseline, look, &spans)
	}
}

func colour(c vt.Color, standard string) string {
	r, g, b, direct := c.RGB()
	i, indexed := c.Index()
	switch {
	case direct:
		return fmt.Sprintf("#%02x%02x%02x", r, g, b)
	case !indexed:
		return standard
	case i < 16:
		return palette[i]
	}
	red, green, blue, _ := ansi.IndexedColor(i).RGBA()
	return fmt.Sprintf("#%02x%02x%02x", red>>8, green>>8, blue>>8)
}
