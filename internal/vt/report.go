package vt

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// No reply holds text that a program chose, except in hex: output could otherwise type a command.
const (
	// Programs read the number as xterm's patch level, and use newer mouse and key reports by it.
	secondaryAttributes = "\x1b[>41;390;0c"
	tertiaryAttributes  = "\x1bP!|00000000\x1b\\"
)

// reportAttributes names a VT420 with sixel, selective erase, side margins, colour, rectangles and a clipboard.
func (e *native) reportAttributes() {
	sixel := ""
	if e.takesPictures() {
		sixel = "4;"
	}
	e.reply("\x1b[?64;%s6;21;22;28;52c", sixel)
}

func (e *native) reportStatus(what int) {
	switch area := e.addressable(); what {
	case 5:
		e.reply("\x1b[0n")
	case 6:
		e.reply("\x1b[%d;%dR", max(e.y-area.top, 0)+1, max(e.x-area.left, 0)+1)
	}
}

func (e *native) reportPrivateStatus(c *csi) {
	switch area := e.addressable(); c.params[0] {
	case 6:
		e.reply("\x1b[?%d;%d;1R", max(e.y-area.top, 0)+1, max(e.x-area.left, 0)+1)
	case 15: // no printer
		e.reply("\x1b[?13n")
	case 25: // user-defined keys are locked
		e.reply("\x1b[?21n")
	case 26: // a North American keyboard, ready
		e.reply("\x1b[?27;1;0;0n")
	case 53, 55: // DEC's locator is not there, whatever xterm's mouse modes report
		e.reply("\x1b[?53n")
	case 56:
		e.reply("\x1b[?57;0n")
	case 62: // no room for macros
		e.reply("\x1b[0*{")
	case 63: // so their checksum is 0
		e.reply("\x1bP%d!~0000\x1b\\", c.arg(1, 0))
	case 75: // no errors on the line
		e.reply("\x1b[?70n")
	case 85: // one session
		e.reply("\x1b[?83n")
	case 996: // 1 for a dark background, 2 for a light one
		r, g, b, _ := e.color(backgroundSlot).RGB()
		e.reply("\x1b[?997;%dn", 1+(299*int(r)+587*int(g)+114*int(b))/128000)
	}
}

// The answers to DECRQM.
const (
	modeUnknown = iota
	modeSet
	modeReset
	modeAlwaysSet
	modeAlwaysReset
)

func modeState(on bool) int {
	if on {
		return modeSet
	}
	return modeReset
}

func (e *native) reportANSIMode(mode int) {
	state := modeUnknown
	switch on := e.ansiMode(mode); {
	case on != nil:
		state = modeState(*on)
	case mode == 12: // no local echo
		state = modeAlwaysSet
	case mode >= 1 && mode <= 19:
		state = modeAlwaysReset
	}
	if e.level.has(vt320Level) {
		e.reply("\x1b[%d;%d$y", mode, state)
	}
}

func (e *native) reportPrivateMode(mode int) {
	state := modeUnknown
	switch {
	case slices.Contains(privateModes[:], mode):
		state = modeState(e.privateMode(mode))
	case mode == 2 || mode == 8 || mode == 1070 || mode == 2027: // not a VT52; keys repeat; a palette for each sixel; clusters
		state = modeAlwaysSet
	case slices.Contains(absentModes[:], mode):
		state = modeAlwaysReset
	}
	if e.level.has(vt320Level) {
		e.reply("\x1b[?%d;%d$y", mode, state)
	}
}

// absentModes are those of DEC's terminals that berth lacks: 132 columns, smooth scrolling, two for
// printing, three for right-to-left text, national sets, three for panning, and three for the keyboard and the line.
var absentModes = [...]int{3, 4, 18, 19, 34, 35, 36, 42, 60, 61, 64, 68, 73, 81}

// reportTabs is DECTABSR.
func (e *native) reportTabs() {
	var stops []byte
	for x, stop := range e.tabs {
		if stop && x > 0 {
			stops = appendParams(stops, '/', x+1)
		}
	}
	e.reply("\x1bP2$u%s\x1b\\", strings.TrimPrefix(string(stops), "/"))
}

// windowOperation reports sizes and keeps the title stack. A program cannot move or resize the
// window, or read its title.
func (e *native) windowOperation(c *csi) {
	width, height := e.outer.Cell().X, e.outer.Cell().Y
	const iconOnly = 1
	switch op := c.params[0]; {
	case op == 11:
		e.reply("\x1b[1t")
	case op == 14 || op == 15:
		e.reply("\x1b[%d;%d;%dt", op-10, e.size.Rows*height, e.size.Cols*width)
	case op == 16:
		e.reply("\x1b[6;%d;%dt", height, width)
	case op == 18 || op == 19:
		e.reply("\x1b[%d;%d;%dt", op-10, e.size.Rows, e.size.Cols)
	case op == 22 && c.arg(1, 0) != iconOnly:
		e.titleStack = pushBounded(e.titleStack, e.title, maxTitleStack)
	case op == 23 && c.arg(1, 0) != iconOnly && len(e.titleStack) > 0:
		last := len(e.titleStack) - 1
		e.setTitle(e.titleStack[last])
		e.titleStack = e.titleStack[:last]
	}
}

func (e *native) dcs(data []byte) {
	if name, ok := strings.CutPrefix(string(data), "$q"); ok { // DECRQSS
		if value, ok := e.setting(name); ok {
			e.reply("\x1bP1$r%s%s\x1b\\", value, name)
		} else {
			e.reply("\x1bP0$r\x1b\\")
		}
	} else if names, ok := strings.CutPrefix(string(data), "+q"); ok { // XTGETTCAP
		for name := range strings.SplitSeq(names, ";") {
			e.reportCapability(name)
		}
	}
}

// setting returns the parameters with which the sequence that ends in name would change nothing.
func (e *native) setting(name string) (params string, ok bool) {
	switch name {
	case "m":
		return string(appendSGRParams(nil, e.pen.Style)), true
	case "r":
		return fmt.Sprintf("%d;%d", e.top+1, e.bottom+1), true
	case "s":
		return fmt.Sprintf("%d;%d", e.left+1, e.right+1), true
	case " q":
		return fmt.Sprint(e.cursorShape), true
	case "\"p":
		return fmt.Sprintf("6%d;1", cmp.Or(e.level, vt420Level)), true
	case "$}", "$~": // there is no status line
		return "0", true
	case "\"q":
		return fmt.Sprint(int(e.pen.guard & decGuard)), true
	case "*x":
		if e.rectangleAttribute {
			return "2", true
		}
		return "0", true
	case "t", "*|":
		return fmt.Sprint(e.size.Rows), true
	case "$|":
		return fmt.Sprint(e.size.Cols), true
	}
	return "", false
}

func (e *native) reportCapability(hexName string) {
	name, err := hex.DecodeString(hexName)
	switch value, ok := capability(string(name)); {
	case err != nil:
		e.reply("\x1bP0+r\x1b\\")
	case !ok:
		e.reply("\x1bP0+r%X\x1b\\", name)
	case value == "":
		e.reply("\x1bP1+r%X\x1b\\", name)
	default:
		e.reply("\x1bP1+r%X=%X\x1b\\", name, value)
	}
}

// capability returns the terminfo capabilities that programs ask for because an installed
// xterm-256color entry may lack them.
func capability(name string) (value string, ok bool) {
	switch name {
	case "TN", "name":
		return "xterm-256color", true
	case "Co", "colors":
		return "256", true
	case "RGB":
		return "8", true
	case "Tc":
		return "", true
	case "Ms":
		return "\x1b]52;%p1%s;%p2%s\a", true
	case "Smulx":
		return "\x1b[4:%p1%dm", true
	case "Setulc":
		return "\x1b[58:2::%p1%{65536}%/%d:%p1%{256}%/%{255}%&%d:%p1%{255}%&%dm", true
	case "indn":
		return "\x1b[%p1%dS", true
	}
	return "", false
}
