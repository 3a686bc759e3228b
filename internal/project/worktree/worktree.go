// Package worktree owns a repository's work trees: it has git itself add, list and remove them, and
// copies into a new one the files that git leaves out.
package worktree

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
)

// Tree is one checkout of a repository.
type Tree struct {
	// Path is canonical. Branch is empty on a detached HEAD.
	Path, Branch string
	// Main is set for the one that holds the repository.
	Main bool

	bare, locked, gone bool
}

// Repository is a git repository, seen from one of its work trees.
type Repository struct {
	// Top is the root of that work tree.
	Top string
}

// Open finds the repository of a directory.
func Open(ctx context.Context, dir string) (Repository, error) {
	top, err := git(ctx, dir, "rev-parse", "--show-toplevel")
	return Repository{project.Resolved(strings.TrimSuffix(top, "\n"))}, err
}

// List returns the work trees, the main one first.
func (r Repository) List(ctx context.Context) ([]Tree, error) {
	trees, err := r.all(ctx)
	return slices.DeleteFunc(trees, func(t Tree) bool { return t.bare }), err
}

// all also returns a bare repository.
func (r Repository) all(ctx context.Context) (trees []Tree, _ error) {
	listing, err := git(ctx, r.Top, "worktree", "list", "--porcelain")
	for block := range strings.SplitSeq(strings.TrimSpace(listing), "\n\n") {
		tree := Tree{Main: trees == nil}
		for line := range strings.SplitSeq(block, "\n") {
			switch field, value, _ := strings.Cut(line, " "); field {
			case "worktree":
				tree.Path = project.Resolved(value)
			case "branch":
				tree.Branch = strings.TrimPrefix(value, "refs/heads/")
			case "bare":
				tree.bare = true
			case "locked":
				tree.locked = true
			case "prunable":
				tree.gone = true
			}
		}
		trees = append(trees, tree)
	}
	return trees, err
}

// Request says which work tree to add.
type Request struct {
	Branch string
	// Path is absolute, or empty for a folder beside the main work tree.
	Path string
	// From is where a new branch starts; by default at HEAD, or at a remote's branch of its name.
	From string
}

// Add returns the branch's work tree, and makes that and the branch if need be. One that it makes
// needs setting up until MarkSetUp.
func (r Repository) Add(ctx context.Context, q Request) (Tree, error) {
	if _, err := git(ctx, r.Top, "check-ref-format", "refs/heads/"+q.Branch); err != nil || strings.HasPrefix(q.Branch, "-") {
		return Tree{}, fault.New(fault.Usage, "%q cannot be the name of a branch", q.Branch)
	}
	trees, err := r.all(ctx)
	if err != nil {
		return Tree{}, err
	}
	local, remote := r.refs(ctx, "refs/heads/"+q.Branch), r.refs(ctx, "refs/remotes/*/"+q.Branch)
	exists := slices.Contains(local, "refs/heads/"+q.Branch)
	if exists && q.From != "" {
		return Tree{}, fault.New(fault.Git, "the branch %s exists already", plain.Printable(q.Branch)).WithHint("Leave out --from to use it as it is.")
	}
	if i := slices.IndexFunc(trees, func(t Tree) bool { return t.Branch == q.Branch }); i >= 0 {
		switch old := trees[i]; {
		case old.gone:
			if _, err := git(ctx, r.Top, "worktree", "remove", "--", old.Path); err != nil {
				return Tree{}, err
			}
		case q.Path != "" && project.Resolved(q.Path) != old.Path:
			return Tree{}, fault.New(fault.Git, "%s is checked out in %s already", plain.Printable(q.Branch), plain.Printable(old.Path)).
				WithHint("Leave out --path to use that.")
		default:
			return old, nil
		}
	}
	if q.Path == "" {
		q.Path = sibling(trees[0].Path, q.Branch)
	}
	args := []string{"-b", q.Branch, "--", q.Path}
	switch {
	case q.From != "":
		args = append(args, q.From)
	case exists || len(remote) > 0: // git makes the branch that tracks the remote's
		args = []string{"--", q.Path, q.Branch}
	}
	if _, err := git(ctx, r.Top, append([]string{"worktree", "add", "--quiet"}, args...)...); err != nil {
		return Tree{}, err
	}
	tree := Tree{Path: project.Resolved(q.Path), Branch: q.Branch}
	return tree, os.WriteFile(tree.marker(ctx), nil, 0o600)
}

// Branches returns the names of the local branches and of the remotes', or none if git fails.
func (r Repository) Branches(ctx context.Context) (names []string) {
	for _, ref := range slices.Concat(r.refs(ctx, "refs/heads"), r.refs(ctx, "refs/remotes")) {
		name, local := strings.CutPrefix(ref, "refs/heads/")
		if !local {
			_, name, _ = strings.Cut(strings.TrimPrefix(ref, "refs/remotes/"), "/")
		}
		if name != "HEAD" && plain.Printable(name) == name {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (r Repository) refs(ctx context.Context, pattern string) []string {
	found, _ := git(ctx, r.Top, "for-each-ref", "--format=%(refname)", pattern) // the command that follows says what is wrong
	return strings.Fields(found)
}

// sibling returns a path that is free, such as shop-fix-login for the branch fix/login of shop.
func sibling(main, branch string) string {
	name := strings.ReplaceAll(branch, "/", "-")
	if base := strings.TrimSuffix(filepath.Base(main), ".git"); base != "" && base != ".bare" {
		name = base + "-" + name
	}
	first := filepath.Join(filepath.Dir(main), name)
	for n, path := 2, first; ; n, path = n+1, first+"-"+strconv.Itoa(n) {
		if _, err := os.Lstat(path); err != nil {
			return path
		}
	}
}

// marker is a file among git's own for this work tree, and so goes with it.
func (t Tree) marker(ctx context.Context) string {
	dir, err := git(ctx, t.Path, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return ""
	}
	return filepath.Join(strings.TrimSuffix(dir, "\n"), "berth-needs-setup")
}

// NeedsSetUp reports whether Add made the work tree, and MarkSetUp has not followed.
func (t Tree) NeedsSetUp(ctx context.Context) bool {
	_, err := os.Stat(t.marker(ctx))
	return err == nil
}

// MarkSetUp records that the work tree is ready.
func (t Tree) MarkSetUp(ctx context.Context) error { return os.Remove(t.marker(ctx)) }

// Contains reports whether a canonical directory is in the work tree.
func (t Tree) Contains(dir string) bool { return strings.HasPrefix(dir+"/", t.Path+"/") }

// git returns what git prints, or else its complaint as an error.
func git(ctx context.Context, dir string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, "git", append([]string{"-C", dir}, args...)...)
	// A hook of git's that calls berth has these set, and they would override the directory.
	cmd.Env = envvar.Unset(os.Environ(), "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
	var complaint bytes.Buffer
	cmd.Stderr = &complaint
	output, err := cmd.Output()
	switch text := strings.Join(strings.Fields(strings.TrimPrefix(complaint.String(), "fatal: ")), " "); {
	case err == nil:
		return string(output), nil
	case errors.Is(err, exec.ErrNotFound):
		return "", fault.New(fault.Git, "git is not installed, and work trees need it")
	case text == "":
		return "", fault.New(fault.Git, "git %s: %v", args[0], err)
	default:
		return "", fault.New(fault.Git, "git: %s", plain.Printable(text))
	}
}
