package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// small is call, for a result that must stay under the size at which agents hide it.
func (a mcpAgent) small(tool, arguments string) mcpResult {
	a.t.Helper()
	result, err := a.try(a.t.Context(), tool, arguments)
	require.NoError(a.t, err)
	whole, err := json.Marshal(result)
	require.NoError(a.t, err)
	require.Less(a.t, len(whole), 50_000, arguments)
	structured, err := json.Marshal(result.StructuredContent)
	require.NoError(a.t, err)
	return decode[mcpResult](a.t, string(structured))
}

func TestMCPPagesWhatItLeavesOut(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	agent := sb.mcp()
	for name, line := range map[string]string{
		"plain": "line é\n", "escapes": "\"\\\t<\"\\\n", "one line": "€", "like berth's own": "[berth: 7 bytes left out]\n",
	} {
		var text strings.Builder
		for i := 0; text.Len() < 70_000; i++ {
			text.WriteString(strings.Repeat(line, 3) + strconv.Itoa(i) + line)
		}
		want := text.String()
		sb.write("text", want)
		run := agent.small("run", `{"argv":["cat","text"]}`)
		require.NotNil(t, run.Omitted, name)
		head, tail := want[:run.Omitted.Since], want[run.Omitted.Until:]
		if name == "one line" {
			head += "\n"
		} else {
			assert.Equal(t, "\n", want[run.Omitted.Until-1:run.Omitted.Until], name)
		}
		require.Equal(t, fmt.Sprintf("%s[berth: %d bytes left out]\n%s", head, run.Omitted.Until-run.Omitted.Since, tail), run.Output, name)
		assert.Greater(t, len(run.Output), 5000, name)

		got := want[:run.Omitted.Since]
		for page := run; page.Omitted != nil; {
			page = agent.small("wait", fmt.Sprintf(`{"run":%q,"since":%d,"until":%d}`, run.ID, page.Omitted.Since, page.Omitted.Until))
			got += page.Output
			assert.True(t, name == "one line" || strings.HasSuffix(page.Output, "\n"), name)
		}
		assert.Equal(t, want, got+tail, name)
		assert.Equal(t, want, agent.call("wait", `{"run":"`+run.ID+`","max_output":100000}`).Output, "an explicit limit is honoured")
	}
	assert.True(t, agent.small("capture", `{"terminal":"t1","scrollback":true}`).Truncated)
	assert.True(t, agent.small("run", `{"command":"head -c 20000 /dev/zero | tr '\\0' '\\377'"}`).Truncated)
	assert.Less(t, len(agent.text("run", `{"command":"true","env":"`+strings.Repeat("x", 60_000)+`"}`, true)), 5000)
	list := agent.call("list", `{"max_output":500}`)
	assert.True(t, list.Truncated)
	require.NotEmpty(t, list.Runs)
	assert.Equal(t, "r5", list.Runs[len(list.Runs)-1].ID)
}

func TestMCPPagesAcrossWhatWasNotKept(t *testing.T) {
	t.Parallel()
	agent := newSandbox(t).mcp()
	run := agent.small("run", `{"command":"yes 0123456789012345678901234567890123456789012345678 | head -n 400000"}`)
	page := agent.small("wait", fmt.Sprintf(`{"run":"r1","since":%d,"until":%d}`, 10_000_000, run.Offset))
	note, text, _ := strings.Cut(page.Output, "\n")
	assert.Equal(t, fmt.Sprintf("[berth: %d bytes left out]", page.Omitted.Since-len(text)-10_000_000), note)
}

// mcpLines is a session that is spoken by hand, in a version of the protocol that clients in use have.
type mcpLines struct {
	t   testing.TB
	in  io.WriteCloser
	out *bufio.Reader
}

func (sb *sandbox) mcpLines() (session mcpLines, greeting string) { return sb.mcpLinesIn("2025-06-18") }

func (sb *sandbox) mcpLinesIn(protocol string) (session mcpLines, greeting string) {
	cmd := sb.command("mcp")
	in, err := cmd.StdinPipe()
	require.NoError(sb.t, err)
	out, err := cmd.StdoutPipe()
	require.NoError(sb.t, err)
	require.NoError(sb.t, cmd.Start())
	sb.t.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	session = mcpLines{sb.t, in, bufio.NewReader(out)}
	session.send(`"id":0,"method":"initialize","params":{"protocolVersion":"` + protocol + `","capabilities":{},"clientInfo":{"name":"test","version":"1"}}`)
	greeting = session.next()
	session.send(`"method":"notifications/initialized"`)
	return session, greeting
}

func (s mcpLines) send(members string) {
	_, err := io.WriteString(s.in, `{"jsonrpc":"2.0",`+members+"}\n")
	require.NoError(s.t, err)
}

func (s mcpLines) next() string {
	line, err := s.out.ReadString('\n')
	require.NoError(s.t, err)
	return line
}

func TestMCPDoesNotAnswerACancelledCall(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	session, greeting := sb.mcpLines()
	assert.Contains(t, greeting, `commands run in \"`+sb.path(".")+`\"`)
	for i, id := range []string{`7`, `"seven"`} {
		run := fmt.Sprint("r", i+1)
		session.send(`"id":` + id + `,"method":"tools/call","params":{"name":"run","arguments":{"command":"sleep 600"}}`)
		sb.waitState(run, "running")
		session.send(`"method":"notifications/cancelled","params":{"requestId":` + id + `}`)
		sb.waitState(run, "cancelled")
	}
	session.send(`"method":"notifications/cancelled","params":{"requestId":8}`)
	session.send(`"id":8,"method":"tools/call","params":{"name":"run","arguments":{"command":"true"}}`)
	assert.Contains(t, session.next(), `"id":8,`)
	require.NoError(t, session.in.Close())
	rest, err := io.ReadAll(session.out)
	require.NoError(t, err)
	assert.Empty(t, string(rest))
}

func TestMCPRefusesAHugeCallAndGoesOn(t *testing.T) {
	t.Parallel()
	session, _ := newSandbox(t).mcpLines()
	call := `"method":"tools/call","params":{"name":"run","arguments":{"id":1,"command":"` + strings.Repeat(`\"}x\\`, 17<<20/6) + `"}}`
	session.send(call) // a notification gets no answer
	session.send(`"id":"first",` + call)
	assert.Regexp(t, `"id":"first","error":.*longer than 16 MiB`, session.next())
	session.send(call + `,"id":2`)
	assert.Regexp(t, `"id":2,"error":.*longer than 16 MiB`, session.next())
	session.send(`"id":3,"method":"ping"`)
	assert.Contains(t, session.next(), `"id":3,"result"`)
}

func TestMCPRefusesAMalformedLineAndGoesOn(t *testing.T) {
	t.Parallel()
	session, _ := newSandbox(t).mcpLines()
	const ping = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	for line, want := range map[string]string{
		"hello":                               `"id":null,"error":{"code":-32700`,
		`{"jsonrpc":"2.0","id":1,`:            `"id":null,"error":{"code":-32700`,
		ping + ping:                           `"id":null,"error":{"code":-32700`,
		"42":                                  `"id":null,"error":{"code":-32600`,
		"[]":                                  `"id":null,"error":{"code":-32600`,
		"[" + ping + "]":                      `"id":null,"error":{"code":-32600`,
		`{"id":"a","method":"ping"}`:          `"id":"a","error":{"code":-32600`,
		`{"jsonrpc":"2.0","id":5,"method":5}`: `"id":5,"error":{"code":-32600`,
		"\r\n \n " + ping + " \r":             `"id":1,"result"`,
	} {
		_, err := io.WriteString(session.in, line+"\n")
		require.NoError(t, err)
		assert.Contains(t, session.next(), want, line)
		session.send(`"id":2,"method":"ping"`)
		assert.Contains(t, session.next(), `"id":2,"result"`, line)
	}
}

func TestMCPTakesABatchInAProtocolThatHasThem(t *testing.T) {
	t.Parallel()
	session, _ := newSandbox(t).mcpLinesIn("2025-03-26")
	const one, two = `{"jsonrpc":"2.0","id":1,"method":"ping"}`, `{"jsonrpc":"2.0","id":2,"method":"ping"}`
	for _, step := range [][2]string{{one + "," + one, "-32600"}, {one + ",7", "-32600"}, {one + "," + two, `^\[.*"id":1,"result".*"id":2,"result"`}} {
		_, err := io.WriteString(session.in, "["+step[0]+"]\n")
		require.NoError(t, err)
		assert.Regexp(t, step[1], session.next())
	}
}
