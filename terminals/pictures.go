package terminals

import (
	"bytes"
	"time"

	"berth/internal/envvar"
	"berth/internal/picture"
	"berth/internal/picture/kitty"
	"berth/internal/vt"
	"berth/terminals/internal/locked"
)

// pictures is what a manager's terminals share for showing pictures.
type pictures struct {
	store *picture.Store
	// cell has the size of the cells that a terminal was last shown with, which new ones start with.
	cell locked.Value[vt.Outer]
}

// Pictures returns the store that the tiles of every terminal's screen refer to.
func (m *Manager) Pictures() *picture.Store { return m.pictures.store }

// SetOuter gives the answers to a program's colour and size queries, and the pty its size in pixels.
func (t *Terminal) SetOuter(outer vt.Outer) {
	t.manager.pictures.cell.Set(vt.Outer{CellWidth: outer.CellWidth, CellHeight: outer.CellHeight})
	before := t.screen.Cell()
	if t.screen.SetOuter(outer); t.screen.Cell() != before {
		t.process.SetCell(t.screen.Cell)
	}
}

// pictureFiles is nil on another machine, whose programs must not have this one's files read.
func (t *Terminal) pictureFiles() *kitty.Files {
	if t.isFar() {
		return nil
	}
	return &kitty.Files{TempDir: envvar.Get(t.spec.Vars, "TMPDIR")}
}

// awaitPictureReader gives a program that has sent a command of kitty's protocol a moment to turn
// off the tty's echo. kitty's own icat does that only after asking, and flushes the input as it
// does, so it relies on the reply being slow. Only this terminal's output waits meanwhile.
func (t *Terminal) awaitPictureReader(replies []byte) {
	if !bytes.Contains(replies, []byte("\x1b_G")) {
		return
	}
	for deadline := time.Now().Add(replyPatience); time.Now().Before(deadline) && !t.process.Shell().TakesReplies(); {
		time.Sleep(time.Millisecond)
	}
}
