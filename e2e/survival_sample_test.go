package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// useSample puts a folder of testdata in the place of the state folder.
func (sb *sandbox) useSample(folder string) {
	t := sb.t
	t.Helper()
	sb.open()
	dir := sb.info().StateDir
	sb.ok("stop")
	require.NoError(t, os.RemoveAll(dir))
	sample := os.DirFS("testdata/" + folder)
	require.NoError(t, fs.WalkDir(sample, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(sample, name)
		content := string(data)
		if strings.Contains(name, ".json") {
			// The sample's home becomes the sandbox's, and its runs too young to have expired.
			content = strings.ReplaceAll(content, "/tmp/berth-sample", sb.root)
			content = regexp.MustCompile(`"2026-12-2[59]T`).ReplaceAllString(content, time.Now().Format(`"2006-01-02T`))
		}
		sb.write(filepath.Join(dir, name), content)
		return err
	}))
}

// testdata/state-1 is a whole state folder as the first release left it after SIGTERM. It is never
// changed: a release with a new format adds a sample of its own.
func TestStoredStateOfTheFirstRelease(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.write(".venv/pyvenv.cfg", "")
	sb.write(".venv/bin/python", "#!/bin/sh\n")
	sb.mkdir("sub")
	sb.useSample("state-1")

	assert.Equal(t, result{stdout: "t1\n"}, sb.berth("open").unhurried(), "nothing is reported lost")
	venv := sb.path(".venv")
	terminals := identities(sb.ls())
	terminals[0].PID = 0
	assert.Equal(t, []terminalJSON{
		{ID: "t1", Env: venv, Cwd: sb.dir, Owner: true, Title: "project"},
		{ID: "t2", Cwd: sb.dir, Name: "job:nightly", Owner: true, Title: "job:nightly"},
		{ID: "t3", Env: venv, Cwd: sb.dir, Title: "project"},
		{ID: "t4", Env: venv, Cwd: sb.dir, Name: "long", Owner: true, Title: "long"},
	}, terminals)

	sb.sessionsAre("s1 main: t1+t3 t2 t4")

	history := sb.ok("capture", "t1", "--scrollback", "--ansi")
	assert.Equal(t, 3000, strings.Count(history, "\nline-"))
	assert.Regexp(t, "31mred\x1b\\[0?m 漢字", history)

	assert.Equal(t, result{stdout: "red 漢字\n", code: 3}, sb.berth("wait", "r2"))
	assert.Equal(t, "lost", decode[runJSON](t, sb.berth("wait", "r4", "--json").stdout).State)
	assert.Contains(t, sb.ok("job", "log", "nightly"), "from-the-job")
	assert.Regexp(t, `nightly.*0 3 \* \* \*.*paused`, sb.ok("job", "ls"))
	pinned := sb.run("--cwd", "sub", "--", "true")
	assert.Equal(t, []string{"r5", "t5", ""}, []string{pinned.ID, pinned.Terminal, pinned.Env})

	s := sb.attach("attach", "t3")
	s.shows("1 work")
	s.matches("line-3000 *│")
	s.send("echo at-${PWD##*/}\r")
	s.shows("│at-sub")

	sb.attach("attach", "t4")
	sb.eventually("the command waits at the new prompt", func() bool {
		_, restored, _ := strings.Cut(sb.ok("capture", "t4"), "restored in a new shell")
		return strings.Contains(restored, prompt+" sleep 600\n")
	})
	assert.Equal(t, "idle", sb.ls()[3].State, "the command is offered, not run")
}

func TestScreensOfTheFirstReleaseAreMigratedWhole(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.useSample("state-1")
	sb.open("--name", "other", "--env", "none")
	terminals := []string{"t1", "t2", "t3", "t4"}
	before := sb.contents(terminals...)
	require.Contains(t, before[0], "line-3000")
	sb.waitScreensMigrated(terminals...)
	sb.cutPower()

	assert.Empty(t, sb.berth("open", "--name", "other", "--env", "none").unhurried().stderr)
	assert.Equal(t, before, sb.contents(terminals...))
}

// testdata/state-2 is a folder as a power cut leaves it: t1 has a pack, and t2 a log of several saves.
func TestStoredStateOfVersion2(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.useSample("state-2")

	assert.Equal(t, result{stdout: "t4\n"}, sb.berth("open", "--name", "new").unhurried(), "nothing is reported lost")
	contents := sb.contents("t1", "t2", "t3")
	assert.Equal(t, 9000, strings.Count(contents[0], "\nline-"))
	assert.Regexp(t, "31mred\x1b\\[0?m 漢字", contents[0])
	assert.Regexp(t, `(?s)\nfirst\n.*\nsecond\n.*\nthird\n`, contents[1])
	assert.Contains(t, contents[2], "sleep 600")
	work := sb.tabs()[0]
	assert.Equal(t, []string{"w1", "work"}, []string{work.ID, work.Name})
	assert.Len(t, work.Panes, 2)
	assert.Equal(t, result{stdout: "red 漢字\n", code: 3}, sb.berth("wait", "r1"))
	assert.Equal(t, "lost", decode[runJSON](t, sb.berth("wait", "r5", "--json").stdout).State)
	next := sb.run("--name", "beside", "--", "true")
	assert.Equal(t, []string{"r6", "t2"}, []string{next.ID, next.Terminal})
}
