package vt

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// record is a row in the compact form of histories, snapshots and saved screens.
//
// Each character of text is one cell, as wide as traitsOf says and in the pen last set, except
// where ops say otherwise. An op is a varint (the bytes of text since the op before, times 8, plus
// its kind) and that kind's operands.
type record struct {
	text, ops []byte
	width     int
	wrapped   bool
}

// shape is the width and whether the row is wrapped, as one number.
func (rec record) shape() uint64 {
	if rec.wrapped {
		return uint64(rec.width)<<1 | 1
	}
	return uint64(rec.width) << 1
}

func (rec *record) setShape(shape int) { rec.width, rec.wrapped = shape>>1, shape&1 != 0 }

type opKind uint8

const (
	opPen         opKind = iota // a pen, for the cells that follow
	opCluster                   // a length: that many bytes make one narrow cell
	opWideCluster               // the same for a wide cell
	opGap                       // a count: that many spaces stand for erased cells
	opFill                      // a pen, for erased cells up to the right edge
	opMark                      // a kind of mark and its column
	opTiles                     // a count and a tile: that many spaces stand for it and those to its right
)

// encodeRow appends a row's text and ops to the buffers, and returns them with its width.
func encodeRow(text, ops []byte, r *row) (_, _ []byte, width int) {
	width, fill := r.extent()
	cells := r.cells[:width]
	last := len(text)
	op := func(kind opKind) {
		ops = binary.AppendUvarint(ops, uint64(len(text)-last)<<3|uint64(kind))
		last = len(text)
	}
	var bits cell
	for x := 0; x < len(cells); {
		c := cells[x]
		if c&penBits != bits {
			bits = c & penBits
			op(opPen)
			if bits == 0 {
				ops = append(ops, 0)
			} else {
				ops = appendPen(ops, &r.pens[bits>>penShift-1])
			}
		}
		switch {
		case c.erased():
			op(opGap)
			start := x
			for ; x < len(cells) && cells[x] == c; x++ {
				text = append(text, ' ')
			}
			ops = binary.AppendUvarint(ops, uint64(x-start))
		case c.isTile():
			op(opTiles)
			first, start := tileOf(r.cluster(c)), x
			for ; x < len(cells) && cells[x]&(penBits|tileCell) == bits|tileCell && tileOf(r.cluster(cells[x])) == first.right(x-start); x++ {
				text = append(text, ' ')
			}
			ops = first.append(binary.AppendUvarint(ops, uint64(x-start)))
		case c.isCluster():
			op(opCluster + opKind(c.width()-1))
			ops = append(ops, byte(c.size()))
			text, x = append(text, r.cluster(c)...), x+c.width()
		default:
			var n int
			text, n = appendChars(text, cells[x:], bits)
			x += n
		}
	}
	if fill != 0 {
		op(opFill)
		ops = appendPen(ops, new(r.penOf(fill)))
	}
	if r.marks != [markKinds]uint16{} {
		for kind, at := range r.marks {
			if at > 0 {
				op(opMark)
				ops = binary.AppendUvarint(append(ops, byte(kind)), uint64(at-1))
			}
		}
	}
	return text, ops, width
}

// appendChars appends the leading cells that are single characters in one pen, and counts them. It
// counts their tails too, which have no text.
func appendChars(text []byte, cells []cell, bits cell) ([]byte, int) {
	text = slices.Grow(text, len(cells)*utf8.UTFMax)
	room := text[len(text):cap(text)]
	x := copyASCII(room, cells, bits)
	n := x
	for ; x < len(cells); x++ {
		c := cells[x]
		if c&(penBits|clusterCell) != bits || c == bits {
			break
		}
		binary.LittleEndian.PutUint32(room[n:n+utf8.UTFMax:n+utf8.UTFMax], uint32(c))
		n += c.size()
	}
	return text[:len(text)+n], x
}

func copyASCII(dst []byte, cells []cell, bits cell) int {
	dst = dst[:len(cells)]
	bits |= oneByte
	for i, c := range cells {
		if c^bits >= utf8.RuneSelf {
			return i
		}
		dst[i] = byte(c)
	}
	return len(cells)
}

// A pen is a byte of flags and then the parts that it names. Two bits each give the kind of the
// foreground, background and underline colours.
const (
	penHasAttrs = 1 << 6
	penHasLink  = 1 << 7
)

func appendPen(dst []byte, p *pen) []byte {
	at := len(dst)
	dst = append(dst, byte(p.Fg>>24|p.Bg>>24<<2|p.UnderlineColor>>24<<4))
	dst = appendColor(appendColor(appendColor(dst, p.Fg), p.Bg), p.UnderlineColor)
	if p.Attrs != 0 || p.Underline != 0 || p.guard != 0 {
		dst[at] |= penHasAttrs
		dst = append(dst, byte(p.Attrs), byte(p.Underline)|byte(p.guard)<<4)
	}
	if p.link != nil {
		dst[at] |= penHasLink
		dst = appendSized(appendSized(dst, p.link.ID), p.link.URL)
	}
	return dst
}

func appendColor(dst []byte, c Color) []byte {
	switch {
	case c&rgbColor != 0:
		return append(dst, byte(c>>16), byte(c>>8), byte(c))
	case c != 0:
		return append(dst, byte(c))
	}
	return dst
}

func (in *reader) color(kind byte) Color {
	switch Color(kind&3) << 24 {
	case indexedColor:
		return Indexed(in.byte())
	case rgbColor:
		return RGB(in.byte(), in.byte(), in.byte())
	}
	return 0
}

func (in *reader) pen() (p pen) {
	flags := in.byte()
	p.Fg, p.Bg, p.UnderlineColor = in.color(flags), in.color(flags>>2), in.color(flags>>4)
	if flags&penHasAttrs != 0 {
		p.Attrs = Attr(in.byte())
		more := in.byte()
		p.Underline, p.guard = min(Underline(more&15), DashedUnderline), min(guard(more>>4), isoGuard)
	}
	if flags&penHasLink != 0 {
		p.link = &Link{ID: printable(string(in.sized()), maxLinkID), URL: printable(string(in.sized()), maxLinkURL)}
	}
	return p
}

// decode replaces a row's contents with the record's, as far as they fit. Whatever the record
// holds, the row is valid.
func (rec record) decode(r *row) {
	r.reset()
	r.wrapped = rec.wrapped
	var p pen
	put := func(c cell, width int) {
		if width > 0 && r.used+width <= r.cols {
			r.allocate()
			r.put(r.used, c|r.intern(&p), width)
			r.used += width
		}
	}
	chars := func(text []byte) {
		for _, char := range string(text) {
			put(charCell(char), traitsOf(char).width())
		}
	}
	in, done, at := reader{rest: rec.ops}, 0, 0
	for len(in.rest) > 0 {
		op := in.number()
		at = clamp(at+op>>3, done, len(rec.text))
		chars(rec.text[done:at])
		done = at
		switch kind := opKind(op & 7); kind {
		case opPen:
			p = in.pen()
		case opCluster, opWideCluster:
			done = min(at+int(in.byte()), len(rec.text))
			if text := rec.text[at:done]; len(text) > 0 && len(text) <= maxClusterBytes && utf8.Valid(text) {
				put(r.addCluster(text), 1+int(kind-opCluster))
			}
		case opGap:
			done = min(at+in.number(), len(rec.text))
			for range done - at {
				put(0, 1)
			}
		case opTiles:
			done = min(at+in.number(), len(rec.text))
			first := tileOf(in.take(tileBytes))
			for i := range min(done-at, r.cols-r.used) {
				put(r.addTile(first.right(i)), 1)
			}
		case opFill:
			fill := in.pen()
			r.fill(r.used, r.cols, 0, &fill)
		case opMark:
			r.marks[in.byte()%markKinds] = uint16(min(in.number(), r.cols) + 1)
		}
	}
	chars(rec.text[done:])
	r.uncut()
}
