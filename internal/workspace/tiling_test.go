package workspace

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/layout"
	"berth/internal/store"
	"berth/internal/testenv"
	"berth/internal/vt"
	"berth/terminals"
)

// bare is a workspace whose panes have no shells, which the geometry never needs.
type bare struct {
	*Workspace
	next terminals.ID
	// sizes is what each terminal was last resized to.
	sizes map[*terminals.Terminal]vt.Size
}

func newBare(t testing.TB) *bare {
	b := &bare{Workspace: empty(newOptions(t)), sizes: map[*terminals.Terminal]vt.Size{}}
	b.resize = func(terminal *terminals.Terminal, size vt.Size) { b.sizes[terminal] = size }
	return b
}

func newOptions(t testing.TB) Options {
	return Options{SessionIDs: newCounter(t), TabIDs: newCounter(t)}
}

func newCounter(t testing.TB) *store.Counter {
	counter, err := store.OpenCounter(filepath.Join(t.TempDir(), "tab-ids.json"))
	require.NoError(t, err)
	t.Cleanup(func() { _ = counter.Close() })
	return counter
}

func barePane(id terminals.ID) *pane {
	return &pane{terminal: &terminals.Terminal{}, info: terminals.Info{ID: id}}
}

func (b *bare) open(place placement) terminals.ID {
	b.next++
	b.panes[b.next] = barePane(b.next)
	b.place(b.panes[b.next], place)
	b.changed()
	b.settle()
	return b.next
}

func (b *bare) size(id terminals.ID) vt.Size { return b.sizes[b.panes[id].terminal] }

func beside(id terminals.ID, axis layout.Axis) placement {
	return placement{Placement: Placement{Beside: id, Cut: &layout.Cut{Axis: axis}}}
}

// split opens a pane as a person does.
func (b *bare) split(c *Client, axis layout.Axis) { _ = b.Focus(c, b.open(beside(focusOf(c), axis))) }

func (b *bare) toward(c *Client, d layout.Direction) {
	id, _ := b.PaneToward(focusOf(c), d)
	_ = b.Focus(c, id)
}

func look(c *Client) View { return c.View(3) }

func focusOf(c *Client) terminals.ID { return look(c).Focus.Info.ID }

func areas(c *Client) map[terminals.ID]layout.Rect {
	found := map[terminals.ID]layout.Rect{}
	for _, p := range look(c).Panes {
		found[p.Info.ID] = p.Area
	}
	return found
}

func TestPanesAlwaysTileTheScreen(t *testing.T) {
	t.Parallel()
	mostPanes := 0
	for seed := range uint64(testenv.Scale(40, 2000)) {
		random := rand.New(rand.NewPCG(seed, 0))
		size := func() vt.Size {
			if random.IntN(5) == 0 {
				return vt.Size{Cols: 1 + random.IntN(8), Rows: 1 + random.IntN(5)}
			}
			return vt.Size{Cols: 1 + random.IntN(120), Rows: 1 + random.IntN(40)}
		}
		w := newBare(t)
		clients := []*Client{w.Attach(size(), 0), w.Attach(size(), 0)}
		for step := range 200 {
			c := clients[random.IntN(len(clients))]
			view, direction, sign := look(c), layout.Direction(random.IntN(4)), 2*random.IntN(2)-1
			// Any pane may be the target, shown or not.
			var id terminals.ID
			if ids := slices.Sorted(maps.Keys(w.panes)); ids != nil {
				id = ids[random.IntN(len(ids))]
			}
			switch op := random.IntN(23); {
			case op < 7 || view.Count == 0:
				w.split(c, layout.Axis(op%2))
			case op < 10:
				w.remove(w.panes[id])
			case op < 12:
				_ = w.MoveBorder(id, direction, random.IntN(30))
			case op == 12 && len(view.Borders) > 0:
				w.DragBorder(focusOf(c), view.Borders[random.IntN(len(view.Borders))], random.IntN(140)-10, random.IntN(60)-10)
			case op == 13:
				_ = w.Zoom(id)
			case op == 14:
				c.Resize(size())
			case op == 15:
				w.toward(c, direction)
			case op == 16:
				_ = w.Swap(id, sign)
			case op == 17:
				_ = w.Even(id)
			case op == 18 && direction == layout.Left:
				_ = w.BreakOut(id)
			case op == 20 && direction == layout.Left:
				_ = w.PutTabInNewSession(id, fmt.Sprint(random.IntN(4)), "/")
			case op == 20:
				_ = w.PutTab(id, focusOf(c), random.IntN(4)-1)
			case op == 21:
				next, _ := w.SessionBeside(focusOf(c), c, sign)
				_ = w.Focus(c, next)
			default:
				next, _ := w.TabBeside(focusOf(c), sign)
				_ = w.Focus(c, next)
			}
			for _, c := range clients {
				require.NoError(t, tiles(look(c), c.area), "seed %d, step %d", seed, step)
				mostPanes = max(mostPanes, len(look(c).Panes))
			}
			require.NoError(t, sized(w), "seed %d, step %d", seed, step)
			require.NoError(t, sound(w.Workspace), "seed %d, step %d", seed, step)
		}
	}
	assert.Greater(t, mostPanes, 10, "the walk reaches crowded tabs")
}

// tiles checks that each cell belongs to exactly one pane or border.
func tiles(view View, screen layout.Rect) error {
	if view.Count == 0 {
		return nil
	}
	var parts []layout.Rect
	for _, p := range view.Panes {
		parts = append(parts, p.Area)
	}
	if !slices.Contains(parts, view.Focus.Area) {
		return fmt.Errorf("the focus %v is not shown", view.Focus.Area)
	}
	for _, border := range view.Borders {
		parts = append(parts, border.Rect)
	}
	cells := 0
	for i, r := range parts {
		if r.W < 1 || r.H < 1 || !screen.Contains(r.X, r.Y) || !screen.Contains(r.X+r.W-1, r.Y+r.H-1) {
			return fmt.Errorf("%v is empty or not within %v", r, screen)
		}
		for _, o := range parts[:i] {
			if r.X < o.X+o.W && o.X < r.X+r.W && r.Y < o.Y+o.H && o.Y < r.Y+r.H {
				return fmt.Errorf("%v overlaps %v", r, o)
			}
		}
		cells += r.W * r.H
	}
	if cells != screen.W*screen.H {
		return fmt.Errorf("%v cover %d cells of %v", parts, cells, screen)
	}
	return nil
}

// sized checks that the terminals of every tab that has room for them, shown or not, have their panes' sizes.
func sized(w *bare) error {
	for t := range w.tabs() {
		for id, area := range w.areas(t) {
			if t.tree.Fits(t.area) && w.size(id) != sizeOf(area) {
				return fmt.Errorf("%s has %v in %v", id, w.size(id), area)
			}
		}
	}
	return nil
}

// sound checks the invariants that the comments on tab state.
func sound(w *Workspace) error {
	placed, ids := 0, map[TabID]bool{0: true}
	for t := range w.tabs() {
		for _, p := range w.panesOf(t) {
			if placed++; p == nil || p.tab != t {
				return fmt.Errorf("tab %s holds a pane that is gone or elsewhere", t.id)
			}
		}
		if t.session.tabs[t.index] != t || t.focus.tab != t || ids[t.id] {
			return fmt.Errorf("tab %s has the wrong index, focus or id", t.id)
		}
		ids[t.id] = true
	}
	for _, s := range w.sessions {
		if len(s.tabs) == 0 || w.sessionWithName(s.name) != s || s.ofProject && w.sessionOfProject(s.root) != s {
			return fmt.Errorf("session %s is empty, or has another's name or project", s.id)
		}
	}
	for _, c := range w.clients {
		if c.focus != nil && (w.panes[c.focus.info.ID] != c.focus || c.session().tabFor(c) != c.focus.tab) {
			return fmt.Errorf("client %d is on a pane that is gone, or remembers another tab", c.id)
		}
	}
	if placed != len(w.panes) {
		return fmt.Errorf("%d of %d panes are placed", placed, len(w.panes))
	}
	return nil
}

func TestBordersMoveOnlyTheirNeighbours(t *testing.T) {
	w := newBare(t)
	c := w.Attach(vt.Size{Cols: 80, Rows: 23}, 0)
	w.open(placement{})
	w.split(c, layout.Columns)
	assert.Equal(t, map[terminals.ID]layout.Rect{1: rect(0, 0, 40, 23), 2: rect(41, 0, 39, 23)}, areas(c))
	w.split(c, layout.Columns)
	assert.Equal(t, rect(0, 0, 40, 23), areas(c)[1])

	require.NoError(t, w.Even(1))
	assert.Equal(t, map[terminals.ID]layout.Rect{1: rect(0, 0, 26, 23), 2: rect(27, 0, 26, 23), 3: rect(54, 0, 26, 23)}, areas(c))
	require.NoError(t, w.MoveBorder(3, layout.Left, 4))
	assert.Equal(t, map[terminals.ID]layout.Rect{1: rect(0, 0, 26, 23), 2: rect(27, 0, 22, 23), 3: rect(50, 0, 30, 23)}, areas(c))
	w.DragBorder(1, look(c).Borders[0], 500, 0)
	assert.Equal(t, map[terminals.ID]layout.Rect{1: rect(0, 0, 46, 23), 2: rect(47, 0, 2, 23), 3: rect(50, 0, 30, 23)}, areas(c))

	before := areas(c)
	c.Resize(vt.Size{Cols: 3, Rows: 1})
	assert.Equal(t, 2, look(c).Hidden)
	c.Resize(vt.Size{Cols: 80, Rows: 23})
	assert.Equal(t, before, areas(c), "a small screen loses nothing")
}

func TestFocusByDirectionGoesBackTheWayItCame(t *testing.T) {
	w := newBare(t)
	c := w.Attach(vt.Size{Cols: 80, Rows: 23}, 0)
	w.open(placement{})
	w.split(c, layout.Columns)
	w.split(c, layout.Rows)
	var path []terminals.ID
	for _, d := range []layout.Direction{layout.Left, layout.Right, layout.Up, layout.Left, layout.Right, layout.Down} {
		w.toward(c, d)
		path = append(path, look(c).Focus.Info.ID)
	}
	assert.Equal(t, []terminals.ID{1, 3, 2, 1, 2, 3}, path)
}

func TestFocusByDirectionGoesRoundTheEdges(t *testing.T) {
	for _, size := range []vt.Size{{Cols: 80, Rows: 23}, {Cols: 3, Rows: 1}} {
		w := newBare(t)
		c := w.Attach(vt.Size{Cols: 80, Rows: 23}, 0)
		w.open(placement{})
		w.split(c, layout.Columns)
		w.split(c, layout.Columns)
		w.split(c, layout.Rows)
		c.Resize(size)
		var path []terminals.ID
		for _, d := range []layout.Direction{layout.Down, layout.Up, layout.Right, layout.Up, layout.Down, layout.Left, layout.Left} {
			w.toward(c, d)
			path = append(path, look(c).Focus.Info.ID)
		}
		assert.Equal(t, []terminals.ID{3, 4, 1, 1, 1, 4, 2}, path, "at %v", size)
	}
}

func rect(x, y, w, h int) layout.Rect { return layout.Rect{X: x, Y: y, W: w, H: h} }

func TestASizeThatWasAskedForHoldsUntilItIsShownOrRearranged(t *testing.T) {
	w, size := newBare(t), func(cols, rows int) vt.Size { return vt.Size{Cols: cols, Rows: rows} }
	first := w.open(placement{size: size(101, 30), asked: true})
	second := beside(first, layout.Columns)
	second.size, second.asked = size(70, 20), true
	w.open(second)
	third := beside(2, layout.Rows)
	third.asked = true
	w.open(third)
	sizes := func() []vt.Size { return []vt.Size{w.size(1), w.size(2), w.size(3)} }
	assert.Equal(t, []vt.Size{size(101, 30), size(70, 20), size(50, 14)}, sizes())

	require.NoError(t, w.MoveBorder(2, layout.Up, 5))
	assert.Equal(t, []vt.Size{size(101, 30), size(50, 10), size(50, 19)}, sizes())

	c := w.Attach(size(81, 30), 0)
	look(c)
	w.AskSize(first, size(10, 10))
	c.Detach()
	require.NoError(t, w.RenameTab(first, "any change"))
	assert.Equal(t, []vt.Size{size(40, 30), size(40, 10), size(40, 19)}, sizes())
}
