package ui

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/command"
	"berth/internal/input"
	"berth/internal/vt"
	"berth/terminals"
)

const (
	bracketsOn  = "\x1b[?2004h"
	bracketsOff = "\x1b[?2004l"
)

// listener is a terminal whose program writes down every byte that it reads.
type listener struct {
	*terminals.Terminal
	path string
}

func listenIn(t *testing.T, terminal *terminals.Terminal) listener {
	t.Helper()
	l := listener{terminal, filepath.Join(terminal.Spec().Dir, terminal.ID().String()+".read")}
	terminal.Input([]byte("stty raw -echo; echo listen''ing; cat >" + filepath.Base(l.path) + "\r"))
	// Once that word is on the screen, so is any change of mode by the shell's line editor.
	require.Eventually(t, func() bool {
		return strings.Contains(string(command.ScrollbackOf(terminal).Capture(vt.CaptureOptions{Join: true})), "listening")
	}, patience, glance)
	return l
}

// prints has the screen take output as if the program had written it.
func (l listener) prints(output string) {
	l.View(func(screen vt.Emulator) { screen.Write([]byte(output)) })
}

// read returns all that has been typed into the terminal.
func (l listener) read(t *testing.T) (typed string) {
	t.Helper()
	const end = "<end>"
	l.Input([]byte(end))
	require.Eventually(t, func() (ended bool) {
		data, _ := os.ReadFile(l.path)
		typed, ended = strings.CutSuffix(string(data), end)
		return ended
	}, patience, glance)
	return typed
}

// deliver hands over an event as the server does.
func (r rig) deliver(event input.Event) {
	if !r.Forward(event) {
		r.Update(event)
	}
}

func TestAPasteInPiecesEndsAsItBegan(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, vt.Size{Cols: 80, Rows: 24})
	l := listenIn(t, r.view.Focus.Terminal)
	for _, modes := range [][2]string{{bracketsOn, bracketsOff}, {bracketsOff, bracketsOn}} {
		l.prints(modes[0])
		r.deliver(input.Paste{Text: "one\r", First: true})
		l.prints(modes[1])
		r.deliver(input.Paste{Text: "two\r", Last: true})
	}
	assert.Equal(t, "\x1b[200~one\rtwo\r\x1b[201~"+"one\rtwo\r", l.read(t))
}

func TestAPasteStaysInItsPaneWhenTheFocusMoves(t *testing.T) {
	t.Parallel()
	r := newRig(t, 2, vt.Size{Cols: 80, Rows: 24})
	panes := r.opts.Workspace.Panes()
	shown, pasted := listenIn(t, panes[0].Terminal), listenIn(t, panes[1].Terminal)
	pasted.prints(bracketsOn)
	r.deliver(input.Paste{Text: "one\r", First: true})
	require.NoError(t, r.opts.Workspace.Focus(nil, shown.ID()))
	r.deliver(input.Paste{Text: "two\r"})
	r.deliver(input.Paste{Text: "three\r", Last: true})
	r.deliver(input.Paste{Text: "next", First: true, Last: true})
	assert.Equal(t, "\x1b[200~one\rtwo\rthree\r\x1b[201~", pasted.read(t))
	assert.Equal(t, "next", shown.read(t))
}

func TestTheRestOfAPasteIntoAnOverlayReachesNoProgram(t *testing.T) {
	t.Parallel()
	r := newRig(t, 1, vt.Size{Cols: 80, Rows: 24})
	l := listenIn(t, r.view.Focus.Terminal)
	r.deliver(input.Paste{Text: "earlier", First: true, Last: true})
	r.press("ctrl+b", ":")
	r.deliver(input.Paste{Text: "one ", First: true})
	r.deliver(input.Paste{Text: "two"})
	assert.Contains(t, r.text(), "one two")
	r.setMode(nil)
	r.deliver(input.Paste{Text: "three\r", Last: true})
	assert.Equal(t, "earlier", l.read(t))
}
