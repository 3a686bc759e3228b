package ui

import (
	"cmp"
	"math"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/plain"
)

// item is one choice of a list.
type item[T any] struct {
	value T
	// id is the same from one refresh to the next.
	id string
	// Items of one group are listed together under its name.
	group string
	// search is what a query must match; an item with none matches any.
	search string
	// aliases are other names. The query must be a part of one, and a whole one wins outright.
	aliases []string
}

// list is a choice among items, narrowed by a query.
type list[T any] struct {
	// row draws an item that wide. Only the items in view are drawn.
	row   func(value T, width int) line
	empty string

	all, shown []item[T]
	query      string
	cursor     int
	// As last drawn: the place, the first row in view, and each row's item or -1 for a heading.
	at   rect
	top  int
	rows []int
}

// set replaces the items, and stays on the one selected.
func (l *list[T]) set(items []item[T]) {
	selected := ""
	if len(l.shown) > 0 {
		selected = l.shown[l.cursor].id
	}
	l.all, l.shown = items, rank(items, l.query)
	l.move(0)
	l.choose(selected)
}

// filter narrows the items and selects the best.
func (l *list[T]) filter(query string) {
	l.query, l.shown, l.cursor, l.top = query, rank(l.all, query), 0, 0
}

func (l *list[T]) choose(id string) {
	if i := slices.IndexFunc(l.shown, func(it item[T]) bool { return it.id == id }); i >= 0 {
		l.cursor = i
	}
}

func (l *list[T]) selected() (value T, ok bool) {
	if len(l.shown) == 0 {
		return value, false
	}
	return l.shown[l.cursor].value, true
}

func (l *list[T]) move(step int) { l.cursor = max(min(l.cursor+step, len(l.shown)-1), 0) }

// rank keeps the items that match every word of the query, the best group and item first.
func rank[T any](items []item[T], query string) []item[T] {
	type scored struct{ index, score int }
	var matches []scored
	words := strings.Fields(strings.ToLower(plain.Printable(query)))
	for i, it := range items {
		points, ok := score(it.search, words)
		for _, alias := range it.aliases {
			switch typed := strings.Join(words, " "); {
			case strings.EqualFold(alias, typed):
				points, ok = math.MaxInt, true
			case typed != "" && strings.Contains(strings.ToLower(alias), typed):
				points, ok = max(points, wholeWord/2+1), true
			}
		}
		if ok {
			matches = append(matches, scored{i, points})
		}
	}
	slices.SortStableFunc(matches, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	places := map[string]int{}
	shown := make([]item[T], len(matches))
	for i, match := range matches {
		shown[i] = items[match.index]
		if _, placed := places[shown[i].group]; !placed {
			places[shown[i].group] = i
		}
	}
	slices.SortStableFunc(shown, func(a, b item[T]) int { return cmp.Compare(places[a.group], places[b.group]) })
	return shown
}

// wholeWord is what a word found whole earns. One found scattered earns half of it at most.
const wholeWord = 10000

// score prefers a word found whole to one found scattered, and an early one to a late one.
func score(search string, words []string) (points int, ok bool) {
	if search == "" || len(words) == 0 {
		return 0, true
	}
	search = strings.ToLower(plain.Printable(search))
	for _, word := range words {
		if at := strings.Index(search, word); at >= 0 {
			points += wholeWord - at
			continue
		}
		matches := fuzzy.FindNoSort(word, []string{search})
		if len(matches) == 0 {
			return 0, false
		}
		points += min(matches[0].Score, wholeWord/2)
	}
	return points, true
}

// update moves the selection. It reports whether the message was the list's, and whether it
// picked the selected item.
func (l *list[T]) update(msg tea.Msg) (taken, picked bool) {
	switch msg := msg.(type) {
	case input.Mouse:
		l.move(wheel(msg))
		if y := msg.Y - l.at.Y + l.top; isClick(msg) && l.at.Contains(msg.X, msg.Y) && y < len(l.rows) && l.rows[y] >= 0 {
			l.move(l.rows[y] - l.cursor)
			return true, len(l.shown) > 0
		}
		return true, false
	case input.Key:
		switch keyOf(msg).String() {
		case "up", "ctrl+p", "shift+tab":
			l.move(-1)
		case "down", "ctrl+n", "tab":
			l.move(1)
		case "pgup":
			l.move(-l.at.H)
		case "pgdown":
			l.move(l.at.H)
		case "enter", "ctrl+j":
			return true, len(l.shown) > 0
		default:
			return false, false
		}
		return true, false
	}
	return false, false
}

// view returns a rendered row for each of the area's.
func (l *list[T]) view(th *theme, at rect) []string {
	l.at, l.rows = at, l.rows[:0]
	selected := 0
	for i, it := range l.shown {
		if it.group != "" && (i == 0 || it.group != l.shown[i-1].group) {
			l.rows = append(l.rows, -1)
		}
		if i == l.cursor {
			selected = len(l.rows)
		}
		l.rows = append(l.rows, i)
	}
	l.top = max(min(l.top, selected-1, len(l.rows)-at.H), selected-at.H+1, 0)
	rows := make([]string, at.H)
	for y := range rows {
		var content line
		on := page
		switch i := l.top + y; {
		case i == 0 && len(l.rows) == 0:
			content = text(muted, l.empty)
		case i >= len(l.rows):
		case l.rows[i] < 0:
			content = text(muted, keepEnd(l.shown[l.rows[i+1]].group, at.W))
		case i == selected:
			on, content = raised, join(text(accent, "› "), l.row(l.shown[l.cursor].value, at.W-3))
		default:
			content = join(gap(2), l.row(l.shown[l.rows[i]].value, at.W-3))
		}
		rows[y] = th.render(on, content.fit(at.W))
	}
	return rows
}

// below splits an area into its first row and the rest, with a rule between if there is room.
func below(th *theme, first line, area rect) (rows []string, rest rect) {
	rows = []string{th.render(page, first.fit(area.W))}
	if area.H >= 8 {
		rows = append(rows, ruleRow(th, area.W))
	}
	area.Y, area.H = area.Y+len(rows), area.H-len(rows)
	return rows, area
}

func ruleRow(th *theme, width int) string {
	return th.render(page, text(rule, strings.Repeat("─", width)))
}

// drawWithQuery fills a panel with a query and, below it, the list that it narrows.
func (l *list[T]) drawWithQuery(th *theme, box panel, query *field, placeholder string) picture {
	first, cursor := query.view(box.inside(), placeholder)
	rows, rest := below(th, first, box.inside())
	return picture{layers: []paint.Layer{box.draw(th, append(rows, l.view(th, rest)...))}, cursor: cursor}
}
