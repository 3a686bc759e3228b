// Package columns measures and cuts the plain text of berth's own bar and overlays.
//
// It differs from Lip Gloss in syllables such as स्त्री, to which that gives one column. They get
// as many as on a terminal's screen, and are never cut in two.
package columns

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"

	"berth/internal/vt"
)

// clusters yields each grapheme cluster and its width.
func clusters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for all := displaywidth.StringGraphemes(text); all.Next(); {
			width := all.Width()
			if isSyllable(all.Value()) {
				width = len(vt.CellsOf(all.Value()))
			}
			if !yield(all.Value(), width) {
				return
			}
		}
	}
}

// isSyllable reports whether a cluster is a letter of a script without case, and more.
func isSyllable(cluster string) bool {
	first, size := utf8.DecodeRuneInString(cluster)
	return size < len(cluster) && unicode.Is(unicode.Lo, first)
}

// Width returns how many columns a text takes.
func Width(text string) (total int) {
	if !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' }) {
		return len(text)
	}
	for _, width := range clusters(text) {
		total += width
	}
	return total
}

// Head returns as much of a text's start as fits in a width.
func Head(text string, width int) string {
	end := 0
	for cluster, w := range clusters(text) {
		if width -= w; width < 0 {
			break
		}
		end += len(cluster)
	}
	return text[:end]
}

// Tail returns as much of a text's end as fits in a width.
func Tail(text string, width int) string {
	start, excess := 0, Width(text)-width
	for cluster, w := range clusters(text) {
		if excess <= 0 {
			break
		}
		start, excess = start+len(cluster), excess-w
	}
	return text[start:]
}

// FirstEnd returns the byte at which a text's first character ends.
func FirstEnd(text string) int {
	for cluster := range clusters(text) {
		return len(cluster)
	}
	return 0
}

// LastStart returns the byte at which a text's last character starts.
func LastStart(text string) (start int) {
	for cluster := range clusters(text) {
		start = len(text) - len(cluster)
	}
	return start
}

// AppendCells appends a cell for each column of a text. Control characters have none.
func AppendCells(row []vt.Cell, text string, style vt.Style) []vt.Cell {
	for cluster, width := range clusters(text) {
		switch first, _ := utf8.DecodeRuneInString(cluster); {
		case width == 0 || unicode.IsControl(first):
		case isSyllable(cluster):
			for _, cell := range vt.CellsOf(cluster) {
				cell.Style = style
				row = append(row, cell)
			}
		case width == 1:
			row = append(row, vt.Cell{Text: cluster, Style: style})
		default:
			row = append(row, vt.Cell{Text: cluster, Style: style, Span: vt.Wide}, vt.Cell{Style: style, Span: vt.Tail})
		}
	}
	return row
}
