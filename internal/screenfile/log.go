package screenfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"os"
	"slices"

	"github.com/klauspost/compress/s2"

	"berth/internal/store"
	"berth/internal/vt"
)

const (
	// firstLogVersion is the first in which a screen's file is a log. Before, it held what vt's Save gives.
	firstLogVersion = 2
	// A log is started again after so many bytes or pieces have been appended. The first bounds the
	// file, and the second the time to load it.
	maxAppendedBytes  = 256 << 10
	maxAppendedPieces = 500
	// maxLiveBytes keeps a forged file from taking all memory. The largest screen, with a colour for
	// each cell, is a quarter of it.
	maxLiveBytes = 256 << 20
)

// log describes a screen's file as it is on the disk.
//
// Nothing in the file is ever overwritten, not even a length in its header: Linux caches a file in
// runs of up to 2 MB, and would take the whole run for changed.
type log struct {
	// serials names the blobs that index places.
	serials  []uint64
	index    []place
	erasures uint64
	// live is the last piece's result, compressed, as it is kept for every terminal.
	live []byte
	// size is the file's, and started what that was before any of the appended pieces.
	size, started int64
	pieces        int
}

func startLog(path string, index []place, s *vt.Snapshot) (*log, error) {
	list, _ := binary.Append(nil, binary.LittleEndian, index) // it fails only for a type of no fixed size
	live := s.Live()
	data := binary.AppendUvarint([]byte(vt.SaveMagic), vt.SaveVersion)
	data = appendPiece(appendPiece(data, list), diff(nil, live))
	if err := store.WriteFile(path, data); err != nil {
		return nil, err
	}
	size := int64(len(data))
	return &log{serials: serialsOf(s), index: index, erasures: s.Erasures(), live: compress(live), size: size, started: size}, nil
}

func serialsOf(s *vt.Snapshot) (serials []uint64) {
	for _, blob := range s.Blobs() {
		serials = append(serials, blob.Serial)
	}
	return serials
}

// isAt is false if somebody has removed or replaced the file.
func (l *log) isAt(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == l.size
}

func (l *log) canTake(s *vt.Snapshot) bool {
	return l.pieces < maxAppendedPieces && l.size-l.started < maxAppendedBytes &&
		s.Erasures() == l.erasures && slices.Equal(serialsOf(s), l.serials)
}

func (l *log) places() map[uint64]place {
	places := make(map[uint64]place, len(l.index))
	for i, serial := range l.serials {
		places[serial] = l.index[i]
	}
	return places
}

func (l *log) append(path string, live []byte) error {
	before, _ := decompress(l.live)
	if bytes.Equal(before, live) {
		return nil
	}
	piece := appendPiece(nil, diff(before, live))
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	if _, err = file.Write(piece); err == nil {
		err = file.Sync()
	} else {
		_ = file.Truncate(l.size) // otherwise the next server reports a torn piece
	}
	l.live, l.size, l.pieces = compress(live), l.size+int64(len(piece)), l.pieces+1
	return errors.Join(err, file.Close())
}

// appendPiece appends the content compressed, after its length and before a checksum of both.
func appendPiece(dst, content []byte) []byte {
	start, packed := len(dst), compress(content)
	dst = append(binary.AppendUvarint(dst, uint64(len(packed))), packed...)
	return binary.BigEndian.AppendUint32(dst, crc32.ChecksumIEEE(dst[start:]))
}

func cutPiece(data []byte) (content, rest []byte, ok bool) {
	size, n := binary.Uvarint(data)
	if n <= 0 || size > uint64(len(data)) || n+int(size)+crc32.Size > len(data) {
		return nil, nil, false
	}
	end := n + int(size)
	if crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, nil, false
	}
	content, ok = decompress(data[n:end])
	return content, data[end+crc32.Size:], ok
}

// cutIndex reads a log's first piece.
func cutIndex(body []byte) (index []place, rest []byte, ok bool) {
	list, rest, ok := cutPiece(body)
	index = make([]place, len(list)/binary.Size(place{}))
	n, err := binary.Decode(list, binary.LittleEndian, index)
	return index, rest, ok && err == nil && n == len(list)
}

// replay applies the pieces up to the first that is damaged, and reports whether there is one.
func replay(pieces []byte) (live []byte, torn bool) {
	for len(pieces) > 0 {
		delta, rest, ok := cutPiece(pieces)
		if !ok {
			return live, true
		}
		next, ok := patch(live, delta)
		if !ok {
			return live, true
		}
		live, pieces = next, rest
	}
	return live, false
}

func compress(data []byte) []byte {
	//nolint:staticcheck // its successor, minlz, probes the processor at every start of the program
	return bytes.Clone(s2.Encode(nil, data))
}

func decompress(packed []byte) ([]byte, bool) {
	if n, err := s2.DecodedLen(packed); err != nil || n > maxLiveBytes {
		return nil, false
	}
	data, err := s2.Decode(nil, packed)
	return data, err == nil
}
