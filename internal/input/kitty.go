package input

import (
	"strconv"
	"strings"
	"unicode"

	uv "github.com/charmbracelet/ultraviolet"
)

// kittyFlags is what a program asked of the kitty keyboard protocol.
type kittyFlags uint8

const (
	disambiguate kittyFlags = 1 << iota
	reportEvents
	reportAlternates
	reportAllKeys
	reportText
)

// encodes reports whether the protocol has a say in how the key is written.
func (f kittyFlags) encodes(k Key) bool {
	return f&(disambiguate|reportAllKeys) != 0 || f&reportEvents != 0 && (k.Release || k.IsRepeat)
}

func encodeKitty(k Key, flags kittyFlags) []byte {
	if k.Release && flags&reportEvents == 0 {
		return nil
	}
	// These three stay as they are so that a person can type `reset` after a crash.
	keptPlain := k.Mod&^locks == 0 && (k.Code == uv.KeyEnter || k.Code == uv.KeyTab || k.Code == uv.KeyBackspace)
	switch {
	case flags&reportAllKeys != 0:
		if k.Text != "" && protocolOf(k.Raw) == legacy && k.Code > unicode.MaxASCII && flags&reportText == 0 {
			return []byte(k.Text) // composed or pasted: there is no key to report
		}
	case keptPlain && k.Release, (Key{Key: k.Key}).Passive():
		return nil
	case keptPlain:
		return []byte{byte(k.Code)}
	case k.Text != "" && !k.Release && !reportedAsKey(k):
		return []byte(k.Text)
	}

	number, final := kittyNumber(k)
	if number == "" {
		return nil
	}
	fields := []string{number + kittyAlternates(k, flags), kittyModifiers(k, flags)}
	if flags&reportAllKeys != 0 && flags&reportText != 0 && k.Text != "" && !k.Release {
		var points []string
		for _, r := range k.Text {
			points = append(points, strconv.Itoa(int(r)))
		}
		fields = append(fields, strings.Join(points, ":"))
	}
	params := strings.TrimRight(strings.Join(fields, ";"), ";")
	if params == "1" {
		params = ""
	}
	return []byte("\x1b[" + params + string(final))
}

// reportedAsKey reports whether the outer terminal, asked for the same flags, sent a key's number
// and no text. Terminals differ in that for Shift+Space, the keypad and keys that repeat.
func reportedAsKey(k Key) bool {
	return protocolOf(k.Raw) == kitty && strings.Count(k.Raw, ";") < 2
}

// kittyNumber returns the first parameter and the final byte of the key's sequence.
func kittyNumber(k Key) (string, rune) {
	const f13 = 57376
	switch {
	case k.Code == uv.KeyMenu, k.Raw == "\x1b[29~": // xterm's F16 is a PC's Menu key
		return "57363", 'u'
	case k.Code == uv.KeyF3: // its usual final byte would make it a cursor report
		return "13", '~'
	case k.Code >= uv.KeyF13 && k.Code <= uv.KeyF35:
		return strconv.Itoa(f13 + int(k.Code-uv.KeyF13)), 'u'
	}
	if number, final, ok := functionKey(k.Code); ok {
		return strconv.Itoa(number), rune(final)
	}
	if protocolOf(k.Raw) == kitty { // keypad, media and modifier keys keep the number they came with
		return k.Raw[2:strings.IndexAny(k.Raw, ":;u")], 'u'
	}
	if code := offKeypad(k.Key).Code; code <= unicode.MaxRune {
		return strconv.Itoa(int(code)), 'u'
	}
	return "", 0
}

func kittyAlternates(k Key, flags kittyFlags) string {
	if flags&reportAlternates == 0 {
		return ""
	}
	var shifted, base string
	if k.Mod&uv.ModShift != 0 && k.ShiftedCode != 0 && k.ShiftedCode != k.Code {
		shifted = strconv.Itoa(int(k.ShiftedCode))
	}
	if k.BaseCode != 0 {
		base = strconv.Itoa(int(k.BaseCode))
	}
	return strings.TrimRight(":"+shifted+":"+base, ":")
}

func kittyModifiers(k Key, flags kittyFlags) string {
	mods := strconv.Itoa(1 + int(swapSuperAndMeta(k.Mod)))
	switch {
	case k.Release:
		return mods + ":3"
	case k.IsRepeat && flags&reportEvents != 0:
		return mods + ":2"
	case k.Mod == 0:
		return ""
	}
	return mods
}
