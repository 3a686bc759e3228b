package ui

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"berth/internal/input"
	"berth/internal/paint"
	"berth/internal/workspace"
	"berth/terminals"
)

// syncMark is on every pane that gets a person's keys along with the others.
const syncMark = "SYNC"

// drawPanes lays out the tiled panes, then their borders, and then the floats.
func (m *Model) drawPanes(scene *paint.Scene) {
	floats := slices.IndexFunc(m.view.Panes, func(p workspace.Pane) bool { return p.Layer != workspace.Tiled })
	if floats < 0 {
		floats = len(m.view.Panes)
	}
	for _, p := range m.view.Panes[:floats] {
		m.drawPane(scene, p)
	}
	scene.Layers = append(scene.Layers, m.borders.draw(m.theme, m.view, m.area())...)
	for _, p := range m.view.Panes[:floats] {
		scene.Layers = append(scene.Layers, m.drawTitle(p)...)
	}
	for _, p := range m.view.Panes[floats:] {
		frame := m.onScreen(p.Frame)
		if c := scene.Cursor; c != nil && frame.Contains(c.X, c.Y) {
			c.Visible = false
		}
		if p.Frame != p.Area {
			scene.Layers = append(scene.Layers, m.drawFrame(p, frame)...)
			scene.Layers = append(scene.Layers, m.drawTitle(p)...)
		}
		m.drawPane(scene, p)
	}
}

func (m *Model) drawPane(scene *paint.Scene, p workspace.Pane) {
	at := m.onScreen(p.Area)
	if frozen := m.copying.panes[p.Info.ID]; frozen != nil {
		drawn := frozen.draw(at)
		if scene.Layers = append(scene.Layers, drawn.layers...); m.focused(p) {
			scene.Cursor = drawn.cursor
		}
		return
	}
	if scene.Layers = append(scene.Layers, paint.Layer{Rect: paint.Rect(at), Live: p.Terminal}); m.focused(p) {
		scene.Focus = p.Terminal
	}
}

func (m *Model) focused(p workspace.Pane) bool { return p.Terminal == m.view.Focus.Terminal }

func (m *Model) drawFrame(p workspace.Pane, at rect) []paint.Layer {
	role := muted
	if m.focused(p) {
		role = accent
	}
	draw := func(s string) string { return m.theme.render(page, line{{role, s}}) }
	across, side := strings.Repeat("─", at.W-2), slices.Repeat([]string{draw("│")}, at.H-2)
	return []paint.Layer{
		textLayer(rect{X: at.X, Y: at.Y, W: at.W, H: 1}, []string{draw("╭" + across + "╮")}),
		textLayer(rect{X: at.X, Y: at.Y + 1, W: 1, H: at.H - 2}, side),
		textLayer(rect{X: at.X + at.W - 1, Y: at.Y + 1, W: 1, H: at.H - 2}, side),
		textLayer(rect{X: at.X, Y: at.Y + at.H - 1, W: at.W, H: 1}, []string{draw("╰" + across + "╯")}),
	}
}

// drawTitle writes into the border above a pane. Without one, only the mark of a synced pane is drawn, over its corner.
func (m *Model) drawTitle(p workspace.Pane) (layers []paint.Layer) {
	at, titled := m.onScreen(p.Area), m.view.Titled || p.Layer != workspace.Tiled
	if at.H = 1; titled {
		at.Y--
	}
	if m.view.Synced && p.Layer == workspace.Tiled {
		mark := text(normal, " "+syncMark+" ").cut(at.W)
		at.W -= mark.width()
		layers = append(layers, textLayer(rect{X: at.X + at.W, Y: at.Y, W: mark.width(), H: 1}, []string{m.badge(warning, mark)}))
	}
	const margins = 4 // a piece of the border and a space, on each side
	if !titled || at.W <= margins {
		return layers
	}
	status := statusWords(p)
	name := paneTitle(p).cut(max(at.W-margins-status.width(), (at.W-margins+1)/2))
	name, status = join(gap(1), name, gap(1)), status.cut(at.W-margins-name.width())
	drawn := m.theme.render(page, name)
	if m.focused(p) {
		drawn = m.badge(accent, name)
	}
	if status.width() > 0 {
		status = join(status, gap(1))
	}
	at.X, at.W = at.X+1, name.width()+status.width()
	return append(layers, textLayer(at, []string{drawn + m.theme.render(page, status)}))
}

// badge writes in reverse, which stands out with any colours or none.
func (m *Model) badge(role ink, l line) string {
	var words strings.Builder
	for _, s := range l {
		words.WriteString(s.text)
	}
	return "\x1b[1;7m" + m.theme.render(page, line{{role, words.String()}}) + "\x1b[m"
}

func paneTitle(p workspace.Pane) line {
	program := p.Info.Foreground
	if p.Name == "" || program == "" || program == p.Name || p.Info.State == terminals.Idle {
		return text(muted, cmp.Or(p.Name, program, p.Info.Title))
	}
	return text(muted, p.Name+" · "+program)
}

// statusWords starts with a space, unless there is nothing to say.
func statusWords(p workspace.Pane) line {
	mark, words := indicatorOf(p.Status), p.Status.Report.Message
	switch exit := p.Info.LastExit; {
	case p.Info.State != terminals.Exited:
		if words == "" && p.Status.Report.Source == terminals.FromProgram {
			words = p.Status.Report.State.String()
		}
	case exit == nil:
		mark, words = nil, "waits for respawn"
	case *exit == 0:
		mark, words = text(good, "exited 0"), ""
	default:
		mark, words = text(bad, "exited "+strconv.Itoa(*exit)), ""
	}
	if mark != nil {
		mark = join(gap(1), mark)
	}
	if words != "" {
		mark = join(mark, text(muted, " "+words))
	}
	return mark
}

// floatAt returns the topmost float that covers a cell of the screen.
func (m *Model) floatAt(x, y int) (workspace.Pane, bool) {
	for _, p := range slices.Backward(m.view.Panes) {
		if p.Layer != workspace.Tiled && m.onScreen(p.Frame).Contains(x, y) {
			return p, true
		}
	}
	return workspace.Pane{}, false
}

// mouseOnFloat lets the frame be dragged. A double click on it zooms the float.
func (m *Model) mouseOnFloat(p workspace.Pane, e input.Mouse) {
	id := p.Info.ID
	switch {
	case !m.config.Mouse && !m.focused(p):
	case m.onScreen(p.Area).Contains(e.X, e.Y):
		m.mouseOnPane(p, e)
	case !m.config.Mouse || !isClick(e) || !m.focus(id):
	case m.pointer.press(e) == 2:
		m.report(m.opts.Workspace.Zoom(id))
	default:
		from, last := within(e, m.area()), e
		m.pointer.grab = func(to input.Mouse) {
			if to.X == last.X && to.Y == last.Y {
				return
			}
			last = to
			_ = m.opts.Workspace.PlaceFloat(id, func(tab, _ rect) rect { // a drag may outlast its pane
				return p.Frame.Dragged(tab, from.X, from.Y, to.X-e.X, to.Y-e.Y)
			})
		}
	}
}

// mouseOnTitle focuses the pane whose title is clicked.
func (m *Model) mouseOnTitle(e input.Mouse) {
	for _, p := range m.view.Panes {
		if at := m.onScreen(p.Area); m.view.Titled && p.Layer == workspace.Tiled && e.Y == at.Y-1 && at.Contains(e.X, at.Y) &&
			e.X-at.X <= paneTitle(p).width()+2 {
			m.focus(p.Info.ID)
		}
	}
}

// typedTo returns the terminals that get what a person types into a pane: in a synced tab, all the
// tiled ones on the screen that are not in copy mode.
func (m *Model) typedTo(p workspace.Pane) []*terminals.Terminal {
	all := []*terminals.Terminal{p.Terminal}
	if m.view.Synced && m.focused(p) && p.Layer == workspace.Tiled {
		for _, other := range m.view.Panes {
			if other.Layer == workspace.Tiled && !m.focused(other) && m.copying.panes[other.Info.ID] == nil {
				all = append(all, other.Terminal)
			}
		}
	}
	return all
}

func (m *Model) typeInto(p workspace.Pane, event input.Event) {
	for _, t := range m.typedTo(p) {
		sendTo(t, event)
	}
}

// sayExited answers a key in a pane where nothing reads it.
func (m *Model) sayExited() {
	words := "nothing runs here"
	if stroke := strokeOf(m.config.Keymap, "respawn"); stroke != "" {
		words += ": " + stroke + " respawns"
	}
	m.say(words)
}
