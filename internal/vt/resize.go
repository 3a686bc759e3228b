package vt

import "slices"

// Resize rewraps the primary screen and cuts the alternate one, whose program draws it again.
// The cost depends on the screen's size alone.
func (e *native) Resize(size Size) {
	if size = size.bounded(); size == e.size {
		return
	}
	if e.modes.AltScreen {
		hidden := cursor{x: e.primaryCursor.Col, y: e.primaryCursor.Row}
		e.resizePrimary(size, &hidden)
		e.primaryCursor = Position{Row: hidden.y, Col: hidden.x}
		e.resizeAlternate(size)
	} else {
		e.resizePrimary(size, &e.cursor)
		e.screens[alternate].rows = nil
	}
	e.screens[alternate].saved.keepWithin(size)
	e.size, e.rows = size, e.screen().rows
	e.pictures.overhang = nil
	e.resetMargins()
	e.resizeTabs()
}

func (c *cursor) keepWithin(size Size) { c.place(Position{Row: c.y, Col: c.column()}, size) }

// place puts the cursor at a place in the text, where a column past the last is a pending wrap.
func (c *cursor) place(at Position, size Size) {
	c.x, c.y = min(at.Col, size.Cols-1), clamp(at.Row, 0, size.Rows-1)
	c.wrapNext = at.Col == size.Cols
}

func (e *native) resizeAlternate(size Size) {
	gone := max(0, e.y+1-size.Rows)
	rows := blankRows(size)
	for y, r := range e.rows[gone:min(len(e.rows), gone+size.Rows)] {
		rows[y] = r.cropped(size.Cols)
	}
	e.screens[alternate].rows = rows
	e.place(Position{Row: e.y - gone, Col: min(e.column(), max(e.x, size.Cols-1))}, size)
}

func (e *native) resizePrimary(size Size, c *cursor) {
	s := &e.screens[primary]
	old := s.rows[:max(len(written(s.rows)), c.y+1)]
	blankBelow := len(s.rows) - len(old)
	cursorAt := &anchor{old: old[c.y], col: c.column()}
	savedAt := &anchor{old: s.rows[s.saved.y], col: s.saved.column(), now: Position{Row: -1}}

	redrawn := min(e.redrawnFrom(c.x, c.y), len(old))
	if p := &e.prompt; p.uncut != nil {
		redrawn = max(0, c.y-p.uncutCursor.Row)
		old = slices.Concat(old[:redrawn], p.uncut[max(0, p.uncutCursor.Row-c.y):])
		cursorAt.old, cursorAt.col = p.uncut[p.uncutCursor.Row], p.uncutCursor.Col
	} else if redrawn < len(old) {
		p.uncut, p.uncutCursor = slices.Clone(old[redrawn:]), Position{Row: c.y - redrawn, Col: c.column()}
	}

	var rows []*row
	w := newRewrapper(size.Cols, func(r *row) *row {
		rows = append(rows, r)
		return newRow(size.Cols)
	})
	for _, rec := range e.history.pop(size) {
		w.addRecord(rec)
	}
	oldTop := len(rows)
	for y, r := range old {
		if y >= redrawn || size.Cols == e.size.Cols {
			w.addAsIs(r, cursorAt, savedAt)
		} else {
			w.add(r, cursorAt, savedAt)
		}
	}
	if w.x > 0 || cursorAt.now.Row == len(rows) {
		w.endRow(false)
	}
	if redrawn < len(old) {
		// What a shell shows below its cursor is not worth losing the cursor for.
		rows = rows[:min(len(rows), cursorAt.now.Row+size.Rows)]
	}

	// More rows of text use up the blank rows below, and then push the top into the history.
	// Fewer, or a taller screen, bring history back and leave as many rows blank as before.
	top := max(len(rows)-size.Rows, clamp(len(rows)+blankBelow-size.Rows, 0, oldTop))
	for _, r := range rows[:top] {
		e.history.push(r)
	}
	s.rows = slices.Concat(rows[top:], blankRows(Size{Cols: size.Cols, Rows: size.Rows - len(rows[top:])}))
	c.place(Position{Row: cursorAt.now.Row - top, Col: cursorAt.now.Col}, size)
	if savedAt.now.Row >= 0 {
		s.saved.place(Position{Row: savedAt.now.Row - top, Col: savedAt.now.Col}, size)
	} else {
		s.saved.keepWithin(size)
	}
}
