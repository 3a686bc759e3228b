package vt

import (
	"bytes"
	"image"

	"berth/internal/picture"
	"berth/internal/picture/iterm"
	"berth/internal/picture/kitty"
	"berth/internal/picture/sixel"
)

// How the strings of kitty's and iTerm2's protocols start.
const (
	kittyStart = "\x1b_G"
	itermStart = "\x1b]1337;"
)

// isPicture reports whether a string, given from its ESC on, belongs to one of the three protocols.
func isPicture(held []byte) bool {
	if held[1] == 'P' {
		_, ok := sixel.Cut(held[2:])
		return ok
	}
	return bytes.HasPrefix(held, []byte(kittyStart)) || bytes.HasPrefix(held, []byte(itermStart))
}

func (e *native) picture(held []byte) {
	switch {
	case !e.takesPictures():
	case held[1] == 'P':
		data, _ := sixel.Cut(held[2:])
		e.sixel(data)
	case held[1] == '_':
		e.kittyGraphics(held[len(kittyStart):])
	default:
		e.itermCommand(held[len(itermStart):])
	}
}

// transfer is a picture whose data comes in several sequences. It has a command or a file.
type transfer struct {
	picture.Upload
	command *kitty.Command
	file    *iterm.File
}

// holdUnfinished counts the bytes of a picture that has yet to end against the server's limit.
func (e *native) holdUnfinished() {
	all, held := &e.pictures, e.parser.pictureBytes()
	if all.transfer != nil {
		held += all.transfer.Len()
	}
	if held == 0 && !all.holding {
		return
	}
	if all.holding = e.options.Pictures != nil && e.album().Hold(held) && held > 0; all.holding || held == 0 {
		return
	}
	if e.parser.dropPicture(); all.transfer != nil {
		all.transfer.Refuse()
	}
}

func (e *native) sixel(data []byte) {
	var img *picture.Image
	e.aside(func() {
		if size, err := sixel.Measure(data); err == nil {
			e.options.Pictures.Work(size, func() { img = picture.NewImage(sixel.Decode(data, size)) })
		}
	})
	if img == nil {
		return
	}
	layout := picture.Place(img, image.Rectangle{Max: img.Size()}, e.outer.Cell())
	if layout.Check() != nil {
		return
	}
	e.drawPicture(layout, func(p *placement) {
		if e.sixelInPlace {
			e.putInPlace(p, 0, 0)
			return
		}
		// A program that fills the alternate screen does not expect it to scroll.
		if e.putScrolling(p); e.sixelCursorRight {
			e.advance(p.Cells.X)
		} else if !e.modes.AltScreen || e.y != e.bottom {
			e.index()
		}
	})
}

// graphicsAttributes is XTSMGRAPHICS. Nothing can be changed, so each request gets the values.
func (e *native) graphicsAttributes(c *csi) {
	const (
		colors, geometry   = 1, 2
		set, readMaximum   = 3, 4
		badItem, badAction = 1, 2
		failure            = 3
	)
	item, action := c.params[0], c.arg(1, 0)
	screen := picture.Times(image.Pt(e.size.Cols, e.size.Rows), e.outer.Cell())
	switch {
	case item != colors && item != geometry:
		e.reply("\x1b[?%d;%d;0S", item, badItem)
	case action == 0 || action > readMaximum:
		e.reply("\x1b[?%d;%d;0S", item, badAction)
	case !e.takesPictures() || action == set && item == geometry:
		e.reply("\x1b[?%d;%d;0S", item, failure)
	case item == colors:
		e.reply("\x1b[?1;0;%dS", sixel.Colors)
	case action == readMaximum:
		e.reply("\x1b[?2;0;%d;%[1]dS", picture.MaxSquare)
	default:
		e.reply("\x1b[?2;0;%d;%dS", min(screen.X, picture.MaxSquare), min(screen.Y, picture.MaxSquare))
	}
}

// itermCommand is OSC 1337.
func (e *native) itermCommand(text []byte) {
	name, rest, _ := bytes.Cut(text, []byte("="))
	t := e.pictures.transfer
	switch string(name) {
	case "File", "MultipartFile":
		args, data, _ := bytes.Cut(rest, []byte(":"))
		t = &transfer{file: new(iterm.Parse(string(args[:min(len(args), maxOSCBytes)])))}
		if e.pictures.transfer = t; string(name) == "File" {
			t.Add(data)
			e.showFile(t)
		}
	case "FilePart":
		if t != nil && t.file != nil && t.file.Inline {
			t.Add(rest)
		}
	case "FileEnd":
		if t != nil && t.file != nil {
			e.showFile(t)
		}
	case "ReportCellSize":
		e.reply("%sReportCellSize=%d.0;%d.0;1.0\x1b\\", itermStart, e.outer.Cell().Y, e.outer.Cell().X)
	}
}

func (e *native) showFile(t *transfer) {
	if e.pictures.transfer = nil; !t.file.Inline {
		return
	}
	if e.wrapNext && e.autowrap {
		e.wrap()
	}
	room := iterm.Room{Screen: image.Pt(e.size.Cols, e.size.Rows), Cell: e.outer.Cell(), Cols: e.size.Cols - e.x}
	var layout picture.Placement
	var err error
	e.aside(func() {
		var file []byte
		if file, err = t.Bytes(); err == nil {
			layout, err = t.file.Load(file, room, e.options.Pictures)
		}
	})
	if err != nil {
		return
	}
	e.drawPicture(layout, func(p *placement) {
		if t.file.KeepsCursor {
			e.putInPlace(p, e.x, e.y)
		} else {
			e.putScrolling(p)
			e.advance(p.Cells.X)
		}
	})
}
