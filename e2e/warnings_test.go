package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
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
	r := sb.berth("run", "--json", "--", "true")
	warnings := decode[warned](t, r.stdout).Warnings
	require.Len(t, warnings, 1)
	assert.Contains(t, warnings[0], "checked into the repository")
	assert.Contains(t, r.stderr, "berth: "+warnings[0]+"\n")
	assert.Equal(t, warnings, decode[warned](t, sb.mcp().text("run", `{"command":"true"}`, false)).Warnings)
}

func TestEveryRunIsToldOfABlockedEnvrc(t *testing.T) {
	t.Parallel()
	for shell, hook := range map[string]string{
		"bash": `eval "$(direnv hook bash)"`, "zsh": `eval "$(direnv hook zsh)"`, "fish": "direnv hook fish | source",
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "direnv")
			sb := newShellSandbox(t, shell)
			sb.startup(hook)
			envrc := sb.write(".envrc", "export X=set")
			sub := sb.in(sb.mkdir("sub"))
			warnings := func() []string { return decode[warned](t, sub.berth("run", "--json", "--", "true").stdout).Warnings }
			for range 2 {
				r := sub.berth("run", "--", "echo", "out")
				assert.Equal(t, "out\n", r.stdout)
				assert.Equal(t, 1, strings.Count(r.stderr, envrc+" is blocked"), r.stderr)
			}
			assert.Len(t, warnings(), 1)
			assert.Contains(t, sub.mcp().text("run", `{"command":"true"}`, false), `"warnings":["`+envrc+" is blocked")
			server := sub.berth("wait", sub.id("run", "--no-wait", "--", "echo", "up"), "--text", "up", "--json")
			assert.Contains(t, server.stderr, envrc+" is blocked", "a caller that did not wait hears of it when it does")
			assert.Len(t, decode[warned](t, server.stdout).Warnings, 1)
			sb.tool("direnv", "allow")
			assert.Empty(t, warnings())
			assert.Equal(t, "set", sub.id("run", "--", "printenv", "X"))
			sb.write(".envrc", "export X=changed")
			require.NoError(t, os.Chtimes(envrc, time.Time{}, time.Now().Add(time.Hour))) // direnv compares whole seconds
			assert.Len(t, warnings(), 1)
		})
	}
}
