package memory

import (
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func collectorOff() bool {
	state.Lock()
	defer state.Unlock()
	return state.pace == quiet && state.check == nil
}

func TestThreadsLeftByABurstAreEnded(t *testing.T) {
	few := runtime.GOMAXPROCS(0) + spareThreads
	var holding, done sync.WaitGroup
	holding.Add(4 * few)
	for range 4 * few {
		done.Go(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			holding.Done()
			holding.Wait()
		})
	}
	done.Wait()
	require.Greater(t, threads(), few)

	endSpareThreads()
	require.Eventually(t, func() bool { return threads() <= few }, time.Minute, time.Millisecond)
}

func TestQuietReturnsMemoryAndWorkCollectsAgain(t *testing.T) {
	t.Setenv("GOGC", "")
	t.Setenv("GOMEMLIMIT", "")
	Watch()
	ScheduleTrim()
	require.Eventually(t, collectorOff, time.Minute, 50*time.Millisecond)

	const size = 64 << 20
	work := make([]byte, size)
	require.Eventually(t, func() bool { return read("/gc/gogc:percent") == 100 }, time.Minute, time.Millisecond)
	runtime.KeepAlive(work)

	require.Eventually(t, collectorOff, time.Minute, 50*time.Millisecond)
	assert.Less(t, read("/memory/classes/total:bytes")-read("/memory/classes/heap/released:bytes"), uint64(size/2))
}
