package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/require"

	"berth/internal/paint"
	"berth/internal/paint/painttest"
	"berth/internal/testenv"
	"berth/internal/vt"
)

// twins runs one program twice in tmux, which stands for a person's terminal: once as it is, and
// once inside berth, which has a row more for its bar.
type twins struct {
	sb     *sandbox
	socket string
}

const twinsConfig = `set -g status off
set -g default-terminal xterm-256color
set -g escape-time 0
`

func startTwins(sb *sandbox, command string) twins {
	tw := twins{sb: sb, socket: sb.root + "/tmux"}
	sb.configure(`bar_position = "bottom"`)
	script := sb.write("twin", "#!/bin/sh\ntty >>ttys\nunset TMUX TERM_PROGRAM\nexport COLORTERM=truecolor\nexec "+command+"\n")
	tw.tmux("-u", "-f", sb.write("outer.conf", twinsConfig), "new-session", "-d", "-s", "bare", "-x", "80", "-y", "23", script,
		";", "new-session", "-d", "-s", "berth", "-x", "80", "-y", "24", sb.bin)
	sb.t.Cleanup(func() { sb.launch(sb.program("tmux", "-S", tw.socket, "kill-server")).wait() })
	sb.eventually("berth shows a prompt", func() bool { return strings.Contains(tw.tmux("capture-pane", "-p", "-t", "berth:"), prompt) })
	tw.tmux("send-keys", "-t", "berth:", "clear; "+script, "Enter")
	return tw
}

func (tw twins) tmux(args ...string) string {
	tw.sb.t.Helper()
	r := tw.sb.launch(tw.sb.program("tmux", append([]string{"-S", tw.socket}, args...)...)).wait()
	require.Zero(tw.sb.t, r.code, r.stderr)
	return r.stdout
}

func (tw twins) press(keys ...string) {
	tw.sb.t.Helper()
	for _, session := range []string{"bare:", "berth:"} {
		tw.tmux(append([]string{"send-keys", "-t", session}, keys...)...)
	}
}

// resize returns once both programs have redrawn, so that in neither the next key comes first.
func (tw twins) resize(cols, rows int) {
	tw.sb.t.Helper()
	for extra, session := range []string{"bare:", "berth:"} {
		tw.tmux("resize-window", "-t", session, "-x", strconv.Itoa(cols), "-y", strconv.Itoa(rows+extra))
	}
	for tty := range strings.FieldsSeq(tw.sb.read("ttys")) {
		tw.sb.eventually(tty+" has the new size", func() bool {
			file, err := os.OpenFile(tty, os.O_RDONLY|syscall.O_NOCTTY, 0)
			require.NoError(tw.sb.t, err)
			defer file.Close()
			height, width, err := pty.Getsize(file)
			return err == nil && width == cols && height == rows
		})
	}
	tw.agree("")
}

// picture returns a session's cursor and rows, each change of style spelled out. The blanks that
// end a row are left out, since tmux reports them only if they were written rather than erased.
func (tw twins) picture(session string) (rows []string, text string) {
	cursor, capture, _ := strings.Cut(tw.tmux("display", "-p", "-t", session, "#{?cursor_flag,#{cursor_x} #{cursor_y},hidden}",
		";", "capture-pane", "-p", "-e", "-t", session), "\n")
	size := vt.Size{Cols: 200, Rows: strings.Count(capture, "\n")}
	rows = []string{"cursor " + cursor}
	for _, cells := range painttest.Cells(paint.Scene{Layers: []paint.Layer{{Rect: paint.Rect{W: size.Cols, H: size.Rows}, Text: capture}}}, size) {
		for len(cells) > 0 && cells[len(cells)-1].Text == "" {
			cells = cells[:len(cells)-1]
		}
		var row strings.Builder
		var style vt.Style
		for _, cell := range cells {
			if cell.Style != style {
				style = cell.Style
				fmt.Fprintf(&row, "%x", style)
			}
			if cell.Text == "" && cell.Span != vt.Tail {
				cell.Text = " "
			}
			row.WriteString(cell.Text)
			text += cell.Text
		}
		rows, text = append(rows, row.String()), text+"\n"
	}
	return rows, text
}

// agree waits until both show a text, and the same cells and cursor.
func (tw twins) agree(on string) {
	tw.sb.t.Helper()
	var bare, inside []string
	var text string
	poll(func() bool {
		bare, text = tw.picture("bare:")
		inside, _ = tw.picture("berth:")
		inside = inside[:len(inside)-1]
		return strings.Contains(text, on) && slices.Equal(bare, inside)
	})
	require.True(tw.sb.t, strings.Contains(text, on), "never showed %q:\n%s", on, text) //nolint:testifylint // Contains would print the screen on one line.
	require.Equal(tw.sb.t, strings.Join(bare, "\n"), strings.Join(inside, "\n"))
}

func TestProgramsLookAsTheyDoWithoutBerth(t *testing.T) {
	t.Parallel()
	for program, script := range map[string]func(sb *sandbox){
		"nvim": func(sb *sandbox) {
			tw := startTwins(sb, "nvim --clean -n -i NONE -c 'set background=dark termguicolors number cursorline' text.py")
			tw.agree("value_1 ")
			tw.press("C-d", "C-e", "C-e", "o", "typed 字")
			tw.agree("-- INSERT --")
			tw.press("C-\\", "C-n", "Up", "d", "d", ":vsplit", "Enter", "/value_150", "Enter")
			tw.agree("value_151")
			tw.resize(61, 17)
			tw.press("G", "V", "Up", "Up")
			tw.agree("VISUAL LINE")
		},
		"htop": func(sb *sandbox) {
			sb.write("htoprc", "fields=0 1\nhide_userland_threads=1\nleft_meters=Hostname\nleft_meter_modes=2\nright_meters=Blank\nright_meter_modes=2\n")
			require.NoError(sb.t, os.Chmod(sb.path("htoprc"), 0o400))
			tw := startTwins(sb, fmt.Sprintf("env HTOPRC=htoprc htop -p %d", os.Getpid()))
			tw.agree("F10Quit")
			tw.press("F2", "Down", "Down")
			tw.agree("F10Done")
			tw.resize(100, 30)
			tw.press("F10", "F6", "Down")
			tw.agree("Sort by")
		},
		"cat": func(sb *sandbox) {
			sb.write("edge", fmt.Sprintf("%79se\u0301\n%78s🚀\n%79s→\n%79s漢\nｶﾞ น้ำ end\n", "", "", "", ""))
			startTwins(sb, "cat edge -").agree("end")
		},
		"less": func(sb *sandbox) {
			tw := startTwins(sb, "less text.py")
			tw.agree("value_1 ")
			tw.press("Space", "Down", "Down", "Up", "/value_12", "Enter", "n")
			tw.agree("value_125")
			tw.resize(30, 12)
			tw.press("G")
			tw.agree("(END)")
		},
		"nano": func(sb *sandbox) {
			tw := startTwins(sb, "nano --ignorercfiles --linenumbers text.py")
			tw.agree("Read 200 lines")
			tw.press("NPage", "NPage", "Right", "typed 字", "Enter", "C-k", "M-u")
			tw.agree("typed 字")
			tw.resize(100, 30)
			tw.press("C-g")
			tw.agree("help text")
		},
		"fzf": func(sb *sandbox) {
			tw := startTwins(sb, "fzf --multi --border --no-separator --preview 'echo chosen {1}' <text.py")
			tw.agree("chosen value_1")
			tw.press("'value_19", "Up")
			tw.agree("11/200")
			tw.resize(64, 15)
			tw.press("Tab", "Tab")
			tw.agree("(2)")
		},
		"tail": func(sb *sandbox) {
			const syllables = "प्रिय स्त्री राष्ट्रीय क्या हिन्दी\nস্বাধীনতা শ্রী\nസ്വാതന്ത്ര്യം\nதமிழ் மொழி\nน้ำ ｶﾞｷﾞ\nend\n"
			tw := startTwins(sb, "tail -f "+filepath.Base(sb.write("syllables", syllables)))
			tw.agree("end")
			require.Contains(sb.t, tw.tmux("capture-pane", "-p", "-t", "berth:"), syllables)
		},
		"tmux": func(sb *sandbox) {
			sb.write("inner.conf", "set -g prefix C-a\nset -g status-right fixed\nset -g automatic-rename off\nset -g default-command 'exec sh'\n")
			tw := startTwins(sb, `tmux -u -S "$TMPDIR/$$" -f inner.conf new-session -n inner \; set destroy-unattached on`)
			tw.agree(prompt)
			tw.press("cat text.py", "Enter")
			tw.agree("value_200")
			tw.press("C-a", "%")
			tw.agree("│" + prompt)
			tw.press("seq 50", "Enter")
			tw.agree("│50")
			tw.resize(100, 30)
			tw.agree("│23")
		},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "tmux")
			testenv.Need(t, program)
			sb := newSandbox(t)
			var text strings.Builder
			for i := 1; i <= 200; i++ {
				fmt.Fprintf(&text, "value_%d = 'naïve 漢字'\t# %s\n", i, strings.Repeat("word ", i%17))
			}
			sb.write("text.py", text.String())
			script(sb)
		})
	}
}
