package plain

import "bytes"

// Styled passes what a command wrote on to the caller's own terminal: text, colour, hyperlinks
// and redraws near the cursor. It drops queries, which that terminal would answer, and whatever
// would clear its screen or leave it in another mode.
type Styled struct{ styledState }

type styledState struct {
	scanner
	Placeholders placeholders `json:"placeholders,omitzero"`
	// Coloured and Linked say what Flush has to switch off.
	Coloured bool `json:"coloured,omitzero"`
	Linked   bool `json:"linked,omitzero"`
	// MidLine says that there is text on the cursor's row.
	MidLine bool `json:"mid_line,omitzero"`
	// Saved says that the caller's terminal holds a cursor position that is still right.
	Saved bool `json:"saved,omitzero"`
	// Lead says that a c1Lead is held back until the next byte of text tells what it begins.
	Lead bool `json:"lead,omitzero"`
}

// Append adds to dst what is kept of p.
func (s *Styled) Append(dst, p []byte) []byte { return s.append(dst, s.Placeholders.blank(p)) }

func (s *Styled) append(dst, p []byte) []byte {
	for len(p) > 0 {
		if s.Phase != inText {
			p = s.skipString(p)
			dst, p = s.sequenceByte(dst, p[0]), p[1:]
		} else if n := textLength(p); n > 0 {
			dst, p = s.text(dst, p[:n]), p[n:]
		} else {
			dst, p = s.control(dst, p[0]), p[1:]
		}
	}
	return dst
}

// Flush adds to dst what ends a colour or a hyperlink that the command left on.
func (s *Styled) Flush(dst []byte) []byte {
	if dst = s.append(dst, s.Placeholders.flush()); s.Linked {
		dst = append(dst, "\x1b]8;;\x1b\\"...)
	}
	if s.Coloured {
		dst = append(dst, "\x1b[m"...)
	}
	s.Coloured, s.Linked = false, false
	return dst
}

// c1Lead begins U+0080 to U+00BF in UTF-8. Some terminals obey the first 32 as they do an escape.
const c1Lead = 0xc2

// text passes on all but the C1 controls, and a c1Lead that begins no character.
func (s *Styled) text(dst, p []byte) []byte {
	for s.MidLine = true; len(p) > 0; {
		if s.Lead && p[0] >= 0x80 && p[0] < 0xa0 {
			p = p[1:]
		} else if s.Lead && p[0] >= 0xa0 && p[0] < 0xc0 {
			dst = append(dst, c1Lead)
		}
		var before []byte
		before, p, s.Lead = bytes.Cut(p, []byte{c1Lead})
		dst = append(dst, before...)
	}
	return dst
}

func (s *Styled) control(dst []byte, b byte) []byte {
	switch b {
	case esc:
		s.begin()
		return dst
	case enq, shiftOut, shiftIn:
		return dst
	case '\n':
		s.MidLine = false
	}
	return append(dst, b)
}

func (s *Styled) sequenceByte(dst []byte, b byte) []byte {
	switch s.step(b) {
	case ordinary:
		if b >= del {
			return s.text(dst, []byte{b})
		}
		return s.control(dst, b)
	case escapeSequence:
		switch string(s.Sequence) {
		case "7":
			return s.save(dst)
		case "8":
			return s.restore(dst)
		case "D", "E", "M":
			return s.pass(dst)
		}
	case controlSequence:
		return s.controlSequence(dst)
	case controlString:
		if link, ok := bytes.CutPrefix(s.Sequence, []byte("]8;")); ok && len(s.Sequence) < maxSequence && textLength(link) == len(link) {
			_, target, _ := bytes.Cut(link, []byte(";"))
			s.Linked = len(target) > 0
			dst = append(s.pass(dst), esc, '\\')
		}
		if b == esc {
			s.begin()
		}
	case nothing:
	}
	return dst
}

func (s *Styled) controlSequence(dst []byte) []byte {
	final, n, ok := s.command()
	if !ok {
		return dst
	}
	switch final {
	case 'm':
		s.Coloured = n != 0 || bytes.IndexByte(s.Sequence, ';') >= 0
		return s.pass(dst)
	case 'A', 'B', 'C', 'D', 'E', 'F', 'G', 'K', 'P', 'X', '@', '`', 'a', 'b':
		return s.pass(dst)
	case 'J':
		if n == 0 {
			return s.pass(dst)
		}
	case 's':
		return s.save(dst)
	case 'u':
		return s.restore(dst)
	case 'H', 'd', 'f':
		// A row of the tab's screen means nothing on the caller's.
		s.Saved = false
		return s.newRow(dst)
	}
	return dst
}

func (s *Styled) pass(dst []byte) []byte { return append(append(dst, esc), s.Sequence...) }

func (s *Styled) save(dst []byte) []byte {
	s.Saved = true
	return append(dst, esc, '7')
}

func (s *Styled) restore(dst []byte) []byte {
	if !s.Saved {
		return s.newRow(dst)
	}
	s.Coloured = true // Restoring the cursor restores the colours that it had.
	return append(dst, esc, '8')
}

func (s *Styled) newRow(dst []byte) []byte {
	if !s.MidLine {
		return dst
	}
	s.MidLine = false
	return append(dst, '\r', '\n')
}
