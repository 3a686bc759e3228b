package paint

import (
	"fmt"

	"berth/internal/vt"
)

// Enter returns what a client writes before it lends its terminal to a painter.
func (f Features) Enter() string {
	return f.unlessConsole("\x1b[22;0t") + "\x1b[?1049h" // the title is saved first
}

// Reset returns what undoes all that a painter may have set, even one that died in mid-sequence.
func (f Features) Reset() string {
	return f.unlessConsole("\x1b\\\x1b]8;;\x1b\\\x1b[<u\x1b[>4m\x1b[0 q"+endSideMargins) +
		"\x1b[?2026l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1006l\x1b[?1004l\x1b[?2004l\x1b>\x1b[?7h\x1b[r\x1b[m" + showCursor
}

// Leave returns what gives the terminal back as it was before Enter.
func (f Features) Leave() string {
	// The erase is for terminals that have no second screen.
	return f.Reset() + "\x1b[H\x1b[2J\x1b[?1049l" + f.unlessConsole("\x1b[23;0t")
}

func (f Features) unlessConsole(sequences string) string {
	if f.Console {
		return ""
	}
	return sequences
}

// inputModes is how the outer terminal reports keys and the mouse. It is asked for no more than
// the focused program wants, so that keys arrive as that program would get them without berth.
type inputModes struct {
	// reports is pastes and focus, which berth always wants.
	reports   bool
	keypad    bool
	mouse     vt.MouseTracking
	kitty     uint8
	otherKeys uint8
}

func wantedModes(program vt.Modes, mouse bool, f Features) inputModes {
	m := inputModes{reports: true, keypad: program.AppKeypad, mouse: program.Mouse}
	if mouse {
		m.mouse = max(m.mouse, vt.MouseDrags)
	} else if m.mouse == vt.MousePresses {
		m.mouse = vt.MouseClicks
	}
	// With alternate keys a binding such as % is still known when it comes as Shift and 5.
	const alternateKeys = 4
	switch {
	case f.Console:
	case program.KittyFlags != 0 && f.KittyKeyboard:
		m.kitty = program.KittyFlags | alternateKeys
	case program.KittyFlags != 0:
		m.otherKeys = 2
	case program.ModifyOtherKeys > 0 && f.KittyKeyboard: // kitty itself has no modifyOtherKeys
		m.kitty = 1 | alternateKeys
	default:
		m.otherKeys = program.ModifyOtherKeys
	}
	return m
}

func (m inputModes) appendChange(out []byte, to inputModes) []byte {
	if to.reports && !m.reports {
		out = append(out, "\x1b[?2004h\x1b[?1004h"...)
	}
	if to.keypad && !m.keypad {
		out = append(out, "\x1b="...)
	} else if m.keypad && !to.keypad {
		out = append(out, "\x1b>"...)
	}
	if m.mouse != to.mouse {
		numbers := [...]int{vt.MouseClicks: 1000, vt.MouseDrags: 1002, vt.MouseMotion: 1003}
		if m.mouse != vt.MouseOff {
			out = fmt.Appendf(out, "\x1b[?%dl", numbers[m.mouse])
		}
		if to.mouse != vt.MouseOff {
			out = fmt.Appendf(out, "\x1b[?%dh\x1b[?1006h", numbers[to.mouse])
		}
	}
	if m.kitty != to.kitty { // berth never has more than one entry on the stack
		if m.kitty != 0 {
			out = append(out, "\x1b[<u"...)
		}
		if to.kitty != 0 {
			out = fmt.Appendf(out, "\x1b[>%du", to.kitty)
		}
	}
	if m.otherKeys != to.otherKeys && to.otherKeys == 0 {
		out = append(out, "\x1b[>4m"...)
	} else if m.otherKeys != to.otherKeys {
		out = fmt.Appendf(out, "\x1b[>4;%dm", to.otherKeys)
	}
	return out
}
