package picture

import (
	"bytes"
	"encoding/base64"
)

// Upload gathers data that comes in base64, in any number of pieces. The zero value is empty.
type Upload struct {
	pieces [][]byte
	size   int
	err    error
}

// Add takes a piece, which it may keep. Past the limit nothing is kept, and Bytes fails.
func (u *Upload) Add(piece []byte) {
	// Small pieces are joined, so that each byte costs about one.
	const small = 64 << 10
	last := len(u.pieces) - 1
	switch u.size += len(piece); {
	case u.err != nil || u.size > MaxEncodedBytes:
		u.Refuse()
	case last >= 0 && len(u.pieces[last])+len(piece) <= small:
		u.pieces[last] = append(u.pieces[last], piece...)
	default:
		u.pieces = append(u.pieces, piece)
	}
}

// Refuse drops what has come and what will, as too large.
func (u *Upload) Refuse() { *u = Upload{err: ErrTooLarge} }

// Len returns how many bytes are held.
func (u *Upload) Len() int { return u.size }

// Bytes decodes the data and empties the upload. Each piece may have padding of its own, or none.
func (u *Upload) Bytes() ([]byte, error) {
	pieces, err := u.pieces, u.err
	out := make([]byte, 0, base64.RawStdEncoding.DecodedLen(u.size))
	*u = Upload{}
	decode := func(text []byte) {
		var bad error
		if out, bad = base64.RawStdEncoding.AppendDecode(out, text); bad != nil {
			err = ErrBroken
		}
	}
	var rest []byte
	for _, piece := range pieces {
		if len(rest) > 0 {
			piece = append(rest, piece...)
		}
		for padded := true; padded && err == nil; {
			var text []byte
			if text, piece, padded = bytes.Cut(piece, []byte("=")); !padded {
				text, rest = text[:len(text)&^3], text[len(text)&^3:]
			}
			decode(text)
		}
	}
	if decode(rest); len(out) > MaxBytes {
		return nil, ErrTooLarge
	}
	return out, err
}
