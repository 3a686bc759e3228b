package vt

import "strings"

// prompt is what OSC 133 has told of the shell.
//
// When the width changes, bash, zsh and fish move up as many rows as their prompt and line took
// before, erase, and draw them again. Had those rows been rewrapped, the shell would leave a piece
// of the old prompt behind or erase earlier output. So they are cut to the new width instead.
type prompt struct {
	// shown is set from the start of a prompt to the start of a command's output.
	shown  bool
	redraw redraw
	// uncut holds those rows as they were, and uncutCursor the cursor among them, until the shell writes
	// again: it does not if the width is back to what it was before it looks.
	uncut       []*row
	uncutCursor Position
}

// redraw says how much a shell draws again, as the option of that name on mark A does.
type redraw uint8

const (
	redrawsAll      redraw = iota
	redrawsLastLine        // redraw=last: bash leaves the upper lines of its prompt alone
	redrawsNothing         // redraw=0
)

func (e *native) shellMark(args string) {
	kind, options, _ := strings.Cut(args, ";")
	if kind == "A" {
		if k := option(options, ";", "k"); k != "" && k != "i" {
			return // a right-hand or continuation prompt
		}
		e.EndRunningStatus() // also that of a program that died on the alternate screen
		e.pictures.transfer = nil
	}
	if e.modes.AltScreen {
		return
	}
	switch kind {
	case "A":
		e.prompt = prompt{shown: true}
		switch option(options, ";", "redraw") {
		case "last":
			e.prompt.redraw = redrawsLastLine
		case "0":
			e.prompt.redraw = redrawsNothing
		}
		if e.x == 0 {
			// zsh and fish reach a fresh row by letting spaces wrap.
			e.unwrap(e.y - 1)
		}
		e.mark(PromptStart)
	case "B":
		e.mark(InputStart)
	case "C":
		e.prompt.shown = false
		e.mark(OutputStart)
	case "D":
		e.prompt.shown = false
		e.mark(OutputEnd)
	}
}

func (e *native) mark(kind CommandBoundary) { e.rows[e.y].marks[kind] = uint16(e.column() + 1) }

// column returns the cursor's place in its row's text: past the last column if a wrap is pending.
func (c *cursor) column() int {
	if c.wrapNext {
		return c.x + 1
	}
	return c.x
}

// promptRow returns the first row of the line that holds the current prompt's mark of a kind,
// looking up from row y of the primary screen. Without such a mark it takes the line of row y.
func (e *native) promptRow(y int, kind CommandBoundary) int {
	rows := e.screens[primary].rows
	for at := y; at >= 0; at-- {
		if marks := rows[at].marks; marks[kind] > 0 {
			y = at
			break
		} else if marks[PromptStart] > 0 || marks[OutputStart] > 0 {
			break
		}
	}
	for y > 0 && rows[y-1].wrapped && rows[y].marks[PromptStart] == 0 {
		y--
	}
	return y
}

// redrawnFrom returns the first row of the primary screen that the shell will draw again after a
// resize, given the cursor's place. If there is none it returns the number of rows.
func (e *native) redrawnFrom(x, y int) int {
	rows := e.screens[primary].rows
	// The start of a bare row is where a background job leaves the cursor, and nobody draws that
	// output again. But fish goes there too, with a line feed, when its line has filled a row.
	width, _ := rows[y].extent()
	bare := x == 0 && width == 0 && rows[y].marks == [markKinds]uint16{}
	if bare && y > 0 {
		above, _ := rows[y-1].extent()
		bare = !rows[y-1].wrapped && above < e.size.Cols
	}
	switch {
	case !e.prompt.shown || e.prompt.redraw == redrawsNothing || bare:
		return len(rows)
	case e.prompt.redraw == redrawsLastLine:
		return e.promptRow(y, InputStart)
	}
	return e.promptRow(y, PromptStart)
}
