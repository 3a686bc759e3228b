package paint

import "strings"

// TrueColorChoice says whether the outer terminal is sent 24-bit colours.
type TrueColorChoice uint8

// The choices.
const (
	TrueColorAuto TrueColorChoice = iota
	TrueColorOn
	TrueColorOff
)

// Over returns the colours to use on a terminal that was found to have these.
func (c TrueColorChoice) Over(found Depth) Depth {
	switch c {
	case TrueColorOn:
		return TrueColor
	case TrueColorOff:
		return min(found, Colors256)
	default:
		return found
	}
}

// trueColorQuery sets a colour that is in no palette, and asks what the pen now is. GNU screen would
// pass the question on as text.
func (f *Features) trueColorQuery() string {
	if f.Colors == TrueColor || f.isMultiplexer() || strings.Contains(f.Name, "apple_terminal") {
		return ""
	}
	return "\x1b[48;2;1;2;3m\x1bP$qm\x1b\\\x1b[m"
}

// keptTrueColor reports whether a reply gives that colour back, in any of its spellings.
func keptTrueColor(reply string) bool {
	pen := strings.ReplaceAll(reply, ":", ";")
	return strings.HasPrefix(reply, "\x1bP1$r") && strings.Contains(pen, "48;2;") && strings.Contains(pen, ";1;2;3m")
}

// Colors returns what the terminal is known to have so far, whatever the scene chooses.
func (p *Painter) Colors() Depth {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.foundColors
}

// revise changes what is known of the terminal, and puts the scene's choice of colours over that.
func (p *Painter) revise(change func(*Features)) {
	f := &p.screen.features
	before := *f
	f.Colors = p.foundColors
	change(f)
	p.foundColors, f.Colors = f.Colors, p.stage.scene.TrueColor.Over(f.Colors)
	if f.Colors != before.Colors || f.Underlines != before.Underlines {
		if f.Colors < before.Colors || p.screen.depends(before) {
			p.pending |= clearFirst
		}
	}
}
