package vt

// scrollOff scrolls the region up. Rows that leave the top of the primary screen join the history.
func (e *native) scrollOff(n int) {
	if e.top == 0 && !e.modes.AltScreen && e.fullWidth() {
		for _, r := range e.rows[:min(n, e.bottom+1)] {
			e.history.push(r)
		}
	}
	if e.scrollUp(e.top, n); e.pictures.overhang != nil && e.bottom == e.size.Rows-1 {
		e.scrollOverhang(n)
	}
}

// scrollUp moves the region's rows from top on up by n.
func (e *native) scrollUp(top, n int) {
	rows := e.rows[top : e.bottom+1]
	n = min(n, len(rows))
	switch {
	case !e.fullWidth():
		for y := range rows[n:] {
			rows[y].copyFrom(e.left, rows[y+n], e.left, e.right+1-e.left)
		}
	case n == 1:
		first := rows[0]
		copy(rows, rows[1:])
		rows[len(rows)-1] = first
	default:
		for y := range rows[n:] {
			rows[y], rows[y+n] = rows[y+n], rows[y]
		}
	}
	e.vacate(rows[len(rows)-n:])
	e.unwrap(top - 1)
}

// scrollDown moves the region's rows from top on down by n.
func (e *native) scrollDown(top, n int) {
	rows := e.rows[top : e.bottom+1]
	n = min(n, len(rows))
	for y := len(rows) - 1; y >= n; y-- {
		if e.fullWidth() {
			rows[y], rows[y-n] = rows[y-n], rows[y]
		} else {
			rows[y].copyFrom(e.left, rows[y-n], e.left, e.right+1-e.left)
		}
	}
	e.vacate(rows[:n])
	e.unwrap(top - 1)
	e.unwrap(e.bottom)
}

// vacate blanks rows between the side margins.
func (e *native) vacate(rows []*row) {
	for _, r := range rows {
		if e.fullWidth() {
			r.reset()
		}
		r.erase(e.left, e.right+1, e.pen.Bg)
	}
}

// unwrap records that row y, if there is one, no longer runs on into the next.
func (e *native) unwrap(y int) {
	if y >= 0 && e.rows[y].wrapped {
		e.rows[y].wrapped, e.rows[y].version = false, 0
	}
}

func (e *native) insertLines(n int) {
	if e.inRegion() {
		e.scrollDown(e.y, n)
		e.carriageReturn()
	}
}

func (e *native) deleteLines(n int) {
	if e.inRegion() {
		e.scrollUp(e.y, n)
		e.carriageReturn()
	}
}

// shiftChars is ICH for a positive n and DCH for a negative one.
func (e *native) shiftChars(n int) {
	if e.betweenSides() {
		e.rows[e.y].shift(e.x, e.right+1, n, e.pen.Bg)
		e.wrapNext = false
	}
}

// shiftColumns moves the region's columns from x on to the right by n, which may be negative.
// It does nothing while the cursor is outside the region.
func (e *native) shiftColumns(x, n int) {
	if e.inRegion() {
		for _, r := range e.rows[e.top : e.bottom+1] {
			r.shift(x, e.right+1, n, e.pen.Bg)
		}
	}
}

// erase blanks the columns of row y from x up to end, but for those that it spares.
func (e *native) erase(y, x, end int, spare guard) {
	r := e.rows[y]
	if end >= e.size.Cols {
		end = e.size.Cols
		e.unwrap(y)
	}
	for at := x; e.guarded && at < min(end, r.used); at++ {
		if spare.spares(r.penOf(r.cells[at]).guard) {
			r.erase(x, at, e.pen.Bg)
			x = at + 1
		}
	}
	r.erase(x, end, e.pen.Bg)
}

// eraseInLine is EL and DECSEL.
func (e *native) eraseInLine(which int, spare guard) {
	switch which {
	case 0:
		e.erase(e.y, e.x, e.size.Cols, spare)
	case 1:
		e.erase(e.y, 0, e.x+1, spare)
	case 2:
		e.erase(e.y, 0, e.size.Cols, spare)
	default:
		return
	}
	e.wrapNext = false
}

// eraseInDisplay is ED and DECSED.
func (e *native) eraseInDisplay(which int, spare guard) {
	switch {
	case which == 2, which == 0 && e.x == 0 && e.y == 0:
		e.clearScreen(spare)
	case which == 0:
		e.eraseInLine(0, spare)
		e.eraseRows(e.y+1, e.size.Rows, spare)
	case which == 1:
		e.eraseInLine(1, spare)
		e.eraseRows(0, e.y, spare)
	case which == 3:
		e.history.clear()
		e.erasures++
	}
}

func (e *native) eraseRows(y, end int, spare guard) {
	if end == e.size.Rows {
		e.pictures.overhang = nil
	}
	for ; y < end; y++ {
		e.erase(y, 0, e.size.Cols, spare)
		e.rows[y].marks = [markKinds]uint16{}
	}
}

// clearScreen erases everything. As in tmux, what the primary screen showed joins the history.
func (e *native) clearScreen(spare guard) {
	if !e.modes.AltScreen {
		rows := written(e.rows)
		if e.prompt.shown {
			// A prompt that clears the screen is about to be drawn again.
			rows = written(e.rows[:e.promptRow(len(e.rows)-1, PromptStart)])
		}
		e.unwrap(len(rows) - 1)
		for _, r := range rows {
			e.history.push(r)
		}
		e.history.recent = 0
	}
	e.eraseRows(0, e.size.Rows, spare)
	if e.prompt.shown && !e.modes.AltScreen {
		e.mark(PromptStart)
	}
	e.wrapNext = false
}

// alignmentTest is DECALN.
func (e *native) alignmentTest() {
	e.origin = false
	e.resetMargins()
	e.moveTo(0, 0)
	for _, r := range e.rows {
		r.reset()
		r.fill(0, e.size.Cols, 'E', &pen{})
	}
}
