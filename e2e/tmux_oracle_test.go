package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// tmux runs berth as tmux.
func (sb *sandbox) tmux(args ...string) result { return sb.berth(append([]string{"tmux"}, args...)...) }

// tmuxOK returns the output of a command that must succeed, without its last newline.
func (sb *sandbox) tmuxOK(args ...string) string {
	sb.t.Helper()
	return strings.TrimSuffix(sb.ok(append([]string{"tmux"}, args...)...), "\n")
}

// An oracle gives the same commands to a real tmux and to berth. Ids are written as berth has them,
// from 1, and are one less in tmux.
type oracle struct {
	sb   *sandbox
	real []string
	sent []string
}

var (
	tmuxIDs     = regexp.MustCompile(`[$@%]\d+\b`)
	tmuxLayouts = regexp.MustCompile(`\b[0-9a-f]{4},\d+x\d+[0-9x,{}\[\]]*[0-9}\]]`)
	layoutPanes = regexp.MustCompile(`(\d+x\d+,\d+,\d+),\d+([,}\]]|$)`)
	// What differs from run to run, and berth's own line after a refusal.
	tmuxNoise = regexp.MustCompile(`\(created [^)]*\)|\[history [^\]]*\]|(?m)^berth speaks only.*\n|(?:running on|client-|/dev/pts/) ?\S*`)
)

func newOracle(t *testing.T) *oracle {
	sb := newShellSandbox(t, "sh")
	sb.setenv("PS1=$ ")
	o := &oracle{sb: sb, real: []string{testenv.Tmux(t), "-u", "-S", sb.path("tmux.socket"), "-f", os.DevNull}}
	t.Cleanup(func() { o.askTmux([]string{"kill-server"}) })
	return o
}

func shiftIDs(text string, by int) string {
	return tmuxIDs.ReplaceAllStringFunc(text, func(id string) string {
		number, _ := strconv.Atoi(id[1:])
		return id[:1] + strconv.Itoa(number+by)
	})
}

func (o *oracle) askTmux(words []string) result {
	args := append([]string(nil), o.real[1:]...)
	for _, word := range words {
		args = append(args, shiftIDs(word, -1))
	}
	r := o.sb.launch(o.sb.program(o.real[0], args...)).wait()
	return withoutNoise(result{shiftIDs(r.stdout, 1), shiftIDs(r.stderr, 1), r.code})
}

func (o *oracle) askBerth(words []string) result { return withoutNoise(o.sb.tmux(words...)) }

// withoutNoise takes the checksum and the panes' ids out of layout strings, and the noise out of the rest.
func withoutNoise(r result) result {
	r.stdout = tmuxLayouts.ReplaceAllStringFunc(r.stdout, func(layout string) string {
		return layoutPanes.ReplaceAllString(layout[len("0000,"):], "$1$2")
	})
	r.stdout, r.stderr = tmuxNoise.ReplaceAllString(r.stdout, ""), tmuxNoise.ReplaceAllString(r.stderr, "")
	return r
}

// same requires the same output, errors and exit code of both.
func (o *oracle) same(words ...string) bool {
	o.sent = append(o.sent, shellquote.Join(words...))
	return assert.Equal(o.sb.t, o.askTmux(words), o.askBerth(words), "at: %s", o.sent[len(o.sent)-1])
}

// soonSame waits until both have an output that holds the text, and then requires the same.
func (o *oracle) soonSame(text string, words ...string) {
	for _, ask := range []func([]string) result{o.askTmux, o.askBerth} {
		o.sb.eventually(fmt.Sprintf("%q in the output of %q", text, words), func() bool { return strings.Contains(ask(words).stdout, text) })
	}
	o.same(words...)
}

const treeFormat = "#S:#I.#P #{session_id} #{window_id} #{pane_id} #{window_active}#{pane_active}#{window_zoomed_flag}#{window_last_flag} #{window_layout}"

// Each line of a script is a command line. "until TEXT" before one waits for the text in its output.
func TestTmuxScriptsGiveTmuxsAnswers(t *testing.T) {
	t.Parallel()
	scripts, err := filepath.Glob("testdata/tmux/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, scripts)
	for _, path := range scripts {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			o := newOracle(t)
			script, err := os.ReadFile(path)
			require.NoError(t, err)
			for line := range strings.Lines(string(script)) {
				words, err := shellquote.Split(line)
				switch {
				case len(words) == 0 || line[0] == '#':
				case err != nil:
					t.Fatal(line, err)
				case words[0] == "until":
					o.soonSame(words[1], words[2:]...)
				default:
					o.same(words...)
				}
			}
			o.same("list-panes", "-a", "-F", treeFormat)
		})
	}
}

// randomTmuxCommand makes up a command about things that may or may not be there.
func randomTmuxCommand(r *rand.Rand) string {
	one := func(choices ...string) string { return choices[r.IntN(len(choices))] }
	session := func() string { return one("a", "a", "b", "c") }
	window := func() string { return session() + ":" + one("", "", "0", "1", "2", "5", "+", "-", "^", "$", "!", "x") }
	pane := func() string { return window() + one("", "", "", ".0", ".1", ".2", ".+", ".-") }
	maybe := func(flag string) string { return one("", " "+flag) }
	return one(
		"new-session -d -x 400 -y 200 -s "+session()+" cat",
		"new-window"+maybe("-d")+one("", "", " -a", " -b", " -k")+maybe("-n x")+" -t "+window()+" cat",
		"new-window"+maybe("-d")+" -t "+session()+": cat",
		"split-window"+maybe("-d")+maybe("-h")+maybe("-b")+" -t "+pane()+" cat",
		"split-window"+maybe("-d")+maybe("-h")+" -t "+session()+": cat",
		"select-window -t "+window(),
		one("next-window", "previous-window", "last-window")+" -t "+session(),
		"select-pane"+maybe("-Z")+" -t "+pane(),
		"rename-window -t "+window()+" "+one("x", "y"),
		"move-window"+maybe("-d")+one("", "", " -a", " -k")+" -s "+window()+" -t "+window(),
		strings.ReplaceAll("has-session -t S ; move-window -r -t S", "S", session()), // by itself, tmux's exits with 0 for a session that is not there
		"swap-window"+maybe("-d")+" -s "+window()+" -t "+window(),
		"swap-pane"+maybe("-d")+" -s "+pane()+" -t "+pane(),
		"join-pane"+maybe("-d")+maybe("-h")+" -s "+pane()+" -t "+pane(),
		"break-pane"+maybe("-d")+" -s "+pane()+" -t "+session()+":",
		"rotate-window"+maybe("-D")+" -t "+window(),
		"resize-pane -Z -t "+pane(),
		"select-layout -t "+window()+" "+one("tiled", "even-horizontal", "even-vertical", "main-vertical", "main-horizontal"),
		one("kill-pane -t "+pane(), "kill-window -t "+window()),
	)
}

// Sizes are left out here: when a split is resized, berth scales its panes and tmux deals out cells.
func TestRandomTmuxCommandsGiveTmuxsAnswers(t *testing.T) {
	t.Parallel()
	for seed := range uint64(testenv.Scale(2, 40)) {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			o, r := newOracle(t), rand.New(rand.NewPCG(seed, 0))
			o.same("new-session", "-d", "-s", "keep", "cat", ";", "set", "-g", "automatic-rename-format", "cat")
			o.same("new-session", "-d", "-x", "400", "-y", "200", "-s", "a", "cat")
			for range testenv.Scale(60, 150) {
				same := o.same(strings.Fields(randomTmuxCommand(r))...)
				tree := []string{"list-panes", "-a", "-F", "#S:#I.#P #{pane_id} #{window_active}#{pane_active}#{window_zoomed_flag}#{window_last_flag}"}
				require.True(t, same && assert.Equal(t, o.askTmux(tree), o.askBerth(tree)), "after:\n%s", strings.Join(o.sent, "\n"))
			}
		})
	}
}
