package picture

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAJPEGHasALimitedNumberOfScans(t *testing.T) {
	segment := func(marker byte, data ...byte) []byte {
		return append(binary.BigEndian.AppendUint16([]byte{0xff, marker}, uint16(len(data)+2)), data...)
	}
	// It is progressive, grey and 8 by 8. Its one code, 0, ends a block.
	head := slices.Concat([]byte{0xff, 0xd8}, segment(0xdb, make([]byte, 65)...), segment(0xc2, 8, 0, 8, 0, 8, 1, 1, 0x11, 0),
		segment(0xc4, append([]byte{0x10, 1}, make([]byte, 16)...)...))
	scan, end := append(segment(0xda, 1, 1, 0, 1, 63, 0), 0, 0, 0, 0), []byte{0xff, 0xd9}
	most := bytes.Repeat(scan, maxScans)

	_, err := Decode(slices.Concat(head, segment(0xfe, scan...), most, end, scan))
	require.NoError(t, err, "a comment and what follows the end hold no scans")
	_, err = Measure(slices.Concat(head, most, []byte{0xff, 0, 0xff, 0xd3, 0xff}, scan, end))
	require.ErrorIs(t, err, ErrTooLarge)
}

func TestATIFFCannotHaveItsDataReadOverAndOver(t *testing.T) {
	// Each row is one grey pixel and a strip of its own, and all strips are the same bytes of PackBits.
	const stripBytes = 1 << 20
	file := func(rows uint32) []byte {
		const tagBytes, long = 12, 4
		offsets := uint32(8 + 2 + 8*tagBytes + 4)
		counts, strip := offsets+4*rows, offsets+8*rows
		out := []byte("II*\x00\x08\x00\x00\x00\x08\x00")
		put := func(words ...uint32) {
			for _, word := range words {
				out = binary.LittleEndian.AppendUint32(out, word)
			}
		}
		for _, tag := range [][3]uint32{
			{256, 1, 1}, {257, 1, rows}, {258, 1, 8}, {259, 1, 32773}, {262, 1, 1}, {273, rows, offsets}, {278, 1, 1}, {279, rows, counts},
		} {
			put(long<<16|tag[0], tag[1], tag[2])
		}
		put(0)
		put(slices.Repeat([]uint32{strip}, int(rows))...)
		put(slices.Repeat([]uint32{stripBytes}, int(rows))...)
		const nothing = 0x80
		return slices.Concat(out, bytes.Repeat([]byte{nothing}, stripBytes-2), []byte{0, 7})
	}
	_, err := Decode(file(2))
	require.NoError(t, err)
	_, err = Decode(file(maxReadBytes/stripBytes + 1))
	require.ErrorIs(t, err, ErrTooLarge)
}
