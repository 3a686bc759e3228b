package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"berth/keymap"
)

// keyNames pairs tmux's names, in lower case, with berth's.
var keyNames = [][2]string{
	{"enter", "enter"}, {"escape", "esc"}, {"tab", "tab"}, {"btab", "shift+tab"}, {"space", "space"}, {"bspace", "backspace"},
	{"up", "up"}, {"down", "down"}, {"left", "left"}, {"right", "right"}, {"home", "home"}, {"end", "end"},
	{"ic", "insert"}, {"insert", "insert"}, {"dc", "delete"}, {"delete", "delete"}, {"kpenter", "enter"},
	{"npage", "pgdown"}, {"pagedown", "pgdown"}, {"pgdn", "pgdown"}, {"ppage", "pgup"}, {"pageup", "pgup"}, {"pgup", "pgup"},
}

// ParseKey reads a key's name, such as C-a, M-Left or F5.
func ParseKey(name string) (_ keymap.Key, ok bool) {
	var modifiers string
	if len(name) == 2 && name[0] == '^' {
		name = "C-" + name[1:]
	}
	for ; len(name) > 2 && name[1] == '-'; name = name[2:] {
		i := strings.IndexByte("cms", name[0]|0x20)
		if i < 0 {
			return keymap.Key{}, false
		}
		modifiers += []string{"C-", "M-", "S-"}[i] // berth reads these too, and keeps the case of M-A
	}
	if digits, is := strings.CutPrefix(name, "0x"); is {
		if code, err := strconv.ParseUint(digits, 16, 21); err == nil {
			name = string(rune(code))
		}
	}
	lower, base := strings.ToLower(name), ""
	switch {
	case name == " ":
		base = "space"
	case utf8.RuneCountInString(name) == 1 && strings.Contains(modifiers, "C-"):
		base = lower
	case utf8.RuneCountInString(name) == 1:
		base = name
	case len(lower) > 1 && lower[0] == 'f' && strings.Trim(lower[1:], "0123456789") == "":
		base = lower
	}
	for _, pair := range keyNames {
		if pair[0] == lower {
			base = pair[1]
		}
	}
	if base == "" {
		return keymap.Key{}, false
	}
	key, err := keymap.ParseKey(modifiers + base)
	return key, err == nil
}

// KeyName writes a key so that ParseKey reads it back.
func KeyName(key keymap.Key) string {
	base := keymap.Key{Code: key.Code}.String()
	if i := slices.IndexFunc(keyNames, func(pair [2]string) bool { return pair[1] == base }); i >= 0 {
		base = keyNames[i][0]
	}
	if utf8.RuneCountInString(base) > 1 {
		base = strings.ToUpper(base[:1]) + base[1:]
	}
	var name string
	for i, mod := range []keymap.Mod{keymap.Ctrl, keymap.Alt, keymap.Shift} {
		if key.Mod&mod != 0 {
			name += []string{"C-", "M-", "S-"}[i]
		}
	}
	return name + base
}
