package terminals

import (
	"strings"
	"time"
	"unicode/utf8"

	"berth/internal/machine"
	"berth/internal/proc"
	"berth/internal/vt"
)

// pauseBeforeQuestion is the silence after which a less certain sign counts as a question. It is
// longer than the second at which most programs report their progress.
const pauseBeforeQuestion = 1200 * time.Millisecond

// A cursorPlace is where a command has left the cursor.
type cursorPlace struct {
	// before is the text on its left, without the blanks around it.
	before     string
	fullScreen bool
}

func cursorPlaceOf(e vt.Emulator) cursorPlace {
	cursor := e.Cursor()
	cells := make([]vt.Cell, cursor.X)
	e.ReadRow(cursor.Y, cells)
	var text strings.Builder
	for _, cell := range cells {
		text.WriteString(cell.Text)
	}
	return cursorPlace{before: strings.TrimSpace(text.String()), fullScreen: e.Modes().AltScreen}
}

// asksQuestion reports whether a command looks as if it waits for an answer, and how long it must
// have been silent for that. One that merely listens for a key while it works does not.
func asksQuestion(look machine.Look, at cursorPlace) (asks bool, silence time.Duration) {
	input := proc.NoInput
	for _, p := range look.Processes {
		input = max(input, p.Input)
	}
	prompted := at.before != "" || at.fullScreen
	last, _ := utf8.DecodeLastRuneInString(at.before)
	switch {
	case look.Unread > 0:
		return false, 0
	case look.Canonical && !look.Echo: // a password, of which the kernel may tell no more
		return true, 0
	case input == proc.OnlyInput && prompted:
		return true, 0
	case input == proc.OnlyInput:
		return true, pauseBeforeQuestion
	case input == proc.InputAmongOthers:
		return prompted, pauseBeforeQuestion
	case input == proc.UnknownInput:
		return prompted && (!look.Canonical || strings.ContainsRune("?:>])$#", last)), pauseBeforeQuestion
	}
	return false, 0
}
