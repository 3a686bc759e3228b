package terminals

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"berth/internal/screenfile"
	"berth/internal/store"
	"berth/internal/vt"
)

// A screenLoad is on file while a saved screen is being loaded, and so names the one that a server died of.
type screenLoad struct {
	Terminal ID  `json:"terminal"`
	Tries    int `json:"deaths"`
}

// crashesBeforeScreenIsSetAside is more than one, since a server may be killed at any moment.
const crashesBeforeScreenIsSetAside = 2

var errCrashing = errors.New("the server kept crashing")

func (m *Manager) screenLoadPath() string { return filepath.Join(m.privateDir, "loading.json") }

// screen gives a terminal the screen that was handed over or saved, unless that cannot be trusted.
func (r *recovery) screen(t *Terminal) {
	var err error
	if r.exact(t) {
		t.takeOver(r.handover.Terminals[t.id])
	}
	if handed, ok := r.handover.Terminals[t.id]; ok {
		err = t.screen.Restore(func(o vt.Options) (vt.Emulator, error) { return vt.Restore(o, handed.Screen, handed.pictures...) })
	} else {
		err = r.loadScreen(t)
	}
	t.recoverStatus(r.handover.Terminals[t.id].Status)
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
	case errors.Is(err, vt.ErrDamaged), errors.Is(err, errCrashing):
		r.notice("the scrollback of terminal %s is lost: %v", t.id, store.SetAside(r.screenPath(t.id), err))
	case errors.Is(err, store.ErrDamaged):
		r.notice("terminal %s has lost a part of its screen: %v", t.id, err)
	default:
		r.notice("the scrollback of terminal %s could not be restored: %v", t.id, err)
	}
}

func (r *recovery) loadScreen(t *Terminal) error {
	path, next := r.screenPath(t.id), screenLoad{Terminal: t.id, Tries: 1}
	if _, err := os.Stat(path); err != nil {
		return err
	}
	if r.loading.Terminal == t.id {
		next.Tries += r.loading.Tries
	}
	// Crashes that no one screen explains cost them all.
	if next.Tries > crashesBeforeScreenIsSetAside || r.options.DropScreens && r.loading.Terminal == 0 {
		return errCrashing
	}
	_ = store.SaveFast(r.screenLoadPath(), formatVersion, next) // without it, a crash is unexplained
	return t.screen.Restore(func(o vt.Options) (vt.Emulator, error) { return screenfile.Load(path, o) })
}
