package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type warned struct {
	Warnings []string `json:"warnings"`
}

func TestRemarksAreWarningsOfTheResult(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	assert.Contains(t, sb.ok("run", "--json", "--", "true"), `"warnings":[]`)
	sb.tool(sb.python(), "-m", "venv", "--without-pip", ".venv")
	sb.tool("git", "init")
	sb.tool("git", "add", "-f", ".venv")
	r := sb.launch(sb.command("run", "--json", "--", "true")).wait()
	warnings := decode[warned](t, r.stdout).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "checked into the repository")
	assert.Equal(t, "berth: "+warnings[0]+"\n", r.stderr)
	assert.Equal(t, warnings, decode[warned](t, sb.mcp().text("run", `{"command":"true"}`, false)).Warnings)
}
