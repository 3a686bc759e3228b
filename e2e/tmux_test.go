package e2e

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// waitTmux returns the output of a command, once that holds a text.
func (sb *sandbox) waitTmux(text string, args ...string) (output string) {
	sb.t.Helper()
	sb.eventually(text+" from "+strings.Join(args, " "), func() bool {
		output = sb.tmux(args...).stdout
		return strings.Contains(output, text)
	})
	return output
}

func TestTmuxAndBerthShareSessions(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	assert.Equal(t, result{"", "no server running on " + sb.socket + "\n", 1}, sb.tmux("ls"))
	assert.Equal(t, "tmux 3.6", sb.tmuxOK("-V"))
	sb.tmuxOK("new", "-d", "-s", "made", "-n", "one", ";", "neww", "-t", "made:7", "-n", "seven")
	sb.ok("do", "new-session", "my.app")
	assert.Equal(t, "made\nmy.app", sb.tmuxOK("ls", "-F", "#S"))
	assert.Equal(t, "%3", sb.tmuxOK("display", "-p", "-t", "my.app:0.0", "#D"))

	windows := func() string { return sb.tmuxOK("lsw", "-t", "made", "-F", "#I#W") }
	sb.ok("do", "new-tab", "--name", "new", "--target", "made:seven")
	assert.Equal(t, "0one\n7seven\n8new", windows())
	sb.ok("do", "move-tab-left", "--target", "made:new")
	assert.Equal(t, "0one\n7new\n8seven", windows(), "tabs that a person moves exchange their indexes")
	sb.tmuxOK("movew", "-s", "made:one", "-t", "made:99")
	assert.Equal(t, "t1", decode[struct{ Terminal string }](t, sb.ok("do", "focus", "made:3", "--json")).Terminal)
}

func TestOnlyThoseWhoAskGetTmuxsVariables(t *testing.T) {
	t.Parallel()
	forEachShell(t, func(t *testing.T, sb *sandbox) {
		const report = `echo "${TMUX:-none} ${TMUX_PANE:-none} $(tmux -V 2>&1)"`
		sb.write("other/tmux", "#!/bin/sh\necho another\n")
		require.NoError(t, os.Chmod(sb.path("other/tmux"), 0o700))
		sb.startup(`export PATH="` + sb.path("other") + `:$PATH"`)
		assert.Equal(t, "none none another\n", sb.ok("run", "--", "sh", "-c", report))
		inside := sb.socket + "," + strconv.Itoa(sb.info().PID) + ",1 "
		assert.Equal(t, inside+"%1 tmux 3.6\n", sb.ok("run", "--", sb.bin, "with-tmux", "--", "sh", "-c", report))
		assert.Equal(t, "none none tmux 3.6\n", sb.ok("with-tmux", "--", "sh", "-c", report), "outside, it is in no pane")

		sb.configure("tmux = true")
		assert.Equal(t, inside+"%2 tmux 3.6\n", sb.ok("run", "--name", "new", "--", "sh", "-c", report))
		assert.Equal(t, "%2 truecolor\n", sb.ok("run", "--name", "new", "--", "sh", "-c", `echo "$(tmux display -pt "$TMUX_PANE" '#D') $COLORTERM"`))
	})
}

func TestKeysWaitForTheFirstPrompt(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	require.NoError(t, syscall.Mkfifo(sb.path("gate"), 0o600))
	sb.startup("echo starting; read -r _ <" + sb.path("gate") + "; while read -r -t 0.01 _; do :; done") // it drops what was typed ahead
	sb.tmuxOK("new", "-d")
	sb.waitCapture("t1", "starting")
	keys := sb.start("tmux", "wait", "-S", "sending", ";", "send", "echo $((6 * 7))", "Enter")
	sb.tmuxOK("wait", "sending")
	sb.write("gate", "\n")
	assert.Equal(t, result{}, keys.wait())
	sb.waitCapture("t1", "42")
}

func TestARealTmuxsSocketIsNeverTouched(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	path := sb.path("foreign")
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
	require.NoError(t, err)
	defer listener.Close()
	link := sb.path("tmux")
	require.NoError(t, os.Symlink(sb.bin, link))
	inside := sb.with("TMUX="+path+",1,0", "TMUX_PANE=%7")
	for _, r := range []result{sb.tmux("-S", path, "new", "-d"), inside.launch(inside.program(link, "kill-server")).wait()} {
		assert.Equal(t, 1, r.code)
		assert.Contains(t, r.stderr, path+" is not berth's socket")
	}
	assert.Equal(t, "0:", inside.tmuxOK("new", "-dP"), "'berth tmux' means berth's own server")

	own, err := net.Dial("unix", path)
	require.NoError(t, err)
	defer own.Close()
	_, err = own.Write([]byte("x"))
	require.NoError(t, err)
	first, err := listener.Accept()
	require.NoError(t, err)
	defer first.Close()
	got := make([]byte, 1)
	_, _ = first.Read(got)
	assert.Equal(t, "x", string(got), "something else had connected first")
}

func TestASeparateServerEndsWithItsLastSession(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	for _, server := range [][]string{{"-S", sb.path("apart")}, {"-L", "a name/that berth's servers cannot have"}} {
		apart := func(args ...string) result { return sb.tmux(append(server[:2:2], args...)...) }
		assert.Equal(t, result{}, apart("new", "-d", "-s", "x", "head -n 1"))
		assert.Equal(t, 1, sb.tmux("has", "-t", "x").code)
		assert.Equal(t, result{}, apart("kill-session"))
		assert.Empty(t, sb.processes())
		apart("new", "-d", "head -n 1", ";", "send", "Enter")
		sb.eventually("the server's end", func() bool { return len(sb.processes()) == 0 })
		assert.Equal(t, 1, apart("new", "-dQ").code)
		assert.Empty(t, sb.processes(), "it was started for nothing")
	}
	assert.Contains(t, sb.berth("doctor").stdout, "unknown flag -Q")
}

func TestASeparateServerLeavesNoStateButAPersons(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	socket := sb.path("apart")
	apart := sb.with("BERTH_SOCKET=" + socket)
	sb.tmuxOK("-S", socket, "new", "-d", "cat")
	folder := apart.info().StateDir
	sb.tmuxOK("-S", socket, "kill-session")
	assert.NoDirExists(t, folder)

	sb.tmuxOK("-S", socket, "new", "-d", "cat")
	apart.ok("run", "--", "echo", "kept")
	sb.tmuxOK("-S", socket, "kill-server")
	assert.Equal(t, "kept\n", apart.ok("wait", "r1"))
	apart.ok("stop")
}

func TestASessionIsNotMadeOnAServerThatStops(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	socket := sb.path("apart")
	for range 5 {
		sb.tmuxOK("-S", socket, "new", "-d", "-s", "old", "cat")
		killing := sb.start("tmux", "-S", socket, "kill-session", "-t", "old")
		sb.tmuxOK("-S", socket, "new", "-d", "-s", "new", "cat")
		killing.wait()
		assert.Equal(t, "new", sb.tmuxOK("-S", socket, "ls", "-F", "#S", ";", "kill-server"))
	}
}

func TestOptionsOfBerthsConfigShowWhatHolds(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.configure("scrollback = 777\nmouse = false\nprefix = \"ctrl+space\"")
	require.NoError(t, os.WriteFile(sb.home+"/.tmux.conf", []byte("set -g prefix C-a\nset -g history-limit 5\n"), 0o600))
	const shown = "#{history-limit} #{history_limit} #{mouse} #{prefix}"
	assert.Equal(t, "777 777 0 C-Space", sb.tmuxOK("new", "-dPF", shown, "-s", "a", "cat"))
	sb.tmuxOK("new", "-d", "-s", "b", "cat", ";", "set", "mouse", ";", "set", "history-limit", "900")
	assert.Equal(t, "900 900 1 C-Space", sb.tmuxOK("display", "-p", "-t", "a", shown))
	sb.tmuxOK("send", "-t", "b", "C-d")
	sb.waitTmux("777 777 0", "display", "-p", "-t", "a", shown)
}

func TestTmuxReadsTheCallersStreamsOrRefuses(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tmuxOK("new", "-d", `stty raw -echo; printf '\033[?2004hready'; exec cat -v`)
	with := func(input string, args ...string) result {
		cmd := sb.command(append([]string{"tmux"}, args...)...)
		cmd.Stdin = strings.NewReader(input)
		return sb.launch(cmd).wait()
	}
	assert.Equal(t, result{stdout: "read\n"}, with("display -p read\r\n", "source", "-"))
	assert.Contains(t, with("x", "loadb", "/dev/fd/0").stderr, "/dev/fd/0 is out of the server's reach")
	assert.Contains(t, sb.tmux("-f", "missing", "has").stderr, "No such file or directory")

	sb.waitCapture("t1", "ready")
	assert.Equal(t, result{}, with("\x1b[20\x1b[201~1~", "loadb", "/dev/stdin", ";", "pasteb", "-p"))
	sb.waitCapture("t1", "^[[200~^[[20^[[201~1~^[[201~")

	input, err := os.Open(sb.write("long", strings.Repeat("x", 1<<20+1)))
	require.NoError(t, err)
	defer input.Close()
	control := sb.command("tmux", "-C", "attach")
	control.Stdin = input
	assert.Contains(t, sb.launch(control).wait().stdout, "longer than 1 MiB\n%error")
}

func TestWhatIsNotBuiltIsRefusedAndListed(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tmuxOK("new", "-d")
	refused := map[string]string{
		"link-window":                    "unknown command: link-window",
		"select-pane -d":                 "command select-pane: unknown flag -d",
		"set -g destroy-unattached on":   "destroy-unattached is always off",
		"set-hook -g pane-focus-in ls":   "invalid option: pane-focus-in",
		"bind -T copy-mode-vi v has":     "key table copy-mode-vi is not built",
		"bind x choose-tree":             "unknown command: choose-tree",
		"set -p synchronize-panes on":    "not for one pane",
		"-CC attach":                     "-CC is not built",
		"rename-window new ; clock-mode": "unknown command: clock-mode",
	}
	for line, cause := range refused {
		r := sb.tmux(strings.Fields(line)...)
		assert.Equal(t, 1, r.code, line)
		assert.Contains(t, r.stderr, cause)
	}
	assert.NotEqual(t, "new", sb.tmuxOK("display", "-p", "#W"), "a list with such a command does nothing")
	report := sb.berth("doctor").stdout
	for _, cause := range refused {
		assert.Contains(t, report, cause)
	}
}

func TestTmuxConfGivesOptionsAndRunsNothing(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	ran := sb.path("ran")
	conf := "\ufeffset -g base-index 1\r\n\r\nsetw -g pane-base-index 2\r\nset -g @mine 'a b'\r\nset -g prefix C-a\r\nset -g lock-after-time 5\r\n" +
		"run-shell 'touch " + ran + "'\r\nset -g default-command 'touch " + ran + "'\r\nset-hook -g after-new-session 'run \"touch " + ran + "\"'\r\nnew -d -s extra\r\n"
	require.NoError(t, os.WriteFile(sb.home+"/.tmux.conf", []byte(conf), 0o600))
	assert.Equal(t, "a:1.2 a b 1", sb.tmuxOK("new", "-dP", "-s", "a", "-F", "#S:#I.#P #{@mine} #{server_sessions}"))
	sb.tmuxOK("send", "echo $((6 * 7))", "Enter")
	sb.waitCapture("t1", "42")
	assert.NoFileExists(t, ran)
	sb.attach("attach").shows("ctrl+b")
	assert.Equal(t, "b:5.0", sb.tmuxOK("-f", sb.write("other.conf", "set -g base-index 5"), "new", "-dP", "-s", "b", "-F", "#S:#I.#P"))
}

func TestWhatTmuxCommandsSetSurvives(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tmuxOK("new", "-d", "-s", "a", ";", "neww", "-t", "a:7", ";", "set", "-p", "@pane", "p\xff", ";", "set", "-g", "@all", "g", ";",
		"setenv", "-t", "a", "OWN", "e", ";", "setb", "-b", "kept", "b", ";", "bind", "g", "has", ";", "set", "-g", "history-limit", "12345")
	check := func() {
		assert.Equal(t, "12345", sb.tmuxOK("display", "-p", "#{history_limit}"))
		assert.Equal(t, "7 p\xff g e\nb", sb.tmuxOK("display", "-p", "-t", "%2", "#I #{@pane} #{@all} #{OWN}", ";", "showb", "-b", "kept"))
	}
	sb.ok("upgrade")
	check()
	sb.crash()
	check()
	sb.killAndWait(syscall.SIGTERM, sb.info().PID)
	sb.tmuxOK("start-server")
	check()
	sb.tmuxOK("kill-server")
	assert.Empty(t, sb.processes())
	assert.Equal(t, "[]", sb.tmuxOK("new", "-dPF", "[#{@all}]", ";", "lsb"))
}

// testdata/tmux-state-1 has the layer's files at version 1, for the tabs of testdata/state-2.
func TestStoredTmuxStateOfVersion1(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open()
	folder := sb.info().StateDir
	sb.ok("stop")
	sb.useSample("state-2")
	require.NoError(t, os.CopyFS(folder, os.DirFS("testdata/tmux-state-1")))
	assert.Equal(t, result{stdout: "7 server global session window p\xff 1 env C-a\n"},
		sb.tmux("start", ";", "display", "-p", "-t", "%1", "#I #{@server} #{@global} #{@session} #{@window} #{@pane} #{pane_marked} #{OWN} #{prefix}"))
	assert.Equal(t, "-GONE\nsession-renamed[0] set -g @ran 1\nkept\ncopied", sb.tmuxOK("showenv", "-g", "GONE", ";", "show-hooks", "-g", "session-renamed", ";", "showb", "-b", "own", ";", "showb"))
	s := sb.attach("attach", "t1")
	s.send("\x01g")
	s.shows("by a stored key")
}

func TestValuesReachShellLinesAsText(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	const name = `a'b"; touch made $(touch made)`
	sb.ok("do", "new-tab", "--name", name)
	assert.Equal(t, name+"\n"+name, sb.tmuxOK("run", `printf '%s\n' #{window_name} '#W'`))
	assert.NoFileExists(t, sb.path("made"))
}

func TestTmuxCommandsActOnAttachedClients(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := sb.attach("tmux", "new", "-s", "front", "-n", "first", ";", "neww", "-n", "second")
	s.shows("2 second")
	where := func() string { return sb.tmuxOK("lsc", "-F", "#S:#W.#P") }
	sb.tmuxOK("new", "-d", "-s", "back", "-n", "b0", ";", "neww", "-n", "b1", ";", "splitw", "-h")
	assert.Equal(t, "front:second.0", where(), "a client is not taken to another session")
	sb.tmuxOK("selectw", "-t", "front:first")
	assert.Equal(t, "front:first.0", where())
	sb.tmuxOK("switchc", "-c", sb.tmuxOK("lsc", "-F", "#{client_name}"), "-t", "back")
	assert.Equal(t, "back:b1.1", where())
	s.shows("2 b1")
	assert.Equal(t, "1 0\n1 1", sb.tmuxOK("lsp", "-t", "back", "-F", "#{pane_at_top} #{pane_at_right}"))

	sb.tmuxOK("bind", "-n", "C-h", "if", "-F", "#{pane_at_left}", "display left", "selectp -L")
	sb.tmuxOK("renamew", "-t", "back:b0", "bound")
	assert.NotContains(t, s.shows("1 bound"), "config reloaded")
	s.send("\x08")
	sb.waitTmux("back:b1.0", "lsc", "-F", "#S:#W.#P")
	s.send("\x08")
	s.shows("left")

	sb.tmuxOK("copy-mode", "-t", "back")
	sb.waitTmux("1", "display", "-p", "-t", "back", "#{pane_in_mode}")
	sb.tmuxOK("send", "-X", "-t", "back", "cancel")
	sb.waitTmux("0", "display", "-p", "-t", "back", "#{pane_in_mode}")

	popup := sb.start("tmux", "popup", "-E", "-T", "asking", "read code; exit $code")
	s.shows("asking")
	s.send("7\r")
	assert.Equal(t, result{code: 7}, popup.wait())
	sb.tmuxOK("detach")
	s.shows("[detached]")
}

func TestKillingTheLastWindowTakesHiddenFloatsAlong(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tmuxOK("new", "-d", "cat")
	sb.ok("do", "toggle-float", "--target", "t1")
	sb.ok("do", "toggle-float", "--target", "t1")
	require.Len(t, sb.ls(), 2)
	sb.tmuxOK("kill-window")
	assert.Empty(t, sb.ls())
}

func TestPipePanePassesOnOutput(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.tmuxOK("new", "-d", "-s", "a", "cat", ";", "pipep", "-o", "cat >> '#S.log'; echo closed >> '#S.log'", ";", "send", "piped", "Enter")
	sb.waitFile("a.log")
	sb.eventually("the output", func() bool { return sb.read("a.log") == "piped\r\npiped\r\n" })
	assert.Equal(t, "1\n0", sb.tmuxOK("display", "-p", "#{pane_pipe}", ";", "pipep", "-o", "cat", ";", "display", "-p", "#{pane_pipe}"))
	sb.eventually("the pipe's end", func() bool { return strings.HasSuffix(sb.read("a.log"), "closed\n") })
}

// These are overmind's calls.
func TestControlModeFollowsASession(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	const made = "%%made #{pane_id} #{?pane_pid,pid,}"
	cmd := sb.command("tmux", "-C", "new", "-n", "quick", "-s", "app", "-P", "-F", made, `printf 'a\\b\n'; exit 3`, ";", "refresh", "-C", "90,30", ";",
		"setw", "-g", "remain-on-exit", "on", ";", "neww", "-n", "slow", "-P", "-F", made, "cat", ";")
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	control := sb.launch(cmd)
	say := func(line, answer string) {
		_, err := stdin.Write([]byte(line + "\n"))
		require.NoError(t, err)
		control.waitStdout(answer)
	}
	control.waitStdout("%%made %2 pid\n")
	control.waitStdout(`%output %1 a\134b\015\012`)
	assert.Regexp(t, `^%begin \d+ 1 0\n%%made %1 pid\n%end \d+ 1 0\n%window-add @1\n%sessions-changed\n%session-changed \$1 app\n`, control.stdout.String())
	sb.waitTmux("3 90x30\n 90x30\n", "lsw", "-F", "#{pane_dead_status} #{window_width}x#{window_height}")

	say(`neww -d -k -t quick -n quick -P -F "#{pane_id} #I" "echo \$((6 * 7)); exec cat"`, "%output %3 42")
	control.waitStdout("\n%3 0\n%end ")
	say("nonsense", "\nparse error: unknown command: nonsense\n%error ")
	sb.ok("do", "rename-tab", "by berth", "--target", "t2")
	control.waitStdout("%window-renamed @2 by berth\n")
	sb.tmuxOK("new", "-d", "-s", "other", "echo elsewhere; exec cat")
	sb.waitCapture("t4", "elsewhere")

	sb.ok("upgrade")
	sb.waitTmux("app", "lsc")
	say("send -t %2 after Enter", "%output %2 after")
	say("kill-session", "%exit\n")
	assert.Zero(t, control.wait().code)
	assert.NotContains(t, control.stdout.String(), "elsewhere")
}
