package workspace

import "berth/terminals"

// Select makes a pane its tab's focus. At TabLevel that tab also becomes its session's current one,
// and at SessionLevel that session the one used last. Clients that show the tab, or from TabLevel
// on the session, follow. No client is taken to another session.
func (w *Workspace) Select(id terminals.ID, level Level) error {
	return w.edit(id, func(p *pane) error {
		t := p.tab
		follows := func(from *pane) bool {
			return from != nil && (from.tab == t || level >= TabLevel && from.tab.session == t.session)
		}
		for _, c := range w.clients {
			if follows(c.focus) {
				c.focus = p
				c.noteVisit()
			}
		}
		if follows(w.panes[w.last]) || level == SessionLevel && len(w.clients) == 0 {
			w.last = id
		}
		if t.focus.used == 0 { // it has had the focus from the start, and is now the pane used before
			t.focus.used = w.tick()
		}
		w.focusWithin(p)
		p.used = w.tick()
		if level >= TabLevel {
			t.used = p.used
		}
		if level == SessionLevel {
			t.session.used = p.used
		}
		return nil
	})
}
