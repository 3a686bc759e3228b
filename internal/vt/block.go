package vt

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"
)

// blockBytes is the size at which a block is full: enough to compress well, and little enough to
// unpack for a single row.
const blockBytes = 64 << 10

// block is a run of records. Their text lies in one piece, with a newline after each row that is
// not wrapped, so that a search reads it as it is. A block only grows at its end, so a copy of the
// struct is a snapshot.
type block struct {
	// meta holds for each record the length of its text, its width times two plus one if it is
	// wrapped, the length of its ops, and the ops.
	text, meta []byte
	// packed is set if text and meta are compressed.
	packed bool
	// shared is set once a snapshot refers to the buffers, which then cannot be used again.
	shared bool
	// rows counts the records, lines those that are not wrapped, and size the bytes unpacked.
	rows, lines, size int
	// cols is the width at which the rows were wrapped, or 0 if that is not one width.
	cols int
	// serial is given when the block is sealed. See Blob.
	serial uint64
}

// add appends a row. It uses and returns scratch space.
func (b *block) add(r *row, scratch []byte) []byte {
	text, ops, width := encodeRow(b.text, scratch[:0], r)
	n := len(text) - len(b.text)
	b.text = text
	b.endRecord(n, ops, width, r.wrapped, r.cols)
	return ops
}

func (b *block) addRecord(rec record, cols int) {
	b.text = append(b.text, rec.text...)
	b.endRecord(len(rec.text), rec.ops, rec.width, rec.wrapped, cols)
}

func (b *block) endRecord(textBytes int, ops []byte, width int, wrapped bool, cols int) {
	shape := record{width: width, wrapped: wrapped}.shape()
	if !wrapped {
		b.text = append(b.text, '\n')
		b.lines++
	}
	b.meta = appendSized(binary.AppendUvarint(binary.AppendUvarint(b.meta, uint64(textBytes)), shape), ops)
	if b.rows > 0 && b.cols != cols {
		cols = 0
	}
	b.rows, b.cols, b.size = b.rows+1, cols, len(b.text)+len(b.meta)
}

// blockOf encodes rows.
func blockOf(rows []*row) block {
	var b block
	var scratch []byte
	for _, r := range rows {
		scratch = b.add(r, scratch)
	}
	return b
}

// pack compresses the block into new buffers, using and returning scratch space.
func (b *block) pack(scratch []byte) []byte {
	if b.packed {
		return scratch
	}
	for _, part := range []*[]byte{&b.text, &b.meta} {
		//nolint:staticcheck // its successor, minlz, probes the processor at every start of the program
		scratch = s2.Encode(scratch[:cap(scratch)], *part)
		*part = append([]byte(nil), scratch...)
	}
	b.packed, b.shared = true, false
	return scratch
}

// unpacked returns one of the block's two parts. It may use buf.
func (b *block) unpacked(part, buf []byte) []byte {
	if !b.packed {
		return part
	}
	if n, err := s2.DecodedLen(part); err != nil || n > b.size {
		return nil
	}
	out, _ := s2.Decode(buf[:cap(buf)], part) // damage leaves it empty, which page reports
	return out
}

// page is a block opened for reading.
type page struct {
	text    []byte
	records []record
	// starts holds the offset of each record in text, and then the length of text.
	starts []int
}

// open splits the block into its records, and reports whether they are all there.
func (b *block) open() (_ *page, intact bool) {
	p := &page{text: b.unpacked(b.text, nil), records: make([]record, b.rows), starts: make([]int, b.rows+1)}
	text, meta := reader{rest: p.text}, reader{rest: b.unpacked(b.meta, nil)}
	intact = true
	for i := range p.records {
		rec := &p.records[i]
		rec.text = text.take(meta.number())
		rec.setShape(meta.number())
		rec.ops = meta.sized()
		if !rec.wrapped && text.byte() != '\n' {
			intact = false
		}
		p.starts[i+1] = len(p.text) - len(text.rest)
	}
	return p, intact && !text.bad && !meta.bad && len(text.rest)+len(meta.rest) == 0
}

// records returns the records of a block that is known to be intact.
func (b *block) records() []record {
	p, _ := b.open()
	return p.records
}
