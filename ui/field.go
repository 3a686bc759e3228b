package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/columns"
	"berth/internal/input"
	"berth/internal/plain"
	"berth/internal/vt"
)

// longestField is PATH_MAX: no name or query is longer, and a stray paste is cut there.
const longestField = 4096

// field is a line being edited, with readline's keys. Bubbles' textinput would do, but it
// imports a package that searches PATH in its init, which every berth command would pay for.
type field struct {
	// The cursor is between the two.
	before, after string
}

func (f *field) value() string { return f.before + f.after }
func (f *field) set(s string)  { f.before, f.after = s, "" }

// update edits the line and reports whether its value changed.
func (f *field) update(msg tea.Msg) bool {
	old := f.value()
	switch msg := msg.(type) {
	case input.Paste:
		f.insert(msg.Text)
	case input.Key:
		f.key(msg)
	}
	return f.value() != old
}

func (f *field) insert(s string) {
	s = plain.Spaced(strings.TrimRight(s, "\r\n"))
	if room := max(longestField-len(f.before)-len(f.after), 0); len(s) > room {
		s = strings.ToValidUTF8(s[:room], "")
	}
	f.before += s
}

func (f *field) key(k input.Key) {
	line, at := f.value(), len(f.before)
	moveTo := func(to int) { f.before, f.after = line[:to], line[to:] }
	switch keyOf(k).String() {
	case "left", "ctrl+b":
		moveTo(columns.LastStart(f.before))
	case "right", "ctrl+f":
		moveTo(at + columns.FirstEnd(f.after))
	case "alt+b", "ctrl+left", "alt+left":
		moveTo(lastWord(f.before))
	case "alt+f", "ctrl+right", "alt+right":
		moveTo(len(line) - len(strings.TrimLeftFunc(strings.TrimLeftFunc(f.after, separates), joins)))
	case "home", "ctrl+a":
		moveTo(0)
	case "end", "ctrl+e":
		moveTo(len(line))
	case "backspace", "ctrl+h", "shift+backspace":
		f.before = f.before[:columns.LastStart(f.before)]
	case "delete", "ctrl+d":
		f.after = f.after[columns.FirstEnd(f.after):]
	case "ctrl+w", "alt+backspace":
		f.before = f.before[:lastWord(f.before)]
	case "ctrl+u":
		f.before = ""
	case "ctrl+k":
		f.after = ""
	default:
		f.insert(k.Text)
	}
}

func separates(r rune) bool { return r == ' ' || r == '/' }
func joins(r rune) bool     { return !separates(r) }

func lastWord(s string) int {
	return len(strings.TrimRightFunc(strings.TrimRightFunc(s, separates), joins))
}

// view returns the line as it fits the first row of an area, and the cursor.
func (f *field) view(at rect, placeholder string) (line, *vt.Cursor) {
	before := join(text(accent, "› "), text(normal, keepEnd(f.before, max(at.W-3, 1))))
	after := text(normal, f.after)
	if f.value() == "" {
		after = text(muted, placeholder)
	}
	return join(before, after).fit(at.W), &vt.Cursor{X: at.X + before.width(), Y: at.Y, Visible: true}
}
