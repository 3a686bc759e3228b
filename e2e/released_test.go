package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

// The keeper, the attached client, the waiting caller and the shells' scripts all stay the release's.
func TestUpgradeFromTheReleasedCommit(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		old := sb.with()
		old.bin = releasedBinary(t)
		old.ok("run", "--", "seq", "1000", "1300")
		old.ok("run", "-c", map[bool]string{false: "export KEPT=yes", true: "set -gx KEPT yes"}[sb.shell == "fish"])
		old.open("--name", "beside", "--split", "right")
		caller := old.start("run", "--name", "long", "--", "sh", "-c", "echo before; until [ -e go ]; do sleep 0.02; done; echo after; exit 7")
		caller.waitStdout("before")
		client := old.attach("attach", "t2")
		client.shows(prompt)
		before := old.ls()

		sb.ok("upgrade")
		assert.Equal(t, before, sb.ls())
		assert.Contains(t, sb.ok("capture", "t1", "--scrollback"), "1000\n1001\n")
		assert.Len(t, sb.tabs()[0].Panes, 2)
		client.send("echo typed-$BERTH_TERMINAL\r")
		client.shows("typed-t2")
		sb.write("go", "")
		assert.Equal(t, result{code: 7, stdout: "before\nafter\n"}, caller.wait().unhurried())
		for _, from := range []*sandbox{sb, old} {
			run := from.run("--", "printenv", "KEPT")
			assert.Equal(t, "yes\n", run.Output)
			assert.Equal(t, "t1", run.Terminal)
		}
		assert.Equal(t, "new\n", sb.ok("run", "--name", "new", "--", "echo", "new"), "the old keeper starts a shell for the new server")

		sb.crash()
		assert.Equal(t, before[0].PID, sb.ls()[0].PID)
	})
}
