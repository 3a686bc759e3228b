package terminals

import (
	"bytes"
	"maps"
	"slices"

	"berth/internal/store"
)

// The pixels of pictures follow the JSON of a hand-over as they are, after a NUL and in the order
// of their terminals' ids. Encoding them would take several times their memory.

func (h handover) encode() ([]byte, error) {
	encoded, err := store.Encode(formatVersion, h)
	pieces := [][]byte{encoded, {0}}
	for _, id := range slices.Sorted(maps.Keys(h.Terminals)) {
		pieces = append(pieces, h.Terminals[id].pictures...)
	}
	if len(pieces) == 2 {
		return encoded, err
	}
	return bytes.Join(pieces, nil), err
}

func decodeHandover(paused []byte) (handover, error) {
	encoded, pictures, _ := bytes.Cut(paused, []byte{0})
	h, err := store.Decode[handover]("the hand-over", encoded, formatVersion)
	for _, id := range slices.Sorted(maps.Keys(h.Terminals)) {
		t := h.Terminals[id]
		n := max(0, min(t.PictureBytes, len(pictures)))
		t.pictures, pictures = [][]byte{pictures[:n]}, pictures[n:]
		h.Terminals[id] = t
	}
	return h, err
}
