package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"

	"berth/internal/fault"
	"berth/internal/plain"
)

// Copy copies files and folders, which may be written with *, ? and [], from one project's root to
// another. It overwrites nothing, writes nothing outside that root, and returns the patterns that matched nothing.
func Copy(from, to string, patterns []string) (missing []string, _ error) {
	target, err := os.OpenRoot(to)
	if err != nil {
		return nil, fault.New(fault.Storage, "cannot copy into the work tree: %v", err)
	}
	defer target.Close()
	source := os.DirFS(from)
	for _, pattern := range patterns {
		names := []string{path.Clean(pattern)}
		if _, err := fs.Lstat(source, names[0]); err != nil {
			names, _ = fs.Glob(source, names[0]) // what is no pattern matches nothing
		}
		if names == nil {
			missing = append(missing, pattern)
		}
		for _, name := range names {
			if err := errors.Join(target.MkdirAll(path.Dir(name), 0o777), copyTree(source, target, name)); err != nil {
				return missing, fault.New(fault.Storage, "cannot copy %s into the work tree: %v", plain.Printable(name), err)
			}
		}
	}
	return missing, nil
}

func copyTree(source fs.FS, target *os.Root, name string) error {
	info, err := fs.Lstat(source, name)
	_, absent := target.Lstat(name)
	switch {
	case err != nil:
		return err
	case path.Base(name) == ".git" && path.Dir(name) == ".":
		return nil
	case info.IsDir():
		return copyFolder(source, target, name, info.Mode().Perm())
	case absent == nil:
		return nil
	case info.Mode()&fs.ModeSymlink != 0:
		link, err := fs.ReadLink(source, name)
		if err != nil {
			return err
		}
		return target.Symlink(link, name)
	case info.Mode().IsRegular():
		return copyFile(source, target, name, info.Mode().Perm())
	}
	return nil // a socket or a FIFO belongs to a running program
}

func copyFolder(source fs.FS, target *os.Root, name string, mode fs.FileMode) error {
	if err := target.MkdirAll(name, mode|0o700); err != nil {
		return err
	}
	entries, err := fs.ReadDir(source, name)
	for _, entry := range entries {
		if err := copyTree(source, target, path.Join(name, entry.Name())); err != nil {
			return err
		}
	}
	return err
}

// copyFile leaves no part of a file behind, which the next try would take for the whole.
func copyFile(source fs.FS, target *os.Root, name string, mode fs.FileMode) error {
	in, err := source.Open(name)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := target.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = target.Remove(name)
	}
	return err
}
