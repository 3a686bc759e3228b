package ui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"berth/internal/command"
	"berth/internal/input"
	"berth/internal/paint"
	"berth/keymap"
)

// repeatTime is how long after a resize its keys work without the prefix: a little more than the
// usual delay before a held key repeats.
const repeatTime = 700 * time.Millisecond

// prefixMode waits for the key after the prefix and, after a pause, shows what can follow.
type prefixMode struct {
	keys *keymap.Map
	// run does what a key is bound to, and unbound is told of any other key.
	run     func(keymap.Binding, input.Key) overlay
	unbound func(keymap.Key)
	// repeating is set just after an action that repeats. Only such actions are taken then.
	repeating bool
	hinting   bool
}

// pausedMsg says that no key has followed in time.
type pausedMsg struct{ in *prefixMode }

func (m *Model) afterPrefix(prefix input.Key) overlay {
	keys := m.config.Keymap
	p := &prefixMode{keys: keys}
	p.run = func(binding keymap.Binding, k input.Key) overlay {
		if binding.Action == keymap.SendPrefix && !binding.Conditional() {
			m.press(m.view.Focus, prefix)
			return nil
		}
		return m.takeKey(binding, k)
	}
	p.unbound = func(key keymap.Key) { m.say(keys.Prefix().String() + " " + key.String() + " does nothing") }
	m.later(p.pause(m.config.HintDelay))
	return p
}

func (m *Model) leavePrefix() {
	if _, prefixed := m.mode.(*prefixMode); prefixed {
		m.setMode(nil)
	}
}

func (p *prefixMode) pause(d time.Duration) tea.Cmd {
	return tea.Tick(d, func(time.Time) tea.Msg { return pausedMsg{p} })
}

func (p *prefixMode) takes(key keymap.Key) bool {
	binding, _ := p.keys.Lookup(keymap.Prefixed, key)
	return !p.repeating || command.Repeats(binding)
}

func (p *prefixMode) update(msg tea.Msg) (overlay, tea.Cmd) {
	switch msg := msg.(type) {
	case pausedMsg:
		if msg.in == p && p.repeating {
			return nil, nil
		}
		p.hinting = p.hinting || msg.in == p
	case input.Key:
		binding, bound := p.keys.Lookup(keymap.Prefixed, keyOf(msg))
		if !bound {
			if key := keyOf(msg); key != (keymap.Key{}) && !cancels(msg, rect{}) {
				p.unbound(key)
			}
			return nil, nil
		}
		next := p.run(binding, msg)
		if command.Repeats(binding) {
			again := &prefixMode{keys: p.keys, run: p.run, unbound: p.unbound, repeating: true}
			return again, again.pause(repeatTime)
		}
		return next, nil
	}
	return p, nil
}

func (p *prefixMode) view(th *theme, area rect) picture {
	if !p.hinting {
		return picture{}
	}
	entries := slices.DeleteFunc(fold(command.Entries(p.keys)), func(e foldedEntry) bool { return len(e.prefixed) == 0 || rare(e.Entry) })
	lines, fits := flow(entries, area)
	// A small screen gives up the last ones first.
	for i := len(entries) - 1; i >= 0 && !fits; i-- {
		if !essential(entries[i].Entry) {
			entries = slices.Delete(entries, i, i+1)
			lines, fits = flow(entries, area)
		}
	}
	box := panel{at: float(area, widest(lines), len(lines)), title: text(strong, p.keys.Prefix().String())}
	box.at.Y = area.Y + area.H - box.at.H
	box.hints = []keyHelp{{"esc", "cancel"}}
	if key, ok := p.keys.KeyOf(keymap.Prefixed, keymap.Help); ok {
		box.hints = slices.Insert(box.hints, 0, keyHelp{key.String(), keymap.Help.Help()})
	}
	return picture{layers: []paint.Layer{box.draw(th, th.renderAll(lines, box.inside().W))}}
}

// essential picks what even the smallest screen offers.
func essential(entry keymap.Entry) bool {
	return entry.Do == "toggle-sidebar" || slices.Contains([]keymap.Action{
		keymap.NewTab, keymap.NextTab, keymap.SplitRight, keymap.SplitDown, keymap.ClosePane, keymap.Zoom,
		keymap.CopyMode, keymap.Switcher, keymap.Palette, keymap.Detach,
	}, entry.Action)
}

// rare picks what is left to the full list of keys.
func rare(entry keymap.Entry) bool {
	return slices.Contains([]keymap.Action{keymap.Messages, keymap.Redraw, keymap.SendPrefix, keymap.Suspend, keymap.Help}, entry.Action) ||
		slices.Contains([]string{"rotate", "respawn", "float-pane"}, entry.Do) || strings.HasPrefix(entry.Do, "move-float-")
}

// flow sets entries in as many columns as the area's width holds, and reports whether all of them
// fit its height.
func flow(entries []foldedEntry, area rect) (lines []line, fits bool) {
	const mostColumns = 5
	hints := make([]keyHelp, len(entries))
	for i, entry := range entries {
		hints[i] = keyHelp{entry.prefixed[0], entry.Help}
	}
	for count := mostColumns; count >= 1; count-- {
		var columns [][]line
		for chunk := range slices.Chunk(hints, max((len(hints)+count-1)/count, 1)) {
			columns = append(columns, alignKeys(chunk))
		}
		if lines = sideBySide(columns); widest(lines) <= area.W-panelSides {
			break
		}
	}
	return lines, len(lines) <= area.H-panelEnds
}
