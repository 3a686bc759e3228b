package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

const shopAPI = `import http.server, os, subprocess, sys

class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        item = subprocess.check_output(["psql", "-Atc", "select name from item", os.environ["DATABASE_URL"]], text=True)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{item.strip()} from {sys.prefix}\n".encode())

open("../api.pid", "w").write(str(os.getpid()))
http.server.HTTPServer(("127.0.0.1", int(os.environ["PORT"])), Health).serve_forever()
`

const shopWeb = `const port = process.argv[3];
require("http").createServer((_, reply) => reply.end()).listen(port, "127.0.0.1", () => console.log("Local:  http://127.0.0.1:" + port));
`

// addPostgres puts PostgreSQL's programs in the PATH. They refuse root, whom they are made to see as nobody.
func (sb *sandbox) addPostgres() {
	debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/postgres")
	bin := filepath.Dir(testenv.Need(sb.t, append(debian, "postgres")[0]))
	if sb.prependPath(bin); os.Getuid() != 0 {
		return
	}
	for _, name := range []string{"initdb", "postgres"} {
		sb.write(sb.home+"/bin/"+name, fmt.Sprintf("#!/bin/sh\nexec %s --map-user=65534 --map-group=65534 %s/%s \"$@\"\n", testenv.Need(sb.t, "unshare"), bin, name))
	}
	sb.prependPath(sb.home + "/bin")
}

func TestTheManualsProjectInTwoWorkTrees(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	testenv.Need(t, "npm")
	testenv.Need(t, "curl")
	sb.addPostgres()
	sb.setenv("npm_config_update_notifier=false")
	sb.write("berth.toml", example(t, "docs/services.md", "toml"))
	sb.write("schema.sql", "create table if not exists item as select 'teapot' as name;\n")
	sb.write("api/app.py", shopAPI)
	sb.write("web/dev.js", shopWeb)
	sb.write("web/package.json", `{"scripts": {"dev": "node dev.js"}}`)
	sb.tool("sh", "-c", "git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm shop && git worktree add -q ../second")
	trees := []*sandbox{sb, sb.in(sb.home + "/second")}
	var ups []*process
	for _, tree := range trees {
		tree.venv("api/.venv")
		ups = append(ups, tree.start("up"))
	}
	for _, up := range ups {
		require.Zero(t, up.wait().code, up)
	}
	assert.Len(t, decode[[]struct{}](t, sb.ok("sessions", "--json")), 2)
	for _, tree := range trees { // a line is recorded once it has been still, and a crash before that loses it
		tree.eventually("the probe is in the log", func() bool { return strings.Contains(tree.ok("logs", "api"), "GET /health") })
	}

	sb.crash()
	sb.killService("api")
	sb.waitService("api", "ready", 1)
	for _, tree := range trees {
		assert.Equal(t, "init=done db=ready migrate=done api=ready web=ready", tree.serviceStates())
		r := tree.script("set -e\n" + example(t, "docs/services.md", "sh"))
		require.Zero(t, r.code, r.stderr)
		assert.Contains(t, r.stdout, "teapot from "+tree.path("api/.venv")+"\n")
		assert.Regexp(t, `(?m)^api \| .*GET /health`, r.stdout)
		assert.NoFileExists(t, tree.path(".data/postmaster.pid"), "the database has shut down cleanly")
	}
	for _, command := range sb.processes() {
		assert.True(t, strings.Contains(command, "berth") || strings.Contains(command, "bash"), command)
		assert.NotContains(t, command, "postgres")
	}
}
