package ui

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/command"
	"berth/keymap"
)

// commandPalette finds an action or a bound command by name, and shows its key. An action's name
// may be followed by arguments.
type commandPalette struct {
	query field
	// items are the choices that do not depend on the query.
	items []item[keymap.Entry]
	list  list[keymap.Entry]
	run   func(keymap.Entry) overlay
	at    rect
}

// nameOf returns the name of an entry's action, unless it has arguments or is a command.
func nameOf(entry keymap.Entry) string {
	if command.Lookup(entry.Do) != nil {
		return entry.Do
	}
	return entry.Action.String()
}

// usefulFirst follow the actions used last at the top of the palette.
var usefulFirst = []keymap.Action{
	keymap.NewTab, keymap.SplitRight, keymap.SplitDown, keymap.Switcher, keymap.OpenDirectory, keymap.RenameTab, keymap.Zoom, keymap.Search, keymap.Runs,
}

// paletteRank puts the tabs' numbers last: they are quicker typed than chosen.
func paletteRank(entry keymap.Entry, recent []string) int {
	if i := slices.Index(recent, cmp.Or(nameOf(entry), entry.Help)); i >= 0 {
		return i - len(recent)
	}
	if i := slices.Index(usefulFirst, entry.Action); i >= 0 {
		return i
	}
	if entry.Action >= keymap.Tab1 && entry.Action <= keymap.Tab9 {
		return len(usefulFirst) + 1
	}
	return len(usefulFirst)
}

func (m *Model) palette() *commandPalette {
	return newPalette(m.config.Keymap, m.opts.Workspace.RecentActions(), func(entry keymap.Entry) overlay {
		name, _, _ := strings.Cut(entry.Do, " ")
		m.opts.Workspace.NoteAction(cmp.Or(nameOf(entry), name, entry.Help))
		return m.invoke(entry.Binding())
	})
}

func newPalette(keys *keymap.Map, recent []string, run func(keymap.Entry) overlay) *commandPalette {
	p := &commandPalette{run: run}
	p.list.row = func(entry keymap.Entry, width int) line {
		label, stroke := text(normal, entry.Help), line(nil)
		if name := nameOf(entry); width >= 56 && name != "" {
			label = join(label.fit(26), text(muted, name))
		}
		if strokes := keys.Strokes(entry); strokes != nil {
			stroke = text(accent, strokes[0])
		}
		return spread(label, stroke, width)
	}
	entries := command.Entries(keys)
	slices.SortStableFunc(entries, func(a, b keymap.Entry) int { return cmp.Compare(paletteRank(a, recent), paletteRank(b, recent)) })
	for _, entry := range entries {
		if entry.Action != keymap.Palette {
			search, aliases := strings.TrimSpace(nameOf(entry)+" "+entry.Help), []string(nil)
			if action := command.Lookup(nameOf(entry)); action != nil {
				aliases = action.Tmux
			}
			p.items = append(p.items, item[keymap.Entry]{value: entry, id: search, search: search, aliases: aliases})
		}
	}
	p.requery()
	return p
}

// requery offers the query itself if it is an action with arguments, and otherwise searches by it.
func (p *commandPalette) requery() {
	query := strings.TrimSpace(p.query.value())
	p.list.all, p.list.empty = p.items, "No action matches."
	p.list.filter(query)
	if way := command.InsteadOfTmux(query); way != "" {
		p.list.empty = strings.ToUpper(way[:1]) + way[1:] + "."
	}
	words := strings.Fields(query)
	if len(words) == 0 || command.Lookup(words[0]) == nil {
		return
	}
	if len(words) == 1 {
		if i := slices.IndexFunc(p.list.shown, func(it item[keymap.Entry]) bool { return nameOf(it.value) == query }); i > 0 {
			p.list.shown[0], p.list.shown[i] = p.list.shown[i], p.list.shown[0]
		}
		return
	}
	// "focus left" is a search for focus-left.
	if slices.ContainsFunc(command.Actions(), func(a *command.Action) bool { return strings.HasPrefix(a.Name, strings.Join(words, "-")) }) {
		return
	}
	if _, err := command.Parse(query); err != nil {
		p.list.empty = err.Error()
		return
	}
	p.list.shown = slices.Insert(p.list.shown, 0, item[keymap.Entry]{value: keymap.Entry{Do: query, Help: query}})
}

func (p *commandPalette) update(msg tea.Msg) (overlay, tea.Cmd) {
	if cancels(msg, p.at) {
		return nil, nil
	}
	switch taken, picked := p.list.update(msg); {
	case picked:
		entry, _ := p.list.selected()
		return p.run(entry), nil
	case !taken && p.query.update(msg):
		p.requery()
	}
	return p, nil
}

func (p *commandPalette) view(th *theme, area rect) picture {
	p.at = float(area, 60, 14)
	box := panel{at: p.at, title: text(strong, "Commands"), hints: []keyHelp{{"enter", "run"}, {"esc", "close"}}}
	if entry, _ := p.list.selected(); nameOf(entry) != "" {
		if takes := command.Lookup(nameOf(entry)).Params; takes != nil && strings.HasPrefix(p.query.value(), nameOf(entry)) {
			box.hints = append(box.hints, keyHelp{"then", takes[0].String()})
		}
	}
	return p.list.drawWithQuery(th, box, &p.query, "type to search")
}
