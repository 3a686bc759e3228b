package copymode

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"berth/internal/vt"
	"berth/keymap"
)

func TestWhatGetsALabel(t *testing.T) {
	for line, want := range map[string][]string{
		"see https://example.com/a_(b)?q=1, then":             {"https://example.com/a_(b)?q=1"},
		"(at <https://example.com/x>) or (http://a.b/c).":     {"https://example.com/x", "http://a.b/c"},
		`File "/src/app/main.py", line 3`:                     {"/src/app/main.py"},
		"ui/bar.go:42:7: undefined; see README.md.":           {"ui/bar.go:42:7", "README.md"},
		"cd ~/終端/données and ../..":                           {"~/終端/données", "../.."},
		"80a497f Check, git@example.com:team/app.git":         {"80a497f", "git@example.com:team/app.git"},
		"id 123e4567-e89b-12d3-a456-426614174000":             {"123e4567-e89b-12d3-a456-426614174000"},
		"plain words, 3/4 of 12345678 and 1.5 get none. Done": nil,
	} {
		m := vi(line)
		var got []string
		for _, l := range m.page.findLabels(0) {
			got = append(got, l.text)
			assert.Equal(t, l.text, m.page.text(l.span))
		}
		assert.Equal(t, want, got, line)
	}
}

func TestALetterCopiesItsText(t *testing.T) {
	const output = "a/b 80a497f\nhttps://example.com/wraps\na/b"
	m := vi(output)
	assert.Equal(t, Result{}, m.Do(keymap.CopyLabel))
	assert.Equal(t, []string{"a   d", "s", "", "a", ""}, m.picture(m.styles.label))
	assert.Equal(t, Result{Done: true, Copy: "https://example.com/wraps"}, m.keys("s"))
	for _, key := range []string{"esc", "q", "f"} {
		m := vi(output)
		m.Do(keymap.CopyLabel)
		assert.Equal(t, Result{Done: true}, m.keys(key), key)
	}
	assert.Equal(t, Result{Done: true, Notice: "no URL, path or hash in view"}, vi("words").Do(keymap.CopyLabel))
}

func TestNoLabelBeginsAnother(t *testing.T) {
	for _, count := range []int{1, 25, 26, 49, 50, 625, 626, 3000} {
		seen := map[string]bool{}
		for place := range count {
			seen[lettersFor(place, count)] = true
		}
		assert.Len(t, seen, count)
		for letters := range seen {
			for end := 1; end < len(letters); end++ {
				assert.False(t, seen[letters[:end]], "%s of %d", letters, count)
			}
		}
		assert.Equal(t, count < 600, seen["a"], "the newest has one letter, of %d", count)
	}
}

func TestTillBracketsAndCounts(t *testing.T) {
	const code = "f(a, [b, c], d) {\n  g(x)\n}"
	for keys, want := range map[string]string{
		"g v t , y":   "f(a",
		"g v t , ; y": "f(a, [b",
		"g v 3 t , y": "f(a, [b, c]",
		"g v t z y":   "f",
		"g v 9 f , y": "f",
		"g $ v T ] y": ", d) {",
		"g v % y":     "f(a, [b, c], d)",
		"g f ] v % y": "[b, c]",
		"g $ v % y":   "{\n  g(x)\n}",
		"G 0 v % y":   "{\n  g(x)\n}",
		"g v 2 $ y":   "f(a, [b, c], d) {\n  g(x)",
		"2 H V y":     "  g(x)\n",
		"g 4 L V y":   "  g(x)\n",
	} {
		assert.Equal(t, want, vi(code).keys(keys).Copy, keys)
	}
	emacs := New(freeze(vt.Size{Cols: 20, Rows: 5}, code), small, Options{Keys: keymap.EmacsCopy()})
	assert.Equal(t, code[:12], strings.TrimSpace(emacs.keys("alt+< space alt+1 alt+2 ctrl+f enter").Copy))
}

func TestALabelIsNotBoldBlack(t *testing.T) {
	assert.Zero(t, stylesFor(false).label.Attrs&vt.Bold, "xterm shows that as grey, which is lost on yellow")
}
