package e2e

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// forEachKind runs a test for a project's terminal and for a dedicated one, in each shell.
// key holds the flags that tell them apart.
func forEachKind(t *testing.T, test func(t *testing.T, sb *sandbox, key []string)) {
	for kind, key := range map[string][]string{"project": nil, "dedicated": {"--name", "build"}} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			forEachShell(t, func(t *testing.T, sb *sandbox) { test(t, sb, key) })
		})
	}
}

func owners(sb *sandbox) (ids []string) {
	for _, terminal := range sb.ls() {
		if terminal.Owner {
			ids = append(ids, terminal.ID)
		}
	}
	return ids
}

func TestRacingCallersShareOneServerAndOneTerminal(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, sb *sandbox, key []string) {
		sb.startup("echo started >>~/starts; until [ -e ~/all-queued ]; do sleep 0.02; done")
		callers := make([]*process, 50)
		if sb.shell != "bash" { // The race is in the server, and much the same for every shell.
			callers = callers[:testenv.Scale(10, len(callers))]
		}
		for i := range callers {
			script := fmt.Sprintf("echo caller %d; exit %d", i, i)
			callers[i] = sb.start(slices.Concat([]string{"run", "--json"}, key, []string{"--", "sh", "-c", script})...)
		}

		sb.eventually("every caller waits for the shell", func() bool { return len(sb.runs()) == len(callers) })
		sb.write(sb.home+"/all-queued", "")

		created, ids := 0, map[string]bool{}
		for i, caller := range callers {
			result := caller.wait()
			run := decode[runJSON](t, result.stdout)
			require.Equal(t, i, result.code, "%s", caller)
			assert.Equal(t, i, run.code())
			assert.Equal(t, fmt.Sprintf("caller %d\n", i), run.Output)
			assert.Equal(t, "t1", run.Terminal)
			if ids[run.ID] = true; run.Created {
				created++
			}
		}
		assert.Equal(t, 1, created)
		assert.Len(t, ids, len(callers))
		assert.Equal(t, []string{"t1"}, sb.info().Terminals)
		assert.Equal(t, "started\n", sb.read(sb.home+"/starts"))
		var servers []int
		for pid, command := range sb.processes() {
			if slices.Contains(strings.Fields(command), "server") {
				servers = append(servers, pid)
			}
		}
		assert.Equal(t, []int{sb.info().PID}, servers)
	})
}

func TestClosingAnOlderTerminalLeavesTheOwner(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, sb *sandbox, key []string) {
		older := sb.open(key...).ID
		for _, way := range []struct {
			name  string
			close func(id string)
		}{
			{"command", func(id string) { sb.ok("close", id) }},
			{"exit", func(id string) { sb.ok("send", id, "--enter", "exit") }},
			{"key", func(id string) {
				s := sb.attach("attach", id)
				s.shows(prompt)
				s.send(prefix + "x")
			}},
		} {
			newer := sb.open(append(slices.Clone(key), "--new")...).ID
			require.NotEqual(t, older, newer)
			require.Len(t, sb.ls(), 2)
			require.Equal(t, []string{newer}, owners(sb))

			way.close(older)
			sb.waitState(older, "")
			assert.Equal(t, []string{newer}, owners(sb), "closed by %s", way.name)
			run := sb.run(append(slices.Clone(key), "--", "true")...)
			assert.Equal(t, newer, run.Terminal, "closed by %s", way.name)
			assert.False(t, run.Created)
			older = newer
		}
	})
}

func TestRunsReuseTheOwnerUntilItCloses(t *testing.T) {
	t.Parallel()
	forEachKind(t, func(t *testing.T, sb *sandbox, key []string) {
		run := func(line string) runJSON {
			r := sb.run(append(slices.Clone(key), "-c", line)...)
			require.Zero(t, r.code(), "%+v", r)
			return r
		}
		const show = `echo "[$KEPT]"`
		first, second := run("export KEPT=yes"), run(show)
		assert.True(t, first.Created)
		assert.False(t, second.Created)
		assert.Equal(t, first.Terminal, second.Terminal)
		assert.Equal(t, "[yes]\n", second.Output)

		sb.ok("close", first.Terminal)
		third := run(show)
		assert.True(t, third.Created)
		assert.NotEqual(t, first.Terminal, third.Terminal)
		assert.Equal(t, "[]\n", third.Output)
		assert.Equal(t, []string{third.Terminal}, owners(sb))
	})
}

func TestAnotherKeyGetsAnotherTerminalWithoutWaiting(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		sb.write("gate.sh", `while [ -n "$SLOW" ] && [ ! -e "$HOME/open" ]; do sleep 0.1; done`)
		sb.startup("sh " + sb.path("gate.sh"))
		venv, other := sb.venv("tools"), sb.mkdir("other")
		slow := sb.with("SLOW=1").start("run", "--", "echo", "at last")
		sb.waitState("t1", "starting")

		for i, key := range []struct{ flag, value, env, cwd string }{
			{"--env", "./tools", venv, sb.dir},
			{"--cwd", "other", "", other},
			{"--name", "other", "", sb.dir},
		} {
			run := sb.run(key.flag, key.value, "--", "sh", "-c", `echo "$VIRTUAL_ENV:$PWD"`)
			assert.Equal(t, "t"+strconv.Itoa(i+2), run.Terminal)
			assert.Equal(t, key.env+":"+key.cwd+"\n", run.Output)
			assert.Equal(t, []string{key.env, key.cwd}, []string{run.Env, run.Cwd})
		}
		assert.Equal(t, "starting", sb.ls()[0].State)
		sb.write(sb.home+"/open", "")
		assert.Equal(t, "at last\n", slow.wait().stdout)
	})
}
