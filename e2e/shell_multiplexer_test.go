package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// ownMultiplexers keeps the sandbox's tmux and screen to itself, and ends their sessions with the test.
func (sb *sandbox) ownMultiplexers() {
	sb.setenv("TMUX_TMPDIR="+sb.root, "SCREENDIR="+sb.mkdir(sb.root+"/screen"))
	sb.t.Cleanup(func() {
		sb.berth("stop")
		sb.cutPower()
	})
}

func TestStartUpFilesThatStartAMultiplexerLeaveBerthItsShell(t *testing.T) {
	testenv.Need(t, "tmux")
	testenv.Need(t, "screen")
	const usual = `[ -z "$TMUX" ] && exec tmux new`
	inEachSetUp(t, map[string]setUp{
		"bash":         {"bash", usual},
		"zsh":          {"zsh", usual},
		"sh":           {"sh", usual},
		"fish":         {"fish", `status is-interactive; and not set -q TMUX; and exec tmux`},
		"without exec": {"bash", `case $TERM in screen* | tmux*) ;; *) true; tmux attach || tmux new; exit ;; esac`},
		"by depth":     {"zsh", `if ((SHLVL == 1)); then tmux; fi`},
		"screen":       {"bash", `[ -n "$STY" ] || exec screen -q`},
	}, func(t *testing.T, sb *sandbox) {
		sb.ownMultiplexers()
		first := sb.run("-c", `echo "$TERM $TERM_PROGRAM.$TMUX$TMUX_PANE$STY"`)
		assert.Equal(t, []any{"t1", 0, "xterm-256color berth.\n"}, []any{first.Terminal, first.code(), first.Output}, first.Error)
		require.Len(t, first.Warnings, 1)
		place := fmt.Sprintf("/.%src:2 starts ", sb.shell)
		if sb.shell == "fish" {
			place = "/config.fish:3 starts "
		}
		assert.Contains(t, first.Warnings[0], place)
		assert.Contains(t, first.Warnings[0], "BERTH_TERMINAL")
		assert.Contains(t, strings.ReplaceAll(sb.ok("capture", "t1"), "\n", ""), "BERTH_TERMINAL")
		sb.typeAndWait("true")

		assert.Empty(t, sb.run("--", "true").Warnings)
		other := sb.run("--name", "other", "--", "echo", "two")
		assert.Equal(t, []any{"two\n", []string{}}, []any{other.Output, other.Warnings})
		assert.NotContains(t, sb.ok("capture", other.Terminal), "berth:")
	})
}

func TestAMultiplexerThatIgnoresItsOwnVariablesIsNamed(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tmux")
	sb := newSandbox(t)
	sb.ownMultiplexers()
	const line = `[ -n "$INSIDE" ] || INSIDE=1 TMUX= exec tmux`
	sb.startup(line)
	refused := sb.berth("open")
	assert.NotZero(t, refused.code)
	assert.Contains(t, refused.stderr, "/.bashrc:2 starts tmux")

	_, guard, _ := strings.Cut(refused.stderr, "Guard that line: ")
	sb.write(sb.home+"/.bashrc", "seen=$TMUX\n"+strings.Replace(guard, "...", line, 1))
	run := sb.run("-c", `echo "[$seen]"`)
	assert.Equal(t, []any{"[]\n", []string{}}, []any{run.Output, run.Warnings}, "a guarded file is told nothing false")
}

func TestDoctorNamesTheLineThatStartsTmux(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tmux")
	sb := newSandbox(t)
	sb.ownMultiplexers()
	sb.startup(`[ -z "$TMUX" ] && exec tmux new`)
	assert.Regexp(t, `(?s)warn +shell.*/\.bashrc:2 starts tmux`, sb.ok("doctor"))
}

func TestAStartUpFileMayAskTmuxAQuestion(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tmux")
	sb := newSandbox(t)
	sb.ownMultiplexers()
	sb.startup(`echo once >>~/starts; tmux new -d cat \; run-shell 'sleep 1'`)
	assert.Empty(t, sb.run("--", "true").Warnings)
	assert.Equal(t, "once\n", sb.read(sb.home+"/starts"))
}

func TestAMultiplexerOnAnotherMachineLeavesBerthItsShell(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "tmux")
	sb := newSandbox(t)
	sb.remoteBox("", "")
	sb.startup(`[[ $- == *i* ]] && [ -z "$TMUX" ] && exec tmux -S ` + sb.root + `/tmux new \; set destroy-unattached`)
	run := sb.run("--env", "box", "-c", `echo "$TERM.$TMUX"`)
	assert.Equal(t, "xterm-256color.\n", run.Output, run.Error)
	require.Len(t, run.Warnings, 1)
	assert.Contains(t, run.Warnings[0], "a start-up file starts tmux")
}
