package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const projectWithTabs = `name = "shop"
[env]
vars = { MODE = "dev" }
[service.db]
run = "exec cat"
port = true
[service.api]
run = "echo api-$MODE; exec cat"
after = ["db"]
[[tab]]
name = "code"
layout = "main-left"
panes = ["echo >>started; echo editor-$MODE-${DB_PORT:+port}", "", { service = "api" }]
[[tab]]
panes = ["cat", "cat"]
`

func TestUpLaysOutTabsAndThenAddsOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.write("berth.toml", projectWithTabs)
	s := uiAttach(sb, 100, 30)
	for _, racing := range []*process{sb.start("up"), sb.start("up"), sb.start("up")} {
		require.Zero(t, racing.wait().code, "%s", racing)
	}
	sb.sessionsAre("s1 shop: t1 t4+t5+t3 t6+t7 t2")
	s.in("t1")
	sb.waitCapture("t4", "editor-dev-port")
	sb.waitCapture("t3", "api-dev")
	code := sb.tabs()[1]
	assert.Equal(t, "code", code.Name)
	assert.True(t, code.Panes[0].X == 0 && code.Panes[1].X > 0 && code.Panes[2].X == code.Panes[1].X, "%+v", code)

	sb.do("rename-tab mine --target shop:code")
	sb.do("break-out --target t7")
	sb.waitTabsSaved(`"layout":{"terminal":7}`)
	sb.crash()
	sb.ok("up")
	sb.sessionsAre("s1 shop: t1 t4+t5+t3 t6 t2 t7")

	sb.ok("close", "t5", "t6", "t7")
	sb.ok("down", "api")
	sb.write("berth.toml", projectWithTabs+"[[tab]]\nname = 'db'\npanes = [{ service = 'db' }, '']\n")
	sb.ok("up")
	sb.sessionsAre("s1 shop: t1 t4+t9+t8 t10+t11 t2+t12")
	assert.Equal(t, "\n", sb.read("started"))
}

func TestInitWritesTheSessionAndTheProcfile(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb = sb.in(sb.repository("shop"))
	sb.write("Procfile", "web: echo \"on $PORT with $SECRET\"; exec cat\n")
	sb.write(".env", "SECRET=one\n")
	sb.mkdir("docs")
	sb.ok("open")
	sb.do("rename-session store")
	sb.do("rename-tab code")
	sb.do("split-down --cwd docs")
	sb.do("new-tab --target t1 -- cat -u")
	sb.ok("send", "t2", "--enter", "tail -f '/dev/null'")
	sb.eventually("tail runs", func() bool { return strings.Contains(sb.ok("init", "--print"), "tail") })

	sb.ok("init")
	assert.Equal(t, `# 'berth up' starts these services and lays out these tabs.

name = "store"

[env]
files = [".env"]

[service.web]
run = 'echo "on $PORT with $SECRET"; exec cat'
port = true

[[tab]]
name = "code"
layout = "rows"
panes = ["", "cd ./docs && tail -f /dev/null"]

[[tab]]
panes = ["cat -u"]

[worktree]
copy = [".env"]
`, sb.read("berth.toml"))
	assert.Contains(t, sb.berth("init").stderr, "exists already")
	sb.ok("up")
	sb.sessionsAre("s1 store: t1+t2 t3 t4")
	sb.waitCapture("t4", "with one")
}

func TestUpRunsAProcfile(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.write("Procfile", "web: exit 9\n")
	sb.write("Procfile.dev", "web: echo \"$PS $PORT $SECRET\" >web; exec cat\r\nworker: echo $PORT >worker; exec cat\r\n")
	sb.write(".env", "SECRET='a $b'\nPORT=41000\n")
	sb.in(sb.mkdir("sub")).ok("up")
	sb.eventually("both have written", func() bool { return sb.read("web") != "" && sb.read("worker") != "" })
	assert.Equal(t, "web.1 41000 a $b\n41100\n", sb.read("web")+sb.read("worker"))
	assert.Equal(t, "-\n", sb.ok("run", "--", "sh", "-c", "echo -$SECRET"), "other runs get no .env")
	assert.Contains(t, sb.ok("ps"), "worker")
	sb.ok("down")
}

func TestRemovingAWorkTreeStopsItsServices(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).inRepository(`[service.api]
run = "trap 'echo $PORT >../interrupted; exit' INT; echo up; while sleep 0.1; do :; done"
port = true
ready = { log = "up" }
`)
	tree := sb.addWorktree("fix").Path
	sb.ok("up", "--cwd", tree)
	sb.ok("worktree", "rm", "fix")
	assert.NotEmpty(t, sb.read("../interrupted"))
	assert.Empty(t, sb.sessions())
}
