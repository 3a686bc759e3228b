package project

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/environ"
	"berth/internal/layout"
)

const wholeFile = `name = "shop"

[env]
files = [".env"]

[service.db]
run = "postgres -p $PORT"
port = true
ready = { port = true, timeout = "90s" }

[service.api]
run = """
uvicorn app:app"""
cwd = "api"
port = 8000
vars = { WORKERS = 2 }
after = ["db"]
ready.http = "http://127.0.0.1:$PORT/health"
restart = "on-failure"

[[tab]]
layout = "main-left"
panes = ["nvim", "", { service = "api" }]

[worktree]
copy = [".env"]
`

func load(t *testing.T, text string) (File, error) {
	t.Helper()
	root := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(root, FileName), []byte(text), 0o600))
	file, err := Load(root)
	file.Path = ""
	return file, err
}

func TestLoad(t *testing.T) {
	file, err := load(t, wholeFile)
	require.NoError(t, err)
	assert.Equal(t, File{
		Digest: file.Digest, Name: "shop", Env: environ.Definition{Files: []string{".env"}}, Worktree: Worktree{Copy: []string{".env"}},
		Services: []Service{
			{Name: "db", Run: "postgres -p $PORT", Vars: map[string]string{}, Port: Port{Picked: true}, Ready: Probe{Port: Port{Picked: true}, Timeout: 90 * time.Second}},
			{
				Name: "api", Run: "uvicorn app:app", Cwd: "api", Vars: map[string]string{"WORKERS": "2"}, Port: Port{Number: 8000},
				After: []string{"db"}, Ready: Probe{HTTP: "http://127.0.0.1:$PORT/health"}, Restart: RestartOnFailure,
			},
		},
		Tabs: []Tab{{Layout: layout.ParsePreset("main-left"), Panes: []Pane{{Line: "nvim"}, {}, {Service: "api"}}}},
	}, file)

	windows, err := load(t, "\uFEFF"+strings.ReplaceAll(wholeFile, "\n", "\r\n"))
	require.NoError(t, err)
	assert.Equal(t, file, windows)

	_, err = Load(t.TempDir())
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestAMistakeHasItsLineAndCause(t *testing.T) {
	for _, test := range [][3]string{
		{`name = "shop"`, `name = shop`, `:1: `},
		{`name = "shop"`, "name =\u00a0'shop'", `:1: there is a no-break space`},
		{`name = "shop"`, `namr = "shop"`, `:1: unknown field namr; the fields here are name, env, service, tab, worktree`},
		{`files = [".env"]`, `vars = { "a b" = "c" }`, `:4: env.vars`},
		{`[service.db]`, `[services.db]`, `:6: unknown field services;`},
		{`[service.api]`, `[service.db]`, `:11: `},
		{`timeout = "90s"`, `timeuot = "90s"`, `:9: unknown field service.db.ready.timeuot; the fields here are port, log`},
		{`timeout = "90s"`, `timeout = "soon"`, `:9: service.db.ready.timeout: it takes a length of time`},
		{`timeout = "90s"`, `log = "up"`, `:9: service.db.ready: give only one of`},
		{`{ port = true,`, `{ log = "(up",`, `:9: service.db.ready.log: error parsing regexp: missing closing )`},
		{"port = true\n", "\n", `:9: service.db.ready.port: the service has no port`},
		{"port = true\n", "port = true\nafter = [\"api\"]\n", `:18: service.api.after: this closes a cycle: db after api after db`},
		{`run = "postgres -p $PORT"`, ``, `:6: service.db: it needs a line to run`},
		{`port = 8000`, `port = 80000`, `:15: service.api.port: it takes true, or a number`},
		{`port = 8000`, ``, `:18: service.api.ready.http: there is no $PORT`},
		{`after = ["db"]`, `after = ["bd"]`, `:17: service.api.after: there is no service bd`},
		{`after = ["db"]`, `after = "db"`, `:17: service.api.after takes a list`},
		{`cwd = "api"`, `once = "yes"`, `:14: service.api.once takes true or false`},
		{`http://127`, `127`, `:18: service.api.ready.http: "127.0.0.1:$PORT/health" is not an address`},
		{`"on-failure"`, `"sometimes"`, `:19: service.api.restart: "sometimes" is not`},
		{`layout = "main-left"`, `layout = "left"`, `:22: tab.1.layout: "left" is not one of`},
		{`layout = "main-left"`, `layuot = "left"`, `:22: unknown field tab.1.layuot;`},
		{`{ service = "api" }`, `{ service = "web" }`, `:23: tab.1.panes: there is no service web`},
	} {
		_, err := load(t, strings.Replace(wholeFile, test[0], test[1], 1))
		assert.ErrorContains(t, err, FileName+test[2], test[1])
	}
}

func TestLimitsOfAFile(t *testing.T) {
	var text strings.Builder
	for i := range MaxServices + 1 {
		fmt.Fprintf(&text, "[service.s%d]\nrun = 'true'\n", i)
	}
	_, err := load(t, text.String())
	require.ErrorContains(t, err, "there are 101, and the limit is 100")
	_, err = load(t, strings.Repeat("#\n", 1<<20))
	assert.ErrorContains(t, err, "larger than")
}

func FuzzParse(f *testing.F) {
	f.Add(wholeFile)
	f.Fuzz(func(t *testing.T, text string) {
		_, mistakes := parse(text)
		for _, m := range mistakes {
			require.LessOrEqual(t, m.line, strings.Count(text, "\n")+1)
			require.Positive(t, m.line)
		}
	})
}
