package workspace

import (
	"berth/internal/layout"
	"berth/internal/store"
	"berth/terminals"
)

// SavedPane is what a tab's layout does not say of a pane. Floats are listed from the bottom up.
type SavedPane struct {
	Terminal uint64       `json:"terminal"`
	Name     store.Text   `json:"name,omitzero"`
	Alias    store.Text   `json:"alias,omitzero"`
	Layer    Layer        `json:"layer,omitzero"`
	Float    layout.Float `json:"float,omitzero"`
	Zoomed   bool         `json:"zoomed,omitzero"`
	// Focused is set for a float that has its tab's focus.
	Focused bool `json:"focused,omitzero"`
}

// The functions of this file need mu held.

func (w *Workspace) savePanes(t *tab) (saved []SavedPane) {
	for _, p := range append(w.panesByID(t.tree.Panes()), t.floats...) {
		one := SavedPane{uint64(p.info.ID), store.Text(p.label), store.Text(p.alias), p.layer, p.float.place, p.float.zoomed, p.layer != Tiled && t.focus == p}
		if one != (SavedPane{Terminal: one.Terminal}) {
			saved = append(saved, one)
		}
	}
	return saved
}

// restorePanes gives a restored tab its floats, as far as claim grants them, and its panes their names.
func (w *Workspace) restorePanes(t *tab, saved []SavedPane, claim func(terminals.ID) bool) {
	for _, one := range saved {
		p := w.panes[terminals.ID(one.Terminal)]
		if one.Layer != Tiled && one.Layer <= Popup && claim(terminals.ID(one.Terminal)) {
			p.tab, p.layer, t.floats = t, one.Layer, append(t.floats, p)
			if one.Focused && p.layer != HiddenFloat {
				t.focus = p
			}
		}
		if p != nil && p.tab == t {
			p.label, p.alias, p.float = string(one.Name), string(one.Alias), float{one.Float, one.Zoomed}
		}
	}
}
