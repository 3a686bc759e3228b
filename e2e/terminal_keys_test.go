package e2e

import (
	"strings"
	"testing"

	"berth/internal/testenv"
)

// tmux sends plain control bytes, whatever it is asked for.
func TestVimsMappingsFireUnderAnOuterTmux(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "vim")
	testenv.Need(t, "tmux")
	sb := newSandbox(t)
	keys := map[string]string{
		"C-g": "<C-g>", "C-h": "<C-h>", "C-j": "<C-j>", "C-\\": `<C-\>`, "C-]": "<C-]>", "C-^": "<C-^>", "C-_": "<C-_>", "C-Space": "<C-Space>",
		"M-x": "<M-x>", "M-X": "<M-S-x>", "Tab": "<Tab>", "Enter": "<CR>",
	}
	script := "call setline(1, 'mapped')\n"
	for name, key := range keys {
		script += "nnoremap " + key + " :call setline(1, 'got " + name + ".')<CR>\n"
	}
	tw := startTwins(sb, "vim -N -n -u NONE -i NONE -S "+sb.write("maps.vim", script))
	shows := func(text string) {
		sb.eventually("vim shows "+text, func() bool { return strings.Contains(tw.tmux("capture-pane", "-p", "-t", "berth:"), text) })
	}
	shows("mapped")
	for name := range keys {
		tw.tmux("send-keys", "-t", "berth:", name)
		shows("got " + name + ".")
	}
	tw.tmux("send-keys", "-t", "berth:", "Stwo", "Escape", "Ione ", "Escape")
	shows("one two")
}
