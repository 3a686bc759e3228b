package barformat

import (
	"fmt"
	"image/color"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"berth/internal/suggest"
)

// Role is one of berth's own colours, which follow the theme.
type Role uint8

// The roles. Bar and Selected are backgrounds.
const (
	NoRole Role = iota
	Text
	Muted
	Strong
	Accent
	Good
	Bad
	Warning
	Border
	Bar
	Selected
	roles
)

// RoleNames lists the roles from Text on.
func RoleNames() []string {
	return []string{"text", "muted", "strong", "accent", "good", "bad", "warning", "border", "bar", "selected"}
}

func (r Role) String() string {
	if r == NoRole {
		return "default"
	}
	return RoleNames()[r-Text]
}

// Palette holds the colour that a person has chosen for each role, or nil.
type Palette [roles]color.Color

// Terminal is the outer terminal's own foreground or background.
type Terminal struct{}

// RGBA implements color.Color.
func (Terminal) RGBA() (r, g, b, a uint32) { return 0, 0, 0, 0 }

// ParseColor reads a colour as tmux writes it, or a bare number of the 256.
func ParseColor(text string) (color.Color, error) {
	word := suggest.Fold(text)
	names := []string{"black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}
	for _, name := range names {
		names = append(names, "bright"+name)
	}
	if i := slices.Index(names, word); i >= 0 {
		return ansi.BasicColor(i), nil
	}
	if word == "default" || word == "terminal" {
		return Terminal{}, nil
	}
	number := strings.ToLower(strings.TrimSpace(text))
	if digits, is := strings.CutPrefix(number, "#"); is && len(digits) == 6 {
		if n, err := strconv.ParseUint(digits, 16, 24); err == nil {
			return color.RGBA{uint8(n >> 16), uint8(n >> 8), uint8(n), 0xff}, nil
		}
	}
	if n, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(number, "colour"), "color"), 10, 8); err == nil {
		return ansi.IndexedColor(n), nil
	}
	return nil, fmt.Errorf(`%q is not a color such as red, brightblue, 208 (of 0 to 255) or "#ff8700"`, text)
}

// Paint is a colour in a style: a role, a fixed colour, or neither for what the bar has anyway.
type Paint struct {
	Role  Role
	Fixed color.Color
}

func parsePaint(word string) (Paint, error) {
	if i := slices.Index(RoleNames(), word); i >= 0 {
		return Paint{Role: Text + Role(i)}, nil
	}
	if word == "default" {
		return Paint{}, nil
	}
	fixed, err := ParseColor(word)
	return Paint{Fixed: fixed}, err
}
