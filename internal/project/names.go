package project

import (
	"path/filepath"

	"berth/internal/plain"
)

// Names returns what a project's session can be called, the best first: its folder's name, and
// then that with more and more of the folders above.
func Names(root string) []string {
	name := filepath.Base(root)
	names := []string{plain.Printable(name)}
	for at := filepath.Dir(root); at != filepath.Dir(at); at = filepath.Dir(at) {
		name = filepath.Base(at) + "/" + name
		names = append(names, plain.Printable(name))
	}
	return names
}
