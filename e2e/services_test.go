package e2e

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type serviceJSON struct {
	Name     string `json:"name"`
	State    string `json:"state"`
	Terminal string `json:"terminal"`
	Run      string `json:"run"`
	Port     int    `json:"port"`
	Restarts int    `json:"restarts"`
	ExitCode *int   `json:"exit_code"`
}

func (sb *sandbox) ps() []serviceJSON { return decode[[]serviceJSON](sb.t, sb.ok("ps", "--json")) }

func (sb *sandbox) service(name string) serviceJSON {
	all := sb.ps()
	return all[slices.IndexFunc(all, func(s serviceJSON) bool { return s.Name == name })]
}

// serviceStates returns "name=state" for each.
func (sb *sandbox) serviceStates() string {
	var states []string
	for _, s := range sb.ps() {
		states = append(states, s.Name+"="+s.State)
	}
	return strings.Join(states, " ")
}

func (sb *sandbox) waitService(name, state string, restarts int) {
	sb.t.Helper()
	sb.eventually(fmt.Sprint(name, " is ", state, " after restart ", restarts), func() bool {
		s := sb.service(name)
		return s.State == state && s.Restarts == restarts
	})
}

// newServiceSandbox has a program, serve, that notes its start and its interrupt in the file ledger,
// writes its pid to NAME.pid, and prints "up".
func newServiceSandbox(t *testing.T, file string) *sandbox {
	sb := newSandbox(t)
	sb.write("serve", `#!/bin/sh
trap 'echo "-$BERTH_SERVICE" >>ledger; exit 1' INT
echo "+$BERTH_SERVICE" >>ledger; echo $$ >$BERTH_SERVICE.pid; echo up
while :; do sleep 600; done
`)
	sb.write("berth.toml", file)
	return sb
}

// served is the table of a service that runs serve.
func served(name string, more ...string) string {
	return "[service." + name + "]\nrun = 'exec ./serve'\nready.log = '^up$'\n" + strings.Join(more, "\n") + "\n"
}

// takeLedger returns what has been noted since the last call.
func (sb *sandbox) takeLedger() string {
	defer sb.write("ledger", "")
	return strings.Join(strings.Fields(sb.read("ledger")), " ")
}

func (sb *sandbox) killService(name string) {
	pid, err := strconv.Atoi(strings.TrimSpace(sb.read(name + ".pid")))
	require.NoError(sb.t, err)
	require.NoError(sb.t, syscall.Kill(pid, syscall.SIGKILL))
}

func TestUpAndDownGoInOrder(t *testing.T) {
	t.Parallel()
	const task = "[service.migrate]\nrun = 'echo +migrate >>ledger; setsid sleep 607 &'\nonce = true\nafter = ['db']\n"
	file := served("api", "after = ['migrate']") + task + served("db", "port = true")
	sb := newServiceSandbox(t, file)
	sb.configure("idle_timeout = '1s'")
	assert.Equal(t, "api=stopped migrate=stopped db=stopped", sb.serviceStates())
	assert.Empty(t, sb.ok("down"))
	assert.Empty(t, sb.processes(), "neither starts a server")

	var callers []*process
	for range 4 {
		callers = append(callers, sb.start("up"))
	}
	for _, caller := range callers {
		assert.Zero(t, caller.wait().code, caller)
	}
	assert.Equal(t, "+db +migrate +api", sb.takeLedger())
	assert.Equal(t, "api=ready migrate=done db=ready", sb.serviceStates())
	assert.Empty(t, sb.ok("close", "--idle", "0"), "no service's terminal is swept")
	assert.Contains(t, sb.ok("capture", "api"), "\nup\n")
	port := sb.service("db").Port
	assert.Equal(t, fmt.Sprintln(port), sb.in(sb.mkdir("sub")).ok("run", "--", "printenv", "DB_PORT"))
	assert.Equal(t, 1, sb.in(sb.home).berth("run", "--", "printenv", "DB_PORT").code)

	sb.write("berth.toml", "# a remark\n"+file+served("extra", "port = true"))
	sb.ok("up")
	assert.Equal(t, "+extra", sb.takeLedger())
	sb.write("berth.toml", file+"vars.A = 'b'\n")
	sb.ok("up")
	assert.ElementsMatch(t, []string{"-extra", "-db", "+db"}, strings.Fields(sb.takeLedger()))
	sb.ok("restart", "api")
	assert.Equal(t, "-api +api", sb.takeLedger())

	sb.ok("down")
	assert.Equal(t, "-api -db", sb.takeLedger())
	assert.Equal(t, "api=stopped migrate=stopped db=stopped", sb.serviceStates())
	for _, command := range sb.processes() {
		assert.NotContains(t, command, "sleep")
	}
	sb.ok("up", "migrate")
	assert.Equal(t, "+db +migrate", sb.takeLedger())
	assert.Equal(t, port, sb.service("db").Port)

	sb.ok("down")
	taken, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
	require.NoError(t, err)
	defer taken.Close()
	sb.ok("up", "db")
	assert.NotEqual(t, port, sb.service("db").Port)
	assert.Contains(t, sb.berth("up", "bd").stderr, "has no service bd\nIt has api, migrate, db.")
}

func TestAServiceThatFailsFailsUp(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct{ table, cause string }{
		"exit":    {"run = 'echo why; exit 3'\nready.log = 'never'", "bad exited with 3"},
		"task":    {"run = 'echo why; exit 3'\nonce = true", "bad exited with 3"},
		"early":   {"run = 'echo why'\nport = true\nready.port = true", "bad exited with 0 before it was ready"},
		"timeout": {"run = 'echo why; sleep 600'\nready = { run = 'echo not yet; false', timeout = '3s' }", "bad was not ready after 3s: echo not yet; false: not yet"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			sb := newServiceSandbox(t, served("db")+"[service.bad]\nafter = ['db']\n"+test.table+"\n"+served("api", "after = ['bad']"))
			r := sb.berth("up")
			assert.Equal(t, 1, r.code)
			assert.Contains(t, r.stderr, "bad | why\nberth: "+test.cause)
			assert.Equal(t, "db=ready bad=failed api=stopped", sb.serviceStates())
			assert.Equal(t, "+db", sb.takeLedger())
		})
	}
}

func TestABadFileOrDirectoryStartsNothing(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, served("a")+served("b", "after = ['c']"))
	r := sb.berth("up")
	assert.Equal(t, 1, r.code)
	assert.Contains(t, r.stderr, "berth.toml:8: service.b.after: there is no service c")
	assert.Empty(t, sb.processes())

	sb.write("berth.toml", served("a", "cwd = 'gone'"))
	assert.Regexp(t, `^\{"error":"a cannot start: .*gone.*"error_code":"bad_directory".*"service":"a"`, sb.berth("up", "--json").stdout)
}

func TestRestartsBackOffAndStopForAPerson(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, served("api", "restart = 'always'")+"[service.flaky]\nrun = 'echo try; sleep 607 & exit 2'\nready.log = 'never'\nrestart = 'on-failure'\n")
	sb.ok("up", "api")
	screen, logs, events := sb.attach("attach"), sb.start("logs", "--follow"), sb.start("events")
	events.waitStdout("listening")
	assert.Equal(t, 1, sb.berth("up", "flaky").code)
	screen.shows("flaky exited with 2; after 5")
	sb.waitService("flaky", "failed", 4)
	sb.eventually("the log has each try", func() bool { return strings.Count(logs.stdout.String(), "flaky | try\n") == 5 })
	sb.eventually("no try has left a process", func() bool { return !strings.Contains(fmt.Sprint(sb.processes()), "sleep 607") })
	events.waitStdout(`"service_state":"failed"`)

	sb.killService("api")
	sb.waitService("api", "ready", 1)
	screen.send(prefix + "R")
	sb.waitService("api", "ready", 2)
	screen.send(prefix + "b")
	screen.matches(`api +ready`)
	screen.matches(`flaky +failed`)

	screen.send("\x03") // it exits with 1
	sb.waitService("api", "stopped", 2)
	sb.ok("up", "api")
	sb.ok("close", "api")
	sb.waitService("api", "stopped", 0)
	assert.Equal(t, 4, strings.Count(sb.takeLedger(), "+api"))
	assert.Equal(t, 4, strings.Count(sb.ok("logs", "api"), "api | up\n"))
}

func TestServicesThroughChangesOfServer(t *testing.T) {
	t.Parallel()
	const gated = "[service.db]\nrun = 'exec ./serve'\nready.run = 'test -e go'\nport = true\n"
	sb := newServiceSandbox(t, gated+served("api", "after = ['db']", "restart = 'on-failure'"))
	up := sb.start("up")
	sb.waitFile("db.pid")
	logs := sb.start("logs", "-f")
	logs.waitStdout("db  | up\n")
	sb.crash()
	sb.ok("upgrade")
	sb.write("go", "")
	require.Zero(t, up.wait().code, up)
	sb.crash()
	sb.killService("api")
	sb.waitService("api", "ready", 1)
	assert.Equal(t, "+db +api +api", sb.takeLedger())
	sb.eventually("the log has each line once", func() bool { return logs.stdout.String() == "db  | up\napi | up\napi | up\n" })

	port := sb.service("db").Port
	sb.cutPower()
	sb.ok("open")
	assert.Equal(t, "db=stopped api=stopped", sb.serviceStates())
	sb.ok("up")
	assert.Equal(t, "+db +api", sb.takeLedger())
	assert.Equal(t, port, sb.service("db").Port)
}

func TestServicesForAnAgent(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, served("api")+"[service.slow]\nrun = 'until [ -e go ]; do sleep 0.05; done; seq 100000; exit 3'\nonce = true\n")
	agent := sb.mcp()
	assert.Contains(t, agent.text("up", `{"services":["api"]}`, false), `"name":"api","state":"ready"`)
	assert.Contains(t, agent.text("up", `{"wait_seconds":0}`, false), "still going on")
	sb.write("go", "")
	sb.waitService("slow", "failed", 0)
	assert.Regexp(t, `"failed":\{"error":"slow exited with 3".*"exit_code":3,"output":"99981\\n`, agent.text("up", `{}`, true))
	assert.Contains(t, agent.text("restart", `{"services":["api"]}`, false), `"restarts":1`)
	logs := agent.text("logs", `{}`, false)
	assert.Regexp(t, `"service":"api","output":"up\\nup\\n"\}.*100000\\n","truncated":true`, logs)
	assert.Less(t, len(logs), 25_000)
	agent.text("down", `{}`, false)
	assert.NotContains(t, agent.text("ps", `{}`, false), "ready")
}

func TestCtrlCBetweenRestartsStopsAService(t *testing.T) {
	t.Parallel()
	// The key is pressed by what the run has left behind, when that is ended before the restart.
	sb := newServiceSandbox(t, "[service.api]\nrun = './left & until [ -e set ]; do sleep 0.05; done; exit 1'\nready.log = 'never'\nrestart = 'always'\n")
	sb.write("left", "#!/bin/sh\ntrap 'berth send api --keys ctrl+c; exit' TERM\nsleep 600 &\ntouch set; wait\n")
	assert.Equal(t, 1, sb.berth("up").code)
	sb.waitService("api", "stopped", 0)
}

func TestServicesStoredInVersion1(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, "")
	sb.ok("open")
	state := sb.info().StateDir
	sb.ok("stop")
	sb.write(state+"/services.json", fmt.Sprintf(`{"version":1,"data":{"projects":[{"root":%q,"env":"44","requests":["A"],"services":[
		{"definition":{"name":"api","run":"echo $A; exec ./serve","vars":{"A":"on $PORT"},"port":{"picked":true},"ready":{"log":"^up$","timeout":90000000000},"restart":"always"},
		"state":"ready","port":29876,"launch":{"token":"B","was_ready":true},"terminal":90,"digest":"0f","restarts":2}]}]}}`, sb.dir))
	sb.ok("open")
	assert.Equal(t, []serviceJSON{{Name: "api", State: "stopped", Port: 29876}}, sb.ps())
	sb.ok("restart", "api")
	assert.Equal(t, fmt.Sprintf("api | on %d\napi | up\n", sb.service("api").Port), sb.ok("logs"))
}

func TestServicesKeepSecretsOffTheDisk(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, "")
	require.NoError(t, os.Remove(sb.path("berth.toml")))
	sb.open("--name", "starts the server")
	sb.write("Procfile", `web: echo "$CALLERS $FILES $DB_PORT $WEB_PORT" >seen; exec ./serve`+"\ndb: exec ./serve\n")
	sb.write(".env", "FILES=two-hidden\nDB_PORT=1\n")
	sb.setenv("CALLERS=one-hidden")
	sb.ok("up")
	sb.setenv("CALLERS")
	port := sb.service("web").Port
	sees := func(files string) {
		want := fmt.Sprintf("one-hidden %s 1 %d\n", files, sb.service("web").Port)
		sb.eventually("web has "+want, func() bool { return sb.read("seen") == want })
		sb.eventually("no file has a secret", func() bool { return sb.filesWith("-hidden") == nil })
		sb.write("seen", "")
	}
	sees("two-hidden")
	assert.Equal(t, fmt.Sprintln(port), sb.in(sb.mkdir("sub")).ok("run", "--", "printenv", "WEB_PORT"))

	sb.write(".env", "FILES=three-hidden\nDB_PORT=1\n")
	sb.ok("up")
	sees("three-hidden")

	for _, replaceServer := range []func(){func() { sb.crash() }, func() { sb.ok("upgrade") }} {
		sb.ok("down", "web")
		replaceServer()
		sb.do("restart-service web --target db") // which brings no variables of its own
		sees("three-hidden")
	}
}

func TestARestartLeavesAServiceThatCouldNotStartAgain(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, served("api")+"[env]\nvars.A = '1'\n")
	sb.ok("up")
	sb.write("berth.toml", served("api")+"[env]\nvars.A = '2'\n")
	assert.Contains(t, sb.berth("restart", "api").stderr, "has changed since it was accepted")
	assert.Equal(t, "api=ready", sb.serviceStates())
	sb.ok("trust")
	sb.ok("restart", "api")
	assert.Equal(t, "+api -api +api", sb.takeLedger())
}

func TestTheSidebarSpeaksOfLinesAndNotOfSh(t *testing.T) {
	t.Parallel()
	sb := newServiceSandbox(t, served("api")+"[[tab]]\npanes = ['', { service = 'api' }]\n[[tab]]\npanes = ['false']\n")
	sb.configure(`sidebar = "on"`)
	screen := uiAttach(sb, 120, 24)
	sb.ok("up")
	screen.matches(`(?m)^ +exec \./serve`)
	screen.shows("false exited with")
}
