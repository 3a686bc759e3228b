package vt

import (
	"strings"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A screen of 200 by 50 is 80 KB of cells, and a flood is as fast as they can be written.
func TestCellSize(t *testing.T) { assert.EqualValues(t, 8, unsafe.Sizeof(cell(0))) }

func TestSequences(t *testing.T) {
	t.Parallel()
	const (
		grid   = "abcdefgh¶ijklmnop¶qrstuvwx¶ABCDEFGH^H"
		region = grid + "^?69h^2;3r^3;6s"
	)
	for _, c := range []struct {
		name, input, screen string
		x, y                int
	}{
		{"the last column leaves a wrap pending", "12345678", "12345678", 7, 0},
		{"the next character wraps", "123456789", "12345678|9", 1, 1},
		{"CR cancels a pending wrap", "12345678\rx", "x2345678", 1, 0},
		{"SGR and HT do not", "12345678^1m\tx", "12345678|x", 1, 1},
		{"BS from a pending wrap", "12345678\bx", "123456x8", 7, 0},
		{"EL from a pending wrap", "12345678^Kx", "1234567x", 7, 0},
		{"no autowrap", "^?7l1234567890", "12345670", 7, 0},
		{"LF keeps the column", "ab\nc", "ab|  c", 3, 1},
		{"newline mode", "^20hab\nc", "ab|c", 1, 1},
		{"scrolling", "1¶2¶3¶4¶5", "2|3|4|5", 1, 3},
		{"CUP is clamped", "^99;99Hx^0;0Hy", "y|||       x", 1, 0},
		{"relative moves", "^2B^3Ca^Ab^3Dc^Ed^2Fe", "e|  c b|d  a", 1, 0},
		{"absolute moves", "^3d^4`a^e^2ab^2Gc", "||   a| c    b", 2, 3},
		{"margins stop the cursor", "^2;3r^2H^9Aa^9Bb", "|a| b", 2, 2},
		{"below the region nothing scrolls", "^1;2r^4Ha\nb", "|||ab", 2, 3},
		{"origin mode", "^2;3r^?6ha^9;2Hb", "|a| b", 2, 2},
		{"a region of one row is refused", "^2;2H^3;3rx", "| x", 2, 1},
		{"RI scrolls at the top", grid + "\x1bM", "|abcdefgh|ijklmnop|qrstuvwx", 0, 0},
		{"SU and SD", grid + "^2;4r^2S^T", "abcdefgh||ABCDEFGH", 0, 0},
		{"IL", grid + "^2;4H^2L", "abcdefgh|||ijklmnop", 0, 1},
		{"DL", grid + "^1;3r^M", "ijklmnop|qrstuvwx||ABCDEFGH", 0, 0},
		{"ICH", "abcdefgh^3G^2@", "ab  cdef", 2, 0},
		{"DCH", "abcdefgh^3G^2P", "abefgh", 2, 0},
		{"ECH", "abcdefgh^3G^2X", "ab  efgh", 2, 0},
		{"insert mode", "abcdefg\r^4hxy", "xyabcdef", 2, 0},
		{"ED below", grid + "^2;3H^J", "abcdefgh|ij", 2, 1},
		{"ED above", grid + "^2;3H^1J", "|   lmnop|qrstuvwx|ABCDEFGH", 2, 1},
		{"EL", grid + "^3G^1K^B^2K^B^K", "   defgh||qr|ABCDEFGH", 2, 2},
		{"tab stops", "^3g^3G\x1bH^6G\x1bH\r\ta\tb^2Zc^9Id", "  c  b d", 7, 0},
		{"a cleared tab stop", "^3G\x1bH^g\r\ta", "       a", 7, 0},
		{"REP", "a^2b終^b", "aaa終終", 7, 0},
		{"REP after a control", "a\r^2b", "a", 0, 0},
		{"saved cursor and character set", "^2;2H\x1b(0\x1b7\x1b(B^Hq\x1b8q", "q| ─", 2, 1},
		{"DECRC restores a pending wrap", "12345678\x1b7^4Hs\x1b8x", "12345678|x||s", 1, 1},
		{"so does SCORC", "12345678^s^4Hs^ux", "12345678|x||s", 1, 1},
		{"and leaving the alternate screen", "12345678^?1049h^H^?1049lx", "12345678|x", 1, 1},
		{"CBT cancels a pending wrap", "12345678^Zx", "x2345678", 1, 0},
		{"restoring without saving", "^3;3H\x1b8x", "x", 1, 0},
		{"shifts", "\x1b)0\x1b*A\x0elq\x0fq\x1bN##", "┌─q£#", 5, 0},
		{"alternate screen", "main^?1049h^Halt", "alt", 3, 0},
		{"back from it", "main^?1049h^3Halt^?1049l", "main", 4, 0},
		{"mode 47 keeps its text", "^?47halt^?47l^?47h", "alt", 3, 0},
		{"mode 1047 does not", "^?1047halt^?1047l^?47h", "", 3, 0},
		{"reverse wrap goes back over a wrap", "^?45h123456789\b\bx", "1234567x|9", 7, 0},
		{"but not over a line's start", "^?45hab¶\bx", "ab|x", 1, 1},
		{"extended reverse wrap does", "^?1045h\bx^2H^2Dy", "      y|||       x", 7, 0},
		{"DECALN", "^2;3r^3;3H\x1b#8", "EEEEEEEE|EEEEEEEE|EEEEEEEE|EEEEEEEE", 0, 0},
		{"DECCOLM needs permission", "ab^?3l", "ab", 2, 0},
		{"DECCOLM clears", "ab^?40h^?3l", "", 0, 0},
		{"text wraps at side margins", region + "^2;5H1234567", "abcdefgh|ij3456op|qr7   wx|ABCDEFGH", 3, 2},
		{"IL between side margins", region + "^2;4H^L", "abcdefgh|ij    op|qrklmnwx|ABCDEFGH", 2, 1},
		{"DCH between side margins", region + "^2;4H^P", "abcdefgh|ijkmn op|qrstuvwx|ABCDEFGH", 3, 1},
		{"SL and SR", grid + "^2;3r^2H^2 @^ A", "abcdefgh| klmnop| stuvwx|ABCDEFGH", 0, 1},
		{"DECIC", region + "^2;4H^'}", "abcdefgh|ijk lmop|qrs tuwx|ABCDEFGH", 3, 1},
		{"DECDC", region + "^2;4H^2'~", "abcdefgh|ijkn  op|qrsv  wx|ABCDEFGH", 3, 1},
		{"DECBI and DECFI", "ab\r\x1b6\x1b9x", " xb", 2, 0},
		{"DECFRA", grid + "^42;2;2;3;4$x", "abcdefgh|i***mnop|q***uvwx|ABCDEFGH", 0, 0},
		{"DECERA", grid + "^2;7$z", "abcdefgh|ijklmn|qrstuv|ABCDEF", 0, 0},
		{"DECCRA overlapping", grid + "^1;1;2;3;1;2;2;1$v", "abcdefgh|iabcmnop|qijkuvwx|ABCDEFGH", 0, 0},
		{"DECSCA guards against DECSEL", "a^1\"qb^0\"qc^?2K", " b", 3, 0},
		{"and DECSERA", "a^1\"qb^0\"qc^${", " b", 3, 0},
		{"but not against EL", "a^1\"qb^0\"qc^2K", "", 3, 0},
		{"SPA guards against ED", "a\x1bVb\x1bWc^2J", " b", 3, 0},
		{"soft reset", "ab^2;3r^?6h^4h\x1b(0^!p^Hq", "qb", 1, 0},
		{"hard reset", "ab^?1049h^2;3r^?6h\x1b(0\x1bcq", "q", 1, 0},

		{"a wide character that does not fit wraps", "1234567終", "1234567|終", 2, 1},
		{"without autowrap it steps back", "^?7l1234567終", "123456終", 7, 0},
		{"overwriting a left half", "終端\rx", "x 端", 1, 0},
		{"overwriting a right half", "終端^2Gx", " x端", 2, 0},
		{"overwriting two halves", "終端^2G多", " 多", 3, 0},
		{"erasing a half", "終端^2G^X", "  端", 1, 0},
		{"deleting a half", "終端\r^P", " 端", 0, 0},
		{"pushing a half off the edge", "123456終\r^@", " 123456", 0, 0},
		{"a combining mark", "e\u0301x", "e\u0301x", 2, 0},
		{"a mark in the last column", "1234567e\u0301x", "1234567e\u0301|x", 1, 1},
		{"a mark with nothing before it", "\u0301x", "x", 1, 0},
		{"emoji presentation widens", "⚙\ufe0f", "⚙\ufe0f", 2, 0},
		{"and may wrap", "1234567⚙\ufe0f", "1234567|⚙\ufe0f", 2, 1},
		{"a keycap", "1\ufe0f\u20e3", "1\ufe0f\u20e3", 2, 0},
		{"a letter has no emoji form", "a\ufe0f", "a\ufe0f", 1, 0},
		{"joined emoji", "👩\u200d🔬👍🏽", "👩\u200d🔬👍🏽", 4, 0},
		{"emoji side by side", "🚀🚀a🏽", "🚀🚀a🏽", 7, 0},
		{"flags pair up", "🇩🇪🇫🇷", "🇩🇪🇫🇷", 4, 0},
		{"Hangul from its letters", "\u1112\u1161\u11ab한", "\u1112\u1161\u11ab한", 4, 0},
		{"a spacing vowel takes a column", "का|น้ำ", "का|น้ำ", 5, 0},
		{"so does a conjunct's second letter", "क्ष", "क्ष", 2, 0},
		{"a syllable of more columns takes more cells", "प्रिस्त्री", "प्रिस्त्री", 7, 0},
		{"and a half-width voicing mark", "ｶﾞｷﾞ", "ｶﾞｷﾞ", 4, 0},
		{"a spacing mark alone is shown", "\u093e \uff9e", "\u093e \uff9e", 3, 0},
		{"so is an Arabic number sign", "\u06001", "\u06001", 2, 0},
		{"a cluster stops growing", "e" + strings.Repeat("\u0301", 99), "e" + strings.Repeat("\u0301", 31), 1, 0},
		{"invalid UTF-8 is shown", "a\xff\xe7\xb5b\xed\xa0\x80", "a\ufffd\ufffd\ufffdb\ufffd\ufffd\ufffd", 7, 0},
		{"C1 and invisible characters are dropped", "a\u009b\u200b\u202e\x7fb", "ab", 2, 0},

		{"a control within a sequence acts", "ab^\r3Cx", "ab x", 4, 0},
		{"CAN ends a sequence", "^3\x18Cx", "Cx", 2, 0},
		{"ESC starts again", "^3^2Cx", "  x", 3, 0},
		{"unknown sequences do nothing", "^?5;3z^1 !y^1<2C^2:3C\x1b%Gx", "x", 1, 0},
		{"images are swallowed", "\x1bPq#0;2\a\n~-\x1b\\\x1b_Ga=T;AAAA\x1b\\\x1b]1337;File=:AAAA\ax", "x", 1, 0},
		{"tmux's wrapper is taken off", "\x1bPtmux;\x1b\x1b]2;a\x1b\x1b\\b\x1b\\x", "bx", 2, 0},
		{"a long string", "\x1b_" + strings.Repeat("A", 5000) + "\x1b\\x", "x", 1, 0},
		{"a long sequence is ignored", "^" + strings.Repeat("0", maxSequenceBytes) + "2Cx", "x", 1, 0},
		{"a huge parameter", "^99999999999999999999999Cx", "       x", 7, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			whole, bytewise := newTerm(8, 4).send(c.input), newTerm(8, 4)
			for _, b := range []byte(notation.Replace(c.input)) {
				bytewise.Write([]byte{b})
			}
			for _, e := range []*term{whole, bytewise} {
				assert.Equal(t, c.screen, e.shown())
				assert.Equal(t, [2]int{c.x, c.y}, e.at())
				require.NoError(t, checkIntegrity(e.Emulator))
			}
		})
	}
}

func TestStyles(t *testing.T) {
	t.Parallel()
	const all = Bold | Faint | Italic | Blink | Reverse | Hidden | Strike | Overline
	for params, want := range map[string]Style{
		"1;2;3;5;7;8;9;53":                        {Attrs: all},
		"1;2;3;4;5;7;8;9;53;22;23;24;25;27;28;29": {Attrs: Overline},
		"1;31;;4":                             {Underline: SingleUnderline},
		"21":                                  {Underline: DoubleUnderline},
		"4:3;1":                               {Underline: CurlyUnderline, Attrs: Bold},
		"4;4:0":                               {},
		"31;102":                              {Fg: Indexed(1), Bg: Indexed(10)},
		"31;41;58;5;1;39;49;59":               {},
		"38;5;200;48;2;1;2;3;1":               {Fg: Indexed(200), Bg: RGB(1, 2, 3), Attrs: Bold},
		"38:5:200;48:2:1:2:3;58:2::4:5:6;3":   {Fg: Indexed(200), Bg: RGB(1, 2, 3), UnderlineColor: RGB(4, 5, 6), Attrs: Italic},
		"38;2;0;0;0;58:5:0":                   {Fg: RGB(0, 0, 0), UnderlineColor: Indexed(0)},
		"31;38;5;256;48;2;1;2;999;1":          {Fg: Indexed(1), Attrs: Bold},
		"1;38;2;3":                            {Attrs: Bold},
		"99:1:3;7":                            {Attrs: Reverse},
		">4;2":                                {},
		strings.Repeat("1;", maxParams) + "3": {Attrs: Bold},
	} {
		assert.Equal(t, want, newTerm(4, 1).send("^" + params + "mx").row(0)[0].Style, params)
		again := newTerm(4, 1).send("^1;4;35m" + string(appendSGR(nil, want)) + "x")
		assert.Equal(t, want, again.row(0)[0].Style, "appendSGR of %s", params)
	}
}

func TestErasingLeavesTheBackgroundOnly(t *testing.T) {
	t.Parallel()
	for _, erase := range []string{"^K", "^2J", "^X", "^@", "^9P", "^L", "^2M", "^T", "^2S", "^$z", "^'}"} {
		e := newTerm(4, 2).send("abcd^H^1;4;7;31;44m" + erase)
		assert.Equal(t, Cell{Style: Style{Bg: Indexed(4)}}, e.row(0)[0], erase)
	}
}

func TestRestylingRectangles(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		"^1;3;2;1;1$r":             "ab^0;1mc^0m\n^0;1md^0mef\n",
		"^2*x^1;2;2;2;4$r":         "a^0;4mb^0mc\nd^0;4me^0mf\n",
		"^;;;;1;4$r^2;1;2;3;0$r":   "^0;1;4mabc^0m\ndef\n",
		"^1;1;1;1;7$r^1;1;1;2;7$t": "a^0;7mb^0mc\ndef\n",
	} {
		text := newTerm(3, 2).send("abcdef" + input).Freeze(false)
		assert.Equal(t, notation.Replace(want), string(text.Capture(CaptureOptions{ANSI: true})), input)
	}
}

func TestARowRewrittenForEverStaysSmall(t *testing.T) {
	t.Parallel()
	e := newTerm(4, 1).send("^31ma\u0301")
	for i := range 2000 {
		e.send("^2G" + string(appendSGR(nil, Style{Fg: RGB(0, uint8(i>>8), uint8(i))})) + "e\u0302")
		require.NoError(t, checkIntegrity(e.Emulator))
	}
	assert.Equal(t, []Cell{
		{Text: "a\u0301", Style: Style{Fg: Indexed(1)}}, {Text: "e\u0302", Style: Style{Fg: RGB(0, 7, 207)}}, {}, {},
	}, e.row(0))
}

func TestReadRowCutsAndPads(t *testing.T) {
	t.Parallel()
	e := newTerm(3, 2).send("a終b")
	cells := []Cell{4: {Text: "stale"}}
	assert.True(t, e.ReadRow(0, cells))
	assert.Equal(t, []Cell{{Text: "a"}, {Text: "終", Span: Wide}, {Span: Tail}, {}, {}}, cells)
	e.ReadRow(0, cells[:2])
	assert.Equal(t, []Cell{{Text: "a"}, {}}, cells[:2])
}

func TestRowVersions(t *testing.T) {
	t.Parallel()
	for _, kind := range []Kind{Native, VT10x} {
		e, other := termWith(Options{Kind: kind, Size: Size{Cols: 8, Rows: 2}}), newTerm(8, 2)
		first, second := e.RowVersion(0), e.RowVersion(1)
		assert.NotContains(t, []uint64{0, second, other.RowVersion(0)}, first)
		e.send("^2Hx")
		assert.Equal(t, first, e.RowVersion(0), kind)
		assert.NotEqual(t, second, e.RowVersion(1), kind)
	}
	e := newTerm(8, 2).send("¶x")
	second := e.RowVersion(1)
	assert.Equal(t, second, e.send("¶").RowVersion(0), "a version moves with its row")
}
