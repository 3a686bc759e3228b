package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startUnread starts a run whose caller writes to a pipe that nobody reads yet, as to a pager.
func (sb *sandbox) startUnread(name string, command ...string) (caller *process, output *os.File) {
	t := sb.t
	t.Helper()
	output, input, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = output.Close() })
	cmd := sb.command(append([]string{"run", "--name", name, "--"}, command...)...)
	cmd.Stdout = input
	caller = sb.launch(cmd)
	require.NoError(t, input.Close())
	require.NoError(t, output.SetReadDeadline(time.Now().Add(3*patience)))
	_, err = output.Read(make([]byte, 1))
	require.NoError(t, err)
	caller.signal(syscall.SIGSTOP) // or it might yet notice the restart before the pipe is full
	return caller, output
}

// The server has made up its mind about callers who are away once it has let a dead one's command go on.
func TestPausedCallerGetsEveryByte(t *testing.T) {
	t.Parallel()
	const lines = 110_000 // of 100 bytes: more than a run's record keeps
	var want strings.Builder
	for n := 1; n <= lines; n++ {
		fmt.Fprintf(&want, "%099d\n", n)
	}
	for _, event := range []string{"upgrades", "upgrade from the release"} {
		t.Run(event, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, "sh")
			old := sb.with()
			if event == "upgrade from the release" {
				old.bin = releasedBinary(t)
			}
			file := sb.write("lines", want.String())
			paused, output := old.startUnread("paused", "cat", file)
			doomed, _ := old.startUnread("doomed", "cat", "--", file)
			twin := old.start("run", "--quiet", "--name", "doomed", "--", "cat", "--", file)
			old.waitState("r3", "queued")
			sb.ok("upgrade")
			sb.ok("upgrade")
			doomed.signal(syscall.SIGKILL)
			assert.Zero(t, twin.wait().code, "it is not taken for the dead caller")
			assert.Equal(t, "running", decode[runJSON](t, sb.berth("wait", "r1", "--json", "--timeout", "1ms").stdout).State)

			paused.signal(syscall.SIGCONT)
			rest, err := io.ReadAll(output)
			require.NoError(t, err)
			require.Equal(t, want.Len()-1, len(rest)) //nolint:testifylint // Len would print them all
			assert.Zero(t, strings.Compare(want.String()[1:], string(rest)))
			assert.Equal(t, result{}, paused.wait().unhurried())
		})
	}
}

func TestQueuedRunWaitsForItsSuspendedCallerAfterACrash(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.ok("run", "--no-wait", "--", "sh", "-c", "until [ -e go ]; do sleep 0.02; done")
	var callers []*process
	for _, run := range []string{"r2", "r3"} {
		callers = append(callers, sb.start("run", "--", "echo", run))
		sb.waitState(run, "queued")
		callers[len(callers)-1].signal(syscall.SIGSTOP)
	}
	sb.crash()
	callers[1].signal(syscall.SIGKILL)
	sb.waitState("r3", "cancelled")
	sb.write("go", "")
	sb.waitState("r2", "done")
	callers[0].signal(syscall.SIGCONT)
	assert.Equal(t, result{stdout: "r2\n"}, callers[0].wait().unhurried())
}
