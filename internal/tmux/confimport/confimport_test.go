package confimport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/config"
)

const conf = `# comment
unbind C-b
set -g prefix C-a
set -g base-index 1
set -g mouse on; set -g history-limit 50000
setw -g mode-keys vi
set -g @accent colour208
set -g status-style "bg=#{@accent},fg=black"
set -g status-left '#[bold]#S '
set -ga status-left '#(whoami)'
set -g status-right '#{battery_percentage}'
setw -g window-status-format '#[fg=red,dim]#I, #W'
bind | split-window -h -c "#{pane_current_path}"
bind -r H resize-pane -L 5
bind g display-popup -E -w 80% -h 60% "lazygit --all"
bind x confirm-before -p "kill?" kill-pane
bind -n M-1 select-window -t :=1
bind -n C-h if-shell "ps | grep vim" "send-keys C-h" "select-pane -L"
bind C-l send-keys C-l \; clear-history
bind t run-shell 'touch "$HOME/x"'
bind r source-file ~/.tmux.conf
bind -T copy-mode-vi v send -X begin-selection
bind -n MouseDown1Pane select-pane
unbind '"'
%if "#{TMUX}"
set -g status off
%endif
run '~/.tmux/plugins/tpm/tpm'
`

const want = `prefix = 'ctrl+a'
mouse = true
scrollback = 50000
copy_keys = 'vi'
bar_left = '#[bold]#S #(whoami)'
tab_format = '#{?current,#I:#W#{?window_flags,#{window_flags}, },#[fg=red#,dim]#I#, #W} '

[colors]
bar = 'colour208'
text = 'black'

[keys]
'|' = 'split-right'
H = 'resize-left 5'
g = "popup --size 80%x60% -- sh -c 'lazygit --all'"
x = 'close-pane'
'ctrl+l' = ['send-keys -- ctrl+l', 'clear-history']
t = { shell = 'touch "$HOME/x"' }
'"' = 'none'

[keys.root]
'alt+1' = 'go-to-tab 1'
'ctrl+h' = { do = 'focus-left', unless = 'g?(view|l?n?vim?x?|fzf)(diff)?' }

[keys.copy]
v = 'select'

# berth needs no setting for these lines:
# 2: unbind C-b
# 4: set -g base-index 1
# 7: set -g @accent colour208

# These lines have no equivalent:
`

func convert(t *testing.T, text string) (string, error) {
	path := filepath.Join(t.TempDir(), "tmux.conf")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	got, err := Convert(path, func(string) string { return "/home/u" })
	_, got, _ = strings.Cut(got, "\n")
	return got, err
}

func TestConvert(t *testing.T) {
	got, err := convert(t, conf)
	require.NoError(t, err)
	assert.NoError(t, config.Mistake(got))
	missing, isThere := strings.CutPrefix(got, want)
	require.True(t, isThere, got)
	var numbers []string
	for line := range strings.Lines(missing) {
		if number, _, is := strings.Cut(line[2:], ":"); is && line[2] != ' ' {
			numbers = append(numbers, number)
		}
	}
	assert.Equal(t, []string{"11", "21", "23", "25", "26", "27", "28"}, numbers)
	assert.Contains(t, missing, "battery_percentage")
	assert.Contains(t, missing, "applies as soon as it is saved")

	saved, err := convert(t, "\ufeff"+strings.ReplaceAll(conf, "\n", "\r\n"))
	assert.NoError(t, err)
	assert.Equal(t, got, saved)
}

func TestAMistakeNamesItsLine(t *testing.T) {
	got, err := convert(t, "unbind {\nset -g mouse on\n")
	require.NoError(t, err)
	assert.Equal(t, "mouse = true\n\n# These lines have no equivalent:\n# 1: unbind {\n#     a brace is never closed\n", got)
}

func TestLinesMeanWhatTheyDoInTmux(t *testing.T) {
	const none = "\n# These lines have no equivalent:\n# 1: "
	for text, want := range map[string]string{
		"set -g mouse OFF":                         "mouse = false\n",
		"set -g mouse of":                          none + "set -g mouse of\n#     bad value: of\n",
		"set -g mouse off; set -gu mouse":          none + "set -g mouse off; set -gu mouse\n",
		"set -g prefix C-a; set -goq prefix C-x":   "prefix = 'ctrl+a'\n",
		"set -ga status-left x":                    "bar_left = '[#{session_name}] x'\n",
		"set\u00a0-g mouse on":                     none + "set\u00a0-g mouse on\n#     there is a no-break space, as a web page has them; type a plain one\n",
		"bind x run-shell 'echo #S'":               none + "bind x run-shell 'echo #S'\n",
		"bind x new-window -n '#W'":                none + "bind x new-window -n '#W'\n",
		"bind x new-window -d":                     none + "bind x new-window -d\n",
		"bind x split-window -e A=1":               none + "bind x split-window -e A=1\n",
		`bind < swap-window -t -1\; selectw -t -1`: "\n[keys]\n'<' = 'move-tab-left'\n",
		`bind > swap-window -t +1\; next-window`:   "\n[keys]\n'>' = 'move-tab-right'\n",

		"set -g status-style fg=white\nset -ag status-style bg=black": "\n[colors]\ntext = 'white'\nbar = 'black'\n",
	} {
		got, err := convert(t, text)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}
