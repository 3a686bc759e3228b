package plain

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// spelled lets a test write ^ for the start of a control sequence.
func spelled(s string) string { return strings.NewReplacer("^", "\x1b[", "\n", "\r\n").Replace(s) }

func TestRedrawnRowsGiveTheirLastState(t *testing.T) {
	for name, redraw := range map[string]string{
		"up and over":        "^2Aa %d\nb %[1]d\n",
		"up and erase":       "^2F^Ja %d\nb %[1]d\n",
		"erase on the way":   "^2K^1A^2K^1A^2K^Ga %d\nb %[1]d\n",
		"each row by itself": "^2A^2K\ra %d\r^2B^1A^2K\rb %[1]d\r^1B",
		"only the number":    "^3G^2A%d^3G^B%[1]d\n",
		"save and restore":   "\x1b7^2Aa %d\nb %[1]d\x1b8",
		"saved at the top":   "^2A\x1b7x\ny\n\x1b8a %d\nb %[1]d\n",
		"restore and erase":  "^2A^sx\ny\nz^u^Ja %d\nb %[1]d\n",
		"reverse index":      "\x1bM\x1bMa %d\x1bEb %[1]d\x1bE",
		"delete and insert":  "^2A^2M^La %d\nb %[1]d\n",
	} {
		in := "before\n\na 0\nb 0\n"
		for i := range 50 {
			in += fmt.Sprintf(redraw, i+1)
		}
		assert.Equal(t, "before\n\na 50\nb 50\nafter\n", convert(&Filter{}, spelled(in+"after\n")), name)
	}
}

func TestRowsOnASmallScreen(t *testing.T) {
	for _, tc := range []struct{ name, in, want string }{
		{"a log above a status", "s1\ns1\n^2A^Jlog\ns2\ns2\n^2A^Jlog\n", "log\nlog\n"},
		{"no newline after the last row", "a\nb\r^2K^A^2Kc\nd", "c\nd"},
		{"the cursor ends on top", "a\n\nb\n^3A", "a\n\nb\n"},
		{"room made for later", "\n\n^2Aa\n", "a\n"},
		{"a wrapped line is two rows", "keep\n0123456789ab\n^2A^Jnew\n", "keep\nnew\n"},
		{"a full row is one", "keep\nold\n0123456789\n^2A^Jnew\n", "keep\nnew\n"},
		{"wide characters wrap", "keep\n日本語日本語\n^A^2K^A^2Knew\n", "keep\nnew\n"},
		{"the cursor's own line wraps", "keep\n0123456789ab\r^2K^A^2Knew\n", "keep\nnew\n"},
		{"down over a wrapped line", "0123456789ab\nb\n^3A^2Bc\n", "0123456789ab\nc\n"},
		{"the top of the screen", "1\n2\n3\n4\n5\n6\n^99A^J^99Anew\n", "1\n2\nnew\n"},
		{"one save for many redraws", "keep\nn: \x1b71\na\n\x1b82\nb\n\x1b83\nc\n", "keep\nn: 3\nc\n"},
		{"the later save counts", "a\n\x1b7^A\x1b7b\nc\x1b8d\n\n", "d\nc\n"},
		{"a save above a wrapped line", "keep\n\x1b70123456789ab\n\x1b8^Jnew\n", "keep\nnew\n"},
		{"a save that has scrolled off", "\x1b71\n2\n3\n4\n5\n\x1b8new\n", "1\n2\n3\n4\n5\nnew\n"},
		{"a status row beside a log", "a\n\x1b7^5;1H9%\x1b8b\n", "a\n9%\nb\n"},
		{"after clearing the screen", "old\n^H^2Ja\n^Ab\n", "old\nb\n"},
	} {
		var f Filter
		f.Resize(10, 5)
		assert.Equal(t, tc.want, convert(&f, spelled(tc.in)), tc.name)
	}
}

func TestLinesAreHeldUntilTheyStopChanging(t *testing.T) {
	type step struct {
		ms      int
		in, out string
		next    int
	}
	for name, steps := range map[string][]step{
		"each line has its time": {{0, "a\n", "", 100}, {60, "b\nc", "", 100}, {100, "", "a\n", 160}, {160, "", "b\n", 0}},
		"a redraw starts it anew": {
			{0, "log\n1\n", "", 100}, {80, "^A2\n", "", 100}, {100, "", "log\n", 180}, {160, "^A3\n", "", 260}, {260, "", "3\n", 0},
		},
		"what went out stays": {
			{0, "a\nb\nc\n", "", 100}, {100, "", "a\nb\nc\n", 0},
			{200, "^3A^2KA\r^3B^2A^2KB\r^2B^3A^2KAA\r^3B", "", 300}, {300, "", "AA\nB\n", 0},
			{400, "^2A\nC\n", "", 500}, {500, "", "C\n", 0},
		},
		"a restore to what went out": {
			{0, "n: \x1b71\na\n", "", 100}, {100, "", "n: 1\na\n", 0}, {200, "\x1b82\nb\n\x1b83\nc\n", "", 300}, {300, "", "   3\nc\n", 0},
		},
		"the cursor rests on top":  {{0, "a\nb\n^2A", "", 100}, {100, "", "a\nb\n", 0}, {150, "c\n\n", "", 250}, {250, "", "c\n", 0}},
		"an unfinished line waits": {{0, "1%\r2%", "", 0}},
	} {
		var f Filter
		start := time.Now()
		for _, s := range steps {
			var out []byte
			if s.in != "" {
				out = f.Append(nil, []byte(spelled(s.in)))
			}
			out, next := f.ReleaseDue(out, start.Add(time.Duration(s.ms)*time.Millisecond))
			assert.Equal(t, s.out, string(out), "%s at %d", name, s.ms)
			assert.EqualValues(t, s.next, max(next.Sub(start).Milliseconds(), 0), "%s at %d", name, s.ms)
		}
	}
}

func TestAQuestionThatWentOutIsNotTakenBack(t *testing.T) {
	var f Filter
	got := f.Flush(f.Append(nil, []byte(spelled("title\nName: "))))
	got = f.Flush(f.Append(got, []byte(spelled("me\n^A^2KName is me\n"))))
	assert.Equal(t, "title\nName: me\nName is me\n", string(got))
}

func TestAFloodIsNotHeldBack(t *testing.T) {
	var f Filter
	in := strings.Repeat("a line\n", maxHeld)
	got := f.Append(nil, []byte(in))
	assert.InDelta(t, len(in)-maxHeld, len(got), 7)
	assert.Equal(t, in[:len(in)-7]+"b line\n", string(f.Flush(f.Append(got, []byte("\x1b[Ab\n")))))
}

func TestTheFirstReleasesStateLoads(t *testing.T) {
	var f Filter
	// It has taken "Name: abc\rX\x1b[", with a Flush after "Name: ".
	saved := `{"phase":2,"sequence":"Ww==","line":{"text":"TmFtZTogYWJj","moved":true,"over":"WA=="},"flushed":"TmFtZTog"}`
	require.NoError(t, json.Unmarshal([]byte(saved), &f))
	assert.Equal(t, "\nX\nb\n", convert(&f, spelled("K\na\n^Ab\n")))
}
