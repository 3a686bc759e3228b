package vt

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"berth/internal/testenv"
)

// forSeeds runs a property with a fixed series of seeds, a hundred times as many in a long run.
func forSeeds(t *testing.T, n int, property func(t *testing.T, g generator)) {
	t.Parallel()
	for seed := range testenv.Scale(n, 100*n) {
		func() {
			defer func() {
				if r := recover(); r != nil {
					t.Logf("seed %d", seed)
					panic(r)
				} else if t.Failed() {
					t.Fatalf("seed %d", seed)
				}
			}()
			property(t, generator{rand.New(rand.NewPCG(uint64(seed), 0))})
		}()
	}
}

// generator makes random output.
type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) size() Size { return Size{Cols: 2 + g.IntN(18), Rows: 1 + g.IntN(8)} }

// word returns whole clusters.
func (g generator) word() string {
	return g.pick("a", "hello", "two words", "0123456789", "é", "e\u0301", "終端", "터미널", "🚀", "⚙\ufe0f", "👩\u200d🔬", "🇩🇪", "─")
}

func (g generator) style() string {
	return "\x1b[" + g.pick("", "0", "1", "2;3", "4:3", "7", "22", "31", "44", "49", "38;5;200", "48;2;1;2;3", "58:2::9:8:7",
		fmt.Sprint("38;5;", g.IntN(256))) + "m"
}

func (g generator) params(n int) string {
	params := make([]string, n)
	for i := range params {
		params[i] = g.pick("", "0", "1", "2", "3", "4", "5", "7", "12", "40")
	}
	return strings.Join(params, ";")
}

// anything returns n pieces drawn from all that the emulator knows, and from what it must survive.
func (g generator) anything(n int) []byte {
	var out strings.Builder
	for range n {
		switch g.IntN(16) {
		case 0, 1, 2, 3:
			out.WriteString(g.word())
		case 4:
			out.WriteString(g.pick("\r\n", "\r\n", "\n", "\r", "\b", "\t", "\a", "\x0e", "\x0f", "\x18"))
		case 5:
			out.WriteString(g.style())
		case 6, 7:
			out.WriteString("\x1b[" + g.params(1) + g.pick(strings.Split("@,A,B,C,D,E,F,G,I,J,K,L,M,P,S,T,X,Z,a,b,d,e,g,h,l,n, @, A,'},'~,\"q,*x, q", ",")...))
		case 8:
			out.WriteString("\x1b[" + g.params(2) + g.pick("H", "H", "H", "r", "s", "u"))
		case 9:
			out.WriteString("\x1b[?" + g.pick("1", "3", "6", "7", "7", "25", "40", "45", "47", "69", "69", "1002", "1006", "1045", "1047", "1048", "1049") +
				g.pick("h", "h", "l", "l", "s", "r", "$p"))
		case 10:
			out.WriteString("\x1b" + g.pick("6", "7", "8", "9", "D", "E", "H", "M", "N", "V", "W", "(0", "(B", ")0", "*A", "=", "#8", "[?J", "[?1K", "[!p"))
		case 11:
			out.WriteString("\x1b[" + g.pick("42;"+g.params(4)+"$x", g.params(4)+"$z", g.params(4)+"${", g.params(8)+"$v", g.params(6)+"$r", g.params(5)+"$t",
				">1u", "<u", "=4;2u", "?u", ">4;2m", "22t", "23t", "18t"))
		case 12:
			out.WriteString("\x1b]" + g.pick("2;títle", "2;", "7;file:///tmp", "8;id=1;http://a", "8;;", "8;;", "52;c;aGk=", "133;A", "133;A;redraw=last", "133;B", "133;C", "133;D;0",
				"4;1;#123456", "104", "11;?", "99;d=0;part", "99;;end", "9;4;1;40", "9;4;0", "7501;?", "7501;state=done:app=a:msg=aGk",
				"7501;state=blocked:id=a/b:kind=auth:progress=7", "7501;state=clear:id=a") + g.pick("\a", "\x1b\\"))
		case 13:
			out.WriteString(g.pick("\u0301", "\u200d", "\ufe0f", "🏽", "\U0001f1e9", "\u1100", "\u1161", "\u094d", "\u0915", "\u200b", "\u0085", "#", " "))
		case 14:
			out.WriteString(g.pick("\xff", "\xe7\xb5", "\xf0\x9f", "\x1b", "\x1b[", "\x1b[1\n;", "\x1bP$qm\x1b\\", "\x1b_Gimage\x1b\\", "\x1bPtmux;\x1b\x1b\\\x1b\\"))
		case 15:
			out.WriteByte(byte(g.IntN(256)))
		}
	}
	return []byte(out.String())
}
