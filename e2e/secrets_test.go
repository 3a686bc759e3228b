package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// filesWith lists the files of the socket's and the state folder that hold a text.
func (sb *sandbox) filesWith(text string) []string {
	return filesWith(text, filepath.Dir(sb.socket), sb.state)
}

func filesWith(text string, dirs ...string) (paths []string) {
	for _, dir := range dirs {
		_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() {
				if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
					paths = append(paths, path)
				}
			}
			return nil
		})
	}
	return paths
}

// withSecrets gives the caller a variable, and the environment e a file, whose values end in "-hidden".
func (sb *sandbox) withSecrets(config string) {
	sb.setenv("CALLERS=one-hidden")
	sb.configure(config + "\n[env.e]\nfiles = ['" + sb.write(".env", "FILES=two-hidden\n") + "']\n")
}

const printSecrets = `echo "$CALLERS $FILES" >seen`

func TestSecretsAreOnDiskOnlyUntilTheShellHasReadThem(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		for _, activation := range []string{"startup", "command"} {
			sb.withSecrets("activation = '" + activation + "'")
			sb.open("--env", "e", "--name", activation)
			sb.eventually("a shell at its prompt has left none", func() bool { return sb.filesWith("-hidden") == nil })

			run := sb.run("--env", "e", "--name", activation, "--no-wait", "-c", printSecrets+"; cat")
			sb.eventually("the command has them", func() bool { return sb.read("seen") == "one-hidden two-hidden\n" })
			sb.eventually("nor has a command that is running", func() bool { return sb.filesWith("-hidden") == nil })
			sb.ok("cancel", run.ID)
			require.NoError(t, os.Remove(sb.path("seen")))
		}
	})
}

func TestSecretsDoNotStayOnAnotherMachine(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.remoteBox("", "vars = { FILES = 'two-hidden' }\n")
	sb.expectRun(0, "two-hidden\n", "--env", "box", "--", "printenv", "FILES")
	require.NotEmpty(t, filesWith("__berth_nonce", sb.root+"/far"))
	sb.eventually("none is left", func() bool { return filesWith("-hidden", sb.root+"/far") == nil })
}

func TestAShellThatReplacesARecoveredOneHasItsVariables(t *testing.T) {
	t.Parallel()
	for name, restart := range map[string]func(*sandbox){
		"crash":   func(sb *sandbox) { sb.crash() },
		"upgrade": func(sb *sandbox) { sb.ok("upgrade") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.open("--name", "starts the server")
			sb.withSecrets("")
			sb.ok("run", "--env", "e", "--no-wait", "-c", "read -r; exec true")
			sb.waitState("r1", "running")
			sb.ok("run", "--env", "e", "--no-wait", "-c", printSecrets)
			sb.setenv("CALLERS")
			restart(sb)
			sb.ok("send", "t2", "--enter", "")
			sb.ok("wait", "r2")
			assert.Equal(t, "one-hidden two-hidden\n", sb.read("seen"))
			assert.Equal(t, "t3", sb.ls()[1].ID)
		})
	}
}

func TestAnUpgradeRemovesTheSecretsThatTheFirstReleaseKept(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.withSecrets("")
		old := sb.with()
		old.bin = releasedBinary(t)
		old.open("--env", "e")
		require.NotEmpty(t, sb.filesWith("one-hidden"))
		require.NotEmpty(t, sb.filesWith("two-hidden"))
		sb.ok("upgrade")
		sb.eventually("none is left", func() bool { return sb.filesWith("-hidden") == nil })
		sb.expectRun(0, "one-hidden\ntwo-hidden\n", "--env", "e", "--", "printenv", "CALLERS", "FILES")
	})
}

func TestTheNextServerClearsWhatKilledOnesLeft(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.withSecrets("")
	sb.startup("touch ~/reading; read -r")
	sb.ok("run", "--env", "e", "--no-wait", "--", "true")
	sb.waitFile(sb.home + "/reading")
	sb.cutPower()
	sb.write(sb.socket+".d/t9/vars.json", "of the first release-hidden")
	require.Greater(t, len(sb.filesWith("-hidden")), 1)

	sb.write(sb.home+"/.bashrc", "")
	sb.open()
	assert.Empty(t, sb.filesWith("-hidden"))
}
