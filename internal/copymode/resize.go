package copymode

import "berth/internal/vt"

// Resize changes the pane's size. A new width rewraps the text, in which the cursor, the selection
// and the view keep their places.
func (m *Model) Resize(size vt.Size) {
	m.version++
	size = vt.Size{Cols: max(size.Cols, 1), Rows: max(size.Rows, 1)}
	if before := m.view.size.Cols; before != 0 && size.Cols != before && size.Cols != m.page.Cols() {
		m.rewrap(size.Cols)
	}
	m.view.size = size
	m.follow()
}

func (m *Model) rewrap(cols int) {
	top, searchTop := vt.Position{Row: m.view.top}, vt.Position{}
	places := []*vt.Position{&top, &m.cursor, &m.selection.anchor}
	before := m.search.before
	if before != nil {
		searchTop.Row = before.view.top
		places = append(places, &searchTop, &before.cursor)
	}
	if m.pressed != nil {
		places = append(places, &m.pressed.at)
	}
	m.page = page{Text: m.page.Rewrapped(cols, places...)}
	m.view.top, m.selection.anchor = top.Row, m.page.snap(m.selection.anchor)
	if m.place(m.page.snap(m.cursor)); before != nil {
		before.view.top, before.cursor = searchTop.Row, m.page.snap(before.cursor)
	}
	if m.mode == choosing { // the labels were for what was in view
		m.mode = moving
	}
}
