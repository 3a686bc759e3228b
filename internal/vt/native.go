package vt

import (
	"cmp"
	"fmt"
	"slices"
	"unicode/utf8"
)

// native is berth's own emulator. It follows xterm where xterm and DEC's terminals differ.
type native struct {
	options Options
	outer   Outer
	parser  parser
	size    Size
	history history
	// erasures is for Snapshot.Erasures.
	erasures uint64

	screens [2]screen
	// rows is the rows of the screen that is shown.
	rows []*row
	cursor
	// primaryCursor is where the cursor left the primary screen, while the other is shown.
	primaryCursor Position
	margins
	tabs []bool

	modes Modes
	switches
	// savedModes holds what XTSAVE stored, in the order of privateModes.
	savedModes  uint64
	cursorShape uint8
	level       level
	frames      uint64
	// singleShift is the character set of the next character alone, or 0.
	singleShift uint8
	// lastChar is what REP repeats: the character just printed, or 0 after a control.
	lastChar rune
	// cluster is scratch space for join.
	cluster [maxClusterBytes + utf8.UTFMax]byte

	title, dir string
	titleStack []string
	colors     *palette
	// notification gathers the parts of an OSC 99.
	notification notification
	statuses     statuses
	prompt       prompt
	pictures     pictures
}

// The screens.
const (
	primary = iota
	alternate
)

// screen is what the primary and the alternate screen each have of their own.
type screen struct {
	// rows is nil for an alternate screen that is blank and not shown.
	rows  []*row
	saved cursor
	// kitty is the stack of keyboard flags.
	kitty []uint8
}

// cursor is what DECSC saves.
type cursor struct {
	x, y int
	// wrapNext is set when a character has filled the last column, and the cursor still stands on it.
	wrapNext bool
	origin   bool // DECOM
	pen      pen
	charsets [4]charset
	// shift is which of charsets is in use.
	shift uint8
}

// margins bound scrolling. All four lie inside the region.
type margins struct{ top, bottom, left, right int }

// switches are the modes that concern only the emulator.
type switches struct {
	autowrap, insert, hideCursor    bool
	reverseWrap, reverseWrapAny     bool
	sideMargins                     bool // DECLRMM
	allowColumnMode, keepOnColumns  bool // modes 40 and 95
	blinkCursor, rectangleAttribute bool // mode 12 and DECSACE
	sixelInPlace, sixelCursorRight  bool // DECSDM and mode 8452
	tabWraps                        bool // mode 41
	// guarded is set once a cell may be protected, so that erasing has to look.
	guarded bool
}

func newNative(o Options) *native {
	e := &native{options: o, outer: o.Outer, size: o.Size.bounded()}
	e.SetScrollback(o.Scrollback, o.ScrollbackBytes)
	e.screens[primary].rows = blankRows(e.size)
	e.hardReset()
	return e
}

// blankRows allocates the rows in one piece, so that closing a terminal frees whole pages.
func blankRows(size Size) []*row {
	all, rows := make([]row, size.Rows), make([]*row, size.Rows)
	for y := range rows {
		all[y].cols, rows[y] = size.Cols, &all[y]
	}
	return rows
}

func (e *native) Write(p []byte) { e.parse(e, p) }

// parse is Write for this emulator, or for one that is built on it.
func (e *native) parse(to performer, p []byte) {
	e.prompt.uncut = nil
	e.parser.write(to, p)
	e.holdUnfinished()
}

func (e *native) Size() Size           { return e.size }
func (e *native) Frames() uint64       { return e.frames }
func (e *native) Title() string        { return e.title }
func (e *native) Dir() string          { return e.dir }
func (e *native) Outer() Outer         { return e.outer }
func (e *native) SetOuter(outer Outer) { e.outer = outer }

func (e *native) SetScrollback(rows, bytes int) {
	rows, bytes = max(rows, 0), cmp.Or(max(bytes, 0), DefaultScrollbackBytes)
	if rows != e.history.maxLines || bytes != e.history.maxBytes {
		e.history.setLimits(rows, bytes)
		e.erasures++
	}
}

func (e *native) Cursor() Cursor {
	c := Cursor{X: e.x, Y: e.y, Visible: !e.hideCursor, Shape: e.cursorShape}
	if e.colors != nil {
		c.Color = e.colors.slots[cursorSlot]
	}
	return c
}

func (e *native) Modes() Modes {
	m := e.modes
	if stack := e.screen().kitty; len(stack) > 0 {
		m.KittyFlags = stack[len(stack)-1]
	}
	return m
}

func (e *native) Inspect() Details {
	d := Details{
		ScrollTop: e.top, ScrollBottom: e.bottom, HistoryBytes: e.history.size + e.history.tail.size,
		Insert: e.insert, Origin: e.origin, Wrap: e.autowrap,
	}
	if e.modes.AltScreen {
		d.SavedX, d.SavedY = e.primaryCursor.Col, e.primaryCursor.Row
	}
	return d
}

func (e *native) RowVersion(y int) uint64 { return e.rows[y].currentVersion() }

func (e *native) RowWidth(y int) int {
	if e.colors != nil { // blanks take those too
		return e.size.Cols
	}
	return e.rows[y].used
}

func (e *native) ReadRow(y int, dst []Cell) (wrapped bool) {
	e.rows[y].read(dst)
	e.colors.apply(dst)
	e.pictures.tileIndex().apply(e.rows[y], dst)
	return e.rows[y].wrapped
}

// Freeze puts the primary screen's text between the history and an alternate screen.
func (e *native) Freeze(history bool) *Text {
	t := &Text{cols: e.size.Cols, cursor: e.Cursor(), colors: e.colors, tiles: e.pictures.tileIndex(), screen: blockOf(e.rows)}
	if history {
		t.history, t.skip = e.history.snapshot()
		if hidden := written(e.screens[primary].rows); e.modes.AltScreen && len(hidden) > 0 {
			t.history = append(t.history, blockOf(hidden))
		}
	}
	return t
}

// written returns the rows down to the last that holds text.
func written(rows []*row) []*row {
	for ; len(rows) > 0; rows = rows[:len(rows)-1] {
		if width, _ := rows[len(rows)-1].extent(); width > 0 {
			break
		}
	}
	return rows
}

func (e *native) Compact() {
	e.history.compact()
	e.parser.compact()
	e.sweepPictures()
}

func (e *native) screen() *screen {
	if e.modes.AltScreen {
		return &e.screens[alternate]
	}
	return &e.screens[primary]
}

func (e *native) reply(format string, args ...any) {
	if e.options.Reply != nil {
		e.options.Reply(fmt.Appendf(nil, format, args...))
	}
}

func (e *native) notify(event Event) {
	if e.options.Notify != nil {
		e.options.Notify(event)
	}
}

func (e *native) ResetModes() {
	e.parser.reset()
	if e.modes.AltScreen {
		e.showScreen(false)
		e.x, e.y, e.wrapNext = e.primaryCursor.Col, e.primaryCursor.Row, false
		e.cursorShape = 0
	}
	e.softReset()
	e.modes, e.switches, e.level = Modes{}, switches{autowrap: true, guarded: e.guarded}, 0
	e.screens[primary].kitty, e.screens[alternate] = nil, screen{}
	e.notification, e.pictures.transfer = notification{}, nil
	e.holdUnfinished()
	e.EndRunningStatus()
}

// softReset is DECSTR.
func (e *native) softReset() {
	e.cursor = cursor{x: e.x, y: e.y, wrapNext: e.wrapNext}
	e.screen().saved = cursor{}
	e.resetMargins()
	e.switches = switches{autowrap: true, guarded: e.guarded, allowColumnMode: e.allowColumnMode}
	e.modes.AppCursor, e.modes.AppKeypad, e.modes.ModifyOtherKeys = false, false, 0
	e.singleShift = 0
}

// hardReset is RIS. The history stays, as do the title and the directory.
func (e *native) hardReset() {
	e.screens = [2]screen{{rows: e.screens[primary].rows}}
	e.rows = e.screens[primary].rows
	for _, r := range e.rows {
		r.reset()
	}
	e.cursor, e.modes, e.switches, e.level = cursor{}, Modes{}, switches{}, 0
	e.softReset()
	e.tabs = nil
	e.resizeTabs()
	e.savedModes, e.cursorShape, e.lastChar, e.history.recent = 0, 0, 0, 0
	e.titleStack, e.colors, e.notification, e.prompt = nil, nil, notification{}, prompt{}
	e.ReportStatus(Status{})
	e.resetPictures()
	e.erasures++
}

func (e *native) resetMargins() {
	e.margins = margins{bottom: e.size.Rows - 1, right: e.size.Cols - 1}
}

// resizeTabs gives new columns a stop at every eighth.
func (e *native) resizeTabs() {
	for x := len(e.tabs); x < e.size.Cols; x++ {
		e.tabs = append(e.tabs, x%8 == 0)
	}
	e.tabs = e.tabs[:e.size.Cols]
}

// pushBounded pushes on a stack that forgets its oldest entry when it is full.
func pushBounded[T any](stack []T, value T, limit int) []T {
	if len(stack) == limit {
		stack = slices.Delete(stack, 0, 1)
	}
	return append(stack, value)
}
