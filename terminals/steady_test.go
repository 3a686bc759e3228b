package terminals

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestOutputIsSteadyOnlyIfOneCommandKeepsPrinting(t *testing.T) {
	steadyAt := func(gap time.Duration, turn func(int) uint64) int {
		var p pace
		for i, start := 0, time.Now(); i < 100; i++ {
			if p.count(start.Add(time.Duration(i)*gap), commandID{turn: turn(i)}) {
				return i
			}
		}
		return -1
	}
	same := func(int) uint64 { return 1 }
	assert.Equal(t, 40, steadyAt(100*time.Millisecond, same))
	assert.Equal(t, 4, steadyAt(30*time.Second, same))
	assert.Equal(t, -1, steadyAt(time.Millisecond, same), "one burst")
	assert.Equal(t, -1, steadyAt(time.Minute, same), "a line now and then")
	assert.Equal(t, -1, steadyAt(time.Second, func(i int) uint64 { return uint64(i / 3) }), "one command after another")
}
