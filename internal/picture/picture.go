// Package picture owns the pixels of the pictures that programs show: decoding files within limits,
// keeping them within a budget, and scaling them to a terminal's cells. The packages below it each
// read and write one protocol.
//
// An Image is kept compressed. A Placement lays one over a block of cells, and each of those cells
// holds a Tile, which says no more than "this row and column of that placement". So whatever moves,
// erases, covers or saves cells does the same to pictures.
package picture

import (
	"encoding/binary"
	"errors"
	"image"
)

// The limits. docs/pictures.md lists them for users.
const (
	// MaxBytes bounds a picture's data as it is sent, without its base64.
	MaxBytes = 32 << 20
	// MaxEncodedBytes is what that takes in base64, with room for a header.
	MaxEncodedBytes = MaxBytes/3*4 + 4096
	// MaxPixels holds a photograph of 16 megapixels. MaxSide bounds a picture's width and its height.
	MaxPixels = MaxSquare * MaxSquare
	MaxSquare = 4096
	MaxSide   = 16384
	// MaxCells bounds a placement's columns and its rows. A Tile has twelve bits for each.
	MaxCells = 2000
	// TerminalBytes and ServerBytes bound the compressed images that are kept.
	TerminalBytes = 64 << 20
	ServerBytes   = 256 << 20
	// maxArrivingBytes bounds, for all terminals together, the pictures that have begun and not ended.
	maxArrivingBytes = 128 << 20
	// leastImageBytes is what the smallest image counts as, which bounds their number.
	leastImageBytes = 16 << 10
)

// Why a picture is dropped.
var (
	ErrTooLarge = errors.New("the picture is too large")
	ErrBroken   = errors.New("the picture is broken")
)

// CheckSize says whether a picture of that many pixels may be decoded.
func CheckSize(size image.Point) error {
	switch {
	case size.X <= 0 || size.Y <= 0:
		return ErrBroken
	case size.X > MaxSide || size.Y > MaxSide || size.X*size.Y > MaxPixels:
		return ErrTooLarge
	}
	return nil
}

// Handle names a placement in its Store. 0 is none.
type Handle uint32

// Tile is the part of a placement that one cell shows. The zero value is none. Its seven bytes fit
// in what would be padding in a cell.
type Tile [7]byte

// NewTile returns the tile at a column and a row of a placement, both counted from 0.
func NewTile(h Handle, col, row int) Tile {
	var bits [8]byte
	binary.LittleEndian.PutUint64(bits[:], uint64(h)|uint64(col&0xfff)<<32|uint64(row&0xfff)<<44)
	return Tile(bits[:])
}

// Handle returns the placement, or 0 for the zero Tile.
func (t Tile) Handle() Handle { return Handle(binary.LittleEndian.Uint32(t[:])) }

// At returns the tile's column and row in its placement.
func (t Tile) At() image.Point {
	return image.Pt(int(t[4])|int(t[5]&0xf)<<8, int(t[5]>>4)|int(t[6])<<4)
}
