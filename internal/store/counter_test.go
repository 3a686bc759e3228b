package store

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCounterGoesOnInItsFallback(t *testing.T) {
	dir := t.TempDir()
	path, fallback := filepath.Join(dir, "ids.json"), filepath.Join(dir, "elsewhere", "ids.json")
	next := func() uint64 {
		c, err := OpenCounter(path, fallback)
		require.NoError(t, err)
		defer func() { require.NoError(t, c.Close()) }()
		return c.Next()
	}
	assert.EqualValues(t, 1, next())
	assert.NoFileExists(t, fallback)

	// Nobody can write through this, not even root.
	require.NoError(t, os.Rename(path, path+".kept"))
	require.NoError(t, os.Symlink(filepath.Join(dir, "missing", "ids.json"), path))
	require.NoError(t, os.MkdirAll(filepath.Dir(fallback), 0o700))
	require.NoError(t, Save(fallback, counterVersion, 1))
	assert.EqualValues(t, 2, next())
	assert.EqualValues(t, 3, next())

	require.NoError(t, os.Rename(path+".kept", path))
	assert.EqualValues(t, 4, next())
	require.NoError(t, os.Remove(fallback))
	assert.EqualValues(t, 5, next())
}
