package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// uiRepository makes a repository beside the sandbox's project, and returns its path.
func uiRepository(sb *sandbox, name, branch string) string {
	dir := sb.mkdir("../" + name)
	sb.tool(testenv.Need(sb.t, "git"), "-C", dir, "init", "-q", "-b", branch)
	return dir
}

// paneIs waits until t1 has so many columns and rows.
func (s uiScreen) paneIs(cols, rows int) {
	s.t.Helper()
	want := fmt.Sprintf(`"cols":%d,"rows":%d`, cols, rows)
	s.until("t1 with "+want, func(string) bool {
		_, pane, _ := strings.Cut(strings.Join(strings.Fields(s.sb.ok("tree", "--json")), ""), `"terminal":"t1"`)
		pane, _, _ = strings.Cut(pane, "}")
		return strings.Contains(pane, want)
	})
}

// report has a terminal's program send a status.
func (sb *sandbox) report(dir, status string) {
	sb.id("run", "--no-wait", "--cwd", dir, "--", "sh", "-c", `printf '\033]7501;%s\a' "$1"; exec sleep 600`, "sh", status)
}

func TestSidebarShowsBranchesAndStates(t *testing.T) {
	sb, s := uiStart(t)
	api, web := uiRepository(sb, "api", "trunk"), uiRepository(sb, "web", "fix/login")
	sb.report(api, "state=working:progress=40:msg=YnVpbGRpbmc=")
	sb.report(web, "state=blocked:kind=permission:app=agent")
	s.bar(` web \? `)

	s.send(prefix + "b")
	s.paneIs(56, 23)
	s.matches(`^▾ api +trunk │\n  ● 1 api.* now │\n    40% building +│`)
	s.matches(`^▾ web +fix/login │\n  \? 1 web agent +now │\n    needs permission +│`)
	s.in("t1")

	sb.tool("git", "-C", api, "checkout", "-q", "-b", "#{session}")
	s.matches(`^▾ api +#\{session\} │`)

	s.send(prefix + "Ba\r")
	s.bar(` web │`)
	s.send(prefix + "Bhh" + uiEsc)
	s.matches(`^▸ \? web .*│\n  fix/login +│\n +│`)
}

func TestSidebarIsWalkedOverThePanesWhileHidden(t *testing.T) {
	sb, s := uiStart(t)
	sb.open("--cwd", uiRepository(sb, "api", "trunk"))
	s.send(prefix + "B")
	s.shows("trunk")
	s.paneIs(80, 23)
	s.send("G\r")
	s.hides("trunk")
	s.in("t2")
}

func TestSidebarTakesTheMouse(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`sidebar = "on"`)
	s := uiAttach(sb, 80, 10)
	mouse := func(button, x, y int, end string) { s.send(fmt.Sprintf("\x1b[<%d;%d;%d%s", button, x+1, y+1, end)) }
	click := func(x, y int) { mouse(0, x, y, "M"); mouse(0, x, y, "m") }
	for i := 2; i <= 12; i++ {
		sb.open("--name", fmt.Sprint("tab", i))
	}
	s.matches(`^↓ +6 more`)
	click(s.find("3 tab3 " + strings.Repeat(" ", 8)))
	s.in("t3")
	mouse(65, 5, 5, "M")
	s.matches(`^↑ +4 more`)

	click(5, 1)
	s.matches(`^▾ main`)
	click(0, 1)
	s.matches(`^▸ main +│.*\n +│`)

	s.send(prefix + "1")
	mouse(0, 23, 5, "M")
	mouse(32, 29, 5, "M")
	mouse(0, 29, 5, "m")
	s.paneIs(50, 9)

	// What lies to its right is found in its new place.
	s.send(prefix + "%")
	sb.waitState("t13", "idle")
	mouse(0, 55, 5, "M")
	mouse(32, 60, 5, "M")
	mouse(0, 60, 5, "m")
	s.paneIs(30, 8) // below its title
	click(31, 5)
	s.in("t1")
}

func TestSidebarComesByItselfOnlyAtAPersonsAction(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := uiAttach(sb, 140, 24)
	sb.report(uiRepository(sb, "api", "trunk"), "state=blocked")
	s.bar(` api \? `)
	assert.Equal(t, "23 140", s.ask("stty size"), "neither a program's session nor typing brings it")

	s.send(prefix + "c" + prefix + "1")
	s.paneIs(110, 23)
	s.resize(139, 24)
	s.paneIs(139, 23)
	uiAttach(sb, 150, 24).shows("trunk")
}

func TestChoicesOfBarAndSidebarAreRemembered(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "b" + prefix + "B>>" + uiEsc)
	s.paneIs(52, 23)
	sb.ok("do", "toggle-bar")
	assert.Regexp(t, `"cols": ?52,\s*"rows": ?24`, sb.ok("tree", "--json"))
	s.send(prefix + "Y")
	s.bar(`Y does nothing`)

	sb.eventually("the choices are saved", func() bool {
		return strings.Contains(sb.read(sb.info().StateDir+"/tabs.json"), `"off"`)
	})
	s.send(prefix + "d") // or it would come back, and compete for the size
	sb.eventually("the client has left", s.ended)
	require.NoError(t, syscall.Kill(sb.info().PID, syscall.SIGKILL))
	uiAttach(sb, 90, 30).paneIs(62, 30)
	sb.ok("stop")
	sb.open()
	sb.ok("do", "toggle-bar") // with no client
	s = uiAttach(sb, 80, 24)
	assert.Equal(t, "23 52", s.ask("stty size"))

	sb.configure(`sidebar = false`)
	s.hides("▾")
}

func TestBarFollowsItsFormats(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`
bar_left = "#[click=new-tab]<#S>"
tab_format = "#{?current,(#{tab}),#I}"
bar_right = "#{branch}|#(printf '%s' #{b:cwd})|#(cat count)|#[fg=#FF0000]%Y"
bar_interval = "100ms"
[colors]
bar = "blue"
`)
	const name = `$(touch x)'#[bold]#{host}`
	uiRepository(sb, name, "trunk")
	s := uiAttach(sb, 120, 24)
	year := time.Now().Format("2006")
	s.bar(`<main>\(project\) +\|project\|\|` + year + `$`)
	assert.EqualValues(t, 4, s.cell(40, 0).BG)

	s.send("cd ../*touch*\r")
	s.shows("trunk|" + name + "||" + year)
	sb.write("../"+name+"/count", "7\n")
	s.shows(name + "|7|")
	assert.NoFileExists(t, sb.path("../"+name+"/x"))

	s.send("\x1b[<0;2;1M\x1b[<0;2;1m")
	s.bar(`<main>1\(`)
}

func TestBarRunsCommandsOnlyWhileItIsShown(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`bar_right = "#(echo pid $$; exec sleep 600)"`)
	s := uiAttach(sb, 80, 24)
	running := func() (pid int) {
		s.until("a command's output", func(text string) bool {
			_, rest, _ := strings.Cut(text, "pid ")
			_, _ = fmt.Sscan(rest, &pid)
			return pid != 0 && alive(pid)
		})
		return pid
	}
	pid := running()
	s.in("t1")
	sb.ok("do", "toggle-bar", "off")
	sb.eventually("hiding the bar ends it", func() bool { return !alive(pid) })
	sb.ok("do", "toggle-bar", "on")
	pid = running()
	s.send(prefix + "d")
	sb.eventually("detaching ends it", func() bool { return !alive(pid) })
}

// A timer of up to quiet would leave no such spell. Go's own runtime wakes about once a minute.
func TestAnIdleServerSleepsWithTheSidebarOpen(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("counts wake-ups in /proc")
	}
	const quiet = 6 * time.Second
	sb, s := uiStart(t)
	api := uiRepository(sb, "api", "trunk")
	sb.ok("run", "--cwd", api, "--", "true")
	s.send(prefix + "b")
	s.shows("trunk")
	threads := fmt.Sprintf("/proc/%d/task/*/status", sb.info().PID)
	last, since := "", time.Now()
	sb.eventually("a spell without a wake-up", func() bool {
		sb.write(api+"/.git/index", "") // as an editor's git status does
		files, _ := filepath.Glob(threads)
		var switches string
		for _, file := range files {
			status, _ := os.ReadFile(file)
			_, counts, _ := strings.Cut(string(status), "voluntary_ctxt_switches")
			switches += counts
		}
		if switches != last || switches == "" {
			last, since = switches, time.Now()
		}
		return time.Since(since) > quiet
	})
}
