package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestIdleTimeDoesNotDiluteWhatWasStolen(t *testing.T) {
	before := parseTicks("cpu  100 0 100 5000 10 0 0 7 0 0\ncpu0 1 2 3\n")
	after := parseTicks("cpu  150 5 115 9000 90 2 3 32 0 0\ncpu0 1 2 3\n")
	assert.InDelta(t, 0.25, after.stolenSince(before), 1e-9)
}
