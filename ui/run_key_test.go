package ui

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/environ"
	"berth/internal/vt"
	"berth/keymap"
	"berth/terminals"
)

// What is split from the terminal that the key opens must keep that environment too.
func TestARunKeyKeepsAnEnvironmentThatWasChosen(t *testing.T) {
	t.Parallel()
	r := newRig(t, 0, vt.Size{Cols: 80, Rows: 24})
	spec := r.caller(nil).Spec(environ.Env{}, r.opts.Dir)
	spec.EnvChosen = true
	pane, err := r.opts.Manager.Spawn(spec)
	require.NoError(t, err)
	r.press("ctrl+b", "1")
	require.Equal(t, pane.ID(), r.view.Focus.Info.ID)

	r.invoke(keymap.Binding{Command: "true"})
	runs := r.opts.Manager.Runs()
	require.Len(t, runs, 1)
	owner, err := r.opts.Manager.Get(terminals.ID(runs[0].Terminal))
	require.NoError(t, err)
	assert.NotEqual(t, pane.ID(), owner.ID())
	assert.True(t, owner.Spec().EnvChosen)
}
