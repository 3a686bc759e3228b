// Package gitbranch tells which git work tree a directory is in, and what that has checked out. It
// reads git's files and never runs git, whose config in a stranger's repository can run programs.
package gitbranch

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"berth/internal/textfile"
)

// shortID is how many digits git shows of a commit's id, at the least.
const shortID = 7

// WorkTree is a checkout of a repository. The zero value stands for a directory that is in none.
type WorkTree struct {
	// Root is the folder that holds .git.
	Root string
	// Repository is the same for all work trees of one repository: the root of its main work tree or,
	// if it is bare or a submodule, its own folder. Symbolic links in it are resolved.
	Repository string
	// Linked is set for a work tree that git worktree add made.
	Linked bool
	// Branch is the one checked out or being rebased. It is empty on a detached HEAD.
	Branch string
	// Commit is the short id of a detached HEAD.
	Commit string

	// headFile is replaced whenever HEAD changes.
	headFile string
}

// Head returns the branch, or else the commit.
func (t WorkTree) Head() string { return cmp.Or(t.Branch, t.Commit) }

// Find returns the nearest work tree at or above an absolute path.
func Find(dir string) WorkTree {
	for dir = filepath.Clean(dir); filepath.IsAbs(dir); dir = filepath.Dir(dir) {
		if tree := At(dir); tree.Root != "" || dir == "/" {
			return tree
		}
	}
	return WorkTree{}
}

// At returns the work tree whose root is this very folder.
func At(root string) WorkTree {
	gitDir := filepath.Join(root, ".git")
	if info, err := os.Stat(gitDir); err != nil {
		return WorkTree{}
	} else if !info.IsDir() {
		target, ok := strings.CutPrefix(firstLine(gitDir), "gitdir: ")
		if !ok {
			return WorkTree{}
		}
		gitDir = resolve(root, target)
	}
	tree := WorkTree{Root: root, Repository: resolve(gitDir, "."), headFile: filepath.Join(gitDir, "HEAD")}
	head := firstLine(tree.headFile)
	if head == "" {
		return WorkTree{}
	}
	if head == reftableHead {
		tree.headFile = filepath.Join(gitDir, "reftable", "tables.list")
		head = headInReftables(tree.headFile)
	}
	tree.Branch, tree.Commit = describeHead(gitDir, head)
	if common := firstLine(filepath.Join(gitDir, "commondir")); common != "" {
		tree.Repository, tree.Linked = resolve(gitDir, common), true
	}
	if filepath.Base(tree.Repository) == ".git" {
		tree.Repository = filepath.Dir(tree.Repository)
	}
	return tree
}

// describeHead reads the text of a HEAD file.
func describeHead(gitDir, head string) (branch, commit string) {
	if ref, ok := strings.CutPrefix(head, "ref:"); ok {
		return strings.TrimPrefix(strings.TrimSpace(ref), "refs/heads/"), ""
	}
	for _, rebase := range []string{"rebase-merge", "rebase-apply"} {
		if branch, ok := strings.CutPrefix(firstLine(filepath.Join(gitDir, rebase, "head-name")), "refs/heads/"); ok {
			return branch, ""
		}
	}
	if len(head) < shortID || strings.Trim(head, "0123456789abcdef") != "" {
		return "", ""
	}
	return "", head[:shortID]
}

// firstLine is empty for a file that cannot be read.
func firstLine(path string) string {
	text, _ := textfile.Read(path)
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimSpace(line)
}

// resolve follows a path that one of git's files gives, relative to a folder, as the kernel would.
func resolve(from, path string) string {
	if !filepath.IsAbs(path) {
		path = from + "/" + path // Join would take .. back over a symbolic link
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
