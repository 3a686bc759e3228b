package machine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"berth/internal/proc"
	"berth/internal/shell"
	"berth/internal/store"
)

// Local is the Machine that the server itself runs on.
type Local struct {
	dir   string
	pty   *os.File
	spare spare
}

// NewLocal reaches the shell on pty, with dir as its private folder. The folder is made when a
// file is first written, and again if it was deleted. Only Look needs the pty.
func NewLocal(dir string, pty *os.File) *Local {
	return &Local{dir: dir, pty: pty, spare: spare{path: filepath.Join(dir, spareName)}}
}

// WriteStartupFiles is for a shell that has yet to start, so none need appear all at once.
func (l *Local) WriteStartupFiles(files map[string][]byte) error {
	for name, data := range files {
		path := filepath.Join(l.dir, name)
		err := os.WriteFile(path, data, 0o600)
		if errors.Is(err, fs.ErrNotExist) {
			if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
				err = os.WriteFile(path, data, 0o600)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReserveRoom keeps room for a run's script, for when the disk is full.
func (l *Local) ReserveRoom() { l.spare.reserve() }

// WriteFile implements Machine. A run's script of ordinary size is written even on a full disk.
func (l *Local) WriteFile(name string, data []byte) error {
	err := store.WriteFileFast(filepath.Join(l.dir, name), data)
	if err == nil {
		l.spare.reserve()
	} else if name == shell.RunFile && l.spare.publish(name, data) == nil {
		return nil
	}
	return err
}

// Claim implements Machine.
func (l *Local) Claim(name string) (bool, error) {
	path := filepath.Join(l.dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return false, err
	}
	// Unlike a folder of its own, a link to one takes no room.
	if err := os.Symlink(".", path); !errors.Is(err, fs.ErrExist) {
		return err == nil, err
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir(), err
}

// ReadFile implements Machine.
func (l *Local) ReadFile(name string) ([]byte, error) {
	return os.ReadFile(filepath.Join(l.dir, name))
}

// Remove implements Machine.
func (l *Local) Remove(names ...string) error {
	var errs []error
	for _, name := range names {
		path := filepath.Join(l.dir, name)
		if err := syscall.Unlink(path); err != nil && err != syscall.ENOENT {
			errs = append(errs, &fs.PathError{Op: "remove", Path: path, Err: err})
		}
	}
	// The shell may still be reading a script that is removed alone. Any other file goes after its run.
	if !slices.Equal(names, []string{shell.RunFile}) {
		l.spare.blank()
	}
	return errors.Join(errs...)
}

// Look implements Machine. Processes is empty once the shell has exited.
func (l *Local) Look(pid int) (Look, error) {
	tty, err := proc.Inspect(l.pty)
	if err != nil {
		return Look{}, err
	}
	look := Look{Foreground: tty.Foreground, Canonical: tty.Canonical, Echo: tty.Echo, Unread: tty.Unread, Paused: tty.Paused}
	tree, err := proc.Tree(pid)
	if err != nil && syscall.Kill(pid, 0) != syscall.ESRCH {
		return Look{}, err
	}
	for _, p := range tree {
		look.Processes = append(look.Processes, Process{PID: p.PID, Parent: p.Parent, Group: p.Group, State: p.State, Name: p.Name, Input: tty.Awaits(p)})
	}
	return look, nil
}

// Signal implements Machine. It refuses the pids that mean this process's group, or everybody.
func (l *Local) Signal(pid int, sig syscall.Signal) error {
	if pid >= -1 && pid <= 1 {
		return os.NewSyscallError("kill", syscall.ESRCH)
	}
	return os.NewSyscallError("kill", syscall.Kill(pid, sig))
}

// Close implements Machine. The pty stays open.
func (l *Local) Close() error { return os.RemoveAll(l.dir) }
