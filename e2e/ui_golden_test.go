package e2e

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var updateScreens = flag.Bool("update-screens", false, "rewrite the golden screens in testdata/screens")

// uiScenes are the keys that bring up each golden screen, and those that put it away.
var uiScenes = []struct{ name, keys, leave string }{
	{"panes", "", ""},
	{"zoom", prefix + "z", prefix + "z"},
	{"hints", prefix, uiEsc},
	{"help", prefix + "?", uiEsc},
	{"palette", prefix + ":pane", uiEsc},
	{"rename", prefix + ",", uiEsc},
	{"switcher", prefix + "wdocs", uiEsc},
	{"directories", prefix + "w~/", uiEsc},
	{"environments", prefix + "w~/api\r", uiEsc},
	{"runs", prefix + "rjj", uiEsc},
	{"output", prefix + "rjj\r", "q"},
	{"copy", prefix + "[?index", uiEsc + "q"},
	{"confirm", prefix + "3" + prefix + "x", "n"},
}

// uiClock matches a run's duration and age, with the blanks that align them.
var uiClock = regexp.MustCompile(` +\d+(ms|s|m\d\ds)( +(just now|\dm ago))?`)

func uiSteady(screen string) string {
	return uiClock.ReplaceAllStringFunc(screen, func(clock string) string { return fmt.Sprintf("%*s", len(clock), "TIME") }) + "\n"
}

// uiBusyServer has a tab in every state, and three panes in the first.
func uiBusyServer(t *testing.T, cols, rows int) uiScreen {
	sb := newSandbox(t)
	s := uiAttach(sb, cols, rows)
	sb.write("../api/.venv/pyvenv.cfg", "home = /usr/bin\n")
	sb.write("../api/.venv/bin/python", "#!/bin/sh\n")
	sb.write("../docs/build", "#!/bin/sh\necho reading index.md; echo 'index.md: broken link'; exit 1\n")
	sb.write("../deploy/push", "#!/bin/sh\nstty -echo; printf Password:; read word\n")
	sb.ok("run", "--cwd", "../api", "--", "echo", "12 passed")
	sb.berth("run", "--cwd", "../docs", "--", "./build")
	sb.waitState(sb.id("run", "--no-wait", "--cwd", sb.mkdir("../web"), "--", "sleep", "600"), "running")
	sb.id("run", "--no-wait", "--cwd", "../deploy", "--", "./push")
	sb.eventually("the run waits", func() bool { return uiRun(sb, "r4").WaitingForInput })
	s.send(prefix + "4" + prefix + "<" + prefix + "1" + prefix + "%")
	sb.waitState("t6", "idle")
	s.send(prefix + `"`)
	sb.waitState("t7", "idle")
	return s
}

func uiRun(sb *sandbox, id string) runJSON {
	for _, run := range sb.runs() {
		if run.ID == id {
			return run
		}
	}
	return runJSON{}
}

func TestUIGoldenScreens(t *testing.T) {
	t.Parallel()
	for _, size := range [][2]int{{40, 10}, {80, 24}, {200, 50}} {
		name := fmt.Sprintf("%dx%d", size[0], size[1])
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := uiBusyServer(t, size[0], size[1])
			for _, scene := range uiScenes {
				path := filepath.Join("testdata", "screens", name, scene.name+".txt")
				if scene.name == "copy" { // which freezes the tab that the last scene has resized
					s.sb.waitCapture("t3", "broken link\n"+prompt)
				}
				s.send(scene.keys)
				if *updateScreens {
					time.Sleep(2 * time.Second) // there is nothing yet to wait for
					require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
					require.NoError(t, os.WriteFile(path, []byte(uiSteady(s.text())), 0o644))
				}
				want, err := os.ReadFile(path)
				require.NoError(t, err)
				s.until(path+":\n"+string(want), func(text string) bool { return uiSteady(text) == string(want) })
				s.send(scene.leave)
			}
		})
	}
}

func TestUISurvivesTinyScreens(t *testing.T) {
	t.Parallel()
	s := uiBusyServer(t, 80, 24)
	server := s.sb.info().PID
	for _, size := range [][2]int{{1, 1}, {2, 1}, {1, 2}, {3, 3}, {5, 4}, {12, 2}} {
		require.NoError(t, s.setSize(size[0], size[1]))
		s.send(prefix + "2")
		want := fmt.Sprint(max(size[1]-1, 2), max(size[0], 2))
		s.sb.eventually("the pane is "+want, func() bool {
			return strings.TrimSpace(s.sb.ok("run", "--cwd", "../api", "--", "stty", "size")) == want
		})
		s.send(prefix + "1")
		for _, scene := range uiScenes {
			s.send(scene.keys + scene.leave)
		}
	}
	require.NoError(t, s.setSize(80, 24))
	s.send(prefix + "1")
	s.shows("├─ bash ───")
	assert.Equal(t, server, s.sb.info().PID)
}
