package terminals

import (
	"cmp"
	"time"

	"berth/internal/vt"
	"berth/terminals/internal/prompt"
	"berth/terminals/internal/screen"
)

// View calls f with the screen, under its lock. f must not keep or change it. If f panics, the
// screen is reset and f is called once more.
func (t *Terminal) View(f func(vt.Emulator)) { t.screen.Use(f) }

// ClearHistory drops the scrollback, from the disk too.
func (t *Terminal) ClearHistory() {
	t.step(func() {
		t.screen.ClearHistory()
		t.saveScreen()
	})
}

// Modes returns what the terminal's program has asked of its keyboard and mouse.
func (t *Terminal) Modes() vt.Modes { return screen.Read(&t.screen, vt.Emulator.Modes) }

// Held is true for the moment in which the shell shows berth's fixed line. The screen should not
// be painted then; the watchers are called when it may be.
func (t *Terminal) Held() bool {
	a := t.queue.Get().attempt
	return a != nil && a.stage() < begun && a.progress.Get().origin == own && time.Since(a.pressedAt) < hideFor
}

// Watch says that a client is looking, until cancel is called. changed is called after each change
// of the screen, with no lock held, and must not block.
func (t *Terminal) Watch(changed func()) (cancel func()) {
	remove := t.screen.Watchers.Add(changed)
	t.startIfDormant(nil)
	return func() {
		remove()
		t.usage.Change(func(u *usage) { u.last, u.unseen = time.Now(), false })
		t.wake()
	}
}

// Resize changes the size of the screen and of the pty.
func (t *Terminal) Resize(size vt.Size) {
	if size != t.screen.Size() {
		t.screen.Change(func(e vt.Emulator) { e.Resize(size) })
		t.process.Resize(t.screen.Size)
		t.screen.Repaint()
	}
}

func (t *Terminal) screenOptions() vt.Options {
	settings := t.manager.settings()
	return vt.Options{
		Kind: settings.Emulator, Size: cmp.Or(t.spec.Size, defaultSize), Version: t.manager.options.Version,
		Scrollback: settings.Scrollback, ScrollbackBytes: settings.ScrollbackBytes,
		Outer: t.manager.pictures.cell.Get(), Pictures: t.manager.pictures.store, PictureFiles: t.pictureFiles(),
	}
}

// ResetScreen gives the terminal a blank screen in its initial modes. What it showed goes into the scrollback.
func (t *Terminal) ResetScreen() { t.step(t.screen.StartAfresh) }

// redraw makes a full-screen program or a line editor draw itself again. Many ignore a signal
// without a change of size, so the size stays wrong until there is output: on a busy machine the
// program may not look at it for a while.
func (t *Terminal) redraw() {
	const patience = time.Second
	before, giveUp := t.screen.Changes(), time.Now().Add(patience)
	t.process.Narrow(t.screen.Size)
	var restore func()
	restore = func() {
		if t.screen.Changes() == before && time.Now().Before(giveUp) {
			t.after(prompt.LookAgain, restore)
		} else {
			t.process.Resize(t.screen.Size)
		}
	}
	t.after(prompt.LookAgain, restore)
}

// endRedraw comes before the shell is given anything, so that no command starts with the wrong size.
func (t *Terminal) endRedraw() {
	if sh := t.process.Shell(); sh.Narrowed && sh.Job() == 0 {
		t.process.Resize(t.screen.Size)
	}
}
