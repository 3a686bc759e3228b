package e2e

import (
	"context"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/client"
	"berth/internal/daemon"
)

func TestStopEndsProcessesThatASignalHasStopped(t *testing.T) {
	t.Parallel()
	for _, role := range []string{"keeper", "server"} {
		t.Run(role, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, "sh")
			sb.open()
			require.NoError(t, syscall.Kill(sb.keeperPID(), syscall.SIGSTOP))
			opening := sb.start("open", "--name", "starting")
			sb.eventually("a tab is starting", func() bool { return len(sb.ls()) == 2 })
			require.NoError(t, syscall.Kill(sb.onlyDaemon(role), syscall.SIGSTOP))

			assert.Equal(t, result{}, sb.berth("stop"))
			opening.wait()
			assert.Empty(t, sb.processes())
		})
	}
}

func TestStoppedKeeperHoldsUpNothing(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	for _, args := range [][]string{{"open", "--name", "second"}, {"upgrade"}} {
		require.NoError(t, syscall.Kill(sb.keeperPID(), syscall.SIGSTOP))
		sb.ok(args...)
	}
}

func (sb *sandbox) deleteFolders() {
	sb.t.Helper()
	for _, path := range []string{sb.state, filepath.Dir(sb.socket)} {
		sb.eventually(path+" is gone", func() bool { return os.RemoveAll(path) == nil })
	}
}

func TestServerIsFoundWithoutItsFolders(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"on demand", "foreground"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, "sh")
			if how == "foreground" {
				sb.start("server")
				sb.waitFile(sb.socket)
			}
			terminal, server := sb.open(), sb.info()
			sb.deleteFolders()
			assert.Equal(t, terminal.PID, sb.open().PID, "no second server starts")
			assert.Equal(t, server.PID, sb.info().PID)
			assert.FileExists(t, server.StateDir+"/lock")

			sb.deleteFolders()
			assert.Equal(t, result{}, sb.berth("stop"))
			assert.Empty(t, sb.processes())
		})
	}
}

func TestStopKillsAServerThatIsOutOfTime(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.ok("run", "--background", "--name", "stubborn", "--", "sh", "-c", "trap '' HUP; touch begun; sleep 600")
	sb.waitFile("begun")
	berth := client.New(daemon.Paths{Socket: sb.socket, State: sb.info().StateDir})
	var remarks []string
	berth.OnRemark = func(text string) { remarks = append(remarks, text) }
	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()

	require.NoError(t, berth.Stop(expired))
	assert.Empty(t, sb.processes())
	assert.Equal(t, []string{"the server did not stop and was killed, so the next one may restore its tabs"}, remarks)
}

// On macOS a live socket with a full queue refuses callers, just as this one does.
func TestSocketThatRefusesIsNotTakenFromALiveServer(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	terminal := sb.open()
	refusing, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: sb.socket + ".refusing"})
	require.NoError(t, err)
	require.NoError(t, os.Rename(sb.socket+".refusing", sb.socket))
	require.NoError(t, refusing.Close())

	other := sb.with("BERTH_STATE=" + sb.root + "/other-state")
	assert.Equal(t, terminal.PID, other.open().PID)
}
