package terminals

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestGateGivesUpOnAStuckStepAndOpensAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var m Manager
		g, stuck, read := &m.gate, make(chan struct{}), make(chan struct{})
		g.changed.L = &g.mu
		go m.step(func() { <-stuck })
		synctest.Wait()
		assert.False(t, g.shut(time.Second, func() {}))

		go g.when(gateShutting, func() { close(read) })
		synctest.Wait()
		assert.False(t, isClosed(read))
		g.set(gateOpen)
		<-read

		assert.True(t, g.shut(time.Second, func() { close(stuck) }))
	})
}
