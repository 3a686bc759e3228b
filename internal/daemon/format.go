package daemon

import (
	"errors"
	"io/fs"
	"path/filepath"

	"berth/internal/store"
)

// formatFile holds the version of the state folder's layout as a whole, and nothing else.
const formatFile, formatVersion = "format.json", 2

func (p Paths) formatPath() string { return filepath.Join(p.State, formatFile) }

// CheckFormat returns a store.ErrNewer if the state folder is a later release's. It changes nothing.
func (p Paths) CheckFormat() error { return store.CheckVersion(p.formatPath(), formatVersion) }

// ClaimFormat is CheckFormat, but sets a damaged mark aside, and reports that as a store.ErrDamaged.
func (p Paths) ClaimFormat() error {
	_, err := store.Load[struct{}](p.formatPath(), formatVersion)
	return err
}

// markFormat marks the state folder as this release's, so that earlier ones refuse it.
func (p Paths) markFormat() {
	// A full disk costs only saving. A new folder has nothing to guard yet, so its first prompt waits for no sync.
	switch _, err := store.Load[struct{}](p.formatPath(), formatVersion-1); {
	case err == nil:
		_ = store.Save(p.formatPath(), formatVersion, struct{}{})
	case errors.Is(err, fs.ErrNotExist):
		_ = store.SaveFast(p.formatPath(), formatVersion, struct{}{})
	}
}
