package workspace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/layout"
	"berth/internal/testenv"
	"berth/internal/vt"
	"berth/terminals"
)

func TestFloatsAndMovesKeepTheWorkspaceSound(t *testing.T) {
	t.Parallel()
	for seed := range uint64(testenv.Scale(60, 2000)) {
		random := rand.New(rand.NewPCG(seed, 1))
		size := func() vt.Size { return vt.Size{Cols: 1 + random.IntN(120), Rows: 1 + random.IntN(40)} }
		w := newBare(t)
		w.options.PaneTitles = func() bool { return seed%2 == 0 }
		clients := []*Client{w.Attach(size(), 0), w.Attach(size(), 0)}
		for step := range 200 {
			if len(w.panes) < 2 {
				w.open(placement{})
				continue
			}
			ids, c := slices.Sorted(maps.Keys(w.panes)), clients[random.IntN(2)]
			id, other, name := ids[random.IntN(len(ids))], ids[random.IntN(len(ids))], []string{"", "a"}[random.IntN(2)]
			cut := layout.Cut{Axis: layout.Axis(random.IntN(2)), WholeEdge: random.IntN(3) == 0}
			operations := []func(){
				func() { w.open(placement{}) },
				func() { w.open(beside(id, cut.Axis)) },
				func() { w.split(c, cut.Axis) },
				func() { w.open(placement{Placement: Placement{Beside: id, Layer: Popup}}) },
				func() { w.remove(w.panes[id]) },
				func() { w.remove(w.panes[focusOf(c)]) },
				func() { _, _ = w.ToggleFloat(c, id, name) },
				func() { _, _ = w.ToggleFloat(c, focusOf(c), name) },
				func() { _ = w.FloatPane(id, name, layout.Box{}) },
				func() { _ = w.TilePane(id) },
				func() { _ = w.JoinPane(id, other, cut) },
				func() { _ = w.BreakOut(id) },
				func() { _ = w.Zoom(id) },
				func() { _ = w.Rotate(id, 1) },
				func() { _ = w.Swap(id, 1) },
				func() { _, _ = w.StepLayout(id, 1, layout.Length{}) },
				func() { _ = w.MoveBorder(id, layout.Direction(random.IntN(4)), random.IntN(50)) },
				func() { _ = w.ResizePane(id, cut.Axis, layout.Length{Cells: random.IntN(50)}) },
				func() { _ = w.RenamePane(id, name) },
				func() { _ = w.PutTab(id, other, 0) },
				func() { _ = w.SwapTabs(id, other) },
				func() { _ = w.SwapPanes(id, other) },
				func() { _ = w.Select(id, Level(random.IntN(3))) },
				func() { _ = w.PutTabInNewSession(id, "s"+name, "") },
				func() { _ = w.Focus(c, id) },
				func() { w.toward(c, layout.Left) },
				func() { c.Resize(size()) },
			}
			op := random.IntN(len(operations))
			operations[op]()
			for _, c := range clients {
				view := look(c)
				require.True(t, view.Count == 0 || view.Focus.Terminal != nil, "seed %d, step %d: the focus is not shown", seed, step)
			}
			require.NoError(t, sound(w.Workspace), "seed %d, step %d, operation %d", seed, step, op)
			require.NoError(t, soundFloats(w.Workspace), "seed %d, step %d, operation %d", seed, step, op)
		}
		var recovered []*pane
		for _, id := range slices.Sorted(maps.Keys(w.panes)) {
			recovered = append(recovered, barePane(id))
		}
		again := newBare(t)
		again.restore(w.Snapshot(), recovered, nil)
		for i, saved := range w.Snapshot().Tabs {
			require.Equal(t, saved.Panes, again.Snapshot().Tabs[i].Panes, "seed %d", seed)
		}
	}
}

func soundFloats(w *Workspace) error {
	for t := range w.tabs() {
		if t.tiled.tab != t || t.tiled.layer != Tiled || t.focus.layer == HiddenFloat || t.focus.orTiled() != t.tiled {
			return fmt.Errorf("tab %s has a hidden focus, or the wrong tiled one", t.id)
		}
		for _, p := range w.panesOf(t) {
			if (p.layer == Tiled) != slices.Contains(t.tree.Panes(), p.info.ID) {
				return fmt.Errorf("%s is in the wrong layer", p.info.ID)
			}
			if (p.layer == Floating || p.layer == HiddenFloat) && t.session.floatNamed(p.name()) != p {
				return fmt.Errorf("%s shares its name with another float", p.info.ID)
			}
		}
	}
	if last := w.panes[w.last]; last != nil && last.layer == HiddenFloat {
		return fmt.Errorf("the next client would start in %s, which is hidden", w.last)
	}
	return nil
}

func TestTabsThatSwapSessionsLeaveHiddenFloatsAndKeepNamesApart(t *testing.T) {
	t.Parallel()
	w := newBare(t)
	withFloat := func(name string) (tab, float terminals.ID) {
		tab = w.open(placement{})
		float = w.open(beside(tab, layout.Columns))
		require.NoError(t, w.FloatPane(float, name, layout.Box{}))
		return tab, float
	}
	first, hidden := withFloat("notes")
	_, err := w.ToggleFloat(nil, first, "notes")
	require.NoError(t, err)
	second, _ := withFloat("logs")
	require.NoError(t, w.PutTabInNewSession(second, "other", ""))
	withFloat("logs")
	home := w.panes[first].tab.session

	require.NoError(t, w.SwapTabs(first, second))
	require.NoError(t, soundFloats(w.Workspace))
	require.Same(t, home, w.panes[hidden].tab.session)
}

func TestAFloatHiddenBeforeItsMakerGoesThereStaysHidden(t *testing.T) {
	t.Parallel()
	w := newBare(t)
	tab := w.open(placement{})
	float := w.open(beside(tab, layout.Columns))
	require.NoError(t, w.FloatPane(float, "notes", layout.Box{}))
	_, err := w.ToggleFloat(nil, tab, "notes")
	require.NoError(t, err)

	require.NoError(t, w.FocusNew(nil, float))
	require.Equal(t, HiddenFloat, w.panes[float].layer)
	require.NoError(t, w.Focus(nil, float))
	require.Equal(t, Floating, w.panes[float].layer)
}
