package paint

import (
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"berth/internal/picture/kitty"
	"berth/internal/vt"
)

// queriedColors is how much of the palette is asked for: the part that themes change.
const queriedColors = 16

// earlyQueries asks for synchronized output, side margins, the colours of sixel and kitty's pictures.
// Some terminals print these or take them to mean something else, so the screen is cleared after them.
// Terminal.app is one, and cannot be known by name over ssh.
func (f *Features) earlyQueries() string {
	const modes, sixelColors = "\x1b[?2026$p\x1b[?69$p", "\x1b[?1;1;0S"
	switch {
	case strings.Contains(f.Name, "apple_terminal"):
		return ""
	case f.isMultiplexer(): // it would take the last for a title
		return modes + sixelColors
	case strings.Contains(f.Name, "kitty"): // it would log an error
		return modes + kitty.Probe
	}
	return modes + sixelColors + kitty.Probe
}

// queries asks the terminal about itself. The last one is answered by every terminal, so its reply
// says that no more are coming.
func queries() []byte {
	out := []byte("\x1b[?u\x1b[>q\x1b[16t\x1b]10;?\x1b\\\x1b]11;?\x1b\\")
	for i := range queriedColors {
		out = fmt.Appendf(out, "\x1b]4;%d;?\x1b\\", i)
	}
	return append(out, statusQuery+"\x1b[c"...)
}

// learn takes what a reply says about the terminal's features.
func (f *Features) learn(reply string) {
	switch {
	case reply == "\x1b[?2026;1$y", reply == "\x1b[?2026;2$y":
		f.Synchronized = true
	case reply == "\x1b[?69;1$y", reply == "\x1b[?69;2$y":
		f.SideMargins = true
	case strings.HasPrefix(reply, "\x1b[?") && strings.HasSuffix(reply, "u"):
		f.KittyKeyboard = true
	case reply == kitty.ProbeReply:
		f.KittyPictures = true
	case strings.HasPrefix(reply, "\x1b[?1;0;") && strings.HasSuffix(reply, "S"):
		f.SixelColors, _ = strconv.Atoi(reply[len("\x1b[?1;0;") : len(reply)-1])
	case strings.HasPrefix(reply, "\x1b[?") && strings.HasSuffix(reply, "c"):
		// The first number is the model, and the others what it has.
		f.Sixel = slices.Contains(strings.Split(strings.TrimSuffix(reply, "c"), ";"), "4")
	case strings.HasPrefix(reply, "\x1b]7501;?"):
		f.ProgramStatus = true
	case keptTrueColor(reply):
		f.Colors = TrueColor
	case strings.HasPrefix(reply, "\x1bP>|"):
		f.Name = strings.ToLower(payload(reply, "\x1bP>|"))
		f.ITermPictures = hasITermPictures(f.Name)
		switch {
		case modern(f.Name), strings.HasPrefix(f.Name, "tmux"): // tmux reduces colours for its own terminal
			f.Colors, f.Underlines = TrueColor, true
		case strings.HasPrefix(f.Name, "xterm("):
			f.Colors, f.Underlines = max(f.Colors, Colors256), false
		}
	}
}

// LearnColor records in outer the colour that a reply holds, and reports whether it held one.
func LearnColor(outer *vt.Outer, reply string) bool {
	number, spec, _ := strings.Cut(payload(reply, "\x1b]"), ";")
	var target *vt.Color
	switch number {
	case "10":
		target = &outer.Fg
	case "11":
		target = &outer.Bg
	case "4":
		number, spec, _ = strings.Cut(spec, ";")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < queriedColors {
			target = &outer.Palette[i]
		}
	}
	c := convertColor(ansi.XParseColor(spec))
	if target == nil || c == 0 {
		return false
	}
	*target = c
	return true
}

// CellSize returns the size of a cell in pixels, if that is what a reply holds.
func CellSize(reply string) (cell image.Point, ok bool) {
	_, err := fmt.Sscanf(reply, "\x1b[6;%d;%dt", &cell.Y, &cell.X)
	return cell, err == nil && cell.X > 0 && cell.Y > 0
}

func payload(reply, introducer string) string {
	return strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(reply, introducer), "\a"), "\x1b\\")
}
