package terminals

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/store"
)

func (f *fixture) expect(got result, code int, output string) {
	f.t.Helper()
	assert.Equal(f.t, record.Done, got.State, "%v", got.Error)
	assert.Equal(f.t, code, got.code, f.screens())
	assert.Equal(f.t, output, got.output, f.screens())
}

func TestTheTabShowsTheCommandAsIfTyped(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		f.expect(f.run("echo", "one two"), 0, "one two\n")
		f.expect(f.line("echo a | tr a b"), 0, "b\n")
		f.line("exit 3")
		screen := f.endsWith(terminal, "exit 3\nready>")
		assert.Equal(t, "ready> echo 'one two'\none two\nready> echo a | tr a b\nb\nready> exit 3\nready>", screen)
		assert.NotContains(t, terminal.Info().ProgramTitle, "__berth")
	})
}

func TestUpRecallsARun(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		f.run("echo", "remembered")
		f.configure(func(s *Settings) { s.History = false })
		f.run("echo", "forgotten")
		f.endsWith(terminal, "forgotten\nready>")
		f.leftAlone(terminal) // by when fish has read its history
		terminal.Input([]byte("\x10"))
		f.endsWith(terminal, "forgotten\nready> echo remembered")
	}, "bash", "zsh", "fish")
}

func TestArgumentsAndDirectoryAreExact(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.spec.Dir = filepath.Join(f.spec.Dir, "it's [a] & b é")
		require.NoError(t, os.Mkdir(f.spec.Dir, 0o700))
		var everyByte []byte
		for b := 1; b < 256; b++ {
			everyByte = append(everyByte, byte(b))
		}
		args := []string{"", "*", "$HOME", "a!b", "a\tb", "a\nb", "\xff", "''", `\`, "\uf6ff", "@@ %s", string(everyByte), strings.Repeat("x", 100<<10)}
		f.expect(f.run(append([]string{"sh", "-c", `pwd -P; printf '%s\0' "$@" >args`, "sh"}, args...)...), 0, f.spec.Dir+"\n")
		got, err := os.ReadFile(filepath.Join(f.spec.Dir, "args"))
		require.NoError(t, err)
		assert.Equal(t, append(args, ""), strings.Split(string(got), "\x00"))
	})
}

func TestLongLinesArriveWhole(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		text := strings.Repeat("\tindented\twith tabs, $HOME and !!\n", 600)
		got := f.line(f.say("cat >copy <<'END'\n"+text+"END", "printf %s '"+text+"' >copy"))
		f.expect(got, 0, "")
		copied, err := os.ReadFile(filepath.Join(f.spec.Dir, "copy"))
		require.NoError(t, err)
		assert.Equal(t, sha256.Sum256([]byte(text)), sha256.Sum256(copied))
	})
}

func TestASyntaxErrorEndsOnlyItsRun(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.expect(f.line(`echo "a!b"`), 0, "a!b\n")
		broken := f.line(`echo "unclosed`)
		assert.Equal(t, record.Done, broken.State)
		assert.NotZero(t, broken.code)
		assert.Regexp(t, `(?i)unmatched|unterminated|unexpected`, broken.output)
		next := f.run("echo", "fine")
		f.expect(next, 0, "fine\n")
		assert.Equal(t, broken.Terminal, next.Terminal)
	})
}

func TestShellOptionsDoNotCarryOver(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		options := "set -euo pipefail; true"
		if f.shell == "dash" {
			options = "set -eu; true"
		}
		f.expect(f.line(options), 0, "")
		f.expect(f.run("false"), 1, "")
		f.expect(f.line("echo $UNSET ok"), 0, "ok\n")
		f.expect(f.line("false | true"), 0, "")
		assert.NotContains(t, f.line("set -x; true").output, "__berth")
		f.expect(f.line("exec >/dev/null"), 0, "")
		f.expect(f.line("echo quiet"), 0, "quiet\n")
		f.expect(f.line("set -e; false; echo no"), 1, "")
		last := f.line("false; echo yes")
		f.expect(last, 0, "yes\n")
		if f.shell != "dash" {
			assert.EqualValues(t, 1, last.Terminal)
		}
	}, "bash", "zsh", "dash")
}

func TestExitEndsTheLineNotTheShell(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.expect(f.line("cd sub; echo before; exit 3; echo after"), 3, "before\n")
		f.expect(f.line("false; exit"), 1, "")
		f.expect(f.line("exit 0; false"), 0, "")
		f.expect(f.line(f.say("f() { exit 4; }; f; echo after", "function f; exit 4; end; f; echo after")), 4, "")
		f.expect(f.line(f.say("(exit 5); echo $?", "fish -Nc 'exit 5'; echo $status")), 0, "5\n")
		last := f.line("return 6")
		f.expect(last, 6, "")
		assert.EqualValues(t, 1, last.Terminal)

		terminal := f.open()
		f.endsWith(terminal, "ready>")
		terminal.Input([]byte("exit\r"))
		f.eventually("a person's exit closes the terminal", func() bool { return isClosed(terminal.Closed()) })
		assert.Equal(t, 7, f.line("sleep 600 & exit 7").code)
		assert.EqualValues(t, 2, f.run("true").Terminal)
	})
}

func TestExecGivesTheTrueCodeAndTheQueueMovesOn(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		first := f.submit(Request{Line: "exec sh -c 'echo bye; exit 9'"})
		second := f.submit(Request{Argv: []string{"echo", "next"}})
		f.expect(f.await(first), 9, "bye\n")
		next := f.await(second)
		f.expect(next, 0, "next\n")
		assert.EqualValues(t, 2, next.Terminal)
	})
}

// A run that started earlier could end the shell, which would pass for a shell that failed to start.
func TestNoRunStartsUntilReadinessIsAnnounced(t *testing.T) {
	f := newFixture(t, "dash")
	announcing, release := make(chan *Terminal, 1), make(chan struct{})
	defer f.Observe(func(e Event) {
		if e.Kind == Ready {
			announcing <- e.Terminal
			<-release
		}
	})()
	ticket := f.submit(Request{Argv: []string{"echo", "late"}})
	terminal := <-announcing
	assert.Nil(t, terminal.queue.Get().attempt)
	assert.Equal(t, Starting, terminal.Info().State)
	saved, err := store.Load[savedTerminal](f.recordPath(terminal.id), formatVersion)
	assert.NoError(t, err)
	assert.True(t, saved.Ready)
	close(release)
	f.expect(f.await(ticket), 0, "late\n")
}

func TestProgramsComeFromPath(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.line(f.say("basename() { echo function; }; alias dirname='echo alias'", "function basename; echo function; end; alias dirname='echo alias'"))
		f.expect(f.run("basename", "a/b"), 0, "b\n")
		f.expect(f.run("dirname", "a/b"), 0, "a\n")
		f.expect(f.line("basename a/b"), 0, "function\n")
		f.expect(f.line("dirname"), 0, "alias\n")
		f.expect(f.run("sh", "-c", "echo error >&2"), 0, "error\n")
		f.expect(f.run("no-such-program"), 127, "no-such-program: command not found\n")
		f.expect(f.run("./sub"), 126, "./sub: not an executable file\n")
		f.expect(f.run("sh", "-c", "kill -KILL $$"), 137, "")
		f.expect(f.run("sh", "-c", "kill -TERM $$"), 143, "")
	})
}

func TestExportsCarryOverButNotTheDirectory(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.line("export KEPT=yes SHADOWED=old; cd sub")
		f.expect(f.run("pwd"), 0, f.spec.Dir+"\n")
		show := `echo "$KEPT,$SHADOWED,$ONCE,$BERTH_RUN"`
		f.expect(f.await(f.submit(Request{Line: show, SetVars: []string{"SHADOWED=new", "ONCE=a 'b'"}})), 0, "yes,new,a 'b',r3\n")
		f.expect(f.run("sh", "-c", show), 0, "yes,old,,r4\n")
		assert.Len(t, f.List(), 1)
	})
}

func TestARunNeverStartsInTheWrongDirectory(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.open()
		require.NoError(t, os.RemoveAll(f.spec.Dir))
		proof := filepath.Join(f.home, "ran")
		got := f.run("touch", proof)
		assert.Equal(t, record.Failed, got.State)
		assert.Equal(t, 125, got.code)
		assert.Equal(t, fault.BadDirectory, got.Error.Code)
		assert.NoFileExists(t, proof)

		require.NoError(t, os.Mkdir(f.spec.Dir, 0o700))
		f.expect(f.run("touch", "here"), 0, "")
		assert.FileExists(t, filepath.Join(f.spec.Dir, "here"))
	})
}

func TestMarksCannotBeForged(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		earlier := f.await(f.submit(Request{Line: `echo earlier; echo "$PS1"`, Format: RawBytes}))
		f.write(filepath.Join(f.spec.Dir, "replay"), earlier.output+"\x1b]133;D;0\a\x1b]133;A\a\x1b]7433;AAAAAAAAAAAAAAAA;done;0\a")
		got := f.run("sh", "-c", "cat replay; echo; echo still here; exit 3")
		assert.Equal(t, 3, got.code)
		assert.Regexp(t, `(?s)^earlier\n.*still here\n$`, got.output)
	})
}

func TestRawOutputIsWhatTheCommandWrote(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		var data []byte
		for b := range 256 {
			data = append(data, byte(b), '\r', '\n')
		}
		data = append(data, "\x1b[c\x1b[6n"...)
		f.write(filepath.Join(f.spec.Dir, "data"), string(data)+"\x1b")
		f.expect(f.await(f.submit(Request{Argv: []string{"cat", "data"}, Format: RawBytes})), 0, string(data)+"\x1b")
		f.expect(f.run("printf", `\033[31mred\033[m\n10%%\r100%%`), 0, "red\n100%")
	})
}

func TestAReplyThatNobodyReadsIsNotEchoedIntoTheOutput(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		const script = `gate() { until [ -e $1 ]; do sleep 0.01; done; }; printf '\033[cgoing\n'; gate on; echo further; gate end`
		ticket, terminal := f.hanging(Request{Argv: []string{"sh", "-c", script}})
		f.write(filepath.Join(f.spec.Dir, "on"), "")
		f.shows(terminal, "going\nfurther") // so the read that held the query is done with
		f.eventually("the reply is no longer held", func() bool { return terminal.queue.Get().attempt.progress.Get().replies == nil })
		f.write(filepath.Join(f.spec.Dir, "end"), "")
		f.expect(f.await(ticket), 0, "going\nfurther\n")
	})
}

func TestTerminalModesDoNotCarryOver(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		before := f.run("stty", "-g").output
		f.run("sh", "-c", `stty -echo -icanon -onlcr; printf '\033[?1049h\033[?1003h\033[?25l'`)
		f.expect(f.run("stty", "-g"), 0, before)
		assert.False(t, terminal.Modes().AltScreen)
		assert.Zero(t, terminal.Modes().Mouse)
	})
}

func TestRunsGoInArrivalOrder(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		var last Ticket
		want := ""
		for i := range 30 {
			last = f.submit(Request{Line: fmt.Sprintf("echo %d >>order", i)})
			want += fmt.Sprintln(i)
		}
		f.await(last)
		f.expect(f.run("cat", "order"), 0, want)
	})
}

func TestHostileStartUpFiles(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup(map[string]string{
			"bash": `set -u -o noclobber; alias printf=false cd=false eval=false export=false; cd() { false; }
				PROMPT_COMMAND='echo noise; printf "\e]2;title\a"; PS1="ready> "'; trap ': $BASH_COMMAND' DEBUG`,
			"zsh": `setopt no_unset no_clobber ksh_arrays rc_quotes sh_word_split warn_create_global
				precmd() { echo noise; bindkey -d }; preexec() { echo before }; chpwd() { echo moved }
				alias printf=false cd=false eval=false export=false`,
			"fish": `function noise --on-event fish_preexec --on-event fish_postexec; echo noise; end; function cd; false; end`,
			"dash": `set -uC; alias printf=false cd=false eval=false export=false`,
		}[f.shell])
		f.expect(f.run("echo", "it's ''"), 0, "it's ''\n")
		f.expect(f.line("echo line; exit 2"), 2, "line\n")
		f.expect(f.run("pwd"), 0, f.spec.Dir+"\n")
		assert.Len(t, f.List(), 1)
	})
}

func TestAStartUpFileMayExecAnotherShell(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.write(filepath.Join(f.home, ".bashrc"), "exec "+f.shell)
		f.configure(func(s *Settings) { s.Shell = "bash" })
		f.expect(f.line(f.say("echo ${ZSH_VERSION:+zsh}", "status is-interactive; and echo fish")), 0, f.shell+"\n")
		f.expect(f.run("sh", "-c", `echo "$ZDOTDIR$XDG_DATA_DIRS$BERTH_PRIVATE"`), 0, "\n")
	}, "zsh", "fish")
}

func TestLoginShellsReadTheProfile(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.write(filepath.Join(f.home, ".profile"), "export LOGIN=yes")
		f.write(filepath.Join(f.home, ".zlogin"), "export LOGIN=yes")
		if f.shell == "fish" {
			f.startup("status is-login; and export LOGIN=yes")
		}
		f.expect(f.line(`echo "<$LOGIN>"`), 0, "<>\n")
		f.configure(func(s *Settings) { s.LoginShell = true })
		f.spec.Name = "login"
		f.expect(f.line(`echo "<$LOGIN>"`), 0, "<yes>\n")
	})
}
