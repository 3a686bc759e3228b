package layout

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAFloatKeepsItsFrameAndStaysOnAnyScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	area := func() Rect { return Rect{W: 1 + random.IntN(300), H: 1 + random.IntN(80)} }
	for range 5000 {
		first, second := area(), area()
		frame := Rect{random.IntN(400) - 50, random.IntN(100) - 20, random.IntN(300), random.IntN(80)}.within(first)
		float := FloatAt(first, frame)
		require.Equal(t, frame, float.Frame(first))
		inside := float.Frame(second).Inside()
		require.True(t, second.Contains(inside.X, inside.Y) && second.Contains(inside.X+inside.W-1, inside.Y+inside.H-1), "%v in %v", inside, second)
	}
}

func TestABoxIsCentredUnlessItSaysWhere(t *testing.T) {
	area := Rect{W: 100, H: 40}
	assert.Equal(t, Rect{10, 4, 80, 32}, Box{}.In(area))
	assert.Equal(t, Rect{0, 30, 30, 10}, Box{Length{Cells: 30}, Length{Percent: 25}, &Length{}, &Length{Percent: 99}}.In(area))
	assert.Equal(t, Rect{0, 18, 100, 4}, Box{W: Length{Cells: 500}, H: Length{Cells: 1}}.In(area))
}

func TestDraggingAFrameMovesItByItsTopAndResizesItElsewhere(t *testing.T) {
	area, frame := Rect{W: 100, H: 40}, Rect{10, 10, 20, 10}
	for drag, want := range map[[4]int]Rect{
		{15, 10, 3, -2}:   {13, 8, 20, 10},
		{15, 10, -50, 90}: {0, 30, 20, 10},
		{29, 19, 5, 5}:    {10, 10, 25, 15},
		{29, 15, 500, 5}:  {10, 10, 90, 10},
		{10, 10, -2, -3}:  {8, 7, 22, 13},
		{10, 15, 50, 0}:   {26, 10, 4, 10},
		{15, 19, 7, -50}:  {10, 10, 20, 4},
	} {
		assert.Equal(t, want, frame.Dragged(area, drag[0], drag[1], drag[2], drag[3]), "%v", drag)
	}
}
