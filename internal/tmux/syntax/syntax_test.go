package syntax

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func getenv(name string) string { return map[string]string{"HOME": "/home/u", "A": "a b"}[name] }

func TestSplit(t *testing.T) {
	got := Split([]string{";", "new", "", "a;", "send", `b\;`, `\;`, ";", ";", "ls"})
	assert.Equal(t, []Command{{"new", "", "a"}, {"send", "b;", ";"}, {"ls"}}, got)
}

func TestParse(t *testing.T) {
	for text, want := range map[string][]Command{
		"set -g a 'b $A' \"c $A\" # note":              {{"set", "-g", "a", "b $A", "c a b"}},
		"a b;c ; d \\; e\r\n\r\nf \\\r\n g":            {{"a", "b"}, {"c"}, {"d", ";", "e"}, {"f", "g"}},
		`a ~/x "~" '~' b~ ${A}x $1 \$A "\e\101\u00e9"`: {{"a", "/home/u/x", "/home/u", "~", "b~", "a bx", "$1", "$A", "\x1bAé"}},
		"X='1 2'\n%hidden Y=3\na \"$X$Y\" b#c":         {{"a", "1 23", "b#c"}},
		"if x {\n a 'b }' # }\n c { d }\n} e":          {{"if", "x", `a "b }" ; c d`, "e"}},
	} {
		got, err := ParseCommands(text, getenv)
		require.NoError(t, err, text)
		assert.Equal(t, want, got, text)
	}
}

func TestLinesKnowTheirPlace(t *testing.T) {
	lines, err := Parse("# note\na \\\n b\n%if #{x}\nc\n%endif\nd\ne 'f\ng\n", getenv)
	require.NoError(t, err)
	assert.EqualError(t, lines[5].Err, "a quote is never closed")
	var numbers []int
	var conditional []bool
	for _, line := range lines {
		numbers, conditional = append(numbers, line.Number), append(conditional, line.Conditional)
	}
	assert.Equal(t, []int{2, 4, 5, 6, 7, 8, 9}, numbers)
	assert.Equal(t, []bool{false, true, true, true, false, false, false}, conditional)
}

func TestLimits(t *testing.T) {
	for text, cause := range map[string]string{
		strings.Repeat("a { ", 100):                "nest more than 32",
		"a { b":                                    "never closed",
		strings.Repeat("a", MaxText+1):             "longer than 1 MiB",
		"X=xx\n" + strings.Repeat("X=$X$X\n", 100): "grow beyond",
	} {
		_, err := ParseCommands(text, getenv)
		assert.ErrorContains(t, err, cause)
	}
}

func TestFlags(t *testing.T) {
	args, err := ParseFlags("de:t:F:", []string{"-dt", "a", "-F#{x}", "-t=b", "-e", "1", "-e2", "--", "-w", "x"})
	require.NoError(t, err)
	assert.True(t, args.Has('z', 'd'))
	assert.Equal(t, []string{"=b", "#{x}", "-"}, []string{args.Get('t'), args.Get('F'), args.GetOr('z', "-")})
	assert.Equal(t, []string{"1", "2"}, args.All('e'))
	assert.Equal(t, []string{"-w", "x"}, args.Words)
	_, err = ParseFlags("t:", []string{"-z"})
	assert.EqualError(t, err, "unknown flag -z")
	_, err = ParseFlags("t:", []string{"-t"})
	assert.EqualError(t, err, "-t expects an argument")
}

func TestKeys(t *testing.T) {
	for name, want := range map[string]string{
		"C-a": "ctrl+a", "c-M": "ctrl+m", "^b": "ctrl+b", "M-Left": "alt+left", "C-M-x": "ctrl+alt+x", "BTab": "shift+tab",
		"ENTER": "enter", "F5": "f5", "A": "A", "-": "-", "M--": "alt+-", "C-Space": "ctrl+space", "PPage": "pgup",
		"M-A": "alt+shift+a", "M-a": "alt+a", "0x41": "A",
		"hello": "", "F99": "", "x-y": "", "": "", "esc": "", "ctrl+a": "",
	} {
		key, ok := ParseKey(name)
		if assert.Equal(t, want != "", ok, name) && ok {
			assert.Equal(t, want, key.String(), name)
			again, _ := ParseKey(KeyName(key))
			assert.Equal(t, key, again, name)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("set -g a 'b' \"c $A\" ; if x { y \\; z }\n%if #{a}\n")
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = Parse(text, getenv)
		words := strings.Fields(text)
		_, _ = ParseFlags("ab:", words)
		_, _ = ParseKey(text)
		want := []Command{{"a", text}}
		got, err := ParseCommands(Join(want), getenv)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	})
}
