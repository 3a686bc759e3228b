package copymode

import (
	"fmt"
	"strconv"
	"strings"

	"berth/internal/columns"
	"berth/internal/vt"
	"berth/keymap"
)

// styles say how copy mode marks the text.
type styles struct{ selection, match, currentMatch, badge, label, labelled vt.Style }

// stylesFor returns styles that read on dark and light backgrounds, in 16 colours or in none.
func stylesFor(noColor bool) styles {
	const black, yellow, cyan = 0, 3, 6
	s := styles{selection: vt.Style{Attrs: vt.Reverse}, badge: vt.Style{Attrs: vt.Bold | vt.Reverse}}
	if noColor {
		s.match = vt.Style{Attrs: vt.Bold, Underline: vt.SingleUnderline}
		s.currentMatch = vt.Style{Attrs: vt.Bold | vt.Reverse, Underline: vt.SingleUnderline}
	} else {
		s.match = vt.Style{Fg: vt.Indexed(black), Bg: vt.Indexed(yellow)}
		s.currentMatch = vt.Style{Fg: vt.Indexed(black), Bg: vt.Indexed(cyan), Underline: vt.SingleUnderline}
	}
	s.label, s.labelled = s.match, vt.Style{Underline: vt.SingleUnderline}
	if noColor {
		s.label = s.badge
	}
	return s
}

// Version changes whenever what is shown may have.
func (m *Model) Version() uint64 { return m.version }

// Size returns the pane's size.
func (m *Model) Size() vt.Size { return m.view.size }

// Cursor returns the cursor's place in the pane.
func (m *Model) Cursor() vt.Cursor {
	x, y := m.cursor.Col-m.view.left, m.cursor.Row-m.view.top
	if m.mode == searching {
		x, y = len(m.promptCells()), m.view.size.Rows-1
	}
	return vt.Cursor{X: max(0, min(x, m.view.size.Cols-1)), Y: y, Visible: m.mode != choosing}
}

// Cells returns all that the pane shows, in new rows.
func (m *Model) Cells() [][]vt.Cell {
	size := m.view.size
	rows, all := make([][]vt.Cell, size.Rows), make([]vt.Cell, size.Rows*size.Cols)
	for y := range rows {
		rows[y], all = all[:size.Cols:size.Cols], all[size.Cols:]
		m.drawRow(y, rows[y])
	}
	return rows
}

// drawRow fills a blank row as wide as the pane.
func (m *Model) drawRow(y int, dst []vt.Cell) {
	defer mendWide(dst)
	if m.mode == searching && y == m.view.size.Rows-1 {
		m.drawPrompt(dst)
		return
	}
	number := m.view.top + y
	if number < m.page.Len() {
		r := m.page.row(number)
		copy(dst, r.cells[min(m.view.left, len(r.cells)):])
		m.highlight(number, dst)
	}
	if m.mode == choosing {
		m.drawLabels(number, dst)
	} else if y == 0 {
		m.drawBadge(dst)
	}
}

func (m *Model) highlight(number int, dst []vt.Cell) {
	left := m.view.left
	for _, match := range m.visibleMatches() {
		if number < match.Start.Row || number > match.End.Row {
			continue
		}
		style, first, end := m.styles.match, 0, len(dst)
		if match.Start == m.cursor {
			style = m.styles.currentMatch
		}
		if number == match.Start.Row {
			first = max(match.Start.Col-left, 0)
		}
		if number == match.End.Row {
			end = min(match.End.Col-left, end)
		}
		for x := first; x < end; x++ {
			dst[x].Style = style
		}
	}
	bounds := m.bounds()
	for x := range dst {
		at := vt.Position{Row: number, Col: left + x}
		// Either half of a wide character selects both.
		other := vt.Position{Row: number, Col: at.Col + otherHalf(dst[x])}
		if m.selects(bounds, at) || m.selects(bounds, other) {
			style := m.styles.selection
			style.Attrs ^= style.Attrs & dst[x].Style.Attrs & vt.Reverse // reversed text must change too
			dst[x].Style = style
		}
	}
}

func otherHalf(cell vt.Cell) int {
	switch cell.Span {
	case vt.Wide:
		return 1
	case vt.Tail:
		return -1
	default:
		return 0
	}
}

// drawBadge shows in the corner how far back the view is, unless that would hide the cursor, the
// current match or a part of the selection.
func (m *Model) drawBadge(dst []vt.Cell) {
	history := min(m.page.Top(), m.lowestTop())
	var words []string
	if m.count > 0 {
		words = append(words, strconv.Itoa(m.count))
	}
	if !m.options.Document {
		words = append(words, "copy")
	}
	if history > 0 {
		words = append(words, fmt.Sprintf("%d/%d", max(history-m.view.top, 0), history))
	}
	text := " " + strings.Join(words, " ") + " "
	x := len(dst) - len(text)
	if x <= len(dst)/4 || words == nil { // in a narrow pane the text matters more
		return
	}
	bounds, match := m.bounds(), m.currentMatch()
	for col := x; col < len(dst); col++ {
		at := vt.Position{Row: m.view.top, Col: m.view.left + col}
		if at == m.cursor || match.holds(at) || dst[col].Text != "" && m.selects(bounds, at) {
			return
		}
	}
	copy(dst[x:], cellsOf(text, m.styles.badge))
}

// promptCells returns the label and the query, or as much of their end as fits beside the cursor.
func (m *Model) promptCells() []vt.Cell {
	kind, direction := "search", "down"
	if m.search.regexp {
		kind = "regexp"
	}
	if m.search.backward {
		direction = "up"
	}
	cells := append(cellsOf(kind+" "+direction+": ", vt.Style{Attrs: vt.Bold}), cellsOf(m.search.query, vt.Style{})...)
	return cells[max(0, len(cells)-m.view.size.Cols+1):]
}

func (m *Model) drawPrompt(dst []vt.Cell) {
	used := copy(dst, m.promptCells())
	aside := cellsOf(m.search.remark, vt.Style{Attrs: vt.Bold})
	if keys := m.options.Keys.Keys(keymap.CopyToggleRegexp); len(aside) == 0 && len(keys) > 0 {
		other := " regexp"
		if m.search.regexp {
			other = " plain text"
		}
		aside = cellsOf(keys[0].String()+other, vt.Style{Attrs: vt.Faint})
	}
	if x := len(dst) - len(aside) - 1; x > used+1 {
		copy(dst[x:], aside)
	}
}

func cellsOf(text string, style vt.Style) []vt.Cell {
	return columns.AppendCells(nil, printable(text), style)
}

// mendWide blanks each half of a wide character whose other half was cut off or covered.
func mendWide(cells []vt.Cell) {
	for x, cell := range cells {
		other := x + otherHalf(cell)
		if other != x && (other < 0 || other == len(cells) || otherHalf(cells[other]) != x-other) {
			cells[x] = vt.Cell{Style: cell.Style}
		}
	}
}
