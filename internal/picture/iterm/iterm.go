// Package iterm reads and writes iTerm2's inline images, which are files sent with OSC 1337.
package iterm

import (
	"encoding/base64"
	"image"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/ansi/iterm2"

	"berth/internal/picture"
)

// File is the arguments that come with a file.
type File struct {
	// Inline is false for a file that is to be downloaded, not shown.
	Inline, KeepsCursor bool
	// width and height are a number of cells, or one with px or %, or anything else for "auto".
	width, height string
	stretch       bool
}

// Parse reads arguments. Unknown ones are skipped.
func Parse(args string) (f File) {
	for arg := range strings.SplitSeq(args, ";") {
		switch key, value, _ := strings.Cut(arg, "="); key {
		case "inline":
			f.Inline = value == "1"
		case "doNotMoveCursor":
			f.KeepsCursor = value == "1"
		case "preserveAspectRatio":
			f.stretch = value == "0"
		case "width":
			f.width = value
		case "height":
			f.height = value
		}
	}
	return f
}

// Room is where a picture is to go.
type Room struct {
	// Screen is in cells and Cell in pixels.
	Screen, Cell image.Point
	// Cols is how many columns there are from the cursor on.
	Cols int
}

// Load decodes a file and lays it out. It is made narrower if it does not fit.
func (f File) Load(file []byte, room Room, store *picture.Store) (p picture.Placement, err error) {
	native, err := picture.Measure(file)
	if err != nil {
		return p, err
	}
	size := image.Pt(length(f.width, room.Screen.X, room.Cell.X), length(f.height, room.Screen.Y, room.Cell.Y))
	if !f.stretch || size.X == 0 || size.Y == 0 {
		size = picture.Fit(native, size)
	}
	if widest := room.Cols * room.Cell.X; size.X > widest {
		size = picture.Fit(size, image.Pt(widest, 0))
	}
	store.Work(native, func() {
		var pixels *image.NRGBA
		if pixels, err = picture.Decode(file); err != nil {
			return
		}
		// Twice what is shown is enough for a client with finer cells.
		if enough := size.Mul(2); native.X > enough.X && native.Y > enough.Y {
			pixels = picture.Shrink(pixels, enough)
		}
		p = picture.Place(picture.NewImage(pixels), image.Rectangle{Max: size}, room.Cell)
		err = p.Check()
	})
	return p, err
}

// length returns a width or a height in pixels, or 0 if it is left open.
func length(text string, screen, cell int) int {
	digits := strings.TrimRight(text, "px%")
	n, err := strconv.ParseUint(digits, 10, 16)
	switch unit := text[len(digits):]; {
	case err != nil:
		return 0
	case unit == "px":
		return int(n)
	case unit == "%":
		return int(n) * screen * cell / 100
	}
	return int(n) * cell
}

// Encode returns the sequence that draws pixels on so many cells from the cursor.
func Encode(pixels *image.NRGBA, cells image.Point) []byte {
	file := picture.PNG(pixels)
	return []byte(ansi.ITerm2(iterm2.File{
		Inline: true, Size: int64(len(file)), Width: iterm2.Cells(cells.X), Height: iterm2.Cells(cells.Y),
		IgnoreAspectRatio: true, DoNotMoveCursor: true, Content: base64.StdEncoding.AppendEncode(nil, file),
	}))
}
