// Package kitty reads and writes the kitty graphics protocol. It keeps no state: which images a
// terminal has, and where, is for the emulator and the painter to know.
package kitty

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"math"
	"strconv"

	"berth/internal/picture"
)

// Action is what a command does.
type Action byte

// The actions, other than those of animation.
const (
	Transmit       Action = 't'
	TransmitAndPut Action = 'T'
	Query          Action = 'q'
	Put            Action = 'p'
	Delete         Action = 'd'
)

// Command is the keys of one sequence. Those that were left out have the protocol's defaults.
type Command struct {
	Action Action
	Data
	Layout
	// ID, Number and Placement are 0 if they were not given.
	ID, Number, Placement uint32
	// More says that the data goes on in the next command.
	More bool
	// Quiet is 1 for no reply to a success, and 2 for none at all.
	Quiet int
	// Which is the letter that says what to delete. A capital one frees the images too.
	Which byte
}

// Layout says how an image is put on the screen.
type Layout struct {
	// Corner and Extent are the part of the image to show. To Delete, Corner is a cell or a range of ids.
	Corner, Extent image.Point
	// Offset is in pixels from the corner of the first cell.
	Offset, Cells image.Point
	Z             int
	// Virtual means that the image is shown wherever the program writes placeholders for it.
	Virtual, KeepsCursor bool
	parent               uint32
}

// Error is a failure as the protocol words it. It holds no text that a program chose.
type Error string

func (e Error) Error() string { return string(e) }

// The errors that are not about a picture's data.
const (
	ErrNotFound    Error = "ENOENT:no such image"
	ErrUnsupported Error = "EINVAL:not supported"
	errBothNames   Error = "EINVAL:an image has an id or a number, not both"
	errFile        Error = "EBADF:the file cannot be read"
)

// maxKeyBytes is several times what all keys together take.
const maxKeyBytes = 1024

// Parse reads what follows the G of a sequence. Unknown keys are skipped.
func Parse(sequence []byte) (c Command, payload []byte, ok bool) {
	keys, payload, _ := bytes.Cut(sequence, []byte(";"))
	if len(keys) > maxKeyBytes {
		return c, nil, false
	}
	c = Command{Action: Transmit, Which: 'a', Data: Data{format: rgba, medium: direct}}
	for pair := range bytes.SplitSeq(keys, []byte(",")) {
		if len(pair) > 0 && (len(pair) < 3 || pair[1] != '=' || !c.set(pair[0], string(pair[2:]))) {
			return c, nil, false
		}
	}
	return c, payload, true
}

func (c *Command) set(key byte, value string) bool {
	letters := [...]*byte{'a': (*byte)(&c.Action), 't': &c.medium, 'o': &c.compression, 'd': &c.Which}
	if int(key) < len(letters) && letters[key] != nil {
		*letters[key] = value[0]
		return len(value) == 1
	}
	n, err := strconv.Atoi(value)
	switch key {
	case 'i':
		c.ID = uint32(n)
	case 'I':
		c.Number = uint32(n)
	case 'p':
		c.Placement = uint32(n)
	case 'P':
		c.parent = uint32(n)
	case 'm':
		c.More = n == 1
	case 'U':
		c.Virtual = n == 1
	case 'C':
		c.KeepsCursor = n == 1
	case 'z':
		c.Z = n
		return err == nil && n >= math.MinInt32 && n <= math.MaxInt32
	default:
		numbers := [...]*int{
			'q': &c.Quiet, 'f': &c.format, 's': &c.size.X, 'v': &c.size.Y, 'S': &c.fileBytes, 'O': &c.fileOffset,
			'x': &c.Corner.X, 'y': &c.Corner.Y, 'w': &c.Extent.X, 'h': &c.Extent.Y,
			'X': &c.Offset.X, 'Y': &c.Offset.Y, 'c': &c.Cells.X, 'r': &c.Cells.Y,
		}
		if int(key) >= len(numbers) || numbers[key] == nil {
			return true
		}
		*numbers[key] = n
	}
	return err == nil && n >= 0 && n <= math.MaxUint32
}

// Check refuses a command that cannot be carried out, whatever its data.
func (c *Command) Check() error {
	switch {
	case c.ID != 0 && c.Number != 0:
		return errBothNames
	case c.parent != 0:
		return ErrUnsupported
	}
	return nil
}

// Reply returns the answer to a command that ended with err, or "" if it gets none. id is its image's.
func (c *Command) Reply(id uint32, err error) string {
	if c.ID == 0 && c.Number == 0 || c.Quiet > 1 || c.Quiet == 1 && err == nil {
		return ""
	}
	var keys []byte
	for i, value := range []uint32{id, c.Number, c.Placement} {
		if value != 0 {
			keys = fmt.Appendf(keys, ",%c=%d", "iIp"[i], value)
		}
	}
	var outcome Error
	switch {
	case err == nil:
		outcome = "OK"
	case errors.As(err, &outcome):
	case errors.Is(err, picture.ErrTooLarge):
		outcome = "EFBIG:" + Error(err.Error())
	default:
		outcome = "EINVAL:" + Error(picture.ErrBroken.Error())
	}
	return fmt.Sprintf("\x1b_G%s;%s\x1b\\", bytes.TrimPrefix(keys, []byte(",")), outcome)
}

// Place lays an image out on cells of that size.
func (l Layout) Place(img *picture.Image, cell image.Point) (picture.Placement, error) {
	source := image.Rectangle{Min: l.Corner, Max: img.Size()}
	if l.Extent.X > 0 {
		source.Max.X = min(source.Max.X, l.Corner.X+l.Extent.X)
	}
	if l.Extent.Y > 0 {
		source.Max.Y = min(source.Max.Y, l.Corner.Y+l.Extent.Y)
	}
	if source.Empty() {
		return picture.Placement{}, picture.ErrBroken
	}
	if l.Cells.X > picture.MaxCells || l.Cells.Y > picture.MaxCells {
		return picture.Placement{}, picture.ErrTooLarge
	}
	offset, block := image.Pt(min(l.Offset.X, cell.X-1), min(l.Offset.Y, cell.Y-1)), picture.Times(l.Cells, cell)
	size := image.Pt(max(block.X-offset.X, 0), max(block.Y-offset.Y, 0))
	boxed := l.Cells.X > 0 && l.Cells.Y > 0
	if l.Virtual || !boxed { // otherwise it is stretched
		size = picture.Fit(source.Size(), size)
	}
	if l.Virtual && boxed {
		offset = block.Sub(size).Div(2)
	}
	p := picture.Place(img, image.Rectangle{Min: offset, Max: offset.Add(size)}, cell)
	p.Source, p.Cells = source, image.Pt(max(p.Cells.X, l.Cells.X), max(p.Cells.Y, l.Cells.Y))
	return p, p.Check()
}
