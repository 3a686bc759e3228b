package screenfile

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

func FuzzDelta(f *testing.F) {
	f.Add([]byte("one line of a screen\nand another line of it\n"), []byte("and another line of it\nand a third line of it\n"))
	f.Fuzz(func(t *testing.T, before, after []byte) {
		patched, ok := patch(before, diff(before, after))
		require.True(t, ok)
		require.Equal(t, string(after), string(patched))
	})
}

// FuzzLoad gives damaged pieces a good checksum, so that the checks behind it are reached.
func FuzzLoad(f *testing.F) {
	o := vt.Options{Size: vt.Size{Cols: 10, Rows: 3}, Scrollback: 20}
	screen := vt.New(o)
	screen.Write([]byte("\x1b[31mred\r\n終端 wrapped text\r\n\r\n\x1b]7501;state=done:msg=aGk\a"))
	first := screen.Snapshot().Live()
	screen.Write([]byte("more\r\n\x1b[?1049halt"))
	for _, places := range []int{0, 2} {
		f.Add(make([]byte, places*binary.Size(place{})), diff(nil, first), diff(first, screen.Snapshot().Live()), []byte{})
	}
	path := filepath.Join(f.TempDir(), "t1.screen")
	f.Fuzz(func(t *testing.T, index, first, second, end []byte) {
		data := binary.AppendUvarint([]byte(vt.SaveMagic), vt.SaveVersion)
		data = append(appendPiece(appendPiece(appendPiece(data, index), first), second), end...)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		loaded, err := Load(path, o)
		if loaded == nil {
			require.ErrorIs(t, err, vt.ErrDamaged)
			return
		}
		loaded.Resize(vt.Size{Cols: 7, Rows: 9})
		state(loaded)
		saved, _ := loaded.Snapshot().EncodeApart()
		_, err = vt.Restore(o, saved)
		require.NoError(t, err)
	})
}
