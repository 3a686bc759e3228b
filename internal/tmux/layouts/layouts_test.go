package layouts

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/layout"
)

const threePanes = "80x24,0,0{30x24,0,0,1,49x24,31,0[7x7,31,0,2,49x16,31,8,3]}"

func signed(body string) string { return checksum(body) + "," + body }

func TestALayoutStringComesBackTheSame(t *testing.T) {
	text := signed("80x24,0,0{30x24,0,0,1,49x24,31,0[49x7,31,0,2,49x16,31,8,3]}")
	cell, ok := Parse(text)
	require.True(t, ok)
	assert.Equal(t, text, Of(cell.Tree([]uint64{1, 2, 3}), cell.Rect).String())
	assert.Equal(t, signed("80x24,0,0{30x24,0,0,1,49x24,31,0,2}"), Of(cell.Shrunk(2).Tree([]uint64{1, 2}), cell.Rect).String())
}

func TestTheExampleOfTmuxsManualIsRead(t *testing.T) {
	cell, ok := Parse("bb62,159x48,0,0{79x48,0,0,79x48,80,0}")
	assert.True(t, ok)
	assert.Equal(t, 2, cell.Count())
}

func TestBadLayoutsAreRefused(t *testing.T) {
	for _, text := range []string{"", "tiled", "0000," + threePanes, signed("80x24,0"), signed("80x24,0,0{80x24,0,0,1}"), signed(threePanes + "}")} {
		_, ok := Parse(text)
		assert.False(t, ok, text)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(threePanes)
	f.Fuzz(func(t *testing.T, body string) {
		cell, ok := Parse(signed(body))
		if !ok {
			return
		}
		var panes []uint64
		for i := range (cell.Count() + 1) / 2 {
			panes = append(panes, uint64(i+1))
		}
		assert.Equal(t, len(panes), Of(cell.Shrunk(len(panes)).Tree(panes), layout.Rect{W: 80, H: 24}).Count())
	})
}
