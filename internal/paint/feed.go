package paint

import (
	"time"

	"berth/internal/vt"
)

const (
	// syncLimit is how long a program may keep its screen back while it draws a frame.
	syncLimit = time.Second
	// overrunLimit takes its place once a finished frame has gone unseen. A program that starts
	// each frame as it ends the last is never found between two, and would seem to stand still.
	overrunLimit = 50 * time.Millisecond
)

// feed is the painter's copy of a live screen, as it was when last fit to be seen.
type feed struct {
	source Source
	pace   pace
	// stale is set when the source has changed since the copy was made.
	stale bool
	// awaitsArt is set while a picture in the copy has yet to be drawn, and keeps the copy as it is.
	awaitsArt bool
	// heldUntil is when a frame that the program is drawing is shown as it is; zero between frames.
	heldUntil time.Time
	// frames is how many the program had finished when the copy was made.
	frames uint64

	// rows leave out the blanks at their ends. Their capacity is the screen's width.
	rows     [][]vt.Cell
	versions []uint64
	changed  []bool // rows that the last pull brought
	cursor   vt.Cursor
	modes    vt.Modes
	// spare is the rows of a feed that has left the scene, which the first copy fills if they have the size.
	spare [][]vt.Cell
}

// pull brings the copy up to date. It returns false if the screen may not be seen just now.
func (f *feed) pull(now time.Time) (ok bool) {
	if f.source.Held() {
		f.stale = false // a notification follows
		return false
	}
	f.source.View(func(screen vt.Emulator) {
		modes := screen.Modes()
		overrun, limit := screen.Frames() != f.frames, now.Add(syncLimit)
		if overrun {
			limit = now.Add(overrunLimit)
		}
		if f.heldUntil.IsZero() || limit.Before(f.heldUntil) {
			f.heldUntil = limit
		}
		if ok = !modes.Synchronized || f.rows == nil || !now.Before(f.heldUntil); !ok {
			return
		}
		if overrun || !modes.Synchronized { // a frame that never ends is not held a second time
			f.heldUntil = time.Time{}
		}
		f.copy(screen, modes)
	})
	f.stale = !ok
	return ok
}

func (f *feed) copy(screen vt.Emulator, modes vt.Modes) {
	size := screen.Size()
	if !hasSize(f.rows, size) {
		if f.rows, f.spare = f.spare, nil; !hasSize(f.rows, size) {
			f.rows = newGrid(size)
		}
		f.versions, f.changed = make([]uint64, size.Rows), make([]bool, size.Rows)
	}
	if modes.ReverseVideo != f.modes.ReverseVideo {
		clear(f.versions)
	}
	f.cursor, f.modes, f.frames = screen.Cursor(), modes, screen.Frames()
	for y, row := range f.rows {
		version := screen.RowVersion(y)
		if f.changed[y] = version != f.versions[y]; !f.changed[y] {
			continue
		}
		row = row[:size.Cols]
		if !modes.ReverseVideo {
			row = row[:screen.RowWidth(y)]
		}
		f.rows[y], f.versions[y] = row, version
		screen.ReadRow(y, row)
		if modes.ReverseVideo {
			for x := range row {
				row[x].Style.Attrs ^= vt.Reverse
			}
		}
	}
}

// due returns when a stale feed should next be pulled.
func (f *feed) due(now time.Time) time.Time {
	if f.pace.ready(now) && f.heldUntil.After(now) {
		return f.heldUntil
	}
	return f.pace.next()
}

func hasSize(rows [][]vt.Cell, size vt.Size) bool {
	return len(rows) == size.Rows && cap(rows[0]) == size.Cols
}

func newGrid(size vt.Size) [][]vt.Cell {
	cells := make([]vt.Cell, size.Cols*size.Rows)
	rows := make([][]vt.Cell, size.Rows)
	for y := range rows {
		rows[y], cells = cells[:size.Cols:size.Cols], cells[size.Cols:]
	}
	return rows
}

const (
	// A frame of a row or two is an echo or a progress bar; anything larger may be a flood.
	smallFrame     = 2 * time.Millisecond
	largeFrame     = 12 * time.Millisecond
	smallFrameRows = 2
	// burst lets the few writes that answer one key each go out at once.
	burst = 3 * smallFrame
)

// pace spaces one screen's frames: each runs up a debt, and the next waits until it is small.
type pace struct{ paid time.Time }

func (p *pace) next() time.Time          { return p.paid.Add(-burst) }
func (p *pace) ready(now time.Time) bool { return !now.Before(p.next()) }

func (p *pace) charge(now time.Time, changed []bool) {
	cost, rows := smallFrame, 0
	for _, c := range changed {
		if c {
			rows++
		}
	}
	if rows > smallFrameRows {
		cost = largeFrame
	}
	if p.paid.Before(now) {
		p.paid = now
	}
	p.paid = p.paid.Add(cost)
}
