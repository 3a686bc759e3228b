package vt

import (
	"encoding/binary"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzParser writes the same output whole and in pieces, resizes half way, and saves at the end.
// Run it with -fuzzminimizetime 20x, or nearly all the time goes into shortening new inputs.
func FuzzParser(f *testing.F) {
	for seed := range uint64(20) {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		f.Add(g.anything(60), g.Uint32())
	}
	f.Fuzz(func(t *testing.T, data []byte, shape uint32) {
		take := func(n uint32) int {
			v := shape % n
			shape /= n
			return int(v)
		}
		o := Options{Size: Size{Cols: take(24), Rows: take(9)}, Scrollback: take(30)}
		second, step := Size{Cols: take(24), Rows: take(9)}, 1+take(7)
		whole, split := termWith(o), termWith(o)
		for _, half := range [][]byte{data[:len(data)/2], data[len(data)/2:]} {
			whole.Write(half)
			for piece := range slices.Chunk(half, step) {
				split.Write(piece)
			}
			require.NoError(t, checkIntegrity(whole.Emulator))
			whole.Resize(second)
			split.Resize(second)
			require.NoError(t, checkIntegrity(whole.Emulator))
		}
		split.reload(t)
		require.Equal(t, whole.observe(), split.observe())
	})
}

func withChecksum(body []byte) []byte {
	return binary.BigEndian.AppendUint32(slices.Clone(body), crc32.ChecksumIEEE(body))
}

// FuzzRestore gives damaged screens a good checksum, so that the checks behind it are reached.
func FuzzRestore(f *testing.F) {
	for seed := range uint64(20) {
		g := generator{rand.New(rand.NewPCG(seed, 2))}
		e := New(Options{Size: g.size(), Scrollback: 50})
		e.Write(g.anything(100))
		saved := savedForm(e.Snapshot())
		f.Add(saved[:len(saved)-crc32.Size])
	}
	pattern, err := NewPattern(".", SearchOptions{Regexp: true})
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, body []byte) {
		e, err := Restore(Options{Scrollback: 20}, withChecksum(body))
		if err != nil {
			require.Contains(t, []error{ErrDamaged, ErrNewer}, err)
			return
		}
		for _, size := range []Size{{Cols: 7, Rows: 9}, {Cols: 30, Rows: 2}} {
			require.NoError(t, checkIntegrity(e))
			text := e.Freeze(true)
			text.Capture(CaptureOptions{ANSI: true})
			text.Matches(pattern, 0, text.Len())
			e.Write([]byte("a終\u0301\x1b[2b\r\n\x1b8\x1b[?1049l"))
			e.Resize(size)
		}
		_, err = Restore(Options{}, savedForm(e.Snapshot()))
		require.NoError(t, err)
	})
}
