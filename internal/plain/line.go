package plain

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"github.com/clipperhouse/displaywidth"
)

const (
	// maxLine is how much of a line is held back in case it is redrawn. No screen is that wide,
	// so a longer line is data, and goes out as it comes.
	maxLine = 8 << 10
	// maxPadding bounds the blanks that stand for one move of the cursor past the end of a line.
	maxPadding = 512
	tabWidth   = 8
)

// line is the row that the cursor is on.
type line struct {
	Text []byte `json:"text,omitempty"`
	// Moved is false while the cursor follows Text, so that ordinary output is never measured.
	Moved  bool `json:"moved,omitzero"`
	Column int  `json:"column,omitzero"`
	// Over was written at Column and is not yet part of Text. It is empty unless Moved.
	Over []byte `json:"over,omitempty"`
	// Depth is how many rows of the line lie above the cursor, where the line wraps.
	Depth int `json:"depth,omitzero"`
}

func (l *line) clear() { *l = line{Text: l.Text[:0], Over: l.Over[:0]} }

// column returns the cursor's column. Over must be empty.
func (l *line) column() int {
	if l.Moved {
		return l.Column
	}
	return endColumn(l.Text, 0)
}

func (l *line) moveTo(column int) {
	l.Column = min(max(column, 0), maxLine*tabWidth)
	l.Moved = l.Column > 0 || len(l.Text) > 0
}

// settle makes Over part of Text.
func (l *line) settle() {
	if len(l.Over) == 0 {
		return
	}
	end := endColumn(l.Over, l.Column)
	l.replace(l.Column, end, l.Over)
	l.Over = l.Over[:0]
	l.moveTo(end)
}

// replace puts text in the place of the columns from one up to another.
func (l *line) replace(from, to int, text []byte) {
	start, reached := seek(l.Text, 0, from)
	length, _ := seek(l.Text[start:], reached, to)
	end := start + length
	if isBlank(l.Text[end:]) {
		end = len(l.Text)
		if isBlank(text) && (start < end || len(text) == 0) {
			// Blanks written over the end of a line are there to rub it out.
			l.Text = l.Text[:start]
			return
		}
	}
	l.Text = slices.Replace(l.Text, start, end, text...)
	if reached < from {
		l.Text = slices.Insert(l.Text, start, blanks(from-reached)...)
	}
}

// seek returns how many bytes of text, which starts in column at, lie before a column, and the
// column that they reach.
func seek(text []byte, at, column int) (length, reached int) {
	for length < len(text) {
		size, width := 1, 1
		switch b := text[length]; {
		case b == '\t':
			width = tabWidth - at%tabWidth
		case b < ' ':
			width = 0
		case b >= utf8.RuneSelf:
			var r rune
			if r, size = utf8.DecodeRune(text[length:]); size > 1 {
				width = displaywidth.Rune(r)
			}
		}
		// What has no width belongs to the character before it.
		if at >= column && (width > 0 || length == 0) {
			break
		}
		length, at = length+size, at+width
	}
	return length, at
}

func endColumn(text []byte, at int) int {
	_, end := seek(text, at, at+len(text)*tabWidth)
	return end
}

func blanks(n int) []byte { return bytes.Repeat([]byte{' '}, min(n, maxPadding)) }

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, " ")) == 0 }

func (l *line) eraseFrom(column int) {
	length, _ := seek(l.Text, 0, column)
	l.Text = l.Text[:length]
}
