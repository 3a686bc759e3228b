// Package plain owns the forms in which a run's output leaves berth: plain text (Filter), text
// that is safe for the caller's own terminal (Styled) and the command's own bytes (Raw). It also
// prepares single words and paths for display (Printable, Tilde).
//
// Each form is a streaming converter whose zero value is ready, whose result does not depend on
// how the input is split (unless lines are released early), whose memory is bounded and whose state
// survives encoding/json.
package plain

import (
	"encoding/binary"
	"math/bits"
)

const (
	enq      = 0x05
	bell     = 0x07
	shiftOut = 0x0e
	shiftIn  = 0x0f
	cancel   = 0x18
	sub      = 0x1a
	esc      = 0x1b
	del      = 0x7f
)

// maxSequence bounds what is kept of one escape sequence. It leaves room for a hyperlink.
const maxSequence = 4096

// phase is where in an escape sequence the scanner stands. The values are stored.
type phase uint8

const (
	inText phase = iota
	inEscape
	inCSI
	inString
)

// token is what a byte of an escape sequence completed.
type token uint8

const (
	nothing token = iota
	// ordinary means that the byte is no part of the sequence and must be handled as usual.
	ordinary
	escapeSequence
	controlSequence
	controlString
)

// scanner recognizes escape sequences.
type scanner struct {
	Phase phase `json:"phase,omitzero"`
	// Sequence holds what followed ESC, up to maxSequence bytes and less a string's terminator.
	Sequence []byte `json:"sequence,omitempty"`
	// Folded says that the string is a picture, and has had a line break.
	Folded bool `json:"folded,omitzero"`
}

func (s *scanner) begin() { s.Phase, s.Sequence, s.Folded = inEscape, s.Sequence[:0], false }

// step takes the next byte of a sequence.
func (s *scanner) step(b byte) token {
	if b == cancel || b == sub {
		s.Phase = inText
		return nothing
	}
	if s.Phase == inString {
		return s.stepString(b)
	}
	if b < ' ' || b >= del {
		// A terminal obeys a control in the middle of a sequence and then goes on with it.
		if b == '\n' || b >= del {
			s.Phase = inText
		}
		return ordinary
	}
	s.keep(b)
	switch {
	case s.Phase == inCSI && b >= '@':
		s.Phase = inText
		return controlSequence
	case s.Phase == inCSI || b < '0':
		return nothing
	}
	if len(s.Sequence) == 1 {
		switch b {
		case '[':
			s.Phase = inCSI
			return nothing
		case ']', 'P', 'X', '^', '_', 'k':
			s.Phase = inString
			return nothing
		}
	}
	s.Phase = inText
	return escapeSequence
}

func (s *scanner) stepString(b byte) token {
	switch b {
	case bell, esc:
		// The other terminator is ESC \, which then passes as a sequence of its own.
		s.Phase = inText
		return controlString
	case '\n':
		// A string that is never closed costs the rest of its line, not the rest of the output.
		// A picture's data may come in lines, but those have no spaces.
		if s.Folded = s.Folded || s.inPicture(); !s.Folded {
			s.Phase = inText
			return ordinary
		}
	case ' ':
		if s.Folded {
			s.Phase = inText
			return ordinary
		}
	}
	s.keep(b)
	return nothing
}

// skipString takes the start of p at once, as far as that plainly lies within a string. It
// leaves at least one byte.
func (s *scanner) skipString(p []byte) (rest []byte) {
	if s.Phase != inString || s.Folded {
		return p
	}
	n := textLength(p[:len(p)-1])
	s.Sequence = append(s.Sequence, p[:max(0, min(n, maxSequence-len(s.Sequence)))]...)
	return p[n:]
}

func (s *scanner) keep(b byte) {
	if len(s.Sequence) < maxSequence {
		s.Sequence = append(s.Sequence, b)
	}
}

// command reads a complete control sequence. It is not ok if it is private or was cut short.
func (s *scanner) command() (final byte, first int, ok bool) {
	if len(s.Sequence) < 2 || len(s.Sequence) >= maxSequence {
		return 0, 0, false
	}
	last := len(s.Sequence) - 1
	inFirst := true
	for _, b := range s.Sequence[1:last] {
		switch {
		case b == ';' || b == ':':
			inFirst = false
		case b < '0' || b > '9':
			return 0, 0, false
		case inFirst:
			first = min(first*10+int(b-'0'), maxLine)
		}
	}
	return s.Sequence[last], first, true
}

// textLength returns the length of the longest prefix of p that holds no C0 control.
func textLength(p []byte) int {
	const ones = 0x0101010101010101
	i := 0
	for ; i+8 <= len(p); i += 8 {
		word := binary.LittleEndian.Uint64(p[i:])
		// The lowest bit set marks the first byte below a space.
		if found := (word - ' '*ones) &^ word & (0x80 * ones); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(p) && p[i] >= ' ' {
		i++
	}
	return i
}
