package config

import (
	"fmt"
	"strconv"
	"time"

	"berth/internal/barformat"
	"berth/internal/command"
)

// Bar is what the bar shows.
type Bar struct {
	Shown            bool
	Left, Right, Tab barformat.Format
	Interval         time.Duration
}

// Sidebar says when the sidebar is shown.
type Sidebar string

// The choices.
const (
	SidebarAuto Sidebar = "auto"
	SidebarOn   Sidebar = "on"
	SidebarOff  Sidebar = "off"
)

// A sidebarField takes auto, or whatever a switch does.
type sidebarField struct{ to *Sidebar }

func (f sidebarField) literal() string { return strconv.Quote(string(*f.to)) }
func (f sidebarField) accepts() string { return "auto, on or off" }

func (f sidebarField) set(text string) error {
	var on bool
	switch err := (switchField{&on}).set(text); {
	case fold(text) == string(SidebarAuto):
		*f.to = SidebarAuto
	case err != nil:
		return fmt.Errorf("unknown value %q (it takes %s)", text, f.accepts())
	case on:
		*f.to = SidebarOn
	default:
		*f.to = SidebarOff
	}
	return nil
}

type formatField struct{ to *barformat.Format }

func (f formatField) literal() string { return strconv.Quote(f.to.Text) }
func (f formatField) accepts() string { return "a format" }

func (f formatField) set(text string) error {
	parsed, err := barformat.Parse(text, func(name string) bool { return command.Lookup(name) != nil })
	if err == nil {
		*f.to = parsed
	}
	return err
}

// setColor applies an entry under [colors].
func (r *reader) setColor(e entry) error {
	names := barformat.RoleNames()
	i, err := choose("color", e.path[1], names)
	if err != nil {
		return err
	}
	name := "colors." + names[i]
	if len(e.path) > 2 || !e.value.isScalar() {
		return fmt.Errorf("%s takes one color", name)
	}
	if err := r.claim(name, e.line); err != nil {
		return err
	}
	if r.config.Colors[barformat.Text+barformat.Role(i)], err = barformat.ParseColor(e.value.text); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// isColor tells the colour "bar" from the option of that name.
func isColor(e entry) bool { return fold(e.path[0]) == "colors" && fold(e.name()) == "bar" }
