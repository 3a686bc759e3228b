package e2e

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestDeletedSocketIsMadeAgain(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		terminal, server := sb.open(), sb.info().PID
		for _, path := range []string{sb.socket, filepath.Dir(sb.socket)} {
			sb.eventually(path+" is gone", func() bool { return os.RemoveAll(path) == nil })
			assert.Equal(t, server, sb.info().PID)
			run := sb.run("--", "echo", "hi")
			assert.Equal(t, []string{terminal.ID, "hi\n"}, []string{run.Terminal, run.Output})
		}
		require.NoError(t, os.Remove(sb.socket))
		sb.killAndWait(syscall.SIGKILL, server)
		assert.Equal(t, terminal.PID, sb.open().PID)
	})
}

func TestDeletedStateFolderCostsNoTerminal(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	terminal := sb.open()
	sb.eventually("the state folder is gone", func() bool { return os.RemoveAll(sb.state) == nil })
	run := sb.run("--", "echo", "hi")
	assert.Equal(t, []string{terminal.ID, "hi\n"}, []string{run.Terminal, run.Output})
}

func TestLongSocketPath(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.socket = filepath.Join(sb.root, strings.Repeat("a long folder/", 20), "socket")
	sb.setenv("BERTH_SOCKET=" + sb.socket)
	assert.Equal(t, sb.socket+"\n", sb.ok("run", "--", "printenv", "BERTH_SOCKET"))
	sb.crash()
}

// The starter ignores signals, as nohup makes it, holds a pipe, and has its whole group killed.
func TestServerOwesNothingToItsStarter(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	defer reader.Close()
	cmd := sb.program("sh", "-c", `trap '' HUP INT QUIT TSTP PIPE; berth open; exec sleep 600`)
	cmd.ExtraFiles = []*os.File{writer, nil, nil, nil, nil, nil, writer}
	starter := sb.launch(cmd)
	require.NoError(t, writer.Close())
	starter.waitStdout("t1")
	server, keeper := sb.info().PID, sb.keeperPID()

	require.NoError(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL))
	starter.wait()
	require.NoError(t, reader.SetReadDeadline(time.Now().Add(patience)))
	_, err = io.ReadAll(reader)
	require.NoError(t, err, "berth keeps its starter's pipe open")

	for _, pid := range []int{server, keeper} {
		require.NoError(t, syscall.Kill(pid, syscall.SIGHUP))
	}
	for name, sig := range map[string]syscall.Signal{"HUP": syscall.SIGHUP, "PIPE": syscall.SIGPIPE, "QUIT": syscall.SIGQUIT} {
		assert.Equal(t, 128+int(sig), sb.berth("run", "--", "sh", "-c", "kill -"+name+" $$").code, name)
	}
	assert.Equal(t, []int{server, keeper}, []int{sb.info().PID, sb.keeperPID()})
}

func TestForegroundServer(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	server := sb.start("server")
	sb.waitFile(sb.socket)
	assert.Equal(t, server.cmd.Process.Pid, sb.info().PID)
	second := sb.berth("server")
	assert.Equal(t, 1, second.code)
	assert.Contains(t, second.stderr, "already running")

	terminal := sb.open()
	server.signal(syscall.SIGINT)
	assert.Equal(t, result{}, server.wait())
	assert.False(t, alive(terminal.PID))
	assert.NoFileExists(t, sb.socket)
}

func TestAnotherUserIsRefused(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("only root can be another user")
	}
	sb := newSandbox(t)
	python := testenv.Need(t, "python3")
	sb.open()
	// Even with the permissions out of the way.
	for _, path := range []string{sb.root, filepath.Dir(sb.socket), sb.socket} {
		require.NoError(t, os.Chmod(path, 0o777))
	}
	const script = `import os, socket, sys
s = socket.socket(socket.AF_UNIX); os.seteuid(int(sys.argv[2])); s.connect(sys.argv[1]); print(s.recv(5))`
	greeting := func(uid string) string {
		return sb.launch(sb.program(python, "-c", script, sb.socket, uid)).wait().stdout
	}
	assert.Equal(t, "b'berth'\n", greeting("0"))
	assert.Equal(t, "b''\n", greeting("54321"))
}

func TestRunningOutOfPtysIsARefusal(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it needs a mount namespace")
	}
	sb := newSandbox(t)
	const script = `mount -t devpts -o max=2,ptmxmode=666 devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx && exec berth server`
	sb.launch(sb.program(testenv.Need(t, "unshare"), "--map-root-user", "--mount", "sh", "-c", script))
	sb.waitFile(sb.socket)
	first := sb.open()
	sb.open("--name", "second")

	refused := sb.run("--name", "third", "--", "true")
	assert.Equal(t, []string{"failed", "limit"}, []string{refused.State, refused.ErrorCode})
	assert.Contains(t, refused.Error, "cannot open a pty: the system has none left")
	assert.Len(t, sb.ls(), 2)

	sb.ok("close", first.ID)
	sb.eventually("the pty is free again", func() bool { return sb.berth("run", "--name", "third", "--", "true").code == 0 })
}

func TestShellThatExitsAtOnce(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.startup("echo goodbye; exit 3")
	r := sb.berth("run", "--", "true")
	assert.Equal(t, 125, r.code)
	assert.Contains(t, r.stderr, "3")
	assert.Empty(t, sb.ls())
}

// daemonUsage is what the server and the keeper hold.
type daemonUsage struct{ descriptors, processes, kilobytes int }

func (sb *sandbox) daemonUsage(pids ...int) daemonUsage {
	usage := daemonUsage{processes: len(sb.processes())}
	for _, pid := range pids {
		fds, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
		require.NoError(sb.t, err)
		usage.descriptors += len(fds)
		_, rest, _ := strings.Cut(sb.read(fmt.Sprintf("/proc/%d/status", pid)), "RssAnon:")
		kilobytes, err := strconv.Atoi(strings.Fields(rest)[0])
		require.NoError(sb.t, err)
		usage.kilobytes += kilobytes
	}
	return usage
}

// goroutines ends the server with the signal that makes it list them, and waits for the next.
func (sb *sandbox) goroutines() int {
	info := sb.info()
	require.NoError(sb.t, os.Truncate(info.StateDir+"/crash.log", 0))
	sb.killAndWait(syscall.SIGQUIT, info.PID)
	return strings.Count(sb.read(info.StateDir+"/crash.log"), "\ncreated by berth/")
}

func TestManyTerminalsLeaveNothingBehind(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	sb := newShellSandbox(t, "sh")
	few, many := testenv.Scale(2, 50), testenv.Scale(20, 500)
	// Between them the terminals hold text that does not compress, far more than the memory's noise.
	filler := 12 << 20 / many
	if raceDetector() {
		filler = 1 // its own memory hides the server's, so CI runs this test without it too
	}
	var pids []int
	cycle := func(count int) (perTerminal time.Duration, open daemonUsage) {
		began := time.Now()
		for n := range count {
			name := strconv.Itoa(n)
			require.Equal(t, "hi\n", sb.ok("run", "--name", name, "--", "echo", "hi"))
			sb.ok("run", "--name", name, "--quiet", "-c", fmt.Sprintf("head -c %d /dev/urandom | base64", filler))
		}
		require.Len(t, sb.ls(), count)
		open = sb.daemonUsage(pids...)
		sb.ok("close", "--all")
		return time.Since(began) / time.Duration(count), open
	}
	cycle(1)
	goroutines := sb.goroutines()
	require.Positive(t, goroutines)

	pids = []int{sb.info().PID, sb.keeperPID()}
	fresh := sb.daemonUsage(pids...)
	perFew, _ := cycle(few)
	start := sb.daemonUsage(pids...)
	start.kilobytes = fresh.kilobytes // by now there is garbage, which would hide a leak
	perMany, peak := cycle(many)

	// In kilobytes: what the first collections and spare threads leave, 3 to 4 MB, and for each
	// terminal its run's record and the runtime's, which it uses again.
	allowed := start.kilobytes + 8<<10 + 16*many
	require.True(t, raceDetector() || peak.kilobytes > allowed, "a leak of all %+v would pass", peak)
	var end daemonUsage
	level := poll(func() bool {
		end = sb.daemonUsage(pids...)
		return end.descriptors <= start.descriptors && end.processes == len(pids) && (raceDetector() || end.kilobytes <= allowed)
	})
	assert.True(t, level, "from %+v to %+v", start, end)
	assert.LessOrEqual(t, sb.goroutines(), goroutines+2, "the last request's may not have ended yet")
	t.Logf("per terminal: %v for %d, %v for %d; usage %+v, then %+v, then %+v", perFew, few, perMany, many, start, peak, end)
}
