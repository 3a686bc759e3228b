package command

import (
	"maps"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"berth/internal/fault"
	"berth/keymap"
)

// Invocation is an action with arguments that it accepts.
type Invocation struct {
	Action *Action
	// Args holds each given argument's text by its name.
	Args map[string]string
}

func (a *Action) usageError(format string, args ...any) error {
	return fault.New(fault.Usage, format, args...).WithHint("Run 'berth do %s --help' to see what it takes.", a.Name)
}

// With checks arguments, given by name.
func (a *Action) With(args map[string]string) (Invocation, error) {
	params := append(slices.Clip(a.Params), targetArg.Param)
	for _, name := range slices.Sorted(maps.Keys(args)) {
		i := slices.IndexFunc(params, func(p Param) bool { return p.Name == name })
		if i < 0 {
			return Invocation{}, a.usageError("%s has no argument %q", a.Name, name)
		}
		label, _, _ := strings.Cut(params[i].String(), " ")
		if params[i].Form == Trailing {
			label = string(params[i].Value)
		}
		if err := params[i].check(args[name]); err != nil {
			return Invocation{}, a.usageError("%s: %v", label, err)
		}
	}
	return Invocation{a, args}, nil
}

// Define declares the action's flags, and returns what reads them and the other arguments once
// they have been parsed.
func (a *Action) Define(flags *pflag.FlagSet) (read func(positional []string) (Invocation, error)) {
	var positions, named []Param
	var trailing string
	for _, p := range append(slices.Clip(a.Params), targetArg.Param) {
		switch p.Form {
		case Positional, Words:
			positions = append(positions, p)
			continue
		case Trailing:
			trailing = p.Name
			continue
		case Flag:
			flags.String(p.Name, "", strings.Replace(p.Help, string(p.Value), "`"+string(p.Value)+"`", 1))
		case Switch:
			flags.Bool(p.Name, false, p.Help)
		}
		named = append(named, p)
	}
	return func(positional []string) (Invocation, error) {
		args, advice := map[string]string{}, ""
		if dash := flags.ArgsLenAtDash(); trailing != "" && dash >= 0 {
			args[trailing], positional = shellquote.Join(positional[dash:]...), positional[:dash]
		} else if trailing != "" {
			advice = "; a command goes after --"
		}
		if last := len(positions) - 1; last >= 0 && positions[last].Form == Words && len(positional) > last {
			positional = append(slices.Clone(positional[:last]), shellquote.Join(positional[last:]...))
		}
		if len(positional) > len(positions) {
			return Invocation{}, a.usageError("%s does not expect the argument %q%s", a.Name, positional[len(positions)], advice)
		}
		for i, text := range positional {
			args[positions[i].Name] = text
		}
		for _, p := range named {
			if _, twice := args[p.Name]; twice && flags.Changed(p.Name) {
				return Invocation{}, a.usageError("the %s is given twice", p.Name)
			} else if flags.Changed(p.Name) {
				args[p.Name] = flags.Lookup(p.Name).Value.String()
			}
		}
		return a.With(args)
	}
}

// Parse reads an action's name and its arguments, as in a binding or the palette. Quotes and
// backslashes work as in a shell, and nothing is expanded.
func Parse(line string) (Invocation, error) {
	words, err := shellquote.Split(line)
	if err != nil {
		return Invocation{}, fault.New(fault.Usage, "%s", strings.ToLower(err.Error()))
	}
	return ParseWords(words)
}

// ParseWords is Parse for a line that has been split.
func ParseWords(words []string) (Invocation, error) {
	if len(words) == 0 {
		return Invocation{}, Unknown("")
	}
	a := Lookup(words[0])
	if a == nil {
		return Invocation{}, Unknown(words[0])
	}
	flags := pflag.NewFlagSet(a.Name, pflag.ContinueOnError)
	flags.Usage = func() {}
	read := a.Define(flags)
	if err := flags.Parse(words[1:]); err != nil {
		return Invocation{}, a.usageError("%s: %v", a.Name, err)
	}
	return read(flags.Args())
}

// StartsServer reports whether the action makes sense when no server runs.
func (a *Action) StartsServer() bool { return a.WorksWithoutTabs && !a.NeedsClient }

// Unknown is the error for a name that no action has.
func Unknown(name string) error {
	return fault.New(fault.Usage, "there is no action %q", name).WithHint("Run 'berth do --list' to see them all.")
}

// Bound returns what a binding does, unless that is to run a command.
func Bound(binding keymap.Binding) (Invocation, error) {
	if a := Lookup(binding.Action.String()); a != nil {
		return Invocation{Action: a}, nil
	}
	return Parse(binding.Do)
}

// Repeats reports whether, just after a binding's key, it works again without the prefix.
func Repeats(binding keymap.Binding) bool {
	invocation, err := Bound(binding)
	return err == nil && invocation.Action.Repeats
}
