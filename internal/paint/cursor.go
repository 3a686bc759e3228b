package paint

import (
	"fmt"
	"strconv"

	"berth/internal/vt"
)

const (
	hideCursor = "\x1b[?25l"
	showCursor = "\x1b[?25h"

	// unknownShape is none that a program can ask for.
	unknownShape = 0xff
	// unknownColor is no true colour, and not the default.
	unknownColor vt.Color = 1
)

// moveTo takes the cursor to a cell by the shortest way.
func (s *screen) moveTo(x, y int) {
	if x == s.x && y == s.y {
		return
	}
	var one, other [32]byte
	way := append(one[:0], "\x1b["...)
	if x > 0 || y > 0 {
		way = strconv.AppendInt(way, int64(y+1), 10)
	}
	if x > 0 {
		way = strconv.AppendInt(append(way, ';'), int64(x+1), 10)
	}
	way = append(way, 'H')
	if relative, ok := s.appendRelative(other[:0], x, y); ok && len(relative) < len(way) {
		way = relative
	}
	s.out = append(s.out, way...)
	s.x, s.y = x, y
}

func (s *screen) appendRelative(dst []byte, x, y int) ([]byte, bool) {
	from := s.x
	switch down := y - s.y; {
	case s.y == unknown:
		return nil, false
	case down == 0:
	case down == 1 && x != from, down == 2 && x == 0:
		dst, from = append(dst, "\r\n\n"[:1+down]...), 0
	case x != from:
		return nil, false
	case down > 0:
		dst = appendCSI(dst, down, 'B')
	default:
		dst = appendCSI(dst, -down, 'A')
	}
	switch {
	case x == from:
	case x == 0:
		dst = append(dst, '\r')
	case from == unknown:
		dst = appendCSI(dst, x+1, 'G')
	case x > from:
		dst = appendCSI(dst, x-from, 'C')
	case from-x <= 3:
		dst = append(dst, "\b\b\b"[:from-x]...)
	default:
		dst = appendCSI(dst, from-x, 'D')
	}
	return dst, true
}

// appendCSI appends a sequence whose one parameter is 1 when left out.
func appendCSI(dst []byte, n int, final byte) []byte {
	dst = append(dst, "\x1b["...)
	if n != 1 {
		dst = strconv.AppendInt(dst, int64(n), 10)
	}
	return append(dst, final)
}

func (s *screen) placeCursor(cursor vt.Cursor) {
	if !cursor.Visible || !(Rect{W: s.size.Cols, H: s.size.Rows}).contains(cursor.X, cursor.Y) {
		s.showCursor(false)
		return
	}
	s.skipTo(cursor.X, cursor.Y)
	if cursor.Shape != s.cursorShape && !s.features.Console {
		s.cursorShape = cursor.Shape
		s.out = append(strconv.AppendInt(append(s.out, "\x1b["...), int64(cursor.Shape), 10), " q"...)
	}
	if cursor.Color != s.cursorColor && !s.features.Console {
		s.out, s.cursorColor = appendCursorColor(s.out, cursor.Color), cursor.Color
	}
	s.showCursor(true)
}

func appendCursorColor(dst []byte, c vt.Color) []byte {
	if r, g, b, ok := c.RGB(); ok {
		return fmt.Appendf(dst, "\x1b]12;#%02x%02x%02x\a", r, g, b)
	}
	return append(dst, "\x1b]112\a"...)
}

func (s *screen) showCursor(show bool) {
	switch {
	case show && !s.cursorShown:
		s.out = append(s.out, showCursor...)
	case !show && s.cursorShown:
		s.out = append(s.out, hideCursor...)
	}
	s.cursorShown = show
}
