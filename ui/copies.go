package ui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"berth/internal/input"
	"berth/internal/plain"
	"berth/internal/workspace"
	"berth/keymap"
)

// searchedBytes is how much of a copy is shown and searched.
const searchedBytes = 2000

// copies lists what was copied earlier, to paste it again.
type copies struct {
	workspace *workspace.Workspace
	// copy makes a text the newest copy, and paste pastes that.
	copy  func(string)
	paste func()
	query field
	list  list[string]
	at    rect
}

func (m *Model) copies() *copies {
	c := &copies{workspace: m.opts.Workspace, copy: m.copy, paste: func() { m.invoke(keymap.Binding{Action: keymap.Paste}) }}
	c.list.row, c.list.empty = copyRow, "No copy matches."
	c.refresh()
	return c
}

func (c *copies) refresh() {
	var items []item[string]
	for _, copied := range c.workspace.Copies() {
		items = append(items, item[string]{value: copied, id: copied, search: oneLine(copied)})
	}
	c.list.set(items)
}

func oneLine(copied string) string {
	start := strings.ToValidUTF8(copied[:min(len(copied), searchedBytes)], "")
	return plain.Printable(strings.Join(strings.Fields(start), " "))
}

func copyRow(copied string, width int) line {
	var size line
	if lines := countLines(copied); lines > 1 {
		size = text(muted, plural(lines, "line"))
	}
	return spread(text(normal, oneLine(copied)), size, width)
}

func (c *copies) update(msg tea.Msg) (overlay, tea.Cmd) {
	if cancels(msg, c.at) {
		return nil, nil
	}
	taken, picked := c.list.update(msg)
	chosen, found := c.list.selected()
	var key string
	if pressed, ok := msg.(input.Key); ok && found {
		key = keyOf(pressed).String()
	}
	switch {
	case picked:
		c.workspace.SetBuffer(chosen)
		c.paste()
		return nil, nil
	case key == "ctrl+y":
		c.copy(chosen)
		return nil, nil
	case key == "ctrl+x":
		c.workspace.ForgetCopy(chosen)
		c.refresh()
	case !taken && c.query.update(msg):
		c.list.filter(c.query.value())
	}
	return c, nil
}

func (c *copies) view(th *theme, area rect) picture {
	c.at = float(area, 70, 14)
	box := panel{at: c.at, title: text(strong, "Copies"), hints: []keyHelp{{"enter", "paste"}, {"ctrl+y", "copy"}, {"ctrl+x", "forget"}, {"esc", "close"}}}
	return c.list.drawWithQuery(th, box, &c.query, "type to search")
}
