package e2e

import (
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

const builtByTool = "#I.#P #W #{pane_width}x#{pane_height}"

func TestTmuxpLoadsASession(t *testing.T) {
	t.Parallel()
	tmuxp, sb := testenv.Need(t, "tmuxp"), newSandbox(t)
	sb.mkdir("src")
	file := sb.write("shop.yaml", `session_name: shop
start_directory: ./
environment: {GIVEN: by-tmuxp}
windows:
  - window_name: code
    layout: main-vertical
    options: {main-pane-width: 50}
    start_directory: ./src
    panes:
      - echo "in ${PWD##*/}"
      - {shell_command: 'echo "got $GIVEN"', focus: true}
  - window_name: logs
    panes: [echo $((6 * 7))]
`)
	sb.ok("with-tmux", "--", tmuxp, "load", "-d", file)
	assert.Regexp(t, `^0.0 code 50x\d+\n0.1 code \d+x\d+\n1.0 logs \d+x\d+$`, sb.tmuxOK("lsp", "-s", "-t", "shop", "-F", builtByTool))
	sb.waitCapture("shop:code.1", "in src")
	sb.waitCapture("shop:code", "got by-tmuxp")
	sb.waitCapture("shop:logs", "42")
}

func TestTmuxinatorStartsAndAttaches(t *testing.T) {
	t.Parallel()
	tmuxinator, sb := testenv.Need(t, "tmuxinator"), newSandbox(t)
	require.NoError(t, os.WriteFile(sb.home+"/.tmux.conf", []byte("set -g base-index 1\nsetw -g pane-base-index 1\n"), 0o600))
	file := sb.write("shop.yml", `name: shop
root: `+sb.mkdir("src")+`
startup_window: code
windows:
  - logs: echo $((6 * 7))
  - code:
      layout: even-horizontal
      synchronize: after
      panes:
        - echo "in ${PWD##*/}"
        - echo "$((2 + 3)) panes"
`)
	s := sb.with("EDITOR=vi").attach("with-tmux", "--", tmuxinator, "start", "--suppress-tmux-version-warning", "-p", file)
	s.shows("in src")
	s.shows("5 panes")
	sb.waitCapture("shop:logs", "42")
	assert.Equal(t, "1.1 logs 0\n2.1 code 1\n2.2 code 1", sb.tmuxOK("lsp", "-s", "-t", "shop", "-F", "#I.#P #W #{pane_synchronized}"))
}

func TestFzfOpensInAPopup(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "fzf")
	sb := newSandbox(t)
	sb.configure("tmux = true")
	s := sb.attach()
	s.send(`echo "chose $(printf 'apple\nbanana\n' | fzf --tmux 60%)."` + "\r")
	s.shows("2/2")
	assert.Len(t, sb.ls(), 2, "it has a terminal of its own")
	s.send("ban")
	s.shows("1/2")
	s.send("\r")
	s.shows("chose banana.")
}

func TestNeovimsClipboardIsBerths(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "nvim")
	sb := newSandbox(t)
	sb.configure("tmux = true")
	s := sb.attach()
	nvim := func(command string) string {
		return sb.ok("run", "--", "nvim", "--clean", "--headless", "-c", command, "-c", "qa!")
	}
	nvim(`call setreg('+', 'from neovim') | call wait(60000, {-> system('tmux showb') =~# 'from neovim'})`)
	s.send(prefix + "]")
	s.shows("ready> from neovim")
	s.send("\x15")
	sb.ok("run", "--", "echo", "from berth")
	sb.ok("do", "copy-output")
	assert.Contains(t, nvim(`echo getreg('+')`), "from berth")
}
