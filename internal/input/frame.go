package input

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

const (
	esc = 0x1b
	bel = 0x07

	// maxSequence bounds what is kept of one sequence. No key or reply comes near it.
	maxSequence = 4096
)

// shape is what the bytes at the start of a buffer amount to.
type shape uint8

const (
	// whole is a complete character or sequence.
	whole shape = iota
	// wholeReply is an answer to a query, complete or broken off.
	wholeReply
	// ambiguous is a key as it stands and may also be the start of a sequence.
	ambiguous
	// partial is the start of a sequence that a key may have sent.
	partial
	// partialReport is the start of a reply or mouse report. Nobody types these.
	partialReport
)

// frame finds the end of the first character or sequence in p, which is not empty.
// For the three unfinished shapes, n is len(p).
func frame(p []byte) (n int, s shape) {
	if p[0] != esc {
		return frameRune(p, 0)
	}
	if len(p) == 1 {
		return 1, ambiguous
	}
	switch p[1] {
	case esc:
		return 1, whole
	case '[', 'O', ']', 'P', '_':
		if len(p) == 2 {
			return 2, ambiguous
		}
	}
	switch {
	case p[1] == '[':
		return frameCSI(p)
	case p[1] == 'O':
		return frameSS3(p)
	case bytes.HasPrefix(p, []byte("\x1b]7501;?")): // it may list the states and kinds
		return frameString(p, func(b byte) bool { return b > ' ' && b < 0x7f })
	case p[1] == 'P' && (p[2] == '0' || p[2] == '1'): // the pen, or a refusal to tell it
		return frameString(p, func(b byte) bool { return isDigit(b) || strings.IndexByte("$rm;:", b) >= 0 })
	case p[1] == ']' && isDigit(p[2]):
		return frameString(p, colorReplyByte)
	case p[1] == 'P' && p[2] == '>', p[1] == '_' && p[2] == 'G':
		return frameString(p, func(b byte) bool { return b >= ' ' && b != 0x7f })
	}
	return frameRune(p, 1)
}

func frameRune(p []byte, start int) (int, shape) {
	if !utf8.FullRune(p[start:]) {
		return len(p), ambiguous
	}
	_, n := utf8.DecodeRune(p[start:])
	return start + n, whole
}

func frameCSI(p []byte) (int, shape) {
	switch p[2] {
	case 'M': // a mouse report in three bytes
		return frameFixed(p, 6)
	case '[': // a function key of the Linux console
		return frameFixed(p, 4)
	}
	done, unfinished := whole, partial
	switch p[2] {
	case '?', '>', '=':
		done, unfinished = wholeReply, partialReport
	case '<', '6': // the second may be Page Down, but also the size of a cell
		unfinished = partialReport
	}
	oneNumber := true
	for i := 2; i < len(p); i++ {
		switch b := p[i]; {
		case b == 't' && p[2] == '6':
			return i + 1, wholeReply
		case b >= '@' && b <= '~', b == '$' && oneNumber && i > 2: // rxvt ends shifted keys with $
			return i + 1, done
		case b < ' ' || b > '~' || i >= maxSequence:
			return i, done
		default:
			oneNumber = oneNumber && isDigit(b)
		}
	}
	return len(p), unfinished
}

func frameFixed(p []byte, n int) (int, shape) {
	if len(p) < n {
		return len(p), partial
	}
	return n, whole
}

func frameSS3(p []byte) (int, shape) {
	i := 2
	if isDigit(p[i]) { // modifiers
		i++
	}
	switch {
	case i == len(p):
		return i, ambiguous
	case p[i] >= '@' && p[i] <= '~':
		return i + 1, whole
	}
	return 2, whole
}

// frameString ends a reply at its terminator, or before a byte that cannot belong to it, so that a
// reply that was cut short does not go on to swallow what a person types.
func frameString(p []byte, fits func(byte) bool) (int, shape) {
	for i := 2; i < len(p); i++ {
		switch b := p[i]; {
		case b == bel:
			return i + 1, wholeReply
		case b == esc && i+1 == len(p):
			return len(p), partialReport
		case b == esc && p[i+1] == '\\':
			return i + 2, wholeReply
		case !fits(b) || i >= maxSequence:
			return i, wholeReply
		}
	}
	return len(p), partialReport
}

func colorReplyByte(b byte) bool {
	return isDigit(b) || strings.IndexByte("abcdefABCDEFrgi;:/#?.", b) >= 0
}

func isDigit(b byte) bool { return b >= '0' && b <= '9' }
