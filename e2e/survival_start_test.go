package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestRestoredTabOutlivesItsShellsProgram(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	old := sb.mkdir("old") + "/bash"
	require.NoError(t, os.Symlink(testenv.Need(t, "bash"), old))
	sb.with("SHELL="+old).ok("run", "--", "echo", "old-screen")
	sb.terminate()
	require.NoError(t, os.Remove(old))

	assert.Equal(t, "t1", sb.run("--", "true").Terminal)
	assert.Contains(t, sb.ok("capture", "t1"), "old-screen")
}

func TestRestoredTabOutlivesAFailedStart(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ env, program, broken, says string }{
		"the shell exits":        {"none", "bash", "#!/bin/sh\nexit 3\n", "exited with code 3 before its first prompt"},
		"the shell cannot start": {"none", "bash", "#!/no/such/interpreter\n", "cannot start"},
		"no way to the machine":  {"far", "env", "#!/bin/sh\necho no route today\nexit 1\n", "no route today"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			program := filepath.Join(sb.mkdir("bin"), c.program)
			install := func() {
				require.NoError(t, os.RemoveAll(program))
				require.NoError(t, os.Symlink(testenv.Need(t, c.program), program))
			}
			install()
			if c.env == "far" {
				sb.configure("[env.far]\nwrapper = ['" + program + "']\n")
			} else {
				sb.setenv("SHELL=" + program)
			}
			require.Equal(t, "done", sb.run("--env", c.env, "--", "echo", "old-screen").State)
			sb.terminate()
			require.NoError(t, os.Remove(program))
			sb.write(program, c.broken)

			failure := sb.run("--env", c.env, "--", "true")
			assert.Equal(t, []string{"t1", "failed"}, []string{failure.Terminal, failure.State})
			assert.Contains(t, failure.Error, c.says)
			assert.Contains(t, sb.ok("capture", "t1"), "old-screen")
			assert.False(t, sb.ls()[0].Owner, "the failure is not cached")

			install()
			sb.ok("send", "t1", "--enter", "echo back-$((6*7))")
			assert.Contains(t, sb.waitCapture("t1", "back-42"), "old-screen")
		})
	}
}

func TestOpenLearnsThatARestoredShellFailed(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open()
	sb.terminate()
	sb.startup("exit 3")
	assert.Contains(t, sb.berth("open").stderr, "exited with code 3")
	s := sb.attach("attach", "t1")
	s.shows("Press Enter for another try")
	sb.ok("close", "t1")
	assert.Empty(t, sb.ls())
}

func TestClientDoesNotReportAFailedStartThatItShowed(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*sandbox, *screen){
		"closed": func(sb *sandbox, _ *screen) { sb.ok("close", "t1") },
		"mended": func(sb *sandbox, s *screen) {
			sb.write(sb.home+"/mended", "")
			s.send("\r")
			s.matches(`at a shell\.\s+` + prompt)
			s.send("exit\r")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.open()
			sb.terminate()
			sb.startup("[ -e ~/mended ] || exit 3")
			s := sb.attach()
			s.shows("Press Enter for another try")
			leave(sb, s)
			assert.Zero(t, s.wait().code)
		})
	}
}

func TestRetryOffersTheOldCommand(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.ok("run", "--no-wait", "--", "sh", "-c", "echo began-$BERTH_TERMINAL; exec sleep 600")
	sb.waitCapture("t1", "began-t1")
	sb.terminate()
	sb.open("--name", "other")
	sb.startup("[ -e ~/mended ] || exit 3")
	s := sb.attach("attach", "t1")
	s.shows("Press Enter for another try")
	assert.Contains(t, sb.ok("capture", "t1", "--scrollback"), "before its first prompt\n", "berth does not quote itself")
	sb.write(sb.home+"/mended", "")
	s.send("\r")
	s.matches(`at a shell\.\s+` + prompt + " sh -c")
}

func TestRestoredTabOutlivesOtherWaysToFail(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"a shell without integration": "shell = 'own-shell'\n[env.e]\nsetup = 'true'\n",
		"an activation that is shown": "activation = 'command'\n[env.e]\nsetup = '[ -e ~/broken ] && exec false; true'\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.prependPath(filepath.Dir(sb.write("bin/own-shell", "#!/bin/sh\n[ -e ~/broken ] && exit 3\nexec sh\n")))
			sb.configure(config)
			sb.open("--env", "e")
			sb.ok("send", "t1", "--enter", "echo old-$((6*7))")
			sb.waitCapture("t1", "old-42")
			sb.terminate()
			sb.write(sb.home+"/broken", "")

			assert.Contains(t, sb.berth("open", "--env", "e").stderr, "before its first prompt")
			require.NoError(t, os.Remove(sb.home+"/broken"))
			sb.ok("send", "t1", "--enter", "echo new-$((6*7))")
			assert.Contains(t, sb.waitCapture("t1", "new-42"), "old-42")
			sb.waitState("t1", "idle")
		})
	}
}

// successions are the ways in which one server follows another.
var successions = map[string]func(*sandbox){
	"crash":   func(sb *sandbox) { sb.crash() },
	"upgrade": func(sb *sandbox) { sb.ok("upgrade") },
}

// stall is shell code that goes on when the test says so. On a tty it says that it has begun.
const stall = `[ ! -t 0 ] || true >~/stalled; until [ -e ~/go ]; do sleep 0.02; done`

func TestRestoredTabOutlivesANewServerWhileItsShellStarts(t *testing.T) {
	t.Parallel()
	for name, succeed := range successions {
		for then, state := range map[string]string{"true": "done", "exit 3": "failed"} {
			t.Run(name+"/"+state, func(t *testing.T) {
				t.Parallel()
				sb := newSandbox(t)
				sb.ok("run", "--", "echo", "old-screen")
				sb.terminate()
				sb.startup(stall + "; " + then)
				run := sb.id("run", "--no-wait", "--", "true")
				sb.waitFile(sb.home + "/stalled")
				succeed(sb)
				sb.write(sb.home+"/go", "")

				result := decode[runJSON](t, sb.berth("wait", run, "--json").stdout)
				assert.Equal(t, []string{"t1", state}, []string{result.Terminal, result.State})
				assert.Contains(t, sb.ok("capture", "t1"), "old-screen")
			})
		}
	}
}

func TestNewServerFinishesAConnection(t *testing.T) {
	t.Parallel()
	stages := map[string]func(*sandbox){
		"in a wrapper": func(sb *sandbox) {
			sb.configure("[env.box]\nwrapper = ['" + sb.write("way", "#!/bin/sh\n"+stall+"\nexec \"$@\"\n") + "']\n")
		},
		"before ssh has logged in": func(sb *sandbox) {
			sb.remoteBox("", "")
			sb.prependPath(filepath.Dir(sb.write("bin/ssh", "#!/bin/sh\n"+stall+"\nexec "+testenv.Need(sb.t, "ssh")+" \"$@\"\n")))
		},
		"while sshd starts the login shell": func(sb *sandbox) {
			sb.remoteBox("", "")
			sb.startup(stall) // bash reads it even for the command that sshd gives it
		},
		"in a start-up file": func(sb *sandbox) {
			sb.configure("[env.box]\nwrapper = ['env']\n")
			sb.startup(stall)
		},
	}
	for name, succeed := range successions {
		for stage, stallThere := range stages {
			t.Run(name+"/"+stage, func(t *testing.T) {
				t.Parallel()
				sb := newSandbox(t)
				stallThere(sb)
				run := sb.id(remoteRun("--no-wait", "--", "echo", "arrived")...)
				sb.waitFile(sb.home + "/stalled")
				require.NoError(t, os.Remove(sb.home+"/stalled"))
				succeed(sb)
				if name == "crash" { // which starts the connection over
					sb.waitFile(sb.home + "/stalled")
				}
				sb.write(sb.home+"/go", "")
				assert.Equal(t, "arrived\n", sb.ok("wait", run))
				sb.ok("close", "--all")
				sb.remoteClearsUp()
			})
		}
	}
}
