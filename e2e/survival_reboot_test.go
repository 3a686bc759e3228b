package e2e

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/screenfile"
	"berth/internal/testenv"
	"berth/internal/vt"
)

// furnish makes what a reboot has to bring back, and returns the terminals: a tab named "work"
// with two panes, one in an environment and one in another directory, and a dedicated terminal
// in the middle of a run.
func (sb *sandbox) furnish() []terminalJSON {
	sb.t.Helper()
	sb.write(".venv/pyvenv.cfg", "")
	sb.write(".venv/bin/python", "#!/bin/sh\n")
	sb.mkdir("sub")
	sb.ok("run", "--", "seq", "-f", "line-%g", "100")
	s := sb.attach()
	s.shows("line-100")
	s.send(prefix + "%")
	s.matches("│.*" + prompt)
	s.send("cd sub; echo in-$BERTH_TERMINAL\r")
	s.shows("in-t2")
	s.send(prefix + ",\x15work\r")
	sb.waitTabsSaved(`"work"`)
	s.send(prefix + "d")
	s.wait()
	sb.ok("run", "--name", "long", "--no-wait", "--", "sh", "-c", "echo once >>count; echo began-$BERTH_TERMINAL; sleep 600")
	sb.waitCapture("t3", "began-t3")
	return sb.ls()
}

// checkFurnished starts the next server and finds all that furnish made.
func (sb *sandbox) checkFurnished(before []terminalJSON) {
	t := sb.t
	t.Helper()
	s := sb.attach()
	s.shows("work")
	s.matches("line-100.*│")
	s.matches("│in-t2")
	after := sb.ls()
	require.Len(t, after, len(before))
	assert.Zero(t, after[2].PID, "a tab that nobody has looked at has no shell yet")
	for i := range after {
		after[i].PID, after[i].State = before[i].PID, before[i].State
	}
	assert.Equal(t, before, after)
	assert.Contains(t, sb.ok("capture", "t1", "--scrollback"), "line-1\nline-2\n")
	assert.Equal(t, sb.path(".venv")+"\n", sb.ok("run", "--", "printenv", "VIRTUAL_ENV"))
	sb.ok("send", "t2", "--enter", "echo at-${PWD##*/}")
	sb.waitCapture("t2", "at-sub")

	assert.Equal(t, "lost", decode[runJSON](t, sb.berth("wait", "r2", "--json").stdout).State)
	sb.open("--name", "long")
	sb.ok("send", "t3", "--enter", "echo sent-$BERTH_TERMINAL")
	sb.waitCapture("t3", "sent-t3")
	assert.Equal(t, "t3", sb.run("--name", "long", "--", "true").Terminal)
	assert.Equal(t, "once\n", sb.read("count"), "the command that was running is not run again")
	assert.Equal(t, "t4", sb.id("open", "--name", "new"), "ids are not reused")
}

// terminate ends the server as a shutdown does.
func (sb *sandbox) terminate() {
	sb.killAndWait(syscall.SIGTERM, sb.info().PID)
	sb.eventually("no process is left", func() bool { return len(sb.processes()) == 0 })
}

// waitScreensSaved waits until each terminal's saved screen holds its text.
func (sb *sandbox) waitScreensSaved(texts map[string]string) {
	dir := sb.info().StateDir
	for terminal, text := range texts {
		sb.eventually("the screen of "+terminal+" is saved", func() bool {
			screen, err := screenfile.Load(dir+"/terminals/"+terminal+".screen", vt.Options{Scrollback: vt.DefaultScrollback})
			return err == nil && strings.Contains(string(screen.Freeze(true).Capture(vt.CaptureOptions{})), text)
		})
	}
}

func TestRebootRestoresTheTabs(t *testing.T) {
	t.Parallel()
	for name, reboot := range map[string]func(*sandbox, []terminalJSON){
		"SIGTERM": func(sb *sandbox, _ []terminalJSON) { sb.terminate() },
		"shells die first": func(sb *sandbox, terminals []terminalJSON) {
			sb.waitScreensSaved(map[string]string{"t1": "line-100", "t2": "in-t2"})
			server := sb.info().PID
			for _, terminal := range terminals {
				sb.killAndWait(syscall.SIGHUP, terminal.PID)
			}
			sb.killAndWait(syscall.SIGTERM, sb.keeperPID(), server)
			sb.cutPower()
		},
		"power cut": func(sb *sandbox, _ []terminalJSON) {
			sb.waitScreensSaved(map[string]string{"t1": "line-100", "t2": "in-t2"})
			sb.cutPower()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t).withoutTimeLimits()
			before := sb.furnish()
			reboot(sb, before)
			sb.checkFurnished(before)
		})
	}
}

func TestStopRestoresNoTabs(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.furnish()
	sb.ok("stop")
	assert.Empty(t, sb.processes())
	assert.Equal(t, "t4", sb.id("open"))
	assert.Len(t, sb.ls(), 1)
}

func TestStateIsPrivate(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.furnish()
	sb.terminate()
	files := sb.stateFiles()
	require.NotEmpty(t, files)
	for path := range files {
		for ; path != sb.root; path = filepath.Dir(path) {
			info, err := os.Stat(path)
			require.NoError(t, err)
			assert.Zero(t, info.Mode().Perm()&0o077, path)
		}
	}
}

func TestContentsCanBeKeptOffTheDisk(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure("save_contents = false\n")
	assert.Equal(t, "secret-42\n", sb.ok("run", "-c", "echo secret-$((6*7))"))
	waiting := sb.start("run", "--json", "-c", "echo early-$((6*7)); until [ -e go ]; do sleep 0.02; done; echo late")
	sb.waitCapture("t1", "early-42")
	sb.ok("upgrade")
	sb.write("go", "")
	run := decode[runJSON](t, waiting.wait().stdout)
	assert.Equal(t, "early-42\nlate\n", run.Output, "an upgrade still loses nothing")
	assert.False(t, run.Truncated)
	assert.Equal(t, "secret-42\n", sb.ok("wait", "r1"))
	assert.Contains(t, sb.ok("capture", "t1"), "secret-42")
	sb.terminate()
	for path, content := range sb.stateFiles() {
		assert.NotContains(t, content, "secret-42", path)
	}
	assert.Equal(t, "t1", sb.id("open"))
	assert.NotContains(t, sb.ok("capture", "t1", "--scrollback"), "secret-42")
}

// Each file is cut in turn. Whatever it held, the rest comes back, and a loss is named.
func TestStateFileCutShort(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.furnish()
	sb.terminate()
	whole := sb.stateFiles()
	random := rand.New(rand.NewPCG(8, 3))
	for _, cut := range slices.Repeat(slices.Sorted(maps.Keys(whole)), testenv.Scale(1, 10)) {
		if len(whole[cut]) < 2 || strings.HasSuffix(cut, ".log") {
			continue
		}
		require.NoError(t, os.RemoveAll(sb.state))
		for path, content := range whole {
			sb.write(path, content)
		}
		size := random.IntN(len(whole[cut]) - 1)
		require.NoError(t, os.Truncate(cut, int64(size)))

		r := sb.berth("open", "--name", "next")
		require.Zero(t, r.code, "%s at %d: %s", cut, size, r.stderr)
		assert.Equal(t, "t4\n", r.stdout, "%s at %d", cut, size)
		missing := 0
		for terminal, text := range map[string]string{"t1": "line-1\n", "t2": "in-t2", "t3": "began-t3"} {
			if !strings.Contains(sb.berth("capture", terminal, "--scrollback").stdout, text) {
				missing++
				assert.Contains(t, r.stderr, terminal, "%s at %d", cut, size)
			}
		}
		assert.LessOrEqual(t, missing, 1, "%s at %d", cut, size)
		if !strings.HasSuffix(cut, ".screen") {
			assert.Zero(t, missing, "%s at %d: every screen is intact", cut, size)
		}
		if missing > 0 || strings.HasSuffix(cut, ".json") {
			assert.Contains(t, r.stderr, "damaged", "%s at %d", cut, size)
			assert.FileExists(t, cut+".damaged")
		}
		sb.ok("stop")
	}
}

func TestNewerStateIsRefusedUntouched(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.ok("run", "--", "true")
	dir := sb.info().StateDir
	sb.terminate()
	for _, name := range []string{"format.json", "tabs.json", "terminals/t1.json", "terminal-ids.json", "runs/journal.jsonl"} {
		path := filepath.Join(dir, name)
		own := sb.read(path)
		sb.write(path, `{"version":99,"data":"of the future"}`)
		before := sb.stateFiles()
		r := sb.berth("open")
		assert.Equal(t, 1, r.code)
		assert.Contains(t, r.stderr, name+" was written by a newer berth")
		after := sb.stateFiles()
		delete(before, dir+"/server.log")
		delete(after, dir+"/server.log")
		assert.Equal(t, before, after)
		sb.write(path, own)
	}
	assert.Equal(t, "t1", sb.id("open"))
}

func TestWhatCouldNotBeSavedIsSavedOnceItCanBe(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open()
	dir := sb.info().StateDir
	// No file can take the place of a folder that holds something.
	blocked := []string{dir + "/terminals/t2.screen", dir + "/tabs.json"}
	sb.eventually("both are blocked", func() bool {
		return !slices.ContainsFunc(blocked, func(path string) bool {
			return os.RemoveAll(path) != nil || os.MkdirAll(path+"/in the way", 0o700) != nil
		})
	})
	sb.ok("run", "--name", "second", "--", "echo", "said-once")
	sb.eventually("saving has failed, and failed again", func() bool {
		log := sb.read(dir + "/server.log")
		return strings.Count(log, "t2.screen") >= 3 && strings.Contains(log, "cannot save the tabs")
	})
	for _, path := range blocked {
		require.NoError(t, os.RemoveAll(filepath.Join(path, "in the way")))
		sb.eventually(path+" is free", func() bool { err := syscall.Rmdir(path); return err == nil || errors.Is(err, syscall.ENOTDIR) })
	}
	sb.waitScreensSaved(map[string]string{"t2": "said-once"})
	sb.waitTabsSaved(`"terminal":2`)
}

func TestFullDiskCostsOnlySaving(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it needs a mount namespace")
	}
	sb := newSandbox(t)
	sb.launch(sb.program(testenv.Need(t, "bwrap"), "--dev-bind", "/", "/", "--size", "1048576", "--tmpfs", sb.mkdir(sb.state), sb.bin, "server"))
	sb.waitFile(sb.socket)
	filling := sb.run("-c", `cat /dev/zero >"$BERTH_STATE/filler"`)
	require.Contains(t, filling.Output, "No space left")

	assert.Equal(t, "same\n", sb.ok("run", "--", "echo", "same"))
	assert.Equal(t, "new\n", sb.ok("run", "--name", "new", "--", "echo", "new"))
	before := identities(sb.ls())
	require.Len(t, before, 2)
	assert.Contains(t, sb.berth("upgrade").stderr, "no space left")
	assert.Equal(t, before, identities(sb.ls()))
	sb.crash()
	for _, terminal := range before {
		sb.ok("send", terminal.ID, "--enter", "echo alive-$$")
		sb.waitCapture(terminal.ID, "alive-"+strconv.Itoa(terminal.PID))
	}
}
