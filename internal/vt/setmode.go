package vt

import "slices"

// privateModes lists the DEC private modes that can be set and reported. Saved screens depend on
// the order: add at the end.
var privateModes = [...]int{
	1, 5, 6, 7, 9, 12, 25, 40, 45, 47, 66, 69, 95,
	1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 1045, 1047, 1049, 2004, 2026,
	80, 8452, 41, 67,
}

// level is the terminal that a program has asked for with DECSCL, or 0 for all that berth has.
type level uint8

const (
	vt100Level level = 1 + iota
	_
	vt320Level
	vt420Level
	vt520Level
)

// has reports whether what came with a level is available.
func (l level) has(since level) bool { return l == 0 || l >= since }

// setLevel is DECSCL. Replies keep their 7-bit form.
func (e *native) setLevel(model int) {
	if e.softReset(); model > 60 && model <= 60+int(vt520Level) {
		e.level = level(model-60) % vt520Level
	}
}

func (e *native) ansiMode(mode int) *bool {
	switch mode {
	case 4: // IRM
		return &e.insert
	case 20: // LNM
		return &e.modes.Newline
	}
	return nil
}

// privateSwitch returns where a private mode is kept, if it is a plain switch.
func (e *native) privateSwitch(mode int) *bool {
	switch mode {
	case 1:
		return &e.modes.AppCursor
	case 5:
		return &e.modes.ReverseVideo
	case 6:
		return &e.origin
	case 7:
		return &e.autowrap
	case 12:
		return &e.blinkCursor
	case 40:
		return &e.allowColumnMode
	case 41:
		return &e.tabWraps
	case 45:
		return &e.reverseWrap
	case 66:
		return &e.modes.AppKeypad
	case 67:
		return &e.modes.BackspaceSendsBS
	case 69:
		return &e.sideMargins
	case 80:
		return &e.sixelInPlace
	case 95:
		return &e.keepOnColumns
	case 1004:
		return &e.modes.FocusEvents
	case 1045:
		return &e.reverseWrapAny
	case 2004:
		return &e.modes.BracketedPaste
	case 2026:
		return &e.modes.Synchronized
	case 8452:
		return &e.sixelCursorRight
	}
	return nil
}

// The private modes of each MouseTracking and MouseFormat.
var (
	trackingModes = [...]int{MouseOff: -1, MousePresses: 9, MouseClicks: 1000, MouseDrags: 1002, MouseMotion: 1003}
	formatModes   = [...]int{MouseBytes: -1, MouseUTF8: 1005, MouseSGR: 1006, MouseURXVT: 1015, MousePixels: 1016}
)

// privateMode reports whether one of privateModes is set.
func (e *native) privateMode(mode int) bool {
	switch on := e.privateSwitch(mode); {
	case on != nil:
		return *on
	case mode == 25:
		return !e.hideCursor
	case mode == 47 || mode == 1047 || mode == 1049:
		return e.modes.AltScreen
	}
	return mode == trackingModes[e.modes.Mouse] || mode == formatModes[e.modes.MouseFormat]
}

func (e *native) setPrivateMode(mode int, set bool) {
	if mode == 69 && !e.level.has(vt420Level) || mode == 95 && !e.level.has(vt520Level) {
		return
	}
	if mode == 2026 && !set && e.modes.Synchronized {
		e.frames++
	}
	if on := e.privateSwitch(mode); on != nil {
		*on = set
	}
	switch mode {
	case 3:
		e.switchColumns()
	case 6:
		e.address(1, 1)
	case 25:
		e.hideCursor = !set
	case 69:
		if !set {
			e.left, e.right = 0, e.size.Cols-1
		}
	case 9, 1000, 1002, 1003:
		if e.modes.Mouse = MouseOff; set {
			e.modes.Mouse = MouseTracking(slices.Index(trackingModes[:], mode))
		}
	case 1005, 1006, 1015, 1016:
		if format := MouseFormat(slices.Index(formatModes[:], mode)); set {
			e.modes.MouseFormat = format
		} else if e.modes.MouseFormat == format {
			e.modes.MouseFormat = MouseBytes
		}
	case 47, 1047, 1048, 1049:
		e.switchScreens(mode, set)
	}
}

// switchColumns is DECCOLM, which does all but change the width: that is the window's.
func (e *native) switchColumns() {
	if !e.allowColumnMode {
		return
	}
	e.resetMargins()
	e.moveTo(0, 0)
	if !e.keepOnColumns {
		e.clearScreen(spareNone)
	}
}

func (e *native) switchScreens(mode int, set bool) {
	withCursor := mode == 1048 || mode == 1049
	if withCursor && set {
		e.saveCursor()
	}
	if mode != 1048 {
		e.showScreen(set)
	}
	switch {
	case mode == 1049 && set:
		e.clearScreen(spareNone)
	case mode == 1047 && !set, mode == 1049:
		e.screens[alternate].rows = nil
	}
	if withCursor && !set {
		e.restoreCursor()
	}
}

func (e *native) showScreen(alt bool) {
	if alt && !e.modes.AltScreen {
		e.primaryCursor = Position{Row: e.y, Col: e.x}
	} else if !alt && e.modes.AltScreen {
		e.erasures++
	}
	e.modes.AltScreen, e.pictures.overhang = alt, nil
	if e.screen().rows == nil {
		e.screen().rows = blankRows(e.size)
	}
	e.rows = e.screen().rows
}

// keepPrivateMode is XTSAVE, or else XTRESTORE.
func (e *native) keepPrivateMode(mode int, save bool) {
	i := slices.Index(privateModes[:], mode)
	switch {
	case i < 0:
	case !save:
		if was := e.savedModes>>i&1 != 0; was != e.privateMode(mode) {
			e.setPrivateMode(mode, was)
		}
	case e.privateMode(mode):
		e.savedModes |= 1 << i
	default:
		e.savedModes &^= 1 << i
	}
}

// modifyKeys handles xterm's key modifier options, of which only modifyOtherKeys (4) is kept.
func (e *native) modifyKeys(c *csi) {
	resetsAll := c.count == 1 && c.params[0] == 0 && c.private == '>' && c.final == 'm'
	switch {
	case c.params[0] != 4 && !resetsAll:
	case c.private == '?':
		e.reply("\x1b[>4;%dm", e.modes.ModifyOtherKeys)
	case c.final == 'n':
		e.modes.ModifyOtherKeys = 0
	default:
		e.modes.ModifyOtherKeys = uint8(min(c.arg(1, 0), 2))
	}
}

const allKittyFlags = 31

func (e *native) kittyKeyboard(c *csi) {
	s, current, flags := e.screen(), e.Modes().KittyFlags, uint8(c.params[0]&allKittyFlags)
	switch c.private {
	case '?':
		e.reply("\x1b[?%du", current)
	case '>':
		s.kitty = pushBounded(s.kitty, flags, maxKittyStack)
	case '<':
		s.kitty = s.kitty[:max(0, len(s.kitty)-c.arg(0, 1))]
	case '=':
		switch c.arg(1, 1) {
		case 2:
			flags |= current
		case 3:
			flags = current &^ flags
		}
		s.kitty = append(s.kitty[:max(0, len(s.kitty)-1)], flags)
	}
}
