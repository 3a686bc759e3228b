// Package keymap owns berth's keys as pure data: how a key is written and which key does what, in copy
// mode too. It names the actions of berth's first release; later ones are bound by their names.
package keymap

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Mod is a set of modifiers.
type Mod uint8

// The modifiers.
const (
	Shift Mod = 1 << iota
	Alt
	Ctrl
	Super
)

// The keys that type no character. F2 is F1+1, and so on up to F24.
const (
	Tab       rune = '\t'
	Enter     rune = '\r'
	Escape    rune = 0x1b
	Space     rune = ' '
	Backspace rune = 0x7f

	Up rune = unicode.MaxRune + iota
	Down
	Left
	Right
	Home
	End
	PageUp
	PageDown
	Insert
	Delete
	F1
)

const functionKeys = 24

// Key is one key press. Keys made by [NewKey] and [ParseKey] are canonical, so == compares them.
type Key struct {
	// Code is the character typed, or one of the constants above. A letter is upper case only
	// when Mod is empty; beside another modifier its case is told by Shift.
	Code rune
	Mod  Mod
}

// sameWithCtrl lists the keys for which, with Ctrl, a terminal sends the byte of another.
var sameWithCtrl = map[rune]rune{'@': Space, '2': Space, '6': '^', '/': '_', '-': '_', '7': '_'}

// NewKey returns the canonical form of a key. The code of a shifted symbol is the symbol itself.
func NewKey(code rune, mod Mod) Key {
	if same, ok := sameWithCtrl[code]; ok && mod&Ctrl != 0 {
		code, mod = same, mod&^Shift
	}
	switch {
	case named(code):
	case unicode.ToLower(code) == unicode.ToUpper(code):
		mod &^= Shift
	case mod == Shift:
		code, mod = unicode.ToUpper(code), 0
	case mod != 0 && unicode.IsUpper(code):
		code, mod = unicode.ToLower(code), mod|Shift
	}
	return Key{code, mod}
}

func named(code rune) bool { return code <= Space || code == Backspace || code > unicode.MaxRune }

// keyNames lists each key's spellings in lower case, the canonical one first.
var keyNames = [...]struct {
	code  rune
	names string
}{
	{Tab, "tab"},
	{Enter, "enter return ret cr"},
	{Escape, "esc escape"},
	{Space, "space spc spacebar"},
	{Backspace, "backspace bspace bs"},
	{Up, "up uparrow arrowup"},
	{Down, "down downarrow arrowdown"},
	{Left, "left leftarrow arrowleft"},
	{Right, "right rightarrow arrowright"},
	{Home, "home"},
	{End, "end"},
	{PageUp, "pgup pageup ppage prior"},
	{PageDown, "pgdown pagedown pgdn npage next"},
	{Insert, "insert ins ic"},
	{Delete, "delete del dc"},
	{',', "comma"},
	{'.', "period dot"},
	{'-', "minus dash hyphen"},
	{'+', "plus"},
	{'/', "slash"},
	{'\\', "backslash"},
	{'|', "pipe bar"},
	{';', "semicolon"},
	{':', "colon"},
	{'`', "backtick grave"},
}

var modNames = [...]struct {
	mod   Mod
	names string
}{
	{Ctrl, "ctrl control ctl c"},
	{Alt, "alt meta option opt m a"},
	{Super, "super cmd command win"},
	{Shift, "shift s"},
}

// KeyNames returns the canonical names of the keys that type no visible character.
func KeyNames() []string {
	var names []string
	for _, key := range keyNames {
		if named(key.code) {
			names = append(names, firstWord(key.names))
		}
	}
	for i := range functionKeys {
		names = append(names, "f"+strconv.Itoa(i+1))
	}
	return names
}

// ParseKey reads a key as people write it: "C-a", "ctrl+a", "Ctrl-A", "<C-a>" and "^A" are the
// same. A letter's case counts when it stands alone and, as in tmux, after "M-".
func ParseKey(text string) (Key, error) {
	rest := text
	if trimmed := strings.TrimSpace(text); trimmed != "" {
		rest = trimmed
	}
	if len(rest) > 2 && rest[0] == '<' && rest[len(rest)-1] == '>' {
		rest = rest[1 : len(rest)-1]
	}
	var mod Mod
	keepCase := true
	for len(rest) > 1 {
		if rest[0] == '^' {
			mod, keepCase, rest = mod|Ctrl, false, rest[1:]
			continue
		}
		end := strings.IndexAny(rest[:len(rest)-1], "+-")
		if end <= 0 {
			break
		}
		word := strings.ToLower(strings.TrimSpace(rest[:end]))
		next, ok := parseMod(word)
		if !ok {
			break
		}
		mod, keepCase, rest = mod|next, keepCase && word == "m", strings.TrimSpace(rest[end+1:])
	}
	if strings.EqualFold(rest, "btab") || strings.EqualFold(rest, "backtab") {
		return Key{Tab, mod | Shift}, nil
	}
	code, ok := parseCode(rest)
	if !ok {
		return Key{}, fmt.Errorf("%q is not a key: write one like x, ctrl+a, alt+left or f5", text)
	}
	if mod&Shift != 0 && !named(code) && unicode.ToLower(code) == unicode.ToUpper(code) {
		return Key{}, fmt.Errorf("%q depends on the keyboard: write the character that it types", text)
	}
	if !keepCase {
		code = unicode.ToLower(code)
	}
	return NewKey(code, mod), nil
}

func parseMod(word string) (Mod, bool) {
	for _, mod := range modNames {
		if hasWord(mod.names, word) {
			return mod.mod, true
		}
	}
	return 0, false
}

// withoutSeparators is shared, since making one costs more than parsing all the default keys.
var withoutSeparators = strings.NewReplacer("_", "", "-", "", " ", "")

func parseCode(text string) (rune, bool) {
	if code, size := utf8.DecodeRuneInString(text); size == len(text) {
		return code, code != utf8.RuneError && unicode.IsGraphic(code)
	}
	word := strings.ToLower(withoutSeparators.Replace(text))
	for _, key := range keyNames {
		if hasWord(key.names, word) {
			return key.code, true
		}
	}
	if digits, ok := strings.CutPrefix(strings.ToLower(text), "f"); ok {
		if n, err := strconv.ParseUint(digits, 10, 8); err == nil && n >= 1 && n <= functionKeys {
			return F1 + rune(n-1), true
		}
	}
	return 0, false
}

// String writes the key in berth's own notation, such as "ctrl+b", which ParseKey reads back.
func (k Key) String() string {
	var text string
	for _, mod := range modNames {
		if k.Mod&mod.mod != 0 {
			text += firstWord(mod.names) + "+"
		}
	}
	if k.Code >= F1 {
		return text + "f" + strconv.Itoa(int(k.Code-F1)+1)
	}
	for _, key := range keyNames {
		if key.code == k.Code && named(k.Code) {
			return text + firstWord(key.names)
		}
	}
	return text + string(k.Code)
}

func firstWord(words string) string {
	first, _, _ := strings.Cut(words, " ")
	return first
}

func hasWord(words, word string) bool {
	for candidate := range strings.FieldsSeq(words) {
		if candidate == word {
			return true
		}
	}
	return false
}
