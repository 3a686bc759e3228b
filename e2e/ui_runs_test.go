package e2e

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestUIShowsTheTerminalThatARunStartsIn(t *testing.T) {
	t.Parallel()
	const line = "echo started-in-$BERTH_TERMINAL; read word"
	for name, start := range map[string]func(uiScreen){
		"flag": func(s uiScreen) { s.sb.ok("run", "--show", "--no-wait", "-c", line) },
		"key":  func(s uiScreen) { s.send(prefix + "t") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.configure("[keys]\nt = { run = '" + line + "' }\n")
			sb.write("notes", "words in the editor\n")
			s := uiAttach(sb, 80, 24)
			s.send(testenv.Need(t, "nano") + " notes\r")
			s.shows("words in the editor")
			s.send(prefix + "c")
			s.in("t2")
			before := len(s.raw.String())
			start(s)
			s.shows("started-in-t3")
			assert.NotContains(t, s.raw.String()[before:], "words in the editor", "the focus never enters the editor")
		})
	}
}

func TestUITellsOfARunThatIsLostWithItsTab(t *testing.T) {
	t.Parallel()
	for _, how := range []string{"killed", "dropped", "detached"} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			sb, env, drop := newSandbox(t), "none", func() {}
			if how == "dropped" {
				env, drop = "box", sb.remoteBox("", "").Drop
			}
			sb.configure("notify_after = 0\n" + sb.read(sb.config))
			s := uiAttach(sb, 80, 24)
			run := sb.id("run", "--no-wait", "--env", env, "--name", "build", "--", "sh", "-c", "echo half-$((1+1)); sleep 600")
			sb.waitCapture("t2", "half-2")
			if how == "detached" {
				s.send(prefix + "d")
				s.wait()
			}
			if drop(); how != "dropped" {
				require.NoError(t, syscall.Kill(sb.ls()[1].PID, syscall.SIGKILL))
			}
			sb.waitState(run, "lost")
			if how == "detached" {
				s = uiAttach(sb, 80, 24, "attach")
			} else {
				s.notified("lost after")
			}
			s.shows("was lost in build")
			s.shows("berth wait " + run)
			assert.Regexp(t, "^half-2\n", sb.berth("wait", run).stdout)
			s.send(prefix + "r\r")
			s.matches(`(?s)lost r1.*half-2`)
		})
	}
}

func TestALaterServerCleansUpAfterTheScrollbackEditor(t *testing.T) {
	t.Parallel()
	quit := func(sb *sandbox) { sb.write("go", "") }
	for name, interrupt := range map[string]func(*sandbox){
		"upgrade":        func(sb *sandbox) { sb.ok("upgrade"); quit(sb) },
		"crash":          func(sb *sandbox) { sb.crash(); quit(sb) },
		"ends meanwhile": func(sb *sandbox) { sb.whileDown(func() { quit(sb); sb.waitFile("ended") }) },
		"power cut":      func(sb *sandbox) { sb.cutPower(); sb.ok("open") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			editor := sb.write("editor", "#!/bin/sh\necho editing\n"+uiGate+"\ntouch ended\n")
			s := uiAttach(sb.with("EDITOR="+editor), 80, 24)
			s.send(prefix + "e")
			s.matches("^editing$")
			s.send(prefix + "d")
			s.wait()
			files := func() []string {
				found, _ := filepath.Glob(sb.root + "/tmp/berth-scrollback*")
				return found
			}
			require.Len(t, files(), 1)
			interrupt(sb)
			sb.eventually("the file is gone", func() bool { return files() == nil })
			if name != "power cut" {
				sb.waitState("t2", "")
			}
		})
	}
}
