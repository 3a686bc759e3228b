package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// copyBadge is in the corner of a pane that is in copy mode.
const copyBadge = ` copy \d+/\d+`

func (s uiScreen) leavesCopyMode() {
	s.t.Helper()
	badge := regexp.MustCompile(copyBadge)
	s.until("the live pane", func(text string) bool { return !badge.MatchString(text) })
}

// copyFixture attaches, and has a run print a text in the tab.
func copyFixture(sb *sandbox, text string) uiScreen {
	sb.t.Helper()
	sb.write("text", text+"the end\n")
	s := uiAttach(sb, 80, 24)
	sb.ok("run", "--", "cat", "text")
	s.matches("^the end\n" + prompt)
	return s
}

func copyLines(n int) string {
	var lines strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&lines, "line %d\n", i)
	}
	return lines.String()
}

func TestCopyModeSearchesSelectsAndPastes(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	long := "needle " + strings.Repeat("終端 é ", 30) + "tail"
	s := copyFixture(sb, "a1 b1\na2 b2\n"+long+"\n"+copyLines(200))

	s.send(prefix + "[")
	s.bar(`copy +q leave +v select +y copy +\? search`)
	s.send("?line 10")
	s.matches(`^search up: line 10 `)
	s.matches(`^line 109$`)
	s.copies("\rnVy", "line 108\n")
	s.leavesCopyMode()
	s.copies(prefix+"/é tail\rVy", long+"\n")
	s.copies(prefix+"/need\rvEy", "needle")
	s.copies(prefix+"[?\x14^a[1]\rw\x16jly", "b1\nb2")
	s.copies(prefix+"[ny", "a1") // the next visit has the last search, and knows it for a regexp
	s.copies(prefix+"/\x14\x1b[200~line 77\x1b[201~\ry", "line 77")
	s.send("echo " + prefix + "]")
	assert.Equal(t, "line 77", s.ask(""))
}

func TestCopyModeHasEmacsKeysAndTheUsersOwn(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).with("EDITOR=emacs")
	sb.configure("[keys.copy]\nC-k = 'copy'\n")
	s := copyFixture(sb, "alpha beta gamma\n")
	s.copies(prefix+"[\x12beta\r\x00\x05\x0b", "beta gamma")

	s = uiAttach(sb.with("EDITOR=vi"), 80, 24)
	sb.configure(`copy_keys = "emacs"`)
	s.shows("config reloaded")
	s.copies(prefix+"[\x12alpha\r\x00\x05\x1bw", "alpha beta gamma")
}

func TestCopyModeStaysStillWhileOutputArrives(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := copyFixture(sb, copyLines(100))
	s.send(prefix + "[")
	s.matches(copyBadge)
	sb.ok("run", "--", "seq", "500001", "520000")
	s.send("k")
	s.until("the cursor a row up", func(string) bool { _, y, _ := s.cursor(); return y == 22 })
	assert.NotContains(t, s.text(), "520000")
	s.copies("kVy", "line 100\n")
	s.shows("520000")
}

func TestCopyKnowsEachCommandsOutput(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		long := strings.Repeat("wrapped ", 20) + "end\n"
		s := copyFixture(sb, long+copyLines(50))
		s.send("printf '%s\\n' typed by hand\r")
		s.matches("^hand\n" + prompt)
		s.copies(prefix+"y", "typed\nby\nhand")
		s.copies(prefix+"[[Y", "typed\nby\nhand")
		s.copies(prefix+"[[[Y", long+copyLines(50)+"the end")
		assert.Regexp(t, "^"+prompt+" printf", s.copied(prefix+"[g]Vy"))
	})
}

func TestCopyWithTheMouse(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := copyFixture(sb, copyLines(100)+"see src/main.go:42, please\n")
	x, y := s.find("main.go")
	up, down := uiMouse(64, x, y, "M"), uiMouse(65, x, y, "M")

	s.copies(uiDrag(5, y-1, 2, y), "100\nsee")
	s.bar("copied 2 lines")
	s.copies(uiClick(x, y)+uiClick(x, y), "src/main.go:42")
	s.leavesCopyMode()

	s.send(strings.Repeat(up, 4))
	s.shows(" copy 12/")
	s.matches("^line 69 ")
	s.hides("the end")
	s.send(strings.Repeat(down, 4))
	s.leavesCopyMode()
	s.shows("the end")
	s.in("t1")
	s.matches("answer\n" + prompt)

	// The wheel takes a drag beyond the screen, and the pane then stays where it was left.
	_, y = s.find("line 100")
	s.copies(uiMouse(0, 7, y, "M")+uiMouse(32, 0, y, "M")+strings.Repeat(up, 10)+uiMouse(32, 0, y-1, "M")+uiMouse(0, 0, y-1, "m"),
		strings.TrimSuffix(strings.TrimPrefix(copyLines(100), copyLines(68)), "\n"))
	s.send("s")
	s.bar("press q to type again")
	s.send("\x1b[200~echo pasted\x1b[201~")
	assert.Equal(t, "pasted", s.ask(""))
}

func TestCopyReachesTheClientsClipboardProgram(t *testing.T) {
	t.Parallel()
	for program, display := range map[string]string{"wl-copy": "WAYLAND_DISPLAY=none", "xclip": "DISPLAY=:99"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			sb.ok("open") // the server starts with no display
			for _, name := range []string{program, "pbcopy"} {
				sb.write("bin/"+name, "#!/bin/sh\ncat > \"$HOME/clipboard\"\n")
			}
			s := copyFixture(sb.with(display, "PATH="+sb.path("bin")+":/usr/bin:/bin"), "é\n")
			holds := func(want string) {
				sb.eventually("the program has "+want, func() bool { return sb.read(sb.home+"/clipboard") == want })
			}
			s.copies(prefix+"y", "é\nthe end")
			holds("é\nthe end")
			s.copies(`printf '\033]52;c;YnkgYSBwcm9ncmFt\a'`+"\r", "by a program")
			holds("by a program")
		})
	}
}

func TestCopyOpensTheScrollbackInTheEditor(t *testing.T) {
	t.Parallel()
	// The 300 lines lie between two prompts.
	for editor, want := range map[string]string{"editor": "editing -x FILE 300", "nvim": "editing -x +302 FILE 300"} {
		t.Run(editor, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			path := sb.write(editor, "#!/bin/sh\nfor file; do :; done\necho editing \"$@\" $(grep -c '^[0-9]*$' \"$file\") | sed 's,/[^ ]*,FILE,'; read line\n")
			s := uiAttach(sb.with("EDITOR="+path+" -x"), 80, 24)
			sb.ok("run", "--", "seq", "300")
			s.matches("^300\n" + prompt)
			s.send(prefix + "e")
			s.shows(want)
			sb.hasStatus("t2", "idle") // it asks nothing of anyone
			s.send("\r")
			s.hides("scrollback")
			s.in("t1")
			left, _ := filepath.Glob(sb.root + "/tmp/berth-scrollback*")
			assert.Empty(t, left)
		})
	}
}
