package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type worktreeJSON struct{ Path, Branch, Session, Terminal string }

// inRepository returns the sandbox as seen from a repository, shop, that has this berth.toml committed.
func (sb *sandbox) inRepository(file string) *sandbox {
	shop := sb.in(sb.repository("shop"))
	shop.write("berth.toml", file)
	shop.write(".gitignore", ".venv\nlog\n")
	shop.tool("git", "add", ".")
	shop.tool("git", "commit", "-qm", "second")
	return shop
}

func (sb *sandbox) addWorktree(args ...string) worktreeJSON {
	sb.t.Helper()
	return decode[worktreeJSON](sb.t, sb.ok(append([]string{"worktree", "add", "--json"}, args...)...))
}

func TestAWorkTreeIsMadeSetUpAndRemoved(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb = sb.inRepository(`name = "shop"
[env]
files = [".env"]
[worktree]
copy = [".env", "certs/*.pem", "absent"]
setup = "echo set up with $SECRET | tee -a log; ` + sb.python() + ` -m venv --without-pip .venv"
`)
	sb.write(".env", "SECRET=one\n")
	sb.write("certs/a b.pem", "key")
	sb.ok("open")
	sb.ok("open", "--cwd", sb.repository("other"))

	r := sb.berth("worktree", "add", "fix/login", "--json", "--", "sh", "-c", "echo in-${PWD##*/}-${VIRTUAL_ENV##*/}-$SECRET; exec cat")
	tree := sb.home + "/shop-fix-login"
	assert.Equal(t, worktreeJSON{tree, "fix/login", "s3", "t5"}, decode[worktreeJSON](t, r.stdout))
	assert.Regexp(t, `(?s)no absent to copy.*set up with one`, r.stderr)
	assert.Contains(t, sb.runs()[0].Command, "echo set up")
	sb.waitCapture("t5", "in-shop-fix-login-.venv-one")
	assert.Equal(t, "key", sb.read(tree+"/certs/a b.pem"))
	sb.sessionsAre("s1 shop: t1", "s3 shop@fix/login: t5 t4", "s2 other: t2")
	assert.Equal(t, "t1", decode[locationJSON](t, sb.do("even-out --json")).Terminal, "the focus has not moved")

	assert.Equal(t, tree+"\n", sb.in(tree).ok("worktree", "add", "fix/login"))
	assert.Equal(t, "set up with one\n", sb.read(tree+"/log"), "it is set up once")
	assert.Equal(t, []worktreeJSON{{sb.dir, "trunk", "s1", ""}, {tree, "fix/login", "s3", ""}}, decode[[]worktreeJSON](t, sb.ok("worktree", "ls", "--json")))

	for _, file := range []string{"notes.txt", ".env", ".gitignore"} {
		before := sb.read(tree + "/" + file)
		sb.write(tree+"/"+file, before+"# more\n")
		assert.Contains(t, sb.refuses(1, "uncommitted_changes", "worktree", "rm", "fix/login"), ": "+file)
		if sb.write(tree+"/"+file, before); before == "" {
			require.NoError(t, os.Remove(tree+"/"+file))
		}
	}
	assert.Len(t, sb.sessions(), 3, "a refusal closes nothing")
	sb.refuses(1, "git_failed", "worktree", "rm", "trunk")
	sb.refuses(1, "git_failed", "worktree", "rm", "nothing")
	sb.ok("send", "t4", "--enter", "berth worktree rm fix/login")
	sb.eventually("its session has closed", func() bool { return len(sb.sessions()) == 2 })
	assert.NoDirExists(t, tree)
	assert.Contains(t, sb.tool("git", "branch"), "fix/login")

	sb.addWorktree("fix/login")
	sb.write(tree+"/notes.txt", "lost")
	sb.ok("worktree", "rm", "fix/login", "--force")
	assert.NoDirExists(t, tree)
}

func TestAWorkTreesBranchAndSetup(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).inRepository("[worktree]\nsetup = 'test -e ../may || exit 7'\n")
	assert.Contains(t, sb.refuses(1, "setup_failed", "worktree", "add", "a"), "exit code 7")
	sb.refuses(1, "setup_failed", "worktree", "add", "a")
	sb.write("../may", "")
	assert.Equal(t, sb.home+"/shop-a", sb.addWorktree("a").Path)
	missing := sb.berth("worktree", "add", "a", "--", "no-such-agent")
	assert.Equal(t, 1, missing.code)
	assert.Regexp(t, `(?s)no program no-such-agent.*work tree stays in ~/shop-a`, missing.stderr)

	assert.Equal(t, sb.home+"/shop-b-c", sb.addWorktree("b/c").Path)
	assert.Equal(t, sb.home+"/shop-b-c-2", sb.addWorktree("b-c").Path)
	old := sb.addWorktree("$(old)", "--from", "HEAD~", "--path", "../else where")
	assert.Equal(t, sb.home+"/else where", old.Path)
	assert.NoFileExists(t, old.Path+"/berth.toml")

	sb.tool("git", "clone", "-q", ".", "../clone")
	clone := sb.in("../clone")
	assert.Equal(t, "origin/a", sb.tool("git", "-C", clone.addWorktree("a").Path, "rev-parse", "--abbrev-ref", "@{upstream}"))

	require.NoError(t, os.RemoveAll(sb.home+"/shop-a"))
	assert.DirExists(t, sb.addWorktree("a").Path, "one that was deleted by hand is made again")
	for _, branch := range []string{"", "a b", "a..b", "@{-1}"} {
		sb.refuses(2, "usage", "worktree", "add", branch)
	}
	sb.in(sb.home).refuses(1, "git_failed", "worktree", "ls")
}

func TestTheSwitcherMakesAWorkTreeAndTheSidebarGroupsThem(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).inRepository("[worktree]\nsetup = 'touch done'\n")
	sb.configure(`sidebar = "on"`)
	s := uiAttach(sb, 120, 24)
	sb.ok("open", "--cwd", sb.repository("other"))
	s.send(prefix + "s\x14")
	s.shows("New work tree")
	s.send("fix\r")
	s.matches(`╭ shop .*\n│▾ shop +trunk.*\n│ .*1 shop.*\n│▾ shop-fix .*\n│ .*1 shop-fix.*\n.*\n▾ other`)
	sb.waitFile("../shop-fix/done")
	assert.Equal(t, sb.home+"/shop-fix", s.ask("pwd"))
}

func TestAWorkTreeIsNotRemovedWithWhatElseItHolds(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).inRepository("")
	tree := sb.addWorktree("a").Path
	sb.tool("git", "worktree", "lock", tree)
	assert.Contains(t, sb.refuses(1, "git_failed", "worktree", "rm", "a", "--force"), "is locked")
	sb.tool("git", "worktree", "unlock", tree)

	sb.tool("git", "worktree", "add", "-q", tree+"/log/inner") // git ignores log
	notes := sb.write(tree+"/log/inner/notes", "not committed")
	assert.Contains(t, sb.refuses(1, "git_failed", "worktree", "rm", "a"), "holds another work tree")
	assert.FileExists(t, notes)
	sb.ok("worktree", "rm", "inner", "--force")

	sb.in(tree).tool("git", "checkout", "-q", "--detach")
	sb.in(tree).tool("git", "commit", "-q", "--allow-empty", "-m", "on no branch")
	assert.Contains(t, sb.refuses(1, "uncommitted_changes", "worktree", "rm", tree), "on no branch")
	sb.in(tree).tool("git", "branch", "kept")
	sb.ok("worktree", "rm", tree)
	assert.NoDirExists(t, tree)
}
