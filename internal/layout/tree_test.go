package layout

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// soundTree checks the invariants that the comments on node state.
func soundTree(n *node) error {
	if n.children == nil {
		return nil
	}
	shares := 0.0
	for _, child := range n.children {
		if child.parent != n || child.children != nil && child.axis == n.axis {
			return fmt.Errorf("a child of %+v is adrift or on its axis", n.save())
		}
		if err := soundTree(child); err != nil {
			return err
		}
		shares += child.share
	}
	if len(n.children) < 2 || n.pane != 0 || !(math.Abs(shares-1) < 1e-9) {
		return fmt.Errorf("%+v is no proper split", n.save())
	}
	return nil
}

// once claims each of the panes 1 to 3 a single time.
func once() func(uint64) bool {
	claimed := map[uint64]bool{}
	return func(pane uint64) bool {
		defer func() { claimed[pane] = true }()
		return pane <= 3 && !claimed[pane]
	}
}

func TestAnySavedLayoutRestoresToASoundTree(t *testing.T) {
	for saved, want := range map[string]string{
		`{"columns":[{"share":0.25,"terminal":1},{"share":0.75,"terminal":2}]}`:                           `{"columns":[{"share":0.25,"terminal":1},{"share":0.75,"terminal":2}]}`,
		`{"columns":[{"share":0.5,"terminal":9},{"share":0.5,"terminal":2}]}`:                             `{"terminal":2}`,
		`{"rows":[{"share":-3,"terminal":1},{"terminal":1},{"share":1e300,"terminal":2}]}`:                `{"rows":[{"share":0.5,"terminal":1},{"share":0.5,"terminal":2}]}`,
		`{"rows":[{"terminal":1},{"columns":[{"terminal":9},{"rows":[{"terminal":2},{"terminal":3}]}]}]}`: `{"rows":[{"share":0.5,"terminal":1},{"share":0.25,"terminal":2},{"share":0.25,"terminal":3}]}`,
	} {
		var layout Saved
		require.NoError(t, json.Unmarshal([]byte(saved), &layout))
		root := layout.restore(once())
		require.NoError(t, soundTree(root))
		got, err := json.Marshal(root.save())
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got), saved)
	}
	assert.Nil(t, Saved{Rows: []Saved{{Terminal: 9}, {}}}.restore(once()))
}

func TestASplitGivesExactlyTheSizeAskedForAndMovesNoOtherPane(t *testing.T) {
	sized := 0
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		tree, area := New[uint64](1), Rect{W: 20 + random.IntN(200), H: 10 + random.IntN(60)}
		for added := uint64(2); added < 30; added++ {
			panes := tree.Panes()
			pane, before := panes[random.IntN(len(panes))], tree.Areas(area)
			size := []Length{{Cells: 1 + random.IntN(30)}, {Percent: 1 + random.IntN(99)}}[random.IntN(2)]
			cut := Cut{Axis: Axis(random.IntN(2)), Size: size, Before: random.IntN(2) == 0}
			if !tree.CanSplit(area, pane, cut) {
				continue
			}
			sized++
			tree.Split(area, pane, added, cut)
			after := tree.Areas(area)
			start, whole := before[pane].along(cut.Axis)
			cells := size.of(whole)
			at, rest := start+whole-cells, start
			if cut.Before {
				at, rest = start, start+cells+1
			}
			before[added], before[pane] = before[pane].slice(cut.Axis, at, cells), before[pane].slice(cut.Axis, rest, whole-cells-1)
			require.Equal(t, before, after, "seed %d, %+v", seed, cut)
			require.NoError(t, soundTree(tree.root))
			require.Equal(t, area, tree.Around(func(id uint64) Rect { return after[id] }))
			if random.IntN(4) == 0 {
				tree.Remove(pane)
				require.NoError(t, soundTree(tree.root))
			}
		}
	}
	assert.Greater(t, sized, 1000)
}
