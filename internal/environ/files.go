package environ

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"berth/internal/textfile"
)

// stamp tells one version of a file from another. It is zero for a missing file.
type stamp struct {
	inode             uint64
	size              int64
	modified, changed unix.Timespec
}

func stampOf(path string) stamp {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return stamp{}
	}
	return stamp{st.Ino, st.Size, st.Mtim, st.Ctim}
}

func exists(path string) bool { return unix.Access(path, unix.F_OK) == nil }

func isDir(path string) bool {
	var st unix.Stat_t
	return unix.Stat(path, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR
}

func isProgram(path string) bool { return unix.Access(path, unix.X_OK) == nil && !isDir(path) }

// within reports whether path is dir or lies below it. Both are clean.
func within(path, dir string) bool {
	rest, ok := strings.CutPrefix(path, dir)
	return ok && (rest == "" || rest[0] == '/' || dir == "/")
}

// canonical resolves symbolic links as far as it can.
func canonical(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}

// list gives the sorted names in a folder, and none if it cannot be read.
func list(dir string) []string {
	if !isDir(dir) {
		return nil
	}
	entries, _ := os.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// filesIn gives the sorted paths in a folder that end so.
func filesIn(dir, suffix string) []string {
	var files []string
	for _, name := range list(dir) {
		if strings.HasSuffix(name, suffix) {
			files = append(files, dir+"/"+name)
		}
	}
	return files
}

// cause strips the operation and path from a file error, for messages that name the path themselves.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

// readLines gives a file's lines, trimmed, without empty ones and comments, and none if it cannot
// be read.
func readLines(path string) []string {
	text, _ := textfile.Read(path)
	var lines []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// lineAt gives the number of the line that holds the byte at offset.
func lineAt(text string, offset int) int { return 1 + strings.Count(text[:max(offset, 0)], "\n") }
