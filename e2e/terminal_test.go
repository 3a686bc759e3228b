package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/hinshun/vt10x"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// keyProbe is a program in the focused tab that writes all it reads to a file.
type keyProbe struct {
	sb     *sandbox
	screen *screen
	seen   int
}

// startKeyProbe attaches and starts a probe that first prints the request, a format of printf.
func startKeyProbe(sb *sandbox, request string) *keyProbe {
	sb.t.Helper()
	sb.write("probe", "#!/bin/sh\nstty raw -echo\nprintf '"+request+"probing'\nexec cat >keys\n")
	s := sb.attach()
	s.shows(prompt)
	s.send("./probe\r")
	s.shows("probing")
	return &keyProbe{sb: sb, screen: s}
}

// reads types keys and requires what the program reads next.
func (p *keyProbe) reads(keys, want string) {
	p.sb.t.Helper()
	p.screen.send(keys)
	var got string
	poll(func() bool {
		got = p.sb.read("keys")[p.seen:]
		return len(got) >= len(want)
	})
	require.True(p.sb.t, want == got, "after %.100q\nwant %.100q (%d bytes)\n got %.100q (%d bytes)", keys, want, len(want), got, len(got)) //nolint:testifylint // Equal would print all of a large paste.
	p.seen += len(got)
}

func TestAProgramThatAskedForNothingReadsPlainKeys(t *testing.T) {
	t.Parallel()
	p := startKeyProbe(newSandbox(t), "")
	p.reads("\x1b", "\x1b")
	p.reads("\x1b\x1b[<35;5;5Mx", "\x1bx")
	p.reads("\x1b[13;2u\x1b[27;2;13~", "\r\r")
	p.reads("\b\x7f\x00\x03\x1a\x1c\x13\x11\xffé", "\b\x7f\x00\x03\x1a\x1c\x13\x11\xffé")
	p.reads("\x1bx\x1b[1;5C\x1bOA\x1b[I", "\x1bx\x1b[1;5C\x1b[A")
	p.reads("a"+prefix+prefix+"b", "a"+prefix+"b")
	p.reads("\x1b[200~one\r"+prefix+"d\x1b[201~", "one\r"+prefix+"d")
}

func TestAProgramReadsKeysInTheModesItAskedFor(t *testing.T) {
	t.Parallel()
	p := startKeyProbe(newSandbox(t), `\033[>1u\033[?1002h\033[?1006h\033[?1004h\033[?2004h`)
	p.reads("\x1b[13;2u\x1b[27;2;13~", "\x1b[13;2u\x1b[13;2u")
	p.reads("\x1b[105;5u\t", "\x1b[105;5u\t")
	p.reads("\x1b[O\x1b[I", "\x1b[O\x1b[I")
	p.reads("\x1b[98;5u\x1b[98;5u", "\x1b[98;5u")

	_, outerRow, _ := p.screen.cursor() // the program's second row
	p.reads(fmt.Sprintf("\x1b\x1b[<0;7;%dM\x1b[<0;7;%[1]dm", outerRow+1), "\x1b[27u\x1b[<0;7;2M\x1b[<0;7;2m")

	text := make([]byte, 2<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(text)
	paste := "\x1b[200~" + string(text) + "\x1b[201~"
	p.reads(paste, paste)
}

func TestAPasteEndsWithItsTerminal(t *testing.T) {
	t.Parallel()
	p := startKeyProbe(newSandbox(t), `\033[?2004h`)
	p.reads("\x1b[200~cut sho", "\x1b[200~cut sho")
	p.screen.hangUp()
	p.sb.eventually("the program has the paste's end", func() bool { return p.sb.read("keys") == "\x1b[200~cut sho\x1b[201~" })
}

func TestEscapeTimeDecidesHowLongEscIsHeld(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`escape_time = "1s"`)
	p := startKeyProbe(sb, `\033[>1u`)
	sent := time.Now()
	p.reads("a\x1b", "a\x1b[27u")
	assert.GreaterOrEqual(t, time.Since(sent), time.Second, "a loaded machine only adds to that")
}

func TestLateAndSplitRepliesReachNoProgram(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t).withoutTimeLimits()
	p := startKeyProbe(sb, "")
	require.Contains(t, p.screen.raw.String(), "\x1b]11;?")
	for _, piece := range []string{"\x1b]11;rgb:12", "12/3434/5656\x1b", "\\\x1b", "[?2026;2", "$y\x1bP", ">|some 1.0\x1b\\\x1b[?6"} {
		p.screen.send(piece)
		time.Sleep(60 * time.Millisecond) // the gap under test: longer than a lone Esc is held
	}
	p.reads("2;22cx", "x")

	sb.write("ask", "#!/bin/sh\nstty raw -echo\nprintf '\\033]11;?\\007'\nhead -c 23 | tr -d '\\033'\n")
	p.screen.send(prefix + "c")
	p.screen.hides("probing")
	p.screen.send("./ask\r")
	p.screen.shows("]11;rgb:1212/3434/5656")
}

func TestAnEmojiSequenceTakesTwoColumns(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.write("ask", `#!/bin/bash
column() { IFS=';' read -rsdR -p $'\e[6n' _ column; printf '\r\e[K'; columns+=" $column"; }
printf '\xe2\x9a\x99\xef\xb8\x8f'; column
printf '\xf0\x9f\x91\xa9\xe2\x80'; sleep 0.05; printf '\x8d\xf0\x9f\x94\xac'; column
echo "columns$columns."
`)
	s := sb.attach()
	s.send("./ask\r")
	s.shows("columns 3 3.")
}

func TestNarrowingAndWideningLeavesOnePrompt(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "zsh")
	s := sb.attach()
	s.shows(prompt)
	s.send("echo earlier$((1+1))\r")
	s.matches("^earlier2\n" + prompt)
	line := strings.Repeat("abcdefghi_", 6)
	s.send(line)
	s.shows(line)

	// The key after each resize shows when the shell has redrawn its line.
	s.resize(25, 24)
	s.matches("^" + (prompt + " " + line)[25:50] + "$")
	s.send("1")
	s.shows("ghi_1")
	s.resize(80, 24)
	s.shows(line + "1")
	s.send("2")
	s.shows(line + "12")
	require.Equal(t, prompt+" echo earlier$((1+1))\nearlier2\n"+prompt+" "+line+"12",
		strings.TrimSpace(sb.ok("capture", "t1", "--scrollback")))
}

func TestAttachingNeedsNoTerminfoEntry(t *testing.T) {
	t.Parallel()
	s := newSandbox(t).with("TERM=no-such-term").attach()
	s.send("echo colours $(tput colors) $COLORTERM; printf '\\033[38;2;255;0;0m\\100\\n'\r")
	s.shows("colours 256 truecolor")
	s.matches("^@")
	for y, row := range s.rows() {
		if row == "@" {
			require.Equal(t, vt10x.LightRed, s.cell(0, y).FG, "true colour is reduced to sixteen")
		}
	}
}

func TestTabsAndRunsWorkOnVT10x(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure(`emulator = "vt10x"`)
	s := sb.attach()
	s.shows(prompt)
	run := sb.run("-c", `seq 100; printf '\033[32mgreen\033[m\n'; (exit 3)`)
	require.Equal(t, 3, run.code())
	require.True(t, strings.HasSuffix(run.Output, "\n100\ngreen\n"), run.Output)
	s.matches("^100\ngreen\n" + prompt)
	require.NotContains(t, sb.ok("capture", "t1", "--scrollback"), "\n2\n", "vt10x keeps no history")

	s.send(prefix + "c")
	s.hides("green")
	s.resize(60, 20)
	sb.eventually("the shell has the new size", func() bool {
		s.send("stty size\r")
		return strings.Contains(s.text(), "19 60")
	})
	s.send(prefix + "p")
	s.shows("green")
}
