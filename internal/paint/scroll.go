package paint

import (
	"fmt"
	"slices"

	"berth/internal/vt"
)

const (
	// scrollCost is about what it takes to set the margins, move the rows and reset the margins, and
	// sideMarginsCost what side margins add to that.
	scrollCost, sideMarginsCost = 24, 24
	// visitCost is about what it takes to get to a part of a row and erase what is left over there.
	visitCost = 4
)

// summary stands for a part of a row in the search for rows that have moved. Two that are wrongly
// taken to be equal only cost bytes, since cells are compared afterwards.
type summary struct {
	hash uint64
	// ink counts the cells that are not blank: roughly the cost of painting them.
	ink int
}

// with returns the summary extended by the cells of a row from one column up to another.
func (s summary) with(row []vt.Cell, from, to int) summary {
	const prime = 1099511628211
	for x := from; x < min(to, len(row)); x++ {
		cell := &row[x]
		if cell.Text == "" && cell.Style.Bg == 0 {
			continue
		}
		s.ink++
		s.hash = (s.hash ^ uint64(x+1) ^ uint64(cell.Style.Fg)<<12 ^ uint64(cell.Style.Bg)<<38) * prime
		for i := range len(cell.Text) {
			s.hash = (s.hash ^ uint64(cell.Text[i])) * prime
		}
	}
	return s
}

// costOver estimates the bytes to paint these cells over others.
func (s summary) costOver(other summary) int {
	if s == other {
		return 0
	}
	return s.ink + visitCost
}

// scroller finds the band of rows that is cheaper moved than painted again. For each row it holds
// the columns that change in this frame, as shown and as wanted, and the rest: other panes, often.
type scroller struct{ shown, wanted, rest []summary }

// shift moves the rows from top to bottom, inclusive, up by some rows; down if that is negative.
// It takes their cells from the column left up to right.
type shift struct{ top, bottom, by, left, right int }

// scroll moves rows within the terminal if that brings it nearer to what is wanted.
func (s *screen) scroll() {
	left, right := s.changedColumns()
	if left >= right {
		return
	}
	sc := &s.scroller
	sc.shown, sc.wanted, sc.rest = sc.shown[:0], sc.wanted[:0], sc.rest[:0]
	for y, dirty := range s.dirty {
		want, have := s.rows(y)
		sum := summary{}.with(have, left, right)
		sc.shown = append(sc.shown, sum)
		if dirty {
			sum = summary{}.with(want, left, right)
		}
		sc.wanted = append(sc.wanted, sum)
		sc.rest = append(sc.rest, summary{}.with(have, 0, left).with(have, right, len(have)))
	}
	by := sc.distance()
	if by == 0 {
		return
	}
	best, saving := sc.band(by)
	best.right = s.size.Cols
	// Margins around a single column would be ignored.
	if s.features.SideMargins && right-left > 1 {
		clear(sc.rest) // it stays where it is
		if part, gain := sc.band(by); gain-sideMarginsCost > saving {
			best, saving = part, gain-sideMarginsCost
			best.left, best.right = left, right
		}
	}
	// Terminals differ in whether a picture moves with its rows.
	if saving > scrollCost && !slices.ContainsFunc(s.shown[best.top:best.bottom+1], hasTiles) {
		s.apply(best)
	}
}

// alike reports whether two cells are the same to a summary, which is quicker than ==.
func alike(a, b *vt.Cell) bool {
	return a.Style.Bg == b.Style.Bg && len(a.Text) == len(b.Text) && (a.Text == "" || a.Text == b.Text && a.Style.Fg == b.Style.Fg)
}

// changedColumns returns a range outside which the rows stay alike, and whose edges part no wide
// character. It is empty or reversed if they stay alike everywhere.
func (s *screen) changedColumns() (left, right int) {
	left = s.size.Cols
	for y, dirty := range s.dirty {
		if !dirty {
			continue
		}
		want, have := s.wanted[y], s.shown[y]
		from, to := 0, len(want)
		for from < left && alike(&want[from], &have[from]) {
			from++
		}
		for to > right && alike(&want[to-1], &have[to-1]) {
			to--
		}
		left, right = from, to
	}
	parts := func(x int) bool {
		return x < s.size.Cols && slices.ContainsFunc(s.shown, func(row []vt.Cell) bool { return row[x].Span == vt.Tail })
	}
	for left > 0 && parts(left) {
		left--
	}
	for parts(right) {
		right++
	}
	return left, right
}

// distance returns how far up most of the change has moved, or 0 if none of it has.
func (sc *scroller) distance() int {
	// Each changed row votes for the distances at which its like is shown.
	rows := len(sc.shown)
	votes := make([]int, 2*rows)
	for y, want := range sc.wanted {
		if want == sc.shown[y] {
			continue
		}
		for from, have := range sc.shown {
			if have == want {
				votes[rows+from-y] += want.ink
			}
		}
	}
	most := slices.Max(votes)
	if most == 0 {
		return 0
	}
	return slices.Index(votes, most) - rows
}

// band returns the stretch of rows that gains most from being filled from that far away.
func (sc *scroller) band(by int) (best shift, saving int) {
	rows, first, sum := len(sc.shown), max(0, -by), 0
	for y := first; y < min(rows, rows-by); y++ {
		if sum += sc.gain(y, sc.shown[y+by], sc.rest[y+by]); sum <= 0 {
			first, sum = y+1, 0
		} else if sum > saving {
			best, saving = shift{top: min(first, first+by), bottom: max(y, y+by), by: by}, sum
		}
	}
	from, to := best.vacated()
	for y := from; y < to; y++ {
		saving += sc.gain(y, summary{}, summary{})
	}
	return best, saving
}

// gain estimates the bytes that are saved in painting row y if another is first put in its place.
func (sc *scroller) gain(y int, changing, rest summary) int {
	return sc.wanted[y].costOver(sc.shown[y]) - sc.wanted[y].costOver(changing) - sc.rest[y].costOver(rest)
}

// vacated returns the range of rows that the shift leaves blank.
func (m shift) vacated() (from, to int) {
	if m.by > 0 {
		return m.bottom + 1 - m.by, m.bottom + 1
	}
	return m.top, m.top - m.by
}

func (s *screen) apply(m shift) {
	if s.style != (vt.Style{}) { // new rows would take the pen's background
		s.setStyle(vt.Style{})
	}
	margins, sides := m.bottom < s.size.Rows-1, m.right-m.left < s.size.Cols
	if margins {
		s.out = fmt.Appendf(s.out, "\x1b[1;%dr", m.bottom+1)
		s.x, s.y = 0, 0
	}
	if sides {
		s.out = fmt.Appendf(s.out, "\x1b[?69h\x1b[%d;%ds", m.left+1, m.right)
		s.x, s.y = unknown, unknown // a relative move could stop at a margin
	}
	s.moveTo(m.left, m.top)
	if m.by > 0 {
		s.out = appendCSI(s.out, m.by, 'M')
	} else {
		s.out = appendCSI(s.out, -m.by, 'L')
	}
	if sides {
		s.out = append(s.out, endSideMargins...)
		s.x, s.y = unknown, unknown
	}
	if margins {
		s.out = append(s.out, "\x1b[r"...)
		s.x, s.y = 0, 0
	}
	m.move(s.shown)
	widest := slices.Max(s.widths[m.top : m.bottom+1])
	for y := m.top; y <= m.bottom; y++ {
		s.dirty[y], s.widths[y] = true, widest
	}
}

// endSideMargins takes them away with their mode, in which a shell could not save its cursor.
const endSideMargins = "\x1b[?69l"

// move does to a grid what the shift does to the terminal.
func (m shift) move(grid [][]vt.Cell) {
	band := grid[m.top : m.bottom+1]
	switch {
	case m.right-m.left == len(band[0]):
		turn := (m.by + len(band)) % len(band)
		copy(band, slices.Concat(band[turn:], band[:turn]))
	case m.by > 0:
		for y, row := range band[m.by:] {
			copy(band[y][m.left:m.right], row[m.left:])
		}
	default:
		for y, row := range slices.Backward(band[:len(band)+m.by]) {
			copy(band[y-m.by][m.left:m.right], row[m.left:])
		}
	}
	from, to := m.vacated()
	for _, row := range grid[from:to] {
		clear(row[m.left:m.right])
	}
}
