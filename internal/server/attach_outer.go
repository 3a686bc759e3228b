package server

import (
	"image"
	"os"
	"time"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/ttyio"
	"berth/internal/vt"
)

// outerTerminal is the terminal that a client has passed.
type outerTerminal struct{ *ttyio.File }

func takeOuter(file *os.File) (outerTerminal, error) {
	refusal := fault.New(fault.Unsupported, "cannot attach: the client passed no terminal that the server can use")
	if file == nil {
		return outerTerminal{}, refusal
	}
	tty := ttyio.New(file)
	// One that takes no deadline would block, and with it every terminal that it shows.
	if _, err := tty.Winsize(); err != nil || file.SetDeadline(time.Time{}) != nil {
		_ = file.Close()
		return outerTerminal{}, refusal
	}
	return outerTerminal{tty}, nil
}

// measure returns the terminal's size, which is made up if need be, and a cell's in pixels, which may be 0.
func (o outerTerminal) measure() (size vt.Size, cell image.Point) {
	ws, err := o.Winsize()
	if err != nil || ws.Col == 0 || ws.Row == 0 {
		ws = &unix.Winsize{Col: 80, Row: 24}
	}
	cell = image.Pt(int(ws.Xpixel/ws.Col), int(ws.Ypixel/ws.Row))
	return vt.Size{Cols: min(int(ws.Col), vt.MaxSize.Cols), Rows: min(int(ws.Row), vt.MaxSize.Rows)}, cell
}
