package layout

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func columnsOf(panes uint64, area Rect) *Tree[uint64] {
	tree := New[uint64](1)
	for added := uint64(2); added <= panes; added++ {
		tree.Split(area, added-1, added, Cut{})
	}
	return tree
}

func TestEachPresetPlacesFivePanes(t *testing.T) {
	area := Rect{W: 99, H: 39}
	for preset, want := range map[Preset][]Rect{
		EvenColumns: {{0, 0, 19, 39}, {20, 0, 19, 39}, {40, 0, 19, 39}, {60, 0, 19, 39}, {80, 0, 19, 39}},
		EvenRows:    {{0, 0, 99, 7}, {0, 8, 99, 7}, {0, 16, 99, 7}, {0, 24, 99, 7}, {0, 32, 99, 7}},
		MainLeft:    {{0, 0, 59, 39}, {60, 0, 39, 9}, {60, 10, 39, 9}, {60, 20, 39, 9}, {60, 30, 39, 9}},
		MainTop:     {{0, 0, 99, 23}, {0, 24, 24, 15}, {25, 24, 24, 15}, {50, 24, 24, 15}, {75, 24, 24, 15}},
		Tiled:       {{0, 0, 32, 19}, {33, 0, 33, 19}, {67, 0, 32, 19}, {0, 20, 49, 19}, {50, 20, 49, 19}},
	} {
		tree := columnsOf(5, area)
		require.True(t, tree.Arrange(area, preset, Length{}))
		for i, at := range want {
			assert.Equal(t, at, tree.Areas(area)[uint64(i+1)], "%s, pane %d", preset, i+1)
		}
		assert.Equal(t, preset, ParsePreset(preset.String()))
	}
	tree := columnsOf(5, area)
	require.True(t, tree.Arrange(area, MainLeft, Length{Cells: 80}))
	assert.Equal(t, 80, tree.Areas(area)[1].W)
	before := tree.Save()
	assert.False(t, tree.Arrange(Rect{W: 99, H: 13}, EvenRows, Length{}))
	assert.Equal(t, before, tree.Save())
	assert.Equal(t, []Preset{EvenColumns, Tiled, EvenColumns, Tiled}, []Preset{Preset(0).Next(1), Preset(0).Next(-1), Tiled.Next(1), EvenColumns.Next(-1)})
}

func TestRotatingMovesPanesAndKeepsPlaces(t *testing.T) {
	area := Rect{W: 80, H: 24}
	tree := columnsOf(3, area)
	before := tree.Areas(area)
	tree.Rotate(1)
	assert.Equal(t, map[uint64]Rect{3: before[1], 1: before[2], 2: before[3]}, tree.Areas(area))
	tree.Rotate(-4)
	assert.Equal(t, before, tree.Areas(area))
}

func TestResizingTakesRoomFromEveryPaneInLine(t *testing.T) {
	area := Rect{W: 80, H: 24}
	for pane := uint64(1); pane <= 4; pane++ {
		for size, want := range map[Length]int{{Cells: 70}: 70, {Cells: 1}: SmallestPane, {Percent: 25}: 20, {Cells: 500}: 71} {
			tree := columnsOf(4, area)
			require.True(t, tree.Resize(area, pane, Columns, size))
			assert.Equal(t, want, tree.Areas(area)[pane].W)
			assert.False(t, tree.Resize(area, pane, Rows, size))
		}
	}
}

func TestAnyRearrangementLeavesASoundTreeThatFills(t *testing.T) {
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 1))
		tree, area := New[uint64](1), Rect{W: 10 + random.IntN(200), H: 6 + random.IntN(60)}
		for added := uint64(2); added < 40; added++ {
			panes, kept := tree.Panes(), tree.Clone()
			pane, axis, size := panes[random.IntN(len(panes))], Axis(random.IntN(2)), Length{Cells: random.IntN(30)}
			saved := kept.Save()
			switch cut := (Cut{axis, size, random.IntN(2) == 0, random.IntN(2) == 0}); random.IntN(4) {
			case 0:
				tree.Arrange(area, Preset(1+random.IntN(5)), size)
				require.Equal(t, panes, tree.Panes())
			case 1:
				tree.Resize(area, pane, axis, size)
			default:
				if !tree.CanSplit(area, pane, cut) {
					continue
				}
				tree.Split(area, pane, added, cut)
				_, length := tree.Areas(area)[added].along(axis)
				_, breadth := tree.Areas(area)[added].along(axis.across())
				_, whole := area.along(axis.across())
				require.True(t, (size.Cells == 0 || length == size.Cells) && (!cut.WholeEdge || breadth == whole), "seed %d, %+v", seed, cut)
			}
			require.NoError(t, soundTree(tree.root))
			require.True(t, tree.Fits(area))
			areas := tree.Areas(area)
			require.Equal(t, area, tree.Around(func(id uint64) Rect { return areas[id] }))
			require.Equal(t, saved, kept.Save())
		}
	}
}
