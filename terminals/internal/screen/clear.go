package screen

import (
	"strconv"
	"strings"

	"berth/internal/vt"
)

// StartAfresh gives a new process a blank screen. What the old one left goes into the history.
func (s *Screen) StartAfresh() {
	s.Change(func(e vt.Emulator) {
		e.ResetModes()
		cursor := e.Cursor()
		used := cursor.Y + min(cursor.X, 1)
		e.Write([]byte("\x1b[J\x1b[" + strconv.Itoa(e.Size().Rows) + "H" + strings.Repeat("\n", used) + "\x1b[H\x1b]2;\a"))
	})
	s.Repaint()
}

// ClearHistory drops the rows that have scrolled off.
func (s *Screen) ClearHistory() {
	s.Change(func(e vt.Emulator) {
		limits := s.Options()
		e.SetScrollback(0, 0)
		e.SetScrollback(limits.Scrollback, limits.ScrollbackBytes)
	})
}
