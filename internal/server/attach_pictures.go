package server

import (
	"image"

	"berth/internal/paint"
)

// maxCellSide is far more than any font's, and bounds the pixels that a picture is drawn with.
const maxCellSide = 256

// noteCell records the size of the terminal's cells: what the kernel says, or else what the terminal did.
func (a *attachment) noteCell(measured image.Point) {
	cell := a.reportedCell
	if measured.X > 0 && measured.Y > 0 {
		cell = measured
	}
	a.look.CellWidth, a.look.CellHeight = min(cell.X, maxCellSide), min(cell.Y, maxCellSide)
	cell = a.look.Cell()
	a.look.CellWidth, a.look.CellHeight = cell.X, cell.Y
}

// showPictures tells the painter how, by the config and by what is known of the terminal.
func (a *attachment) showPictures() {
	a.painter.SetPictures(paint.PictureOptions{
		Store: a.pictures, Protocol: a.config.Get().Pictures, Cell: a.look.Cell(), Background: a.look.Bg,
	})
}
