package copymode

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"berth/internal/vt"
)

// labelLetters begin with the home row. q is left out, since it leaves copy mode.
const labelLetters = "asdfjklghweruioptyzxcvnmb"

// worthLabelling matches a URL, a path or a file's name with any line and column, a UUID, and a hash.
var worthLabelling = sync.OnceValue(func() *regexp.Regexp {
	const name = `[\pL\pM\pN_.@%+=~-]`
	return regexp.MustCompile(`\b[a-z][a-z0-9+.-]*://[^\s<>"'` + "`" + `│]+` +
		`|\bgit@[\w.-]+:` + name + `+(?:/` + name + `+)*` +
		`|(?:` + name + `*(?:/` + name + `+)+/?|` + name + `*[\pL\pN_]\.[A-Za-z]\w{0,7}\b)(?::\d+){0,2}` +
		`|\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b` +
		`|\b(?:sha256:)?[0-9a-f]{7,128}\b`)
})

// A label stands for a text in view. Equal texts have equal letters.
type label struct {
	span
	text, letters string
}

// labelling is the choice of a text by its letters.
type labelling struct {
	labels []label
	typed  string
}

// Labelled reports whether the next key chooses a label.
func (m *Model) Labelled() bool { return m.mode == choosing }

// showLabels labels what is in view, with the easiest letters at the bottom, where the newest is.
func (m *Model) showLabels() Result {
	var labels []label
	for row := m.page.firstRow(m.view.top); row < min(m.view.top+m.rows(), m.page.Len()); row = m.page.lastRow(row) + 1 {
		labels = append(labels, m.page.findLabels(row)...)
	}
	labels = slices.DeleteFunc(labels, func(l label) bool { return l.end.Row < m.view.top || l.start.Row >= m.view.top+m.rows() })
	if len(labels) == 0 {
		return Result{Done: m.justLooking(), Notice: "no URL, path or hash in view"}
	}
	places := map[string]int{}
	for _, l := range slices.Backward(labels) {
		if _, seen := places[l.text]; !seen {
			places[l.text] = len(places)
		}
	}
	for i, l := range labels {
		labels[i].letters = lettersFor(places[l.text], len(places))
	}
	m.mode, m.labelling = choosing, labelling{labels: labels}
	return Result{}
}

// lettersFor spells one of count labels. As many as possible have one letter, and none begins another.
func lettersFor(place, count int) string {
	const n = len(labelLetters)
	singles := max(n-(max(count-n, 0)+n-2)/(n-1), 0)
	if place < singles {
		return labelLetters[place : place+1]
	}
	groups := n - singles
	size := (count - singles + groups - 1) / groups
	place -= singles
	return string(labelLetters[singles+place/size]) + lettersFor(place%size, size)
}

// findLabels returns the texts worth a label in the line that starts on a row.
func (p *page) findLabels(first int) (found []label) {
	var line strings.Builder
	var places []vt.Position // of each byte of the line
	for number, last := first, p.lastRow(first); number <= last; number++ {
		r := p.row(number)
		for col, cell := range r.cells[:r.used] {
			line.WriteString(textOf(cell))
			places = append(places, slices.Repeat([]vt.Position{{Row: number, Col: col}}, len(textOf(cell)))...)
		}
	}
	for _, at := range worthLabelling().FindAllStringIndex(line.String(), -1) {
		if text := withoutPunctuation(line.String()[at[0]:at[1]]); len(text) > 1 && strings.Trim(text, "0123456789/") != "" {
			found = append(found, label{span: span{places[at[0]], p.after(places[at[0]+len(text)-1])}, text: text})
		}
	}
	return found
}

// withoutPunctuation takes off what ends the sentence, and brackets that opened before the text.
func withoutPunctuation(text string) string {
	for text != "" {
		last := text[len(text)-1:]
		opening, closes := map[string]string{")": "(", "]": "[", "}": "{"}[last]
		unmatched := closes && strings.Count(text, last) > strings.Count(text, opening)
		if !unmatched && (!strings.ContainsAny(last, ".,:;!?") || strings.HasSuffix(text, "/..")) {
			break
		}
		text = text[:len(text)-1]
	}
	return text
}

// chooseLabel takes a letter. One that no label has ends the choice.
func (m *Model) chooseLabel(letter string) Result {
	m.labelling.typed += strings.ToLower(letter)
	i := slices.IndexFunc(m.labelling.labels, m.labelling.possible)
	switch {
	case letter == "" || i < 0:
		m.mode = moving
		return Result{Done: m.justLooking()}
	case m.labelling.labels[i].letters == m.labelling.typed:
		return Result{Done: true, Copy: m.labelling.labels[i].text}
	}
	return Result{}
}

func (c labelling) possible(l label) bool { return strings.HasPrefix(l.letters, c.typed) }

// justLooking reports whether leaving copy mode would lose the person nothing.
func (m *Model) justLooking() bool {
	return m.atBottom() && m.selection.unit == nothing && !m.options.Document
}

// drawLabels marks the texts on a row, and puts the letters yet to be typed over their starts.
func (m *Model) drawLabels(number int, dst []vt.Cell) {
	for _, l := range m.labelling.labels {
		if number < l.start.Row || number > l.end.Row || !m.labelling.possible(l) {
			continue
		}
		first := -1
		for x := range dst {
			if l.holds(vt.Position{Row: number, Col: m.view.left + x}) {
				if dst[x].Style = m.styles.labelled; first < 0 {
					first = x
				}
			}
		}
		if first >= 0 && number == max(l.start.Row, m.view.top) {
			letters := cellsOf(l.letters[len(m.labelling.typed):], m.styles.label)
			copy(dst[max(min(first, len(dst)-len(letters)), 0):], letters)
		}
	}
}
