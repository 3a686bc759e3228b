package paint

import (
	"fmt"
	"slices"

	"berth/internal/vt"
)

// scrollCost is about what it takes to set the margins, move the rows and reset the margins.
const scrollCost = 24

// summary stands for a row in the search for rows that have moved. Two rows that are wrongly
// taken to be equal only cost bytes, since cells are compared afterwards.
type summary struct {
	hash uint64
	// ink counts the cells that are not blank: roughly the cost of painting the row.
	ink int
}

func summarize(row []vt.Cell) summary {
	const prime = 1099511628211
	s := summary{hash: 1}
	for x := range row {
		cell := &row[x]
		if cell.Text == "" && cell.Style.Bg == 0 {
			continue
		}
		s.ink++
		s.hash = (s.hash ^ uint64(x) ^ uint64(cell.Style.Fg)<<12 ^ uint64(cell.Style.Bg)<<38) * prime
		for i := range len(cell.Text) {
			s.hash = (s.hash ^ uint64(cell.Text[i])) * prime
		}
	}
	return s
}

// scroller finds the band of rows that is cheaper moved than painted again.
type scroller struct{ shown, wanted []summary }

// shift moves the rows from top to bottom, inclusive, up by some rows; down if that is negative.
type shift struct{ top, bottom, by int }

// scroll moves rows within the terminal if that brings it nearer to what is wanted.
func (s *screen) scroll() {
	sc := &s.scroller
	sc.shown, sc.wanted = sc.shown[:0], sc.wanted[:0]
	for y, row := range s.shown {
		sum := summarize(row)
		sc.shown = append(sc.shown, sum)
		if s.dirty[y] {
			sum = summarize(s.wanted[y])
		}
		sc.wanted = append(sc.wanted, sum)
	}
	// Terminals differ in whether a picture moves with its rows.
	if best, saving := sc.best(); saving > scrollCost && !slices.ContainsFunc(s.shown[best.top:best.bottom+1], hasTiles) {
		s.apply(best)
	}
}

func (sc *scroller) best() (best shift, saving int) {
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
		return shift{}, 0
	}
	by := slices.Index(votes, most) - rows

	// Take the stretch of rows that gains most from being filled from that far away.
	first, sum := max(0, -by), 0
	for y := first; y < min(rows, rows-by); y++ {
		if sum += sc.cost(y, sc.shown[y]) - sc.cost(y, sc.shown[y+by]); sum <= 0 {
			first, sum = y+1, 0
		} else if sum > saving {
			best, saving = shift{top: min(first, first+by), bottom: max(y, y+by), by: by}, sum
		}
	}
	from, to := best.vacated()
	for y := from; y < to; y++ {
		saving -= sc.wanted[y].ink - sc.cost(y, sc.shown[y])
	}
	return best, saving
}

// cost estimates the bytes to paint row y over another.
func (sc *scroller) cost(y int, over summary) int {
	if sc.wanted[y] == over {
		return 0
	}
	return max(sc.wanted[y].ink, 1)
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
	margins := m.bottom < s.size.Rows-1
	if margins {
		s.out = fmt.Appendf(s.out, "\x1b[1;%dr", m.bottom+1)
		s.x, s.y = 0, 0
	}
	s.moveTo(0, m.top)
	band, turn := s.shown[m.top:m.bottom+1], m.by
	if m.by > 0 {
		s.out = appendCSI(s.out, m.by, 'M')
	} else {
		s.out = appendCSI(s.out, -m.by, 'L')
		turn += len(band)
	}
	if margins {
		s.out = append(s.out, "\x1b[r"...)
		s.x, s.y = 0, 0
	}

	copy(band, slices.Concat(band[turn:], band[:turn]))
	from, to := m.vacated()
	for _, row := range s.shown[from:to] {
		clear(row)
	}
	for y := m.top; y <= m.bottom; y++ {
		s.dirty[y] = true
	}
}
