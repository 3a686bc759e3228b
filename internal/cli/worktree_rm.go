package cli

import (
	"context"
	"crypto/rand"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"berth/internal/client"
	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/project/worktree"
	"berth/internal/proto"
	"berth/internal/store"
)

func defineWorktreeRemove(flags *pflag.FlagSet) action {
	open := repositoryFlag(flags)
	force := flags.Bool("force", false, "remove it even if uncommitted changes are lost")
	return func(ctx context.Context, in *invocation) error {
		_, repository, err := open(ctx)
		if err != nil {
			return err
		}
		tree, err := repository.Removable(ctx, in.args[0], *force)
		if err != nil {
			return err
		}
		c, err := in.client()
		if err != nil {
			return err
		}
		roots, closing, err := occupants(ctx, in, repository, tree)
		if err != nil {
			return err
		}
		for _, root := range roots {
			if _, err := client.Call(ctx, c, proto.Down, proto.ServicesRequest{Root: store.Text(root), Token: rand.Text()}); err != nil && !fault.Is(err, fault.NoServer) {
				return err
			}
		}
		// The caller's own terminal goes last, since the caller goes with it.
		own := c.Inside().Terminal
		if err := closeThose(ctx, in, slices.DeleteFunc(slices.Clone(closing), func(id string) bool { return id == own })); err != nil {
			return err
		}
		if err := repository.Remove(ctx, tree, *force); err != nil {
			return err
		}
		trusted, err := in.trust()
		for _, root := range roots {
			if err == nil {
				err = trusted.Forget(root)
			}
		}
		if err == nil && in.json {
			err = printJSON(worktreeReport{Path: tree.Path, Branch: tree.Branch})
		}
		if err == nil && slices.Contains(closing, own) {
			err = closeThose(ctx, in, []string{own})
		}
		return err
	}
}

// occupants returns the projects in a work tree, and the terminals of its sessions. If it has no
// session, they are those whose terminal keys lie in it.
func occupants(ctx context.Context, in *invocation, repository worktree.Repository, tree worktree.Tree) (roots, ids []string, _ error) {
	trees, err := repository.List(ctx)
	if err != nil {
		return nil, nil, err
	}
	sessions, err := fetchSessions(ctx, in)
	if err != nil {
		return nil, nil, err
	}
	terminals, err := fetchTerminals(ctx, in)
	sessions, roots = sessionsIn(tree, trees, sessions), []string{tree.Path}
	for _, t := range terminals {
		inside := tree.Contains(string(t.Cwd))
		if root := project.ServicesRoot(string(t.Cwd), os.Getenv("HOME")); inside && tree.Contains(root) && !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
		if inside && len(sessions) == 0 || slices.ContainsFunc(sessions, func(s proto.TreeSession) bool { return s.ID == t.Session }) {
			ids = append(ids, t.ID)
		}
	}
	return roots, ids, err
}

// closeThose closes the terminals that are still open. The server closes none if one is missing.
func closeThose(ctx context.Context, in *invocation, ids []string) error {
	for len(ids) > 0 {
		_, err := call(ctx, in, proto.Close, proto.CloseRequest{Terminals: ids})
		if !fault.Is(err, fault.NoTerminal) {
			return err
		}
		open, failed := fetchTerminals(ctx, in)
		before := len(ids)
		ids = slices.DeleteFunc(ids, func(id string) bool {
			return !slices.ContainsFunc(open, func(t proto.Terminal) bool { return t.ID == id })
		})
		if failed != nil || len(ids) == before {
			return err
		}
	}
	return nil
}
