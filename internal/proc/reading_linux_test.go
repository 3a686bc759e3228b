package proc

import (
	"os/exec"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"
)

func TestReaderIsSeenWithoutTheRightToTrace(t *testing.T) {
	cmd := exec.Command("/bin/sh", "-c", "read line; exec sleep 600")
	master, err := pty.Start(cmd)
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		_ = master.Close()
	})
	seen := func(name string, reads bool) func() bool {
		return func() bool {
			tty, _ := Inspect(master)
			p, _ := Stat(cmd.Process.Pid)
			return p.Name == name && p.State == Sleeping && tty.waitUnseen(p).reads == reads
		}
	}
	require.Eventually(t, seen("sh", true), 20*time.Second, time.Millisecond)
	_, err = master.WriteString("\n")
	require.NoError(t, err)
	require.Eventually(t, seen("sleep", false), 20*time.Second, time.Millisecond)
}
