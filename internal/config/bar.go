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
type Sidebar int

// The choices.
const (
	SidebarAuto Sidebar = iota
	SidebarOn
	SidebarOff
)

var sidebarNames = []string{SidebarAuto: "auto", SidebarOn: "on", SidebarOff: "off"}

func (s Sidebar) String() string { return sidebarNames[s] }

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
