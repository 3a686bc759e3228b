package format

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/ncruces/go-strftime"
)

const (
	// filterOrder is the order in which filters apply, however they were written.
	filterOrder = "tbdqETs=pnw"
	// maxWidth bounds padding and repetition, as in tmux.
	maxWidth = 10000
)

// A modified is a value with filters, as in #{=10;b:cwd}.
type modified struct {
	value   part
	filters []modifier
}

func (m modified) expand(e expansion) Result {
	result := m.value.expand(e)
	for _, filter := range m.filters {
		result = filter.apply(e, result)
	}
	return result
}

func (m modifier) apply(e expansion, value Result) Result {
	switch m.name {
	case "=":
		cells, _ := strconv.Atoi(m.arg(e, 0))
		return value.trimmed(cells, e.plain(m.arg(e, 1)))
	case "p":
		cells, _ := strconv.Atoi(m.arg(e, 0))
		padding := e.plain(strings.Repeat(" ", max(min(max(cells, -cells), maxWidth)-value.Width(), 0)))
		if cells < 0 {
			return append(padding, value...)
		}
		return append(value, padding...)
	case "w":
		return e.plain(strconv.Itoa(value.Width()))
	case "E", "T":
		if m.name == "T" && e.scope.Now.IsZero() {
			e.scope.Now = time.Now()
		}
		again, _ := Parse(value.String())
		return e.all(again)
	}
	return e.plain(m.applyToText(e, value.String()))
}

func (m modifier) applyToText(e expansion, text string) string {
	switch {
	case m.name == "n":
		return strconv.Itoa(len(text))
	case m.name == "s":
		return substitute(text, m.arg(e, 0), m.arg(e, 1), m.arg(e, 2), *e.budget)
	case text == "":
		return ""
	case m.name == "t":
		return timeText(text, m.arg(e, 0), m.arg(e, 1))
	case m.name == "b":
		return path.Base(text)
	case m.name == "d":
		return path.Dir(path.Clean(text))
	case strings.ContainsAny(m.arg(e, 0), "he"):
		return strings.ReplaceAll(text, "#", "##")
	case e.forShell:
		return text
	}
	var quoted strings.Builder
	for i := range len(text) {
		if strings.IndexByte("|&;<>()$`\\\"'*?[# =%", text[i]) >= 0 {
			quoted.WriteByte('\\')
		}
		quoted.WriteByte(text[i])
	}
	return quoted.String()
}

// substitute replaces each match; \1 in the replacement is the first group.
func substitute(text, pattern, replacement, flags string, limit int) string {
	compiled, err := compile(pattern, flags)
	if err != nil || pattern == "" {
		return text
	}
	var template strings.Builder
	for i := 0; i < len(replacement); i++ {
		escaped := replacement[i] == '\\' && i+1 < len(replacement)
		if escaped {
			i++
		}
		switch c := replacement[i]; {
		case escaped && '0' <= c && c <= '9':
			template.WriteString("${" + string(c) + "}")
		case c == '$':
			template.WriteString("$$")
		default:
			template.WriteByte(c)
		}
	}
	if (len(text)+1)*(len(replacement)+1) > limit {
		return ""
	}
	return compiled.ReplaceAllString(text, template.String())
}

// timeText shows seconds since 1970: by a layout with the flag f, and briefly with p.
func timeText(seconds, flags, layout string) string {
	count, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil || count == 0 {
		return ""
	}
	then := time.Unix(count, 0)
	switch age := time.Since(then); {
	case strings.Contains(flags, "f"):
		return strftime.Format(layout, then)
	case !strings.Contains(flags, "p"):
		return then.Format(time.ANSIC)
	case age < 24*time.Hour:
		return then.Format("15:04")
	case age < 28*24*time.Hour:
		return then.Format("Mon02")
	case age < 365*24*time.Hour:
		return then.Format("02Jan")
	}
	return then.Format("Jan06")
}

// Width is the number of cells that the result's text takes.
func (r Result) Width() int {
	width := 0
	for _, piece := range r {
		if !piece.IsStyle {
			width += ansi.StringWidth(piece.Text)
		}
	}
	return width
}

// trimmed keeps that many cells from the start, or if negative from the end, and all styles.
// The marker stands for what was cut.
func (r Result) trimmed(cells int, marker Result) Result {
	excess := r.Width() - max(cells, -cells)
	if cells == 0 || excess <= 0 {
		return r
	}
	kept, room := slices.Clone(r), cells
	for i, piece := range kept {
		if piece.IsStyle {
			continue
		}
		width := ansi.StringWidth(piece.Text)
		if cells > 0 {
			kept[i].Text, room = ansi.Truncate(piece.Text, max(room, 0), ""), room-width
			continue
		}
		if kept[i].Text = ansi.TruncateLeft(piece.Text, max(excess, 0), ""); ansi.StringWidth(kept[i].Text) > max(width-excess, 0) {
			kept[i].Text = ansi.TruncateLeft(piece.Text, excess+1, "") // the cut fell inside a wide character
		}
		excess -= width
	}
	if cells < 0 {
		return append(marker, kept...)
	}
	return append(kept, marker...)
}
