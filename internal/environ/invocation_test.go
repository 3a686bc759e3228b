package environ

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// Each tool is really run, and what it adds to its caller's variables must be the invocation's.
func TestWhatAToolSetsIsItsInvocations(t *testing.T) {
	t.Parallel()
	const dump = "env -0 >seen"
	for name, tc := range map[string]struct {
		call func(*site)
		once []string
	}{
		"make": {func(s *site) {
			s.write("Makefile", "a:\n\t+"+dump+"\n")
			s.tool("make", "-n", "-j2", "a", "MODE=prod", "NOTE:=x LANG=y")
		}, []string{"MODE=prod", "NOTE=x LANG=y", "MAKELEVEL=1"}},
		"a git hook": {func(s *site) {
			s.tool("git", "init")
			require.NoError(s.t, os.Chmod(s.write(".git/hooks/pre-commit", "#!/bin/sh\n"+dump), 0o755))
			s.tool("git", "-c", "user.name=n", "-c", "user.email=e@example.com", "commit", "--allow-empty", "-m", "m")
		}, []string{"GIT_INDEX_FILE=.git/index", "GIT_AUTHOR_NAME=n"}},
		"npm": {func(s *site) {
			s.write("package.json", `{"name": "app", "scripts": {"a": "`+dump+`"}}`)
			s.vars.set("EDITOR", "ed")
			s.link(testenv.Need(s.t, "node"), "~/bin/node")
			s.vars.set("PATH", s.home+"/bin:/usr/bin:/bin")
			s.tool("npm", "run", "--offline", "--no-update-notifier", "a", "--mode=prod")
		}, []string{"npm_lifecycle_event=a", "npm_config_mode=prod"}},
		"pytest": {func(s *site) {
			s.dir = s.mkdir("~/app") // pytest cannot take brackets in a path
			s.write("test_a.py", "import os\ndef test_a(): os.system('"+dump+"')")
			s.tool("pytest", "-q")
		}, []string{"PYTEST_CURRENT_TEST=test_a.py::test_a (call)"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := parallelSite(t)
			tc.call(s)
			seen, err := os.ReadFile(s.path("seen"))
			require.NoError(t, err)
			kept, once := SplitInvocation(strings.Split(strings.TrimSuffix(string(seen), "\x00"), "\x00"))
			lasting := variables(kept)
			lasting.unset("_", "PWD", "OLDPWD", "SHLVL", "__CF_USER_TEXT_ENCODING")
			lasting.dropPath(variables(once.Set).get("GIT_EXEC_PATH")) // which holds only git
			assert.ElementsMatch(t, s.vars, lasting)
			assert.Subset(t, once.Set, tc.once)
			assert.NotContains(t, strings.Join(once.Set, " "), "jobserver")
			if name == "npm" {
				assert.Equal(t, s.path("node_modules/.bin"), once.Path[0])
			}
		})
	}
}

func TestAUsersOwnSettingsAreNoInvocation(t *testing.T) {
	t.Parallel()
	own := []string{"MAKEFLAGS=-j8", "GIT_EDITOR=vi", "GIT_AUTHOR_NAME=n", "npm_config_prefix=/p", "NODE_ENV=development",
		"CARGO_HOME=/c", "RUSTUP_TOOLCHAIN=nightly", "PYTEST_ADDOPTS=-q", "DEBUG=1", "PATH=/p/node_modules/.bin:/bin"}
	lasting, once := SplitInvocation(own)
	assert.Equal(t, own, lasting)
	assert.Zero(t, once)

	lasting, _ = SplitInvocation([]string{"MAKELEVEL=1", "MAKEFLAGS= -- PATH=/bin", "PATH=/bin"})
	assert.Equal(t, []string{"PATH=/bin"}, lasting)
}
