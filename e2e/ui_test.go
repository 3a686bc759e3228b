package e2e

import (
	"encoding/base64"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// What a terminal sends for some keys. Esc is in kitty's form, which the next key cannot join.
const (
	uiEsc   = "\x1b[27u"
	uiUp    = "\x1b[A"
	uiDown  = "\x1b[B"
	uiRight = "\x1b[C"
	uiLeft  = "\x1b[D"
)

// uiScreen is an attached client.
type uiScreen struct {
	*screen
	sb *sandbox
}

func uiAttach(sb *sandbox, cols, rows int, args ...string) uiScreen {
	sb.t.Helper()
	s := uiScreen{sb.onScreen(cols, rows, sb.command(args...)), sb}
	s.shows(prompt)
	return s
}

// uiStart attaches to a new server, at 80x24.
func uiStart(t *testing.T) (*sandbox, uiScreen) {
	t.Helper()
	t.Parallel()
	sb := newSandbox(t)
	return sb, uiAttach(sb, 80, 24)
}

// bar waits until the first row matches.
func (s uiScreen) bar(pattern string) {
	s.t.Helper()
	s.matches(`\A.*` + pattern)
}

// in checks which terminal has the keys. Its shell must be at a prompt, or on its way there.
func (s uiScreen) in(terminal string) {
	s.t.Helper()
	assert.Equal(s.t, terminal, s.ask("echo $BERTH_TERMINAL"))
}

// ask types a command, and returns the line that it prints.
func (s uiScreen) ask(command string) string {
	s.t.Helper()
	path := s.sb.write(s.sb.root+"/answer", "")
	s.send(command + " >$TMPDIR/../answer\r")
	if !poll(func() bool { return strings.HasSuffix(s.sb.read(path), "\n") }) {
		s.t.Fatalf("%s printed nothing:\n%s", command, s.text())
	}
	return strings.TrimSuffix(s.sb.read(path), "\n")
}

// wrote waits until the outer terminal has been sent these bytes.
func (s uiScreen) wrote(sequence string) {
	s.t.Helper()
	s.until(fmt.Sprintf("%q", sequence), func(string) bool { return strings.Contains(s.raw.String(), sequence) })
}

var (
	uiOSC       = regexp.MustCompile(`\x1b\][^\a\x1b]*[\a\x1b]`)
	uiClipboard = regexp.MustCompile(`\x1b\]52;c;([^\a\x1b]*)[\a\x1b]`)
)

// copies types keys, and waits until they have put a text on the outer terminal's clipboard.
func (s uiScreen) copies(keys, want string) {
	s.t.Helper()
	require.Equal(s.t, want, s.copied(keys), "after %q:\n%s", keys, s.text())
}

// copied types keys, and returns the text that they make berth send with OSC 52.
func (s uiScreen) copied(keys string) string {
	s.t.Helper()
	before := len(s.raw.String())
	s.send(keys)
	var found []string
	s.until("a copy", func(string) bool {
		found = uiClipboard.FindStringSubmatch(s.raw.String()[before:])
		return found != nil
	})
	text, err := base64.StdEncoding.DecodeString(found[1])
	require.NoError(s.t, err)
	return string(text)
}

// uiSeq is what seq prints, less the last line's end.
func uiSeq(n int) string {
	lines := make([]string, n)
	for i := range lines {
		lines[i] = fmt.Sprint(i + 1)
	}
	return strings.Join(lines, "\n")
}

// find waits for a text and returns the cell where it first starts.
func (s uiScreen) find(text string) (x, y int) {
	s.t.Helper()
	before, _, _ := strings.Cut(s.shows(text), text)
	return len([]rune(before[strings.LastIndex(before, "\n")+1:])), strings.Count(before, "\n")
}

func uiMouse(button, x, y int, final string) string {
	return fmt.Sprintf("\x1b[<%d;%d;%d%s", button, x+1, y+1, final)
}

func uiClick(x, y int) string { return uiMouse(0, x, y, "M") + uiMouse(0, x, y, "m") }

func uiDrag(x, y, toX, toY int) string {
	return uiMouse(0, x, y, "M") + uiMouse(32, toX, toY, "M") + uiMouse(0, toX, toY, "m")
}

// uiGate is a shell line that waits until the test writes a file named go beside it.
const uiGate = "until [ -e go ]; do sleep 0.05; done"

func TestUITabsRunsDetachAndAttach(t *testing.T) {
	sb, s := uiStart(t)
	s.bar(`1 project .*~/project +ctrl\+b \? keys`)
	s.send("echo first-$((1+1))\r")
	s.shows("first-2")

	sb.mkdir("api")
	sb.id("run", "--no-wait", "--cwd", "api", "-c", "echo from-the-run; "+uiGate+"; exit 3")
	s.bar("2 api ●")
	s.in("t1")
	sb.write("api/go", "")
	s.bar("2 api ✗3")
	s.send(prefix + "n")
	s.matches("^from-the-run$")
	s.bar("~/project/api")
	sb.ok("run", "--cwd", "api", "--", "true")
	s.bar("2 api ✓")

	s.send(prefix + "c")
	s.in("t3")
	for _, step := range [][2]string{{"1", "t1"}, {"l", "t3"}, {"p", "t2"}, {"n", "t3"}, {"n", "t1"}, {"3", "t3"}} {
		s.send(prefix + step[0])
		s.in(step[1])
	}
	s.send(prefix + ",\x15notes\r" + prefix + "<")
	s.bar("1 project .* 2 notes .* 3 api")
	s.send(prefix + "d")
	assert.Zero(t, s.wait().code)

	s = uiAttach(sb, 80, 24, "attach")
	s.bar("1 project .* 2 notes .* 3 api")
	s.in("t3")
	s.send(prefix + "1")
	s.shows("first-2")
	sb.ok("run", "--show", "--cwd", "api", "--", "true")
	s.matches("^from-the-run$")
}

func TestUITabsOfOneTitleNameTheirPrograms(t *testing.T) {
	sb, s := uiStart(t)
	sb.write("greeting", "hello\n") // berth looks for a program's name after output
	s.send("half a line" + prefix + "c" + "cat greeting -\r")
	s.bar("1 project +(\\* +)?2 project cat ")
	s.send("\x04")
	s.hides("project cat")
}

func TestUIOnlyThePrefixIsTaken(t *testing.T) {
	sb, s := uiStart(t)
	s.send("stty raw -echo; echo go-$((1+1)); head -c 9 >keys; stty sane\r")
	s.shows("go-2")
	s.send(prefix + prefix + "\x01\x1bx" + prefix + "Q" + uiUp + prefix + uiEsc + "\x00z")
	sb.eventually("the keys arrive", func() bool { return len(sb.read("keys")) == 9 })
	assert.Equal(t, "\x02\x01\x1bx\x1b[A\x00z", sb.read("keys"))
}

func TestUIClosingTheOlderTerminalByKeyLeavesTheOwner(t *testing.T) {
	t.Parallel()
	for name, key := range map[string][]string{"project": nil, "dedicated": {"--name", "dev"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			older, newer := sb.open(key...), sb.open(append(key, "--new")...)
			s := uiAttach(sb, 80, 24, "attach", older.ID)
			s.send(prefix + "x")
			sb.waitState(older.ID, "")
			s.in(newer.ID)
			run := sb.run(append(key, "--", "true")...)
			assert.Equal(t, newer.ID, run.Terminal)
			assert.False(t, run.Created)
		})
	}
}

func TestUIClosingAsksOnlyIfSomethingRuns(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "c" + "sh -c 'echo up-$((1+1)); exec sleep 600'\r")
	s.shows("up-2")
	s.send(prefix + "x")
	s.shows("is still running")
	s.send("n")
	s.hides("still running")
	assert.Len(t, sb.ls(), 2)

	s.send(prefix + "%" + prefix + "o" + prefix + "x")
	s.shows("Close this pane?")
	s.send("n" + prefix + "&")
	s.shows("Close project?")
	s.send("y")
	sb.waitState("t2", "")
	sb.waitState("t3", "")
	s.hides("2 project")
	s.send(prefix + "x")
	assert.Zero(t, s.wait().code, "the client leaves with the last tab")

	empty := sb.attach("attach")
	empty.shows("No terminals are open")
	empty.send(prefix + "c")
	empty.shows(prompt)
}

func TestUINewTabsAndPanesStartWhereTheShellIs(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	venv, sub := sb.venv(".venv"), sb.mkdir("sub dir")
	s := uiAttach(sb, 100, 24)
	s.bar(`\.venv +~/project`)
	s.ask("cd sub*; pwd")
	for _, key := range []string{"c", "|"} {
		s.send(prefix + key)
		assert.Equal(t, sub+" "+venv, s.ask("echo $PWD $VIRTUAL_ENV"))
	}
	for _, terminal := range sb.ls() {
		assert.Equal(t, terminal.ID == "t1", terminal.Owner, "a terminal opened by hand owns nothing")
	}
	s.ask(`rmdir "$PWD"; echo`)
	s.send(prefix + "c")
	assert.Equal(t, sb.dir, s.ask("pwd"), "a directory that is gone gives way to its parent")
}

func TestUIMarksAndAttention(t *testing.T) {
	sb, s := uiStart(t)
	for _, name := range []string{"bell", "ask", "out"} {
		sb.open("--name", name)
	}
	s.send(prefix + "4echo seen-$((1+1))\r")
	s.matches("^seen-2\n" + prompt)
	s.send(prefix + "1")
	s.in("t1")
	s.hides("out *")

	sb.ok("send", "t4", "--enter", "echo news")
	s.bar(`4 out \*`)
	sb.ok("send", "t2", "--enter", `printf '\a'`)
	s.bar(`2 bell !`)
	s.until("a bell", func(string) bool { return strings.Contains(uiOSC.ReplaceAllString(s.raw.String(), ""), "\a") })
	sb.id("run", "--no-wait", "--name", "ask", "-c", "read -rs -p Password: word")
	s.bar(`3 ask \?`)

	s.send(prefix + "a")
	s.matches("^Password:")
	s.send("secret\r")
	s.bar("3 ask ✓")
	s.send(prefix + "a")
	s.in("t2")
	s.hides("bell !")
	s.send(prefix + "a")
	s.matches("^news$")
}

func TestUINotificationsReachTheOuterTerminal(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`notify_after = "200ms"`)
	s := uiAttach(sb, 80, 24)
	notified := func(pattern string) {
		t.Helper()
		sequence := regexp.MustCompile(`\x1b\](9|99|777);[^\a\x1b]*` + pattern)
		s.until("a notification "+pattern, func(string) bool { return sequence.MatchString(s.raw.String()) })
	}
	// A run's time counts from when the server has seen it start.
	outlast := func(args ...string) {
		run := sb.id(append([]string{"run", "--no-wait"}, args...)...)
		sb.waitState(run, "running")
		time.Sleep(200 * time.Millisecond)
		sb.write("go", "")
		sb.waitState(run, "done")
		require.NoError(t, os.Remove(sb.path("go")))
	}
	outlast("-c", uiGate+" # watched")
	outlast("--name", "build", "-c", uiGate+"; (exit 2)")
	notified(`\(exit 2\).*exit 2`)
	assert.NotRegexp(t, `\x1b\](9|99|777);[^\a\x1b]*watched`, s.raw.String())

	sb.id("run", "--no-wait", "--name", "ask", "-c", "read -rs word")
	notified("waits for input")
	for body, sequence := range map[string]string{"by-nine": `9;by-nine`, "by-rxvt": `777;notify;Title;by-rxvt`, "by-kitty": `99;;by-kitty`} {
		sb.ok("run", "--name", "build", "--", "printf", `\033]`+sequence+`\033\\`)
		notified(body)
	}
}

func TestUIBarHoldsAHundredTabs(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	s := uiAttach(sb, 40, 10)
	s.send(strings.Repeat(prefix+"c", 99))
	s.bar(`\+\d+ .* 100 project`)
	s.send(prefix + "n")
	s.matches(`\A main │ 1 project .*\+9\d`)
	sb.ok("send", "t50", "--enter", `printf '\a'`)
	s.bar(`\+9\d!`)
	s.send(prefix + "a")
	s.bar(`\+4\d .* 50 project .*\+\d\d`)
	s.in("t50")
	s.send(prefix + "wt77\r")
	s.bar(" 77 project")
}

func TestUIClientsKeepTheirOwnFocusAndTheLastOneSetsTheSize(t *testing.T) {
	sb, first := uiStart(t)
	second := uiAttach(sb, 100, 30, "attach")
	assert.Equal(t, "29 100", second.ask("stty size"))
	assert.Equal(t, "23 80", first.ask("stty size"))
	second.send(prefix + "c")
	second.in("t2")
	first.bar("2 project")
	first.in("t1")

	sb.open("--name", "shown", "--show")
	first.in("t3")
	second.in("t2")
}

func TestUIControlCharactersNeverReachTheOuterTerminal(t *testing.T) {
	sb, s := uiStart(t)
	const attack = "\x1b]666;x\a\u009b7n\xff"
	dir := sb.mkdir("d" + attack)
	sb.ok("run", "--show", "--cwd", dir, "--", "true", attack)
	s.bar(`2 d\\x1b\]666`)
	s.send(prefix + "w")
	s.shows(`›   2 d\x1b]666`)
	s.send(prefix + "r")
	s.shows(`true '\x1b]666`)
	s.send(prefix + ",\x15\x1b[200~n" + attack + "\x1b[201~\r")
	s.bar(`2 n \]666`)
	for _, piece := range []string{"\x1b]666", "\u009b", "\xff"} {
		require.NotContains(t, s.raw.String(), piece)
	}
}
