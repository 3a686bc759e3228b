package e2e

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

func TestWaitForATextInARun(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	type found struct {
		runJSON
		Match string
	}
	sb.ok("run", "--", "echo", "port 1")
	id := sb.id("run", "--no-wait", "-c", "echo port 2; read x; printf 'port 3'; read x; echo broken; sh -c 'exit 7'")
	first := decode[found](t, sb.ok("wait", id, "--text", `port \d`, "--json"))
	assert.Equal(t, "port 2", first.Match, "not the earlier run's")
	assert.EqualValues(t, 6, first.Offset)
	assert.Equal(t, 124, sb.berth("wait", id, "--text", `port \d`, "--since", "6", "--timeout", "0").code)
	sb.ok("send", "t1", "--enter", "")
	assert.Equal(t, "port 3\n", sb.ok("wait", id, "--text", `port \d`, "--since", "6"), "an unfinished line counts")
	missed := decode[found](t, sb.berth("wait", id, "--text", `port \d`, "--since", "13", "--timeout", "0", "--json").stdout)
	assert.EqualValues(t, 13, missed.Offset, "going on from an earlier offset would find port 3 again")

	agent := sb.mcp()
	assert.Equal(t, "port 3", agent.call("wait", `{"run":"`+id+`","text":"port \\d","since":6}`).Match)
	assert.Contains(t, agent.text("wait", `{"terminal":"t1","text":"port","since":12,"wait_seconds":0}`, true), "timed out")

	waiter := sb.start("wait", id, "--text", "listening")
	sb.ok("send", "t1", "--enter", "")
	r := waiter.wait()
	assert.Equal(t, 7, r.code)
	assert.Contains(t, r.stderr, "broken\nberth: r2 exited with 7 before its output matched listening")
	ended := decode[found](t, agent.text("wait", `{"run":"`+id+`","text":"listening"}`, true))
	assert.Equal(t, []any{"run_ended", 7}, []any{ended.ErrorCode, ended.code()})
	assert.Contains(t, ended.Output, "broken")

	for range 2 {
		assert.Equal(t, 125, sb.berth("wait", "r1", "--text", "listening").code, "it exited with 0")
		assert.Equal(t, "port 1\n", sb.ok("wait", "r1", "--text", `^port \d$`))
		sb.ok("stop")
	}
}

func TestReplacingABackgroundCommand(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	serve := func(version string, flags ...string) result {
		return sb.berth(append(append([]string{"run", "--background", "--name", "api"}, flags...), "-c", "echo up "+version+"; sleep 600")...)
	}
	serve("1")
	sb.ok("wait", "api", "--text", "up 1")
	assert.Contains(t, serve("2").stderr, "r2 is queued behind r1 (echo up 1; sleep 600)")
	serve("3")
	assert.Equal(t, "r3\n", serve("3", "--if-busy", "interrupt").stdout)
	assert.Equal(t, "up 3\n", sb.ok("wait", "api", "--text", `up \d`), "a cancelled run is no match")
	assert.Equal(t, "r3\n", serve("3", "--if-busy", "interrupt").stdout)
	assert.Equal(t, result{stdout: "r4\n"}, serve("3", "--restart"))
	sb.ok("wait", "r4", "--text", "up 3")
	var states []string
	for _, run := range sb.runs() {
		states = append(states, run.State)
	}
	assert.Equal(t, []string{"cancelled", "cancelled", "cancelled", "running"}, states)

	sb.ok("cancel", "r4")
	assert.Equal(t, 124, sb.berth("wait", "api", "--text", "up", "--timeout", "0").code)
}

func TestOnlyAQuestionIsWaitingForInput(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	node := testenv.Need(t, "node")
	sb.tool("sh", "-c", "git init -q && echo a >f && git add f && echo b >f")
	const serve = `require("net").createServer().listen(0, "127.0.0.1");`
	const keys = `process.stdin.setRawMode(true).resume();`
	const readline = `const rl = require("readline").createInterface({input: process.stdin, output: process.stdout});`
	start := func(name string, argv ...string) string {
		return sb.id(append([]string{"run", "--background", "--name", name, "--"}, argv...)...)
	}
	workers := []string{
		start("server", node, "-e", serve+readline+`console.log("up")`),
		start("watcher", node, "-e", keys+`require("fs").watch("."); console.log("up")`),
		start("timer", sb.python(), "-c", "import select; print('up'); select.select([0], [], [], 600)"),
	}
	for _, id := range workers {
		sb.ok("wait", id, "--text", "^up$")
	}
	for _, id := range []string{
		start("pdb", sb.python(), "-c", "breakpoint(); pass"),
		start("git", "git", "add", "-p"),
		start("readline", node, "-e", readline+`rl.question("Name? ", () => {})`),
		start("server's question", node, "-e", serve+readline+`rl.question("Name? ", () => {})`),
		start("no prompt", "cat"),
		start("password", sb.python(), "-c", "import getpass; getpass.getpass()"),
	} {
		sb.eventually(id+" waits", func() bool {
			return decode[runJSON](t, sb.berth("wait", id, "--json", "--timeout", "0").stdout).WaitingForInput
		})
	}
	// The workers have been silent for longer than the slowest of those.
	for _, run := range sb.runs()[:len(workers)] {
		require.Greater(t, run.DurationMS, time.Second.Milliseconds())
		assert.False(t, run.WaitingForInput, run.Command)
	}
}
