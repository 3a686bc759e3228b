package vt

import (
	"encoding/binary"
	"unicode"
)

// codec writes values, or with in set reads them and checks their range. One list of fields so
// serves both to save and to restore.
type codec struct {
	out     []byte
	in      *reader
	version int
}

// fields lists an emulator's state, other than its size, rows and parser. A new field goes at the
// end, under a new SaveVersion or a new last flag, which in older screens reads as off.
func (e *native) fields(c *codec, pictures *savedPictures) {
	for _, cur := range [...]*cursor{&e.cursor, &e.screens[primary].saved, &e.screens[alternate].saved} {
		c.cursor(cur, e.size)
	}
	lastRow, lastCol := e.size.Rows-1, e.size.Cols-1
	if c.flags(&e.modes.AltScreen); e.modes.AltScreen {
		number(c, &e.primaryCursor.Row, 0, lastRow)
		number(c, &e.primaryCursor.Col, 0, lastCol)
	}
	number(c, &e.top, 0, lastRow)
	number(c, &e.bottom, e.top, lastRow)
	number(c, &e.left, 0, lastCol-1)
	number(c, &e.right, e.left+1, lastCol)
	for x := range e.tabs {
		c.flags(&e.tabs[x])
	}

	m := &e.modes
	c.flags(&m.AppCursor, &m.AppKeypad, &m.Newline, &m.BracketedPaste, &m.FocusEvents, &m.ReverseVideo, &m.Synchronized,
		&m.BackspaceSendsBS)
	number(c, &m.Mouse, MouseOff, MouseMotion)
	number(c, &m.MouseFormat, MouseBytes, MousePixels)
	number(c, &m.ModifyOtherKeys, 0, 2)
	for i := range e.screens {
		list(c, &e.screens[i].kitty, maxKittyStack, func(flags *uint8) { number(c, flags, 0, allKittyFlags) })
	}
	c.flags(&e.autowrap, &e.insert, &e.hideCursor, &e.reverseWrap, &e.reverseWrapAny, &e.sideMargins,
		&e.allowColumnMode, &e.keepOnColumns, &e.blinkCursor, &e.rectangleAttribute, &e.guarded,
		&e.sixelInPlace, &e.sixelCursorRight, &e.tabWraps)
	number(c, &e.savedModes, 0, 1<<len(privateModes)-1)
	number(c, &e.cursorShape, 0, lastCursorShape)
	number(c, &e.singleShift, 0, 3)
	if number(c, &e.lastChar, 0, unicode.MaxRune); traitsOf(e.lastChar).width() == 0 {
		e.lastChar = 0
	}

	c.title(&e.title)
	list(c, &e.titleStack, maxTitleStack, c.title)
	c.text(&e.dir, maxOSCBytes)
	c.text(&e.notification.title, maxTitleBytes)
	c.text(&e.notification.body, maxBodyBytes)
	c.palette(&e.colors)
	hasPictures := e.pictures.lastSerial > 0 || len(pictures.names) > 0
	hasLevel := e.level != 0
	c.flags(&e.prompt.shown, &hasPictures, &hasLevel)
	number(c, &e.prompt.redraw, redrawsAll, redrawsNothing)
	number(c, &e.history.recent, 0, 1<<31-1)
	if c.version >= 2 {
		list(c, &e.statuses.records, maxStatusRecords, func(s *Status) { c.status(s, Idle) })
		c.status(&e.statuses.bar, NoState)
	}
	if hasLevel {
		number(c, &e.level, vt100Level, vt420Level)
	}
	if hasPictures {
		c.pictures(&e.pictures, pictures)
	}
}

func number[T ~int | ~int32 | ~uint8 | ~uint32 | ~uint64](c *codec, value *T, lo, hi T) {
	if c.in == nil {
		c.out = binary.AppendUvarint(c.out, uint64(*value))
		return
	}
	n := uint64(c.in.number())
	if n < uint64(lo) || n > uint64(hi) {
		n, c.in.bad = uint64(lo), true
	}
	*value = T(n)
}

func list[T any](c *codec, items *[]T, limit int, item func(*T)) {
	n := len(*items)
	if number(c, &n, 0, limit); c.in != nil {
		*items = make([]T, n)
	}
	for i := range *items {
		item(&(*items)[i])
	}
}

// flags takes up to 31 switches as the bits of one number.
func (c *codec) flags(flags ...*bool) {
	bits := 0
	for i, on := range flags {
		if *on {
			bits |= 1 << i
		}
	}
	number(c, &bits, 0, 1<<len(flags)-1)
	for i, on := range flags {
		*on = bits>>i&1 != 0
	}
}

func (c *codec) text(text *string, limit int) {
	if c.in == nil {
		c.out = appendSized(c.out, *text)
	} else if *text = string(c.in.sized()); len(*text) > limit {
		c.in.bad = true
	}
}

func (c *codec) title(title *string) {
	c.text(title, maxTitleBytes)
	*title = printable(*title, maxTitleBytes)
}

func (c *codec) status(s *Status, least State) {
	number(c, &s.State, least, Blocked)
	number(c, &s.Kind, NoKind, Auth)
	number(c, &s.Progress, 0, 100)
	c.flags(&s.HasProgress)
	for _, text := range [...]*string{&s.ID, &s.App, &s.Title, &s.Message} {
		c.text(text, maxStatusMessage)
	}
	if c.in != nil {
		*s = s.Valid()
	}
}

func (c *codec) size(size *Size) {
	number(c, &size.Cols, MinSize.Cols, MaxSize.Cols)
	number(c, &size.Rows, MinSize.Rows, MaxSize.Rows)
}

func (c *codec) cursor(cur *cursor, size Size) {
	number(c, &cur.x, 0, size.Cols-1)
	number(c, &cur.y, 0, size.Rows-1)
	c.flags(&cur.wrapNext, &cur.origin)
	for i := range cur.charsets {
		number(c, &cur.charsets[i], asciiSet, britishSet)
	}
	if number(c, &cur.shift, 0, 3); c.in == nil {
		c.out = appendPen(c.out, &cur.pen)
	} else {
		cur.pen = c.in.pen()
	}
}

func (c *codec) palette(p **palette) {
	present, hasSpecial := *p != nil, *p != nil
	if c.flags(&present, &hasSpecial); !present {
		return
	}
	colors := new(palette)
	if *p != nil {
		*colors = **p
	}
	slots := colors.slots[:boldSlot]
	if hasSpecial {
		slots = colors.slots[:]
		for i := range colors.special {
			c.flags(&colors.special[i])
		}
	}
	for i := range slots {
		if number(c, &slots[i], 0, rgbColor|0xffffff); slots[i] < rgbColor {
			slots[i] = 0
		}
	}
	*p = colors
}
