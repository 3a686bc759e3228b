package ui

import (
	"slices"
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	uv "github.com/charmbracelet/ultraviolet"

	"berth/internal/input"
	"berth/internal/workspace"
	"berth/keymap"
	"berth/terminals"
)

// keyOf returns a key as bindings know it, or the zero Key if none can name it.
func keyOf(k input.Key) keymap.Key {
	if k.Code == uv.KeyKpEnter {
		k.Code = uv.KeyEnter
	}
	name := k.Name()
	if code, size := utf8.DecodeRuneInString(name); size == len(name) {
		return keymap.NewKey(code, 0)
	}
	// A letter's case counts after "M-", and not after "alt+".
	key, _ := keymap.ParseKey(strings.Replace(name, "alt+", "M-", 1))
	return key
}

func (m *Model) key(k input.Key) {
	if k.Passive() {
		if m.typing() {
			m.send(k)
		}
		return
	}
	m.messages.dismiss()
	key, keys := keyOf(k), m.config.Keymap
	if prefixed, ok := m.mode.(*prefixMode); ok {
		if prefixed.takes(key) {
			m.toOverlay(k)
			return
		}
		m.setMode(nil)
	}
	switch binding, bound := keys.Lookup(keymap.Direct, key); {
	case key == keys.Prefix() && (m.mode == nil || k.Text == ""):
		m.setMode(m.afterPrefix(k))
	case m.mode != nil:
		m.toOverlay(k)
	case bound:
		m.setMode(m.takeKey(binding, k))
	default:
		m.press(m.view.Focus, k)
	}
}

// press gives a key to a pane's copy mode, or else to its program.
func (m *Model) press(p workspace.Pane, k input.Key) {
	if frozen := m.copying.panes[p.Info.ID]; frozen != nil {
		m.copied(p, frozen.Key(keyOf(k), k.Text))
	} else if m.typeInto(p, k); p.Info.State == terminals.Exited {
		m.sayExited()
	}
}

// strokeOf spells the first way to invoke the action of that name, or returns "".
func strokeOf(keys *keymap.Map, action string) string {
	if key, ok := keys.KeyOfNamed(keymap.Direct, action); ok {
		return key.String()
	}
	if key, ok := keys.KeyOfNamed(keymap.Prefixed, action); ok {
		return keys.Prefix().String() + " " + key.String()
	}
	return ""
}

// pressed reports whether the message is one of the named keys.
func pressed(msg tea.Msg, names ...string) bool {
	k, ok := msg.(input.Key)
	return ok && slices.Contains(names, keyOf(k).String())
}

// cancels reports whether the message closes any overlay drawn there.
func cancels(msg tea.Msg, at rect) bool {
	if mouse, ok := msg.(input.Mouse); ok {
		return isClick(mouse) && !at.Contains(mouse.X, mouse.Y)
	}
	return pressed(msg, "esc", "ctrl+c", "ctrl+g")
}
