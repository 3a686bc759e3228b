package terminals

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTerminalsThatCannotStartGiveTheKeyBack(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		owner := f.open()
		f.startup("exec false")
		var openings []*Opening
		for range 4 {
			opening, err := f.Open(f.spec, true)
			require.NoError(t, err)
			openings = append(openings, opening)
		}
		for _, opening := range openings {
			require.Error(t, opening.Wait(f.context()))
			opening.Release()
		}
		assert.Same(t, owner, f.open())
		f.expect(f.run("echo", "hi"), 0, "hi\n")
	})
}
