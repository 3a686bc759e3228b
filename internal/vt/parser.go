package vt

import (
	"bytes"
	"unicode/utf8"

	"berth/internal/picture"
)

// performer acts on what a parser finds. Unless it says so, it must not keep the bytes that it is given.
type performer interface {
	// text prints up to the first control or unfinished character, and returns the bytes taken.
	text(p []byte) int
	control(b byte)
	// escape is given the intermediate bytes and the final one.
	escape(sequence []byte)
	csi(*csi)
	// osc is told which terminator was used, since a reply ends with the same.
	osc(data []byte, terminator string)
	dcs(data []byte)
	// picture is given a string from its ESC on, and may keep it.
	picture(held []byte)
}

const (
	bel = 0x07
	can = 0x18
	sub = 0x1a
	esc = 0x1b
	del = 0x7f

	stringTerminator = "\x1b\\"
)

func isControl(b byte) bool { return b < ' ' || b == del }

type parserState uint8

const (
	ground              parserState = iota
	inCharacter                     // within a UTF-8 sequence
	inEscape                        // after ESC
	inCSI                           // after ESC [
	inString                        // within OSC, DCS, APC, PM or SOS
	inStringEscape                  // after an ESC there
	inPassthrough                   // within tmux's wrapper
	inPassthroughEscape             // after an ESC there
)

// parser splits output into text and sequences, as DEC's terminals do. C1 controls have only
// their 7-bit forms, since the bytes of the others belong to UTF-8.
type parser struct {
	state parserState
	// held is the unfinished character or sequence from its first byte, less any controls within
	// it. It stops growing at one byte over its limit.
	held []byte
	seq  csi
	// inner parses what tmux's wrappers hold, and outlasts each: a sequence may be spread over
	// several. depth counts the wrappers around this parser.
	inner *parser
	depth int
}

// reset forgets whatever is unfinished.
func (p *parser) reset() {
	for ; p != nil; p = p.inner {
		p.state = ground
	}
}

// compact frees the buffers that are not in use.
func (p *parser) compact() {
	for ; p != nil; p = p.inner {
		if p.state == ground {
			p.held = nil
		}
	}
}

// unfinished returns bytes that put a new parser in the same state.
func (p *parser) unfinished() (out []byte) {
	switch {
	case p.state == inPassthrough:
		return p.unfinishedPassthrough()
	case p.state == inPassthroughEscape:
		return append(p.unfinishedPassthrough(), esc)
	case p.inner != nil && len(p.inner.unfinished()) > 0:
		out = append(p.unfinishedPassthrough(), stringTerminator...)
	}
	if p.inPicture() && len(p.held) > maxSavedPicture {
		out = append(out, p.ignoredString()...)
	} else if p.state != ground {
		out = append(out, p.held...)
	}
	if p.state == inStringEscape {
		out = append(out, esc)
	}
	return out
}

func (p *parser) write(to performer, data []byte) {
	for i := 0; i < len(data); {
		b := data[i]
		switch {
		case p.state != ground:
			i += p.resume(to, data[i:])
		case b == esc:
			if i+2 < len(data) && data[i+1] == '[' {
				if n := p.seq.parse(data[i+2:]); n > 0 {
					to.csi(&p.seq)
					i += 2 + n
					continue
				}
			}
			p.begin(inEscape, esc)
			i++
		case isControl(b):
			to.control(b)
			i++
		default:
			n := to.text(data[i:])
			if n == 0 {
				p.begin(inCharacter, b)
				n = 1
			}
			i += n
		}
	}
}

func (p *parser) begin(state parserState, b byte) { p.state, p.held = state, append(p.held[:0], b) }

// resume goes on with what is unfinished and returns the bytes taken, which may be none.
func (p *parser) resume(to performer, data []byte) int {
	switch p.state {
	case inCharacter:
		return p.resumeCharacter(to, data[0])
	case inString:
		return p.resumeString(to, data)
	case inStringEscape:
		return p.endString(to, data[0])
	case inPassthrough:
		return p.resumePassthrough(to, data)
	case inPassthroughEscape:
		return p.resumePassthroughEscape(to, data)
	default:
		return p.resumeSequence(to, data[0])
	}
}

func (p *parser) resumeCharacter(to performer, b byte) int {
	if p.held = append(p.held, b); !utf8.FullRune(p.held) {
		return 1
	}
	p.state = ground
	if utf8.Valid(p.held) {
		to.text(p.held)
		return 1
	}
	to.text(bytes.Repeat([]byte("\ufffd"), len(p.held)-1))
	return 0
}

func (p *parser) resumeSequence(to performer, b byte) int {
	switch {
	case b == esc || b == can || b == sub || b >= utf8.RuneSelf:
		p.state = ground
		return 0
	case isControl(b):
		to.control(b)
		return 1
	}
	fits := len(p.held) < maxSequenceBytes
	if len(p.held) <= maxSequenceBytes {
		p.held = append(p.held, b)
	}
	switch first := len(p.held) == 2; {
	case first && b == '[':
		p.state = inCSI
	case first && (b == ']' || b == 'P' || b == '_' || b == '^' || b == 'X'):
		p.state = inString
	case p.state == inEscape && b >= '0':
		if p.state = ground; fits {
			to.escape(p.held[1:])
		}
	case b >= '@':
		if p.state = ground; fits && p.seq.parse(p.held[2:]) > 0 {
			to.csi(&p.seq)
		}
	}
	return 1
}

func (p *parser) stringLimit() int {
	switch {
	case bytes.HasPrefix(p.held, []byte("\x1b]52;")):
		return maxClipboardBytes
	case isPicture(p.held):
		return picture.MaxEncodedBytes
	case p.held[1] == ']':
		return maxOSCBytes
	}
	return maxSequenceBytes
}

func (p *parser) resumeString(to performer, data []byte) int {
	if p.startsPassthrough(data[0]) {
		return 1
	}
	n := 0
	for n < len(data) && data[n] >= ' ' {
		n++
	}
	// The limit depends on how the string starts, so it is asked for again once it is reached.
	for rest := data[:n]; len(rest) > 0 && len(p.held) <= p.stringLimit(); {
		room := min(len(rest), p.stringLimit()+1-len(p.held))
		if len(p.held)+room > cap(p.held) { // doubling copies a large picture less often than append
			p.held = append(make([]byte, 0, min(2*len(p.held), p.stringLimit())+room), p.held...)
		}
		p.held, rest = append(p.held, rest[:room]...), rest[room:]
	}
	if n == len(data) {
		return n
	}
	switch b := data[n]; {
	case b == esc:
		p.state = inStringEscape
	case b == can || b == sub:
		p.state = ground
	case b == bel && p.held[1] == ']':
		p.deliverString(to, "\a")
	}
	return n + 1
}

func (p *parser) endString(to performer, b byte) int {
	if b != '\\' {
		p.begin(inEscape, esc)
		return 0
	}
	p.deliverString(to, stringTerminator)
	return 1
}

func (p *parser) deliverString(to performer, terminator string) {
	p.state = ground
	switch {
	case len(p.held) > p.stringLimit():
		p.held = nil
	case isPicture(p.held):
		held := p.held
		p.held = nil
		to.picture(held)
	case p.held[1] == ']':
		to.osc(p.held[2:], terminator)
	case p.held[1] == 'P':
		to.dcs(p.held[2:])
	}
}

func (p *parser) inPicture() bool {
	return (p.state == inString || p.state == inStringEscape) && isPicture(p.held)
}

// pictureBytes returns how much is held of pictures that have yet to end.
func (p *parser) pictureBytes() (n int) {
	for ; p != nil; p = p.inner {
		if p.inPicture() {
			n += len(p.held)
		}
	}
	return n
}

// dropPicture frees those bytes, and has the rest of their strings ignored.
func (p *parser) dropPicture() {
	for ; p != nil; p = p.inner {
		if p.inPicture() {
			p.held = p.ignoredString()
		}
	}
}

// ignoredString returns the start of a string that means nothing and ends as the present one does.
func (p *parser) ignoredString() []byte { return []byte{esc, p.held[1], '?'} }

// csi is a control sequence.
type csi struct {
	private, intermediate, final byte
	// params holds count parameters, at least one. One that was left out is 0.
	params [maxParams]int
	count  int
	// colons has bit i set if a colon, not a semicolon, came before parameter i.
	colons uint64
}

// arg returns a parameter, or def if it is 0 or missing.
func (c *csi) arg(i, def int) int {
	if i >= c.count || c.params[i] == 0 {
		return def
	}
	return c.params[i]
}

// parse reads what follows ESC [ and returns its length, or 0 unless it is whole and well formed.
func (c *csi) parse(data []byte) int {
	data = data[:min(len(data), maxSequenceBytes-2)]
	c.private, c.intermediate, c.colons = 0, 0, 0
	i, count, value := 0, 0, 0
	if data[0] >= '<' && data[0] <= '?' {
		c.private = data[0]
		i++
	}
	for ; i < len(data); i++ {
		b := data[i]
		if digit := b - '0'; digit <= 9 {
			value = min(value*10+int(digit), maxParam)
			continue
		}
		if count < maxParams {
			c.params[count] = value
			count++
		}
		value = 0
		if b == ';' {
			continue
		}
		if b == ':' {
			c.colons |= 1 << count
			continue
		}
		if b >= ' ' && b < '0' && i+1 < len(data) {
			c.intermediate = b
			i++
		}
		if c.final, c.count = data[i], count; c.final < '@' || c.final > '~' {
			return 0
		}
		return i + 1
	}
	return 0
}
