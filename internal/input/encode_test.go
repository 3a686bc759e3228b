package input

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

func TestEncode(t *testing.T) {
	t.Parallel()
	for _, group := range []struct {
		name  string
		modes vt.Modes
		reads map[string]string // by what the outer terminal sent
	}{
		{"plain", vt.Modes{}, map[string]string{
			"\b\x7f\x00\n\x1bx\x1b\x02é\xff\x1b[Z": "\b\x7f\x00\n\x1bx\x1b\x02é\xff\x1b[Z",
			"\x1b[13;2u\x1b[27;2;13~":              "\r\r",
			"\x1b[105;5u\x1b[27u\x1b[97:65;4u":     "\t\x1b\x1bA",
			"\x1b[1089::99;5u\x1b[47;5u\x1b[49;5u": "\x03\x1f1",
			"\x1b[97;1:3u\x1b[57441;2u":            "",
			"\x1b[57400;129u\x1b[57414u\x1bOq":     "1\r1",
			"\x1bOA\x1b[1;129A\x1b[1;5:2A":         "\x1b[A\x1b[A\x1b[1;5A",
			"\x1b[1~\x1b[8~\x1b[11~\x1b[3^":        "\x1b[H\x1b[F\x1bOP\x1b[3;5~",
			"\x1b[15~\x1b[24;2~\x1b[6~":            "\x1b[15~\x1b[24;2~\x1b[6~",
			"\x1b[I\x1b[<0;1;1M\x1b[<64;1;1M":      "",
			"\x1b\x1b[D\x1b\x1bOA\x1b[57363u":      "\x1b\x1b[D\x1b\x1b[A\x1b[29~",
			"\x1b[200~a\rb\x1b[201~":               "a\rb",
		}},
		{"application keys", vt.Modes{AppCursor: true, AppKeypad: true, Newline: true, FocusEvents: true}, map[string]string{
			"\x1b[A\x1b[H\x1b[1;2A": "\x1bOA\x1bOH\x1b[1;2A",
			"\x1bOq\x1bOM\r":        "\x1bOq\x1bOM\r\n",
			"\x1b[I\x1b[O":          "\x1b[I\x1b[O",
		}},
		{"modifyOtherKeys 1", vt.Modes{ModifyOtherKeys: 1}, map[string]string{
			"\x1b[97;5u\x1b[49;5u": "\x01\x1b[27;5;49~",
			"\a\x1bx":              "\a\x1bx",
			"\x1b[27;5;45~":        "\x1b[27;5;45~",
		}},
		{"modifyOtherKeys 2", vt.Modes{ModifyOtherKeys: 2}, map[string]string{
			"\x1b[13;2u\x1b[105;5u\x1b[97:65;6u": "\x1b[27;2;13~\x1b[27;5;105~\x1b[27;6;65~",
			"\x1b[27;2;65~\x01\x1b[27u\x1b[9;2u": "\x1b[27;2;65~\x1b[27;5;97~\x1b\x1b[Z",
			"\a\n\b\x00":                         "\x1b[27;5;103~\x1b[27;5;106~\x1b[27;5;104~\x1b[27;5;32~",
			"\x1c\x1d\x1e\x1f":                   "\x1b[27;5;92~\x1b[27;5;93~\x1b[27;5;94~\x1b[27;5;95~",
			"\x1bx\x1bX\x1b\x18\x1b\x7f":         "\x1b[27;3;120~\x1b[27;4;88~\x1b[27;7;120~\x1b[27;3;127~",
			"aA! é\r\t\x7f\x1b[Z\x1b":            "aA! é\r\t\x7f\x1b[Z\x1b",
			"\x1b:wq\r\x1b\x1b":                  "\x1b:wq\r\x1b\x1b",
			"\x1b[32;2u":                         "\x1b[27;2;32~",
		}},
		{"kitty 1", vt.Modes{KittyFlags: 1, AppCursor: true}, map[string]string{
			"\x1b[13;2u\x1b[27;2;13~":         "\x1b[13;2u\x1b[13;2u",
			"\x1b[105;5u\t\x1b[27;5;105~":     "\x1b[105;5u\t\x1b[105;5u",
			"\r\x7faA\x03\x1bx\x1b":           "\r\x7faA\x1b[99;5u\x1b[120;3u\x1b[27u",
			"\x1b\x1b[D\x1b\x1b[<0;1;1M":      "\x1b[1;3D\x1b[27u",
			"\x1b[32;2u\x1b[57399u\x1b[29~":   "\x1b[32;2u\x1b[57399u\x1b[57363u",
			"\a\n\b\x00\x1c\x1b\x18":          "\x1b[103;5u\x1b[106;5u\x1b[104;5u\x1b[32;5u\x1b[92;5u\x1b[120;7u",
			"\x1b[97;;97u":                    "a",
			"\x1b[97:65;6u\x1b[27;2;65~":      "\x1b[97;6uA",
			"\x1bOA\x1bOP\x1bOR\x1b[Z":        "\x1b[A\x1b[P\x1b[13~\x1b[9;2u",
			"\x1b[97;9u\x1b[1;9A\x1b[57414u":  "\x1b[97;9u\x1b[1;9A\x1b[57414u",
			"\x1b[97;5:2u\x1b[97;5:3u\x1b[3~": "\x1b[97;5u\x1b[3~",
		}},
		{"kitty 3", vt.Modes{KittyFlags: 3}, map[string]string{
			"a\x1b[97;1:3u\x1b[1;1:2A\x1b[13;1:3u": "a\x1b[97;1:3u\x1b[1;1:2A",
		}},
		{"kitty 31", vt.Modes{KittyFlags: 31}, map[string]string{
			"\x1b[97:65;2;65u\x1b[57441;2u\x1b[13;1:3u": "\x1b[97:65;2;65u\x1b[57441;2u\x1b[13;1:3u",
			"\x1b[1089:1057:99;6u\x1b[0;;229u":          "\x1b[1089:1057:99;6u\x1b[0;;229u",
			"a\r":                                       "\x1b[97;;97u\x1b[13u",
		}},
		{"presses", vt.Modes{Mouse: vt.MousePresses}, map[string]string{
			"\x1b[<16;1;2M\x1b[<0;1;2m\x1b[<64;1;1M": "\x1b[M !\"",
		}},
		{"clicks", vt.Modes{Mouse: vt.MouseClicks}, map[string]string{
			"\x1b[<18;1;2M\x1b[<32;1;3M\x1b[<2;300;2m": "\x1b[M2!\"\x1b[M#\xff\"",
		}},
		{"drags in UTF-8", vt.Modes{Mouse: vt.MouseDrags, MouseFormat: vt.MouseUTF8}, map[string]string{
			"\x1b[<32;300;2M\x1b[<35;1;1M": "\x1b[M@\u014c\"",
		}},
		{"motion in SGR", vt.Modes{Mouse: vt.MouseMotion, MouseFormat: vt.MouseSGR}, map[string]string{
			"\x1b[<35;300;2M\x1b[<1;1;1m\x1b[<69;1;1M\x1b[<129;1;1M": "\x1b[<35;300;2M\x1b[<1;1;1m\x1b[<69;1;1M\x1b[<129;1;1M",
		}},
		{"urxvt", vt.Modes{Mouse: vt.MouseClicks, MouseFormat: vt.MouseURXVT}, map[string]string{
			"\x1b[<0;300;2M\x1b[<0;300;2m": "\x1b[32;300;2M\x1b[35;300;2M",
		}},
		{"pixels", vt.Modes{Mouse: vt.MouseClicks, MouseFormat: vt.MousePixels}, map[string]string{
			"\x1b[<0;3;2M": "\x1b[<0;25;30M",
		}},
		{"pager", vt.Modes{AltScreen: true, AppCursor: true}, map[string]string{
			"\x1b[<65;1;1M\x1b[<0;1;1M": "\x1bOB\x1bOB\x1bOB",
		}},
	} {
		for sent, want := range group.reads {
			var got []byte
			for _, e := range markTypedOn(joinAlt(feedSlowly(new(decoder), sent))) {
				if m, ok := e.(Mouse); ok {
					m.CellWidth, m.CellHeight = 10, 20
					e = m
				}
				got = append(got, Encode(e, group.modes)...)
			}
			assert.Equal(t, want, string(got), "%s: %q", group.name, sent)
		}
	}
}

func TestNamed(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"a": "a", "A": "A", "+": "+", "é": "é", "space": " ", "enter": "\r", "esc": "\x1b", "backspace": "\x7f",
		"ctrl+c": "\x03", "ctrl+space": "\x00", "ctrl+alt+x": "\x1b\x18", "alt+A": "\x1bA", "alt++": "\x1b+",
		"shift+tab": "\x1b[Z", "up": "\x1b[A", "ctrl+pgdown": "\x1b[6;5~", "f1": "\x1bOP", "f12": "\x1b[24~",
		"f21": "\x1b[20;2~",
	} {
		key, ok := Named(name)
		require.True(t, ok, name)
		assert.Equal(t, want, string(Encode(key, vt.Modes{})), name)
		assert.Equal(t, name, key.Name())
	}
	key, _ := Named("super+shift+up")
	assert.Equal(t, "shift+super+up", key.Name())
	for _, name := range []string{"", "ctrl+", "nokey", "\xff"} {
		_, ok := Named(name)
		assert.False(t, ok, name)
	}
}
