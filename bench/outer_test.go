package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestQueriesAreAnsweredInOrder(t *testing.T) {
	queries := "\x1b[?2026$p\x1b[1mtext\x1b[6n\x1b[6n\x1b[c"
	assert.Equal(t, "\x1b[?2026;2$y\x1b[1;1R\x1b[1;1R\x1b[?62;22c", string(plainTerminal.answer([]byte(queries))))
	assert.Empty(t, plainTerminal.answer([]byte("[c is no query, nor is \x1b[2J")))
}
