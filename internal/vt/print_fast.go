package vt

import (
	"encoding/binary"
	"sync/atomic"
	"unicode/utf8"
)

// printRun is the fast path of print, and returns the bytes taken. It leaves the last column, any
// character that is invalid or may join a cluster, and all but ASCII in the last seven bytes of p.
func (e *native) printRun(p []byte) int {
	r := e.rows[e.y]
	r.allocate()
	cells, start := r.cells[:e.lineEnd()-1], e.x
	if start >= len(cells) || cells[start]&tailCell != 0 {
		return 0
	}
	bits := r.intern(&e.pen)
	i, x := 0, start
	for {
		n := putASCII(cells[x:], p[i:], bits)
		if i, x = i+n, x+n; i == len(p) || p[i] < utf8.RuneSelf {
			break
		}
		// Only what stood before the run can be a cluster that goes on.
		if x == start {
			if char, _ := utf8.DecodeRune(p); traitsOf(char)&follows != 0 {
				break
			}
		}
		n, width := putChars(cells[x:], p[i:], bits)
		if i, x = i+n, x+width; n == 0 || p[i] >= utf8.RuneSelf {
			break
		}
	}
	if x > start {
		if r.cells[x]&tailCell != 0 {
			r.cells[x] &= penBits
		}
		r.used, r.version = max(r.used, x), 0
		e.x, e.lastChar = x, rune(p[i-1])
		if e.lastChar >= utf8.RuneSelf {
			e.lastChar, _ = utf8.DecodeLastRune(p[:i])
		}
	}
	return i
}

func putASCII(cells []cell, p []byte, bits cell) int {
	p = p[:min(len(p), len(cells))]
	cells = cells[:len(p)]
	bits |= oneByte
	for i, b := range p {
		if b-' ' > '~'-' ' {
			return i
		}
		cells[i] = bits | cell(b)
	}
	return len(p)
}

// loneCells remembers the cells of lone characters, those of which no two make a cluster, by a hash
// of their UTF-8. A hit saves decoding and checking the bytes, and looking up the width. There is
// room for the few thousand characters of everyday Chinese.
var loneCells [1 << loneCellBits]atomic.Uint64

const loneCellBits = 14

// sizes holds, in four bits each, the length of a character by the high half of its first byte.
const sizes uint64 = 0x4322_1111_1111_1111

var sizeMasks = [8]uint32{1: 0xff, 2: 0xffff, 3: 0xffffff, 4: 0xffffffff}

// putChars stores lone characters up to a stretch of ASCII, and returns their bytes and columns. It
// looks eight bytes ahead, so it never takes the last of p. It has no branch on a character's length
// or width, which in mixed text the processor guesses wrong.
func putChars(cells []cell, p []byte, bits cell) (i, x int) {
	for i+8 <= len(p) && x+1 < len(cells) {
		ahead := binary.LittleEndian.Uint64(p[i : i+8])
		if ahead&0x8080808080808080 == 0 || byte(ahead) < ' ' {
			break
		}
		size := sizes >> (ahead >> 2 & 0x3c) & 7 // shifts by four times the first byte's high half
		text := uint32(ahead) & sizeMasks[size]
		slot := &loneCells[text*0x9e3779b1>>(32-loneCellBits)]
		c := cell(slot.Load())
		if uint32(c) != text {
			if c = loneCell(p[i:]); c == 0 {
				break
			}
			slot.Store(uint64(c))
		}
		last := x + c.width() - 1
		cells[last] = bits | tailCell // a narrow character goes over it at once
		cells[x] = bits | c
		i, x = i+int(size), last+1
	}
	return i, x
}

// loneCell returns the cell for the character that starts p, or 0 if it is not a lone one.
func loneCell(p []byte) cell {
	char, size := utf8.DecodeRune(p)
	if char == utf8.RuneError && size == 1 {
		return 0
	}
	switch traitsOf(char) &^ follows {
	case 1:
		return charCell(char)
	case 2:
		return charCell(char) | wideCell
	default:
		return 0
	}
}
