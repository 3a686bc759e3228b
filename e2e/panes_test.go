package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

type paneJSON struct {
	Terminal, Name    string
	X, Y, Cols, Rows  int
	Focused, Floating bool
}

// places gives a line for each tab, and one for each hidden float. A float is in brackets.
func (sb *sandbox) places() (lines []string) {
	sb.t.Helper()
	for _, session := range decode[struct {
		Sessions []struct {
			Tabs []struct {
				ID     string
				Synced bool
				Panes  []paneJSON
			}
			Hidden []paneJSON `json:"hidden_floats"`
		}
	}](sb.t, sb.ok("tree", "--json")).Sessions {
		for _, tab := range session.Tabs {
			line := tab.ID + map[bool]string{true: " synced"}[tab.Synced] + ":"
			for _, p := range tab.Panes {
				place := fmt.Sprintf("%s%s%s=%dx%d+%d+%d", map[bool]string{true: "*"}[p.Focused], p.Terminal, p.Name, p.Cols, p.Rows, p.X, p.Y)
				if p.Floating {
					place = "[" + place + "]"
				}
				line += " " + place
			}
			lines = append(lines, line)
		}
		for _, p := range session.Hidden {
			lines = append(lines, "hidden "+p.Terminal+p.Name)
		}
	}
	return lines
}

func (sb *sandbox) placed(want ...string) {
	sb.t.Helper()
	poll(func() bool { return assert.ObjectsAreEqual(want, sb.places()) })
	require.Equal(sb.t, want, sb.places())
}

func TestAScriptLaysOutRotatesAndJoinsPanes(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.do("new-tab")
	sb.do("split-right")
	sb.do("split-down --full --size 10")
	sb.placed("w1: *t1=60x29+0+0 t2=59x29+61+0 t3=120x10+0+30")
	sb.do("layout Main-Left --size 80")
	sb.do("rotate")
	sb.placed("w1: t2=80x40+0+0 t3=39x20+81+0 *t1=39x19+81+21")
	sb.do("next-layout --back")
	sb.placed("w1: t2=120x13+0+0 t3=120x12+0+14 *t1=120x13+0+27")

	sb.do("new-tab")
	sb.do("rename-pane logs --target t3")
	sb.do("join-pane --target logs --to w2 --size 20 --before")
	sb.placed("w1: t2=120x26+0+0 *t1=120x13+0+27", "w2: t3logs=20x40+0+0 *t4=99x40+21+0")
	assert.Equal(t, "40 20", sb.answer("logs", "stty size"))
	sb.do("join-pane --target t2 --to t4 --down")
	sb.do("join-pane --target t1 --to 2 --full")
	before := sb.places()
	assert.Len(t, before, 1)

	sb.refuses(1, "unsupported", "do", "join-pane", "--target", "t1", "--to", "t1")
	sb.refuses(1, "limit", "do", "join-pane", "--target", "t1", "--to", "t3", "--size", "500")
	assert.Contains(t, sb.refuses(2, "usage", "do", "layout", "grid"), "main-left")
	assert.Equal(t, before, sb.places())

	sb.ok("send", "t1", "--enter", "seq 1000 1100")
	sb.waitCapture("t1", "1100")
	sb.do("clear-history --target t1")
	assert.NotContains(t, sb.ok("capture", "t1", "--scrollback"), "1001")
}

func TestAProgramInAPane(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	venv := sb.venv(".venv")
	sb.do("new-tab")
	const odd = "a 'b\"\n$(c)\\\xff"
	sb.ok("do", "split-right", "--", "sh", "-c", `printf %s "$1|$VIRTUAL_ENV|" >>got; exit 3`, "sh", odd)
	sb.waitState("t2", "exited")
	assert.Equal(t, odd+"|"+venv+"|", sb.read("got"))
	assert.Contains(t, sb.ok("ls", "--json"), `"exit_code":3`)
	assert.Contains(t, sb.ok("capture", "t2"), "sh exited with code 3")
	sb.do("respawn --target t2")
	sb.eventually("it has run twice", func() bool { return strings.Count(sb.read("got"), odd) == 2 })
	sb.waitState("t2", "exited")
	sb.do("respawn --target t2 -- cat")
	sb.refuses(1, "busy", "do", "respawn", "--target", "t2")
	sb.ok("send", "t2", "--keys", "ctrl+d")
	sb.waitState("t2", "")

	assert.Equal(t, "no_such_program", decode[map[string]string](t, sb.berth("do", "new-tab", "--json", "--", "no-such").stdout)["error_code"])
	assert.Contains(t, sb.refuses(2, "usage", "do", "new-tab", "htop"), "after --")
	assert.Equal(t, 2, sb.berth("do", "new-tab", "--").code)
	assert.Len(t, sb.ls(), 1)
}

func TestAProgramRunsInAnEnvironmentWithASetUpLine(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.remoteBox("", "setup = 'export WHERE=far'\n[env.near]\nsetup = 'export WHERE=near'\n")
		for env, want := range map[string]string{"box": "far", "near": "near"} {
			id := sb.id("do", "new-tab", "--env", env, "--", "sh", "-c", `echo "$1 $WHERE"; exit 4`, "sh", "it's $x")
			sb.waitState(id, "exited")
			assert.Regexp(t, `(?s)it's \$x `+want+`.*code 4`, sb.ok("capture", id))
		}
	})
}

func TestFloatsLayoutsAndDeadPanesComeBack(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.do("new-tab")
	sb.ok("do", "split-right", "--", "sh", "-c", "echo broken; exit 5")
	sb.ok("do", "split-right", "--target", "t2", "--", "sh", "-c", "echo >>starts; echo serving; exec cat")
	sb.do("layout main-top")
	sb.do("rename-pane server --target t3")
	sb.do("toggle-sync")
	sb.do("toggle-float notes")
	sb.do("toggle-float notes")
	sb.do("toggle-float --size 42x12 --at 5,5")
	popup := sb.start("do", "popup", "--size", "50%x50%", "--", "sh", "-c", `read -r code; exit "$code"`)
	tiled := "w1 synced: t1=120x24+0+0 t2=60x15+0+25 t3server=59x15+61+25 "
	want := []string{tiled + "[t5=40x10+6+6] [*t6=58x18+31+11]", "hidden t4notes"}
	sb.placed(want...)
	popup.waitStdout("t6")
	sb.waitState("t2", "exited")
	sb.waitScreensSaved(map[string]string{"t2": "code 5", "t3": "serving"})
	sb.waitTabsSaved(`"terminal":6,"layer":3`)
	sb.waitTabsSaved(`"h":0.5},"focused":true`)
	pids := identities(sb.ls())
	for _, event := range []func(){func() { sb.crash() }, func() { sb.ok("upgrade") }} {
		event()
		sb.placed(want...)
		assert.Equal(t, pids, identities(sb.ls()))
		sb.waitState("t2", "exited")
		sb.waitState("t3", "busy")
	}
	sb.ok("send", "t6", "--enter", "7")
	assert.Equal(t, 7, popup.wait().code)

	sb.start("do", "popup", "--", "cat").waitStdout("t7")
	sb.waitTabsSaved(`"terminal":7,"layer":3`)
	sb.cutPower()
	sb.do("new-tab")
	sb.eventually("the popup has gone", func() bool { return !strings.Contains(sb.places()[0], "t7") })
	assert.Equal(t, []string{tiled + "[t5=40x10+6+6]", "hidden t4notes"}, []string{strings.Replace(sb.places()[0], "*", "", 1), sb.places()[2]})
	assert.Regexp(t, `(?s)broken.*code 5\s*$`, sb.ok("capture", "t2"))
	assert.Regexp(t, `(?s)serving.*waits for respawn`, sb.ok("capture", "t3"))
	sb.waitState("t3", "exited")
	assert.Equal(t, "\n", sb.read("starts"))
	sb.do("respawn --target server")
	sb.eventually("it has started again", func() bool { return sb.read("starts") == "\n\n" })
	sb.do("next-layout --target t1")
	assert.Contains(t, sb.places()[0], "t3server=120x", "the layout after main-top is tiled")
}

func TestASessionHasOneFloatOfEachNameAndLosesNone(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.do("new-tab")
	var racing []*process
	for range 5 {
		racing = append(racing, sb.start("do", "toggle-float", "a", "--target", "t1"))
	}
	for _, p := range racing {
		assert.Zero(t, p.wait().code)
	}
	const whole, float = "=120x40+0+0", "=94x30+13+5]"
	sb.placed("w1: t1" + whole + " [*t2a" + float)
	sb.do("new-tab")
	sb.do("toggle-float a --target t3")
	sb.placed("w1: *t1"+whole, "w2: t3"+whole+" [*t2a"+float)
	sb.do("toggle-float a --target t3")
	sb.do("close-tab --target t3")
	sb.placed("w1: *t1"+whole, "hidden t2a")

	sb.do("new-session other")
	assert.Equal(t, "t5", sb.do("toggle-float a --target other"))
	sb.do("toggle-float a --target other")
	sb.do("close-session --target other")
	sb.ok("close", "t1")
	sb.placed("w1: *t2a" + whole)

	sb.do("new-session last")
	sb.do("toggle-float a --target last")
	sb.do("toggle-float a --target last")
	sb.do("close-tab --target last")
	sb.placed("w1: *t2a" + whole)
}

func TestUIFloats(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "f")
	assert.Equal(t, "t2 16 62", s.ask("kept=yes; echo $BERTH_TERMINAL $(stty size)"))
	s.send(prefix + "f")
	s.hides("╭")
	s.in("t1")
	s.send(prefix + "f" + prefix + "\x1b[1;2D\x1b[1;2A" + prefix + "HK")
	const base = "w1: t1=80x23+0+0 "
	sb.placed(base + "[*t2=58x14+5+1]")
	s.send(uiDrag(30, 1, 33, 3))
	sb.placed(base + "[*t2=58x14+8+3]")
	s.send(uiDrag(66, 18, 50, 14))
	sb.placed(base + "[*t2=42x10+8+3]")

	s.send("clear; seq 100 130\r")
	s.shows("130")
	s.until("the cursor is in the float", func(string) bool {
		x, y, visible := s.cursor()
		return visible && x > 8 && y == 13
	})
	s.send(prefix + "/105\r")
	s.shows("│105")
	s.send("q")
	s.hides("│105")
	s.send(uiClick(70, 20))
	s.in("t1")
	s.send(uiClick(20, 8) + prefix + "@")
	sb.placed("w1: t1=40x22+0+1 *t2=39x22+41+1")
	s.send(prefix + "@")
	sb.placed(base + "[*t2=42x10+8+3]")
	assert.Equal(t, "yes", s.ask("echo $kept"))
}

func TestUIAFloatStandsStillOverAFloodOfWideCharacters(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "f")
	s.ask("clear; echo")
	const wide = "世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界世界"
	sb.ok("send", "t1", "--enter", `i=0; while [ $((i+=1)) -le 3000 ]; do echo "x`+wide+`$i"; done`)
	// The frame takes columns 8 to 71, and so cuts a character in half on each side.
	want := "x世界世 │" + strings.Repeat(" ", 62) + "│ 2994"
	s.until("the flood on both sides of the float", func(string) bool {
		outer := vt.New(vt.Options{Size: vt.Size{Cols: 80, Rows: 24}}) // the harness's own emulator has no wide characters
		outer.Write([]byte(s.raw.String()))
		text, cursor := outer.Freeze(false), outer.Cursor()
		return text.RowText(text.Top()+16) == want && cursor.Visible && cursor.X == 9+len(prompt)+1 && cursor.Y == 4
	})
}

func TestUIAPopupLeavesAZoomAloneAndTellsOfAFailure(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure("[keys]\ng = '''popup -- sh -c 'echo in-${PWD##*/}; read -r code; exit $code' '''")
	s := uiAttach(sb, 80, 24)
	s.send(prefix + "%")
	assert.Equal(t, "t2", s.ask("cd "+sb.mkdir("deep")+"; echo $BERTH_TERMINAL"))
	s.send(prefix + "z" + prefix + "g")
	s.shows("│in-deep")
	s.send("9\r")
	s.shows("the popup sh exited with code 9")
	assert.Equal(t, "t2 23 80", s.ask("echo $BERTH_TERMINAL $(stty size)"))
}

func TestUITitlesNumbersAndSync(t *testing.T) {
	sb, s := uiStart(t)
	sb.do("split-right --name logs -- cat")
	sb.do("split-down --target logs -- false")
	s.matches(`\n─ bash ─+┬─ logs · cat ─+\n`)
	s.shows("├─ false  exited 1 ─")
	const reverse = 1
	focusIs := func(x, y int) {
		t.Helper()
		s.until("one title is in reverse", func(string) bool {
			for _, at := range [][2]int{{2, 1}, {43, 1}, {43, 13}} {
				if (s.cell(at[0], at[1]).Mode&reverse != 0) != (at == [2]int{x, y}) {
					return false
				}
			}
			return true
		})
	}
	focusIs(2, 1)
	s.send(prefix + "q")
	s.shows("3  t3  39x10")
	s.send("3")
	focusIs(43, 13)
	s.send("x")
	s.shows("ctrl+b R respawns")
	s.send(prefix + "q1")

	sb.do("toggle-sync")
	s.matches(`SYNC.*SYNC`)
	s.send("echo typed\r\x1b[200~pasted\x1b[201~")
	sb.waitCapture("logs", "pasted")
	assert.Contains(t, sb.waitCapture("t1", "pasted"), "\ntyped\n")
	sb.do("toggle-sync off")
	s.hides("SYNC")
	s.send("alone")
	sb.waitCapture("t1", "alone")
	assert.NotContains(t, sb.ok("capture", "logs"), "alone")

	sb.configure("pane_titles = false")
	sb.placed("w1: *t1=40x23+0+0 t2logs=39x11+41+0 t3=39x11+41+12")
}

func TestTheSweepSaysWhatItClosedAndLeavesWhatIsKept(t *testing.T) {
	sb, s := uiStart(t)
	sb.ok("open", "--name", "kept", "--keep")
	sb.ok("open", "--name", "scripted")
	sb.ok("upgrade")
	s.in("t1")
	sb.configure(`idle_timeout = "1s"`)
	sb.waitState("t3", "")
	s.send(prefix + "~")
	s.shows("closed t3 (scripted), which was idle")
	assert.Empty(t, sb.ok("close", "--idle", "0"))
}
