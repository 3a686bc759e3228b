package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"berth/internal/testenv"
)

func TestClosingAllWhileOthersOpenLeavesNoTab(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "dash")
	sb.open()
	for range testenv.Scale(5, 100) {
		var callers []*process
		for range 4 {
			callers = append(callers, sb.start("open", "--new"), sb.start("close", "--all"))
		}
		for _, caller := range callers {
			if r := caller.wait(); r.code != 0 {
				assert.Contains(t, r.stderr, "was closed")
			}
		}
	}
	sb.ok("close", "--all")
	assert.NotContains(t, sb.ok("tree", "--json"), `"panes"`)
}

func TestManyLargeTerminalsOpenAtOnce(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "dash")
	sb.open()
	var callers []*process
	for range 16 {
		callers = append(callers, sb.start("open", "--new", "--size", "2000x1000"))
	}
	for _, caller := range callers {
		r := caller.wait()
		assert.Zero(t, r.code, r.stderr)
	}
	assert.Len(t, sb.ls(), 17)
}
