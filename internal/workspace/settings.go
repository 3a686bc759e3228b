package workspace

import "berth/terminals"

// RenameTab names a pane's tab. With no name it takes the title of its oldest pane.
func (w *Workspace) RenameTab(id terminals.ID, name string) error {
	return w.edit(id, func(p *pane) error {
		p.tab.name = name
		return nil
	})
}

// RenamePane names a pane. With no name it takes its terminal's.
func (w *Workspace) RenamePane(id terminals.ID, name string) error {
	return w.edit(id, func(p *pane) error {
		renamed := pane{label: name, info: p.info}
		if p.tab.session.floatNamed(renamed.name(), p) != nil && (p.layer == Floating || p.layer == HiddenFloat) {
			return floatExists(renamed.name())
		}
		p.label, p.alias = name, ""
		return nil
	})
}

// RenameSession names a pane's session. The name must be free.
func (w *Workspace) RenameSession(id terminals.ID, name string) error {
	return w.edit(id, func(p *pane) error {
		s := p.tab.session
		if name == s.name {
			return nil
		}
		err := w.checkFree(name)
		if err == nil {
			s.name = name
		}
		return err
	})
}

// SetSync says whether what a person types into one of a tab's tiled panes goes to all of them.
func (w *Workspace) SetSync(id terminals.ID, on bool) error {
	return w.edit(id, func(p *pane) error {
		p.tab.synced = on
		return nil
	})
}
