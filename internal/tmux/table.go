package tmux

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"berth/internal/tmux/syntax"
)

// A spec is a row of the table of commands.
type spec struct {
	name, alias string
	// flags lists the letters that are built. A colon follows one that takes a value.
	flags string
	// words is what may follow the flags, such as "name [value]" or "[key ...]".
	words  string
	traits traits
	run    func(*call) error
}

type traits uint8

const (
	// starts marks a command that starts a server, and works without a session.
	starts traits = 1 << iota
	// reads marks one that changes neither the state nor the workspace.
	reads
)

// table is filled at its first use. Commands run commands, so it can have no initial value.
var table struct {
	sync.Once
	specs []spec
}

func specs() []spec {
	table.Do(func() {
		table.specs = slices.Concat(sessionCommands(), clientCommands(), windowCommands(), layoutCommands(), paneCommands(), movePaneCommands(),
			inputCommands(), outputCommands(), bufferCommands(), optionCommands(), environmentCommands(), bindingCommands(), scriptCommands())
		slices.SortFunc(table.specs, func(a, b spec) int { return strings.Compare(a.name, b.name) })
	})
	return table.specs
}

// CommandNames lists the commands that are built, in order.
func CommandNames() (names []string) {
	for _, s := range specs() {
		names = append(names, s.name)
	}
	return names
}

// notBuilt is the error for what tmux may have and berth has not. It is logged.
type notBuilt struct{ error } //nolint:errname // It is named for what it says.

func refusal(format string, args ...any) error { return notBuilt{fmt.Errorf(format, args...)} }

// lookup finds a command by its name, its alias, or a start that only it has.
func lookup(word string) (*spec, error) {
	var matches []string
	var match *spec
	for i, s := range specs() {
		if word == s.name || word == s.alias && word != "" {
			return &specs()[i], nil
		}
		if strings.HasPrefix(s.name, word) {
			matches, match = append(matches, s.name), &specs()[i]
		}
	}
	switch len(matches) {
	case 0:
		return nil, refusal("unknown command: %s", word)
	case 1:
		return match, nil
	}
	return nil, fmt.Errorf("ambiguous command: %s, could be: %s", word, strings.Join(matches, ", "))
}

// FullName returns the name of the command that a word is the name or the alias of, or else the word.
func FullName(word string) (name string, known bool) {
	if s, err := lookup(word); err == nil && (word == s.name || word == s.alias) {
		return s.name, true
	}
	return word, false
}

// A step is a command whose name and flags have been checked.
type step struct {
	*spec
	args syntax.Args
}

// check looks each command up. aliases are the entries of the option command-alias.
func check(commands []syntax.Command, aliases []string) (steps []step, _ error) {
	for _, command := range commands {
		expanded, err := unalias(command, aliases)
		if err != nil {
			return nil, err
		}
		for _, words := range expanded {
			s, err := lookup(words[0])
			if err != nil {
				return nil, err
			}
			args, err := s.parse(words[1:])
			if err != nil {
				return nil, err
			}
			steps = append(steps, step{s, args})
		}
	}
	return steps, nil
}

func unalias(command syntax.Command, aliases []string) ([]syntax.Command, error) {
	for _, alias := range aliases {
		if text, is := strings.CutPrefix(alias, command[0]+"="); is {
			expanded, err := syntax.ParseCommands(text, func(string) string { return "" })
			if last := len(expanded) - 1; last >= 0 {
				expanded[last] = append(expanded[last], command[1:]...)
			}
			return expanded, err
		}
	}
	return []syntax.Command{command}, nil
}

func (s *spec) parse(words []string) (syntax.Args, error) {
	args, err := syntax.ParseFlags(s.flags, words)
	required, _, _ := strings.Cut(s.words, "[")
	least, most := len(strings.Fields(required)), len(strings.Fields(s.words))
	_, unknown := errors.AsType[syntax.UnknownFlagError](err)
	switch {
	case unknown:
		return args, refusal("command %s: %v", s.name, err)
	case err != nil:
		return args, fmt.Errorf("command %s: %w", s.name, err)
	case len(args.Words) < least:
		return args, fmt.Errorf("command %s: too few arguments (need at least %d)", s.name, least)
	case len(args.Words) > most && !strings.Contains(s.words, "..."):
		return args, fmt.Errorf("command %s: too many arguments (need at most %d)", s.name, most)
	}
	return args, nil
}

func (s *spec) usage() string {
	var switches string
	var parts []string
	for i, letter := range s.flags {
		if strings.HasPrefix(s.flags[i+1:], ":") {
			parts = append(parts, "[-"+string(letter)+" value]")
		} else if letter != ':' {
			switches += string(letter)
		}
	}
	if switches != "" {
		parts = slices.Insert(parts, 0, "[-"+switches+"]")
	}
	return strings.TrimSpace(strings.Join(append(parts, s.words), " "))
}

// ReadCommand returns a command's whole name and its flags, or an error if they are not built.
func ReadCommand(command syntax.Command) (name string, _ syntax.Args, _ error) {
	s, err := lookup(command[0])
	if err != nil {
		return "", syntax.Args{}, err
	}
	args, err := s.parse(command[1:])
	return s.name, args, err
}

// StartsServer reports whether a command line is one for which tmux would start a server.
func StartsServer(words []string) bool {
	return len(words) == 0 || slices.ContainsFunc(syntax.Split(words), func(command syntax.Command) bool {
		s, err := lookup(command[0])
		return err == nil && s.traits&starts != 0
	})
}

func listCommands(c *call) error {
	chosen := specs()
	if len(c.args.Words) > 0 {
		s, err := lookup(c.args.Word(0))
		if err != nil {
			return errors.New(err.Error()) // asking is how a program finds out: nothing was refused
		}
		chosen = []spec{*s}
	}
	const usual = "#{command_list_name}#{?command_list_alias, (#{command_list_alias}),} #{command_list_usage}"
	for _, s := range chosen {
		c.printRow(usual, c.scope(place{}).with("command_list_name", s.name, "command_list_alias", s.alias, "command_list_usage", s.usage()))
	}
	return nil
}
