package workspace

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/environ"
	"berth/internal/keeper"
	"berth/internal/layout"
	"berth/internal/testenv"
	"berth/internal/vt"
	"berth/terminals"
)

func TestASnapshotRestoresAroundTerminalsThatAreGoneOrNew(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	manager, err := terminals.NewManager(terminals.Options{
		Dir: dir, Socket: filepath.Join(dir, "socket"), Starter: keeper.Direct{},
		Envs:     environ.NewResolver(filepath.Join(dir, "pins.json"), nil),
		Settings: func() terminals.Settings { return terminals.Settings{} },
	})
	require.NoError(t, err)
	manager.Resume()
	defer manager.Shutdown(false)
	spawn := func(place terminals.Place) *terminals.Terminal {
		vars := []string{"HOME=" + dir, "SHELL=" + testenv.Need(t, "sh"), "PATH=" + os.Getenv("PATH")}
		terminal, err := manager.Spawn(terminals.Spec{Dir: dir, Vars: vars, Place: place})
		require.NoError(t, err)
		return terminal
	}
	size := vt.Size{Cols: 80, Rows: 23}

	options := newOptions(t)
	old := New(manager, options)
	c := old.Attach(size, 0)
	doomed, left := spawn(terminals.Place{}), spawn(terminals.Place{})
	right := spawn(terminals.Place{Beside: left.ID(), Split: terminals.SplitRight})
	require.NoError(t, old.Focus(c, right.ID()))
	look(c)
	require.NoError(t, old.MoveBorder(right.ID(), layout.Left, 10))
	require.NoError(t, old.RenameTab(left.ID(), "na\xffme"))
	before := areas(c)
	require.NoError(t, old.Zoom(right.ID()))
	saved, err := json.Marshal(old.Snapshot())
	require.NoError(t, err)
	old.Close()

	doomed.Close()
	added := spawn(terminals.Place{})
	var snapshot Snapshot
	require.NoError(t, json.Unmarshal(saved, &snapshot))
	w := New(manager, options)
	defer w.Close()
	w.Restore(snapshot)

	c = w.Attach(size, 0)
	view := look(c)
	assert.Equal(t, right, view.Focus.Terminal)
	assert.Equal(t, 1, view.Hidden)
	require.Len(t, view.Tabs, 2)
	assert.Equal(t, "na\xffme", view.Tabs[0].Title)
	require.NoError(t, w.Zoom(right.ID()))
	assert.Equal(t, before, areas(c))
	tabs := w.Tree()[0].Tabs
	assert.Equal(t, added.ID(), tabs[1].Focus)
	assert.Equal(t, []TabID{2, 3}, []TabID{tabs[0].ID, tabs[1].ID}, "the id of the tab that went is not used again")
	assert.Equal(t, []string{dir}, w.Recent())
}
