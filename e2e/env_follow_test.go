package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAPaneInAnotherProjectGetsItsEnvironment(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	api, web := sb.venv("api/.venv"), sb.venv("web/.venv")
	sb.mkdir("api/src")
	sb.configure("[env.mine]\nvars = { A = '1' }")
	after := func(from, line, action string) terminalJSON {
		sb.envType(from, line)
		made := sb.id("do", action, "--target", from)
		for _, terminal := range sb.ls() {
			if terminal.ID == made {
				return terminal
			}
		}
		require.FailNow(t, "not listed", made)
		return terminalJSON{}
	}
	auto := sb.open("--cwd", "api").ID
	assert.Equal(t, api, after(auto, "cd src", "new-tab").Env)
	pane := after(auto, "cd ../../web", "split-right")
	assert.Equal(t, web, pane.Env)
	assert.Equal(t, api, after(pane.ID, "cd ../api", "new-tab").Env)

	named := sb.open("--cwd", "api", "--env", "mine").ID
	none := sb.open("--cwd", "api", "--env", "none").ID
	sb.ok("upgrade")
	assert.Empty(t, after(none, "cd ../web", "new-tab").Env)
	pane = after(named, "cd ../web", "split-down")
	assert.Equal(t, "mine", pane.Env)
	assert.Equal(t, "mine", after(pane.ID, "cd ../api", "new-tab").Env)
}
