package ui

import (
	"time"

	uv "github.com/charmbracelet/ultraviolet"

	"berth/internal/input"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/keymap"
)

const (
	wheelLines = 3
	// doubleClickTime is the usual desktop default.
	doubleClickTime = 400 * time.Millisecond
)

// pointer is what the mouse has been doing.
type pointer struct {
	// grab gets the motion and the release that follow a press; nil while no button is down.
	grab func(input.Mouse)
	// The last press, and how many came in a row on that cell.
	x, y   int
	at     time.Time
	clicks int
}

// press returns 1 for a click, 2 for a double click and 3 for a triple one.
func (p *pointer) press(e input.Mouse) int {
	if e.X != p.x || e.Y != p.y || time.Since(p.at) > doubleClickTime {
		p.clicks = 0
	}
	p.x, p.y, p.at, p.clicks = e.X, e.Y, time.Now(), p.clicks%3+1
	return p.clicks
}

func isClick(e input.Mouse) bool { return e.Action == input.Press && e.Button == uv.MouseLeft }

// wheel returns -1 for a step up, 1 for a step down and 0 for anything else.
func wheel(e input.Mouse) int {
	switch {
	case e.Action == input.Press && e.Button == uv.MouseWheelUp:
		return -1
	case e.Action == input.Press && e.Button == uv.MouseWheelDown:
		return 1
	}
	return 0
}

// within makes an event's position relative to an area of the screen.
func within(e input.Mouse, at rect) input.Mouse {
	e.X, e.Y = e.X-at.X, e.Y-at.Y
	return e
}

func (m *Model) mouse(e input.Mouse) {
	if grab := m.pointer.grab; grab != nil && e.Action != input.Press {
		if e.Action == input.Release {
			m.pointer.grab = nil
		}
		grab(e)
		return
	}
	if e.Action == input.Press {
		m.messages.notices = nil
		m.leavePrefix()
	}
	if isClick(e) {
		m.pointer.grab = nil
	}
	if m.mode != nil {
		m.toOverlay(e)
		if m.mode == nil {
			m.pointer.grab = func(input.Mouse) {} // the rest of this click is not for a program
		}
		return
	}
	if e.Y == m.barRow() && m.config.Mouse {
		m.mouseOnBar(e)
	}
	if m.sidebarStands() && m.sidebarArea().Contains(e.X, e.Y) && m.config.Mouse {
		m.mouseOnSidebar(e)
		return
	}
	if p, found := m.floatAt(e.X, e.Y); found {
		m.mouseOnFloat(p, e)
		return
	}
	if isClick(e) && m.config.Mouse {
		m.mouseOnTitle(e)
	}
	for _, border := range m.view.Borders {
		if m.onScreen(border.Rect).Contains(e.X, e.Y) && isClick(e) && m.config.Mouse {
			in := m.view.Focus.Info.ID
			m.pointer.grab = func(e input.Mouse) { m.opts.Workspace.DragBorder(in, border, e.X-m.area().X, e.Y-m.area().Y) }
		}
	}
	for _, p := range m.view.Panes {
		if m.onScreen(p.Area).Contains(e.X, e.Y) && (m.config.Mouse || p.Terminal == m.view.Focus.Terminal) {
			m.mouseOnPane(p, e)
		}
	}
}

func (m *Model) mouseOnPane(p workspace.Pane, e input.Mouse) {
	at, frozen, modes := m.onScreen(p.Area), m.copying.panes[p.Info.ID], p.Terminal.Modes()
	button := e.Action == input.Press && e.Button >= uv.MouseLeft && e.Button <= uv.MouseRight
	if button && p.Terminal != m.view.Focus.Terminal {
		m.focus(p.Info.ID)
	}
	switch step := wheel(e); {
	case frozen == nil && (modes.Mouse != vt.MouseOff || modes.AltScreen && step != 0):
		pass := func(e input.Mouse) {
			e = within(e, at)
			e.X, e.Y = min(max(e.X, 0), at.W-1), min(max(e.Y, 0), at.H-1)
			sendTo(p.Terminal, e)
		}
		if pass(e); button {
			m.pointer.grab = pass
		}
	case !m.config.Mouse:
	case step < 0 || step > 0 && frozen != nil:
		m.copied(p, m.freeze(p, false).Scroll(step*wheelLines))
	case isClick(e):
		m.selectFrom(p, e)
	case button && e.Button == uv.MouseMiddle:
		m.invoke(keymap.Binding{Do: keymap.Paste.String() + " --target " + p.Info.ID.String()})
	}
}

// selectFrom follows a press in a pane. The pane stands still only once there is a selection, so
// that a plain click does nothing but focus it.
func (m *Model) selectFrom(p workspace.Pane, press input.Mouse) {
	at, clicks := m.onScreen(p.Area), m.pointer.press(press)
	press = within(press, at)
	var selecting *copyView
	begin := func() {
		selecting = m.freeze(p, true)
		selecting.Press(press.X, press.Y, clicks, press.Mod&uv.ModAlt != 0)
	}
	if clicks > 1 || m.copying.panes[p.Info.ID] != nil {
		begin()
	}
	m.pointer.grab = func(e input.Mouse) {
		e = within(e, at)
		if selecting == nil && e.Action == input.Motion && (e.X != press.X || e.Y != press.Y) {
			begin()
		}
		switch {
		case selecting == nil:
		case e.Action == input.Motion:
			selecting.Drag(e.X, e.Y)
		default:
			m.copied(p, selecting.Release())
		}
	}
}
