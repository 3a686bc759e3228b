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
		stuck, read := make(chan struct{}), make(chan struct{})
		go m.step(func() { <-stuck })
		synctest.Wait()
		assert.False(t, m.shutGate(time.Second, func() {}))

		go func() {
			assert.NoError(t, m.gate.When(t.Context(), (*gate).isOpen))
			close(read)
		}()
		synctest.Wait()
		assert.False(t, isClosed(read))
		m.setGate(gateOpen)
		<-read

		assert.True(t, m.shutGate(time.Second, func() { close(stuck) }))
	})
}
