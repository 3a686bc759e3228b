package paint

import "berth/internal/vt"

// stage is a scene made ready to paint.
type stage struct {
	scene  Scene
	planes []plane
	feeds  []*feed
	texts  map[string][][]vt.Cell
}

// plane is a layer whose content is cells: its own, or those of a feed.
type plane struct {
	Rect
	rows [][]vt.Cell
	feed *feed
	// top is the first row shown of a live screen that is taller than its place.
	top int
}

// set changes the scene, keeping the feeds and parsed texts that it shares with the last one.
func (s *stage) set(scene Scene, colors bool) {
	old := *s
	*s = stage{scene: scene, texts: make(map[string][][]vt.Cell, len(scene.Layers))}
	s.planes = make([]plane, 0, len(scene.Layers))
	for _, layer := range scene.Layers {
		p := plane{Rect: layer.Rect, rows: layer.Cells}
		switch {
		case layer.Live != nil:
			if p.feed = s.feedOf(layer.Live); p.feed == nil {
				if p.feed = old.feedOf(layer.Live); p.feed == nil {
					p.feed = &feed{source: layer.Live, stale: true}
				}
				s.feeds = append(s.feeds, p.feed)
			}
			p.follow()
		case layer.Text != "":
			if p.rows = old.texts[layer.Text]; p.rows == nil {
				p.rows = parseText(layer.Text, colors)
			}
			s.texts[layer.Text] = p.rows
		}
		s.planes = append(s.planes, p)
	}
	// A new feed takes over the rows of one that has left its place, or each switch of tabs would allocate a screen.
	for i, p := range s.planes[:min(len(s.planes), len(old.planes))] {
		if was := old.planes[i].feed; p.feed != nil && p.feed.rows == nil && was != nil && s.feedOf(was.source) == nil {
			p.feed.spare, was.rows = was.rows, nil
		}
	}
}

// feedOf returns nil for a source that is not in the scene.
func (s *stage) feedOf(source Source) *feed {
	for _, f := range s.feeds {
		if f.source == source {
			return f
		}
	}
	return nil
}

// markDifferences marks the outer terminal's rows on which two stacks of planes may differ.
func markDifferences(a, b []plane, dirty []bool) {
	for i := range max(len(a), len(b)) {
		if i < len(a) && i < len(b) && a[i].same(b[i]) {
			continue
		}
		for _, planes := range [][]plane{a, b} {
			if i < len(planes) {
				for y := max(planes[i].Y, 0); y < min(planes[i].Y+planes[i].H, len(dirty)); y++ {
					dirty[y] = true
				}
			}
		}
	}
}

func (p *plane) same(other plane) bool {
	return p.Rect == other.Rect && p.feed == other.feed && len(p.rows) == len(other.rows) &&
		(len(p.rows) == 0 || &p.rows[0] == &other.rows[0])
}

// follow shows what a feed has just pulled, and marks the outer terminal's rows that this touches.
func (s *stage) follow(f *feed, dirty []bool) {
	for i := range s.planes {
		p := &s.planes[i]
		if p.feed != f {
			continue
		}
		moved := p.follow()
		for y := max(p.Y, 0); y < min(p.Y+p.H, len(dirty)); y++ {
			row := y - p.Y + p.top
			dirty[y] = dirty[y] || moved || row < len(f.changed) && f.changed[row]
		}
	}
}

// follow keeps the feed's cursor in view, and reports whether the rows have moved or changed in number.
func (p *plane) follow() bool {
	top, height := p.top, len(p.rows)
	p.rows, p.top = p.feed.rows, max(p.feed.cursor.Y+1-p.H, 0)
	return top != p.top || height != len(p.rows)
}

// rowAt returns the cells that the plane has for the outer terminal's row y, if any.
func (p *plane) rowAt(y int) []vt.Cell {
	if i := y - p.Y + p.top; y >= p.Y && y < p.Y+p.H && i < len(p.rows) {
		return p.rows[i]
	}
	return nil
}

// rowWidth returns a column from which on no plane has anything in row y.
func (s *stage) rowWidth(y int) (width int) {
	for _, p := range s.planes {
		if row := p.rowAt(y); len(row) > 0 {
			width = max(width, p.X+min(p.W, len(row)))
		}
	}
	return width
}

// composeRow lays the planes over one another, as far as dst goes. Cells that look alike come out equal.
func (s *stage) composeRow(y int, dst []vt.Cell) {
	clear(dst)
	for _, p := range s.planes {
		from, to := max(p.X, 0), min(p.X+p.W, len(dst))
		if y < p.Y || y >= p.Y+p.H || from >= to {
			continue
		}
		row := p.rowAt(y)
		end := from + copy(dst[from:to], row[min(from-p.X, len(row)):])
		clear(dst[end:to])
		cut(dst, from)
		cut(dst, end)
		cut(dst, to)
	}
	for x := range dst {
		switch cell := &dst[x]; {
		case cell.Span == vt.Tail:
			*cell = vt.Cell{Span: vt.Tail}
		case cell.Text == " " && cell.Span == vt.Narrow, cell.Text == "":
			cell.Text = ""
			if !showsOnBlank(cell.Style) {
				cell.Style = vt.Style{Bg: cell.Style.Bg}
			}
		}
	}
}

// cut blanks the halves of wide characters on either side of a layer's edge, just before column x.
func cut(row []vt.Cell, x int) {
	if x > 0 && row[x-1].Span == vt.Wide {
		row[x-1] = vt.Cell{Style: row[x-1].Style}
	}
	if x < len(row) && row[x].Span == vt.Tail {
		row[x] = vt.Cell{Style: row[x].Style}
	}
}

// showsOnBlank reports whether a style gives a blank more than its background.
func showsOnBlank(s vt.Style) bool {
	return s.Attrs&(vt.Reverse|vt.Strike|vt.Overline) != 0 || s.Underline != vt.NoUnderline
}

// cursor returns the cursor on the outer terminal.
func (s *stage) cursor() vt.Cursor {
	if s.scene.Cursor != nil {
		return *s.scene.Cursor
	}
	var cursor vt.Cursor
	found := false
	for _, p := range s.planes {
		if !found && p.feed != nil && p.feed.source == s.scene.Focus {
			cursor, found = p.feed.cursor, true
			cursor.X, cursor.Y = p.X+cursor.X, p.Y+cursor.Y-p.top
			cursor.Visible = cursor.Visible && p.contains(cursor.X, cursor.Y)
		} else if p.contains(cursor.X, cursor.Y) {
			cursor.Visible = false
		}
	}
	return cursor
}

func (r Rect) contains(x, y int) bool { return x >= r.X && x < r.X+r.W && y >= r.Y && y < r.Y+r.H }

// modes returns those of the focused screen.
func (s *stage) modes() vt.Modes {
	if f := s.feedOf(s.scene.Focus); f != nil {
		return f.modes
	}
	return vt.Modes{}
}
