package copymode

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/vt"
	"berth/keymap"
)

var small = vt.Size{Cols: 20, Rows: 5}

func freeze(size vt.Size, output string) *vt.Text {
	emulator := vt.New(vt.Options{Size: size, Scrollback: 200000, ScrollbackBytes: 1 << 30})
	emulator.Write([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	return emulator.Freeze(true)
}

func vi(output string) *Model {
	return New(freeze(small, output), small, Options{Keys: keymap.ViCopy()})
}

// keys presses each key named, and returns the last result.
func (m *Model) keys(names string) (last Result) {
	for name := range strings.FieldsSeq(names) {
		key, err := keymap.ParseKey(name)
		if err != nil {
			panic(err)
		}
		last = m.Key(key, "")
	}
	return last
}

// picture draws the pane, or only the cells that have a style.
func (m *Model) picture(only ...vt.Style) []string {
	var rows []string
	for _, cells := range m.Cells() {
		text := ""
		for _, cell := range cells {
			if len(only) == 0 || cell.Style == only[0] {
				text += textOf(cell)
			} else {
				text += " "
			}
		}
		rows = append(rows, strings.TrimRight(text, " "))
	}
	return rows
}

func (m *Model) cursorRow() string { return m.page.RowText(m.cursor.Row) }

func numbered(n int) string {
	var b strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&b, "line %d\n", i)
	}
	return b.String()
}

// The second line wraps at a space, and the fourth before a wide character that did not fit.
const prose = "one two.three four\n" +
	"  a line that wraps around the edge\n" +
	"\n" +
	"x終端終端終端終端終端 e\u0301nd\n" +
	"last"

func TestViKeysSelect(t *testing.T) {
	for keys, want := range map[string]string{
		"g v y":                  "o",
		"g v e y":                "one",
		"g w v e y":              "two",
		"g w v E y":              "two.three",
		"g 3 w v $ y":            "three four",
		"g 2 W v b y":            "three f",
		"g $ v 2 B y":            "two.three four",
		"g j ^ v $ y":            "a line that wraps around the edge",
		"g 2 j 0 v 2 l y":        "  a",
		"g 2 j V y":              "  a line that wraps around the edge\n",
		"g V j y":                "one two.three four\n  a line that wraps around the edge\n",
		"g 2 W v j y":            "four\n  a line that w",
		"g f o v y":              "o",
		"g v f o ; y":            "one two.three fo",
		"g v 2 f o , y":          "one two",
		"g $ v F t y":            "three four",
		"g v } y":                "one two.three four\n  a line that wraps around the edge\n",
		"G { j v $ y":            "x終端終端終端終端終端 e\u0301nd",
		"5 G l v 2 l y":          "終端終",
		"5 G v 1 0 l y":          "x終端終端終端終端終端",
		"5 G W v y":              "e\u0301",
		"6 G v h y":              "終端",
		"G v h y":                "\nl",
		"g w l i y":              "two.three",
		"g w v e o b y":          "one two",
		"g w ctrl+v 2 j 2 l y":   "two\nlin\nnd",
		"4 G ctrl+v j l l l h y": "\nx終端",
		"5 G l l ctrl+v j y":     "端\ne\u0301n",
		"g 2 W ctrl+v j 0 $ y":   "four\nwraps\ne",
		"g v e V y":              "one two.three four\n",
		"g v e v y":              "",
		"g $ 3 j 3 k v y":        "r",
		"g 9 9 9 9 9 9 9 w v y":  "t",
	} {
		assert.Equal(t, Result{Done: true, Copy: want}, vi(prose).keys(keys), keys)
	}
}

func TestEmacsKeysSelectBetweenCharacters(t *testing.T) {
	for keys, want := range map[string]string{
		"alt+< ctrl+space alt+f alt+w":                 "one",
		"alt+< ctrl+space alt+f alt+f alt+f alt+w":     "one two.three",
		"alt+< ctrl+space ctrl+n alt+w":                "one two.three four\n",
		"alt+< ctrl+e ctrl+space alt+b alt+b alt+w":    "three four",
		"alt+< ctrl+n alt+m space ctrl+e enter":        "a line that wraps around the edge",
		"alt+< ctrl+f R ctrl+n ctrl+f ctrl+f ctrl+w":   "ne\n a",
		"alt+< ctrl+s f o u enter alt+@ alt+w":         "four",
		"alt+< space ctrl+f space ctrl+f ctrl+f alt+w": "ne",
	} {
		m := New(freeze(small, prose), small, Options{Keys: keymap.EmacsCopy()})
		assert.Equal(t, Result{Done: true, Copy: want}, m.keys(keys), keys)
	}
}

func TestLeaving(t *testing.T) {
	m := vi(prose)
	assert.False(t, m.keys("v esc").Done)
	assert.False(t, m.keys("3 esc").Done)
	assert.False(t, m.keys("f esc").Done)
	assert.False(t, m.keys("/ q esc").Done)
	assert.Equal(t, Result{Done: true}, m.keys("esc"))
	assert.Equal(t, Result{Done: true}, vi(prose).keys("v k q"))
	assert.Equal(t, Result{Done: true, Edit: true}, vi(prose).keys("ctrl+o"))
}

func TestPaging(t *testing.T) {
	m := vi(numbered(30))
	assert.Equal(t, []string{"line 27   copy 0/26", "line 28", "line 29", "line 30", ""}, m.picture())
	assert.Equal(t, vt.Cursor{Y: 4, Visible: true}, m.Cursor())
	for _, step := range []struct{ keys, top, cursor string }{
		{"pgup", "line 24", "line 28"},
		{"ctrl+u", "line 22", "line 26"},
		{"ctrl+y", "line 21", "line 25"},
		{"H", "line 21", "line 21"},
		{"k", "line 20", "line 20"},
		{"M", "line 20", "line 22"},
		{"g pgup", "line 1", "line 1"},
		{"2 pgdown L", "line 7", "line 11"},
		{"G", "line 27", ""},
	} {
		m.keys(step.keys)
		assert.Equal(t, step.top, m.page.RowText(m.view.top), step.keys)
		assert.Equal(t, step.cursor, m.cursorRow(), step.keys)
	}
}

func TestStaysStillWhileOutputArrives(t *testing.T) {
	emulator := vt.New(vt.Options{Size: small, Scrollback: 10})
	emulator.Write([]byte(strings.ReplaceAll(numbered(8), "\n", "\r\n")))
	m := New(emulator.Freeze(true), small, Options{Keys: keymap.ViCopy()})
	emulator.Write([]byte(strings.Repeat("flood\r\n", 5000)))
	assert.Equal(t, numbered(8)+"\n", m.keys("g V G y").Copy)
}

func TestSearchIsIncremental(t *testing.T) {
	size := vt.Size{Cols: 40, Rows: 5}
	m := New(freeze(size, numbered(30)), size, Options{Keys: keymap.ViCopy()})
	m.keys("? e space 1")
	assert.Equal(t, "line 19", m.cursorRow())
	assert.Equal(t, []string{
		"line 17                      copy 10/26", "line 18", "line 19", "line 20", "search up: e 1            ctrl+t regexp",
	}, m.picture())
	assert.Equal(t, []string{"   e 1", "", "", ""}, m.picture(m.styles.match)[1:])
	assert.Equal(t, "   e 1", m.picture(m.styles.currentMatch)[2])
	assert.Equal(t, vt.Cursor{X: 14, Y: 4, Visible: true}, m.Cursor())

	m.keys("2")
	assert.Equal(t, "line 12", m.cursorRow())
	m.keys("x")
	assert.Regexp(t, `^search up: e 12x +no match$`, m.picture()[4])
	m.keys("backspace backspace up")
	assert.Equal(t, "line 18", m.cursorRow())
	m.keys("esc")
	assert.Equal(t, vt.Cursor{Y: 4, Visible: true}, m.Cursor())
	assert.Equal(t, "line 30", m.picture()[3])
	assert.Empty(t, m.Query())
}

func TestSearch(t *testing.T) {
	const text = "Error one\nerror two\na.c abc\nthis line has a needle in the fold\n終端 x\n"
	for keys, want := range map[string]string{
		"? e r r enter V y":                                   "error two\n",
		"? e r r enter n V y":                                 "Error one\n",
		"? e r r enter n n V y":                               "error two\n",
		"? e r r enter n N V y":                               "error two\n",
		"? e r r enter 2 n V y":                               "error two\n",
		"? E r r enter V y":                                   "Error one\n",
		"/ e r r enter y":                                     "Err",
		"? a . c enter y":                                     "a.c",
		"? a . c ctrl+t enter y":                              "abc",
		`ctrl+t / ^ e \ S + enter y`:                          "Error",
		"? n e e d l e enter y":                               "needle",
		"? 端 enter v $ y":                                     "端 x",
		"? o n e enter G ? enter y":                           "one",
		"? x x ctrl+u t w o space z ctrl+w backspace enter y": "two",
		"g v / t w o enter y":                                 "Error one\nerror t",
	} {
		assert.Equal(t, want, vi(text).keys(keys).Copy, keys)
	}
	assert.Equal(t, "no match: zz", vi(text).keys("/ z z enter").Notice)
	assert.Equal(t, "missing closing ): (a", vi(text).keys("/ ctrl+t ( a enter").Notice)
	assert.NotEmpty(t, vi(text).keys("n").Notice)

	m := New(freeze(small, text), small, Options{Keys: keymap.ViCopy(), Search: Query{Text: "two"}})
	assert.Equal(t, "two", m.keys("n y").Copy)
	m.keys("/")
	m.Paste("a\x1b\n.c\u202e")
	assert.Equal(t, "a.c", m.Query().Text)
}

func command(line, output string) string {
	return prompt + line + "\n\x1b]133;C\a" + output + "\x1b]133;D;0\a"
}

const prompt = "\x1b]133;A\a$ \x1b]133;B\a"

func TestPromptsAndOutputs(t *testing.T) {
	text := command("first", numbered(9)) + command("quiet", "") + command("third", "a line that wraps around the edge\n\nend\n") +
		prompt + "\n" + prompt + "half"
	m := vi(text)
	for _, want := range []string{"$", "$ third", "$ quiet", "$ first"} {
		assert.Empty(t, m.keys("[").Notice)
		assert.Equal(t, want, m.cursorRow())
	}
	assert.Equal(t, "no earlier prompt", m.keys("[").Notice)
	assert.Equal(t, "that command printed nothing", m.keys("] Y").Notice)
	assert.Equal(t, Result{Done: true, Copy: strings.TrimSpace(numbered(9))}, m.keys("k Y"))
	assert.Equal(t, strings.TrimSpace(numbered(9)), m.keys("g O y").Copy)
	assert.Equal(t, "no command here", vi(prose).keys("Y").Notice)
}

func TestLastOutput(t *testing.T) {
	earlier := command("earlier", "no\n")
	for text, want := range map[string]string{
		earlier + command("ls", "a line that wraps around the edge\n\nend\n") + prompt: "a line that wraps around the edge\n\nend",
		earlier + command("printf", "no newline") + prompt:                             "no newline",
		earlier + command("ls", "yes\n") + prompt + "\n" + prompt + "typing":           "yes",
		earlier + command("true", "") + prompt:                                         "",
		earlier + prompt + "make\n\x1b]133;C\aso far\n":                                "so far",
		earlier + prompt + "in a POSIX shell, typed\nunmarked\n" + prompt:              "unmarked",
		"its start is gone\n\x1b]133;D;0\a" + prompt:                                   "its start is gone",
	} {
		got, ok := LastOutput(freeze(small, text))
		assert.True(t, ok, text)
		assert.Equal(t, want, got)
	}
	for _, text := range []string{"", "welcome\n" + prompt} {
		_, ok := LastOutput(freeze(small, text))
		assert.False(t, ok, text)
	}
}

func TestMouse(t *testing.T) {
	const text = "see (src/a.go:42).\na line that wraps around the edge\nat main.go: 終端"
	type point struct{ x, y int }
	for name, c := range map[string]struct {
		clicks    int
		rectangle bool
		path      []point
		want      string
	}{
		"a click":               {1, false, []point{{1, 0}, {1, 0}}, ""},
		"a drag":                {1, false, []point{{0, 0}, {2, 0}}, "see"},
		"a drag backward":       {1, false, []point{{3, 2}, {12, 1}}, "wraps around"},
		"past the line's end":   {1, false, []point{{16, 0}, {30, 0}}, ")."},
		"onto a wide tail":      {1, false, []point{{13, 3}, {15, 3}}, "終端"},
		"a rectangle":           {1, true, []point{{0, 0}, {2, 1}}, "see\na l"},
		"a path":                {2, false, []point{{7, 0}}, "src/a.go:42"},
		"a word before a colon": {2, false, []point{{4, 3}}, "main.go"},
		"a wrapped word":        {2, false, []point{{0, 2}}, "around"},
		"a drag by words":       {2, false, []point{{3, 1}, {8, 1}}, "line that"},
		"a whole wrapped line":  {3, false, []point{{0, 2}}, "a line that wraps around the edge\n"},
	} {
		m := New(freeze(small, text), small, Options{ByMouse: true})
		m.Press(c.path[0].x, c.path[0].y, c.clicks, c.rectangle)
		for _, p := range c.path[1:] {
			m.Drag(p.x, p.y)
		}
		assert.Equal(t, Result{Done: true, Copy: c.want}, m.Release(), name)
	}
}

func TestDraggingOutOfThePaneScrollsAndStays(t *testing.T) {
	m := New(freeze(small, numbered(30)), small, Options{ByMouse: true})
	m.Press(6, 0, 1, false)
	m.Drag(0, -1)
	m.Drag(0, -1)
	assert.Equal(t, "line 27", m.picture(m.styles.selection)[2])
	assert.Equal(t, Result{Copy: "line 25\nline 26\nline 27"}, m.Release())
	assert.True(t, m.Scroll(3).Done)
}

func TestWheel(t *testing.T) {
	m := vi(numbered(30))
	assert.False(t, m.Scroll(-6).Done)
	assert.Equal(t, "line 21   copy 6/26", m.picture()[0])
	assert.False(t, m.Scroll(3).Done)
	assert.True(t, m.Scroll(30).Done)
	m.keys("v")
	assert.False(t, m.Scroll(3).Done)
	assert.True(t, vi("no history").Scroll(-3).Done)
}

func TestANarrowerPanePans(t *testing.T) {
	m := New(freeze(vt.Size{Cols: 20, Rows: 1}, "終端終端終端 end"), vt.Size{Cols: 7, Rows: 1}, vi("").options)
	m.keys("0 $")
	require.Equal(t, []string{" 端 end"}, m.picture())
	m.keys("0")
	require.Equal(t, []string{"終端終"}, m.picture())
}

func TestAResizeRewrapsAndKeepsTheSelection(t *testing.T) {
	const long = "one two three four five six seven eight nine"
	m := vi(numbered(9) + "\r\n" + long + "\r\n終端終端終端 end")
	m.keys("? t h r e e enter v 4 e")
	for _, cols := range []int{7, 60, 3, 11, 20} {
		m.Resize(vt.Size{Cols: cols, Rows: 4})
		assert.Equal(t, "three four five six", m.selected(), "at %d columns", cols)
		assert.Equal(t, cols, m.page.Cols())
		assert.True(t, m.shows(m.cursor.Row))
	}
	m.Resize(vt.Size{Cols: 60, Rows: 4})
	assert.Equal(t, long, m.cursorRow())
	m.Resize(vt.Size{Cols: 7, Rows: 3})
	m.keys("esc G")
	assert.Equal(t, []string{"終端終", "端終端", "end"}, m.picture())
}
