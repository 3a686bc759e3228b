package e2e

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// unprivileged has the sandbox's berth run as a user who is not root.
func (sb *sandbox) unprivileged() *sandbox {
	if os.Getuid() != 0 {
		return sb
	}
	const nobody = "65534"
	binary := sb.root + "/unprivileged/berth"
	user := sb.with()
	user.bin = sb.write(sb.root+"/unprivileged/enter", "#!/bin/sh\nexec "+testenv.Need(sb.t, "setpriv")+
		" --reuid "+nobody+" --regid "+nobody+" --clear-groups "+binary+` "$@"`)
	sb.tool("cp", sb.bin, binary)
	sb.tool("chown", "-R", nobody, sb.root)
	sb.t.Cleanup(func() {
		user.ok("stop")
		sb.tool("chown", "-R", "0", sb.root)
	})
	return user
}

// after runs berth from a shell that has run those commands, and that much nicer than the test.
func (sb *sandbox) after(commands string, nicer int, args ...string) result {
	words := append([]string{"-n", strconv.Itoa(nicer), "sh", "-c", commands + `; exec "$@"`, "sh", sb.bin}, args...)
	return sb.launch(sb.program(testenv.Need(sb.t, "nice"), words...)).wait().unhurried()
}

// showLimits prints the umask, the limit on open files and the niceness.
const showLimits = `echo $(umask) $(ulimit -Sn) $(($(ps -o nice= -p $$) - BASE))`

func (sb *sandbox) noteNiceness() {
	base, err := exec.Command("ps", "-o", "nice=", "-p", strconv.Itoa(os.Getpid())).Output()
	require.NoError(sb.t, err)
	sb.setenv("BASE=" + strings.TrimSpace(string(base)))
}

func TestTerminalsAndRunsHaveTheirCallersLimits(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.noteNiceness()
		script := sb.write("show", "#!/bin/sh\n"+showLimits)
		sb = sb.unprivileged()
		const strict, lax = "umask 077; ulimit -Sn 300", "umask 022; ulimit -Sn 900"
		assert.Equal(t, result{stdout: "0077 300 0\n"}, sb.after(strict, 0, "run", "--name", "a", "--", script))
		assert.Equal(t, result{stdout: "0022 900 2\n"}, sb.after(lax, 2, "run", "--name", "b", "-c", script))
		sb.ok("send", "t2", "--enter", script)
		sb.eventually("what is typed has them too", func() bool { return strings.Count(sb.ok("capture", "t2"), "0022 900 2") == 2 })

		sb.crash()
		assert.Equal(t, result{stdout: "0022 900 3\n"}, sb.after(lax, 3, "run", "--name", "a", "--", script))
		assert.Equal(t, result{stdout: "0022 900 0\n"}, sb.after(lax, 0, "run", "--name", "a", "-c", script))
		assert.Equal(t, result{stdout: "0077 300 0\n"}, sb.after(strict, 0, "run", "--name", "a", "-c", script), "they went with their run")

		line := sb.after(strict, 3, "run", "--name", "a", "-c", script)
		assert.Equal(t, "0077 300 0\n", line.stdout)
		assert.Regexp(t, `runs with niceness -?\d+, not -?\d+`, line.stderr)
		assert.NotContains(t, sb.after(strict, 0, "run", "--name", "a", "--", "env").stdout, "BERTH_LIMITS")
	})
}

func TestLimitsThatTheServerCannotLiftAreTold(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.noteNiceness()
	sb = sb.unprivileged()
	assert.Empty(t, sb.after("ulimit -n 300; ulimit -e 0 2>/dev/null", 2, "open", "--name", "a").stderr)
	const want = `ulimit -n 300, not 900; niceness -?\d+, not -?\d+`
	assert.Regexp(t, want, sb.after("ulimit -Sn 900", 0, "open", "--name", "b").stderr)
	assert.Contains(t, sb.ok("capture", "t2"), "ulimit -n 300, not 900")

	for _, name := range []string{"b", "c"} {
		run := decode[runJSON](t, sb.after("umask 027; ulimit -Sn 900", 0, "run", "--json", "--name", name, "--", "sh", "-c", showLimits).stdout)
		assert.Equal(t, "0027 300 2\n", run.Output)
		require.Len(t, run.Warnings, 1)
		assert.Regexp(t, want, run.Warnings[0])
	}
}

func TestAStartUpFilesUmaskStands(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.startup("umask 027")
	assert.Equal(t, result{stdout: "0027\n"}, sb.after("umask 022", 0, "run", "--", "sh", "-c", "umask"))
}
