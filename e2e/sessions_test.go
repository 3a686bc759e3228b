package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// repository makes a git repository with one commit on the branch trunk, and returns its path.
func (sb *sandbox) repository(name string) string {
	sb.t.Helper()
	dir := sb.mkdir(filepath.Join(sb.home, name))
	sb.write(sb.home+"/.gitconfig", "[user]\nname = test\nemail = test@example.invalid\n")
	sb.tool("git", "init", "-q", "-b", "trunk", dir)
	sb.tool("git", "-C", dir, "commit", "-q", "--allow-empty", "-m", "first")
	return dir
}

// sessionsAre checks the sessions, each written as its id, its name and its tabs' terminals.
func (sb *sandbox) sessionsAre(want ...string) {
	sb.t.Helper()
	var got []string
	for _, session := range decode[struct {
		Sessions []struct {
			ID, Name string
			Tabs     []tabJSON
		}
	}](sb.t, sb.ok("tree", "--json")).Sessions {
		line := session.ID + " " + session.Name + ":"
		for _, tab := range session.Tabs {
			var panes []string
			for _, p := range tab.Panes {
				panes = append(panes, p.Terminal)
			}
			line += " " + strings.Join(panes, "+")
		}
		got = append(got, line)
	}
	assert.Equal(sb.t, want, got)
}

type sessionJSON struct {
	ID, Name, Root, Branch string
	Tabs, Clients          int
}

func (sb *sandbox) sessions() []sessionJSON {
	sb.t.Helper()
	return decode[[]sessionJSON](sb.t, sb.ok("sessions", "--json"))
}

func TestProjectsGetSessionsThatSurvive(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	a, b, c := sb.repository("a"), sb.repository("b"), filepath.Dir(sb.write("../c/berth.toml", ""))
	assert.Empty(t, sb.sessions())

	first := uiScreen{screen: sb.in(a).attach(), sb: sb}
	first.shows(prompt)
	first.send(prefix + "d")
	first.shows("[detached]")
	s := uiScreen{screen: sb.in(b).attach(), sb: sb}
	s.shows(prompt)
	sb.ok("run", "--cwd", c, "--", "true")
	s.in("t2")
	want := []sessionJSON{{"s1", "a", a, "trunk", 1, 0}, {"s2", "b", b, "trunk", 1, 1}, {"s3", "c", c, "", 1, 0}}
	assert.Equal(t, want, sb.sessions())

	sb.waitTabsSaved(`"name":"c"`)
	for _, restart := range []func(){func() { sb.crash() }, func() { sb.ok("upgrade") }} {
		restart()
		sb.eventually("the client is back", func() bool { return sb.sessions()[1].Clients == 1 })
		assert.Equal(t, want, sb.sessions())
		s.in("t2")
	}
	sb.cutPower()
	sb.ok("open", "--cwd", a, "--name", "second")
	sb.sessionsAre("s1 a: t1 t4", "s2 b: t2", "s3 c: t3")
	s = uiScreen{screen: sb.attach("attach"), sb: sb}
	s.shows("restored")
	s.in("t2")

	sb.do("close-session --target c")
	sb.ok("open", "--cwd", c)
	sb.sessionsAre("s1 a: t1 t4", "s2 b: t2", "s4 c: t5")
}

func TestWhichSessionATerminalJoins(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.repository("") // the home folder is no project
	api, other := sb.repository("api"), sb.repository("work/api")
	sb.tool("git", "-C", api, "worktree", "add", "-q", "-b", "fix", sb.home+"/trees/api")
	for _, dir := range []string{api, sb.mkdir(api + "/sub"), sb.dir, sb.home, other, sb.home + "/trees/api", sb.repository("x/main"), sb.repository("x/s3")} {
		sb.ok("open", "--cwd", dir)
	}
	sb.sessionsAre("s1 api: t1 t2", "s4 api@fix: t6", "s2 main: t3 t4", "s3 work/api: t5", "s5 x/main: t7", "s6 x/s3: t8")
	for _, session := range []string{"work/api", "api@fix", "x/main", "x/s3"} {
		sb.do("close-session --target " + session)
	}

	sb.do("rename-session shop --target api")
	sb.ok("open", "--cwd", api, "--name", "follows")
	sb.ok("run", "--cwd", api, "--name", "apart", "--session", "a: b.1", "--", "true")
	sb.ok("open", "--cwd", api, "--session", "unused")
	sb.with("BERTH_TERMINAL=t3").ok("open", "--cwd", api, "--name", "split", "--split", "right", "--session", "unused")
	sb.do("new-tab --target main --cwd " + other)
	sb.sessionsAre("s1 shop: t1 t2 t9", "s2 main: t3+t11 t4 t12", "s7 a: b.1: t10")
	assert.Equal(t, "t10", sb.answer("a: b.1:1.1", "echo $BERTH_TERMINAL"))

	sb.configure("project_sessions = false")
	sb.ok("upgrade") // a sure way to have it read
	sb.ok("open", "--cwd", other)
	sb.sessionsAre("s1 shop: t1 t2 t9", "s2 main: t3+t11 t4 t12 t13", "s7 a: b.1: t10")
}

func TestSessionActions(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	api := sb.repository("api")
	assert.Equal(t, locationJSON{"s1", "w1", "t1"}, decode[locationJSON](t, sb.do("new-session one --json --name first --cwd "+api)))
	assert.Equal(t, "t2", sb.do("new-session two --cwd "+sb.dir))
	sb.ok("open", "--cwd", api)
	sb.do("new-tab --target two")
	sb.sessionsAre("s1 one: t1 t3", "s2 two: t2 t4")
	assert.Equal(t, []sessionJSON{{"s1", "one", api, "trunk", 2, 0}, {"s2", "two", sb.dir, "", 2, 0}}, sb.sessions())

	sb.refuses(1, "session_exists", "do", "new-session", "two")
	sb.refuses(1, "session_exists", "do", "rename-session", "two", "--target", "one")
	sb.refuses(1, "no_such_terminal", "do", "move-tab", "--to", "nowhere")
	sb.refuses(1, "no_such_terminal", "do", "go-to-tab", "3")
	for _, args := range [][]string{
		{"do", "new-session"}, {"do", "new-session", ""}, {"do", "rename-session", "a\x1bb"}, {"do", "move-tab"},
		{"do", "go-to-tab", "0"}, {"open", "--session", ""}, {"open", "--session", "a\nb"},
	} {
		sb.refuses(2, "usage", args...)
	}
	sb.sessionsAre("s1 one: t1 t3", "s2 two: t2 t4")

	sb.do("move-tab --target one:first --to two:2")
	sb.do("move-tab --target t4 --to two:1")
	sb.sessionsAre("s1 one: t3", "s2 two: t4 t2 t1")
	sb.do("move-tab --target t3 --to two")
	sb.do("move-tab --target t2 --to three --new")
	sb.sessionsAre("s2 two: t4 t1 t3", "s3 three: t2")
	sb.do("close-session --target two")
	sb.do("close-session --target three")
	assert.JSONEq(t, `{"sessions":[]}`, sb.ok("tree", "--json"))
}

func TestEachClientHasItsSessionAndRemembersItsTabs(t *testing.T) {
	sb, s := uiStart(t)
	s.send(prefix + "c" + prefix + "Cweb\r" + prefix + "c")
	s.in("t4")
	other := uiScreen{screen: sb.attach("--session", "main"), sb: sb}
	other.shows(prompt)
	other.in("t2")
	other.send(prefix + "1")
	other.in("t1")
	s.send(prefix + ")")
	s.in("t2")
	s.send(prefix + "l")
	s.in("t1")
	s.send(prefix + "\t")
	s.in("t4")

	third := uiScreen{screen: sb.attach("--session", "notes"), sb: sb}
	third.shows(prompt)
	third.in("t5")
	s.send(prefix + "$\x15site\r" + prefix + ".docs\r")
	s.in("t4")
	sb.sessionsAre("s1 main: t1 t2", "s2 site: t3", "s3 notes: t5", "s4 docs: t4")
	s.send(prefix + "(" + prefix + "(" + prefix + "(" + prefix + "(")
	s.in("t4")
	other.send(prefix + ")")
	other.in("t3")
	s.send("exit\r")
	sb.eventually("the session ends", func() bool { return len(sb.sessions()) == 3 })
	s.in("t1")

	for range 9 {
		sb.do("new-tab --target main")
	}
	s.send(prefix + "0")
	s.in("t13")
	s.send(prefix + "'11\r")
	s.in("t14")
	s.send(prefix + ":close-session\r")
	s.shows("Close session main?")
	s.send("y")
	sb.eventually("the session ends", func() bool { return len(sb.sessions()) == 2 })
	s.in("t3")
}

func TestTheSwitcherIsATree(t *testing.T) {
	sb, s := uiStart(t)
	api, web := sb.repository("api"), sb.repository("web")
	sb.ok("close", sb.open("--cwd", sb.mkdir(web+"/src")).ID)
	sb.ok("open", "--cwd", api)
	sb.ok("close", sb.open("--cwd", sb.mkdir(api+"/gone")).ID)
	sb.do("split-right --name logs --target api")
	s.send(prefix + "s")
	text := s.matches(`main .*\n.*› +1 project .*t1.*\n.* api ~/api +trunk.*\n.* 1 api .*\n.*├ api .*t3.*\n.*└ logs .*t5.*\n.*Recent.*\n.* ~/web `)
	assert.NotContains(t, text, "gone", "its project has a session")
	s.send("logs")
	s.matches(`─\n.* api ~/api.*\n.* 1 api .*\n.*› +└ logs|─.*\n.* api ~/api.*\n.* 1 api .*\n.*› +└ logs`)
	s.send("\r")
	s.in("t5")

	s.send(prefix + "sweb\r")
	sb.eventually("the project has a session", func() bool { return len(sb.sessions()) == 3 })
	assert.Equal(t, web, s.ask("pwd"))
	s.send(prefix + "sapi")
	s.shows("› api ~/api")
	s.send("\r")
	s.in("t5")

	sb.mkdir("../loose")
	s.send(prefix + "O~/loose")
	s.matches(`│ › ~/loose +│\n.*─`)
	s.send("\r")
	s.bar("2 loose")
	sb.sessionsAre("s1 main: t1", "s3 api: t3+t5 t7", "s4 web: t6")
}

func TestATabIsNamedAfterWhereItsShellIs(t *testing.T) {
	sb, s := uiStart(t)
	s.send("cd " + sb.mkdir("../infra") + "\r")
	s.bar("1 infra")
	s.send(prefix + "%cd /usr\r")
	assert.Equal(t, "/usr", s.ask("pwd"))
	s.send(prefix + "{" + prefix + "s")
	s.matches(`1 infra .*\n.*├ usr .*\n.*└ infra `)
	assert.Equal(t, "infra", sb.tabs()[0].Name)
	assert.Equal(t, "project", sb.ls()[0].Title, "a terminal's own title follows its key")
	sb.ok("close", "t1")
	s.bar("1 usr")
}

func TestSteadyOutputStopsMarkingItsTab(t *testing.T) {
	sb, s := uiStart(t)
	s.send("until [ -e stop ]; do echo GET /; sleep 0.2; done\r" + prefix + "c")
	s.bar(`1 project( \w+)? \*`)
	s.until("no mark", func(text string) bool { return !strings.Contains(strings.Split(text, "\n")[0], "*") })
	sb.write("stop", "")
	s.bar(`1 project( \w+)? \*`)
}

func TestRunWithProjectSharesTheRootsTerminal(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		root := sb.repository("api")
		for _, dir := range []string{sb.mkdir(root + "/a b"), root, sb.mkdir(root + "/c/d")} {
			run := sb.in(dir).run("--project", "--", "pwd")
			assert.Equal(t, []string{"t1", dir + "\n"}, []string{run.Terminal, run.Output})
		}
		assert.Equal(t, root+"\n", sb.in(root).ok("run", "--", "pwd"))
		assert.Equal(t, root+"/c\n", sb.in(root).ok("run", "--", "berth", "run", "--project", "--cwd", "c", "--", "pwd"), "inside a run")
		assert.Equal(t, sb.dir+"\n", sb.ok("run", "--project", "--", "pwd"), "in no project")

		sb.id("run", "--no-wait", "--cwd", root, "--", "sh", "-c", "until [ -e go ]; do sleep 0.02; done")
		queued := sb.id("run", "--no-wait", "--project", "--cwd", root+"/c", "--", "pwd")
		sb.crash()
		sb.write(root+"/go", "")
		require.Equal(t, fmt.Sprintln(root+"/c"), sb.ok("wait", queued))
	})
}
