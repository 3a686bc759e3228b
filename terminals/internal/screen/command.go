package screen

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"berth/internal/plain"
	"berth/internal/shell"
	"berth/internal/vt"
)

// What is shown of a command that is longer than anyone would type.
const (
	maxShownLines = 8
	maxShownBytes = 1000
)

// SentinelEcho is how a tty shows the keys with which berth marks the end of a half-typed line.
const SentinelEcho = "^^^_"

// ShowCommand puts a command where the shell has echoed berth's fixed line, after the leftover of a
// reprint. It finds the line by its text, which works whatever the prompt, its width and its colours.
func (s *Screen) ShowCommand(command, fixed, leftover string) {
	s.Change(func(e vt.Emulator) {
		cursor := e.Cursor()
		var b bytes.Buffer
		if first, lastRow, found := find(e, leftover, fixed, cursor.Y); found {
			// What the user's own hooks printed under the line stays.
			text := e.Freeze(false)
			fmt.Fprintf(&b, "\x1b[%d;%dH\x1b[m\x1b[J%s\r\n", first.Y+1, first.X+1, Shown(command))
			for y := lastRow + 1; y < cursor.Y; y++ {
				b.WriteString(text.RowText(text.Top()+y) + "\r\n")
			}
		}
		if title := e.Title(); strings.Contains(title, shell.RunVariable) || strings.Contains(title, "builtin source") {
			line, _, _ := strings.Cut(Shown(command), "\r")
			b.WriteString("\x1b]2;" + line + "\a")
		}
		e.Write(b.Bytes())
	})
}

// Shown returns as much of a command as a screen should show.
func Shown(command string) string {
	cut := len(command) > maxShownBytes
	lines := strings.Split(strings.TrimRight(command[:min(len(command), maxShownBytes)], "\n"), "\n")
	if len(lines) > maxShownLines {
		lines, cut = lines[:maxShownLines], true
	}
	for i, line := range lines {
		lines[i] = plain.Printable(strings.ReplaceAll(line, "\t", " "))
	}
	if cut {
		return strings.Join(lines, "\r\n") + " ..."
	}
	return strings.Join(lines, "\r\n")
}

// find looks upwards from a row for the last place that shows line, with leftover before it if
// that is there too. It ignores blanks, so wrapping does not matter.
func find(e vt.Emulator, leftover, line string, bottom int) (first vt.Cursor, lastRow int, found bool) {
	var text string
	var places []vt.Cursor // of each byte of text
	cells := make([]vt.Cell, e.Size().Cols)
	for y := bottom; y >= 0; y-- {
		e.ReadRow(y, cells)
		var row strings.Builder
		var rowPlaces []vt.Cursor
		for x, cell := range cells {
			shows := withoutBlanks(cell.Text)
			row.WriteString(shows)
			for range len(shows) {
				rowPlaces = append(rowPlaces, vt.Cursor{X: x, Y: y})
			}
		}
		text, places = row.String()+text, slices.Concat(rowPlaces, places)
		// What was typed ahead of the prompt is not on the prompt's row, but the end of the leftover is.
		for n, whole := range []string{leftover + line, leftover[max(strings.LastIndex(leftover, SentinelEcho), 0):] + line, line} {
			needle := withoutBlanks(whole)
			if longer := withoutBlanks(shell.FixedLinePrefix) + needle; strings.Contains(text, longer) {
				needle = longer
			}
			if i := strings.LastIndex(text, needle); i >= 0 && (n == 0 || y == 0) {
				first = places[i]
				first.X = max(0, first.X-(len(whole)-len(strings.TrimLeft(whole, " "))))
				return first, places[i+len(needle)-1].Y, true
			}
		}
	}
	return first, 0, false
}

// DropBlankRow moves the cursor up if it is at the start of a row, under an empty one.
func (s *Screen) DropBlankRow() {
	s.Change(func(e vt.Emulator) {
		if cursor, text := e.Cursor(), e.Freeze(false); cursor.X == 0 && cursor.Y > 0 && text.RowText(text.Top()+cursor.Y-1) == "" {
			e.Write([]byte("\x1b[A"))
		}
	})
}

func withoutBlanks(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) {
			return -1
		}
		return r
	}, s)
}

// Remark writes a line of berth's own under what a dead shell left.
func (s *Screen) Remark(note string) {
	s.Change(func(e vt.Emulator) {
		s.remark = note
		if e.ResetModes(); e.Cursor().X > 0 {
			e.Write([]byte("\r\n"))
		}
		e.Write([]byte("\x1b[J\x1b[2m" + note + "\x1b[m\r\n"))
	})
	s.Repaint()
}

// QuoteLastLine returns a colon and the last line, which usually says why a shell failed, or nothing.
func (s *Screen) QuoteLastLine() string {
	lines := strings.Split(strings.TrimSpace(string(s.Text())), "\n")
	// A shell that a start-up file ends says "exit" first.
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" || line == "exit" })
	remark := Read(s, func(vt.Emulator) string { return strings.TrimSpace(s.remark) })
	if len(lines) == 0 || strings.HasSuffix(remark, lines[len(lines)-1]) {
		return ""
	}
	return ": " + plain.Printable(lines[len(lines)-1])
}
