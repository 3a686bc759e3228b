// Package options owns tmux's options and hooks: which there are, what values they take, and what
// each comes to in berth. It keeps no values itself.
package options

import (
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"berth/internal/tmux/syntax"
)

// Scope is the smallest thing that an option can be set on.
type Scope uint8

// The scopes. A pane's options are its window's too.
const (
	Server Scope = iota
	Session
	Window
	Pane
)

// Kind is the type of an option's value.
type Kind uint8

// The kinds. A List and a Hook have numbered entries.
const (
	Text Kind = iota
	Flag
	Number
	Choice
	Key
	Size
	Shell
	List
	Hook
)

// Effect is what setting an option comes to.
type Effect uint8

// The effects.
const (
	// Applied options do what they do in tmux. Users' own, such as @name, are among them.
	Applied Effect = iota
	// Styling options are only stored and read back.
	Styling
	// Fixed options refuse any value but their default.
	Fixed
)

// Option is a row of the table.
type Option struct {
	Name    string
	Scope   Scope
	Kind    Kind
	Default string
	// Choices has a Choice's values, between spaces. The first two are those that toggle.
	Choices string
	Effect  Effect
}

// All returns every option and hook, by name.
var All = sync.OnceValue(func() []Option {
	var all []Option
	for effect, group := range [...][]Option{Applied: applied, Styling: styling, Fixed: fixed} {
		for _, o := range group {
			o.Effect = Effect(effect)
			all = append(all, o)
		}
	}
	for scope, names := range map[Scope]string{Session: sessionHooks, Pane: windowHooks} {
		for name := range strings.FieldsSeq(names) {
			all = append(all, Option{Name: name, Scope: scope, Kind: Hook})
		}
	}
	slices.SortFunc(all, func(a, b Option) int { return strings.Compare(a.Name, b.Name) })
	return all
})

// NoIndex stands for a whole option, in place of one of its entries.
const NoIndex = -1

// ErrUnknown is the cause when there is no option of a name.
var ErrUnknown = errors.New("invalid option")

// Find returns the option that has this name or starts with it, and the index in name[3].
func Find(word string) (_ Option, index int, _ error) {
	name, index := word, NoIndex
	if before, rest, has := strings.Cut(word, "["); has {
		number, err := strconv.Atoi(strings.TrimSuffix(rest, "]"))
		if err != nil || number < 0 || !strings.HasSuffix(rest, "]") {
			return Option{}, 0, fmt.Errorf("%w: %s", ErrUnknown, word)
		}
		name, index = before, number
	}
	if strings.HasPrefix(name, "@") {
		return Option{Name: name}, index, nil
	}
	var matches []Option
	for _, o := range All() {
		if o.Name == name {
			return o, index, nil
		}
		if strings.HasPrefix(o.Name, name) {
			matches = append(matches, o)
		}
	}
	switch len(matches) {
	case 0:
		return Option{}, 0, fmt.Errorf("%w: %s", ErrUnknown, word)
	case 1:
		return matches[0], index, nil
	}
	return Option{}, 0, fmt.Errorf("ambiguous option: %s", word)
}

// IsUsers reports whether the option is one that a user made up. It may be set in any scope.
func (o Option) IsUsers() bool { return strings.HasPrefix(o.Name, "@") }

// HasEntries reports whether the option is a list.
func (o Option) HasEntries() bool { return o.Kind == List || o.Kind == Hook }

// Check returns a value as it is stored, or why the option cannot have it.
func (o Option) Check(value string) (string, error) {
	switch o.Kind {
	case Flag:
		i := slices.Index([]string{"off", "on", "no", "yes", "0", "1"}, strings.ToLower(value))
		if i < 0 {
			return "", fmt.Errorf("bad value: %s", value)
		}
		return []string{"off", "on"}[i%2], nil
	case Number:
		number, err := strconv.ParseInt(value, 10, 32)
		switch {
		case errors.Is(err, strconv.ErrSyntax):
			return "", fmt.Errorf("value is invalid: %s", value)
		case number < 0:
			return "", fmt.Errorf("value is too small: %s", value)
		case err != nil:
			return "", fmt.Errorf("value is too large: %s", value)
		}
		return strconv.FormatInt(number, 10), nil
	case Choice:
		if !slices.Contains(strings.Fields(o.Choices), value) {
			return "", fmt.Errorf("unknown value: %s", value)
		}
	case Size:
		cols, rows, _ := strings.Cut(value, "x")
		if cols == "" || rows == "" || strings.Trim(cols+rows, "0123456789") != "" {
			return "", fmt.Errorf("value is invalid: %s", value)
		}
	case Shell:
		if _, err := exec.LookPath(value); err != nil || !filepath.IsAbs(value) {
			return "", fmt.Errorf("not a suitable shell: %s", value)
		}
	case Key:
		if _, ok := syntax.ParseKey(value); !ok {
			return "", fmt.Errorf("bad key: %s", value)
		}
	default:
	}
	return value, nil
}

// Toggled is the value that setting the option without one gives it.
func (o Option) Toggled(current string) (string, error) {
	choices := strings.Fields(o.Choices)
	if o.Kind == Flag {
		choices = []string{"off", "on"}
	}
	if len(choices) == 0 {
		return "", errors.New("empty value")
	}
	if i := slices.Index(choices[:2], current); i >= 0 {
		return choices[1-i], nil
	}
	return current, nil
}

// InFormat is a value as #{name} gives it.
func (o Option) InFormat(value string) string {
	switch {
	case o.Kind != Flag:
		return value
	case value == "on":
		return "1"
	}
	return "0"
}
