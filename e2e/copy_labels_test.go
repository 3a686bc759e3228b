package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestLabelsEarlierCopiesAndTheMiddleButton(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := copyFixture(sb, "at src/app.py:12 in 80a497f\n")
	s.send(prefix + "#")
	s.shows("nothing has been copied")

	s.send(prefix + "F")
	s.shows("at src/app.py:12 in a0a497f")
	s.bar("label  esc back  a-z copy") // v and y would be letters of labels
	s.copies("s", "src/app.py:12")
	s.copies(prefix+"Fa", "80a497f")

	s.send("echo " + prefix + "#")
	s.matches(`› 80a497f.*\n.*src/app.py:12`)
	s.send("app\r")
	s.shows("echo src/app.py:12")
	s.send(" \x1b[<1;5;5M\x1b[<1;5;5m")
	assert.Equal(t, "src/app.py:12 src/app.py:12", s.ask(""))

	s.send(prefix + "#\x18")
	s.matches(`› 80a497f`)
	s.send("\x03echo " + prefix + "]")
	assert.Equal(t, "80a497f", s.ask(""))
}

func TestThePaletteBeginsWithRecentAndUsefulActions(t *testing.T) {
	t.Parallel()
	s := uiAttach(newSandbox(t), 80, 24)
	s.send(prefix + ":")
	assert.NotContains(t, s.matches(`› new tab`), "go to tab")
	s.send("redraw\r" + prefix + ":rename-tab docs\r" + prefix + ":")
	s.matches(`› rename tab.*\n.*redraw the screen.*\n.*new tab`)
	s.send("source-file ~/.tmux.conf")
	s.shows("The config applies as soon as it is saved.")
}
