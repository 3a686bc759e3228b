package remote

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/fifo"
	"berth/internal/machine"
	"berth/internal/proc"
	"berth/internal/remote/sshtest"
	"berth/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.HeedSignals()
	m.Run()
}

const patience = 60 * time.Second

// terminal is a Command on a pty.
type terminal struct {
	t        *testing.T
	far      environ.Far
	localDir string
	pty      *os.File
	cmd      *exec.Cmd
	// ctx ends when the process on the pty has.
	ctx context.Context

	mu     sync.Mutex
	screen []byte
}

func start(t *testing.T, far environ.Far, farTemp string) *terminal {
	t.Helper()
	// The folder's path is too long for a socket, and no word for a shell.
	tm := &terminal{t: t, far: far, localDir: filepath.Join(t.TempDir(), "it's "+strings.Repeat("long", 30))}
	argv, err := Command(far, tm.localDir)
	require.NoError(t, err)
	tm.cmd = exec.Command(argv[0], argv[1:]...)
	tm.cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "TMPDIR=" + farTemp, "TERM=xterm"}
	tm.pty, err = pty.Start(tm.cmd)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	tm.ctx = ctx
	go func() {
		_ = tm.cmd.Wait()
		cancel()
	}()
	go func() {
		for buf := make([]byte, 4096); ; {
			n, err := tm.pty.Read(buf)
			if err != nil {
				return
			}
			tm.mu.Lock()
			tm.screen = append(tm.screen, buf[:n]...)
			tm.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		_ = syscall.Kill(-tm.cmd.Process.Pid, syscall.SIGHUP)
		<-ctx.Done()
		_ = tm.pty.Close()
	})
	return tm
}

func (tm *terminal) text() string {
	tm.mu.Lock()
	defer tm.mu.Unlock()
	return string(tm.screen)
}

func (tm *terminal) until(what string, holds func() bool) {
	tm.t.Helper()
	if !assert.Eventually(tm.t, holds, patience, 5*time.Millisecond, what) {
		tm.t.Fatalf("the screen:\n%s", tm.text())
	}
}

func (tm *terminal) shows(text string) {
	tm.t.Helper()
	tm.until(text, func() bool { return strings.Contains(tm.text(), text) })
}

func (tm *terminal) typeLine(line string) {
	_, err := tm.pty.WriteString(line + "\n")
	require.NoError(tm.t, err)
}

// connect starts sh over there, and gives its pid.
func (tm *terminal) connect() (machine.Machine, int) {
	tm.t.Helper()
	m, err := Connect(tm.ctx, tm.far, tm.localDir, map[string][]byte{
		"launch":   []byte(`cd "$1"; echo $$ >pid; cat sub/text; PS1='far> ' exec sh -i`),
		"sub/text": []byte("launched\n"),
	})
	require.NoError(tm.t, err, tm.text())
	tm.t.Cleanup(func() { _ = m.Close() })
	tm.shows("launched")
	tm.shows("far> ")
	text, err := m.ReadFile("pid")
	require.NoError(tm.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(tm.t, err)
	return m, pid
}

// run types a command and waits until a process of that name sleeps.
func (tm *terminal) run(m machine.Machine, shell int, line, name string) (look machine.Look, p machine.Process) {
	tm.t.Helper()
	tm.typeLine(line)
	tm.until(name, func() bool {
		look, _ = m.Look(shell)
		i := slices.IndexFunc(look.Processes, func(p machine.Process) bool { return p.Name == name && p.State == proc.Sleeping })
		if i >= 0 {
			p = look.Processes[i]
		}
		return i >= 0
	})
	// That look may have read the tty's settings before the process started.
	look, err := m.Look(shell)
	require.NoError(tm.t, err)
	return look, p
}

func (tm *terminal) ends() int {
	tm.t.Helper()
	<-tm.ctx.Done()
	require.ErrorIs(tm.t, tm.ctx.Err(), context.Canceled, "the process on the pty never ended:\n%s", tm.text())
	return tm.cmd.ProcessState.ExitCode()
}

func (tm *terminal) clearsUp(farTemp string) {
	tm.t.Helper()
	tm.until("an empty folder over there", func() bool {
		left, err := os.ReadDir(farTemp)
		return err == nil && len(left) == 0
	})
}

func overSSH(t *testing.T, farTemp, passphrase string) (environ.Far, *sshtest.Server) {
	t.Helper()
	server := sshtest.Start(t, sshtest.Options{Vars: []string{"HOME=" + t.TempDir(), "TMPDIR=" + farTemp}, Passphrase: passphrase})
	return environ.Far{SSH: sshtest.Host, SSHArgs: []string{"-F", server.Config}}, server
}

func bubblewrap(t *testing.T, farTemp string, options ...string) environ.Far {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux only")
	}
	return environ.Far{Wrapper: append([]string{testenv.Need(t, "bwrap"), "--ro-bind", "/", "/", "--dev", "/dev",
		"--bind", farTemp, farTemp, "--unshare-pid", "--die-with-parent"}, options...)}
}

// closing is a wrapper that passes on no descriptors, as the container tools do.
var closing = []string{"sh", "-c", `exec "$@" 8<&- 9>&-`, "wrapper"}

// forEachWay runs a test on a terminal for each way of opening the second channel.
func forEachWay(t *testing.T, test func(t *testing.T, tm *terminal, farTemp string)) {
	t.Parallel()
	for name, way := range map[string]func(*testing.T, string) environ.Far{
		"ssh": func(t *testing.T, farTemp string) environ.Far {
			far, _ := overSSH(t, farTemp, "")
			return far
		},
		"bwrap": func(t *testing.T, farTemp string) environ.Far { return bubblewrap(t, farTemp, "--proc", "/proc") },
		"second call": func(*testing.T, string) environ.Far {
			return environ.Far{Wrapper: closing, WrapperNoTTY: closing}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			farTemp := t.TempDir()
			test(t, start(t, way(t, farTemp), farTemp), farTemp)
		})
	}
}

func TestFiles(t *testing.T) {
	forEachWay(t, func(t *testing.T, tm *terminal, farTemp string) {
		m, _ := tm.connect()
		var everyByte []byte
		for i := range 256 {
			everyByte = append(everyByte, byte(i), '7')
		}
		for _, data := range [][]byte{{}, []byte("-n"), bytes.Repeat(everyByte, 200), bytes.Repeat([]byte("-"), 9000)} {
			require.NoError(t, m.WriteFile("it's", data))
			read, err := m.ReadFile("it's")
			require.NoError(t, err)
			require.True(t, bytes.Equal(data, read), "wrote %d bytes and read %d", len(data), len(read))
		}
		paths, _ := filepath.Glob(farTemp + "/*/it's")
		require.Len(t, paths, 1)
		for path, mode := range map[string]fs.FileMode{paths[0]: 0o600, filepath.Dir(paths[0]): 0o700} {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Equal(t, mode, info.Mode().Perm())
		}
		require.NoError(t, m.WriteFile("token", nil))
		for range 2 {
			for name, want := range map[string]bool{"free": true, "token": false} {
				claimed, err := m.Claim(name)
				require.NoError(t, err)
				assert.Equal(t, want, claimed, name)
			}
		}
		require.NoError(t, m.Remove("token", "missing"))
		_, err := m.ReadFile("token")
		assert.ErrorIs(t, err, fs.ErrNotExist)
	})
}

func TestLookAndSignal(t *testing.T) {
	forEachWay(t, func(t *testing.T, tm *terminal, _ string) {
		m, shell := tm.connect()
		look, err := m.Look(shell)
		require.NoError(t, err)
		assert.Equal(t, shell, look.Foreground)
		require.Len(t, look.Processes, 1)

		look, sleep := tm.run(m, shell, "sleep 600", "sleep")
		assert.Equal(t, machine.Process{PID: sleep.PID, Parent: shell, Group: look.Foreground, State: proc.Sleeping, Name: "sleep"}, sleep)
		assert.True(t, look.Canonical && look.Echo)
		require.NoError(t, m.Signal(-look.Foreground, syscall.SIGTERM))
		tm.typeLine("echo status $?")
		tm.shows("status 143")
		require.ErrorIs(t, m.Signal(sleep.PID, syscall.SIGTERM), syscall.ESRCH)

		look, _ = tm.run(m, shell, "stty -echo; cat", "cat")
		assert.False(t, look.Echo)
		if runtime.GOOS == "linux" {
			tm.until("cat reading the tty", func() bool {
				look, _ := m.Look(shell)
				return len(look.Processes) == 2 && look.Processes[1].Input == proc.OnlyInput
			})
		}
	})
}

func TestShellsExitEndsTheConnection(t *testing.T) {
	forEachWay(t, func(t *testing.T, tm *terminal, farTemp string) {
		m, shell := tm.connect()
		tm.typeLine("kill -9 $$")
		assert.Equal(t, 137, tm.ends())
		tm.clearsUp(farTemp)
		_, err := m.Look(shell)
		assert.True(t, fault.Is(err, fault.Lost), "%v", err)
	})
}

func TestCloseEndsWhatIgnoresHangUp(t *testing.T) {
	forEachWay(t, func(t *testing.T, tm *terminal, farTemp string) {
		m, shell := tm.connect()
		// The FIFO has a reader for as long as the process lives, in whatever pid namespace.
		held := farTemp + "/held"
		require.NoError(t, syscall.Mkfifo(held, 0o600))
		tm.run(m, shell, `(trap '' HUP; exec sleep 600 <>"$TMPDIR/held") &`, "sleep")
		require.NoError(t, m.Close())
		tm.ends()
		tm.until("the end of sleep", func() bool {
			f, err := fifo.Open(held, syscall.O_WRONLY)
			return err != nil || f.Close() != nil
		})
		require.NoError(t, os.Remove(held))
		tm.clearsUp(farTemp)
	})
}

func TestLaterServerTakesOver(t *testing.T) {
	forEachWay(t, func(t *testing.T, tm *terminal, _ string) {
		first, shell := tm.connect()
		// The first server dies with a file half sent and a reply unread.
		c := first.(*farMachine).channel
		require.NoError(t, c.send("create\nappend 'half'\nbegin old; look 1; end old"))
		c.close()

		m, err := Reconnect(tm.localDir)
		require.NoError(t, err)
		defer m.Close()
		require.NoError(t, m.WriteFile("run", []byte("whole")))
		read, err := m.ReadFile("run")
		require.NoError(t, err)
		assert.Equal(t, "whole", string(read))
		look, err := m.Look(shell)
		require.NoError(t, err)
		assert.Equal(t, shell, look.Foreground)
	})
}

func TestSSHAsksOnceAndClearsUpAfterADrop(t *testing.T) {
	t.Parallel()
	farTemp := t.TempDir()
	far, server := overSSH(t, farTemp, "open sesame")
	tm := start(t, far, farTemp)
	tm.shows("passphrase")
	tm.typeLine("open sesame")
	m, shell := tm.connect()
	assert.Equal(t, 1, server.Connections())
	tm.run(m, shell, "sleep 600", "sleep")

	server.Drop()
	assert.Equal(t, 255, tm.ends())
	tm.clearsUp(farTemp)
	_, err := m.Look(shell)
	assert.True(t, fault.Is(err, fault.Lost), "%v", err)
}

func TestACallThatIsNotAnsweredEnds(t *testing.T) {
	t.Parallel()
	tm := start(t, environ.Far{Wrapper: []string{"env"}}, t.TempDir())
	m, _ := tm.connect()
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	c := m.(*farMachine).channel
	_, err := c.call(ctx, "read -r _ <.go")
	require.EqualError(t, err, "the other machine does not answer")

	tm.typeLine("echo >.go")
	read, err := m.ReadFile("sub/text")
	require.NoError(t, err)
	assert.Equal(t, "launched\n", string(read), "the late reply is skipped")
}

func TestUnsuitableWrappersSayWhy(t *testing.T) {
	t.Parallel()
	for want, way := range map[string]func(*testing.T, string) environ.Far{
		"no-such-wrapper: command not found": func(*testing.T, string) environ.Far { return environ.Far{Wrapper: []string{"no-such-wrapper"}} },
		"set wrapper_no_tty":                 func(*testing.T, string) environ.Far { return environ.Far{Wrapper: closing} },
		"no controlling terminal":            func(t *testing.T, dir string) environ.Far { return bubblewrap(t, dir, "--new-session") },
		"neither in /proc":                   func(t *testing.T, dir string) environ.Far { return bubblewrap(t, dir) },
		"no such container": func(*testing.T, string) environ.Far {
			return environ.Far{Wrapper: closing, WrapperNoTTY: []string{"sh", "-c", "echo no such container >&2"}}
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			farTemp := t.TempDir()
			tm := start(t, way(t, farTemp), farTemp)
			_, err := Connect(tm.ctx, tm.far, tm.localDir, nil)
			require.Error(t, err)
			if !strings.Contains(err.Error(), want) {
				tm.shows(want)
			}
		})
	}
}

func TestScriptsSurviveEveryLoginShell(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"sh", "bash", "zsh", "fish", "tcsh"} {
		t.Run(shell, func(t *testing.T) {
			words := []string{oneLine("tty.sh"), oneLine("wait.sh"), oneLine("channel.sh")}
			cmd := exec.Command(testenv.Need(t, shell), "-c", "exec printf %s "+quoteAll(words))
			cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + os.Getenv("PATH")}
			out, err := cmd.Output()
			require.NoError(t, err)
			assert.Equal(t, strings.Join(words, ""), string(out))
		})
	}
}

func TestContainerToolsNeedNoSecondCommand(t *testing.T) {
	for wrapper, want := range map[string]string{
		"docker exec -it web":                 "docker exec -i web",
		"/usr/bin/podman exec -i -t -u 1 web": "/usr/bin/podman exec -i -u 1 web",
		"docker compose exec web":             "docker compose exec -T web",
		"kubectl exec --stdin --tty pod --":   "kubectl exec --stdin pod --",
		"bwrap --ro-bind / /":                 "",
	} {
		assert.Equal(t, want, strings.Join(wrapperWithoutTTY(environ.Far{Wrapper: strings.Fields(wrapper)}), " "))
	}
}

func TestLookReadsPsAndWholeTables(t *testing.T) {
	want := machine.Look{Foreground: 30, Canonical: true, Processes: []machine.Process{
		{PID: 20, Parent: 10, Group: 20, State: proc.Sleeping, Name: "zsh"},
		{PID: 30, Parent: 20, Group: 30, State: proc.Stopped, Name: "a) b"},
	}}
	for _, table := range []string{
		"   10  1 10 30 Ss /bin/sh\n   20 10 20 30 S -zsh\n12345 1 5 0 R other\n30 20 30 30 T+ /opt/a) b\n31 30 30 30 Z+ (gone)\n",
		"10 (sh) S 1 10 10 34816 30\n20 (zsh) S 10 20 10 34816 30 0\n30 (a) b) T 20 30 10 34816 30 0\n31 (gone) Z 30 30 10 34816 30\n",
	} {
		assert.Equal(t, want, parseLook("isig icanon -echo echoe\nprocesses\n"+table, 20))
	}
}
