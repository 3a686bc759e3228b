package store

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type sample struct {
	Name Text
	Args []Text
}

func TestDocumentIsPrivateAndKeepsAnyBytes(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a", "b", "doc.json")
	want := sample{Name: "é \x00<&>", Args: Texts([]string{"", "\xff", "\ufffd"})}
	require.NoError(t, Save(path, 1, want))
	got, err := Load[sample](path, 2)
	require.NoError(t, err)
	assert.Equal(t, want, got)

	for name, mode := range map[string]fs.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(name)
		require.NoError(t, err)
		assert.Equal(t, mode, info.Mode().Perm(), name)
	}
}

func TestDocumentCutShortIsSetAside(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doc.json")
	require.NoError(t, SaveFast(path, 1, sample{Name: "x"}))
	whole, err := os.ReadFile(path)
	require.NoError(t, err)
	for n := range len(whole) - 1 {
		require.NoError(t, os.WriteFile(path, whole[:n], 0o600))
		_, err := Load[sample](path, 1)
		require.ErrorIs(t, err, ErrDamaged, "%q", whole[:n])
		kept, err := os.ReadFile(path + ".damaged")
		require.NoError(t, err)
		assert.Equal(t, whole[:n], kept)
		_, err = Load[sample](path, 1)
		require.ErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestNewerDocumentIsNeitherReadNorReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "doc.json")
	const future = `{"version":7,"anything": else`
	require.NoError(t, os.WriteFile(path, []byte(future), 0o600))
	_, err := Load[sample](path, 1)
	require.ErrorIs(t, err, ErrNewer)
	require.ErrorIs(t, Save(path, 1, sample{}), ErrNewer)
	_, err = OpenCounter(path)
	require.ErrorIs(t, err, ErrNewer)
	got, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Equal(t, future, string(got))
}

func TestFailedWriteNamesTheFileAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "taken")
	require.NoError(t, os.MkdirAll(filepath.Join(path, "inside"), 0o700))
	require.ErrorContains(t, WriteFile(path, []byte("x")), "write "+path)
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestSweepRemovesOnlyHalfWrittenFiles(t *testing.T) {
	dir := t.TempDir()
	whole, half := filepath.Join(dir, "a", "whole"), filepath.Join(dir, "a", tempPrefix+"1")
	require.NoError(t, WriteFileFast(whole, nil))
	require.NoError(t, WriteFileFast(half, nil))
	Sweep(dir, time.Now().Add(-time.Hour))
	assert.FileExists(t, half, "it may still be being written")
	Sweep(dir, time.Now().Add(time.Hour))
	assert.FileExists(t, whole)
	assert.NoFileExists(t, half)
}

func TestCounterOutlivesItsProcess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state", "ids")
	first, err := OpenCounter(path)
	require.NoError(t, err)
	defer first.Close()
	assert.NoFileExists(t, path)
	assert.EqualValues(t, 1, first.Next())
	first.Skip(99)
	first.Skip(5)
	assert.EqualValues(t, 100, first.Next())
	require.NoError(t, first.Flush())

	second, err := OpenCounter(path)
	require.NoError(t, err)
	require.NoError(t, second.Damage())
	assert.EqualValues(t, 101, second.Next())

	require.NoError(t, os.Truncate(path, 9))
	third, err := OpenCounter(path)
	require.NoError(t, err)
	require.ErrorIs(t, third.Damage(), ErrDamaged)
}

func FuzzDocument(f *testing.F) {
	f.Add([]byte(`{"version":1,"data":{"Name":"a","Args":[{"base64":"/w=="}]}}`))
	f.Add([]byte(`{"version":2,"data":[]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		encoded, err := json.Marshal(Text(data))
		require.NoError(t, err)
		var text Text
		require.NoError(t, json.Unmarshal(encoded, &text))
		require.Equal(t, Text(data), text)

		first, err := Decode[sample]("first", data, 1)
		if err != nil {
			return
		}
		again, err := json.Marshal(document[sample]{1, first})
		require.NoError(t, err)
		second, err := Decode[sample]("second", again, 1)
		require.NoError(t, err)
		require.Equal(t, first, second)
	})
}
