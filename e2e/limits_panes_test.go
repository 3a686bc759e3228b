package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryWayToStartAProgramPassesOnTheUmask(t *testing.T) {
	t.Parallel()
	const show = `umask >"$HOME/$0.new"; mv "$HOME/$0.new" "$HOME/$0"; exec cat`
	sb := newShellSandbox(t, "sh").inRepository("[[tab]]\npanes = ['sh -c \"$SHOW\" up']").with("SHOW=" + show)
	require.Zero(t, sb.after("umask 022", 0, "open").code)
	for name, words := range map[string][]string{
		"do":       {"do", "new-tab", "--", "sh", "-c", show, "do"},
		"tmux":     {"tmux", "new-window", "sh", "-c", show, "tmux"},
		"worktree": {"worktree", "add", "fix", "--", "sh", "-c", show, "worktree"},
		"up":       {"up"},
	} {
		result := sb.after("umask 027", 0, words...)
		require.Zero(t, result.code, result.stderr)
		sb.waitFile(sb.home + "/" + name)
		assert.Equal(t, "0027\n", sb.read(sb.home+"/"+name), name)
	}
	assert.NotContains(t, sb.ok("tmux", "show-environment", "-g", ";", "run-shell", "env"), "BERTH_LIMITS")
}
