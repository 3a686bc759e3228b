package vt

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func mustPattern(t *testing.T, query string, o SearchOptions) *Pattern {
	t.Helper()
	p, err := NewPattern(query, o)
	require.NoError(t, err)
	return p
}

func span(row, col, endRow, endCol int) Match {
	return Match{Start: Position{Row: row, Col: col}, End: Position{Row: endRow, Col: endCol}}
}

func TestSearch(t *testing.T) {
	t.Parallel()
	text := newTerm(8, 2).send("one ^1mTwo^m two¶終e\u0301 a.c  ¶abc ÉTÉ").Freeze(true)
	literal, anyCase, re := SearchOptions{}, SearchOptions{IgnoreCase: true}, SearchOptions{Regexp: true}
	for _, c := range []struct {
		query   string
		options SearchOptions
		want    []Match
	}{
		{"two", literal, []Match{span(1, 0, 1, 3)}},
		{"TWO", anyCase, []Match{span(0, 4, 0, 7), span(1, 0, 1, 3)}},
		{"été", anyCase, []Match{span(4, 4, 4, 7)}},
		{"o t", literal, []Match{span(0, 6, 1, 1)}},
		{"a.c", literal, []Match{span(2, 4, 2, 7)}},
		{"a.c", re, []Match{span(2, 4, 2, 7), span(4, 0, 4, 3)}},
		{"終e", literal, []Match{span(2, 0, 2, 3)}},
		{"c$", re, []Match{span(2, 6, 2, 7)}},
		{"^(two|abc)", re, []Match{span(4, 0, 4, 3)}},
		{`two\s*終`, re, nil},
		{"x*", re, nil},
		{"", literal, nil},
		{"\xff", literal, nil},
	} {
		assert.Equal(t, c.want, text.Matches(mustPattern(t, c.query, c.options), 0, text.Len()), c.query)
	}
	_, err := NewPattern("(", re)
	assert.ErrorContains(t, err, "missing closing )")
}

func TestIgnoringCaseFindsLettersThatFoldIntoASCII(t *testing.T) {
	t.Parallel()
	for _, word := range []string{"İzmir", "Waſſer", "300\u212a"} {
		text := newTerm(8, 1).send(word).Freeze(false)
		assert.Len(t, text.Matches(mustPattern(t, word, SearchOptions{IgnoreCase: true}), 0, 1), 1, word)
	}
}

// Small blocks put many matches across their boundaries.
func TestSearchFindsWhatRegexpDoes(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, g generator) {
		e := termWith(Options{Size: g.size(), Scrollback: 1000, ScrollbackBytes: 4096})
		for range 120 {
			e.send(g.pick(g.word(), g.word(), g.word(), "HELLO", "¶"))
		}
		if e.Compact(); g.IntN(2) == 0 {
			e.Resize(g.size())
		}
		query := g.pick("hello", "(?i)hello", "o w", "8|終", "[5-7]{3}", "(?:90|9h)", "端.", "(?i)É", `l{2}o`, "🚀")
		text, pattern := e.Freeze(true), mustPattern(t, query, SearchOptions{Regexp: true})
		all := text.Matches(pattern, 0, text.Len())
		want := regexp.MustCompile(query).FindAllString(captured(text), -1)
		require.Len(t, all, len(want), query)
		forward, backward := Position{Col: -1}, Position{Row: text.Len()}
		for i, m := range all {
			require.Contains(t, textOf(text, m), want[i])
			require.Contains(t, text.Matches(pattern, m.End.Row, m.End.Row+1), m)
			next, _ := text.Find(pattern, forward, false)
			previous, _ := text.Find(pattern, backward, true)
			require.Equal(t, []Match{m, all[len(all)-1-i]}, []Match{next, previous})
			forward, backward = next.Start, previous.Start
		}
		_, more := text.Find(pattern, forward, false)
		_, earlier := text.Find(pattern, backward, true)
		require.False(t, more || earlier)
	})
}

func textOf(text *Text, m Match) string {
	var b strings.Builder
	cells := make([]Cell, text.Cols())
	for i := m.Start.Row; i <= m.End.Row; i++ {
		text.ReadRow(i, cells)
		for x, c := range cells[:text.record(i).width] {
			if at := (Position{Row: i, Col: x}); !at.Before(m.Start) && at.Before(m.End) {
				if b.WriteString(c.Text); c.Text == "" && c.Span != Tail {
					b.WriteByte(' ')
				}
			}
		}
	}
	return b.String()
}

func TestAnExpressionTooLargeToPrefilterStillMatches(t *testing.T) {
	forSeeds(t, 1, func(t *testing.T, g generator) {
		e := newTerm(80, 1)
		for range 5000 {
			e.send(g.pick("a", "b"))
		}
		text := e.send("¶a" + strings.Repeat("b", 14) + "c").Freeze(true)
		m, _ := text.Find(mustPattern(t, "a[ab]{14}[cd]", SearchOptions{Regexp: true}), Position{}, false)
		assert.Equal(t, span(text.Top(), 0, text.Top(), 16), m)
	})
}
