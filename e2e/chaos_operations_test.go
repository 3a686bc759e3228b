package e2e

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/stretchr/testify/assert"

	"berth/internal/picture/picturetest"
)

// chaosOperations is all that TestChaos does. A new feature adds its operations here. Each may come
// at any moment and may fail, but must be answered. weight says how often it comes, beside the others.
var chaosOperations = []struct {
	name   string
	weight int
	do     func(*chaos)
}{
	{"run", 110, func(c *chaos) { c.run() }},
	{"run, interrupting", 3, func(c *chaos) { c.run("--if-busy", "interrupt") }},
	{"run in a named terminal", 10, func(c *chaos) { c.run("--name", pick(c, "a", "b")) }},
	{"run beside another", 3, func(c *chaos) { c.run("--name", "split", "--split", "right", "--show") }},
	{"run with pipes", 10, func(c *chaos) { c.run("--pipe") }},
	{"restart in the background", 2, func(c *chaos) { c.start("run", "--restart", "--name", "bg", "--", "sleep", "1") }},
	{"wait for a text", 2, func(c *chaos) { c.start("wait", cmp.Or(c.terminal().Run, "r1"), "--text", "token", "--timeout", "1s") }},
	{"open", 3, func(c *chaos) { c.start("open") }},
	{"open a new owner", 3, func(c *chaos) { c.start("open", "--new") }},
	{"cancel", 3, func(c *chaos) { c.start("cancel", cmp.Or(c.terminal().Run, "r1")) }},
	{"wait", 2, func(c *chaos) { c.start("wait", cmp.Or(c.terminal().Run, "r1"), "--timeout", "1s") }},
	{"capture", 2, func(c *chaos) { c.start("capture", c.terminal().ID, "--scrollback") }},
	{"close", 4, func(c *chaos) { c.start("close", c.terminal().ID) }},
	{"close the idle", 1, func(c *chaos) { c.start("close", "--idle", "0") }},
	{"close all", 1, func(c *chaos) { c.start("close", "--all") }},
	{"press Ctrl-C", 3, func(c *chaos) { c.start("send", c.terminal().ID, "--keys", "ctrl+c") }},
	{"type a command", 6, func(c *chaos) { c.start("send", c.terminal().ID, "--enter", pick(c, "cat", "cd /", "cd /")) }},
	{"type half a line", 4, func(c *chaos) { c.start("send", c.terminal().ID, "echo half ") }},
	{"report a status", 4, func(c *chaos) {
		c.start("status", pick(c, "working", "blocked", "done", "error", "idle", "clear"), "--target", c.terminal().ID)
	}},
	{"report or ring from a program", 3, func(c *chaos) {
		c.start("run", "--", "printf", pick(c, `\033]7501;state=blocked\a`, `\033]7501;state=done\a`, `\033]9;news\a`, `\a`))
	}},
	{"show a picture", 3, func(c *chaos) {
		c.start("run", "--", "printf", "%s", picturetest.Each(picturetest.Quarters(90, 60))[pick(c, "sixel", "kitty", "iterm2")])
	}},
	{"wait for a status", 2, func(c *chaos) { c.start("wait", c.terminal().ID, "--status", "blocked,done", "--timeout", "1s") }},
	{"have hooks", 1, func(c *chaos) {
		c.sb.configure("[hooks]\nrun_finished = 'cat'\nbell = 'false'\ntab_opened = 'true'\nstatus_changed = 'true'")
	}},
	{"say something or press keys", 2, action([]string{"notify", "news"}, []string{"send-keys", "ctrl+l"})},
	{"go to who needs it", 2, action([]string{"next-attention"})},
	{"add a job", 1, func(c *chaos) { c.start("job", "add", pick(c, "j1", "j2"), "--every", "1d", "--", "true") }},
	{"run or remove a job", 2, func(c *chaos) { c.start("job", pick(c, "run", "run", "rm"), pick(c, "j1", "j2")) }},
	{"change the config", 1, func(c *chaos) { c.sb.configure("save_contents = " + pick(c, "true", "false")) }},

	{"open a tab or a pane", 6, action([]string{"new-tab"}, []string{"split-right"}, []string{"split-down", "--size", "30%"})},
	{"close a tab or a pane", 2, action([]string{"close-tab"}, []string{"close-pane"})},
	{"arrange panes", 6, action([]string{"zoom"}, []string{"swap-next"}, []string{"break-out"}, []string{"resize-left", "3"})},
	{"lay out panes", 5, action([]string{"next-layout"}, []string{"rotate"}, []string{"toggle-sync"}, []string{"rename-pane", "a"}, []string{"clear-history"})},
	{"join panes", 3, func(c *chaos) { c.start("do", "join-pane", "--target", c.terminal().ID, "--to", c.terminal().ID) }},
	{"float panes", 6, action([]string{"toggle-float"}, []string{"toggle-float", "a"}, []string{"float-pane"}, []string{"move-float-left"})},
	{"start a program", 4, action([]string{"split-right", "--", "false"}, []string{"new-tab", "--", "cat"}, []string{"popup", "--", "sleep", "0.2"})},
	{"respawn", 3, action([]string{"respawn"}, []string{"respawn", "--force"}, []string{"respawn", "--force", "--", "false"})},
	{"rename or focus", 3, action([]string{"rename-tab", "renamed"}, []string{"focus"}, []string{"next-tab"})},
	{"accept or describe a project", 2, func(c *chaos) { c.start(pick(c, []string{"trust"}, []string{"init", "--print"})...) }},
	{"run in a session", 3, func(c *chaos) { c.run("--name", "apart", "--session", pick(c, "x", "y")) }},
	{"make or close a session", 3, action([]string{"new-session", "x"}, []string{"new-session", "z"}, []string{"close-session"})},
	{"move or rename among sessions", 5, action([]string{"move-tab", "--to", "main"}, []string{"move-tab", "--to", "y", "--new"},
		[]string{"rename-session", "x"}, []string{"next-session"}, []string{"last-session"})},

	{"do a command of tmux", 6, func(c *chaos) {
		c.start(append([]string{"tmux"}, strings.Fields(pick(c, "new -d -s x", "neww -k -t x:3", "splitw -h", "swapw -s x:^ -t main:$", "swapp -t x:",
			"joinp -s x: -t main:", "breakp", "movew -t x:", "selectl tiled", "killw", "lsp -a", "set -g remain-on-exit on"))...)...)
	}},

	{"attach to a session", 1, func(c *chaos) { c.clients = append(c.clients, c.key().attach("--session", pick(c, "x", "y"))) }},
	{"bring services up", 5, func(c *chaos) { c.inProject("up") }},
	{"restart or stop services", 4, func(c *chaos) {
		c.inProject(pick(c, []string{"restart", "db"}, []string{"down"}, []string{"down", "api"})...)
	}},
	{"look at services", 2, func(c *chaos) { c.inProject(pick(c, "ps", "logs")) }},

	{"attach", 3, func(c *chaos) { c.clients = append(c.clients, c.key().attach()) }},
	{"press a key in a client", 6, withClient(func(c *chaos, s *screen) { _, _ = s.pty.WriteString(prefix + pick(c, "c", "n", "z", "d", "f", "q1")) })},
	{"use the sidebar", 3, withClient(func(c *chaos, s *screen) { _, _ = s.pty.WriteString(prefix + pick(c, "b", "Bj\r", "Bhhq", "B>q")) })},
	{"toggle the bar or the sidebar", 2, action([]string{"toggle-bar"}, []string{"toggle-sidebar"})},
	{"resize a client", 2, withClient(func(c *chaos, s *screen) { _ = s.setSize(20+c.random.IntN(61), 5+c.random.IntN(20)) })},
	{"kill a client", 2, withClient(func(_ *chaos, s *screen) { _ = s.cmd.Process.Kill() })},

	{"kill a caller", 4, func(c *chaos) {
		if len(c.runs) > 0 {
			run := pick(c, c.runs[max(0, len(c.runs)-8):]...)
			run.signalled = run.cmd.Process.Signal(pick(c, syscall.SIGTERM, syscall.SIGKILL)) == nil || run.signalled
		}
	}},
	{"kill a shell", 3, func(c *chaos) {
		if pid := c.terminal().PID; c.sb.processes()[pid] != "" {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	}},
	{"kill the server", 3, func(c *chaos) { c.kill("server") }},
	{"kill the keeper", 3, func(c *chaos) { c.kill("keeper") }},
	{"upgrade", 4, func(c *chaos) { c.start("upgrade") }},
	{"upgrade, and kill", 3, func(c *chaos) {
		c.start("upgrade")
		c.kill(pick(c, "server", "keeper"))
	}},
}

// action is an operation that gives one of the choices to `berth do`, with a terminal as its target.
func action(choices ...[]string) func(*chaos) {
	return func(c *chaos) {
		c.start(slices.Concat([]string{"do", "--target", c.terminal().ID}, pick(c, choices...))...)
	}
}

func withClient(do func(*chaos, *screen)) func(*chaos) {
	return func(c *chaos) {
		if c.clients = slices.DeleteFunc(c.clients, (*screen).ended); len(c.clients) > 0 {
			do(c, pick(c, c.clients...))
		}
	}
}

// start starts berth in one of the keys' directories, and does not wait for it.
func (c *chaos) start(args ...string) { c.callers = append(c.callers, c.key().start(args...)) }

// chaosServices is the berth.toml of the first key.
const chaosServices = `
[service.db]
run = "echo up; exec sleep 6001"
port = true
ready.log = "up"
restart = "always"

[service.api]
run = "exec sleep 6002"
after = ["db"]
restart = "on-failure"
`

func (c *chaos) inProject(args ...string) { c.callers = append(c.callers, c.keys[0].start(args...)) }

// checkServices requires that each runs once when it is up, whatever went before, and then not at all.
func (c *chaos) checkServices() {
	running := func() (commands []string) {
		for _, command := range c.sb.processes() {
			if strings.HasPrefix(command, "sleep 600") && len(command) == len("sleep 6001") {
				commands = append(commands, command)
			}
		}
		return commands
	}
	c.sb.eventually("the services are up", func() bool { return c.keys[0].berth("up").code == 0 })
	c.sb.eventually("each service runs once", func() bool {
		return slices.Equal(slices.Sorted(slices.Values(running())), []string{"sleep 6001", "sleep 6002"})
	})
	c.keys[0].ok("down")
	assert.Empty(c.t, running())
}

// run starts a run whose command notes in a ledger that it ran and where.
func (c *chaos) run(flags ...string) {
	sb := c.key()
	r := &chaosRun{token: "token-" + strconv.Itoa(len(c.runs)) + ".", dir: sb.dir, code: pick(c, 0, 0, 3, 42)}
	pause, code := pick(c, "0", "0", "0.02", "0.4"), strconv.Itoa(r.code)
	command := pick(c, []string{"--", "ledger", r.token, pause, code}, []string{"-c", "ledger " + r.token + " " + pause + " " + code})
	r.process = sb.start(slices.Concat([]string{"run", "--json"}, flags, command)...)
	c.runs, c.callers = append(c.runs, r), append(c.callers, r.process)
}

// kill kills a server or a keeper. The loss of both at once would end the shells, so it returns
// only when the pair is whole again.
func (c *chaos) kill(role string) {
	if pids := c.sb.daemons(role); len(pids) > 0 {
		c.sb.killAndWait(syscall.SIGKILL, pick(c, pids...))
	}
	c.sb.requireOnePair()
}

func (c *chaos) key() *sandbox { return pick(c, c.keys...) }

// terminal picks an open terminal, more often a running one, or one that does not exist.
func (c *chaos) terminal() terminalJSON {
	terminals := c.checkOwners()
	running := slices.DeleteFunc(slices.Clone(terminals), func(t terminalJSON) bool { return t.State != "running" })
	return pick(c, slices.Concat(terminals, running, running, []terminalJSON{{ID: "t9999", Run: "r99999"}})...)
}

// pick chooses at random.
func pick[T any](c *chaos, choices ...T) T { return choices[c.random.Uint64()%uint64(len(choices))] }
