package daemon

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// RemoveStateIfEmpty ends the keeper and removes the state folder, unless that holds something of a
// person's, such as a run, a job or a pin, or the record of a crash. Only Release may follow.
func (o *Ownership) RemoveStateIfEmpty() {
	if !holdsOnlyBookkeeping(o.Paths) {
		return
	}
	if o.keeper != nil {
		o.keeper.Quit()
		o.keeper = nil
	}
	// The lock goes with the folder, so the next server may start at once, and must find no half of it.
	aside := filepath.Join(filepath.Dir(o.Paths.State), ".tmp-"+filepath.Base(o.Paths.State))
	if os.Rename(o.Paths.State, aside) == nil {
		_ = os.RemoveAll(aside) // what is left harms nothing
	}
}

func holdsOnlyBookkeeping(paths Paths) bool {
	bookkeeping := []string{"bin/tmux", "format.json", "lock", "server.log", "server.log.1", "tabs.json"}
	return fs.WalkDir(os.DirFS(paths.State), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains(bookkeeping, name) || strings.HasSuffix(name, "-ids.json") && filepath.Dir(name) == "." {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Size() > 0 {
			return fs.ErrExist
		}
		return nil
	}) == nil
}
