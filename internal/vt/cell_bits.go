package vt

import (
	"encoding/binary"
	"unicode/utf8"
)

// cell is one column of a row. The zero value has never been written. From the low bits up:
//
//	32  the character in UTF-8, first byte lowest, or the offset of its cluster in the row's clusters
//	16  the pen: 0 for the default, else one more than its index in the row's pens
//	 8  the length of the text in bytes; 0 if erased and in a tail
//	 4  wideCell, tailCell, clusterCell, and tileCell if the cluster is a picture's tile
//
// A character stays in UTF-8 because nearly every one is next copied to the history as UTF-8.
type cell uint64

const (
	penShift         = 32
	sizeShift        = 48
	spanShift        = 56
	penBits     cell = 0xffff << penShift
	wideCell    cell = cell(Wide) << spanShift
	tailCell    cell = cell(Tail) << spanShift
	clusterCell cell = 4 << spanShift
	tileCell    cell = 8 << spanShift
	oneByte     cell = 1 << sizeShift
)

// charCell returns the bits that hold a character, or none for 0.
func charCell(char rune) cell {
	if char == 0 {
		return 0
	}
	var text [utf8.UTFMax]byte
	size := utf8.EncodeRune(text[:], char)
	return cell(binary.LittleEndian.Uint32(text[:])) | cell(size)<<sizeShift
}

// char is the character of a cell that holds a single one.
func (c cell) char() rune {
	var text [utf8.UTFMax]byte
	binary.LittleEndian.PutUint32(text[:], uint32(c))
	char, _ := utf8.DecodeRune(text[:])
	return char
}

func (c cell) isCluster() bool { return c&clusterCell != 0 }
func (c cell) isTile() bool    { return c&tileCell != 0 }
func (c cell) size() int       { return int(uint8(c >> sizeShift)) }
func (c cell) span() Span      { return Span(c & (wideCell | tailCell) >> spanShift) }
func (c cell) width() int      { return 1 + int(c&wideCell/wideCell) }
func (c cell) erased() bool    { return c&^penBits == 0 }
