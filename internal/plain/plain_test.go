package plain

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

type converter interface {
	Append(dst, p []byte) []byte
	Flush(dst []byte) []byte
}

func convert(c converter, in string) string { return string(c.Flush(c.Append(nil, []byte(in)))) }

func TestFilter(t *testing.T) {
	long := strings.Repeat("é0123456", 5000)
	for _, tc := range []struct{ name, in, want string }{
		{"line ends", "a\r\nb\nc\r\r\n\r\nd", "a\nb\nc\n\nd"},
		{"tabs and trailing blanks", "a\tb  \r\n   \r\n", "a\tb  \n   \n"},
		{"data bytes", "a\xff\x00\x1e\xc3\r\n", "a\xff\x00\x1e\xc3\n"},
		{"colour", "\x1b[1;31mred\x1b[m\x1b[K \x1b[38:2::1:2:3mx\x1b(B\a\r\n", "red x\n"},
		{"strings", "\x1b]0;title\aa\x1b]8;;http://x\x1b\\b\x1bP+q\x1b\\c\x1b_G\x1b\\", "abc"},
		{"unclosed string", "a\x1b]0;oops\r\nb\r\n", "a\nb\n"},
		{"cancelled sequence", "a\x1b[3\x18b\x1b\x1b[mc\x1b\xffd", "abc\xffd"},
		{"private sequences", "a\x1b[?25l\x1b[>1u\x1b[?2K\x1b[2 qb", "ab"},
		{"progress", "10%\r50%\r100%\r\n", "100%\n"},
		{"shorter redraw", "abcdef\rxy\r\n", "xycdef\n"},
		{"rubbed out with blanks", "working\r       \rok\r\n", "ok\n"},
		{"rubbed out at the end", "working\r       \r", ""},
		{"erase to the end", "working\r\x1b[Kok\r\nworking\rok\x1b[K\r\nworking\rok\x1b[J", "ok\nok\nok"},
		{"erase the line", "working\x1b[2K\x1b[1Gok\r\nab\x1b[2Kc", "ok\n  c"},
		{"erase to the start", "abcdef\x1b[3G\x1b[1K", "   def"},
		{"backspace", "go |\b/\b-\bdone\r\nab\b \bc\r\n\b\bx", "go done\nac\nx"},
		{"overstrike", "N\bNA\bA _\bx", "NA x"},
		{"columns", "a\x1b[5Gb\x1b[2Cc\x1b[4Dd", "a   d  c"},
		{"delete, insert and blank", "abcdef\r\x1b[2P\x1b[C\x1b[@X\x1b[X", "cX ef"},
		{"saved column", "n: \x1b71\x1b82\x1b83\r\n", "n: 3\n"},
		{"wide over narrow", "abcdefg\r日本語\r\n日本語x\rabcd", "日本語g\nabcd語x"},
		{"combining", "e\u0301b\rx", "xb"},
		{"redraw after a tab", "a\tb\x1b[9Gc", "a\tc"},
		{"rows stay apart", "\x1b[H\x1b[2Jone\x1b[2;1Htwo\x1b[Athree", "one\ntwo\nthree"},
		{"long line", long + "\x1b[m\r\n" + long, long + "\n" + long},
		{"long line over a short one", "x\r" + long + "\r\n", long + "\n"},
		{"long line redrawn", long + "\x1b[m\rnext\r\n", long + "\nnext\n"},
	} {
		assert.Equal(t, tc.want, convert(&Filter{}, tc.in), tc.name)
	}
}

func TestFlushRepeatsNothing(t *testing.T) {
	for _, tc := range []struct {
		parts []string
		want  string
	}{
		{[]string{"Name: ", "", "me", "\r\n"}, "Name: me\n"},
		{[]string{"Name: ", "\r\x1b[KName: me\r\n"}, "Name: me\n"},
		{[]string{"Name: ", "\r\x1b[K", "1%\r99%\r\n"}, "Name: \n99%\n"},
		{[]string{"abc", "\b \b", "\r\nnext"}, "abc\nnext"},
		{[]string{"x\r\xc3", "\xa9\r\n"}, "é\n"},
	} {
		var f Filter
		var got []byte
		for _, part := range tc.parts {
			got = f.Append(got, []byte(part))
			peeked := string(got) + string(f.Pending())
			got = f.Flush(got)
			assert.Equal(t, peeked, string(got))
		}
		assert.Equal(t, tc.want, string(got), "%q", tc.parts)
	}
}

func TestStyled(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"colour and redraws", "\x1b[31m1%\r\x1b[K\x1b[A2%\x1b[0m\r\n", "\x1b[31m1%\r\x1b[K\x1b[A2%\x1b[0m\r\n"},
		{"queries", "a\x1b[6n\x1b[c\x1b]11;?\a\x1bP+q544e\x1b\\\x05\x1b[?u\x1b[18t\x1bZb", "ab"},
		{"modes", "\x1b[?1049h\x1b[?1000h\x1b[>1u\x1b[>4;2m\x1b[?25l\x1b(0\x0e\x1b=\x1b[1;5r\x1b[4h\x1bca", "a"},
		{"title and clipboard", "\x1b]0;t\a\x1b]52;c;YQ==\aa", "a"},
		{"the caller's screen stays", "\x1b[H\x1b[2J\x1b[3Ja\x1b[5;1Hb", "a\r\nb"},
		{"colour left on", "\x1b[0;31ma", "\x1b[0;31ma\x1b[m"},
		{"link left open", "\x1b]8;;http://x\aa", "\x1b]8;;http://x\x1b\\a\x1b]8;;\x1b\\"},
		{"unfinished sequence", "a\x1b[3", "a"},
		{"C1 controls", "£\u009b6n\u0090\u00a0\xc2\x1b[c\x9b\xc2\xc2\x9d\x9d", "£6n\u00a0\x9d"},
	} {
		assert.Equal(t, tc.want, convert(&Styled{}, tc.in), tc.name)
	}
}

// noise returns terminal output made of everything that the converters treat specially.
func noise(r *rand.Rand) []byte {
	pieces := []string{
		"a", "word ", "  ", "\t", "\r", "\n", "\r\n", "\b", "é", "日", "\u0301", "\xff", "\x00", "\a", "\x18",
		"£", "\u009b", "\x1b", "[", "]", "3", ";", "K", "\x1b\\", "\x1b[31m", "\x1b[K", "\x1b[1K", "\x1b[2K", "\x1b[4G", "\x1b[2D",
		"\x1b[3A", "\x1b[2B", "\x1b[F", "\x1b[J", "\x1b[L", "\x1b[M", "\x1b[999C", "\x1b[A", "\x1b[H", "\x1b[P", "\x1b[900@", "\x1b[X", "\x1b7", "\x1b8", "\x1b]8;;u\a", "\x1b]0;",
	}
	var out []byte
	for range r.IntN(60) {
		out = append(out, pieces[r.IntN(len(pieces))]...)
		if r.IntN(150) == 0 {
			out = append(out, bytes.Repeat([]byte("x"), maxLine-20+r.IntN(40))...)
		}
	}
	return out
}

func TestAnySplitAndRestartGivesTheSameText(t *testing.T) {
	for name, fresh := range map[string]func() converter{
		"plain":  func() converter { return &Filter{} },
		"styled": func() converter { return &Styled{} },
		"raw":    func() converter { return &Raw{} },
	} {
		r := rand.New(rand.NewPCG(1, 2))
		for range testenv.Scale(400, 20000) {
			in := noise(r)
			c := fresh()
			var got []byte
			for rest := in; len(rest) > 0; {
				n := 1 + r.IntN(min(len(rest), 4+len(rest)/8))
				got, rest = c.Append(got, rest[:n]), rest[n:]
				if f, ok := c.(*Filter); ok {
					f.Pending() // which must change nothing
				}
				if r.IntN(16) == 0 {
					saved, err := json.Marshal(c)
					require.NoError(t, err)
					c = fresh()
					require.NoError(t, json.Unmarshal(saved, c))
				}
			}
			got = c.Flush(got)
			require.Equal(t, convert(fresh(), string(in)), string(got), "%s: %q", name, in)
			if name == "plain" {
				require.False(t, bytes.ContainsAny(got, "\x1b\r\b\a"), "%q gave %q", in, got)
			}
		}
	}
}

func TestRawUndoesOnlyTheDriver(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		written := string(noise(r))
		require.Equal(t, written, convert(&Raw{}, strings.ReplaceAll(written, "\n", "\r\n")))
	}
}

func TestMemoryIsBounded(t *testing.T) {
	for _, tc := range []struct{ start, repeated string }{
		{"", "x"}, {"a\r", "x"}, {"\x1b]0;", "x"}, {"\x1b[", "1"}, {"a", "\r\x1b[500@"}, {"", "\x1b[500Cx"}, {"a\b", "\u0301\x1b[C\x1b[D"},
		{"", "x\n"}, {"", "x\x1b[9A"}, {"", "x\x1b[9B"}, {"", "x\x1b[9L"}, {"\x1b7", "x\n\n\x1b8"},
	} {
		var f Filter
		f.Append(nil, []byte(tc.start))
		f.Append(nil, bytes.Repeat([]byte(tc.repeated), 8*maxLine/len(tc.repeated)))
		assert.LessOrEqual(t, len(f.Line.Text)+len(f.Line.Over)+len(f.Sequence), 2*maxLine, "%q", tc)
		assert.LessOrEqual(t, len(f.Above), 2*maxHeld, "%q", tc)
		assert.LessOrEqual(t, len(f.Below), defaultHeight, "%q", tc)
	}
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `it's é 👩‍🔬 a\b`, Printable(`it's é 👩‍🔬 a\b`))
	assert.Equal(t, `a\n\t\x1b[m\xff\u009b\u202e\x7f`, Printable("a\n\t\x1b[m\xff\u009b\u202e\x7f"))
}

func BenchmarkFilter(b *testing.B) {
	for name, text := range map[string]string{
		"lines":    "the quick brown fox jumps over the lazy dog, and then does it again\r\n",
		"numbers":  "1234567\r\n",
		"colour":   "\x1b[32mPASS\x1b[0m internal/plain/plain_test.go \x1b[2m0.01s\x1b[0m\r\n",
		"progress": "\r\x1b[K 45% [=======>        ] 12.3 MB/s",
	} {
		b.Run(name, func(b *testing.B) {
			in := bytes.Repeat([]byte(text), 4096/len(text))
			b.SetBytes(int64(len(in)))
			var f Filter
			var dst []byte
			for b.Loop() {
				dst = f.Append(dst[:0], in)
			}
		})
	}
}
