package terminals

import (
	"cmp"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"berth/internal/memory"
	"berth/internal/screenfile"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals/internal/lifecycle"
	"berth/terminals/internal/screen"
)

// A saver writes a terminal's files.
type saver struct {
	// ticking is set while a timer watches a screen that has changed.
	ticking atomic.Bool

	// mu orders the writes and the removal of the files.
	mu sync.Mutex
	// written is the record as it was written last, and synced as it last reached the disk.
	written, synced savedTerminal
	// file is made at the first save of the screen.
	file *screenfile.File
	// retry is set while saving fails, and waits retryAfter, which doubles each time.
	retry      *time.Timer
	retryAfter time.Duration
}

const (
	saveTick = time.Second
	// ticksPerSave spaces the saves of a screen that never goes quiet.
	ticksPerSave  = 2
	maxRetryAfter = 30 * time.Second
)

// saveSoon is called at each change of the screen.
func (t *Terminal) saveSoon(changes uint64) {
	if t.saver.ticking.CompareAndSwap(false, true) {
		t.after(saveTick, func() { t.tick(1, changes, 0) })
	}
}

// tick saves the screen, and compacts it once it is quiet. seen and saved are its counts of changes
// at the last tick and save.
func (t *Terminal) tick(n int, seen, saved uint64) {
	changes := t.screen.CompactIfUnchanged(seen, func() { t.saver.ticking.Store(false) })
	if changes != saved && (changes == seen || n%ticksPerSave == 0) {
		saved = changes
		defer t.saveScreen()
		defer t.noteProgram()
		defer t.Refresh()
	}
	if changes == seen {
		memory.ScheduleTrim()
	} else {
		t.after(saveTick, func() { t.tick(n+1, changes, saved) })
	}
}

// save writes the terminal's record if that has changed. It does not wait for the disk.
func (t *Terminal) save() {
	s := &t.saver
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := t.describe(s.written.Cwd, s.written.Command); t.life.Phase() < lifecycle.Closing && !reflect.DeepEqual(now, s.written) {
		s.written, s.synced = now, savedTerminal{}
		t.manager.saved(store.SaveFast(t.manager.recordPath(t.id), formatVersion, now))
	}
}

// saveScreen saves the screen, and where the shell is, so that they survive a power cut. It comes
// back after a failure, so that an idle screen is saved once the disk has room.
func (t *Terminal) saveScreen() { t.saveScreenWith((*screenfile.File).Write) }

// saveLastScreen is saveScreen for a server that is shutting down.
func (t *Terminal) saveLastScreen() { t.saveScreenWith((*screenfile.File).WriteLast) }

func (t *Terminal) saveScreenWith(write func(*screenfile.File, *vt.Snapshot) error) {
	m, s, keep := t.manager, &t.saver, t.manager.settings().SaveContents
	cwd, command := t.Cwd(), ""
	if keep {
		command = t.command()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := t.describe(store.Text(cwd), store.Text(command))
	if t.life.Phase() >= lifecycle.Closing {
		return
	}
	var err error
	if s.written = now; !reflect.DeepEqual(now, s.synced) {
		if err = store.Save(m.recordPath(t.id), formatVersion, now); err == nil {
			s.synced = now
		}
	}
	if !keep {
		s.file = nil
		m.removeScreen(t.id) // there is one only just after the setting was changed
	} else {
		if s.file == nil {
			s.file = screenfile.New(m.screenPath(t.id))
		}
		err = cmp.Or(err, write(s.file, screen.Read(&t.screen, vt.Emulator.Snapshot)))
	}
	if m.saved(err); s.retry != nil {
		s.retry.Stop()
	}
	if s.retryAfter = min(max(2*s.retryAfter, saveTick), maxRetryAfter); err == nil {
		s.retryAfter = 0
	} else {
		s.retry = t.after(s.retryAfter, t.saveScreen)
	}
}
