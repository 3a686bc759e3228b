package environ

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"
)

// asStored gives a canonical path in the letter case that the file system has for it. Those of
// macOS and Windows take any, and a folder must have one key however it was typed.
func asStored(canonical string) string {
	return "/" + storedIn(os.DirFS("/"), strings.TrimPrefix(canonical, "/"))
}

func storedIn(root fs.FS, typed string) (stored string) {
	for name := range strings.SplitSeq(typed, "/") {
		// Only a folder that also answers to another spelling has to be listed.
		if other := strings.Map(swapCase, name); other != name {
			if _, err := fs.Stat(root, path.Join(stored, other)); err == nil {
				entries, _ := fs.ReadDir(root, path.Clean(stored))
				name = spellingAmong(entries, name)
			}
		}
		stored = path.Join(stored, name)
	}
	return stored
}

func spellingAmong(entries []fs.DirEntry, name string) string {
	if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name }) {
		return name
	}
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), name) {
			return entry.Name()
		}
	}
	return name
}

func swapCase(r rune) rune {
	if unicode.IsUpper(r) {
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}
