package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// One more import could make Go initialize it later, and so make every start slower.
func TestWarmingUpBeginsBeforeTheSlowPackagesAreInitialized(t *testing.T) {
	trace := newSandbox(t).with("GODEBUG=inittrace=1").berth("version").stderr
	_, later, found := strings.Cut(trace, "init berth/internal/warmup ")
	require.True(t, found, trace)
	require.Contains(t, later, "init github.com/klauspost/compress/s2 ")
}
