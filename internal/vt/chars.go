package vt

import (
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
	"github.com/clipperhouse/uax29/v2/graphemes"

	"berth/internal/picture/kitty"
)

// traits is what the emulator needs to know of a character: its width in the low two bits, and
// whether it can belong to the cluster before it.
type traits uint8

const (
	widthBits traits = 3
	// extends joins whatever comes before it: combining marks, joiners, variation selectors.
	extends traits = 1 << 2
	// follows joins only some clusters: Hangul, flags, emoji after a joiner, Indic conjuncts.
	follows traits = 1 << 3
	// partial is a piece of a Hangul syllable or of a flag. Without one, a single character and one
	// that follows never join.
	partial traits = 1 << 4
	// placeholder stands for a cell of a picture.
	placeholder traits = 1 << 5
)

func (t traits) width() int { return int(t & widthBits) }

// traitPages caches the Unicode libraries' answers, 64 characters at a time: they take some tens
// of nanoseconds a character, and tables made in advance would cost every start of the program.
var traitPages [(unicode.MaxRune + 1) / 64]atomic.Pointer[[64]traits]

func traitsOf(r rune) traits {
	page := traitPages[r>>6].Load()
	if page == nil {
		page = new([64]traits)
		for i := range page {
			page[i] = computeTraits(r&^63 + rune(i))
		}
		traitPages[r>>6].Store(page)
	}
	return page[r&63]
}

func computeTraits(r rune) traits {
	if unicode.IsControl(r) {
		return 0
	}
	if r == kitty.Placeholder {
		return 1 | placeholder
	}
	var buf [16]byte
	joins := func(before string) bool { return oneCluster(utf8.AppendRune(append(buf[:0], before...), r)) }
	t := traits(displaywidth.Rune(r))
	if t == 0 && takesAColumn(r) {
		t = 1
	}
	switch {
	case joins("a"):
		t |= extends
	case joins("\u1100"), joins("\uac00"), joins("\U0001f1e6"), joins("\u2764\u200d"), joins("\u0915\u094d"):
		t |= follows
	}
	if isJamo(r) || isFlagHalf(r) {
		t |= partial
	}
	return t
}

func isFlagHalf(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }

func isJamo(r rune) bool {
	return r>>8 == 0x11 || r >= 0xa960 && r <= 0xa97f || r >= 0xd7b0 && r <= 0xd7ff
}

// takesAColumn reports the marks and format characters that have a column of their own to wcwidth,
// by which programs lay out their text.
func takesAColumn(r rune) bool {
	const softHyphen = 0xad
	return r == softHyphen || unicode.In(r, unicode.Mc, unicode.Lo, unicode.Lm, unicode.Prepended_Concatenation_Mark)
}

func oneCluster(text []byte) bool {
	clusters := graphemes.FromBytes(text)
	return clusters.Next() && clusters.End() == len(text)
}
