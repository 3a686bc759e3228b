package proc_test

import (
	"bufio"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/keeper"
	"berth/internal/proc"
	"berth/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.HeedSignals()
	m.Run()
}

// start runs a script that prints a line of pids once it is set up.
func start(t *testing.T, dir, script string) (*keeper.Shell, []int) {
	t.Helper()
	t.Parallel()
	shell, err := keeper.Direct{}.Start(keeper.Command{Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: os.Environ(), Dir: dir})
	require.NoError(t, err)
	t.Cleanup(func() {
		proc.EndTree(shell.PID, 0)
		_ = shell.Pty.Close()
	})
	require.NoError(t, shell.Pty.SetReadDeadline(time.Now().Add(20*time.Second)))
	line, err := bufio.NewReader(shell.Pty).ReadString('\n')
	require.NoError(t, err)
	var pids []int
	for word := range strings.FieldsSeq(line) {
		pid, err := strconv.Atoi(word)
		require.NoError(t, err, line)
		require.True(t, proc.Alive(pid))
		pids = append(pids, pid)
	}
	return shell, pids
}

func TestEndTreeKillsWhatIgnoresTheHangUp(t *testing.T) {
	testenv.Need(t, "python3")
	shell, pids := start(t, "/", `trap '' HUP
		orphan=$(sleep 600 >/dev/null & echo $!)
		python3 -Sc "import os,time; os.setsid(); print($$, $orphan, os.getpid(), flush=True); time.sleep(600)"; :`)
	require.Len(t, pids, 3)
	proc.EndTree(shell.PID, 50*time.Millisecond)
	for _, pid := range pids {
		assert.False(t, proc.Alive(pid))
	}
	assert.Equal(t, keeper.Status{Known: true, Code: 137, Signal: syscall.SIGKILL}, <-shell.Exit)
}

func TestEndTreeLetsAStoppedShellTidyUp(t *testing.T) {
	dir := t.TempDir()
	shell, _ := start(t, dir, `trap 'sleep 0.05; touch tidied; exit 3' HUP; echo $$; read line`)
	// A signal just before the read would not interrupt it, and the trap would never run.
	require.Eventually(t, func() bool {
		info, err := proc.Stat(shell.PID)
		return err == nil && info.State == proc.Sleeping
	}, 20*time.Second, time.Millisecond)
	require.NoError(t, syscall.Kill(shell.PID, syscall.SIGSTOP))
	proc.EndTree(shell.PID, time.Minute)
	assert.FileExists(t, filepath.Join(dir, "tidied"))
	assert.Equal(t, keeper.Status{Known: true, Code: 3}, <-shell.Exit)
}

func TestEndTreeFindsWhatAnExitedShellLeft(t *testing.T) {
	shell, pids := start(t, "/", `trap '' HUP; sleep 600 & echo $!`)
	proc.AwaitExit(shell.PID)
	require.True(t, proc.Alive(pids[0]))
	proc.EndTree(shell.PID, 0)
	assert.False(t, proc.Alive(pids[0]))
}

func TestNameAndDirectory(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	shell, _ := start(t, dir, `cp /bin/sh 'a) Z (b'; exec './a) Z (b' -c 'echo $$; read line'`)
	info, err := proc.Stat(shell.PID)
	require.NoError(t, err)
	assert.Equal(t, "a) Z (b", info.Name)
	cwd, err := proc.Cwd(shell.PID)
	require.NoError(t, err)
	assert.Equal(t, dir, cwd)
	group, err := proc.Foreground(shell.Pty)
	require.NoError(t, err)
	assert.Equal(t, shell.PID, group)
}

func TestFindIsAskedOfEveryProgramAndOfNoThreadOfTheKernel(t *testing.T) {
	_, pids := start(t, t.TempDir(), "echo $$; read line")
	var found []int
	for _, p := range proc.Find(func([]string) bool { return true }) {
		found = append(found, p.PID)
	}
	assert.Subset(t, found, []int{pids[0], os.Getpid()})
	if p, _ := proc.Stat(2); p.Name == "kthreadd" {
		tree, err := proc.Tree(2)
		require.NoError(t, err)
		assert.NotContains(t, found, tree[1].PID)
	}
}
