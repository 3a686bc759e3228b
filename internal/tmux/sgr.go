package tmux

import (
	"strconv"
	"strings"

	"berth/internal/vt"
)

// changeStyle writes a change of style as capture-pane -e does, which programs match: the attributes
// that are new in one sequence, and each colour that differs in one of its own. To end an attribute it starts afresh.
func changeStyle(dst []byte, from, to vt.Style) []byte {
	var codes []string
	if from.Attrs&^to.Attrs != 0 || from.Underline != vt.NoUnderline && from.Underline != to.Underline || from.UnderlineColor != 0 && to.UnderlineColor == 0 {
		codes, from = []string{"0"}, vt.Style{}
	}
	added := to.Attrs &^ from.Attrs
	underline := func(first, last vt.Underline) bool {
		return from.Underline != to.Underline && to.Underline >= first && to.Underline <= last
	}
	for _, attribute := range []struct {
		starts bool
		code   string
	}{
		{added&vt.Bold != 0, "1"}, {added&vt.Faint != 0, "2"}, {added&vt.Italic != 0, "3"}, {underline(vt.SingleUnderline, vt.SingleUnderline), "4"},
		{added&vt.Blink != 0, "5"}, {added&vt.Reverse != 0, "7"}, {added&vt.Hidden != 0, "8"}, {added&vt.Strike != 0, "9"},
		{underline(vt.DoubleUnderline, vt.DashedUnderline), "4:" + strconv.Itoa(int(to.Underline))}, {added&vt.Overline != 0, "53"},
	} {
		if attribute.starts {
			codes = append(codes, attribute.code)
		}
	}
	if codes != nil {
		dst = append(dst, "\x1b["+strings.Join(codes, ";")+"m"...)
	}
	dst = changeColor(dst, from.Fg, to.Fg, vt.FgLayer)
	dst = changeColor(dst, from.Bg, to.Bg, vt.BgLayer)
	return changeColor(dst, from.UnderlineColor, to.UnderlineColor, vt.UnderlineLayer)
}

func changeColor(dst []byte, from, to vt.Color, layer vt.Layer) []byte {
	if from == to {
		return dst
	}
	parameters := strings.FieldsFunc(string(to.AppendSGR(nil, layer)), func(r rune) bool { return r == ';' || r == ':' })
	return append(dst, "\x1b["+strings.Join(parameters, ";")+"m"...)
}
