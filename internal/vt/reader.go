package vt

import "encoding/binary"

// appendSized appends data after its length, for reader.sized.
func appendSized[T string | []byte](dst []byte, data T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(data))), data...)
}

// reader takes values off the front of stored bytes. Past their end it gives zeros and is bad.
type reader struct {
	rest []byte
	bad  bool
}

func (in *reader) byte() byte {
	if b := in.take(1); len(b) > 0 {
		return b[0]
	}
	return 0
}

func (in *reader) number() int {
	if len(in.rest) > 0 && in.rest[0] < 0x80 {
		n := int(in.rest[0])
		in.rest = in.rest[1:]
		return n
	}
	n, size := binary.Uvarint(in.rest)
	if size <= 0 || n >= 1<<31 {
		in.rest, in.bad = nil, true
		return 0
	}
	in.rest = in.rest[size:]
	return int(n)
}

func (in *reader) take(n int) []byte {
	if n > len(in.rest) {
		in.rest, in.bad = nil, true
		return nil
	}
	b := in.rest[:n:n]
	in.rest = in.rest[n:]
	return b
}

func (in *reader) sized() []byte { return in.take(in.number()) }
