package e2e

import (
	"context"
	"encoding/json"
	"os/exec"
	"syscall"
	"testing"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// mcpAgent is the SDK's client, connected to `berth mcp`.
type mcpAgent struct {
	t       testing.TB
	session *sdk.ClientSession
}

// mcpResult has the fields of every tool's result.
type mcpResult struct {
	runJSON
	Next      string                      `json:"next"`
	Omitted   *struct{ Since, Until int } `json:"omitted"`
	Match     string                      `json:"match"`
	Text      string                      `json:"text"`
	Terminals []terminalJSON              `json:"terminals"`
	Runs      []runJSON                   `json:"runs"`
}

func (sb *sandbox) mcp() mcpAgent { return sb.mcpThrough(sb.command("mcp")) }

func (sb *sandbox) mcpThrough(cmd *exec.Cmd) mcpAgent {
	sb.t.Helper()
	session, err := sdk.NewClient(&sdk.Implementation{Name: "test"}, nil).Connect(sb.t.Context(), &sdk.CommandTransport{Command: cmd}, nil)
	require.NoError(sb.t, err)
	sb.t.Cleanup(func() { _ = session.Close() })
	return mcpAgent{sb.t, session}
}

func (a mcpAgent) try(ctx context.Context, tool, arguments string) (*sdk.CallToolResult, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return a.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
}

// text calls a tool with arguments in JSON, and returns what a model would read.
func (a mcpAgent) text(tool, arguments string, wantError bool) string {
	a.t.Helper()
	result, err := a.try(a.t.Context(), tool, arguments)
	require.NoError(a.t, err)
	text := result.Content[0].(*sdk.TextContent).Text
	require.Equal(a.t, wantError, result.IsError, "%s %s: %s", tool, arguments, text)
	if !wantError {
		structured, err := json.Marshal(result.StructuredContent)
		require.NoError(a.t, err)
		require.JSONEq(a.t, text, string(structured))
	}
	return text
}

func (a mcpAgent) call(tool, arguments string) mcpResult {
	a.t.Helper()
	return decode[mcpResult](a.t, a.text(tool, arguments, false))
}

func TestMCPDescribesItsTools(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	listed, err := agent.session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	readOnly := map[string]bool{}
	for _, tool := range listed.Tools {
		readOnly[tool.Name] = tool.Annotations != nil && tool.Annotations.ReadOnlyHint
		assert.NotEmpty(t, tool.Description)
		schema, err := json.Marshal(tool.InputSchema)
		require.NoError(t, err)
		assert.NotContains(t, string(schema), `"null"`)
	}
	assert.Equal(t, map[string]bool{"run": false, "wait": true, "send": false, "capture": true, "list": true, "tree": true, "do": false, "cancel": false, "close": false,
		"up": false, "down": false, "restart": false, "ps": true, "logs": true}, readOnly)
	assert.JSONEq(t, `{"terminals":[],"runs":[]}`, agent.text("list", `{}`, false))
	require.NoError(t, agent.session.Close(), "it exits with 0 at the end of its input")
	assert.Empty(t, sb.processes())
}

func TestMCPRun(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent, sub := sb.mcp(), sb.mkdir("sub")
	run := agent.call("run", `{"command":"echo \"$A in $PWD\"; printf '\\033[31m\\377\\033[m'; sh -c 'exit 3'","cwd":"sub","vars":{"A":"a b"}}`)
	assert.Equal(t, "a b in "+sub+"\n\uFFFD", run.Output)
	assert.Equal(t, 3, run.code())
	assert.Equal(t, "$A *|", agent.call("run", `{"argv":["printf","%s|","$A *"],"cwd":"sub"}`).Output)
	assert.Equal(t, run.Terminal, sb.in(sub).open().ID, "agent and person share the terminal")

	assert.Equal(t, "a\uFFFD\t", agent.call("run", `{"command":"printf 'a\\0\\t'"}`).Output)
	assert.Contains(t, agent.text("run", `{"argv":["echo","<a & b>"]}`, false), "<a & b>")

	long := agent.call("run", `{"command":"seq -f 'é%g' 100000","max_output":50000}`)
	assert.True(t, long.Truncated)
	assert.InDelta(t, 49_950, len(long.Output), 50)
	assert.True(t, utf8.ValidString(long.Output))
	assert.Regexp(t, `(?s)^é1\n.*bytes left out.*é100000\n$`, long.Output)
	assert.Equal(t, "é2\n", agent.call("wait", `{"run":"`+long.ID+`","since":4}`).Output[:4])

	assert.Equal(t, "timeout", agent.call("run", `{"command":"sleep 600","timeout_seconds":0.1}`).State)
}

func TestMCPStopsWaitingAndGoesOn(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	require.NoError(t, syscall.Mkfifo(sb.path("gate"), 0o600))
	run := agent.call("run", `{"command":"echo one; cat gate","wait_seconds":0.05}`)
	require.Nil(t, run.ExitCode)
	assert.Contains(t, run.Next, `wait with run "r1"`)
	sb.eventually("there is output so far", func() bool { return agent.call("wait", `{"run":"r1","wait_seconds":0}`).Output == "one\n" })

	// The run belongs to neither of the processes that carried the request.
	require.NoError(t, agent.session.Close())
	sb.write("gate", "two\n")
	run = sb.mcp().call("wait", `{"run":"r1","since":4}`)
	assert.Equal(t, "two\n", run.Output)
	assert.Equal(t, 0, run.code())
	assert.EqualValues(t, 8, run.Offset)
}

func TestMCPAnswersAQuestion(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	run := agent.call("run", `{"argv":["sh","-c","printf 'Name: '; read name; until [ -e go ]; do sleep 0.02; done; echo hello $name"]}`)
	require.True(t, run.WaitingForInput)
	assert.Equal(t, "Name: ", run.Output)
	assert.Contains(t, run.Next, `send to terminal "t1"`)
	assert.Contains(t, agent.call("capture", `{"terminal":"t1"}`).Text, "Name:")
	assert.Regexp(t, `behind run "r1" .* waiting for input`, agent.call("run", `{"command":"true"}`).Next)
	agent.call("send", `{"terminal":"t1","text":"youx","keys":["backspace"],"enter":true}`)
	assert.False(t, agent.call("wait", `{"run":"r1","wait_seconds":0}`).WaitingForInput, "the question has been answered")
	sb.write("go", "")
	run = agent.call("wait", `{"run":"r1"}`)
	assert.Equal(t, 0, run.code())
	assert.Contains(t, run.Output, "hello you\n")
}

func TestMCPBackgroundRun(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	const start = `{"command":"seq 100; echo port $((4000+2)); sleep 600","background":true}`
	server := agent.call("run", start)
	on := `{"terminal":"` + server.Terminal + `"`
	assert.Equal(t, "port 4002", agent.call("wait", on+`,"text":"port \\d+"}`).Match)
	assert.Equal(t, server.ID, agent.call("run", start).ID)
	assert.Equal(t, "hi\n", agent.call("run", `{"command":"echo hi"}`).Output)
	assert.Equal(t, "100\nport 4002", agent.call("capture", on+`,"scrollback":true,"max_output":15}`).Text)
	assert.Contains(t, agent.text("wait", on+`,"text":"never","wait_seconds":0.05}`, true), "(timeout)")

	list := agent.call("list", `{}`)
	assert.Equal(t, "running", list.Runs[0].State)
	assert.Len(t, list.Terminals, 2)
	assert.Equal(t, "cancelled", agent.call("cancel", `{"run":"`+server.ID+`"}`).State)
	agent.call("close", on+`}`)
	assert.Len(t, sb.ls(), 1)
}

func TestMCPCancelledCallCancelsItsCommand(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	ctx, cancel := context.WithCancel(t.Context())
	failure := make(chan error, 1)
	go func() {
		_, err := agent.try(ctx, "run", `{"command":"sleep 600"}`)
		failure <- err
	}()
	sb.waitState("r1", "running")
	assert.Equal(t, "side\n", agent.call("run", `{"command":"echo side","name":"other"}`).Output, "calls do not wait for each other")
	cancel()
	require.ErrorIs(t, <-failure, context.Canceled)
	sb.waitState("r1", "cancelled")
}

func TestMCPEndedByASignalCancelsItsCommand(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	cmd := sb.command("mcp")
	agent, answered := sb.mcpThrough(cmd), make(chan struct{})
	go func() {
		defer close(answered)
		_, _ = agent.try(t.Context(), "run", `{"command":"echo going; sleep 600"}`) // the answer may or may not get out
	}()
	sb.waitState("r1", "running")
	require.NoError(t, cmd.Process.Signal(syscall.SIGTERM))
	sb.waitState("r1", "cancelled")
	<-answered
}

func TestMCPInsideARunDoesNotQueueBehindIt(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcpThrough(sb.command("run", "--stdin", "--raw", "--", "berth", "mcp"))
	assert.Equal(t, "hi\n", agent.call("run", `{"command":"echo hi"}`).Output)
}

func TestMCPNamesTheCauseOfAFailure(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	agent.call("run", `{"command":"true"}`)
	for _, tc := range [][3]string{
		{"run", `{}`, "exactly one of command and argv"},
		{"run", `{"cmd":"true"}`, "cmd"},
		{"run", `{"command":"true","cwd":"nowhere"}`, "(bad_directory)"},
		{"run", `{"command":"true","vars":{"a b":"1"}}`, "vars"},
		{"run", `{"argv":["echo","a\u0000b"]}`, "NUL"},
		{"run", `{"command":"true","if_busy":"maybe"}`, "maybe"},
		{"run", `{"command":"true","wait_seconds":-1}`, "wait_seconds"},
		{"wait", `{"run":"r99"}`, "(no_such_run)"},
		{"wait", `{"terminal":"t1"}`, "terminal and text"},
		{"wait", `{"terminal":"t1","text":"("}`, "(usage)"},
		{"send", `{"terminal":"t1"}`, "nothing to send"},
		{"send", `{"terminal":"t1","keys":["hyperspace"]}`, "hyperspace"},
		{"capture", `{"terminal":"t9"}`, "(no_such_terminal)"},
		{"cancel", `{"run":"t1"}`, "t1"},
		{"close", `{"terminal":"t9"}`, "(no_such_terminal)"},
	} {
		assert.Contains(t, agent.text(tc[0], tc[1], true), tc[2])
	}
	assert.Len(t, sb.runs(), 1)
	assert.NotContains(t, sb.ok("capture", "t1"), "hyperspace")
}
