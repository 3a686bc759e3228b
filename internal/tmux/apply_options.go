package tmux

import (
	"errors"
	"maps"
	"slices"
	"strconv"

	"berth/internal/config"
	"berth/internal/store"
	"berth/internal/tmux/options"
	"berth/internal/tmux/syntax"
	"berth/terminals"
)

// applyOption does what follows at once from an option's change. Most are only read when they matter.
func (c *call) applyOption(o options.Option, l level) (err error) {
	c.watched.Store(c.needsWatching())
	switch {
	case isOfConfig(o.Name):
		c.overrideConfig()
	case o.Name == "automatic-rename", o.Name == "synchronize-panes":
		for w := range c.world.windows() {
			if w == l.at.window || l.at.window == nil && w.active.state.Made {
				err = errors.Join(err, c.applyToWindow(o.Name, w, l.at.window != nil))
			}
		}
	}
	return err
}

func (c *call) applyToWindow(name string, w *window, byName bool) error {
	on := c.option(name, w.place()) == "on"
	switch {
	case name == "synchronize-panes":
		return c.Actions.Workspace.SetSync(w.active.id, on)
	case on && byName:
		return c.Actions.Workspace.RenameTab(w.active.id, "")
	case !on && w.active.TabName == "":
		return c.Actions.Workspace.RenameTab(w.active.id, c.automaticName(w))
	}
	return nil
}

// isOfConfig reports whether berth's config decides about an option, until a command sets it.
func isOfConfig(name string) bool {
	return name == "history-limit" || name == "mouse" || name == "prefix"
}

// optionsOf gives those options the values that are in force.
func optionsOf(c *config.Config) options.Values {
	mouse := "off"
	if c.Mouse {
		mouse = "on"
	}
	return options.Values{
		"history-limit": {Text: store.Text(strconv.Itoa(c.Scrollback))},
		"mouse":         {Text: store.Text(mouse)},
		"prefix":        {Text: store.Text(syntax.KeyName(c.Keymap.Prefix()))},
	}
}

// overrideConfig lays over berth's config what commands have set for keys, the mouse and the
// scrollback. These hold for the whole server, so the scrollback is never made shorter than the config's.
func (l *Layer) overrideConfig() {
	override := config.Override{Bindings: l.berthBindings()}
	levels := []options.Values{l.state.Global[options.Session]}
	for _, id := range slices.Sorted(maps.Keys(l.state.Sessions)) {
		levels = append(levels, l.state.Sessions[id].Options)
	}
	for _, values := range levels {
		lines, _ := strconv.Atoi(string(values["history-limit"].Text))
		override.LeastScrollback = max(override.LeastScrollback, lines)
		if value, set := values["mouse"]; set {
			override.Mouse = new(value.Text == "on")
		}
		if key, ok := syntax.ParseKey(string(values["prefix"].Text)); ok {
			override.Prefix = &key
		}
	}
	l.Config.SetOverride(override)
}

// applyRemainOnExit tells each pane that tmux commands decide about whether it stays, and returns
// those that have ended meanwhile and must go.
func (l *Layer) applyRemainOnExit(w *world) (ended []*terminals.Terminal) {
	for id, p := range w.panes {
		_, inPane := p.state.Options["remain-on-exit"]
		_, inWindow := p.window.state.Options["remain-on-exit"]
		if !p.state.Made && !inPane && !inWindow || slices.ContainsFunc(l.calls, func(c *call) bool { return slices.Contains(c.made, id) }) {
			continue
		}
		stay := map[string]terminals.Stay{"off": terminals.StayNever, "on": terminals.StayAlways, "failed": terminals.StayOnFailure}[l.option("remain-on-exit", p.place())]
		if p.Terminal.Stay() != stay {
			p.Terminal.SetStay(stay)
		}
		if !p.state.starting {
			continue
		}
		p.state.starting = false
		if code, known := p.Terminal.ExitCode(); known && (stay == terminals.StayNever || stay == terminals.StayOnFailure && code == 0) {
			ended = append(ended, p.Terminal)
		} else if p.dead() && l.watched.Load() { // so far it was not known to stay
			l.pending = append(l.pending, change{hook: "pane-died", at: p.place()})
		}
	}
	return ended
}
