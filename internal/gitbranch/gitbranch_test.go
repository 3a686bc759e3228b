package gitbranch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func tryGit(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := tryGit(dir, args...)
	require.NoError(t, err, out)
	return out
}

func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

// inEachFormat runs a test on a new repository, app, with one commit on main.
func inEachFormat(t *testing.T, test func(t *testing.T, app string)) {
	t.Helper()
	testenv.Need(t, "git")
	formats := []string{""}
	if usage, _ := tryGit(t.TempDir(), "init", "-h"); strings.Contains(usage, "ref-format") { // from git 2.45
		formats = append(formats, "--ref-format=reftable", "--ref-format=reftable --object-format=sha256")
	}
	for _, format := range formats {
		t.Run(format, func(t *testing.T) {
			t.Parallel()
			top := tempDir(t)
			git(t, top, append([]string{"init", "-b", "main", "app"}, strings.Fields(format)...)...)
			git(t, top+"/app", "commit", "--allow-empty", "-m", "first")
			test(t, top+"/app")
		})
	}
}

func public(tree WorkTree) WorkTree {
	tree.headFile = ""
	return tree
}

func TestFindAgreesWithGit(t *testing.T) {
	inEachFormat(t, func(t *testing.T, app string) {
		top := filepath.Dir(app)
		require.NoError(t, os.MkdirAll(app+"/a/b", 0o700))
		assert.Equal(t, WorkTree{Root: app, Repository: app, Branch: "main"}, public(Find(app+"/a/b")))
		assert.Zero(t, At(app+"/a"))

		git(t, app, "worktree", "add", "-b", "fix/größe", "../fix")
		assert.Equal(t, WorkTree{Root: top + "/fix", Repository: app, Linked: true, Branch: "fix/größe"}, public(Find(top+"/fix")))
		require.NoError(t, os.Symlink(app, top+"/link"))
		assert.Equal(t, WorkTree{Root: top + "/link", Repository: app, Branch: "main"}, public(Find(top+"/link/a")))

		git(t, top, "clone", "--bare", "app", "bare.git")
		git(t, top+"/bare.git", "worktree", "add", "../of-bare", "main")
		assert.Equal(t, top+"/bare.git", Find(top+"/of-bare").Repository)

		git(t, app, "-c", "protocol.file.allow=always", "submodule", "add", top+"/bare.git", "lib")
		assert.Equal(t, WorkTree{Root: app + "/lib", Repository: app + "/.git/modules/lib", Branch: "main"}, public(Find(app+"/lib")))

		git(t, app, "checkout", "--detach")
		assert.Equal(t, git(t, app, "rev-parse", "--short=7", "HEAD"), Find(app).Head())
		assert.Empty(t, Find(app).Branch)

		git(t, top+"/fix", "commit", "--allow-empty", "-m", "second")
		_, err := tryGit(top+"/fix", "rebase", "--exec", "false", "main")
		require.Error(t, err)
		assert.Equal(t, "fix/größe", Find(top+"/fix").Head(), "in the middle of a rebase")
	})
}

func TestReftablesThatGitWrote(t *testing.T) {
	assert.Equal(t, "ref: refs/heads/fix/login", headInReftables("testdata/branch/tables.list"))
	assert.Regexp(t, "^3c11ae0[0-9a-f]{57}$", headInReftables("testdata/detached-sha256/tables.list"))
}

func TestWhatIsNoWorkTree(t *testing.T) {
	assert.Zero(t, Find("relative"))
	for name, create := range map[string]func(path string) error{
		"an empty folder": func(path string) error { return os.Mkdir(path, 0o700) },
		"any text":        func(path string) error { return os.WriteFile(path, []byte("hello"), 0o600) },
		"a lost link":     func(path string) error { return os.WriteFile(path, []byte("gitdir: gone\n"), 0o600) },
		"a FIFO":          func(path string) error { return syscall.Mkfifo(path, 0o600) },
	} {
		dir := t.TempDir()
		require.NoError(t, create(dir+"/.git"))
		assert.Zero(t, At(dir), name)
	}
}

func TestWatcherFollowsEveryCheckout(t *testing.T) {
	inEachFormat(t, func(t *testing.T, app string) {
		changed, later := make(chan struct{}, 1000), tempDir(t)
		w := Watch(func() { changed <- struct{}{} })
		defer w.Close()
		await := func(dir, head string) {
			t.Helper()
			for w.Get(dir).Head() != head {
				select {
				case <-changed:
				case <-time.After(time.Minute):
					require.FailNow(t, "not told", "want %q, have %q", head, w.Get(dir).Head())
				}
			}
		}
		w.Follow([]string{app, later})
		await(app, "main")
		for i := range 20 {
			git(t, app, "checkout", "-b", fmt.Sprint("b", i))
			if i%3 != 0 {
				await(app, fmt.Sprint("b", i))
			}
		}
		git(t, later, "init", "-b", "new")
		w.Refresh()
		await(later, "new")
		git(t, later, "branch", "-m", "renamed")
		await(later, "renamed")

		last := tempDir(t)
		w.Follow([]string{last, app})
		git(t, app, "checkout", "-b", "followed")
		await(app, "followed")
		git(t, last, "init", "-b", "own")
		w.RefreshOnly(last)
		await(last, "own")
	})
}

func FuzzHeadInTable(f *testing.F) {
	f.Add([]byte("REFT\x01" + strings.Repeat("\x00", 19) + "r\x00\x00\x38\x00\x23HEAD\x00\x0frefs/heads/main\x00\x00\x1c\x00\x01"))
	f.Fuzz(func(t *testing.T, table []byte) {
		head, _ := headInTable(table)
		assert.LessOrEqual(t, len(head), 2*len(table))
	})
}
