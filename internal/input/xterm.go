package input

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	uv "github.com/charmbracelet/ultraviolet"

	"berth/internal/vt"
)

// encodeXterm writes a key as xterm does, since that is what TERM promises inside berth whatever
// the outer terminal is.
func encodeXterm(k Key, modes vt.Modes) []byte {
	if k.Passive() {
		return nil
	}
	from := protocolOf(k.Raw)
	if isKeypad(k.Code) && from == legacy && modes.AppKeypad {
		return []byte(k.Raw)
	}
	key := offKeypad(k.Key)
	key.Mod &^= locks
	if key.Code >= uv.KeyF21 && key.Code <= uv.KeyF24 { // terminfo has these as F9 to F12 with Shift
		key.Code, key.Mod = key.Code-12, key.Mod|uv.ModShift
	}
	if number, final, ok := functionKey(key.Code); ok {
		if strings.HasPrefix(k.Raw, "\x1b\x1b") { // it may have been two keys: that is for the program to judge
			return append([]byte{esc}, encodeFunctionKey(number, final, key.Mod&^uv.ModAlt, modes.AppCursor)...)
		}
		return encodeFunctionKey(number, final, key.Mod, modes.AppCursor)
	}
	switch {
	case key.Code > unicode.MaxRune && key.Text == "":
		return nil // xterm has no such key
	case key.Code == uv.KeyEnter && key.Mod == 0 && modes.Newline:
		return []byte("\r\n")
	case key.Code == uv.KeyBackspace && key.Mod == 0 && modes.BackspaceSendsBS:
		return []byte("\b")
	case from == legacy && key.Code == k.Code && (modes.ModifyOtherKeys < 2 || key.Mod&^uv.ModShift == 0 || k.maybeTwo()),
		from == otherKeys && modes.ModifyOtherKeys > 0:
		return []byte(k.Raw)
	}
	plain, exact := encodePlain(key)
	modified := key.Mod&^uv.ModShift != 0 || key.Mod != 0 && key.Code == ' '
	if !exact && modes.ModifyOtherKeys > 0 || modified && modes.ModifyOtherKeys == 2 {
		return fmt.Appendf(nil, "\x1b[27;%d;%d~", xtermModifiers(key.Mod), shifted(key))
	}
	return plain
}

// functionKey returns the parts of the sequence for a cursor, editing or function key.
func functionKey(code rune) (number int, final byte, ok bool) {
	switch {
	case code >= uv.KeyUp && code <= uv.KeyBegin:
		return 1, 'A' + byte(code-uv.KeyUp), true
	case code == uv.KeyHome:
		return 1, 'H', true
	case code == uv.KeyEnd:
		return 1, 'F', true
	case code == uv.KeyMenu:
		return 29, '~', true
	case code >= uv.KeyFind && code <= uv.KeyPgDown:
		return 1 + int(code-uv.KeyFind), '~', true
	case code >= uv.KeyF1 && code <= uv.KeyF4:
		return 1, 'P' + byte(code-uv.KeyF1), true
	case code >= uv.KeyF5 && code <= uv.KeyF20:
		return [...]int{15, 17, 18, 19, 20, 21, 23, 24, 25, 26, 28, 29, 31, 32, 33, 34}[code-uv.KeyF5], '~', true
	}
	return 0, 0, false
}

func encodeFunctionKey(number int, final byte, mod uv.KeyMod, appCursor bool) []byte {
	switch {
	case mod != 0:
		return fmt.Appendf(nil, "\x1b[%d;%d%c", number, xtermModifiers(mod), final)
	case final == '~':
		return fmt.Appendf(nil, "\x1b[%d~", number)
	case appCursor || final >= 'P':
		return []byte{esc, 'O', final}
	}
	return []byte{esc, '[', final}
}

func xtermModifiers(mod uv.KeyMod) int {
	if mod&uv.ModSuper != 0 {
		mod |= uv.ModMeta
	}
	return 1 + int(mod&(uv.ModShift|uv.ModAlt|uv.ModCtrl|uv.ModMeta))
}

// encodePlain writes a key for a program that asked for nothing.
// exact is false if a modifier was lost on the way.
func encodePlain(k uv.Key) (out []byte, exact bool) {
	if k.Mod&uv.ModAlt != 0 {
		out = append(out, esc)
	}
	shift, ctrl := k.Mod&uv.ModShift != 0, k.Mod&uv.ModCtrl != 0
	exact = k.Mod&^(uv.ModShift|uv.ModAlt|uv.ModCtrl) == 0
	r := shifted(k)
	switch {
	case k.Code == uv.KeyTab && shift:
		return append(out, "\x1b[Z"...), exact && !ctrl
	case k.Code == uv.KeyBackspace && ctrl:
		return append(out, '\b'), exact && !shift
	case unicode.IsControl(k.Code) && k.Text == "":
		return append(out, byte(k.Code)), exact && !shift && !ctrl
	case ctrl:
		if r > unicode.MaxASCII && k.BaseCode != 0 { // Ctrl-C is Ctrl-C on a Cyrillic layout too
			r = k.BaseCode
		}
		if b, ok := control(r); ok {
			return append(out, b), exact
		}
		return utf8.AppendRune(out, r), false
	case k.Text != "":
		return append(out, k.Text...), exact
	}
	return utf8.AppendRune(out, r), exact
}

// control returns the byte that Ctrl makes of a character on a VT220's keyboard.
func control(r rune) (byte, bool) {
	if r >= '@' && r <= '~' {
		return byte(r) & 0x1f, true
	}
	if i := strings.IndexRune(" 2345678/-?", r); i >= 0 {
		return "\x00\x00\x1b\x1c\x1d\x1e\x1f\x7f\x1f\x1f\x7f"[i], true
	}
	return 0, false
}

func isKeypad(code rune) bool { return code >= uv.KeyKpEnter && code <= uv.KeyKpBegin }

// offKeypad returns the key of the main keyboard that does the same as one of the keypad.
func offKeypad(k uv.Key) uv.Key {
	if !isKeypad(k.Code) {
		return k
	}
	k.Code = [...]rune{
		uv.KeyEnter, '=', '*', '+', ',', '-', '.', '/', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9', ',',
		uv.KeyUp, uv.KeyDown, uv.KeyLeft, uv.KeyRight, uv.KeyPgUp, uv.KeyPgDown, uv.KeyHome, uv.KeyEnd,
		uv.KeyInsert, uv.KeyDelete, uv.KeyBegin,
	}[k.Code-uv.KeyKpEnter]
	return k
}
