package vt

import (
	"fmt"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/require"
)

func TestAnySplitGivesTheSameScreen(t *testing.T) {
	forSeeds(t, 400, func(t *testing.T, g generator) {
		o := Options{Kind: Kind(g.IntN(8) / 7), Size: g.size(), Scrollback: 20}
		data := g.anything(150)
		whole, split := termWith(o), termWith(o)
		whole.Write(data)
		for longest := 1 + g.IntN(12); len(data) > 0; {
			n := min(1+g.IntN(longest), len(data))
			split.Write(data[:n])
			data = data[n:]
		}
		require.Equal(t, whole.observe(), split.observe())
	})
}

// Text that comes a byte at a time never takes the fast path. The alphabet is larger than that
// path's cache, so that characters displace each other.
func TestEveryCharacterPrintsAlikeInBulk(t *testing.T) {
	malformed := []string{"\x00", "\x7f", "\x80", "\xc0\x80", "\xc3", "\xe0\x80\x80", "\xe7\xb5", "\xed\xa0\x80", "\xf0\x9f\x9a",
		"\xf4\x90\x80\x80", "\xf8\x88\x80\x80", "\ufffd"}
	const perSeed, planes = 2048, 2
	var seeds rune
	forSeeds(t, planes<<16/perSeed, func(t *testing.T, g generator) {
		var data []byte
		for i := range rune(perSeed) {
			data = utf8.AppendRune(data, max(' ', (seeds*perSeed+i)%(unicode.MaxRune+1)))
			if g.IntN(4) == 0 {
				data = append(data, g.pick(g.word(), g.pick(malformed...))...)
			}
		}
		seeds++
		bulk, single := newTerm(61, 2), newTerm(61, 2)
		bulk.Write(data)
		for i := range data {
			single.Write(data[i : i+1])
		}
		require.NoError(t, checkIntegrity(bulk.Emulator))
		require.Equal(t, single.observe(), bulk.observe())
	})
}

func TestRestoringAtAnyByteChangesNothing(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, g generator) {
		o := Options{Size: g.size(), Scrollback: 1000}
		kept, restored := termWith(o), termWith(o)
		for range 4 {
			data := g.anything(40)
			cut := g.IntN(len(data))
			kept.Write(data)
			restored.Write(data[:cut])
			restored.reload(t)
			restored.Write(data[cut:])
			require.NoError(t, checkIntegrity(restored.Emulator))
			require.Equal(t, kept.observe(), restored.observe())
			size := g.size()
			kept.Resize(size)
			restored.Resize(size)
		}
	})
}

func TestInvariantsHoldAfterEveryStep(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, g generator) {
		e := termWith(Options{Kind: Kind(g.IntN(8) / 7), Size: g.size(), Scrollback: g.IntN(30), ScrollbackBytes: 1024})
		shown := map[uint64][]Cell{}
		for range 100 {
			switch g.IntN(40) {
			case 0, 1, 2, 3:
				e.Resize(g.size())
			case 4:
				e.Compact()
			case 5:
				e.ResetModes()
			case 6:
				e.reload(t)
			default:
				e.Write(g.anything(3))
			}
			require.NoError(t, checkIntegrity(e.Emulator))
			// A version stands for one content, and a snapshot shows what the screen does.
			text, frozen := e.Freeze(g.IntN(4) == 0), make([]Cell, e.Size().Cols)
			for y := range e.Size().Rows {
				cells, version := e.row(y), e.RowVersion(y)
				if before, ok := shown[version]; ok {
					requireSameCells(t, before, cells)
				}
				shown[version] = cells
				text.ReadRow(text.Top()+y, frozen)
				requireSameCells(t, cells, frozen)
			}
		}
	})
}

// requireSameCells is require.Equal, but quick when the cells are equal.
func requireSameCells(t *testing.T, want, got []Cell) {
	for x := range max(len(want), len(got)) {
		if len(want) != len(got) || want[x] != got[x] {
			require.Equal(t, want, got)
			return
		}
	}
}

func TestResizingKeepsTheText(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		o := Options{Size: g.size(), Scrollback: 1000, ScrollbackBytes: 16 << 10}
		resized, wide := termWith(o), newTerm(400, 2)
		styled := func(e *term) string {
			return strings.TrimRight(string(e.Freeze(true).Capture(CaptureOptions{ANSI: true, Join: true})), "\n")
		}
		for range 12 {
			for range g.IntN(20) {
				piece := g.pick(g.word(), g.word(), g.word(), " ", "\r\n", "\x1b[1;31m", "\x1b[m")
				resized.send(piece)
				wide.send(piece)
			}
			if g.IntN(4) == 0 {
				resized.Compact()
			}
			resized.Resize(g.size())
			require.Equal(t, styled(wide), styled(resized))
		}
	})
}

func TestNarrowingAndWideningAgainGivesTheSameScreen(t *testing.T) {
	forSeeds(t, 200, func(t *testing.T, g generator) {
		size := Size{Cols: 10 + g.IntN(30), Rows: 3 + g.IntN(8)}
		e := newTerm(size.Cols, size.Rows)
		for range size.Rows + g.IntN(10) {
			for range g.IntN(8) {
				e.send(g.word())
			}
			e.send("¶")
		}
		before := e.send("$ ").observe()
		e.Resize(Size{Cols: 2 + g.IntN(size.Cols-2), Rows: size.Rows})
		e.Resize(size)
		require.Equal(t, before, e.observe())
	})
}

// common returns a piece of output on whose meaning vt10x and xterm agree.
func (g generator) common(size Size) string {
	x, y, n := 1+g.IntN(size.Cols), 1+g.IntN(size.Rows), 1+g.IntN(size.Cols+2)
	position := fmt.Sprintf("\x1b[%d;%dH", y, x)
	switch g.IntN(9) {
	case 0:
		return g.pick("\r\n", "\n", "\r", "\b", "\x1b[C\t", "\x1b[H\x1bM")
	case 1:
		return position
	case 2:
		return fmt.Sprintf("\x1b[%d%s", n, g.pick("A", "B", "C", "D", "E", "F", "G", "d"))
	case 3:
		return "\x1b[" + g.pick("m", "3m", "4m", "23m", "24m", "31m", "38;5;99m", "39m")
	case 4: // vt10x erases in the whole style, and keeps a wrap pending
		return "\x1b[m" + position + "\x1b[" + g.pick("K", "1K", "2K", "J", "2J", fmt.Sprint(n, g.pick("@", "P", "X", "S", "T")))
	case 5:
		return fmt.Sprintf("\x1b[m\x1b[%d;%dr\x1b[%dH\x1b[%d%s\x1b[r", min(y, size.Rows-1), size.Rows, y, n, g.pick("L", "M"))
	}
	return g.pick("a", "hello", "two words", "é─λ", "\x1b(0lqk\x1b(B")
}

func TestAgreesWithVT10x(t *testing.T) {
	forSeeds(t, 300, func(t *testing.T, g generator) {
		size := Size{Cols: 4 + g.IntN(20), Rows: 2 + g.IntN(8)}
		ours, theirs := newTerm(size.Cols, size.Rows), vt10x.New(vt10x.WithSize(size.Cols, size.Rows))
		var sent []byte
		for range 60 {
			piece := []byte(g.common(size))
			sent = append(sent, piece...)
			ours.Write(piece)
			_, err := theirs.Write(piece)
			require.NoError(t, err)
		}
		require.Equal(t, [2]int{theirs.Cursor().X, theirs.Cursor().Y}, ours.at(), "%q", sent)
		for y := range size.Rows {
			for x, got := range ours.row(y) {
				glyph := theirs.Cell(x, y)
				want := Cell{Text: strings.Trim(string(glyph.Char), " \x00"), Style: glyphStyle(glyph)}
				if want.Text != got.Text || want.Text != "" && want.Style != got.Style {
					require.Equal(t, want, got, "at %d,%d of %v after %q", x, y, size, sent)
				}
			}
		}
	})
}
