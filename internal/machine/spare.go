package machine

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
)

const (
	spareName = "spare"
	// fullName exists while the spare is in use. It tells fish, which cannot keep quiet about a
	// write that fails, not to store the run's status.
	fullName = "full"
	// spareSize holds the script of an ordinary run several times over.
	spareSize = 32 << 10
)

// spare is a file of blank lines whose room is kept for a run's script, for when the disk is full.
// It is overwritten in place: room that was freed would go to whatever is filling the disk.
type spare struct {
	path string
	made sync.Once
	// used is set while it holds a script.
	used atomic.Bool
}

func padded(script []byte) []byte {
	return append(bytes.Clone(script), bytes.Repeat([]byte{'\n'}, spareSize-len(script))...)
}

// reserve makes the file, unless it is there.
func (s *spare) reserve() {
	s.made.Do(func() {
		if info, err := os.Stat(s.path); err != nil || info.Size() < spareSize {
			_ = os.WriteFile(s.path, padded(nil), 0o600) // Without it, only a full disk stops a run.
		}
	})
}

// publish puts a script into the file, and gives that a second name.
func (s *spare) publish(name string, script []byte) error {
	if len(script) > spareSize {
		return syscall.ENOSPC
	}
	path := s.beside(name)
	_ = os.Remove(path) // There is seldom one.
	s.used.Store(true)
	if err := s.overwrite(script); err != nil {
		return err
	}
	_ = os.Symlink(".", s.beside(fullName)) // It may be there already.
	return os.Link(s.path, path)
}

// blank removes the script, which may hold secrets, unless it is still published.
func (s *spare) blank() {
	var stat syscall.Stat_t
	if s.used.Load() && syscall.Stat(s.path, &stat) == nil && stat.Nlink == 1 {
		_ = os.Remove(s.beside(fullName))
		s.used.Store(s.overwrite(nil) != nil)
	}
}

func (s *spare) beside(name string) string { return filepath.Join(filepath.Dir(s.path), name) }

func (s *spare) overwrite(script []byte) error {
	file, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if _, err = file.WriteAt(padded(script), 0); err == nil || len(script) == 0 {
		return err
	}
	// A file system that copies on write needs the room freed first.
	if err := file.Truncate(0); err != nil {
		return err
	}
	_, err = file.WriteAt(script, 0)
	return err
}
