package copymode

import (
	"errors"
	"regexp/syntax"
	"strings"
	"unicode"

	"berth/internal/columns"
	"berth/internal/vt"
	"berth/keymap"
)

// maxQueryBytes bounds a query, since a paste may be of any size.
const maxQueryBytes = 1024

// Query is what is searched for.
type Query struct {
	Text   string
	Regexp bool
}

// A search is the query and how it last fared.
type search struct {
	query            string
	backward, regexp bool
	// pattern is nil until the query has been searched for, and while it is empty or invalid.
	pattern *vt.Pattern
	// remark says why the cursor is not simply on the nearest match.
	remark string
	// before is what cancelling the prompt goes back to.
	before *bookmark
}

type bookmark struct {
	search search
	cursor vt.Position
	view   view
}

const (
	noMatch = "no match"
	wrapped = "wrapped"
)

// Paste adds text to the query, and reports whether one is being typed.
func (m *Model) Paste(text string) (taken bool) {
	if m.mode == searching {
		m.version++
		m.setQuery(m.search.query + printable(text))
	}
	return m.mode == searching
}

func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, text)
}

func (m *Model) openPrompt(backward bool) {
	m.search.before = nil
	m.search = search{backward: backward, regexp: m.search.regexp, before: &bookmark{m.search, m.cursor, m.view}}
	m.mode = searching
}

// editQuery handles a key at the search prompt.
func (m *Model) editQuery(key keymap.Key, text string) Result {
	defer m.follow()
	s, action := &m.search, m.options.Keys.Lookup(key)
	ctrl := func(code rune) bool { return key == keymap.Key{Code: code, Mod: keymap.Ctrl} }
	erase := key.Code == keymap.Backspace || ctrl('h')
	switch {
	case text != "":
		m.setQuery(s.query + text)
	case key.Code == keymap.Enter, ctrl('j'):
		return m.acceptQuery()
	case key.Code == keymap.Escape, ctrl('c'), ctrl('g'), erase && s.query == "":
		m.returnToStart()
		m.mode, m.search = moving, s.before.search
	case ctrl('w'), erase && key.Mod == keymap.Alt:
		trimmed := strings.TrimRight(s.query, " ")
		m.setQuery(trimmed[:strings.LastIndexByte(trimmed, ' ')+1])
	case erase:
		m.setQuery(s.query[:columns.LastStart(s.query)])
	case ctrl('u'):
		m.setQuery("")
	case action == keymap.CopyToggleRegexp:
		s.regexp = !s.regexp
		m.setQuery(s.query)
	case key.Code == keymap.Up, ctrl('p'), ctrl('r'), key.Code == keymap.Down, ctrl('n'), ctrl('s'):
		s.backward = key.Code == keymap.Up || ctrl('p') || ctrl('r')
		if s.query == "" {
			m.setQuery(s.before.search.query)
		} else {
			m.goToMatch(m.cursor, s.backward)
		}
	}
	return Result{}
}

// acceptQuery closes the prompt. An empty query repeats the one before.
func (m *Model) acceptQuery() Result {
	if m.search.query == "" {
		m.setQuery(m.search.before.search.query)
	}
	m.mode = moving
	return m.searchResult()
}

func (m *Model) searchResult() Result {
	if s := m.search; s.remark != "" && s.remark != wrapped {
		return Result{Notice: s.remark + ": " + s.query}
	}
	return Result{}
}

// setQuery searches afresh from where the prompt was opened.
func (m *Model) setQuery(query string) {
	m.search.query = strings.ToValidUTF8(query[:min(len(query), maxQueryBytes)], "")
	m.search.compile()
	m.returnToStart()
	from := m.cursor
	if !m.search.backward {
		from.Col-- // a match under the cursor counts
	}
	m.goToMatch(from, m.search.backward)
	m.follow()
}

func (m *Model) returnToStart() {
	before := m.search.before
	m.place(before.cursor)
	m.view.top, m.view.left = before.view.top, before.view.left
}

// compile makes the pattern. Letter case counts only if the query has a capital.
func (s *search) compile() {
	s.pattern, s.remark = nil, ""
	if s.query == "" {
		return
	}
	capital, escaped := false, false
	for _, r := range s.query {
		capital = capital || unicode.IsUpper(r) && !escaped
		escaped = s.regexp && r == '\\' && !escaped
	}
	pattern, err := vt.NewPattern(s.query, vt.SearchOptions{Regexp: s.regexp, IgnoreCase: !capital})
	if syntaxErr, ok := errors.AsType[*syntax.Error](err); ok {
		s.remark = syntaxErr.Code.String()
	} else if err != nil {
		s.remark = err.Error()
	} else {
		s.pattern = pattern
	}
}

func (m *Model) toggleRegexp() Result {
	m.search.regexp = !m.search.regexp
	if m.search.pattern != nil {
		m.search.compile()
	}
	if m.search.regexp {
		return Result{Notice: "searching by regular expression"}
	}
	return Result{Notice: "searching for plain text"}
}

func (m *Model) repeatSearch(backward bool, count int) Result {
	if m.search.query == "" {
		return Result{Notice: "nothing has been searched for yet"}
	}
	m.search.compile()
	// Each step may read the whole text, so a large count stops after one time round.
	for rounds := 0; count > 0 && rounds < 2 && m.goToMatch(m.cursor, backward); count-- {
		if m.search.remark == wrapped {
			rounds++
		}
	}
	return m.searchResult()
}

// goToMatch puts the cursor on the nearest match beyond a place, going round the ends.
func (m *Model) goToMatch(from vt.Position, backward bool) (found bool) {
	s := &m.search
	if s.pattern == nil {
		return false
	}
	s.remark = ""
	match, found := m.page.Find(s.pattern, from, backward)
	if !found {
		otherEnd := vt.Position{Col: -1}
		if backward {
			otherEnd = vt.Position{Row: m.page.Len()}
		}
		s.remark = wrapped
		match, found = m.page.Find(s.pattern, otherEnd, backward)
	}
	if !found {
		s.remark = noMatch
		return false
	}
	m.place(match.Start)
	if !m.shows(match.Start.Row) {
		m.view.top = match.Start.Row - m.rows()/2
	}
	return true
}

// visibleMatches returns the matches on the rows in view.
func (m *Model) visibleMatches() []vt.Match {
	if m.matchesVersion != m.version {
		m.matches, m.matchesVersion = nil, m.version
		if m.search.pattern != nil {
			m.matches = m.page.Matches(m.search.pattern, m.view.top, m.view.top+m.rows())
		}
	}
	return m.matches
}

// currentMatch returns the match that starts at the cursor, or an empty span.
func (m *Model) currentMatch() span {
	for _, match := range m.visibleMatches() {
		if match.Start == m.cursor {
			return span{match.Start, match.End}
		}
	}
	return span{}
}
