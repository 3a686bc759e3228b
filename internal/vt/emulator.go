// Package vt owns terminal emulation: it turns a program's output into a screen, a history and a
// set of modes, and answers the program's queries. It knows nothing of ptys or clients.
//
// There are two emulators behind one interface: berth's own (native.go) and an adapter for vt10x.
// Both hand out their contents as a Text, a snapshot that can be searched and captured.
//
// A screen is rows (row.go) of 8-byte cells (cell_bits.go). A row that scrolls off becomes a record
// of UTF-8 and style changes (record.go) in a block (block.go), and the history is a queue of blocks.
// Resizing rewraps only the screen; a Text rewraps the history when it is first read.
// A picture is cells too (tile.go), which refer to its pixels in package picture.
package vt

import (
	"cmp"
	"fmt"
	"image"
	"strings"

	"berth/internal/picture"
	"berth/internal/picture/kitty"
)

// Emulator is one terminal's screen. It is not safe for concurrent use.
type Emulator interface {
	// Write interprets a program's output, which may be cut anywhere.
	Write(p []byte)
	// Resize changes the size, kept between MinSize and MaxSize.
	Resize(Size)
	Size() Size
	Cursor() Cursor
	Modes() Modes
	Inspect() Details
	// Frames counts the synchronized frames (mode 2026) that the program has finished.
	Frames() uint64
	// Title is the title that the program set, free of control characters.
	Title() string
	// Dir is the path last reported with OSC 7. It may hold any byte but NUL.
	Dir() string
	// Status returns the most urgent of the programs' reports, or the zero Status.
	Status() Status
	// ReportStatus takes a report as if a program had sent it. One with NoState clears the record of
	// its ID and those below it; the zero Status so clears all.
	ReportStatus(Status)
	// EndFinishedStatus removes the Done and Failed records. Call it once a person has seen them.
	EndFinishedStatus()
	// EndRunningStatus removes all other records, as a prompt does. Call it when the program has gone.
	EndRunningStatus()
	// RowVersion changes whenever what row y shows does. It is never 0, is unique across
	// emulators, and moves with the row when the screen scrolls.
	RowVersion(y int) uint64
	// RowWidth returns a column from which on row y has only zero cells.
	RowWidth(y int) int
	// ReadRow fills all of dst with row y, cut or padded with blanks, and reports whether the
	// row's text goes on in the next.
	ReadRow(y int, dst []Cell) (wrapped bool)
	// ResetModes undoes what a program may have left behind: the alternate screen, mouse and
	// keyboard modes, margins, the style, character sets, a hidden cursor, an unfinished
	// sequence and a running status. The text and the cursor's position stay.
	ResetModes()
	// SetOuter gives the answers to colour and size queries.
	SetOuter(Outer)
	Outer() Outer
	// SetScrollback changes Options.Scrollback and Options.ScrollbackBytes, and drops at once what
	// they leave no room for.
	SetScrollback(rows, bytes int)
	// Freeze takes a snapshot of the screen, with or without the history. It is cheap.
	Freeze(history bool) *Text
	// Snapshot takes the whole state, for a store. It is cheap.
	Snapshot() *Snapshot
	// Compact compresses the history and frees scratch space. Call it when output has stopped.
	Compact()
	// DropPictures frees the pixels of all pictures at once. Call it when the terminal has closed.
	DropPictures()
}

// Details is state that painting needs none of. Rows and columns count from 0.
type Details struct {
	// ScrollTop and ScrollBottom both lie inside the scrolling region.
	ScrollTop, ScrollBottom int
	// SavedX and SavedY are where the cursor left the primary screen, while the other is shown.
	SavedX, SavedY int
	// HistoryBytes is the history's size before compression.
	HistoryBytes         int
	Insert, Origin, Wrap bool
}

// Kind names an emulator.
type Kind uint8

// The emulators.
const (
	Native Kind = iota
	VT10x
)

func (k Kind) String() string {
	if k == VT10x {
		return "vt10x"
	}
	return "berth"
}

// MarshalText returns the emulator's name in the config.
func (k Kind) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads "berth" or "vt10x", in any letter case.
func (k *Kind) UnmarshalText(text []byte) error {
	for _, kind := range []Kind{Native, VT10x} {
		if strings.EqualFold(string(text), kind.String()) {
			*k = kind
			return nil
		}
	}
	return fmt.Errorf("no emulator is named %q: there are %q and %q", text, Native, VT10x)
}

// The defaults for the history's limits.
const (
	DefaultScrollback      = 10000
	DefaultScrollbackBytes = 16 << 20
)

// The bounds of a screen. Two columns are the least that hold a wide character.
var (
	MinSize = Size{Cols: 2, Rows: 1}
	MaxSize = Size{Cols: 2000, Rows: 1000}
)

func (s Size) bounded() Size {
	return Size{Cols: clamp(s.Cols, MinSize.Cols, MaxSize.Cols), Rows: clamp(s.Rows, MinSize.Rows, MaxSize.Rows)}
}

func clamp(n, lo, hi int) int { return max(lo, min(n, hi)) }

// Options configure an emulator.
type Options struct {
	Kind Kind
	Size Size
	// Scrollback is how many lines the history keeps; a wrapped line counts once. 0 keeps none.
	Scrollback int
	// ScrollbackBytes caps the history's size before compression. 0 means the default.
	ScrollbackBytes int
	// Version is berth's, for XTVERSION.
	Version string
	// Outer stands until SetOuter is called.
	Outer Outer
	// Pictures keeps the pixels of the pictures that programs show. Without it they are swallowed.
	Pictures *picture.Store
	// PictureFiles is nil unless programs may name a file of this machine for a picture.
	PictureFiles *kitty.Files
	// Aside is called inside Write with slow work, and returns when that is done. Meanwhile the
	// emulator may be used as between two writes. It may be nil.
	Aside func(work func())
	// Reply receives answers for the program, and may keep them. It is called inside Write,
	// and may be nil.
	Reply func([]byte)
	// Notify is called inside Write and the methods that change the status, and may be nil.
	Notify func(Event)
}

// Event is something that a program did besides drawing.
type Event struct {
	Kind EventKind
	// Title is the new title, or a notification's. It is free of control characters.
	Title string
	// Text is the new directory, the decoded bytes for the clipboard, or a notification's body.
	// Only the last is free of control characters.
	Text string
	// Status is what Emulator.Status now returns.
	Status Status
}

// EventKind says what an Event reports.
type EventKind uint8

// The kinds of event.
const (
	Bell EventKind = iota
	TitleChanged
	DirChanged
	Clipboard
	Notification
	StatusChanged
)

// Outer describes the terminal that shows the screen. Where a field is zero, queries are answered
// with xterm's palette, light grey on black, and cells of 10 by 20 pixels.
type Outer struct {
	// Fg, Bg and Palette hold RGB colours.
	Fg, Bg                Color
	Palette               [16]Color
	CellWidth, CellHeight int
}

// Cell returns the size of a cell in pixels, or a VT340's if that is not known.
func (o Outer) Cell() image.Point {
	return image.Pt(cmp.Or(o.CellWidth, 10), cmp.Or(o.CellHeight, 20))
}

// New returns a blank screen.
func New(o Options) Emulator {
	if o.Kind == VT10x {
		return newVT10x(newNative(o))
	}
	return newNative(o)
}
