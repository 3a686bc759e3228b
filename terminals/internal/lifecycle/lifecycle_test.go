package lifecycle

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
)

func TestEveryPhaseCanEndAndTheFirstEndingStands(t *testing.T) {
	first, second := fault.New(fault.Closed, "first"), fault.New(fault.Closed, "second")
	for phase := range Closing {
		l := New()
		l.now.Change(func(s *state) { s.phase = phase })
		assert.False(t, l.Move(phase, Closed))
		assert.True(t, l.End(Killed, first))
		assert.False(t, l.End(Requested, second))
		assert.Same(t, first, l.Ending().Cause)
		assert.False(t, l.Move(Closing, Ready))
	}
}

func TestAHoldKeepsATerminalFromBeingClosed(t *testing.T) {
	l := New()
	require.True(t, l.Move(Created, Starting))
	require.True(t, l.Hold(Closing))
	l.End(Requested, fault.New(fault.Closed, "closed"))
	assert.False(t, l.Hold(Closing))
	assert.False(t, l.Move(Closing, Closed))
	assert.True(t, l.Release())
	assert.True(t, l.Move(Closing, Closed))
	assert.False(t, l.Hold(Closed))
}

func TestAFailedStartReachesItsWaitersAndNotTheNext(t *testing.T) {
	l, cause := New(), fault.New(fault.BadShell, "no shell")
	require.True(t, l.Move(Created, Starting) && l.Move(Starting, Resetting))
	failed := l.Start()
	require.True(t, l.MoveBecause(Resetting, Dormant, cause) && l.Move(Dormant, Starting))
	assert.Same(t, cause, context.Cause(failed))
	assert.NoError(t, l.Start().Err())
}
