package e2e

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMakesFlagsGoWithOneRun(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, shell)
			sb.write("Makefile", "ci:\n\t@berth run -- $(MAKE) build\nbuild:\n\t@echo built $(MODE) >>log\n")
			sb.tool("make", "-n", "ci", "MODE=dry")
			assert.NoFileExists(t, sb.path("log"))
			sb.ok("run", "--", "make", "build")
			sb.tool("make", "ci", "MODE=prod")
			assert.NotContains(t, sb.tool("make", "-j2", "ci", "MODE=dev"), "jobserver")
			sb.ok("run", "-c", "make build")
			assert.Equal(t, "built\nbuilt prod\nbuilt dev\nbuilt\n", sb.read("log"))
			assert.Len(t, sb.ls(), 1)
		})
	}
}

func TestWhatAMakefileExportsGoesWithOneRun(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, shell)
			sb.setenv("LEVEL=mine")
			require.NoError(t, os.Chmod(sb.write("tools/own-tool", "#!/bin/sh\necho $STAGE $LEVEL $INLINE"), 0o755))
			sb.write("Makefile", `export PATH := $(CURDIR)/tools:$(PATH)
export LEVEL = theirs
prod: export STAGE = prod
dev: export STAGE = dev
prod:
	@$(MAKE) -s inner
dev inner:
	@INLINE=$@ berth run -- own-tool; true
`)
			assert.Equal(t, "prod theirs inner", sb.tool("make", "prod"))
			assert.Equal(t, "dev theirs dev", sb.tool("make", "dev"))
			after := sb.ok("run", "--", "env")
			assert.NotRegexp(t, "STAGE|INLINE|/tools|MAKE", after)
			assert.Contains(t, after, "LEVEL=mine")
		})
	}
}

func TestAPackageScriptsPathGoesWithOneRun(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish", "dash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, shell)
			require.NoError(t, os.Chmod(sb.write("node_modules/.bin/own-tool", "#!/bin/sh\necho $npm_lifecycle_event"), 0o755))
			sb.write("package.json", `{"scripts": {"one": "berth run -- own-tool", "two": "berth run -c own-tool"}}`)
			for _, script := range []string{"one", "two"} {
				assert.Equal(t, script, sb.tool("npm", "run", "--silent", "--offline", "--no-update-notifier", script))
				assert.NotRegexp(t, "npm_lifecycle|node_modules/.bin", sb.ok("run", "--", "env"))
			}
		})
	}
}

func TestAnInvocationOutlivesACrashButStaysOutOfTabsAndJobs(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	underMake := sb.with("MAKELEVEL=1", "MAKEFLAGS=n")
	underMake.open()
	require.NoError(t, syscall.Mkfifo(sb.path("gate"), 0o600))
	first := sb.id("run", "--no-wait", "-c", `cat gate; echo "[$MAKEFLAGS]" >first`)
	sb.waitState(first, "running")
	queued := underMake.id("run", "--no-wait", "--", "printenv", "MAKEFLAGS")
	sb.crash()
	sb.write("gate", "")
	assert.Equal(t, "n", sb.id("wait", queued))
	assert.Equal(t, "[]\n", sb.read("first"))

	underMake.ok("job", "add", "later", "--every", "1h", "-c", `echo "[$MAKEFLAGS]" >job`)
	sb.ok("job", "run", "later")
	sb.waitFile("job")
	sb.eventually("the job had no flags", func() bool { return sb.read("job") == "[]\n" })
}
