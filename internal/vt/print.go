package vt

import (
	"unicode"
	"unicode/utf8"
)

// charset is a set of 94 characters that can stand in for ASCII.
type charset uint8

const (
	asciiSet charset = iota
	lineDrawingSet
	britishSet
)

// lineDrawing holds DEC's special graphics, from '_' on.
var lineDrawing = [...]rune{
	' ', '◆', '▒', '␉', '␌', '␍', '␊', '°', '±', '␤', '␋', '┘', '┐', '┌', '└', '┼',
	'⎺', '⎻', '─', '⎼', '⎽', '├', '┤', '┴', '┬', '│', '≤', '≥', 'π', '≠', '£', '·',
}

func (s charset) translate(char rune) rune {
	switch {
	case s == lineDrawingSet && char >= '_' && char <= '~':
		return lineDrawing[char-'_']
	case s == britishSet && char == '#':
		return '£'
	}
	return char
}

func (e *native) text(p []byte) int {
	i := 0
	for i < len(p) && !isControl(p[i]) {
		if !e.wrapNext && !e.insert && e.singleShift == 0 && e.charsets[e.shift] == asciiSet {
			if i += e.printRun(p[i:]); i == len(p) || isControl(p[i]) {
				break
			}
		}
		char, size := utf8.DecodeRune(p[i:])
		if char == utf8.RuneError && !utf8.FullRune(p[i:]) {
			break
		}
		set := e.shift
		if e.singleShift != 0 {
			set, e.singleShift = e.singleShift, 0
		}
		e.print(e.charsets[set].translate(char))
		i += size
	}
	return i
}

// lineEnd returns the column after the last that text can reach from the cursor.
func (e *native) lineEnd() int {
	if e.x <= e.right {
		return e.right + 1
	}
	return e.size.Cols
}

// print puts a character at the cursor, or adds it to the cluster before the cursor.
func (e *native) print(char rune) {
	t := traitsOf(char)
	if t&(extends|follows) != 0 && e.join(char, t) || t.width() == 0 {
		return
	}
	if t&placeholder != 0 {
		e.printPlaceholder()
		return
	}
	r := e.makeRoom(t.width())
	r.put(e.x, charCell(char)|r.intern(&e.pen), t.width())
	e.advance(t.width())
	e.lastChar = char
}

// makeRoom wraps or inserts as the modes say, and opens the columns at the cursor.
func (e *native) makeRoom(width int) *row {
	if end := e.lineEnd(); e.wrapNext || e.x+width > end {
		if e.autowrap {
			e.wrap()
		} else {
			e.x = end - width
		}
	}
	r := e.rows[e.y]
	if e.insert && e.betweenSides() {
		r.shift(e.x, e.lineEnd(), width, 0)
	}
	r.allocate()
	r.open(e.x, e.x+width)
	return r
}

func (e *native) wrap() {
	r := e.rows[e.y]
	if !e.wrapNext {
		r.erase(e.x, e.lineEnd(), 0) // the column that a wide character does not fit in
	}
	if e.fullWidth() && (e.y == e.bottom || e.y < e.size.Rows-1) {
		r.wrapped, r.version = true, 0
	}
	e.index()
	e.x = e.left
}

func (e *native) advance(width int) {
	end := e.lineEnd()
	e.x, e.wrapNext = min(e.x+width, end-1), e.x+width >= end
}

const emojiPresentation = 0xfe0f

// join adds a character to the cluster before the cursor, and reports whether it belongs there.
func (e *native) join(char rune, t traits) bool {
	r, x := e.rows[e.y], e.x
	if !e.wrapNext {
		x--
	}
	if x < 0 || x >= r.used {
		return false
	}
	if r.cells[x]&tailCell != 0 {
		x--
	}
	if r.cells[x].erased() {
		return false
	}
	old := r.cells[x]
	if old.isTile() {
		r.markPlaceholder(x, char)
		return t.width() == 0
	}
	if t&follows != 0 && !old.isCluster() && traitsOf(old.char())&partial == 0 && !isJamo(char) {
		return false
	}
	// A syllable goes on in the next cell, since programs give each of its letters their columns.
	if old.width()+t.width() > 2 && !isJamo(char) && unicode.In(char, unicode.Letter, unicode.Mark) {
		return false
	}
	text := utf8.AppendRune(r.appendText(e.cluster[:0], old), char)
	base, _ := utf8.DecodeRune(text)
	// A skin tone or a spacing mark after ASCII is shown by itself.
	if t&follows != 0 && !oneCluster(text) || t.width() > 0 && base < utf8.RuneSelf {
		return false
	}
	if len(text) > maxClusterBytes {
		return t.width() == 0
	}
	widens := t.width() > 0 || char == emojiPresentation && hasEmojiForm(base)
	if old&wideCell != 0 || !widens {
		r.cells[x], r.version = old&(penBits|wideCell)|r.addCluster(text), 0
		return true
	}
	// The cluster has grown a column, so it is printed again: it may have to wrap.
	p := r.penOf(old)
	r.cells[x], r.version = old&penBits, 0
	if e.x, e.wrapNext = x, false; e.insert && e.betweenSides() {
		r.shift(x, e.lineEnd(), -1, 0)
	}
	r = e.makeRoom(2)
	r.put(e.x, r.intern(&p)|r.addCluster(text), 2)
	e.advance(2)
	return true
}

func hasEmojiForm(char rune) bool {
	return traitsOf(char)&follows != 0 || char == '#' || char == '*' || char >= '0' && char <= '9'
}

// repeat is REP.
func (e *native) repeat(n int) {
	if e.lastChar != 0 {
		for range n {
			e.print(e.lastChar)
		}
	}
}

// CellsOf returns the cells that a screen gives a short text without control characters.
func CellsOf(text string) []Cell {
	e := newNative(Options{Size: Size{Cols: len(text) + 1, Rows: 1}})
	for _, char := range text {
		e.print(char)
	}
	cells := make([]Cell, e.column())
	e.rows[0].read(cells)
	return cells
}
