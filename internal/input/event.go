// Package input owns the way from a person's terminal to a program: it turns the outer terminal's
// bytes into events, and events into the bytes that a program has asked for.
package input

import (
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// Event is a Key, Mouse, Paste, Focus, Unknown or Reply.
type Event interface{ event() }

// Key is a key going down, repeating or coming up.
type Key struct {
	uv.Key
	Release bool
	// Raw is what the outer terminal sent; empty for a key that nobody pressed.
	Raw string
	// typedOn says that text followed the key at once, as when a program types, or a link stalls.
	typedOn bool
}

// maybeTwo reports whether a key that came as Esc and a character is more likely those two keys
// than one with Alt.
func (k Key) maybeTwo() bool { return k.Mod&uv.ModAlt != 0 && (k.typedOn || k.Code == uv.KeyEscape) }

// Passive reports whether the key is a release, or a modifier or lock pressed alone. Some programs
// want these, but they are no step in a sequence of bindings.
func (k Key) Passive() bool {
	return k.Release ||
		k.Code >= uv.KeyLeftShift && k.Code <= uv.KeyIsoLevel5Shift ||
		k.Code >= uv.KeyCapsLock && k.Code <= uv.KeyNumLock
}

// Name is the key as bindings spell it, the same in every keyboard protocol:
// "a", "A", "%", "space", "ctrl+b", "alt+A", "shift+enter".
func (k Key) Name() string {
	key := k.Key
	key.Mod &^= locks
	if key.Text != "" && key.Text != " " && key.Mod&^uv.ModShift == 0 {
		return key.Text
	}
	// Shift becomes part of the character, except in "ctrl+shift+a".
	r := shifted(key)
	if (r != key.Code || r == key.ShiftedCode) && (key.Mod&uv.ModCtrl == 0 || !unicode.IsLetter(r)) {
		key.Code, key.Mod = r, key.Mod&^uv.ModShift
	}
	return key.Keystroke()
}

const locks = uv.ModCapsLock | uv.ModNumLock | uv.ModScrollLock

// shifted returns the character on the key, with Shift applied if it is down.
func shifted(k uv.Key) rune {
	switch {
	case k.Mod&uv.ModShift == 0:
		return k.Code
	case k.ShiftedCode != 0:
		return k.ShiftedCode
	}
	return unicode.ToUpper(k.Code)
}

// MouseAction says what a button or the pointer did.
type MouseAction uint8

// The actions. A step of the wheel is a Press.
const (
	Press MouseAction = iota
	Release
	Motion
)

// Mouse is a mouse event at a cell, counted from 0.
type Mouse struct {
	uv.Mouse
	Action MouseAction
	// CellWidth and CellHeight are in pixels, for programs that ask for pixel positions.
	CellWidth, CellHeight int
}

// Paste is a piece of pasted text, byte for byte. A long paste comes in several pieces.
type Paste struct {
	Text        string
	First, Last bool
}

// Focus says that the outer terminal gained or lost the focus.
type Focus struct{ In bool }

// Unknown is input that means nothing to berth and may mean something to a program.
type Unknown struct{ Raw string }

// Reply is the outer terminal's answer to a query. It is never meant for a program.
type Reply struct{ Raw string }

func (Key) event()     {}
func (Mouse) event()   {}
func (Paste) event()   {}
func (Focus) event()   {}
func (Unknown) event() {}
func (Reply) event()   {}
