package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestASyllableGetsAllItsColumns(t *testing.T) {
	const syllable = "स्त्री" // four columns
	assert.Equal(t, 4, piece{}.with(syllable).width)
	assert.Equal(t, join(text(normal, syllable), gap(2)), text(normal, syllable).fit(6))
	assert.Equal(t, text(normal, syllable+ellipsis), text(normal, syllable+syllable).cut(7))
	assert.Equal(t, []line{text(normal, syllable), text(normal, syllable)}, wrap(normal, syllable+syllable, 5))
}
