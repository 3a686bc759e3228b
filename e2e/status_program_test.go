package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAProgramThatExitsIsNoLongerBlocked(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	id := sb.id("do", "new-tab", "--", "sh", "-c", `printf '\033]7501;state=blocked\a'; read -r line; exit 3`)
	sb.hasStatus(id, "blocked")
	sb.ok("send", id, "--enter")
	assert.Regexp(t, `^error sh .*3\n$`, sb.ok("wait", id, "--status", "error,done"))
	sb.ok("do", "respawn", "--target", id, "--", "sleep", "600")
	assert.Nil(t, sb.described(id).Status)
}
