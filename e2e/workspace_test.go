package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

type locationJSON struct{ Session, Tab, Terminal string }

type tabJSON struct {
	ID, Name string
	Number   int
	Zoomed   bool
	Panes    []struct {
		Terminal         string
		X, Y, Cols, Rows int
		Focused          bool
	}
}

func (sb *sandbox) tabs() []tabJSON {
	sb.t.Helper()
	tree := decode[struct{ Sessions []struct{ Tabs []tabJSON } }](sb.t, sb.ok("tree", "--json"))
	require.Len(sb.t, tree.Sessions, 1)
	return tree.Sessions[0].Tabs
}

// do does an action that is written as words without spaces, and returns what it prints.
func (sb *sandbox) do(words string) string {
	sb.t.Helper()
	return strings.TrimSpace(sb.ok(append([]string{"do"}, strings.Fields(words)...)...))
}

// answer types a command into a terminal, and returns the line that it prints.
func (sb *sandbox) answer(target, command string) string {
	sb.t.Helper()
	path := sb.write(sb.root+"/answer", "")
	sb.ok("send", target, "--enter", command+" >$TMPDIR/../answer")
	sb.eventually(target+" answers "+command, func() bool { return strings.HasSuffix(sb.read(path), "\n") })
	return strings.TrimSuffix(sb.read(path), "\n")
}

// arranged checks the tree, a line per tab, and that the program in each pane sees the size it gives.
func (sb *sandbox) arranged(want ...string) {
	sb.t.Helper()
	var got []string
	for i, tab := range sb.tabs() {
		assert.Equal(sb.t, i+1, tab.Number)
		line := tab.ID + " " + tab.Name + map[bool]string{true: " zoomed"}[tab.Zoomed] + ":"
		for _, p := range tab.Panes {
			size := fmt.Sprintf("%dx%d", p.Cols, p.Rows)
			line += fmt.Sprintf(" %s%s=%s+%d+%d", map[bool]string{true: "*"}[p.Focused], p.Terminal, size, p.X, p.Y)
			assert.Equal(sb.t, size, sb.answer(p.Terminal, "echo $(tput cols)x$(tput lines)"), p.Terminal)
		}
		got = append(got, line)
	}
	assert.Equal(sb.t, want, got)
}

// refuses checks that a command fails with an exit code and an error code, and returns the cause.
func (sb *sandbox) refuses(exit int, code string, args ...string) string {
	sb.t.Helper()
	r := sb.berth(append(args, "--json")...)
	failure := decode[map[string]string](sb.t, r.stdout)
	assert.Equal(sb.t, []any{exit, code}, []any{r.code, failure["error_code"]}, "%q: %s", args, r.stdout)
	return failure["error"]
}

func TestAScriptArrangesTabsWithoutAClient(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tput")
	sb := newSandbox(t)
	assert.Equal(t, "t1", sb.do("new-tab --name code"))
	assert.Equal(t, "t2", sb.do("split-right --size 30% --name logs"))
	assert.Equal(t, "t3", sb.do("split-down --size 10 --before --target logs"))
	assert.Equal(t, locationJSON{"s1", "w2", "t4"}, decode[locationJSON](t, sb.do("new-tab --json")))
	sb.do("split-down --size 25% --target w2")
	sb.do("split-right --size 20 --before --target main:2.1")
	assert.Empty(t, sb.do("rename-tab docs --target t5"))
	sb.arranged("w1 code: *t1=83x40+0+0 t3=36x10+84+0 t2=36x29+84+11", "w2 docs: t6=20x29+0+0 *t4=99x29+21+0 t5=120x10+0+30")

	sb.do("zoom --target logs")
	sb.do("swap-next --target main:docs")
	sb.do("resize-up 9 --target t4")
	sb.do("move-tab-left --target w2")
	arrangement := []string{"w2 docs: t6=20x20+0+0 t5=99x20+21+0 *t4=120x19+0+21", "w1 code zoomed: t1=83x40+0+0 t3=36x10+84+0 *t2=120x40+0+0"}
	sb.arranged(arrangement...)
	sb.ok("upgrade")
	sb.arranged(arrangement...)

	sb.do("zoom --target w1")
	sb.do("close-pane --target t1")
	sb.do("break-out --target t6")
	sb.do("close-tab --target main:docs")
	sb.arranged("w1 code: t3=120x10+0+0 *t2=120x29+0+11", "w3 project: *t6=120x40+0+0")
	assert.Contains(t, sb.berth("close", "w3").stderr, "berth do close-tab --target w3")
	assert.Contains(t, sb.berth("close", "main").stderr, "berth do close-session --target s1")
	sb.do("close-tab --target w3")
	sb.ok("close", "logs", "t3")
	assert.Empty(t, sb.ls())

	sb.ok("stop")
	assert.JSONEq(t, `{"sessions":[]}`, sb.ok("tree", "--json"))
	assert.Equal(t, locationJSON{"s2", "w4", "t7"}, decode[locationJSON](t, sb.do("new-tab --json")), "no id is used again")
}

func TestSizesAndIdsSurviveACrashAndAReboot(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tput")
	sb := newSandbox(t)
	sb.ok("open", "--size", "101x30")
	sb.ok("open", "--name", "plain", "--split", "right")
	sb.ok("open", "--name", "sized", "--split", "down")
	sb.ok("run", "--name", "sized", "--size", "77x11", "--", "true")
	sb.ok("open", "--name", "alone")
	sb.ok("run", "--name", "alone", "--size", "61x20", "--", "true")
	sb.do("split-right --target alone")
	arrangement := []string{"w1 project: *t1=101x30+0+0 t3=77x11+0+16 t2=50x30+51+0", "w2 alone: *t4=30x20+0+0 t5=30x20+31+0"}
	sb.arranged(arrangement...)
	sb.waitTabsSaved(`"terminal":5`)
	sb.crash()
	sb.arranged(arrangement...)
	sb.terminate()
	sb.ok("open")
	sb.arranged(arrangement...)
}

func TestWhatAnActionMakesStartsWhereItsTargetIs(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.venv(".venv")
	sb.mkdir("sub")
	sb.mkdir(sb.home + "/other")
	sb.ok("open")
	sb.answer("t1", "cd sub; pwd")
	for words, want := range map[string]string{
		"split-right":                       "sub .venv",
		"new-tab --cwd ../project":          "project .venv",
		"new-tab --cwd ~/other":             "other",
		"new-tab --cwd ../other --env auto": "other",
		"split-down --env none":             "sub",
	} {
		assert.Equal(t, want, sb.answer(sb.do(words+" --target t1"), "echo ${PWD##*/} ${VIRTUAL_ENV##*/}"), words)
	}
	assert.Equal(t, "t7", sb.answer("t3", "berth do new-tab"))
	sb.answer("t7", "berth do rename-tab own --json")
	assert.Equal(t, "t7", decode[locationJSON](t, sb.do("even-out --json --target main:own")).Terminal)

	assert.Equal(t, "t1\n", sb.ok("close", "--idle", "0"), "what an action made is never swept")
	for _, terminal := range sb.ls() {
		assert.False(t, terminal.Owner, terminal.ID)
	}
}

func TestActionsAndTargetsFailWithACause(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.refuses(1, "no_server", "do", "zoom")
	sb.refuses(1, "bad_directory", "do", "new-tab", "--cwd", "missing")
	assert.NoFileExists(t, sb.socket)
	sb.open("--name", "api")
	sb.in(sb.mkdir("../b")).open("--name", "api")
	for _, args := range [][]string{
		{}, {"zom"}, {"zom", "--target", "t1"}, {"zoom", "1"}, {"zoom", "--target", ""}, {"rename-tab"}, {"rename-tab", "a\nb"}, {"split-right", "--size", "0"},
	} {
		sb.refuses(2, "usage", append([]string{"do"}, args...)...)
	}
	sb.refuses(1, "unsupported", "do", "zoom")
	sb.refuses(1, "no_such_terminal", "do", "tab-9")
	sb.refuses(1, "no_client", "do", "palette")
	sb.refuses(1, "limit", "do", "split-right", "--size", "119")
	sb.refuses(1, "bad_environment", "do", "new-tab", "--env", "./missing")
	sb.startup("exit 3")
	sb.refuses(1, "bad_shell", "do", "split-right")
	for _, target := range []string{"", "nope", "w9", "main:3", "w1", "s1", "main", "main:1"} {
		sb.refuses(1, "no_such_terminal", "close", "t1", target)
	}
	assert.Contains(t, sb.in(sb.home).refuses(1, "ambiguous_target", "capture", "api"), "t1, t2")
	assert.Len(t, sb.ls(), 2)
}

func TestEveryCommandAndToolTakesATarget(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open()
	sb.open("--name", "api")
	sb.open("--name", "db")
	sb.ok("send", "api", "--enter", "echo sum-$((1+1))")
	assert.Contains(t, sb.ok("wait", "main:2", "--text", `sum-\d`, "--json"), `"terminal":"t2","match":"sum-2"`)
	assert.Regexp(t, `"terminal":"t2".*sum-2`, sb.ok("capture", "w2", "--json"))
	uiAttach(sb, 80, 24, "attach", "db").in("t3")

	agent := sb.mcp()
	assert.Equal(t, "t2", agent.call("send", `{"terminal":"api","text":"echo sum-$((2+2))","enter":true}`).Terminal)
	assert.Equal(t, "sum-4", agent.call("wait", `{"terminal":"main:api.1","text":"sum-4"}`).Match)
	assert.Contains(t, agent.call("capture", `{"terminal":"w2"}`).Text, "sum-4")
	assert.Contains(t, agent.text("close", `{"terminal":"w2"}`, true), "is a tab")
	assert.Equal(t, "t2", agent.call("close", `{"terminal":"api"}`).Terminal)
	assert.JSONEq(t, `["t3"]`, sb.ok("close", "db", "t3", "--json"))
}

func TestSplitsAtOnceEachGetTheirOwnSizeAndName(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	var callers sync.WaitGroup
	made := make([]*process, 6)
	for i := range made {
		made[i] = sb.start("do", "split-right", "--target", "t1", "--size", fmt.Sprint(10+i))
		callers.Go(func() { <-sb.start("open", "--new").done })
	}
	want := map[string]int{}
	for i, p := range made {
		want[strings.TrimSpace(p.wait().stdout)] = 10 + i
	}
	callers.Wait()
	got := map[string]int{}
	for _, p := range sb.tabs()[0].Panes[1:] {
		got[p.Terminal] = p.Cols
	}
	assert.Equal(t, want, got)
}

func TestAScriptMovesAPersonsFocusOnlyWhenItAsksTo(t *testing.T) {
	sb, s := uiStart(t)
	sb.do("new-tab --name other")
	sb.do("split-right --size 20")
	s.bar("2 other")
	assert.Equal(t, "t1 22 59", s.ask("echo $BERTH_TERMINAL $(stty size)"))
	assert.Equal(t, "23 80", sb.answer("t2", "stty size"), "a new tab has its target's size")
	for _, step := range [][2]string{{"focus-right", "t3"}, {"focus main:other", "t2"}, {"last-tab", "t3"}, {"split-down --show", "t4"}, {"zoom --target t1", "t1"}} {
		sb.do(step[0])
		s.in(step[1])
	}

	sb.do("help")
	s.shows("Tabs, after ctrl+b")
	s.send("q")
	s.hides("Tabs, after")
	sb.do("copy-mode")
	s.bar("copy")
	sb.do("detach")
	assert.Zero(t, s.wait().code)
}

// Each action is done with no client. One that needs none must not ask for one, or fail in some other way.
func TestEveryActionWorksFromTheCommandLine(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).with("EDITOR=true")
	sb.run("--", "echo", "output")
	sb.do("copy-output")
	for range 9 {
		sb.do("new-tab --env none")
	}
	for _, a := range decode[[]struct {
		Name        string
		NeedsClient bool `json:"needs_client"`
	}](t, sb.ok("do", "--list", "--json")) {
		switch {
		case a.NeedsClient:
			sb.refuses(1, "no_client", "do", a.Name)
		case a.Name == "rename-tab", a.Name == "rename-session":
			sb.do(a.Name + " x --target t2")
		case a.Name == "send-keys", a.Name == "notify":
			sb.do(a.Name + " x --target t3")
		case a.Name == "rename-pane":
			sb.do("rename-pane x --target t4")
		case a.Name == "layout":
			sb.do("layout tiled --target t2")
		case a.Name == "join-pane":
			sb.do("join-pane --target t7 --to t6")
		case a.Name == "respawn":
			sb.do("respawn --force --target t5")
		case a.Name == "toggle-float":
			sb.do("toggle-float --target t5")
		case a.Name == "popup":
			sb.do("popup -- true")
		case a.Name == "float-pane", a.Name == "place-float", strings.HasPrefix(a.Name, "move-float"):
			sb.do(a.Name + " --target t7")
		case a.Name == "next-layout", a.Name == "rotate":
			sb.do(a.Name + " --target " + sb.do("split-down --target t4"))
		case a.Name == "new-worktree":
			sb.refuses(1, "git_failed", "do", "new-worktree", "fix") // this is no repository
		case a.Name == "restart-service":
			assert.Contains(t, sb.berth("do", a.Name).stderr, "no service is known here")
		case a.Name == "go-to-tab":
			sb.do("go-to-tab 2")
		case a.Name == "new-session":
			sb.do("new-session other --env none")
		case a.Name == "move-tab":
			sb.do("move-tab --target t10 --to other")
		case a.Name == "close-session":
			sb.do("close-session --target other")
		case a.Name == "next-attention":
			sb.run("--name", "unseen", "--", "true")
			sb.do("next-attention --target t2")
		case a.Name == "close-tab":
			sb.do("close-tab --target t9")
		case a.Name == "close-pane":
			sb.do("close-pane --target t8")
		case a.Name == "copy-output":
			sb.do("copy-output --target t1")
		default:
			sb.do(a.Name + " --target t2")
		}
	}
	sb.waitCapture("t2", prompt+" output")
}

func TestBindingsAndThePaletteTakeArguments(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure("[keys]\nv = 'Split_Right --size 25% --name \"my logs\"'\nh = 'resize-left 7'\nu = 'focus left'\ng = 'focus \"my logs\"'\n")
	assert.Regexp(t, `ctrl\+b h +resize-left 7 `, sb.ok("keys"))
	s := uiAttach(sb, 80, 24)
	s.send(prefix + "v")
	assert.Equal(t, "22 20", s.ask("stty size"))
	s.send(prefix + "hh")
	assert.Equal(t, "22 34", s.ask("stty size"))
	s.send(prefix + "u")
	s.in("t1")
	s.send(prefix + "g")
	s.in("t2")

	s.send(prefix + ":rename-tab 'the docs'\r")
	s.bar("1 the docs")
	s.send(prefix + ":resize-left far")
	s.shows(`"far" is not a number`)
	s.send("\x15focus left\r")
	s.in("t1")

	sb.write("bad.toml", "[keys]\nv = 'split-right --sise 3'\n")
	assert.Regexp(t, "bad.toml:2: .*--sise", sb.berth("config", "check", "bad.toml").stderr)
}

// notified waits until the outer terminal has been sent a notification that matches.
func (s uiScreen) notified(pattern string) {
	s.t.Helper()
	sequence := regexp.MustCompile(`\x1b\](9|99|777);[^\a\x1b]*` + pattern)
	s.until("a notification "+pattern, func(string) bool { return sequence.MatchString(s.raw.String()) })
}
