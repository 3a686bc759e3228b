package paint

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

func randomOutput(rng *rand.Rand, size vt.Size, words []string) string {
	var b strings.Builder
	for range 1 + rng.IntN(12) {
		switch n := 1 + rng.IntN(5); rng.IntN(12) {
		case 0:
			fmt.Fprintf(&b, "\x1b[%d;%dH", 1+rng.IntN(size.Rows), 1+rng.IntN(size.Cols))
		case 1:
			fmt.Fprintf(&b, "\x1b[%d%c", n, "LMSTP@X"[rng.IntN(7)])
		case 2:
			fmt.Fprintf(&b, "\x1b[%d%c", rng.IntN(2), "KKKJ"[rng.IntN(4)])
		case 3:
			for range n {
				fmt.Fprintf(&b, "\r\nline %d of some length", rng.IntN(1000))
			}
		default:
			b.WriteString(words[rng.IntN(len(words))])
		}
	}
	return b.String()
}

func TestReplayedFramesEqualTheScene(t *testing.T) {
	t.Parallel()
	common := []string{
		"a", "word ", "    ", strings.Repeat("=", 30), strings.Repeat(" ", 20), "é", "─┼", "✓", "\x1b[?25l", "\x1b[?25h",
		"\x1b[m", "\x1b[m", "\x1b[32m", "\x1b[44m", "\x1b[49m", "\x1b[38;5;200m", "\x1b[4m",
	}
	rich := append([]string{
		"漢字", "⚙️", "👩‍🔬", "e\u0301", "🇳🇴", "\x1b[1m", "\x1b[2m", "\x1b[22m", "\x1b[3;9;53m", "\x1b[7m", "\x1b[5;8m", "\x1b[97;101m",
		"\x1b[4:3m", "\x1b[58;2;1;2;3m", "\x1b[58;5;9m", "\x1b[48;2;9;8;7m", "\x1b[3 q", "\x1b[?5h", "\x1b[?5l",
		"\x1b]8;id=1;http://a.example\x1b\\", "\x1b]8;;\x1b\\", "\x1b]8;;\x1b\\", "\x1b]11;#102030\a", "\x1b]111\a", "\x1b]111\a",
	}, common...)
	for seed := range uint64(90) {
		kind, words := vt.Native, rich
		if seed%3 == 0 { // an outer terminal that shares no code with berth's
			kind, words = vt.VT10x, common
		}
		synctest.Test(t, func(t *testing.T) { replay(t, seed, kind, words) })
	}
}

func replay(t *testing.T, seed uint64, kind vt.Kind, words []string) {
	rng := rand.New(rand.NewPCG(seed, 0))
	size := vt.Size{Cols: 8 + rng.IntN(40), Rows: 3 + rng.IntN(14)}
	features := full
	features.BackgroundErase, features.Synchronized = rng.IntN(2) == 0, rng.IntN(2) == 0
	features.SideMargins = kind == vt.Native && seed%2 == 0
	out := &outer{screen: vt.New(vt.Options{Kind: kind, Size: size})}
	painter := New(out, size, features)
	defer painter.Close()
	programs := []*program{newProgram(size.Cols, size.Rows-1), newProgram(size.Cols/2, size.Rows)}
	anywhere := func() Rect {
		return Rect{rng.IntN(size.Cols) - 2, rng.IntN(size.Rows) - 1, rng.IntN(size.Cols), rng.IntN(size.Rows)}
	}
	var scene Scene
	for step := range 50 {
		if step%10 == 0 {
			scene = wholeScreen(programs[0])
			scene.Layers[0].Y = rng.IntN(2)
			scene.Layers = append(scene.Layers, []Layer{
				{Rect: anywhere(), Live: programs[1]},
				{Rect: anywhere(), Text: randomOutput(rng, size, words)},
			}[:rng.IntN(3)]...)
			painter.Show(scene)
		}
		for range 1 + rng.IntN(3) {
			programs[rng.IntN(3)/2].print(randomOutput(rng, size, words))
		}
		sent := out.take()
		requireCells(t, compose(scene, size), out.cells(), seed, step, sent)
		cursor, shown := painter.stage.cursor(), out.screen.Cursor()
		if cursor.Visible && cursor.Y < size.Rows {
			require.Equal(t, cursor, shown, "seed %d, step %d: sent %q", seed, step, sent)
		} else {
			require.False(t, shown.Visible)
		}
	}
}

func TestOnlyChangesAreSent(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("$ ")
		require.Equal(t, "a", r.paints("a"))
		require.Equal(t, " ", r.paints(" "))
		require.Equal(t, "\b", r.paints("\x1b[D"))
		require.Empty(t, r.paints("\r$ a"), "the same text again")
		require.Equal(t, "\x1b[31mb c\x1b[md", r.paints("\x1b[0;31mb\x1b[0m \x1b[38;5;1mc\x1b[39md"))
		require.Equal(t, "\r\x1b[K", r.paints("\r          \r"))
		r.Show(wholeScreen(r.program))
		require.Empty(t, r.outer.take(), "the same scene again")
	})
}

func TestScrollingMovesRowsInsteadOfPaintingThem(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		for i := range 10 {
			r.program.print("\r\n" + strings.Repeat(string(rune('a'+i)), 30))
		}
		r.outer.take()
		for _, output := range []string{"\r\nnew", "\x1b[H\x1bMold", "\x1b[3;8r\x1b[8H\nmid\x1b[r"} {
			sent := r.paints(output)
			require.NotContains(t, sent, "eeee")
			require.Less(t, len(sent), 50, "%q", sent)
			require.Equal(t, compose(wholeScreen(r.program), r.size), r.outer.cells())
		}
	})
}

func TestEchoIsPaintedAtOnceAndAFloodIsCoalesced(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.program.print("x")
		require.Equal(t, "x", r.outer.sent, "before any time has passed")

		before := r.outer.frames
		for i := range 10_000 { // for one second
			r.program.print(fmt.Sprintf("\r\nline %d", i))
			time.Sleep(100 * time.Microsecond)
		}
		r.outer.take()
		require.InDelta(t, 90, r.outer.frames-before, 30)
		require.Equal(t, "line 9999", r.outer.row(9))
		require.True(t, r.wakeAt.IsZero(), "no timer is left")
	})
}

func TestANewPanesPromptIsPaintedAtOnce(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		shell := newProgram(40, 10)
		r.Show(wholeScreen(shell))
		shell.print("$")
		require.Equal(t, "$", r.outer.row(0), "before any time has passed")
	})
}

func TestAPaneThatTakesAnothersPlaceShowsNothingOfIt(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints(letterRows('a', 30))
		for _, next := range []*program{newProgram(40, 10), r.program, newProgram(20, 10), r.program} {
			r.Show(wholeScreen(next))
			r.outer.take()
			require.Equal(t, compose(wholeScreen(next), r.size), r.outer.cells())
		}
	})
}

func TestAFloodDoesNotDelayTheEchoOfAnotherPane(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		flood := newProgram(40, 5)
		scene := wholeScreen(r.program)
		scene.Layers = append(scene.Layers, Layer{Rect: Rect{Y: 5, W: 40, H: 5}, Live: flood})
		r.Show(scene)
		for i := range 100 {
			flood.print(fmt.Sprintln(i, "\r"))
		}
		r.program.print("x")
		require.Equal(t, "x", r.outer.row(0))
	})
}

func TestATerminalThatDoesNotReadCostsNothingAndCatchesUp(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		stuck := make(chan struct{})
		r.outer.stuck = stuck
		r.paints("\x1b[35mfirst")
		views := r.program.views
		for i := range 1000 {
			r.program.print(fmt.Sprintf("\r\nline %d", i))
			r.Notify("done", fmt.Sprint(i))
			r.Copy("text")
			time.Sleep(time.Millisecond)
		}
		require.Equal(t, views, r.program.views, "no frame is made")
		close(stuck)
		sent := r.outer.take()
		require.Equal(t, "line 999", r.outer.row(9))
		require.Equal(t, maxNotifications, strings.Count(sent, "\x1b]9;"))
		require.Equal(t, 1, strings.Count(sent, "\x1b]52;c;dGV4dA==\a"))
	})
}

func TestAHalfDrawnFrameIsNotShown(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		require.Empty(t, r.paints("\x1b[?2026hhalf"))
		r.Redraw()
		require.NotContains(t, r.outer.take(), "half")
		require.Equal(t, "halfway", r.paints("way\x1b[?2026l"))

		require.Empty(t, r.paints("\x1b[?2026h dead"))
		time.Sleep(syncLimit)
		require.Equal(t, " dead", r.outer.take(), "a frame that never ends is shown in the end")
	})
}

func TestFramesWithNoGapBetweenThemAreShown(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		require.Empty(t, r.paints("\x1b[?2026h"))
		for _, frame := range []string{"one", "two"} {
			r.program.print(frame + "\x1b[?2026l\x1b[?2026h")
			time.Sleep(overrunLimit)
			require.Equal(t, frame, r.outer.take())
		}
		require.Empty(t, r.paints("half"), "the next frame is held as usual")
	})
}

func TestAHeldScreenIsNotShown(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.program.held = true
		require.Empty(t, r.paints("passing"))
		r.program.held = false
		require.Equal(t, "done", r.paints("\r\x1b[Kdone"))
	})
}

func TestLargeFramesAreSynchronizedOnceTheTerminalSaysItCan(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		require.NotContains(t, r.paints("a\r\nb\r\nc"), "2026")
		r.Learn("\x1b[?2026;2$y")
		require.Equal(t, "\x1b[?2026hd\r\ne\r\nf\x1b[?2026l", r.paints("d\r\ne\r\nf"))
		require.Equal(t, "g", r.paints("g"))
	})
}

func TestColoursAreReducedToWhatTheTerminalHas(t *testing.T) {
	t.Parallel()
	for vars, want := range map[string]string{
		"TERM=xterm-256color COLORTERM=truecolor":        "\x1b[4:3;38;2;255;0;0mx",
		"TERM=xterm-kitty NO_COLOR=1":                    "\x1b[4:3;38;2;255;0;0mx",
		"TERM=xterm-256color":                            "\x1b[4;38;5;196mx",
		"TERM=screen-256color COLORTERM=truecolor STY=1": "\x1b[4;38;5;196mx",
		"TERM=no-such-term":                              "\x1b[4;91mx",
		"TERM=vt100":                                     "\x1b[4mx",
	} {
		withRig(t, Detect(strings.Fields(vars)), func(t *testing.T, r rig) {
			require.Equal(t, want, r.paints("\x1b[4:3;38;2;255;0;0mx"), vars)
		})
	}
}

func TestATerminalThatNamesItselfGetsItsColoursBack(t *testing.T) {
	t.Parallel()
	withRig(t, Detect([]string{"TERM=xterm"}), func(t *testing.T, r rig) {
		r.paints("\x1b[38;2;1;2;3mx")
		r.Learn("\x1bP>|WezTerm 2024\x1b\\")
		require.Contains(t, r.outer.take(), "\x1b[38;2;1;2;3mx")
	})
}

func TestChromeIsOnlyEverText(t *testing.T) {
	t.Parallel()
	withRig(t, Detect([]string{"TERM=xterm", "NO_COLOR=1"}), func(t *testing.T, r rig) {
		r.Show(Scene{Layers: []Layer{{Rect: Rect{W: 40, H: 1}, Text: "\x1b[1;31ma\x1b]52;c;eA==\ab\x1b[2J\a\r\u009bc\xff\x1b"}}, Title: "x\a\x1b[2J"})
		r.Notify("4;1", "b\x1b\\")
		require.Equal(t, "\x1b[1mabc\uFFFD\x1b[?25l\x1b]2;x  [2J\a\x1b]9; 4;1: b \\\a", r.outer.take())
	})
}

func TestADoubtfulWidthMovesNothingElse(t *testing.T) {
	t.Parallel()
	// vt10x gives every code point one column, so it disagrees about all of these.
	for _, cluster := range []string{"⚙️", "👩‍🔬", "🙂", "👨‍👩‍👧‍👦"} {
		withRig(t, full, func(t *testing.T, r rig) {
			r.outer.screen = vt.New(vt.Options{Kind: vt.VT10x, Size: r.size})
			r.Redraw()
			r.paints("0123456789\r\n\r\nbelow")
			r.paints("\x1b[1;2H" + cluster + "\x1b[2;39H" + cluster + "\x1b[10;39H" + cluster)
			cells := r.outer.cells()
			require.Equal(t, "3456789", textOf(cells[0][3:]), cluster)
			require.NotEqual(t, "2", cells[0][2].Text, cluster)
			require.Equal(t, "below", textOf(cells[2]), cluster)
		})
	}
}

func TestAClusterAtTheRightEdgeIsWrittenWithAutowrapOn(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("\x1b[2Hbelow")
		require.NotContains(t, r.paints("\x1b[1;40He\u0301"), "\x1b[?7l")
		require.Equal(t, "e\u0301", r.outer.cells()[0][39].Text)
		require.Equal(t, "below", r.outer.row(1))
	})
}

func TestAnEmojiErasesAllOfAWideCharacterThatItHalfCovers(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("a漢字")
		require.Contains(t, r.paints("\r⚙\ufe0f"), "\x1b[3X⚙\ufe0f")
		require.Equal(t, "⚙\ufe0f 字", r.outer.row(0))
	})
}

func TestTheEndOfASyllableErasesItsCell(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("abc")
		require.Contains(t, r.paints("\rप्रि"), "\x1b[X\u093f")
		require.Equal(t, "प्रि", r.outer.row(0))
	})
}

func TestNoBareSGRIsWrittenInsideALink(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		const start, end = "\x1b]8;;file:///a\x1b\\", "\x1b]8;;\x1b\\"
		require.Equal(t, "\x1b[31ma\x1b[m"+start+"b\x1b[31mc\x1b[0md"+end, r.paints("\x1b[31ma"+start+"\x1b[mb\x1b[31mc\x1b[md"+end))
	})
}

func TestTheOuterTerminalFollowsTheFocusedProgramsModes(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		always := vt.Modes{BracketedPaste: true, FocusEvents: true, MouseFormat: vt.MouseSGR}
		r.paints("\x1b[?1003h\x1b=\x1b[>1u")
		want := always
		want.Mouse, want.AppKeypad, want.ModifyOtherKeys = vt.MouseMotion, true, 2
		require.Equal(t, want, r.outer.screen.Modes(), "the nearest thing to the kitty protocol")

		r.Learn("\x1b[?0u")
		want.KittyFlags, want.ModifyOtherKeys = 5, 0
		require.Equal(t, want, r.outer.screen.Modes())

		r.outer.screen.Write([]byte("\x1bc"))
		r.Redraw()
		require.Equal(t, want, r.outer.screen.Modes())

		r.Show(Scene{Mouse: true})
		want = always
		want.Mouse = vt.MouseDrags
		require.Equal(t, want, r.outer.screen.Modes())
		require.Nil(t, r.program.changed, "a program out of sight is not watched")

		r.Show(wholeScreen(r.program))
		r.outer.take()
		r.outer.screen.Write([]byte("\x1b]8;;http://cut.exam" + full.Leave()))
		require.Zero(t, r.outer.screen.Modes())
	})
}

func TestARedrawSetsTheCursorsShapeAgain(t *testing.T) {
	t.Parallel()
	withRig(t, full, func(t *testing.T, r rig) {
		r.paints("\x1b[5 q")
		r.outer.screen.Write([]byte("\x1bc"))
		r.Redraw()
		require.EqualValues(t, 5, r.outer.screen.Cursor().Shape)
	})
}

func TestATallScreenKeepsItsCursorInView(t *testing.T) {
	t.Parallel()
	tall := newProgram(10, 5)
	tall.print("a\r\nb\r\nc\r\nd漢字")
	cells := compose(Scene{Layers: []Layer{{Rect: Rect{W: 4, H: 2}, Live: tall}}}, vt.Size{Cols: 10, Rows: 2})
	require.Equal(t, []string{"c", "d漢"}, []string{textOf(cells[0]), textOf(cells[1])})
}

func TestLearnColor(t *testing.T) {
	t.Parallel()
	var got vt.Outer
	require.True(t, LearnColor(&got, "\x1b]11;rgb:ffff/8080/0000\x1b\\"))
	require.True(t, LearnColor(&got, "\x1b]4;2;rgb:01/02/03\a"))
	for _, reply := range []string{"\x1b]10;rgb:ff", "\x1b]4;99;rgb:01/02/03\a", "\x1b[?62c", ""} {
		require.False(t, LearnColor(&got, reply), "%q", reply)
	}
	require.Equal(t, vt.Outer{Bg: vt.RGB(255, 128, 0), Palette: [16]vt.Color{2: vt.RGB(1, 2, 3)}}, got)
}

type discard struct{}

func (discard) TryWrite(p []byte) int       { return len(p) }
func (discard) Write(p []byte) (int, error) { return len(p), nil }

func BenchmarkFrame(b *testing.B) {
	for name, output := range map[string]func(i int) string{
		"echo":   func(i int) string { return "\r" + string(rune('a'+i%26)) },
		"scroll": func(i int) string { return fmt.Sprintf("\r\n%d %s", i, strings.Repeat("text ", 20)) },
		"flood":  func(i int) string { return strings.Repeat(fmt.Sprintf("\x1b[3%dm%d words ", i%8, i), 1000) },
	} {
		b.Run(name, func(b *testing.B) {
			source := newProgram(200, 50)
			painter := New(discard{}, source.screen.Size(), full)
			painter.Show(wholeScreen(source))
			defer painter.Close()
			for i := 0; b.Loop(); i++ {
				painter.stage.feedOf(source).pace = pace{}
				source.print(output(i))
			}
		})
	}
}
