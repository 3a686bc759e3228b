// Package project owns what a project is: the folder that a directory belongs to, the name of
// its session, and its berth.toml or Procfile.
package project

import (
	"os"
	"path/filepath"
)

// FileName is the name of the file that describes a project.
const FileName = "berth.toml"

// Find returns the nearest folder, from a canonical directory upwards, that has a berth.toml or is
// a git work tree. The home folder is never one. It returns "" if there is none.
func Find(dir, home string) string {
	home = Resolved(home)
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		for _, sign := range []string{FileName, ".git"} {
			if _, err := os.Lstat(filepath.Join(at, sign)); err == nil && at != home {
				return at
			}
		}
	}
	return ""
}

// ServicesRoot returns the folder whose services a directory has: its project's root or, if that has
// no berth.toml, the nearest folder on the way there with a Procfile. It returns "" if there is neither.
func ServicesRoot(dir, home string) string {
	root := Find(dir, home)
	if _, err := os.Lstat(filepath.Join(root, FileName)); err == nil && root != "" {
		return root
	}
	home = Resolved(home)
	for at := dir; at != root && at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if Procfile(at) != "" {
			return at
		}
	}
	return root
}

// Resolved returns a path without its links, or as it is if it does not exist.
func Resolved(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
