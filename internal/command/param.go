package command

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"berth/internal/layout"
	"berth/internal/vt"
)

// Form is how an argument is written.
type Form uint8

// The forms.
const (
	Flag       Form = iota // --name VALUE
	Switch                 // --name
	Positional             // VALUE
	Words                  // VALUE..., which is all the remaining ones, kept as one text with a shell's quotes
	Trailing               // -- VALUE, which is the words after the dashes, kept in the same way
)

// Value is the kind of an argument's value, as help spells it. Completion goes by it.
type Value string

// The values that can be completed.
const (
	BranchValue     Value = "BRANCH"
	CopyActionValue Value = "ACTION"
	KeysValue       Value = "KEY..."
	ServiceValue    Value = "SERVICE"
	SwitchValue     Value = "on|off"
	DirValue        Value = "DIR"
	EnvValue        Value = "SPEC"
	LayoutValue     Value = "LAYOUT"
	TargetValue     Value = "TARGET"
)

// Param describes an argument, which may be left out.
type Param struct {
	Name  string
	Form  Form
	Value Value
	Help  string
	check func(string) error
}

func (p Param) String() string {
	switch p.Form {
	case Flag:
		return "--" + p.Name + " " + string(p.Value)
	case Switch:
		return "--" + p.Name
	case Trailing:
		return "-- " + string(p.Value)
	default:
		return string(p.Value)
	}
}

// An argument is a Param with the type of its value.
type argument[T any] struct {
	Param
	parse func(string) (T, error)
}

func declare[T any](p Param, parse func(string) (T, error)) argument[T] {
	p.check = func(text string) error {
		_, err := parse(text)
		return err
	}
	return argument[T]{p, parse}
}

// given returns the argument's value in a call, if it has one.
func (a argument[T]) given(c *Call) (value T, ok bool) {
	text, ok := c.args[a.Name]
	if ok {
		value, _ = a.parse(text) // Action.With has checked it
	}
	return value, ok
}

// in returns the argument's value in a call, or the zero value.
func (a argument[T]) in(c *Call) T {
	value, _ := a.given(c)
	return value
}

// The arguments that actions of several files take.
var (
	targetArg = declare(Param{Name: "target", Value: TargetValue, Help: "act on this TARGET: a terminal, a tab or a session"}, parseText)
	showArg   = declare(Param{Name: "show", Form: Switch, Help: "focus it in the client used last"}, parseSwitch)
)

// TargetParam is the argument that every action takes.
func TargetParam() Param { return targetArg.Param }

func parseSwitch(text string) (bool, error) {
	on, err := strconv.ParseBool(text)
	if err != nil {
		return false, fmt.Errorf("%q is neither true nor false", text)
	}
	return on, nil
}

// parseText refuses an empty value, which is most likely a variable that was not set.
func parseText(text string) (string, error) {
	if text == "" {
		return "", errors.New("the value is empty")
	}
	return text, nil
}

// longestName is also the most that a prompt takes.
const longestName = 4096

func parseName(text string) (string, error) {
	switch {
	case len(text) > longestName:
		return "", fmt.Errorf("a name has at most %d bytes", longestName)
	case strings.ContainsFunc(text, unicode.IsControl):
		return "", fmt.Errorf("%q has a control character", text)
	}
	return text, nil
}

func parseCells(text string) (int, error) {
	cells, err := strconv.Atoi(text)
	if err != nil || cells < 1 || cells > vt.MaxSize.Cols {
		return 0, fmt.Errorf("%q is not a number of cells from 1 to %d", text, vt.MaxSize.Cols)
	}
	return cells, nil
}

func parseLength(text string) (layout.Length, error) {
	number, relative := strings.CutSuffix(text, "%")
	switch n, err := parseCells(number); {
	case err != nil || relative && n > 99:
		return layout.Length{}, fmt.Errorf("%q is neither a number of cells nor a percentage from 1%% to 99%%", text)
	case relative:
		return layout.Length{Percent: n}, nil
	default:
		return layout.Length{Cells: n}, nil
	}
}
