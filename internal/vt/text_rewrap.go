package vt

// Rewrapped returns the same text in rows of another width, and moves places in t to theirs in it.
func (t *Text) Rewrapped(cols int, places ...*Position) *Text {
	cols = Size{Cols: cols}.bounded().Cols
	// It is laid out from what the emulator left, so that nothing is lost from one width to the next.
	out := &Text{cols: cols, colors: t.colors, tiles: t.tiles, history: t.history, skip: t.skip, screen: t.screen}
	out.layOut.Do(func() {
		out.setBlocks(rewrapBlocks(append(t.history[:len(t.history):len(t.history)], t.screen), t.skip, cols))
	})
	top, cursor := Position{Row: t.Top()}, Position{Row: t.Top() + t.cursor.Y, Col: t.cursor.X}
	for _, at := range append(places, &top, &cursor) {
		*at = out.position(t.lineAndOffset(*at))
	}
	out.top, out.cursor = top.Row, t.cursor
	out.cursor.X, out.cursor.Y = cursor.Col, cursor.Row-top.Row
	return out
}

// lineAndOffset returns the number of the line that holds a place, and the cells before it in that line.
func (t *Text) lineAndOffset(at Position) (line, offset int) {
	row := clamp(at.Row, 0, t.Len()-1)
	for offset = at.Col; t.Wrapped(row - 1); row-- {
		offset += t.record(row - 1).width
	}
	number := t.blockAt(row)
	for _, b := range t.blocks[:number] {
		line += b.lines
	}
	for _, rec := range t.page(number).records[:row-t.firsts[number]] {
		if !rec.wrapped {
			line++
		}
	}
	return line, offset
}

// position undoes lineAndOffset, as far as the line reaches.
func (t *Text) position(line, offset int) Position {
	row, last := 0, t.Len()-1
	for _, b := range t.blocks {
		if b.lines >= line {
			break
		}
		row, line = row+b.rows, line-b.lines
	}
	for ; line > 0 && row < last; row++ {
		if !t.Wrapped(row) {
			line--
		}
	}
	for ; row < last && t.Wrapped(row) && offset >= t.record(row).width; row++ {
		offset -= t.record(row).width
	}
	return Position{Row: min(row, last), Col: min(offset, t.cols-1)}
}
