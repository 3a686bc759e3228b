package e2e

import (
	"fmt"
	"net"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/client"
	"berth/internal/daemon"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/testenv"
)

// fillWithTerminals starts a server with 64 descriptors, and opens terminals until it refuses.
func (sb *sandbox) fillWithTerminals() (names []string) {
	t := sb.t
	t.Helper()
	require.Zero(t, sb.launch(sb.program("sh", "-c", "ulimit -n 64 && berth open --name 0")).wait().code)
	for {
		name := strconv.Itoa(len(names))
		if run := sb.run("--name", name, "--", "true"); run.State != "done" {
			require.Equal(t, "limit", run.ErrorCode, run.Error)
			require.Greater(t, len(names), 8)
			return names
		}
		names = append(names, name)
	}
}

func TestOpenTerminalsWorkWhenDescriptorsRunOut(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	names := sb.fillWithTerminals()
	server := sb.info()

	// Every terminal is busy, and has output to record.
	for _, name := range names[1:] {
		sb.ok("run", "--name", name, "--background", "--", "sh", "-c", "echo busy; read line")
		sb.ok("wait", sb.open("--name", name).ID, "--text", "(?m)^busy")
	}
	assert.Equal(t, "hi\n", sb.ok("run", "--name", "0", "--", "echo", "hi"))

	berth := client.New(daemon.Paths{Socket: sb.socket, State: server.StateDir})
	_, err := client.Call(t.Context(), berth, proto.Upgrade, proto.UpgradeRequest{Binary: store.Text(sb.path("missing"))})
	require.ErrorContains(t, err, "no such file")
	assert.Equal(t, server.PID, sb.info().PID, "it still listens")
	sb.ok("upgrade")
	sb.crash()
	assert.Len(t, sb.ls(), len(names))
	assert.Equal(t, "hi\n", sb.ok("run", "--name", "0", "--", "echo", "hi"))
}

func TestARefusedTerminalLeavesItsKeyWithTheOwner(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	require.Zero(t, sb.launch(sb.program("sh", "-c", "ulimit -n 64 && berth open")).wait().code)
	owner := "t1"
	for {
		opened := sb.berth("open", "--new")
		if opened.code != 0 {
			require.Contains(t, opened.stderr, "no file descriptors to spare")
			break
		}
		owner = strings.TrimSpace(opened.stdout)
	}
	run := sb.run("--", "true")
	assert.Equal(t, "done", run.State, run.Error)
	assert.Equal(t, owner, run.Terminal)
}

func TestWaitingCallersLeaveRoomToMendThings(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	names := sb.fillWithTerminals()
	sb.ok("run", "--name", "0", "--background", "--", "sh", "-c", "read line")
	for refused := false; !refused; {
		runs, caller := len(sb.runs()), sb.start("run", "--json", "--name", "0", "--", "true")
		sb.eventually("the caller is queued or refused", func() bool { return caller.ended() || len(sb.runs()) > runs })
		if refused = caller.ended(); refused {
			assert.Equal(t, "limit", decode[runJSON](t, caller.wait().stdout).ErrorCode)
		}
	}
	assert.Len(t, sb.ls(), len(names))

	var silent []net.Conn
	for range 40 {
		conn, err := net.Dial("unix", sb.socket)
		require.NoError(t, err)
		silent = append(silent, conn)
	}
	closing := sb.start("close", "--all")
	for _, conn := range silent {
		require.NoError(t, conn.Close())
	}
	assert.Len(t, strings.Fields(closing.wait().stdout), len(names))
	assert.Equal(t, "hi\n", sb.ok("run", "--", "echo", "hi"))
}

// withMounts returns the sandbox as seen from a namespace in which script has changed the mounts.
func (sb *sandbox) withMounts(script string) *sandbox {
	sb.t.Helper()
	if runtime.GOOS != "linux" {
		sb.t.Skip("it needs a mount namespace")
	}
	holder := sb.launch(sb.program(testenv.Need(sb.t, "unshare"), "--map-root-user", "--mount", "sh", "-c", script+" && echo mounted && exec sleep 600"))
	holder.waitStdout("mounted")
	inside := sb.with()
	inside.bin = sb.write(sb.root+"/inside/berth", fmt.Sprintf("#!/bin/sh\nexec %s --preserve-credentials -U -m -t %d env -C \"$PWD\" %s \"$@\"\n",
		testenv.Need(sb.t, "nsenter"), holder.cmd.Process.Pid, sb.bin))
	sb.t.Cleanup(func() { inside.ok("stop") })
	return inside
}

func TestRunsGoOnWhenTheSocketsDiskIsFull(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		disk := sb.root + "/run"
		sb.setenv("BERTH_STATE=" + disk + "/state")
		sb = sb.withMounts("mount -t tmpfs -o size=1m tmpfs " + disk)
		sb.open("--name", "unused")
		// It takes any room that becomes free.
		sb.ok("run", "--background", "--name", "filler", "--", "sh", "-c", `while :; do cat /dev/zero >>"$0/filler"; sleep 0.01; done`, disk)
		sb.waitCapture("t2", "No space left")

		for _, word := range []string{"first", "second"} {
			assert.Equal(t, result{stdout: word + "\n", code: 3}, sb.berth("run", "--name", "unused", "-c", "echo "+word+"; sh -c 'exit 3'").unhurried())
		}
		assert.NotContains(t, sb.ok("capture", "t1"), "space")
		tooLong := sb.run("--name", "unused", "--", "echo", strings.Repeat("x", 40<<10))
		assert.Equal(t, "storage", tooLong.ErrorCode)
		assert.Contains(t, tooLong.Error, "no space left")

		sb.ok("cancel", "r1")
		sb.ok("run", "--name", "unused", "-e", "KEY=hunter2", "--", "rm", disk+"/filler")
		sb.eventually("no secret stays", func() bool {
			return sb.berth("run", "--name", "new", "--", "grep", "-rq", "hunter[2]", disk+"/socket.d").code == 1
		})
	})
}

func TestNoIdIsReusedOnAReadOnlyStateFolder(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.ok("run", "--", "echo", "first")
	sb.ok("stop")
	sb = sb.withMounts(fmt.Sprintf("mount --bind %[1]s %[1]s && mount -o remount,bind,ro %[1]s", sb.state))

	given := []string{"r1", "t1", "w1"}
	for i, restart := range []func(){func() { sb.crash() }, func() { sb.ok("stop") }, func() {}} {
		r := sb.berth("run", "--json", "--name", strconv.Itoa(i), "--", "true")
		assert.Contains(t, r.stdout+r.stderr, "nothing is being saved")
		run := decode[runJSON](t, r.stdout)
		assert.Equal(t, "done", run.State)
		at := decode[locationJSON](t, sb.do("even-out --json --target "+run.Terminal))
		for _, id := range []string{run.ID, at.Terminal, at.Tab} {
			assert.NotContains(t, given, id)
			given = append(given, id)
		}
		restart()
	}
	assert.Equal(t, "no_such_run", decode[runJSON](t, sb.berth("wait", "r2", "--json").stdout).ErrorCode)
	assert.Equal(t, "first\n", sb.ok("wait", "r1"))
}
