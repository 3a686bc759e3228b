package paint

import (
	"image/color"
	"strings"

	uv "github.com/charmbracelet/ultraviolet"
	"github.com/charmbracelet/x/ansi"

	"berth/internal/columns"
	"berth/internal/vt"
)

// parseText turns chrome into rows of cells. Of all sequences it obeys only SGR.
func parseText(text string, colors bool) [][]vt.Cell {
	parser := ansi.GetParser()
	defer ansi.PutParser(parser)
	var rows [][]vt.Cell
	var pen uv.Style
	for line := range strings.SplitSeq(strings.ToValidUTF8(text, "\uFFFD"), "\n") {
		var row []vt.Cell
		for line != "" {
			n := strings.IndexByte(line, ansi.ESC)
			if n < 0 {
				n = len(line)
			}
			if n > 0 {
				row = columns.AppendCells(row, line[:n], convertStyle(pen, colors))
			} else {
				var sequence string
				sequence, _, n, _ = ansi.DecodeSequence(line, ansi.NormalState, parser)
				if ansi.HasCsiPrefix(sequence) && parser.Command() == 'm' {
					uv.ReadStyle(parser.Params(), &pen)
				}
			}
			line = line[max(n, 1):]
		}
		rows = append(rows, row)
	}
	return rows
}

func convertStyle(pen uv.Style, colors bool) vt.Style {
	style := vt.Style{Underline: vt.Underline(pen.Underline)}
	for _, attr := range [...]struct {
		from uint8
		to   vt.Attr
	}{
		{uv.AttrBold, vt.Bold}, {uv.AttrFaint, vt.Faint}, {uv.AttrItalic, vt.Italic}, {uv.AttrBlink, vt.Blink},
		{uv.AttrReverse, vt.Reverse}, {uv.AttrConceal, vt.Hidden}, {uv.AttrStrikethrough, vt.Strike},
	} {
		if pen.Attrs&attr.from != 0 {
			style.Attrs |= attr.to
		}
	}
	if colors {
		style.Fg, style.Bg, style.UnderlineColor = convertColor(pen.Fg), convertColor(pen.Bg), convertColor(pen.UnderlineColor)
	}
	return style
}

func convertColor(c color.Color) vt.Color {
	switch c := c.(type) {
	case nil:
		return 0
	case ansi.BasicColor:
		return vt.Indexed(uint8(c))
	case ansi.IndexedColor:
		return vt.Indexed(uint8(c))
	}
	r, g, b, _ := c.RGBA()
	return vt.RGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}
