package plain

import (
	"bytes"
	"fmt"
	"unicode/utf8"
)

// Readable makes of what a command wrote to a pipe a copy for a terminal: text and colour, with the
// line ends that a tty would give it. From the first piece that is no text, bytes are only counted.
type Readable struct {
	styled Styled
	// hidden counts the bytes that were left out.
	hidden int64
}

// Append adds to dst what is shown of p.
func (r *Readable) Append(dst, p []byte) []byte {
	if r.hidden > 0 || isBinary(p) {
		r.hidden += int64(len(p))
		return dst
	}
	return append(dst, bytes.ReplaceAll(r.styled.Append(nil, p), []byte("\n"), []byte("\r\n"))...)
}

// Flush adds to dst what ends the copy of the pipe with that name.
func (r *Readable) Flush(dst []byte, name string) []byte {
	if dst = r.styled.Flush(dst); r.hidden == 0 {
		return dst
	}
	if r.styled.MidLine {
		dst = append(dst, "\r\n"...)
	}
	return fmt.Appendf(dst, "\x1b[2m[berth: %d bytes of binary data on %s]\x1b[m\r\n", r.hidden, name)
}

// isBinary takes for text what has no NUL and is mostly UTF-8, as Latin-1 is, or a piece that was
// cut within a character.
func isBinary(p []byte) bool {
	const cutEnds = 2 * (utf8.UTFMax - 1)
	return bytes.IndexByte(p, 0) >= 0 || !utf8.Valid(p) && len(p)-len(bytes.ToValidUTF8(p, nil)) > cutEnds+len(p)/4
}
