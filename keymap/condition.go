package keymap

import (
	"regexp"
	"slices"
)

// ProgramPattern compiles the regular expression of a Binding's If or Unless. It has to match a
// whole name, in any letter case.
func ProgramPattern(text string) (*regexp.Regexp, error) {
	if _, err := regexp.Compile(text); err != nil {
		return nil, err
	}
	return regexp.Compile("(?i)^(?:" + text + ")$")
}

// Conditional reports whether the binding depends on the foreground program.
func (b Binding) Conditional() bool { return b.If != "" || b.Unless != "" }

// Applies reports whether the binding takes its key while these programs are in the foreground.
func (b Binding) Applies(programs []string) bool {
	matches := func(text string) bool {
		pattern, err := ProgramPattern(text)
		return err == nil && slices.ContainsFunc(programs, pattern.MatchString)
	}
	return (b.If == "" || matches(b.If)) && (b.Unless == "" || !matches(b.Unless))
}
