package tmux

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/limits"
	"berth/internal/store"
)

// An environment is what set-environment has laid over callers' variables.
type environment map[string]setting

type setting struct {
	Value store.Text `json:"value,omitzero"`
	// Removed keeps the variable from new panes. So does Hidden, but formats can read such a one.
	Removed bool `json:"removed,omitzero"`
	Hidden  bool `json:"hidden,omitzero"`
}

func (e *environment) set(name string, s setting) {
	if *e == nil {
		*e = environment{}
	}
	(*e)[name] = s
}

// over returns a new list of variables, with the settings applied.
func (e environment) over(vars []string) []string {
	vars = slices.Clone(vars)
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if vars = envvar.Unset(vars, name); !e[name].Removed && !e[name].Hidden {
			vars = append(vars, name+"="+string(e[name].Value))
		}
	}
	return vars
}

func (c *call) environmentsOf(s *session) []environment {
	if s == nil {
		return []environment{c.state.Environment}
	}
	return []environment{c.state.Environment, s.state.Environment}
}

// variablesFor returns what a new process in a session, which may be nil, starts from.
func (c *call) variablesFor(s *session) []string {
	vars := c.request.Vars
	for _, e := range c.environmentsOf(s) {
		vars = e.over(vars)
	}
	return vars
}

// extraVariables are those that were asked for by name, which win over a directory's environment.
func (c *call) extraVariables(s *session) []string {
	vars := []string{madeVariable + "=1"}
	for _, e := range c.environmentsOf(s) {
		vars = e.over(vars)
	}
	return append(vars, slices.DeleteFunc(slices.Clone(c.args.All('e')), func(entry string) bool { return strings.Index(entry, "=") < 1 })...)
}

// variableInFormat looks a name up as a format does, which sees hidden ones too.
func (c *call) variableInFormat(name string, s *session) (string, bool) {
	for _, e := range slices.Backward(c.environmentsOf(s)) {
		if found, set := e[name]; set {
			return string(found.Value), !found.Removed
		}
	}
	return envvar.Lookup(c.request.Vars, name)
}

func environmentCommands() []spec {
	return []spec{
		{"set-environment", "setenv", "Fghrt:u", "variable [value]", 0, setEnvironment},
		{"show-environment", "showenv", "ghst:", "[variable]", reads, showEnvironment},
	}
}

// chosenEnvironment is the global one with -g, and else the target session's.
func (c *call) chosenEnvironment() (*environment, place, error) {
	at, err := c.target(aSession)
	switch {
	case c.args.Has('g'):
		return &c.state.Environment, at, nil
	case err != nil:
		return nil, at, c.noSuch("session")
	}
	return &at.session.state.Environment, at, nil
}

func setEnvironment(c *call) error {
	name, value, hasValue := c.args.Word(0), c.args.Word(1), len(c.args.Words) > 1
	e, at, err := c.chosenEnvironment()
	switch {
	case name == "":
		return errors.New("empty variable name")
	case strings.Contains(name, "="):
		return errors.New("variable name contains =")
	case err != nil:
		return err
	case c.args.Has('u') && hasValue:
		return errors.New("can't specify a value with -u")
	case c.args.Has('r') && hasValue:
		return errors.New("can't specify a value with -r")
	case c.args.Has('u') && (!c.args.Has('g') || envvar.Get(c.request.Vars, name) == ""):
		delete(*e, name)
	case c.args.Has('r', 'u'): // callers bring their own variables, which only a removal keeps out
		e.set(name, setting{Removed: true})
	case !hasValue:
		return errors.New("no value specified")
	case c.args.Has('F'):
		value = c.scope(at).expand(value)
		fallthrough
	default:
		e.set(name, setting{Value: store.Text(value), Hidden: c.args.Has('h')})
	}
	return nil
}

func showEnvironment(c *call) error {
	chosen, _, err := c.chosenEnvironment()
	if err != nil {
		return err
	}
	shown := environment{}
	if c.args.Has('g') {
		for _, entry := range envvar.Unset(slices.Clone(c.request.Vars), limits.Variable) {
			name, value, _ := strings.Cut(entry, "=")
			shown[name] = setting{Value: store.Text(value)}
		}
	}
	maps.Copy(shown, *chosen)
	names := slices.Sorted(maps.Keys(shown))
	if len(c.args.Words) > 0 {
		names = c.args.Words
		if _, known := shown[names[0]]; !known {
			return fmt.Errorf("unknown variable: %s", names[0])
		}
	}
	quote := strings.NewReplacer(`$`, `\$`, "`", "\\`", `"`, `\"`, `\`, `\\`)
	for _, name := range names {
		switch s := shown[name]; {
		case s.Hidden != c.args.Has('h'):
		case c.args.Has('s') && !environ.ValidName(name): // it would be shell code
		case c.args.Has('s') && s.Removed:
			c.print("unset " + name + ";")
		case c.args.Has('s'):
			c.print(name + `="` + quote.Replace(string(s.Value)) + `"; export ` + name + ";")
		case s.Removed:
			c.print("-" + name)
		default:
			c.print(name + "=" + string(s.Value))
		}
	}
	return nil
}
