package worktree

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
)

// changesNamed is how many files a refusal lists.
const changesNamed = 3

// Removable returns the work tree of a branch, or at a path, unless Remove would refuse it.
func (r Repository) Removable(ctx context.Context, word string, force bool) (Tree, error) {
	trees, err := r.all(ctx)
	if err != nil {
		return Tree{}, err
	}
	i := slices.IndexFunc(trees, func(t Tree) bool { return t.Branch == word && word != "" })
	if path, _ := filepath.Abs(word); i < 0 && word != "" {
		i = slices.IndexFunc(trees, func(t Tree) bool { return t.Path == project.Resolved(path) })
	}
	switch {
	case i < 0:
		return Tree{}, fault.New(fault.Git, "no work tree has the branch %s", plain.Printable(word)).WithHint("Run 'berth worktree ls' to see them.")
	case trees[i].Main:
		return Tree{}, fault.New(fault.Git, "%s is the repository's main work tree, which cannot be removed", plain.Printable(trees[i].Path))
	case trees[i].locked:
		return Tree{}, fault.New(fault.Git, "%s is locked", plain.Printable(trees[i].Path)).WithHint("Run 'git worktree unlock' on it first.")
	case trees[i].gone:
		return trees[i], nil
	}
	// git would delete it unasked, as an ignored folder.
	for _, inner := range trees {
		if inner.Path != trees[i].Path && !inner.gone && trees[i].Contains(inner.Path) {
			return Tree{}, fault.New(fault.Git, "%s holds another work tree, %s", plain.Printable(trees[i].Path), plain.Printable(inner.Path)).
				WithHint("Remove or move that first.")
		}
	}
	if force {
		return trees[i], nil
	}
	return trees[i], trees[i].checkClean(ctx, trees[0].Path)
}

// Remove deletes a work tree and keeps its branch. Without force it refuses to lose a change.
func (r Repository) Remove(ctx context.Context, tree Tree, force bool) error {
	trees, err := r.all(ctx)
	if err == nil {
		_, err = r.Removable(ctx, tree.Path, force)
	}
	if err == nil {
		_, err = git(ctx, trees[0].Path, "worktree", "remove", "--force", "--", tree.Path)
	}
	return err
}

// checkClean passes over untracked files that the main work tree has too, as those that were copied.
func (t Tree) checkClean(ctx context.Context, main string) error {
	status, err := git(ctx, t.Path, "status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=none")
	if err != nil {
		return err
	}
	var changed []string
	for entry := range strings.SplitSeq(status, "\x00") {
		if len(entry) <= len("XY ") {
			continue
		}
		if name := entry[len("XY "):]; entry[0] != '?' || !same(filepath.Join(t.Path, name), filepath.Join(main, name)) {
			changed = append(changed, plain.Printable(name))
		}
	}
	if len(changed) > changesNamed {
		changed = append(changed[:changesNamed], "more")
	}
	if changed != nil {
		return fault.New(fault.Uncommitted, "%s has uncommitted changes: %s", plain.Printable(t.Path), strings.Join(changed, ", ")).
			WithHint("Commit them, or pass --force to lose them.")
	}
	return t.checkNothingElseIsLost(ctx)
}

// checkNothingElseIsLost looks for commits that go with the work tree: those of a detached HEAD, and of submodules.
func (t Tree) checkNothingElseIsLost(ctx context.Context) error {
	if _, err := os.Stat(filepath.Join(filepath.Dir(t.marker(ctx)), "modules")); err == nil {
		return fault.New(fault.Uncommitted, "%s has submodules, whose commits would go with it", plain.Printable(t.Path)).
			WithHint("Push them, then pass --force.")
	}
	if t.Branch != "" {
		return nil
	}
	holders, err := git(ctx, t.Path, "for-each-ref", "--count=1", "--contains", "HEAD")
	if err == nil && holders == "" {
		return fault.New(fault.Uncommitted, "%s has commits that are on no branch", plain.Printable(t.Path)).
			WithHint("Make a branch of them, or pass --force to lose them.")
	}
	return err
}

func same(copied, original string) bool {
	if link, err := os.Readlink(copied); err == nil {
		other, _ := os.Readlink(original)
		return link == other
	}
	a, errA := os.Stat(copied)
	b, errB := os.Stat(original)
	if errA != nil || errB != nil || !a.Mode().IsRegular() || !b.Mode().IsRegular() || a.Size() != b.Size() {
		return false
	}
	one, errA := os.ReadFile(copied)
	other, errB := os.ReadFile(original)
	return errA == nil && errB == nil && bytes.Equal(one, other)
}
