package vt

import (
	"encoding/base64"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const st = stringTerminator

func TestReplies(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]string{
		"^c^1c":                                    "^?64;6;21;22;28;52c",
		"^>c^=c":                                   "^>41;390;0c\x1bP!|00000000" + st,
		"^>q":                                      "\x1bP>|berth(1.2.3)" + st,
		"^5n^3;7H^6n^?6n":                          "^0n^3;7R^?3;7;1R",
		"^5;9r^?6h^2;3H^6n":                        "^2;3R",
		"⚙\ufe0f^6n":                               "^1;3R",
		"👩\u200d🔬^6n":                              "^1;3R",
		"^?2026$p^?2026h^?2026$p":                  "^?2026;2$y^?2026;1$y",
		"^?2027$p^?9999$p^?0$p":                    "^?2027;3$y^?9999;0$y^?0;0$y",
		"^?1002h^?1002$p^?1000$p":                  "^?1002;1$y^?1000;2$y",
		"^4h^4$p^20$p^99$p":                        "^4;1$y^20;2$y^99;0$y",
		"^14t^16t^18t":                             "^4;480;800t^6;20;10t^8;24;80t",
		"\x1b]2;secret\a^21t^20t\x05":              "",
		"\x1b]52;c;?\a":                            "",
		"^3g^5G\x1bH^9G\x1bH^2$w":                  "\x1bP2$u5/9" + st,
		"^1;4:3;38;2;1;2;3m\x1bP$qm" + st:          "\x1bP1$r0;1;4:3;38;2;1;2;3m" + st,
		"^2;9r\x1bP$qr" + st:                       "\x1bP1$r2;9r" + st,
		"^5 q\x1bP$q q" + st:                       "\x1bP1$r5 q" + st,
		"\x1bP$qrm -rf" + st:                       "\x1bP0$r" + st,
		"\x1bP+q436f;7a7a;rm" + st:                 "\x1bP1+r436F=323536" + st + "\x1bP0+r7A7A" + st + "\x1bP0+r" + st,
		"\x1b]10;?;?\a":                            "\x1b]10;rgb:e5e5/e5e5/e5e5\a\x1b]11;rgb:0000/0000/0000\a",
		"\x1b]4;67;?;244;?" + st:                   "\x1b]4;67;rgb:5f5f/8787/afaf" + st + "\x1b]4;244;rgb:8080/8080/8080" + st,
		"\x1b]4;1;rgb:f/80/0123;1;?\a":             "\x1b]4;1;rgb:ffff/8080/0101\a",
		"\x1b]4;1;#1;1;rgb:1/2;1;?\a":              "\x1b]4;1;rgb:cdcd/0000/0000\a",
		"^?u^>1u^=4;2u^?u^<u^?u":                   "^?0u^?5u^?0u",
		"^>4;2m^?4m":                               "^>4;2m",
		"^?55n^?56n^?62n^?63;7n^?75n^?85n":         "^?53n^?57;0n^0*{\x1bP7!~0000" + st + "^?70n^?83n",
		"\x1bP$q$}" + st + "\x1bP$q$~" + st:        "\x1bP1$r0$}" + st + "\x1bP1$r0$~" + st,
		"^?60$p^?18$p^?67$p^?67h^?67$p":            "^?60;4$y^?18;4$y^?67;2$y^?67;1$y",
		"^62\"p^4$p\x1bP$q\"p" + st + "\x1bc^4$p":  "\x1bP1$r62;1\"p" + st + "^4;2$y",
		"^63\"p^?69h^?69$p^65\"p^?69h^?69$p":       "^?69;2$y^?69;1$y",
		"^?41h^80Gx\t^6n":                          "^2;9R",
		"\x1b]5;1;#010203\a\x1b]4;257;?;261;?\a":   "\x1b]4;257;rgb:0101/0202/0303\a",
		"\x1b]5;0;#010203\a\x1b]105\a\x1b]5;0;?\a": "\x1b]5;0;rgb:e5e5/e5e5/e5e5\a",
		"^?996n": "^?997;1n",
	} {
		assert.Equal(t, notation.Replace(want), string(newTerm(80, 24).send(input).replies), "%q", input)
	}
}

func TestRepliesDescribeTheOuterTerminal(t *testing.T) {
	t.Parallel()
	e := newTerm(80, 24)
	e.SetOuter(Outer{Bg: RGB(0xff, 0xfe, 0xfd), Palette: [16]Color{2: RGB(1, 2, 3)}, CellWidth: 10, CellHeight: 20})
	e.send("\x1b]11;?\a\x1b]4;2;?\a^?996n^14t")
	assert.Equal(t, "\x1b]11;rgb:ffff/fefe/fdfd\a\x1b]4;2;rgb:0101/0202/0303\a\x1b[?997;2n\x1b[4;480;800t", string(e.replies))
}

func TestRedefinedColours(t *testing.T) {
	t.Parallel()
	e := newTerm(4, 1).send("^31mx")
	version := e.RowVersion(0)
	e.send("\x1b]4;1;#102030\a\x1b]11;rgb:40/50/60\a")
	assert.NotEqual(t, version, e.RowVersion(0))
	assert.Equal(t, Style{Fg: RGB(0x10, 0x20, 0x30), Bg: RGB(0x40, 0x50, 0x60)}, e.row(0)[0].Style)
	assert.Equal(t, Style{Fg: Indexed(1)}, e.send("\x1b]104\a\x1b]111\a").row(0)[0].Style)
}

func TestModes(t *testing.T) {
	t.Parallel()
	for input, want := range map[string]Modes{
		"^?1;5;1004;2004;2026h\x1b=^20h": {
			AppCursor: true, ReverseVideo: true, FocusEvents: true, BracketedPaste: true, Synchronized: true, AppKeypad: true, Newline: true,
		},
		"^?1000;1003;1006h":            {Mouse: MouseMotion, MouseFormat: MouseSGR},
		"^?1002;1016h^?1000;1006l":     {MouseFormat: MousePixels},
		"^?2004h^?2004s^?2004l^?2004r": {BracketedPaste: true},
		"^>1u^>31u^=16;3u":             {KittyFlags: 15},
		"^>1u^>3u^<u":                  {KittyFlags: 1},
		"^>1u^<9u":                     {},
		"^>1u^?1049h":                  {AltScreen: true},
		"^>1u^?1049h^>8u^?1049l":       {KittyFlags: 1},
		"^>1u" + strings.Repeat("^>2u", maxKittyStack) + "^<16u": {},
		"^>4;2m":                       {ModifyOtherKeys: 2},
		"^>4;2m^>4m":                   {},
		"^>4;1m^>1;2m":                 {ModifyOtherKeys: 1},
		"^?1;1002;1049;2004h^>1u\x1bc": {},
	} {
		for _, kind := range []Kind{Native, VT10x} {
			assert.Equal(t, want, termWith(Options{Kind: kind}).send(input).Modes(), "%q on %s", input, kind)
		}
	}
}

func TestResetModes(t *testing.T) {
	t.Parallel()
	for _, kind := range []Kind{Native, VT10x} {
		for _, unfinished := range []string{"", "^1;", "\x1b]2;title", "\x1bPq", "\xe7"} {
			e := termWith(Options{Kind: kind, Size: Size{Cols: 8, Rows: 4}})
			e.send("¶kept^>1u^?1049h^?1;5;6;69;1003;1006;2026h^?7;25l^2;3r^2;4s^4h^31m\x1b(0^>1u^>4;2m^2 qalt" + unfinished)
			e.ResetModes()
			assert.Equal(t, Modes{}, e.Modes())
			assert.Equal(t, Cursor{X: 4, Y: 1, Visible: true}, e.Cursor())
			assert.Equal(t, "|keptqqqq|qq", e.send("qqqqqq").shown(), "%q on %s", unfinished, kind)
			assert.Equal(t, Cell{Text: "q"}, e.row(2)[0])
		}
	}
}

func TestEvents(t *testing.T) {
	t.Parallel()
	large := strings.Repeat("x", 1<<20)
	note := func(title, body string) []Event { return []Event{{Kind: Notification, Title: title, Text: body}} }
	for name, c := range map[string]struct {
		input string
		want  []Event
	}{
		"bell":                  {"\a\x1b]1;icon\a", []Event{{Kind: Bell}}},
		"title":                 {"\x1b]0;a;b\a\x1b]2;a;b" + st, []Event{{Kind: TitleChanged, Title: "a;b"}}},
		"title with controls":   {"\x1b]2;a\n\u009b\x7f\xffb\a", []Event{{Kind: TitleChanged, Title: "a\ufffdb"}}},
		"long title":            {"\x1b]2;" + strings.Repeat("終", 400) + "\a", []Event{{Kind: TitleChanged, Title: strings.Repeat("終", 341)}}},
		"endless title":         {"\x1b]2;" + large + "\a", nil},
		"cancelled title":       {"\x1b]2;a\x18\x1b]2;b^m", nil},
		"title stack":           {"^22t\x1b]2;a\a^23t^23t", []Event{{Kind: TitleChanged, Title: "a"}, {Kind: TitleChanged}}},
		"directory":             {"\x1b]7;file://host/a%20b%FF\a", []Event{{Kind: DirChanged, Text: "/a b\xff"}}},
		"unencoded directory":   {"\x1b]7;file:///100%\a\x1b]7;http://a/b\a", []Event{{Kind: DirChanged, Text: "/100%"}}},
		"clipboard":             {"\x1b]52;c;aGk=\a\x1b]52;c;!\a", []Event{{Kind: Clipboard, Text: "hi"}}},
		"large clipboard":       {"\x1b]52;;" + base64.StdEncoding.EncodeToString([]byte(large)) + "\a", []Event{{Kind: Clipboard, Text: large}}},
		"OSC 9":                 {"\x1b]9;3 tests failed\a\x1b]9;1;50\a", note("", "3 tests failed")},
		"OSC 777":               {"\x1b]777;notify;make;done; ok\a\x1b]777;other\a", note("make", "done; ok")},
		"OSC 99":                {"\x1b]99;;hello" + st + "\x1b]99;i=1:p=?;" + st, note("hello", "")},
		"OSC 99 in three parts": {"\x1b]99;i=1:d=0;ma\a\x1b]99;i=1:d=0;ke\a\x1b]99;i=1:p=body:e=1;aGk=\a", note("make", "hi")},
	} {
		e := newTerm(8, 2)
		e.Write([]byte(notation.Replace(c.input)))
		assert.Equal(t, c.want, e.events, name)
		assert.Empty(t, e.shown(), name)
	}
}

func TestLinks(t *testing.T) {
	t.Parallel()
	e := newTerm(8, 1).send("\x1b]8;x=y:id=7;file:///a;b\xff\aa^mb\x1b]8;;\ac\x1b]8;;" + strings.Repeat("u", maxLinkURL+1) + "\ad")
	link := &Link{ID: "7", URL: "file:///a;b%FF"}
	require.Equal(t, []Cell{{Text: "a", Link: link}, {Text: "b", Link: link}, {Text: "c"}, {Text: "d"}}, e.row(0)[:4])
	assert.Equal(t, "\x1b]8;id=7;file:///a;b%FF"+st+"ab\x1b]8;;"+st+"cd\n\n", string(e.send("¶").Freeze(true).Capture(CaptureOptions{ANSI: true})))
}

func TestKindNames(t *testing.T) {
	t.Parallel()
	var kind Kind
	require.NoError(t, kind.UnmarshalText([]byte("VT10x")))
	name, err := kind.MarshalText()
	require.NoError(t, err)
	assert.Equal(t, "vt10x", string(name))
	assert.EqualError(t, kind.UnmarshalText([]byte("xterm")), `no emulator is named "xterm": there are "berth" and "vt10x"`)
}

func TestSpecialColorsShowOnceTheyAreInUse(t *testing.T) {
	t.Parallel()
	term := newTerm(10, 2).send("\x1b]5;0;#010203\a\x1b]12;#040506\a^1ma^31mb^mc")
	assert.Zero(t, term.row(0)[0].Style.Fg)
	term.send("\x1b]106;0;1\a").reload(t)
	row := term.row(0)
	assert.Equal(t, []Color{RGB(1, 2, 3), Indexed(1), 0}, []Color{row[0].Style.Fg, row[1].Style.Fg, row[2].Style.Fg})
	assert.Equal(t, RGB(4, 5, 6), term.Cursor().Color)
}

func TestInspectAndCaptureRows(t *testing.T) {
	t.Parallel()
	term := newTerm(10, 4).send("a¶b¶c¶d¶ef")
	assert.Equal(t, "b\nc\n", string(term.Freeze(true).CaptureRows(1, 3, CaptureOptions{})))
	assert.Equal(t, "ef\n", string(term.Freeze(true).CaptureRows(4, 99, CaptureOptions{})))
	want := Details{ScrollTop: 1, ScrollBottom: 2, SavedX: 2, SavedY: 3, HistoryBytes: 5, Insert: true, Origin: true, Wrap: true}
	assert.Equal(t, want, term.send("^?1049h^2;3r^4h^?6h").Inspect())
}
