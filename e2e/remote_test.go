package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/remote/sshtest"
	"berth/internal/testenv"
)

// remoteBox defines the environment box: a real sshd, whose sessions have the sandbox's home and
// shell. more is added to its table.
func (sb *sandbox) remoteBox(passphrase, more string) *sshtest.Server {
	sb.t.Helper()
	server := sshtest.Start(sb.t, sshtest.Options{Passphrase: passphrase, Vars: []string{"HOME=" + sb.home, "ENV=" + sb.home + "/.shrc",
		"SHELL=" + testenv.Need(sb.t, sb.shell), "TMPDIR=" + sb.mkdir(sb.root+"/far"), "LANG=C.UTF-8"}})
	sb.configure(fmt.Sprintf("[env.box]\nssh = %q\nssh_args = ['-F', %q]\n%s", sshtest.Host, server.Config, more))
	return server
}

func remoteRun(args ...string) []string { return append([]string{"run", "--env", "box"}, args...) }

func (sb *sandbox) remoteClearsUp() {
	sb.t.Helper()
	sb.eventually("the private folder over there is gone", func() bool {
		left, _ := filepath.Glob(sb.root + "/far/berth-*")
		return len(left) == 0
	})
}

func TestRemoteClearsUpWithoutItsSecondChannel(t *testing.T) {
	t.Parallel()
	for _, sh := range []string{"dash", "bash", "ksh"} {
		t.Run(sh, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.remoteBox("", "")
			require.NoError(t, os.Symlink(testenv.Need(t, sh), sb.mkdir("far-bin")+"/sh"))
			sb.startup("PATH=" + sb.mkdir("far-bin") + ":$PATH") // bash reads it even for the command that sshd gives it
			ssh := "#!/bin/sh\ncase $* in *ControlMaster=no*) exec sleep 600 ;; esac\nexec " + testenv.Need(t, "ssh") + " \"$@\"\n"
			sb.prependPath(filepath.Dir(sb.write("bin/ssh", ssh)))
			sb.ok(remoteRun("--no-wait", "--", "true")...)
			sb.eventually("the far side waits", func() bool {
				made, _ := filepath.Glob(sb.root + "/far/berth-*/.tty")
				return len(made) > 0
			})
			sb.ok("close", "--all")
			sb.remoteClearsUp()
		})
	}
}

func TestRemoteRacingCallersShareOneConnection(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	server := sb.remoteBox("", "")
	var racers []*process
	for i := range 20 {
		racers = append(racers, sb.start(remoteRun("--json", "--", "sh", "-c", fmt.Sprintf("echo %d $BERTH_TEST_FAR; exit %[1]d", i))...))
	}
	created := 0
	for i, racer := range racers {
		ended := racer.wait()
		r := decode[runJSON](t, ended.stdout)
		assert.Equal(t, []any{"t1", "box", fmt.Sprintf("%d 1\n", i), i}, []any{r.Terminal, r.Env, r.Output, ended.code})
		if r.Created {
			created++
		}
	}
	assert.Equal(t, 1, created)
	assert.Equal(t, 1, server.Connections())
}

// remoteKeepsTheRules checks the runs of an environment called box, which sets FROM_CONFIG and has
// the sandbox's files.
func remoteKeepsTheRules(t *testing.T, sb *sandbox) {
	assert.Equal(t, sb.home+"\n", sb.ok(remoteRun("--", "pwd")...))
	assert.Equal(t, "it's here", sb.envVar("FROM_CONFIG", "--env", "box"))
	assert.Equal(t, "1", sb.envVar("ONCE", "--env", "box", "-e", "ONCE=1"))
	assert.Equal(t, 255, sb.berth(remoteRun("-c", "exit 255")...).code)
	assert.Equal(t, 127, sb.berth(remoteRun("--", "no-such-program")...).code)

	interrupted := sb.start(remoteRun("--", "sh", "-c", "echo begun; exec sleep 600")...)
	interrupted.waitStdout("begun")
	interrupted.signal(syscall.SIGINT)
	assert.Equal(t, 130, interrupted.wait().code)
	typedAt := sb.start(remoteRun("--", "sh", "-c", "echo begun; exec sleep 600")...)
	typedAt.waitStdout("begun")
	sb.ok("send", "t1", "--keys", "ctrl+c")
	assert.Equal(t, 130, typedAt.wait().code)
	assert.Equal(t, "t1", sb.run("--env", "box", "--", "true").Terminal)

	dir := sb.mkdir("it's [a] & b é")
	args := []string{"", "*", "$HOME", "a!b", "a\tb", "a\nb", "\xff", strings.Repeat("0123456789", 10_000)}
	sb.ok(remoteRun(append([]string{"--cwd", dir, "--", "sh", "-c", `printf '%s\0' "$PWD" "$@" >seen`, "sh"}, args...)...)...)
	assert.Equal(t, append(append([]string{dir}, args...), ""), strings.Split(sb.read(dir+"/seen"), "\x00"))

	sb.ok(remoteRun("--cwd", "project", "-c", "export HOME=/usr")...)
	for _, fromHome := range []string{"project", "~/project"} {
		assert.Equal(t, sb.dir+"\n", sb.ok(remoteRun("--cwd", fromHome, "--", "pwd")...))
	}
	missing := sb.berth(remoteRun("--cwd", "/no/such/folder", "--", "true")...)
	assert.Equal(t, 125, missing.code)
	assert.Contains(t, missing.stderr, "/no/such/folder")
	refused := sb.berth(remoteRun("--stdin", "--", "cat")...)
	assert.Equal(t, 125, refused.code)
	assert.Contains(t, refused.stderr, "--stdin")
}

const remoteVars = "vars = { FROM_CONFIG = \"it's here\" }\n"

func TestRemoteRunsOverSSH(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.remoteBox("", remoteVars)
		remoteKeepsTheRules(t, sb)
		sb.ok("close", "--all")
		sb.remoteClearsUp()
	})
}

func TestRemoteRunsInBubblewrap(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("bubblewrap is for Linux only")
	}
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.configure(fmt.Sprintf("[env.box]\nwrapper = [%q, '--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--tmpfs', '/tmp', "+
			"'--bind', %q, %[2]q, '--unshare-pid', '--die-with-parent']\n%s", testenv.Need(t, "bwrap"), sb.home, remoteVars))
		remoteKeepsTheRules(t, sb)
		assert.Equal(t, 1, sb.berth(remoteRun("--", "test", "-e", sb.state)...).code, "none of the server's files is there")
	})
}

func TestRemoteRunLeavesThePersonsPlaceAndLine(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		venv := sb.venv(".venv")
		sb.remoteBox("", "base = '.venv'\npath = ['~/bin']\n")
		key := []string{"--env", "box", "--cwd", "project"}
		sb.open(key...)
		sb.envType("t1", "cd /; deactivate")
		sb.ok("send", "t1", "echo half-typed in")
		sb.waitCapture("t1", "half-typed in")
		assert.Equal(t, venv, sb.envPrefix(key...))
		assert.Equal(t, venv, sb.envVar("VIRTUAL_ENV", key...))
		assert.True(t, strings.HasPrefix(sb.envVar("PATH", key...), sb.home+"/bin:"+venv+"/bin:"))
		sb.eventually("the line is back", func() bool {
			return strings.HasSuffix(strings.TrimSpace(sb.ok("capture", "t1")), "echo half-typed in")
		})
		sb.ok("send", "t1", "--enter", " $PWD.")
		sb.waitCapture("t1", "half-typed in /.")
		assert.Len(t, sb.ls(), 1)

		require.NoError(t, os.RemoveAll(venv))
		assert.Equal(t, "bad_environment", sb.run(append(key, "--", "true")...).ErrorCode)
	})
}

func TestRemoteStubbornProcessesAreEnded(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.remoteBox("", "")
	stubborn := func() (*process, int) {
		run := sb.start(remoteRun("--", "sh", "-c", "trap '' INT HUP TERM; echo $$; exec sleep 600")...)
		run.waitStdout("\n")
		pid, err := strconv.Atoi(strings.TrimSpace(run.stdout.String()))
		require.NoError(t, err)
		return run, pid
	}
	run, pid := stubborn()
	run.signal(syscall.SIGTERM)
	assert.Equal(t, 130, run.wait().code)
	assert.False(t, alive(pid))

	run, pid = stubborn()
	sb.ok("close", "--all")
	assert.Equal(t, 130, run.wait().code)
	sb.eventually("the command has ended", func() bool { return !alive(pid) })
	sb.remoteClearsUp()
}

func TestRemoteEditorIsLeftAlone(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.remoteBox("", "")
	file := sb.write("notes", "untouched\n")
	sb.open("--env", "box")
	sb.ok("send", "t1", "--enter", testenv.Need(t, "nano")+" "+file)
	sb.waitCapture("t1", "untouched")
	r := sb.run("--env", "box", "--", "echo", "hi")
	assert.Equal(t, []string{"t2", "hi\n"}, []string{r.Terminal, r.Output})
	assert.NotContains(t, sb.waitCapture("t1", "untouched"), "Modified")
	sb.ok("close", "t1")
	assert.Equal(t, "t2", sb.run("--env", "box", "--", "true").Terminal)
}

func TestRemoteDroppedConnectionLosesTheRun(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"network", "client", "second channel"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			server := sb.remoteBox("", "")
			run := sb.start(remoteRun("--json", "--", "sh", "-c", "echo $$ >pid; exec sleep 600")...)
			sb.eventually("the command runs", func() bool { return sb.read(sb.home+"/pid") != "" })
			switch how {
			case "network":
				server.Drop()
			case "client":
				require.NoError(t, syscall.Kill(sb.ls()[0].PID, syscall.SIGKILL))
			default: // which may be the first to notice either of those
				require.Zero(t, sb.launch(sb.program("sh", "-c", `kill "$(cat "$0"/far/*/.agent)"`, sb.root)).wait().code)
			}
			ended := run.wait()
			assert.Equal(t, 125, ended.code)
			assert.Equal(t, "lost", decode[runJSON](t, ended.stdout).State)
			sb.remoteClearsUp()
			pid, err := strconv.Atoi(strings.TrimSpace(sb.read(sb.home + "/pid")))
			require.NoError(t, err)
			sb.eventually("the command has ended", func() bool { return !alive(pid) })

			again := sb.run("--env", "box", "--", "echo", "back")
			assert.Equal(t, []string{"t2", "back\n"}, []string{again.Terminal, again.Output})
		})
	}
}

func TestRemoteQuestionsAndFailuresAreShown(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	server := sb.remoteBox("open sesame", "")
	run := sb.start(remoteRun("--", "echo", "in")...)
	sb.eventually("a terminal is starting", func() bool { return len(sb.ls()) == 1 })
	sb.waitCapture("t1", "passphrase")
	sb.ok("send", "t1", "--enter", "open sesame")
	assert.Equal(t, "in\n", run.wait().stdout)

	require.NoError(t, os.Remove(filepath.Dir(server.Config)+"/user"))
	r := sb.berth(remoteRun("--name", "second", "--", "true")...)
	assert.Equal(t, 125, r.code)
	assert.Contains(t, r.stderr, "Permission denied")
}

func TestRemoteFailingWrapperIsQuoted(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).withoutTimeLimits()
	// It lets go of the second channel, and is slow to complain. Any pause must give the same result.
	sb.configure("[env.box]\nwrapper = ['sh', '-c', 'read -r _ <&8; exec 8<&- 9>&-; sleep 0.1; echo no such container; exit 1']\n")
	sb.envRefused("box", "cannot reach box: no such container")
}

func TestRemoteRunOutlivesTheServer(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	server := sb.remoteBox("", "")
	sb.tool("mkfifo", "gate")
	run := sb.start(remoteRun("--", "sh", "-c", "echo begun; read code <project/gate; exit $code")...)
	run.waitStdout("begun")
	old := sb.info().PID
	require.NoError(t, syscall.Kill(old, syscall.SIGKILL))
	sb.eventually("the server is gone", func() bool { return !alive(old) })
	require.NoError(t, os.WriteFile(sb.path("gate"), []byte("7\n"), 0o600))
	assert.Equal(t, 7, run.wait().code)
	assert.Equal(t, "t1", sb.run("--env", "box", "--", "true").Terminal)
	sb.ok("upgrade")
	assert.Equal(t, "t1", sb.run("--env", "box", "--", "true").Terminal)
	assert.Equal(t, 1, server.Connections())
}

func TestRemoteRedefinedNameNeverRunsInTheOldPlace(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	for _, place := range []string{"old", "new"} {
		sb.configure("[env.box]\nwrapper = ['env', 'PLACE=" + place + "']\n")
		assert.Equal(t, place, sb.envVar("PLACE", "--env", "box"))
	}
}
