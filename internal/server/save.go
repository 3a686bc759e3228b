package server

import (
	"errors"
	"io/fs"
	"log/slog"
	"sync"
	"time"

	"berth/internal/memory"
	"berth/internal/store"
	"berth/internal/workspace"
	"berth/terminals"
)

const (
	tabsFile, tabsVersion = "tabs.json", 1
	tabIDsFile            = "tab-ids.json"
	sessionIDsFile        = "session-ids.json"
	// saveSpacing is the least time between two saves.
	saveSpacing = 25 * time.Millisecond
	// syncAfter is how long a saved change may wait before it is safe from a power cut.
	syncAfter = time.Second
)

// fileState says how far the tabs' file is from being safe. A later one includes the earlier.
type fileState uint8

const (
	synced fileState = iota
	// unsynced might not survive a power cut, or could not be written.
	unsynced
	// outdated lacks a change.
	outdated
)

// saver keeps the tabs' file up to date. It does nothing while they do not change.
type saver struct {
	path      string
	log       *slog.Logger
	workspace *workspace.Workspace

	// writing is held for a whole save, and is taken before mu.
	writing sync.Mutex
	failing bool

	mu      sync.Mutex
	active  bool
	file    fileState
	savedAt time.Time
	// heldUntil is the time before which nothing is written.
	heldUntil time.Time
	timer     *time.Timer
}

// newSaver must hear of a terminal's end before the workspace does.
func newSaver(path string, manager *terminals.Manager, log *slog.Logger) *saver {
	s := &saver{path: path, log: log}
	s.timer = time.AfterFunc(time.Hour, s.save)
	s.timer.Stop()
	manager.Observe(func(event terminals.Event) {
		if event.Kind == terminals.Closed {
			memory.ScheduleTrim()
		}
		if event.Kind == terminals.Closing && event.Killed {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.heldUntil = event.KeptUntil // a machine that shuts down kills the shells and the server in any order
		}
	})
	return s
}

// restore arranges the workspace as the file says, or as well as can be if it returns an error.
func (s *saver) restore(w *workspace.Workspace) error {
	snapshot, err := store.Load[workspace.Snapshot](s.path, tabsVersion)
	s.workspace = w
	w.Restore(snapshot)
	w.OnChange(s.changed)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (s *saver) changed() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file = outdated
	s.schedule()
}

// schedule is called with mu held.
func (s *saver) schedule() {
	wait := saveSpacing
	switch {
	case !s.active || s.file == synced:
		return
	case s.file == unsynced:
		wait = syncAfter
	}
	s.timer.Reset(max(time.Until(s.savedAt.Add(wait)), time.Until(s.heldUntil)))
}

// save writes a change at once, and again with a sync when no other has followed.
func (s *saver) save() {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mu.Lock()
	if !s.active {
		s.mu.Unlock()
		return
	}
	sync := s.file != outdated
	s.file = synced // unless it changes meanwhile
	s.mu.Unlock()

	reached := synced
	if snapshot := s.workspace.Snapshot(); s.held() {
		reached = outdated
	} else if s.write(snapshot, sync) != nil || !sync {
		reached = unsynced
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.file, s.savedAt = max(s.file, reached), time.Now()
	s.schedule()
}

func (s *saver) held() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return time.Now().Before(s.heldUntil)
}

// write is called with writing held. It tells the person when saving begins to fail.
func (s *saver) write(snapshot workspace.Snapshot, sync bool) error {
	save := store.SaveFast[workspace.Snapshot]
	if sync {
		save = store.Save[workspace.Snapshot]
	}
	err := save(s.path, tabsVersion, snapshot)
	if err != nil && !s.failing {
		s.log.Error("cannot save the tabs", "error", err)
		s.workspace.Notice("The tabs are not being saved: " + err.Error())
	}
	s.failing = err != nil
	return err
}

func (s *saver) resume() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active = true
	s.schedule()
}

// halt ends the saving until resume. It is called with writing held.
func (s *saver) halt() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.active = false
	s.timer.Stop()
}

// pause saves the tabs as they are, for a successor.
func (s *saver) pause() error {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.halt()
	return s.write(s.workspace.Snapshot(), true)
}

// finish saves for the last time: with keep the tabs, without it only what is not about them.
// A failure is logged, and is no reason to stay.
func (s *saver) finish(keep bool) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.halt()
	switch snapshot := s.workspace.Snapshot(); {
	case !keep:
		_ = s.write(workspace.Snapshot{Recent: snapshot.Recent, Chrome: snapshot.Chrome}, false)
	case !s.held():
		_ = s.write(snapshot, true)
	}
}
