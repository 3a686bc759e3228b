package input

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"berth/internal/ttyio"
	"berth/internal/vt"
)

const escapeTime = 25 * time.Millisecond

var replies = []string{
	"\x1b[?2026;2$y", "\x1b[?0u", "\x1bP>|tmux 3.5\x1b\\", "\x1b]10;rgb:ffff/ffff/ffff\x1b\\", "\x1b]4;1;rgb:aa/00/00\a",
	"\x1b_Gi=31;OK\x1b\\", "\x1b[?1;0;256S", "\x1b[6;17;8t", "\x1b[?62;22c",
}

// describe lists events, with the pieces of a paste joined.
func describe(events []Event) (words []string) {
	for _, event := range events {
		switch e := event.(type) {
		case Key:
			words = append(words, e.Name())
		case Paste:
			if e.First {
				words = append(words, "paste ")
			}
			if words[len(words)-1] += e.Text; e.Last {
				words[len(words)-1] += "."
			}
		case Mouse:
			words = append(words, fmt.Sprintf("%s %d,%d", e.Mouse, e.X, e.Y))
		default:
			words = append(words, fmt.Sprintf("%T", e))
		}
	}
	return words
}

// feedSlowly lets every wait run out between the chunks.
func feedSlowly(d *decoder, chunks ...string) (events []Event) {
	for _, chunk := range chunks {
		events = d.feed(events, []byte(chunk))
		if _, limited := d.wait(escapeTime); limited {
			events = d.expire(events)
		}
	}
	return events
}

func TestDecode(t *testing.T) {
	t.Parallel()
	for raw, want := range map[string]string{
		"aA% é":                            "a|A|%|space|é",
		"\x02\x00\b\x7f\r\n\t":             "ctrl+b|ctrl+space|ctrl+h|backspace|enter|ctrl+j|tab",
		"\x1b":                             "esc",
		"\x1b\x1b":                         "esc|esc",
		"\x1b\x1b[<0;3;4M":                 "esc|left 2,3",
		"\x1b\x1b[M \xff!":                 "esc|left 222,0",
		"\x1bx\x1bX\x1b_\x1b]a\x1bPa\x1b[": "alt+x|alt+X|alt+_|alt+]|a|alt+P|a|alt+[",
		"\x1bO\r\x1bO":                     "alt+O|enter|alt+O",
		"\x1b[A\x1bOA\x1b[1;5A\x1b[1;2R":   "up|up|ctrl+up|shift+f3",
		"\x1b[[B\x1b[3$\x1b[7~":            "f2|shift+delete|home",
		"\x1b[98;5u\x1b[27;5;98~":          "ctrl+b|ctrl+b",
		"\x1b[98;133u\x1b[1089::98;5u":     "ctrl+b|ctrl+b",
		"\x1b[53:37;2u\x1b[27;2;37~":       "%|%",
		"\x1b[53:37;4u\x1b[27;4;37~":       "alt+%|alt+%",
		"\x1b[249:37:39;2u":                "%",
		"\x1b[97:65;6u\x1b[27;6;65~":       "ctrl+shift+a|ctrl+shift+a",
		"\x1b[I\xff\x9b\x1b[99z":           "input.Focus|input.Unknown|input.Unknown|input.Unknown",
		"\x1b[200~\x1b[A\xff\x02\x1b[201~": "paste \x1b[A\xff\x02.",
		"\x1b[200~never ends\x1b[20":       "paste never ends\x1b[20.",
		"\x1b]11;rgb:00ls\r":               "input.Reply|l|s|enter",
	} {
		require.Equal(t, want, strings.Join(describe(feedSlowly(new(decoder), raw)), "|"), "%q", raw)
	}
}

func TestAnySplitGivesTheSameEvents(t *testing.T) {
	t.Parallel()
	pieces := append([]string{
		"a", "é", "👩‍🔬", "\r", "\x1b", "\x1b[A", "\x1bOP", "\x1b[1;5C", "\x1b[13;2u", "\x1b[27;2;13~", "\x1b[<35;10;20M",
		"\x1b[M #$", "\x1b[I", "\xff", "\xe2\x82", "[", "]", "P", "O", "2", pasteStart, pasteEnd, pasteEnd, "\x1b[20",
	}, replies...)
	for seed := range uint64(2000) {
		rng := rand.New(rand.NewPCG(seed, 0))
		chosen := make([]string, 12)
		for i := range chosen {
			chosen[i] = pieces[rng.IntN(len(pieces))]
		}
		stream := strings.Join(chosen, "")
		var whole, split decoder
		want := whole.expire(whole.feed(nil, []byte(stream)))
		var got []Event
		for rest := stream; rest != ""; {
			n := 1 + rng.IntN(min(len(rest), 4))
			got, rest = split.feed(got, []byte(rest[:n])), rest[n:]
		}
		require.Equal(t, describe(want), describe(split.expire(got)), "%q", stream)
	}
}

func typed(events []Event) (out string) {
	for _, e := range events {
		out += string(Encode(e, vt.Modes{}))
	}
	return out
}

func TestRepliesNeverBecomeKeys(t *testing.T) {
	t.Parallel()
	for _, reply := range replies {
		for cut := 3; cut < len(reply); cut++ {
			require.Equal(t, "ab", typed(feedSlowly(new(decoder), "a"+reply[:cut], reply[cut:]+"b")), "%q cut at %d", reply, cut)
		}
		// Alone, the first two bytes are keys too. Even if they go out as such, the rest does not.
		for _, chunks := range [][]string{{reply[:1], reply[1:]}, {reply[:2], reply[2:]}, strings.Split(reply, "")} {
			var d decoder
			d.Expect()
			got := typed(feedSlowly(&d, chunks...))
			require.Contains(t, []string{reply[:1], reply[:2]}, got)
			require.Equal(t, "b", typed(feedSlowly(&d, "b")))
		}
	}
}

func TestEscIsHeldLongerOnlyInTheMiddleOfTheReplies(t *testing.T) {
	t.Parallel()
	var d decoder
	waitAfter := func(chunk string) time.Duration {
		d.feed(nil, []byte(chunk))
		wait, _ := d.wait(escapeTime)
		return wait
	}
	d.Expect()
	require.Equal(t, escapeTime, waitAfter("\x1b"))
	require.Equal(t, sequenceWait, waitAfter("[?0u\x1b"))
	require.Equal(t, sequenceWait, waitAfter("[?2026;2$y"))
	d.expire(nil)
	require.Equal(t, escapeTime, waitAfter("\x1b"), "the terminal has stopped answering")
	require.Equal(t, escapeTime, waitAfter("[?0u\x1b[?62c\x1b"))
}

func TestKeysAfterEscSurviveATerminalThatNeverReplies(t *testing.T) {
	t.Parallel()
	for _, keys := range []string{"\x1bPx", "\x1b[A", "\x1b]]", "\x1bOa", "\x1b\x1b:", "\x1bé"} {
		var d decoder
		d.Expect()
		events := feedSlowly(&d, strings.Split(keys, "")...)
		require.Equal(t, keys, typed(events))
		require.Len(t, events, len([]rune(keys)))
	}
}

func TestReaderPassesOnALargePasteOfAnyBytes(t *testing.T) {
	t.Parallel()
	text := make([]byte, 3<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	stream := pasteStart + string(text) + pasteEnd + "\x1b"
	r, w, err := os.Pipe()
	require.NoError(t, err)
	defer r.Close()
	defer w.Close()
	go func() { _, _ = w.WriteString(stream) }()

	reader := NewReader(ttyio.New(r), func() time.Duration { return escapeTime })
	var got []byte
	for len(got) < len(stream) {
		events, err := reader.Read()
		require.NoError(t, err)
		require.Less(t, len(reader.held), len(pasteEnd), "nothing piles up")
		for _, e := range events {
			got = append(got, Encode(e, vt.Modes{BracketedPaste: true})...)
		}
	}
	require.Equal(t, sha256.Sum256([]byte(stream)), sha256.Sum256(got))
}

func FuzzDecoder(f *testing.F) {
	for _, seed := range append([]string{"\x1b[97:65:98;2:3;65u", "\x1b[<0;1;1M", "\x1b[27;5;9~", pasteStart + "x"}, replies...) {
		f.Add(seed, uint8(31))
	}
	f.Fuzz(func(t *testing.T, stream string, flags uint8) {
		var d decoder
		d.Expect()
		for _, e := range feedSlowly(&d, stream[:len(stream)/2], stream[len(stream)/2:]) {
			Encode(e, vt.Modes{KittyFlags: flags, Mouse: vt.MouseMotion, ModifyOtherKeys: flags % 3})
			describe([]Event{Paste{First: true}, e})
		}
		require.LessOrEqual(t, len(d.held), maxSequence+1)
	})
}
