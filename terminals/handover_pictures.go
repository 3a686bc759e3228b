package terminals

import (
	"bytes"
	"maps"
	"slices"
)

// The pixels of pictures follow the JSON of a hand-over as they are, after a NUL and in the order
// of their terminals' ids. Encoding them would take several times their memory.

// withPictures returns the encoded hand-over followed by its terminals' pictures, if they have any.
func (h handover) withPictures(encoded []byte) []byte {
	pieces := [][]byte{encoded, {0}}
	for _, id := range slices.Sorted(maps.Keys(h.Terminals)) {
		pieces = append(pieces, h.Terminals[id].pictures...)
	}
	if len(pieces) == 2 {
		return encoded
	}
	return bytes.Join(pieces, nil)
}

// cutPictures undoes withPictures.
func cutPictures(paused []byte) (encoded, pictures []byte) {
	encoded, pictures, _ = bytes.Cut(paused, []byte{0})
	return encoded, pictures
}

// sharePictures gives each terminal of a decoded hand-over its pictures.
func (h handover) sharePictures(pictures []byte) {
	for _, id := range slices.Sorted(maps.Keys(h.Terminals)) {
		t := h.Terminals[id]
		n := max(0, min(t.PictureBytes, len(pictures)))
		t.pictures, pictures = [][]byte{pictures[:n]}, pictures[n:]
		h.Terminals[id] = t
	}
}
