package vt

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
