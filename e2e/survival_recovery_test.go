package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"berth/internal/machine"
)

// whileDown kills the server, and lets the next one start only after meanwhile.
func (sb *sandbox) whileDown(meanwhile func()) {
	sb.t.Helper()
	server, keeper := sb.info().PID, sb.keeperPID()
	require.NoError(sb.t, syscall.Kill(keeper, syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(keeper, syscall.SIGCONT) }()
	sb.killAndWait(syscall.SIGKILL, server)
	meanwhile()
}

// offerToStoppedShell starts a run in t1, and returns once berth has pressed its key there. The
// shell reads it after resume.
func (sb *sandbox) offerToStoppedShell(script string) (caller *process, resume func()) {
	t := sb.t
	t.Helper()
	ttyPath := strings.TrimSpace(sb.ok("run", "--", "tty"))
	sb.waitCapture("t1", ttyPath+"\n"+prompt)
	shell := sb.ls()[0].PID
	require.NoError(t, syscall.Kill(shell, syscall.SIGSTOP))
	caller = sb.start("run", "--json", "--", "sh", "-c", script)
	sb.eventually("berth's key waits for the shell", func() bool {
		tty, err := os.OpenFile(ttyPath, os.O_RDONLY|syscall.O_NOCTTY, 0)
		require.NoError(t, err)
		defer tty.Close()
		ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(tty.Fd()), Events: unix.POLLIN}}, 0)
		return ready > 0
	})
	return caller, func() { require.NoError(t, syscall.Kill(shell, syscall.SIGCONT)) }
}

// The server cannot tell whether the start of such a run's output died with its predecessor.
func TestRunThatStartsWhileTheServerIsDownIsMarkedTruncated(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	caller, resume := sb.offerToStoppedShell("touch begun; until [ -e go ]; do sleep 0.02; done; exit 7")
	sb.whileDown(func() {
		resume()
		sb.waitFile("begun")
	})
	sb.write("go", "")

	r := caller.wait()
	assert.Equal(t, 7, r.code, r.stderr)
	assert.True(t, decode[runJSON](t, r.stdout).Truncated)
}

// The server dies having taken a run back from the shell, and before it has recorded that.
func TestRunThatADeadServerTookBackStartsOnce(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	caller, resume := sb.offerToStoppedShell("echo once >>count; exit 7")
	journal := sb.info().StateDir + "/runs/journal.jsonl"
	sb.whileDown(func() {
		if attempt := regexp.MustCompile(`"attempt":"(\w+)"`).FindStringSubmatch(sb.read(journal)); attempt != nil {
			_, err := machine.NewLocal(sb.socket+".d/t1", nil).Claim(attempt[1])
			require.NoError(t, err)
		}
		resume()
	})

	r := caller.wait()
	assert.Equal(t, 7, r.code, r.stderr)
	assert.Equal(t, "once\n", sb.read("count"))
}

// A FIFO in place of the saved screen holds each server where a fatal screen would end it.
func TestScreenThatKillsTheServerIsTheOnlyOneDropped(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.ok("run", "--", "echo", "good-screen")
	sb.ok("run", "--name", "bad", "--", "echo", "bad-screen")
	sb.waitScreensSaved(map[string]string{"t1": "good-screen", "t2": "bad-screen"})
	before, info := identities(sb.ls()), sb.info()
	fatal := info.StateDir + "/terminals/t2.screen"
	sb.whileDown(func() {
		require.NoError(t, os.Remove(fatal))
		require.NoError(t, syscall.Mkfifo(fatal, 0o600))
	})

	for deaths := range 2 {
		sb.eventually("a server is loading the screen", func() bool {
			return strings.Contains(sb.read(sb.socket+".d/loading.json"), fmt.Sprintf(`"terminal":2,"deaths":%d`, deaths+1))
		})
		sb.killAndWait(syscall.SIGABRT, sb.onlyDaemon("server"))
	}
	assert.Equal(t, before, identities(sb.ls()))
	assert.Equal(t, "r1", sb.ls()[0].Run)
	assert.Contains(t, sb.ok("capture", "t1"), "good-screen")
	assert.NotContains(t, sb.ok("capture", "t2"), "bad-screen")
	sb.eventually("the log names the loss", func() bool {
		return strings.Contains(sb.read(info.StateDir+"/server.log"), "the scrollback of terminal t2 is lost")
	})
}

// SIGABRT stands for a bug: the server dies of its own accord, with a stack trace.
func TestCrashLoopCostsScreensNotShells(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.ok("run", "--", "echo", "old-screen")
	terminal := sb.ls()[0]
	sb.waitScreensSaved(map[string]string{terminal.ID: "old-screen"})
	sb.crash()
	require.Contains(t, sb.ok("capture", terminal.ID), "old-screen")

	for range 3 {
		sb.killAndWait(syscall.SIGABRT, sb.info().PID)
	}
	assert.NotContains(t, sb.ok("capture", terminal.ID), "old-screen")
	assert.Equal(t, terminal.PID, sb.ls()[0].PID)
	assert.Equal(t, terminal.ID, sb.run("--", "true").Terminal)
	assert.Contains(t, sb.read(sb.info().StateDir+"/crash.log"), "SIGABRT")
}

func TestShellWithoutASavedScreenShowsItsPromptAfterACrash(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"bash", "zsh", "fish"} { // a plain sh has no line editor to redraw it
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			sb := newShellSandbox(t, shell)
			sb.configure("save_contents = false\n")
			size := sb.ok("run", "--", "stty", "size")
			sb.waitState("t1", "idle")
			sb.crash()
			sb.waitCapture("t1", prompt)
			sb.eventually("the size is right again", func() bool { return sb.ok("run", "--", "stty", "size") == size })
		})
	}
}

// A plain sh prints nothing when it is made to redraw, so nothing else ends that early.
func TestCommandRightAfterACrashHasTheTerminalsSize(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.configure("save_contents = false\n")
	sb.ok("open", "--size", "101x30")
	sb.crash()
	assert.Equal(t, "30 101", sb.answer("t1", "stty size"))
	sb.crash()
	assert.Equal(t, "30 101\n", sb.ok("run", "--if-busy", "queue", "--", "stty", "size"))
	sb.crash()
	sb.ok("upgrade")
	assert.Equal(t, "30 101", sb.answer("t1", "stty size"))
}
