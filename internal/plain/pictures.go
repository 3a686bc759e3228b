package plain

import (
	"bytes"
	"unicode/utf8"

	"berth/internal/picture/kitty"
	"berth/internal/picture/sixel"
)

// inPicture reports whether the string that is being scanned holds a picture.
func (s *scanner) inPicture() bool {
	if _, ok := sixel.Cut(s.Sequence[min(1, len(s.Sequence)):]); ok {
		return s.Sequence[0] == 'P'
	}
	return bytes.HasPrefix(s.Sequence, []byte("_G")) || bytes.HasPrefix(s.Sequence, []byte("]1337;File"))
}

// placeholders turns each cell of a picture that is written as text, in kitty's way, into a space.
type placeholders struct {
	// Partial is the start of a character that may be a placeholder or one of its marks.
	Partial []byte `json:"partial,omitempty"`
	// Marks says that the last character was one of those.
	Marks bool `json:"marks,omitzero"`
}

const placeholder = string(kitty.Placeholder)

// blank returns p itself if that has no placeholder, as nearly always.
func (h *placeholders) blank(p []byte) []byte {
	if !h.Marks && len(h.Partial) == 0 && bytes.IndexByte(p, placeholder[0]) < 0 {
		return p
	}
	p, h.Partial = append(h.Partial, p...), nil
	out := p[:0]
	for len(p) > 0 {
		if !utf8.FullRune(p) && (h.Marks || bytes.HasPrefix([]byte(placeholder), p)) {
			h.Partial = bytes.Clone(p)
			break
		}
		char, size := utf8.DecodeRune(p)
		if char == kitty.Placeholder {
			out, h.Marks = append(out, ' '), true
		} else if _, mark := kitty.MarkNumber(char); !mark || !h.Marks {
			out, h.Marks = append(out, p[:size]...), false
		}
		p = p[size:]
	}
	return out
}

// flush returns what was held back.
func (h *placeholders) flush() []byte {
	partial := h.Partial
	h.Partial = nil
	return partial
}
