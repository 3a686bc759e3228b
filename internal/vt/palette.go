package vt

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// The colours that follow the 256 indexed ones, in the order of OSC 10, 11 and 12, and then
// xterm's special colours, in the order of OSC 5.
const (
	foregroundSlot = 256 + iota
	backgroundSlot
	cursorSlot
	boldSlot
	underlineSlot
	blinkSlot
	reverseSlot
	italicSlot
	paletteSlots
)

// palette holds the colours that a program has redefined, and 0 for the rest. It is replaced,
// never changed, so that snapshots can share it. nil means that there are none.
type palette struct {
	slots [paletteSlots]Color
	// special says which of the special colours are in use.
	special [paletteSlots - boldSlot]bool
}

// foreground returns the colour of text that has none of its own.
func (p *palette) foreground(s *Style) Color {
	for i, has := range [...]bool{s.Attrs&Bold != 0, s.Underline != NoUnderline, s.Attrs&Blink != 0, s.Attrs&Reverse != 0, s.Attrs&Italic != 0} {
		if has && p.special[i] && p.slots[boldSlot+i] != 0 {
			return p.slots[boldSlot+i]
		}
	}
	return p.slots[foregroundSlot]
}

// apply gives cells the redefined colours, which so affect this terminal alone.
func (p *palette) apply(cells []Cell) {
	if p == nil {
		return
	}
	lookUp := func(c, def Color) Color {
		if i, ok := c.Index(); ok {
			return cmp.Or(p.slots[i], c)
		}
		return cmp.Or(c, def)
	}
	for x := range cells {
		s := &cells[x].Style
		s.Fg, s.Bg = lookUp(s.Fg, p.foreground(s)), lookUp(s.Bg, p.slots[backgroundSlot])
		s.UnderlineColor = lookUp(s.UnderlineColor, 0)
	}
}

// setColors redefines the slots from first up to end; 0 gives them back their defaults.
func (e *native) setColors(first, end int, c Color) {
	e.changePalette(func(p *palette) {
		for slot := first; slot < end; slot++ {
			p.slots[slot] = c
		}
	})
}

func (e *native) changePalette(change func(*palette)) {
	var next palette
	if e.colors != nil {
		next = *e.colors
	}
	before := next
	if change(&next); next == before {
		return
	}
	if e.colors = &next; next == (palette{}) {
		e.colors = nil
	}
	for _, s := range e.screens {
		for _, r := range s.rows {
			r.version = 0
		}
	}
}

// xtermColors holds xterm's first sixteen colours.
var xtermColors = [16]Color{
	0x000000, 0xcd0000, 0x00cd00, 0xcdcd00, 0x0000ee, 0xcd00cd, 0x00cdcd, 0xe5e5e5,
	0x7f7f7f, 0xff0000, 0x00ff00, 0xffff00, 0x5c5cff, 0xff00ff, 0x00ffff, 0xffffff,
}

// color returns the RGB value that a slot is shown in, as far as that is known.
func (e *native) color(slot int) Color {
	switch {
	case e.colors != nil && e.colors.slots[slot] != 0:
		return e.colors.slots[slot]
	case slot == foregroundSlot:
		return cmp.Or(e.outer.Fg, rgbColor|xtermColors[7])
	case slot == backgroundSlot:
		return cmp.Or(e.outer.Bg, rgbColor|xtermColors[0])
	case slot >= cursorSlot:
		return e.color(foregroundSlot)
	case slot < 16:
		return cmp.Or(e.outer.Palette[slot], rgbColor|xtermColors[slot])
	}
	r, g, b, _ := ansi.IndexedColor(slot).RGBA()
	return RGB(uint8(r>>8), uint8(g>>8), uint8(b>>8))
}

// colorCommand sets a slot or, for "?", reports it under the name that the program used.
func (e *native) colorCommand(slot int, name, spec, terminator string) {
	if spec == "?" {
		r, g, b, _ := e.color(slot).RGB()
		e.reply("\x1b]%s;rgb:%04x/%04x/%04x%s", name, int(r)*0x101, int(g)*0x101, int(b)*0x101, terminator)
	} else if c, ok := parseColor(spec); ok {
		e.setColors(slot, slot+1, c)
	}
}

// slotOf returns the slot that a number names: in OSC 5 a special colour, and in OSC 4 an indexed
// one or, after those, a special one.
func slotOf(number string, special bool) (slot, n int, ok bool) {
	const indexed = 256
	parsed, err := strconv.ParseUint(number, 10, 16)
	if slot = int(parsed); special {
		slot += boldSlot
	} else if slot >= indexed {
		slot += boldSlot - indexed
	}
	return slot, int(parsed), err == nil && slot < paletteSlots
}

// numberedColors is OSC 4 and 5: pairs of a number and a colour.
func (e *native) numberedColors(command int, args, terminator string) {
	for pair := strings.Split(args, ";"); len(pair) >= 2; pair = pair[2:] {
		if slot, n, ok := slotOf(pair[0], command == 5); ok {
			e.colorCommand(slot, strconv.Itoa(command)+";"+strconv.Itoa(n), pair[1], terminator)
		}
	}
}

// useSpecialColors is OSC 6 and 106: pairs of a number and whether that colour is used.
func (e *native) useSpecialColors(args string) {
	for pair := strings.Split(args, ";"); len(pair) >= 2; pair = pair[2:] {
		if _, n, ok := slotOf(pair[0], true); ok {
			e.changePalette(func(p *palette) { p.special[n] = pair[1] != "0" })
		}
	}
}

// dynamicColors is OSC 10, 11 and 12. Each further argument is for the next of them.
func (e *native) dynamicColors(command int, args, terminator string) {
	for spec := range strings.SplitSeq(args, ";") {
		if slot := foregroundSlot + command - 10; slot <= cursorSlot {
			e.colorCommand(slot, strconv.Itoa(command), spec, terminator)
		}
		command++
	}
}

// resetNumberedColors is OSC 104 and 105.
func (e *native) resetNumberedColors(args string, special bool) {
	if args == "" && special {
		e.setColors(boldSlot, paletteSlots, 0)
	} else if args == "" {
		e.setColors(0, foregroundSlot, 0)
	}
	for number := range strings.SplitSeq(args, ";") {
		if slot, _, ok := slotOf(number, special); ok {
			e.setColors(slot, slot+1, 0)
		}
	}
}

// parseColor reads X11's rgb:R/G/B and #RGB, each with one to four digits a component.
func parseColor(spec string) (Color, bool) {
	rest, scaled := strings.CutPrefix(spec, "rgb:")
	parts := strings.Split(rest, "/")
	if n := len(spec) / 3; !scaled {
		if len(spec) != 1+3*n || spec[0] != '#' {
			return 0, false
		}
		parts = []string{spec[1 : 1+n], spec[1+n : 1+2*n], spec[1+2*n:]}
	}
	var c Color
	for _, part := range parts {
		value, err := strconv.ParseUint(part, 16, 16)
		if err != nil || len(part) > 4 {
			return 0, false
		}
		if bits := 4 * len(part); scaled {
			value = value * 0xffff / (1<<bits - 1)
		} else {
			value <<= 16 - bits
		}
		c = c<<8 | Color(value>>8)
	}
	return rgbColor | c, len(parts) == 3
}
