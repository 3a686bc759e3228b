package project

import (
	"cmp"
	"path/filepath"

	"berth/internal/gitbranch"
	"berth/internal/plain"
)

// Names returns what a project's session can be called, the best first: the name that its file
// gives or else its folder's, that with its branch if it is one of a repository's added work trees,
// and then its folder's with more and more of the folders above.
func Names(root, given string) []string {
	name := filepath.Base(root)
	names := []string{plain.Printable(cmp.Or(given, name))}
	if tree := gitbranch.Find(root); tree.Linked && tree.Branch != "" && (tree.Branch != name || given != "") {
		withBranch := names[0] + "@" + plain.Printable(tree.Branch)
		if given != "" {
			names = nil // every work tree has the same file, and its name is for the main one
		}
		names = append(names, withBranch)
	}
	for at := filepath.Dir(root); at != filepath.Dir(at); at = filepath.Dir(at) {
		name = filepath.Base(at) + "/" + name
		names = append(names, plain.Printable(name))
	}
	return names
}
