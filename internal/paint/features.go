package paint

import (
	"slices"
	"strings"

	"berth/internal/envvar"
)

// Depth is how many colours a terminal has.
type Depth uint8

// The depths.
const (
	Monochrome Depth = iota
	Colors16
	Colors256
	TrueColor
)

// Features is what the outer terminal can do. No terminfo entry is needed: everything else that
// berth writes is common to the descendants of the VT102.
type Features struct {
	Colors Depth
	// NoColor keeps colour out of berth's own chrome. Programs decide for themselves.
	NoColor bool
	// Console is a terminal that would print a title, link or query rather than skip it.
	Console bool
	// BackgroundErase means that erased cells take the pen's background.
	BackgroundErase bool
	// Underlines means curly and coloured ones.
	Underlines    bool
	Synchronized  bool
	KittyKeyboard bool
	// SideMargins means that it can scroll some of its columns alone (DECLRMM).
	SideMargins bool
	// ProgramStatus means that it takes OSC 7501.
	ProgramStatus bool
	// The protocols for pictures. SixelColors is how many one may have, or 0 if that is not known.
	KittyPictures, Sixel, ITermPictures bool
	SixelColors                         int
	// Name is what the terminal calls itself, in lower case, or else a guess from its variables.
	Name string
}

// Detect guesses a terminal's features from the variables of a program started in it.
// Its replies to the queries improve on the guess.
func Detect(vars []string) Features {
	get := func(name string) string { return strings.ToLower(envvar.Get(vars, name)) }
	term, colorTerm := get("TERM"), get("COLORTERM")
	serial := term == "dumb" || strings.HasPrefix(term, "vt") && !strings.HasPrefix(term, "vte")
	f := Features{
		Colors:          Colors16,
		NoColor:         get("NO_COLOR") != "",
		Console:         serial || strings.HasPrefix(term, "linux"),
		BackgroundErase: containsAny(term, "xterm", "tmux", "linux", "rxvt", "foot", "alacritty", "wezterm"),
		Name:            term + " " + get("TERM_PROGRAM"),
	}
	f.ITermPictures = hasITermPictures(f.Name+" "+get("LC_TERMINAL")) && !f.isMultiplexer()
	// GNU screen hands on COLORTERM from outside, though it has no true colour of its own.
	claimed := (colorTerm == "truecolor" || colorTerm == "24bit") && get("STY") == ""
	switch {
	case serial:
		f.Colors = Monochrome
	case f.Console:
	case claimed || strings.HasSuffix(term, "-direct") || modern(term):
		f.Colors, f.Underlines = TrueColor, true
	case strings.Contains(term, "256col"):
		f.Colors = Colors256
	}
	return f
}

// modern reports whether a terminal of that name has true colour and every underline.
func modern(name string) bool {
	return containsAny(name, "kitty", "ghostty", "wezterm", "alacritty", "foot", "iterm2", "contour", "konsole", "vte(", "berth")
}

func hasITermPictures(name string) bool { return containsAny(name, "iterm", "wezterm", "mintty") }

// isMultiplexer reports whether the terminal is tmux or GNU screen, which hand on the variables of another.
func (f *Features) isMultiplexer() bool { return containsAny(f.Name, "tmux", "screen") }

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}
