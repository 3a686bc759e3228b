package ui

import (
	"slices"
	"strings"

	"berth/internal/barformat"
	"berth/internal/columns"
	"berth/internal/format"
	"berth/internal/plain"
)

// piece is a stretch of the bar in one style. Its text holds no control character.
type piece struct {
	text  string
	width int
	on    surface
	barformat.Style
	// tab is the one that a click goes to, counted from 1.
	tab int
}

// pieces is a part of the bar before it is styled.
type pieces []piece

func (p piece) with(text string) piece {
	p.text, p.width = text, columns.Width(text)
	return p
}

// label is a piece of berth's own, outside the formats.
func label(on surface, role barformat.Role, text, click string) pieces {
	style := barformat.Style{Look: barformat.Look{Fg: barformat.Paint{Role: role}}, Click: click}
	return pieces{piece{on: on, Style: style}.with(plain.Printable(text))}
}

func blank(width int) pieces {
	return pieces{piece{on: strip}.with(strings.Repeat(" ", max(width, 0)))}
}

// piecesOf follows the styles of an expanded format, from those of a first piece.
func piecesOf(result format.Result, next piece) (all pieces) {
	for _, p := range result {
		switch {
		case p.IsStyle:
			_ = next.Apply(p.Text) // the config has checked all but what comes from a value
		case len(all) > 0 && all[len(all)-1].Style == next.Style:
			all[len(all)-1] = next.with(all[len(all)-1].text + plain.Printable(p.Text))
		default:
			all = append(all, next.with(plain.Printable(p.Text)))
		}
	}
	return all
}

func (ps pieces) String() string {
	var out strings.Builder
	for i := range ps {
		out.WriteString(ps[i].text)
	}
	return out.String()
}

func (ps pieces) width() (total int) {
	for i := range ps {
		total += ps[i].width
	}
	return total
}

// cut shortens pieces that are too wide, and says so with an ellipsis.
func (ps pieces) cut(width int) (kept pieces) {
	if ps.width() <= width {
		return ps
	}
	for _, p := range ps {
		if width <= 0 {
			break
		}
		if p.width >= width {
			return append(kept, p.with(columns.Head(p.text, width-1)+ellipsis))
		}
		kept, width = append(kept, p), width-p.width
	}
	return kept
}

// loseStart takes at least so many cells from the start of the pieces that match. A space stays
// before the ellipsis.
func (ps pieces) loseStart(cells int, match func(piece) bool) (kept pieces) {
	const marker = " " + ellipsis
	if cells <= 0 {
		return ps
	}
	cells += columns.Width(marker)
	for _, p := range ps {
		switch {
		case cells < 0 || !match(p):
			kept = append(kept, p)
		case p.width <= cells:
			cells -= p.width
		default:
			kept, cells = append(kept, p.with(marker+columns.Tail(p.text, p.width-cells))), -1
		}
	}
	return kept
}

// under puts a cover over the right end. Of what that overlaps, only a tab stays in part: a part of
// a number or a path would mislead.
func (ps pieces) under(cover pieces) pieces {
	if cover == nil {
		return ps
	}
	room := ps.width() - cover.width()
	kept, left := make(pieces, 0, len(ps)), room
	for _, p := range ps {
		if p.width > left {
			if trimmed := p.with(strings.TrimRight(p.text, " ")); trimmed.width <= left {
				kept = append(kept, trimmed)
			} else if p.tab != 0 {
				kept = append(kept, pieces{p}.cut(left)...)
			}
			break
		}
		kept, left = append(kept, p), left-p.width
	}
	return slices.Concat(kept, blank(room-kept.width()), cover)
}

// shortestPart is how much of a part that may be shortened is worth showing.
const shortestPart = 14

// giveWay keeps as many of two sides' numbered parts as the spare cells hold, the lowest first.
func giveWay(left, right pieces, spare int) (_, _ pieces) {
	var whole, kept [10]int
	var shorten [10]bool
	for _, p := range slices.Concat(left, right) {
		whole[p.Part] += p.width
		shorten[p.Part] = shorten[p.Part] || p.Shorten
	}
	for part := 1; part < len(whole); part++ {
		need := whole[part]
		if shorten[part] {
			need = min(need, shortestPart)
		}
		if need <= spare {
			kept[part], spare = need, spare-need
		}
	}
	for part := 1; part < len(whole); part++ {
		in := func(p piece) bool { return p.Part == part }
		if kept[part] == 0 {
			left, right = slices.DeleteFunc(left, in), slices.DeleteFunc(right, in)
			continue
		}
		more := min(whole[part]-kept[part], spare)
		spare -= more
		excess, before := whole[part]-kept[part]-more, left.width()
		left = left.loseStart(excess, in)
		right = right.loseStart(excess-before+left.width(), in)
	}
	return left, right
}

// lasting is the width of what never gives way.
func (ps pieces) lasting() (total int) {
	for _, p := range ps {
		if p.Part == 0 {
			total += p.width
		}
	}
	return total
}
