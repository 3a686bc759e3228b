package workspace

import (
	"slices"

	"berth/internal/fault"
	"berth/internal/layout"
	"berth/terminals"
)

// The functions of this file find a pane, starting from another. They move no focus: Focus does.

func (w *Workspace) find(from terminals.ID, missing error, choose func(*pane) *pane) (terminals.ID, error) {
	return read(w, from, func(p *pane) (terminals.ID, error) {
		if found := choose(p); found != nil {
			return found.info.ID, nil
		}
		return 0, missing
	})
}

// TabAt returns the focus of the tab that has this index in a pane's session.
func (w *Workspace) TabAt(from terminals.ID, index int) (terminals.ID, error) {
	return w.find(from, Refuse(fault.NoTerminal, "no tab %d", index+1), func(p *pane) *pane {
		if tabs := p.tab.session.tabs; index >= 0 && index < len(tabs) {
			return tabs[index].focus
		}
		return nil
	})
}

// TabBeside returns the focus of the tab so many places to the right, round the end.
func (w *Workspace) TabBeside(from terminals.ID, step int) (terminals.ID, error) {
	return w.find(from, nil, func(p *pane) *pane {
		tabs := p.tab.session.tabs
		return tabs[wrap(p.tab.index+step, len(tabs))].focus
	})
}

// LastTab returns the focus of the tab that a client was on before. Without a client, which may be
// nil, it is the session's other tab that was used last.
func (w *Workspace) LastTab(from terminals.ID, c *Client) (terminals.ID, error) {
	return w.find(from, Refuse(fault.NoTerminal, "no last tab"), func(p *pane) *pane {
		last := p.tab.session.lastUsedTab(p.tab)
		if c != nil {
			last = c.visitTo(p.tab.session).lastTab
		}
		if last == nil || last == p.tab {
			return nil
		}
		return last.focus
	})
}

// PaneBeside returns the pane so many places on in reading order, round the end.
func (w *Workspace) PaneBeside(from terminals.ID, step int) (terminals.ID, error) {
	return w.find(from, nil, func(p *pane) *pane {
		panes := w.visible(p.tab)
		return panes[wrap(slices.Index(panes, p)+step, len(panes))]
	})
}

// LastPane returns the tab's other pane that was used last.
func (w *Workspace) LastPane(from terminals.ID) (terminals.ID, error) {
	return w.find(from, onlyOnePane(), func(p *pane) *pane { return lastUsed(without(w.visible(p.tab), p)) })
}

// PaneToward returns the neighbour on one side, round the edge; of several, the one used last. A
// pane that has none is its own, and a float's is the pane beneath it.
func (w *Workspace) PaneToward(from terminals.ID, d layout.Direction) (terminals.ID, error) {
	return w.find(from, nil, func(p *pane) *pane {
		if p.layer != Tiled {
			return p.tab.tiled
		}
		if neighbours := p.tab.tree.Neighbours(p.tab.area, from, d); neighbours != nil {
			return lastUsed(w.panesByID(neighbours))
		}
		return p
	})
}

// wrap returns the index that i comes to in a ring of n.
func wrap(i, n int) int { return (i%n + n) % n }
