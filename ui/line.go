package ui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"berth/internal/columns"
	"berth/internal/plain"
)

const ellipsis = "…"

type span struct {
	ink  ink
	text string
}

// line is one row of chrome before it is styled. All text enters one through text, and so holds
// no control character.
type line []span

func text(role ink, s string) line { return line{{role, plain.Printable(s)}} }

func gap(width int) line { return line{{normal, strings.Repeat(" ", max(width, 0))}} }

func join(lines ...line) line { return slices.Concat(lines...) }

func (l line) width() (total int) {
	for _, s := range l {
		total += columns.Width(s.text)
	}
	return total
}

func widest(lines []line) (width int) {
	for _, l := range lines {
		width = max(width, l.width())
	}
	return width
}

// cut shortens a line that is too wide, and says so with an ellipsis.
func (l line) cut(width int) line {
	if l.width() <= width {
		return l
	}
	var out line
	for _, s := range l {
		if width <= 0 {
			break
		}
		if w := columns.Width(s.text); w < width {
			out, width = append(out, s), width-w
			continue
		}
		return append(out, span{s.ink, columns.Head(s.text, width-1) + ellipsis})
	}
	return out
}

// fit cuts or pads a line to exactly that width.
func (l line) fit(width int) line {
	l = l.cut(width)
	return join(l, gap(width-l.width()))
}

// spread puts two lines at the ends of one. The right one has at most half of it, unless there is
// room for more.
func spread(left, right line, width int) line {
	right = right.cut(max(width/2, width-left.width()-2))
	if right.width() == 0 {
		return left.fit(width)
	}
	return join(left.fit(width-right.width()-1), gap(1), right).fit(width)
}

// wrap breaks text into lines at spaces where it can.
func wrap(role ink, s string, width int) []line {
	var lines []line
	for paragraph := range strings.SplitSeq(s, "\n") {
		for row := range strings.SplitSeq(ansi.Wrap(plain.Printable(paragraph), max(width, 2), ""), "\n") {
			// ansi.Wrap takes a syllable for one column, so a row may still be too wide.
			for head := columns.Head(row, width); head != "" && head != row; head = columns.Head(row, width) {
				lines, row = append(lines, text(role, head)), row[len(head):]
			}
			lines = append(lines, text(role, row))
		}
	}
	return lines
}

// keepEnd shortens a path from the left, since its end tells most.
func keepEnd(path string, width int) string {
	path = plain.Printable(path)
	if columns.Width(path) > width {
		return ellipsis + columns.Tail(path, width-1)
	}
	return path
}

// brief writes a duration with its one or two largest units.
func brief(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
