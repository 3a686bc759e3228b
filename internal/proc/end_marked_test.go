package proc

import (
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSearchesThatWaitTogetherShareOneScan(t *testing.T) {
	const count = 3
	var searching sync.WaitGroup
	var asked []int // by which search each process was judged, in order
	scanning.Lock()
	for i := range count {
		mark := "MARK=" + strconv.Itoa(os.Getpid()) + "." + strconv.Itoa(i)
		cmd := exec.CommandContext(t.Context(), "sleep", "600")
		cmd.Env = []string{mark}
		require.NoError(t, cmd.Start())
		t.Cleanup(func() { _ = cmd.Wait() })
		require.Eventually(t, func() bool { return slices.Contains(Vars(cmd.Process.Pid), mark) }, time.Minute, time.Millisecond)
		searching.Go(func() {
			assert.Equal(t, []int{cmd.Process.Pid}, findByVars(func(vars []string) bool {
				asked = append(asked, i)
				return slices.Contains(vars, mark)
			}))
		})
	}
	assert.Eventually(t, func() bool {
		searches.Lock()
		defer searches.Unlock()
		return len(searches.waiting) == count
	}, time.Minute, time.Millisecond)
	scanning.Unlock()
	searching.Wait()
	assert.ElementsMatch(t, []int{0, 1, 2}, asked[:count], "all were asked about the first process before the second")
}
