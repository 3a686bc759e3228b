package ui

import (
	"berth/internal/input"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/terminals"
)

// pasteTarget is a program that took the first piece of a paste, and its modes at that moment.
// The other pieces follow whatever changes meanwhile, or they would pass for typed commands.
type pasteTarget struct {
	terminal *terminals.Terminal
	modes    vt.Modes
}

func (m *Model) paste(p input.Paste) {
	m.leavePrefix()
	m.messages.dismiss()
	switch frozen := m.frozen(); {
	case m.pasting != nil:
		m.pasteToProgram(p)
	case m.mode != nil:
		m.toOverlay(p)
	case frozen == nil || !frozen.Paste(p.Text):
		m.pasteToProgram(p)
	}
}

func (m *Model) pasteToProgram(p input.Paste) { m.pasteInto(m.view.Focus, p) }

// pasteInto drops the rest of a paste that began elsewhere, such as in an overlay.
func (m *Model) pasteInto(pane workspace.Pane, p input.Paste) {
	if p.First && pane.Terminal != nil {
		m.unfreeze(pane.Info.ID)
		m.pasting = nil
		for _, t := range m.typedTo(pane) {
			m.pasting = append(m.pasting, pasteTarget{t, t.Modes()})
		}
	}
	for _, to := range m.pasting {
		to.terminal.Input(input.Encode(p, to.modes))
	}
	if p.Last {
		m.pasting = nil
	}
}

// EndPaste closes a paste whose rest will never come. Its program would otherwise take all that the
// next client types for more of it.
func (m *Model) EndPaste() { m.pasteToProgram(input.Paste{Last: true}) }
