package tmux

import (
	"strconv"

	"berth/internal/tmux/options"
)

// chain returns the values that apply to a place for options of a scope, the nearest first.
func (l *Layer) chain(scope options.Scope, at place) (chain options.Chain) {
	if scope == options.Pane && at.pane != nil {
		chain = append(chain, at.pane.state.Options)
	}
	if scope = min(scope, options.Window); scope == options.Window && at.window != nil {
		chain = append(chain, at.window.state.Options)
	}
	if scope == options.Session && at.session != nil {
		chain = append(chain, at.session.state.Options)
	}
	return append(chain, l.state.Global[scope], l.ofConfig, l.conf.values[scope])
}

// value returns that of an option of the table.
func (l *Layer) value(name string, at place) options.Value {
	o, _, _ := options.Find(name)
	value, _ := l.chain(o.Scope, at).Get(o)
	return value
}

func (l *Layer) option(name string, at place) string { return string(l.value(name, at).Text) }

func (l *Layer) number(name string, at place) int {
	number, _ := strconv.Atoi(l.option(name, at)) // it was checked when it was set
	return number
}

// optionInFormat looks an option up by its whole name. A user's own may be in any scope.
func (l *Layer) optionInFormat(name string, at place) (string, bool) {
	o, index, err := options.Find(name)
	if err != nil || index == options.NoIndex && o.Name != name {
		return "", false
	}
	chain := l.chain(o.Scope, at)
	if o.IsUsers() {
		chain = append(append(chain, l.chain(options.Pane, at)...), l.chain(options.Session, at)...)
	}
	value, found := chain.Get(o)
	if o.HasEntries() {
		return string(value.Entries[max(index, 0)]), found
	}
	return o.InFormat(string(value.Text)), found
}
