package vt

import (
	"encoding/binary"
	"hash/crc32"
	"sync/atomic"
)

// SaveMagic and then SaveVersion, a varint, begin a saved screen. docs/state.md gives the format.
const (
	SaveMagic   = "berth screen\n"
	SaveVersion = 2
)

// Snapshot is an emulator's whole state at one moment. It may be read while the emulator is in use.
//
// It has two parts: the blobs, which are large and never change, and the live part, which is all
// the rest. So a store can write each blob once.
type Snapshot struct {
	// state is the live part without the tail.
	state    []byte
	tail     block
	sealed   []block
	images   []savedImage
	erasures uint64
}

// Blob is a part of a Snapshot that never changes.
type Blob struct {
	// Serial is the same in every Snapshot that has this blob, and no other blob in this process has it.
	Serial uint64
	// Append appends the blob's encoding.
	Append func(dst []byte) []byte
}

var lastSerial atomic.Uint64

// blobKind is the first byte of a blob.
type blobKind uint8

const (
	historyBlob blobKind = iota
	pictureBlob
)

func (e *native) Snapshot() *Snapshot {
	c := &codec{version: SaveVersion}
	c.size(&e.size)
	pictures, images := e.snapshotPictures()
	e.fields(c, &pictures)
	for _, s := range e.screens {
		c.out = appendBlock(c.out, blockOf(s.rows))
	}
	blocks, _ := e.history.snapshot()
	return &Snapshot{
		state: appendSized(c.out, e.parser.unfinished()),
		tail:  e.history.tail, sealed: blocks[:len(e.history.full)], images: images, erasures: e.erasures,
	}
}

// Erasures counts the times that text was removed on purpose, as when the history was cleared or
// the alternate screen left. When it changes, a store should keep nothing of earlier snapshots.
func (s *Snapshot) Erasures() uint64 { return s.erasures }

// Live encodes all but the blobs. The history's newest rows come first, each in one piece, so that
// from one snapshot to the next most of it is a common prefix.
func (s *Snapshot) Live() []byte {
	out := make([]byte, 0, s.tail.size+len(s.state)+2*binary.MaxVarintLen32)
	for _, rec := range s.tail.records() {
		out = binary.AppendUvarint(out, rec.shape()+1)
		out = appendSized(appendSized(out, rec.text), rec.ops)
	}
	return append(binary.AppendUvarint(append(out, 0), uint64(s.tail.cols)), s.state...)
}

// Blobs returns the full blocks of the history and then the pictures, oldest first. Their Append is for one goroutine.
func (s *Snapshot) Blobs() []Blob {
	blobs := make([]Blob, 0, len(s.sealed)+len(s.images))
	var scratch []byte
	for i := range s.sealed {
		blobs = append(blobs, Blob{Serial: s.sealed[i].serial, Append: func(dst []byte) []byte {
			b := s.sealed[i]
			scratch = b.pack(scratch)
			return appendBlock(append(dst, byte(historyBlob)), b)
		}})
	}
	for _, img := range s.images {
		blobs = append(blobs, Blob{Serial: img.serial, Append: func(dst []byte) []byte {
			return append(append(dst, img.header()...), img.encoded...)
		}})
	}
	return blobs
}

// EncodeApart encodes all but the pictures for Restore, and gives those in pieces that are not
// copies. Restore takes the pieces once they are joined.
func (s *Snapshot) EncodeApart() (saved []byte, pictures [][]byte) {
	for _, img := range s.images {
		pictures = append(pictures, img.header(), img.encoded)
	}
	saved = append(binary.AppendUvarint([]byte(SaveMagic), SaveVersion), s.Live()...)
	saved = binary.AppendUvarint(saved, uint64(len(s.sealed)))
	for _, blob := range s.Blobs()[:len(s.sealed)] {
		saved = blob.Append(saved)
	}
	return binary.BigEndian.AppendUint32(saved, crc32.ChecksumIEEE(saved)), pictures
}

func appendBlock(dst []byte, b block) []byte {
	for _, n := range [...]int{b.rows, b.cols, b.size} {
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	return appendSized(appendSized(dst, b.text), b.meta)
}
