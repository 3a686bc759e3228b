package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
	"berth/internal/vt"
)

// greedyProgram asks for every mode that berth passes on to the outer terminal.
const greedyProgram = `printf '\033[?1003h\033[>1u\033=\033[5 q\033[?25l\033]2;inner\007\033[41mgre''edy'; cat` + "\r"

// replayOuter returns a terminal that has been sent all that the screen has. Unlike the screen's
// own emulator it knows the keyboard protocols.
func replayOuter(s *screen) vt.Emulator {
	outer := vt.New(vt.Options{Size: vt.Size{Cols: 80, Rows: 24}})
	outer.Write([]byte("\x1b]2;outer\a" + s.raw.String()))
	return outer
}

func ttySettings(s *screen) string {
	s.t.Helper()
	stty := exec.Command("stty", "-g")
	stty.Stdin = s.tty
	settings, err := stty.Output()
	require.NoError(s.t, err)
	return string(settings)
}

func TestEveryWayOutRestoresTheOuterTerminal(t *testing.T) {
	t.Parallel()
	signal := func(sig syscall.Signal) func(*sandbox, *screen) {
		return func(sb *sandbox, _ *screen) {
			pid, err := strconv.Atoi(strings.TrimSpace(sb.read("client")))
			require.NoError(sb.t, err)
			require.NoError(sb.t, syscall.Kill(pid, sig))
		}
	}
	for name, way := range map[string]struct {
		leave func(*sandbox, *screen)
		says  string
	}{
		"detach":   {func(_ *sandbox, s *screen) { s.send(prefix + "d") }, `\[detached\]\nstatus 0`},
		"stop":     {func(sb *sandbox, _ *screen) { sb.ok("stop") }, `\[server stopped\]\nstatus 0`},
		"last tab": {func(sb *sandbox, _ *screen) { sb.ok("close", "t1") }, `\[exited\]\nstatus 0`},
		"SIGTERM":  {signal(syscall.SIGTERM), "detached by a signal\nstatus 1"},
		"SIGHUP":   {signal(syscall.SIGHUP), "detached by a signal\nstatus 1"},
		"server gone": {func(sb *sandbox, _ *screen) {
			stopAndKill(sb.info().PID, sb.keeperPID())
		}, "the server is gone\n.*\nstatus 1"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			s := sb.onScreen(80, 24, sb.program("sh", "-c", `echo before; read _; sh -c 'echo $$ >client; exec berth'; echo status $?; read _`))
			cooked := ttySettings(s)
			s.send("\r")
			s.shows(prompt)
			s.send("\x1b[?0u\x1b[?62c" + greedyProgram)
			s.shows("greedy")
			sb.eventually("the outer terminal follows the program", func() bool {
				outer := replayOuter(s)
				return outer.Modes().KittyFlags != 0 && outer.Modes().Mouse == vt.MouseMotion && outer.Title() == "inner"
			})
			require.NotEqual(t, cooked, ttySettings(s))

			way.leave(sb, s)
			require.Contains(t, s.matches(way.says), "before")
			outer := replayOuter(s)
			require.Zero(t, outer.Modes())
			require.Equal(t, "outer", outer.Title())
			require.True(t, outer.Cursor().Visible)
			require.Zero(t, outer.Cursor().Shape)
			require.Equal(t, cooked, ttySettings(s))
			s.send("\r")
			require.Zero(t, s.wait().code, "the shell reads its keys again, and its stdin blocks")
		})
	}
}

// outerShell starts a shell with job control on a screen, and berth in it.
func outerShell(sb *sandbox) (s *screen, client int) {
	sb.t.Helper()
	s = sb.onScreen(80, 24, sb.with("PS1=outside> ").program("bash", "--norc"))
	s.send("sh -c 'echo $$ >client; exec berth'\r")
	s.shows(prompt)
	// The first echo comes behind berth's queries, and the second key behind their replies.
	for _, echo := range []string{"#", "#%"} {
		s.send(echo[len(echo)-1:])
		s.shows(prompt + " " + echo)
	}
	s.send("\x15")
	s.hides("#%")
	client, err := strconv.Atoi(strings.TrimSpace(sb.read("client")))
	require.NoError(sb.t, err)
	return s, client
}

func TestASuspendedClientGivesTheKeysToItsShell(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s, client := outerShell(sb)
	for i, suspend := range []func(){
		func() { s.send(prefix + "\x1a") },
		func() { require.NoError(t, syscall.Kill(client, syscall.SIGTSTP)) },
	} {
		suspend()
		s.matches(`Stopped.*\noutside>\n*\z`)
		require.Zero(t, replayOuter(s).Modes().Mouse)
		s.send(fmt.Sprintf("clear; echo out$((%d))\r", i))
		s.shows(fmt.Sprint("out", i))
		s.resize(70+i, 20)
		s.send("fg\r")
		s.shows(prompt)
		s.send("stty size\r")
		s.shows(fmt.Sprint("19 ", 70+i))
	}
}

func TestTheServerLetsGoOfAKilledClientsTerminal(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s, client := outerShell(sb)
	require.NoError(t, syscall.Kill(client, syscall.SIGKILL))
	s.hides(prompt)
	descriptors := fmt.Sprintf("/proc/%d/fd/*", sb.info().PID)
	sb.eventually("the server has closed the terminal", func() bool {
		open, _ := filepath.Glob(descriptors) // none where there is no /proc
		return !slices.ContainsFunc(open, func(link string) bool {
			target, _ := os.Readlink(link)
			return target == s.tty.Name()
		})
	})
	require.Zero(t, replayOuter(s).Modes().Mouse)
	s.send("echo $PS1 has the keys\r")
	s.shows("outside> has the keys")
}

func TestAClientCarriesOnInItsOwnTabWithTheNextServer(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	first, second := sb.attach(), sb.in(sb.mkdir("other")).attach()
	first.shows(prompt)
	second.shows(prompt)
	for round, replace := range []func(){
		func() { require.NoError(t, syscall.Kill(sb.info().PID, syscall.SIGKILL)) },
		func() { sb.ok("upgrade") },
	} {
		old := sb.info().PID
		replace()
		sb.eventually("another server answers", func() bool { return sb.info().PID != old })
		for s, folder := range map[*screen]string{first: "project", second: "other"} {
			s.send(fmt.Sprintf("echo %d in ${PWD##*/}\r", round))
			s.shows(fmt.Sprintf("%d in %s", round, folder))
		}
	}
}

func TestBerthInsideBerthSwitchesTabs(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.mkdir("other")
	s := sb.attach()
	s.shows(prompt)
	s.send("(cd other && berth)\r")
	sb.waitCapture("t1", "switched to t2")
	s.hides("cd other")
	s.send("echo in $BERTH_TERMINAL\r")
	s.shows("in t2")
	s.send("env -u BERTH_TERMINAL berth attach t1\r")
	s.shows("switched to t2")
	require.Len(t, sb.ls(), 2)
}

func TestAttachRefusesWithoutTouchingTheTerminal(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	r := sb.berth()
	require.Equal(t, 1, r.code)
	require.Contains(t, r.stderr, "not a terminal")
	require.NoFileExists(t, sb.socket)

	refused := func(s *screen, says string) {
		s.shows(says)
		require.Equal(t, 1, s.wait().code)
		require.NotContains(t, s.raw.String(), "\x1b")
	}
	refused(sb.attach("attach"), "no server is running")
	sb.open()
	refused(sb.attach("attach", "t9"), "t9")

	s := sb.in(sb.mkdir("other")).with("SHELL=/no/such/shell")
	sb.ok("close", "t1")
	failed := s.attach()
	failed.shows("/no/such/shell")
	require.Equal(t, 1, failed.wait().code)
	require.Empty(t, sb.ls())
}

// serverMegabytes returns the server's resident memory.
func serverMegabytes(sb *sandbox) int {
	sb.t.Helper()
	pid := strconv.Itoa(sb.info().PID)
	var figure string
	if runtime.GOOS == "linux" { // where ps is no part of a base system
		_, figure, _ = strings.Cut(sb.read("/proc/"+pid+"/status"), "VmRSS:")
	} else {
		figure = sb.launch(sb.program("ps", "-o", "rss=", "-p", pid)).wait().stdout
	}
	var kilobytes int
	_, err := fmt.Sscan(figure, &kilobytes)
	require.NoError(sb.t, err)
	return kilobytes >> 10
}

// floodMegabytes returns how much a test prints: enough that keeping it would show, except under
// the race detector, whose own memory hides that and which is ten times slower.
func floodMegabytes() int {
	if raceDetector() {
		return 2
	}
	return testenv.Scale(40, 200)
}

// requireLevelMemory allows for a full history, and waits for garbage to be collected.
func requireLevelMemory(sb *sandbox, before int) {
	sb.t.Helper()
	const allowance = 25
	if !raceDetector() {
		poll(func() bool { return serverMegabytes(sb) < before+allowance })
		require.Less(sb.t, serverMegabytes(sb), before+allowance+5)
	}
}

func TestAClientThatNeverReadsDelaysNobody(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	stuck := sb.attach()
	stuck.shows(prompt)
	other := sb.in(sb.mkdir("other")).attach()
	other.shows(prompt)
	before := serverMegabytes(sb)

	stuck.reading.Lock()
	sb.ok("send", "t1", "--enter", fmt.Sprintf("base64 </dev/urandom | head -c %d000000; touch flooded; base64 </dev/urandom", floodMegabytes()))
	other.send("echo $((6*7))\r")
	other.shows("42")
	require.Len(t, sb.ls(), 2)
	sb.waitFile("flooded")
	requireLevelMemory(sb, before)
	sb.ok("stop")
	require.Zero(t, other.wait().code)

	stuck.reading.Unlock()
	stuck.shows("[server stopped]")
	require.Zero(t, replayOuter(stuck).Modes())
}

func TestMemoryLevelsOffAfterAnEndlessLineAndManyAttaches(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := sb.attach()
	s.shows(prompt)
	before, descriptors := serverMegabytes(sb), fmt.Sprintf("/proc/%d/fd", sb.info().PID)
	s.send(fmt.Sprintf("head -c %d000000 /dev/zero | tr '\\0' x; echo ' printed'$?\r", floodMegabytes()))
	s.shows("printed0")

	open, _ := os.ReadDir(descriptors) // none where there is no /proc
	for i := range testenv.Scale(20, 500) {
		visitor := sb.onScreen(60+i%40, 20, sb.command("attach"))
		visitor.shows(prompt)
		visitor.send("\x1b[?62c" + prefix + "d")
		require.Zero(t, visitor.wait().code)
		visitor.hangUp()
	}
	requireLevelMemory(sb, before)
	sb.eventually("every visitor's descriptors are closed", func() bool {
		now, _ := os.ReadDir(descriptors)
		return len(now) <= len(open)
	})
	s.send("stty size\r")
	s.shows("23 80")
}

func TestAnAttachedClientSleepsThroughKeysAndTheirEchoes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("counts wake-ups in /proc")
	}
	const keys = 60
	_, s := uiStart(t)
	wakeUps := func() (total int) {
		files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", s.cmd.Process.Pid))
		require.NotEmpty(t, files)
		for _, file := range files {
			status, _ := os.ReadFile(file)
			_, count, _ := strings.Cut(string(status), "\nvoluntary_ctxt_switches:")
			var n int
			_, _ = fmt.Sscan(count, &n)
			total += n
		}
		return total
	}
	// The runtime has wake-ups of its own at first, so a line is typed until one comes without them.
	s.sb.eventually("a line that is typed with next to no wake-up", func() bool {
		before := wakeUps()
		for typed := range keys {
			s.send("x")
			s.shows(strings.Repeat("x", typed+1))
		}
		s.send("\x15")
		s.hides("xx")
		return wakeUps()-before < keys/4
	})
}
