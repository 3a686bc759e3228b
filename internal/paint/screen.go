package paint

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"berth/internal/picture"
	"berth/internal/vt"
)

// screen knows what the outer terminal shows, and collects in out the bytes that change it.
type screen struct {
	features Features
	size     vt.Size
	out      []byte

	shown, wanted [][]vt.Cell
	// widths holds for each row a column from which on both shown and wanted are blank. That is most
	// of a screen, and no frame touches it.
	widths []int
	// dirty marks the rows in which wanted may differ from shown.
	dirty    []bool
	scroller scroller
	pictures pictures

	// x is unknown after a character of doubtful width, and after one in the last column; y too
	// after one that may have wrapped.
	x, y  int
	style vt.Style // already reduced to what the terminal has
	link  vt.Link
	// cursorShown, cursorShape and cursorColor are the outer terminal's.
	cursorShown bool
	cursorShape uint8
	cursorColor vt.Color
	// reduced holds the nearest of the 256 colours to each true colour seen lately.
	reduced map[vt.Color]vt.Color
}

const unknown = -1

// clear erases the terminal and takes nothing about its cursor, pen or margins for granted.
func (s *screen) clear(size vt.Size) {
	if size != s.size {
		s.size, s.shown, s.wanted = size, newGrid(size), newGrid(size)
		s.widths, s.dirty = make([]int, size.Rows), make([]bool, size.Rows)
	}
	for y, width := range s.widths {
		clear(s.shown[y][:width])
		s.dirty[y] = true
	}
	erase := "\x1b[2J"
	if s.pictures.medium.protocol == picture.Kitty && len(s.pictures.arts) > 0 {
		erase = "\x1b[J" // the other makes kitty free the images that it was sent
	}
	s.removePlacements(s.pictures.placed)
	s.pictures.late = nil
	s.out = append(s.out, hideCursor+"\x1b[m\x1b[r\x1b[H"+erase...)
	s.x, s.y, s.style, s.cursorShown = 0, 0, vt.Style{}, false
}

// sendAndResetPen writes sequences that an older terminal may take for a change of pen or cursor.
func (s *screen) sendAndResetPen(sequences []byte) {
	s.out = append(append(s.out, sequences...), "\x1b[m"...)
	s.x, s.y, s.style = unknown, unknown, vt.Style{}
}

// depends reports whether any cell was painted otherwise with the features as they were before.
func (s *screen) depends(before Features) bool {
	then := screen{features: before}
	for y, width := range s.widths {
		if slices.ContainsFunc(s.shown[y][:width], func(c vt.Cell) bool { return then.reduce(c.Style) != s.reduce(c.Style) }) {
			return true
		}
	}
	return false
}

// rows returns row y as it is wanted and as it is shown, up to its width.
func (s *screen) rows(y int) (want, have []vt.Cell) {
	return s.wanted[y][:s.widths[y]], s.shown[y][:s.widths[y]]
}

// update makes the dirty rows what the stage has there, and returns how many had to change.
func (s *screen) update(stage *stage) (changed int) {
	for _, y := range s.pictures.late {
		s.dirty[y] = true
	}
	for y, dirty := range s.dirty {
		if dirty {
			s.widths[y] = max(s.widths[y], min(stage.rowWidth(y), s.size.Cols))
			stage.composeRow(y, s.wanted[y][:s.widths[y]])
		}
	}
	s.planPictures()
	for y, dirty := range s.dirty {
		if dirty {
			if s.dirty[y] = !slices.Equal(s.rows(y)); s.dirty[y] {
				changed++
			}
		}
	}
	if changed > smallFrameRows {
		// Without this the cursor would be seen to jump about.
		if !s.features.Synchronized {
			s.showCursor(false)
		}
		s.scroll()
	}
	spill := 0
	for y, dirty := range s.dirty {
		if dirty || spill > 0 {
			spill = s.updateRow(y, spill)
			s.widths[y] = min(s.widths[y], stage.rowWidth(y))
		}
	}
	clear(s.dirty)
	s.setLink(nil)
	s.drawPictures()
	return changed
}

// eraseCost is the length from which a run of blanks is cheaper erased and skipped than written.
const eraseCost = 10

// updateRow paints row y, in which the cells before overrun may have been drawn over, whatever
// shown says. It returns the same for the next row.
func (s *screen) updateRow(y, overrun int) (spill int) {
	want, have := s.wanted[y], s.shown[y]
	end := s.widths[y]
	var overdrawn []int // the columns in which a picture that stays is drawn over
	for end > 0 && want[end-1] == have[end-1] {
		end--
	}
	for x := 0; x < min(max(end, overrun), len(want)); {
		cell := want[x]
		if cell.Span == vt.Tail || cell == have[x] && x >= overrun {
			x++
			continue
		}
		if hasTile(cell) && cell == have[x] && !s.pictures.draws(x, y) {
			overdrawn = append(overdrawn, x)
		}
		s.skipTo(x, y)
		s.setPen(cell)
		run := s.erasable(want[x:])
		// xterm draws an erased picture again under the cursor. Only text puts an end to it.
		if i := slices.IndexFunc(have[x:x+run], hasTile); i >= 0 {
			run = i
		}
		switch span := min(run, max(end, overrun)-x); {
		case x+run == len(want) && span > 1:
			s.out = append(s.out, "\x1b[K"...)
			x += run
		case span >= eraseCost:
			s.out = appendCSI(s.out, span, 'X')
			x += span
		default:
			overrun = max(overrun, s.put(cell))
			x++
		}
	}
	copy(have, want[:end])
	for _, x := range overdrawn {
		have[x].Tile = picture.Tile{}
		s.pictures.composeAgain(y)
	}
	return max(overrun-len(want), 0)
}

// erasable counts the leading cells that one erase would produce.
func (s *screen) erasable(cells []vt.Cell) int {
	blank := vt.Cell{}
	if s.features.BackgroundErase {
		blank.Style.Bg = cells[0].Style.Bg
	}
	n := 0
	for n < len(cells) && cells[n] == blank {
		n++
	}
	return n
}

// skipTo moves to a cell, by writing the cells on the way again if that is shorter.
func (s *screen) skipTo(x, y int) {
	const cheaperThanMoving = 3
	if y == s.y && s.x != unknown && x > s.x && x-s.x <= cheaperThanMoving {
		gap := s.wanted[y][s.x:x]
		if !slices.ContainsFunc(gap, func(c vt.Cell) bool { return len(c.Text) > 1 || c.Span != vt.Narrow || hasTile(c) || !s.penSuits(c) }) {
			for _, cell := range gap {
				s.put(cell)
			}
		}
	}
	s.moveTo(x, y)
}

// put writes a cell at the cursor. If the terminal may draw it wider than berth does, it returns
// the column up to which that could reach; columns past the last lie in the next row.
func (s *screen) put(cell vt.Cell) (overrun int) {
	width := 1
	if cell.Span == vt.Wide {
		width = 2
	}
	switch {
	case cell.Text == "":
		s.out = append(s.out, ' ')
	case len(cell.Text) == 1 || agreedWidth(cell.Text):
		s.out = append(s.out, cell.Text...)
	default:
		return s.putDoubtful(cell.Text, width)
	}
	if s.x += width; s.x >= s.size.Cols {
		s.x = unknown
	}
	return 0
}

// putDoubtful writes a character so that, however wide the terminal makes it, nothing else moves.
func (s *screen) putDoubtful(text string, width int) (overrun int) {
	overrun = s.x
	for _, r := range text {
		if !unicode.In(r, unicode.Mn, unicode.Me, unicode.Cf) {
			overrun += 2
		}
	}
	if width == 2 { // drawn narrow, it would leave the old second half in place
		if s.shown[s.y][s.x+1].Span == vt.Wide {
			width++ // tmux would take what is left of that character for a part of this one
		}
		s.out = appendCSI(s.out, width, 'X')
	} else if first, _ := utf8.DecodeRuneInString(text); unicode.In(first, unicode.Lo, unicode.Mc) {
		s.out = appendCSI(s.out, 1, 'X') // drawn as part of the syllable before, it would leave the old cell
	}
	switch cols := s.size.Cols; {
	case overrun <= cols:
	case s.y < s.size.Rows-1 && overrun < 2*cols:
		overrun, s.y = overrun+1, unknown // a wide character that wraps skips a column
	default:
		// Only here, where a wrap could scroll: without autowrap tmux takes a cluster apart.
		text, overrun = "\x1b[?7l"+text+"\x1b[?7h", cols
	}
	s.out = append(s.out, text...)
	s.x = unknown
	return overrun
}

// agreedWidth reports whether every terminal gives the text the width that berth does.
func agreedWidth(text string) bool {
	r, n := utf8.DecodeRuneInString(text)
	return n == len(text) && (r >= 0xAE && r < 0x300 || // Latin
		r >= 0x370 && r < 0x483 || // Greek and Cyrillic
		r >= 0x2010 && r < 0x2028 || r == utf8.RuneError || // punctuation
		r >= 0x2500 && r < 0x25A0 || // lines and blocks
		r >= 0x2800 && r < 0x2900 || // Braille
		r >= 0x3041 && r < 0x3097 || r >= 0x30A1 && r < 0x3100 || // kana
		r >= 0x4E00 && r < 0x9FA6 || // the first unified ideographs
		r >= 0xAC00 && r < 0xD7A4) // Hangul syllables
}
