package tmux

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"berth/internal/store"
)

const (
	stateFile, buffersFile = "tmux.json", "tmux-buffers.json"
	formatVersion          = 1
)

// files keeps the state and the buffers in the state folder.
type files struct {
	// dir is empty once they are closed.
	dir string
	// written is the state as its file has it.
	written []byte
}

func (f *files) load() (s *state, b *buffers, notices []string, _ error) {
	loaded, stateErr := store.Load[state](filepath.Join(f.dir, stateFile), formatVersion)
	kept, buffersErr := store.Load[buffers](filepath.Join(f.dir, buffersFile), formatVersion)
	for _, err := range []error{stateErr, buffersErr} {
		if errors.Is(err, store.ErrNewer) {
			return nil, nil, nil, err
		} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
			notices = append(notices, "what tmux commands had set was lost: "+err.Error())
		}
	}
	if s = &loaded; stateErr != nil || s.Sessions == nil || s.Windows == nil || s.Panes == nil {
		s = newState()
	}
	return s, &kept, notices, nil
}

// saveState writes the state if it has changed.
func (f *files) saveState(s *state) error {
	data, err := store.Encode(formatVersion, s)
	if err != nil || f.dir == "" || bytes.Equal(data, f.written) {
		return err
	}
	if err = store.WriteFileFast(filepath.Join(f.dir, stateFile), data); err == nil {
		f.written = data
	}
	return err
}

// saveBuffers writes the buffers or, if contents must stay off the disk, removes their file.
func (f *files) saveBuffers(b *buffers, saveContents bool) error {
	path := filepath.Join(f.dir, buffersFile)
	switch {
	case f.dir == "":
	case saveContents && len(b.List) > 0:
		return store.SaveFast(path, formatVersion, b)
	default:
		_ = os.Remove(path)
	}
	return nil
}

func (f *files) close(keep bool) {
	if !keep && f.dir != "" {
		_, _ = os.Remove(filepath.Join(f.dir, stateFile)), os.Remove(filepath.Join(f.dir, buffersFile))
	}
	f.dir = ""
}
