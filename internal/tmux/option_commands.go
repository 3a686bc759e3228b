package tmux

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"berth/internal/tmux/options"
	"berth/internal/tmux/syntax"
)

func optionCommands() []spec {
	return []spec{
		{"set-option", "set", "aFgopqst:uUw", "option [value]", 0, func(c *call) error { return c.setOption(options.Session) }},
		{"set-window-option", "setw", "aFgoqt:u", "option [value]", 0, func(c *call) error { return c.setOption(options.Window) }},
		{"set-hook", "", "agpRt:uw", "hook [command]", 0, setHook},
		{"show-options", "show", "AgHpqst:vw", "[option]", reads, func(c *call) error { return c.showOptions(options.Session, plainOptions) }},
		{"show-window-options", "showw", "gt:v", "[option]", reads, func(c *call) error { return c.showOptions(options.Window, plainOptions) }},
		{"show-hooks", "", "gpt:w", "[hook]", reads, func(c *call) error { return c.showOptions(options.Session, hooksOnly) }},
	}
}

// A level is one set of options that a command is about.
type level struct {
	scope  options.Scope
	values *options.Values
	// at is empty for the global ones.
	at place
}

// scopeByFlags is the one that -s, -p and -w choose, or else the command's usual one.
func (c *call) scopeByFlags(usual options.Scope) options.Scope {
	switch {
	case c.args.Has('s'):
		return options.Server
	case c.args.Has('p'):
		return options.Pane
	case c.args.Has('w'):
		return options.Window
	}
	return usual
}

// scopeFor is where a command means an option: any but a user's own has its scope whatever the flags say.
func (c *call) scopeFor(o options.Option, usual options.Scope) options.Scope {
	switch {
	case o.IsUsers():
		return c.scopeByFlags(usual)
	case o.Scope == options.Pane && !c.args.Has('p'):
		return options.Window
	}
	return o.Scope
}

func (c *call) levelOf(scope options.Scope) (level, error) {
	if scope == options.Server || c.args.Has('g') && scope != options.Pane {
		return level{scope: scope, values: &c.state.Global[scope]}, nil
	}
	at, err := c.target(aPane)
	switch {
	case err != nil:
		return level{}, c.noSuch([]string{options.Session: "session", options.Window: "window", options.Pane: "pane"}[scope])
	case scope == options.Session:
		return level{scope, &at.session.state.Options, place{session: at.session}}, nil
	case scope == options.Window:
		return level{scope, &at.window.state.Options, place{session: at.session, window: at.window}}, nil
	}
	return level{scope, &at.pane.state.Options, at}, nil
}

func (c *call) noSuch(thing string) error {
	if c.args.Has('t') {
		return fmt.Errorf("no such %s: %s", thing, c.args.Get('t'))
	}
	return fmt.Errorf("no current %s", thing)
}

// namedOption looks up the option of the first word, and its level.
func (c *call) namedOption(usual options.Scope) (o options.Option, index int, l level, err error) {
	at, _ := c.target(aPane) // a global option needs none
	if o, index, err = options.Find(c.scope(at).expand(c.args.Word(0))); err == nil {
		l, err = c.levelOf(c.scopeFor(o, usual))
	}
	return o, index, l, err
}

func (c *call) setOption(usual options.Scope) error {
	o, index, l, err := c.namedOption(usual)
	switch {
	case errors.Is(err, options.ErrUnknown) && c.args.Has('q'):
		c.logRefusal(err.Error())
		return nil
	case errors.Is(err, options.ErrUnknown):
		c.logRefusal(err.Error())
		return err
	case err != nil:
		return quietly(err, c.args)
	}
	value := c.args.Words[1:]
	if at, _ := c.target(aPane); c.args.Has('F') && len(value) > 0 {
		value = []string{c.scope(at).expand(value[0])}
	}
	if o.Kind == options.Hook && len(value) > 0 {
		if _, err := c.checkText(value[0]); err != nil {
			return err
		}
	}
	if o.Name == "synchronize-panes" && c.args.Has('p') {
		return refusal("synchronize-panes is built for a window, not for one pane")
	}
	if c.args.Has('U') && l.scope == options.Window && l.at.window != nil && index == options.NoIndex {
		for _, p := range l.at.window.panes {
			delete(p.state.Options, o.Name)
		}
	}
	inherited, _ := c.chain(l.scope, l.at).Get(o)
	if err := options.Set(l.values, o, index, inherited, c.args, value); errors.Is(err, options.ErrFixed) {
		return notBuilt{err}
	} else if err != nil {
		return err
	}
	return c.applyOption(o, l)
}

func quietly(err error, args syntax.Args) error {
	if args.Has('q') {
		return nil
	}
	return err
}

func setHook(c *call) error {
	if !c.args.Has('R') {
		return c.setOption(options.Session)
	}
	at, err := c.target(aPane)
	if err != nil {
		return err
	}
	if o, _, err := options.Find(c.args.Word(0)); err != nil || o.Kind != options.Hook {
		return refusal("invalid option: %s", c.args.Word(0))
	}
	return c.runHook(change{hook: c.args.Word(0), at: at})
}

// A listing says which options are shown when none is named.
type listing uint8

const (
	plainOptions listing = iota
	hooksOnly
)

func (c *call) showOptions(usual options.Scope, which listing) error {
	if len(c.args.Words) > 0 {
		o, index, l, err := c.namedOption(usual)
		if err == nil && !c.showOption(o, index, l) && o.IsUsers() {
			err = fmt.Errorf("%w: %s", options.ErrUnknown, o.Name)
		}
		return quietly(err, c.args)
	}
	l, err := c.levelOf(c.scopeByFlags(usual))
	if err != nil {
		return quietly(err, c.args)
	}
	names := slices.Collect(maps.Keys(*l.values))
	if l.at.session == nil {
		names = slices.AppendSeq(names, maps.Keys(c.conf.values[l.scope]))
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if o := (options.Option{Name: name}); o.IsUsers() && which == plainOptions {
			c.showOption(o, options.NoIndex, l)
		}
	}
	for _, o := range options.All() {
		inScope := o.Scope == l.scope || o.Scope == options.Pane && l.scope == options.Window
		if inScope && ((o.Kind == options.Hook) == (which == hooksOnly) || c.args.Has('H')) {
			c.showOption(o, options.NoIndex, l)
		}
	}
	return nil
}

// showOption prints an option if the level has it, or with -A inherits it, and reports whether it did.
func (c *call) showOption(o options.Option, index int, l level) bool {
	value, found := c.chain(l.scope, l.at).Get(o)
	mark := ""
	if _, own := (*l.values)[o.Name]; !own && l.at.session != nil {
		found, mark = found && c.args.Has('A'), "*"
	}
	line := func(name, value string) {
		switch {
		case c.args.Has('v'):
			c.print(value)
		case o.Kind == options.Hook:
			c.print(name + mark + " " + value)
		default:
			c.print(name + mark + " " + syntax.Quote(value))
		}
	}
	switch {
	case !found:
	case o.Name == "default-shell":
		line(o.Name, c.defaultShell(l.at))
	case !o.HasEntries():
		line(o.Name, string(value.Text))
	case len(value.Entries) == 0 && !c.args.Has('v'):
		c.print(o.Name)
	}
	for _, i := range value.Indexes() {
		if found && (index == options.NoIndex || index == i) {
			line(o.Name+"["+strconv.Itoa(i)+"]", string(value.Entries[i]))
		}
	}
	return found
}
