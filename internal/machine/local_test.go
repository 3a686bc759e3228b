package machine_test

import (
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/keeper"
	"berth/internal/machine"
	"berth/internal/proc"
	"berth/internal/testenv"
)

func start(t testing.TB, script string) (*keeper.Shell, *machine.Local) {
	t.Helper()
	shell, err := keeper.Direct{}.Start(keeper.Command{
		Path: "/bin/sh", Args: []string{"sh", "-c", script}, Env: os.Environ(), Dir: t.TempDir(), Cols: 80, Rows: 24,
	})
	require.NoError(t, err)
	go func() { _, _ = io.Copy(io.Discard, shell.Pty) }()
	t.Cleanup(func() {
		proc.EndTree(shell.PID, 0)
		_ = shell.Pty.Close()
	})
	return shell, machine.NewLocal(filepath.Join(t.TempDir(), "private"), shell.Pty)
}

func lookUntil(t testing.TB, shell *keeper.Shell, local *machine.Local, holds func(machine.Look) bool) (look machine.Look) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		look, err = local.Look(shell.PID)
		return err == nil && holds(look)
	}, 20*time.Second, 2*time.Millisecond)
	return look
}

func reading(look machine.Look) bool {
	return slices.ContainsFunc(look.Processes, func(p machine.Process) bool { return p.Input == proc.OnlyInput })
}

func TestFiles(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "private")
	var local machine.Machine = machine.NewLocal(dir, nil)
	for range 2 {
		first, err := local.Claim("claim")
		require.NoError(t, err)
		second, err := local.Claim("claim")
		require.NoError(t, err)
		require.NoError(t, local.WriteFile("taken", nil))
		taken, err := local.Claim("taken")
		require.NoError(t, err)
		assert.Equal(t, []bool{true, true, false}, []bool{first, second, taken})

		require.NoError(t, local.WriteFile("sub/file", []byte("\xff")))
		data, err := local.ReadFile("sub/file")
		require.NoError(t, err)
		assert.Equal(t, "\xff", string(data))
		require.NoError(t, local.Remove("missing", "sub/file"))
		_, err = local.ReadFile("sub/file")
		require.ErrorIs(t, err, fs.ErrNotExist)

		require.NoError(t, local.Close())
		assert.NoDirExists(t, dir)
	}
}

func TestLookSeesModesProcessesAndUnreadInput(t *testing.T) {
	t.Parallel()
	shell, local := start(t, "stty -echo -icanon; sleep 600; :")
	// A look reads the modes and the processes at different moments.
	look := lookUntil(t, shell, local, func(l machine.Look) bool {
		return len(l.Processes) == 2 && l.Processes[1].Name == "sleep" && !l.Echo && !l.Canonical
	})
	assert.Equal(t, shell.PID, look.Foreground)
	assert.Equal(t, shell.PID, look.Processes[1].Parent)

	_, err := shell.Pty.WriteString("abc")
	require.NoError(t, err)
	look, err = local.Look(shell.PID)
	require.NoError(t, err)
	assert.Equal(t, 3, look.Unread)

	require.NoError(t, local.Signal(look.Processes[1].PID, syscall.SIGSTOP))
	lookUntil(t, shell, local, func(l machine.Look) bool { return l.Processes[1].State == proc.Stopped })
	require.ErrorIs(t, local.Signal(0, 0), syscall.ESRCH)
}

func TestLookSeesWhoWaitsForInput(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	t.Parallel()
	testenv.Need(t, "python3")
	for name, script := range map[string]string{
		"read":     "read line",
		"/dev/tty": "head -n1 /dev/tty </dev/null",
		"select":   `python3 -Sc 'import select; select.select([0],[],[])'`,
		"poll":     `python3 -Sc 'import select; p=select.poll(); p.register(0,1); p.poll()'`,
		"epoll":    `python3 -Sc 'import select; p=select.epoll(); p.register(0,1); p.poll()'`,
		"thread":   `python3 -Sc 'import threading,os; threading.Thread(target=os.read,args=(0,9)).start()'`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			shell, local := start(t, script+"; sleep 600 | cat")
			lookUntil(t, shell, local, reading)
			_, err := shell.Pty.WriteString("\n")
			require.NoError(t, err)
			look := lookUntil(t, shell, local, func(l machine.Look) bool {
				return slices.ContainsFunc(l.Processes, func(p machine.Process) bool { return p.Name == "cat" && p.State == proc.Sleeping })
			})
			assert.False(t, reading(look), "a pipe is not the terminal")
		})
	}
}

func BenchmarkLook(b *testing.B) {
	shell, local := start(b, "read line")
	for b.Loop() {
		_, _ = local.Look(shell.PID)
	}
}
