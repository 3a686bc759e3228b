package terminals

import (
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/proc"
	"berth/internal/record"
)

func TestHowLongARecoveredRunWaitsForItsCaller(t *testing.T) {
	t.Parallel()
	const forever = 20 * unknownCallerPatience
	live := proc.Identify(os.Getpid())
	for name, tc := range map[string]struct {
		caller proc.Identity
		waits  time.Duration
	}{
		"alive":                       {live, forever},
		"another process has its pid": {proc.Identity{PID: live.PID, Started: live.Started - 1}, 0},
		"unknown":                     {proc.Identity{}, unknownCallerPatience},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m, err := NewManager(Options{})
				require.NoError(t, err)
				defer m.Shutdown(false)
				r := m.newRun(record.Run{ID: 1}, Request{Line: newToken(), Caller: tc.caller})
				stream := newStream(r, PlainText, buffer{})
				r.output.stream = stream

				began := time.Now()
				r.awaitCaller()
				for synctest.Wait(); !stream.buffer.Get().ended && time.Since(began) < forever; synctest.Wait() {
					time.Sleep(time.Second)
				}
				assert.Equal(t, tc.waits, time.Since(began))
				r.rejoinedBy.Store(&live)
				time.Sleep(callerLookEvery)
			})
		})
	}
}

func TestCallersAreKnownByTheirCommandLines(t *testing.T) {
	t.Parallel()
	argv, line := Request{Argv: []string{"npm", "run", "dev"}}, Request{Line: "make all"}
	assert.True(t, argv.isAskedBy([]string{"berth", "--server", "x", "run", "--name", "y", "--", "npm", "run", "dev"}))
	assert.True(t, line.isAskedBy([]string{"berth", "run", "-c", "make all", "--quiet"}))
	assert.False(t, argv.isAskedBy(argv.Argv), "the command itself")
	assert.False(t, argv.isAskedBy([]string{"berth", "run", "--", "npm", "run", "test"}))
	assert.False(t, line.isAskedBy([]string{"sh", "-c", "make all"}))
}
