package project

import (
	"path/filepath"

	"berth/internal/gitbranch"
	"berth/internal/plain"
)

// Names returns what a project's session can be called, the best first: its folder's name, that
// with its branch if it is one of a repository's added work trees, and then with more and more of
// the folders above.
func Names(root string) []string {
	name := filepath.Base(root)
	names := []string{plain.Printable(name)}
	if tree := gitbranch.Find(root); tree.Linked && tree.Branch != "" && tree.Branch != name {
		names = append(names, plain.Printable(name+"@"+tree.Branch))
	}
	for at := filepath.Dir(root); at != filepath.Dir(at); at = filepath.Dir(at) {
		name = filepath.Base(at) + "/" + name
		names = append(names, plain.Printable(name))
	}
	return names
}
