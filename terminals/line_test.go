package terminals

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/testenv"
)

func TestALinesExitTrapSpringsAtItsEnd(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup(`trap 'touch "$HOME/left"' EXIT`)
		const trap = `trap 'echo "it'\''s $? in ${PWD##*/}" >&2' EXIT; cd sub; `
		f.expect(f.line(trap+"echo hi"), 0, "hi\nit's 0 in sub\n")
		f.expect(f.line(trap+"false"), 1, "it's 1 in sub\n")
		f.expect(f.line(trap+"exit 3"), 3, "it's 3 in sub\n")
		f.expect(f.line("trap 'exit 4' EXIT"), 4, "")
		f.expect(f.line("trap 'echo no' EXIT; trap - EXIT"), 0, "")
		f.expect(f.line("(trap 'echo inner' EXIT); echo outer"), 0, "inner\nouter\n")
		if f.shell != "dash" {
			f.expect(f.line(trap+"set -e; false; echo no"), 1, "it's 1 in sub\n")
		}
		long, terminal := f.hanging(Request{Line: trap + endlessLine})
		f.inForeground(terminal, "sleep")
		long.Run.Cancel()
		assert.Contains(t, f.await(long).output, " in sub\n")

		assert.NoFileExists(t, filepath.Join(f.home, "left"))
		last := f.line("exec 2>&1; " + map[bool]string{true: "command", false: "builtin"}[f.shell == "dash"] + " exit 2")
		assert.EqualValues(t, 1, last.Terminal)
		assert.FileExists(t, filepath.Join(f.home, "left"), "the user's own trap is back")
	}, "bash", "zsh", "dash")
}

func TestAProgramThatStopsItselfIsNoSuccess(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		got := f.run("sh", "-c", "kill -s TSTP $$")
		assert.Equal(t, 148, got.code)
		assert.True(t, fault.Is(got.Error, fault.Suspended), "%v", got.Error)
		f.expect(f.run("true"), 0, "")

		editor, terminal := f.hanging(Request{Line: `sh -c 'echo going; read key; kill -s TSTP $$'; true`})
		terminal.Input([]byte(":suspend\r"))
		assert.Equal(t, 148, f.await(editor).code)
		const untilStopped = `sh -c 'until [ -s pid ] && ps -o state= -p "$(cat pid)" | grep -q T; do sleep 0.01; done'`
		testenv.Need(t, "ps")
		assert.Equal(t, 0, f.line("sh -c 'echo $$ >pid; kill -s STOP $$' & "+untilStopped).code, "a job in the background is not the command")
	})
}

func TestAQuitSignalGivesItsOwnCode(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		assert.Equal(t, 131, f.run("sh", "-c", "ulimit -c 0; kill -s QUIT $$").code)
	})
}

func TestNewsOfAnEarlierJobIsNotOutput(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.line("sh -c 'until [ -e go ]; do sleep 0.01; done' &")
		terminal := f.open()
		f.endsWith(terminal, "ready>")
		f.write(filepath.Join(f.spec.Dir, "go"), "")
		f.eventually("the job has ended", func() bool {
			_, running := terminal.Running()
			return !running
		})
		f.expect(f.line("env echo one; env echo two"), 0, "one\ntwo\n")
	}, "bash", "dash")
}

func TestTheIntegrationOutlastsWhatALineDefines(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.expect(f.line(f.say("printf() { :; }", "function printf; end; function fish_prompt; echo -n 'ready> '; end")), 0, "")
		f.expect(f.line(map[string]string{
			"bash": "unset PROMPT_COMMAND; PS1='ready> '", "zsh": "precmd_functions=()", "dash": "PS1='ready> '", "fish": "bind --erase --all",
		}[f.shell]), 0, "")
		f.expect(f.line(f.say("set -a", "true")), 0, "")
		last := f.line("env | grep -c '^__berth_line'")
		f.expect(last, 1, "0\n")
		assert.EqualValues(t, 1, last.Terminal)
	})
}

func TestBashrcCanBeReadAgain(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup("PROMPT_COMMAND='history -a'")
		terminal := f.open()
		if f.line("((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 501))").code != 0 {
			t.Skip("needs bash 5.1")
		}
		f.endsWith(terminal, "ready>")
		f.typeLine(terminal, ". ~/.bashrc")
		assert.EqualValues(t, 1, f.run("true").Terminal)
	}, "bash")
}

func TestAPausedTerminalIsHandedOver(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells that a tty is paused")
	}
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte("touch half"))
		f.endsWith(terminal, "touch half")
		terminal.Input([]byte("\x13"))
		f.expectHandOver(terminal)
	}, "bash", "zsh", "dash")
}

func TestAHalfTypedLineOutlastsARepeatCount(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte("touch half\x1b5"))
		f.expect(f.run("true"), 0, "")
		f.endsWith(terminal, "ready> touch half")
	}, "zsh")
}

func TestRunsThatAskForEachOthersTerminalDoNotDeadlock(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	other := f.spec
	other.Name = "other"
	a, _ := f.hanging(Request{})
	b, _ := f.hanging(Request{Spec: other})
	fromA := f.submit(Request{Spec: other, Argv: []string{"echo", "a"}, Parent: a.Run.id})
	fromB := f.submit(Request{Argv: []string{"echo", "b"}, Parent: b.Run.id})
	f.expect(f.await(fromB), 0, "b\n")
	assert.Equal(t, record.Queued, fromA.Run.Record().State, "only the request that closes the circle moves")
	b.Run.Cancel()
	f.expect(f.await(fromA), 0, "a\n")
}

func TestUnusualShellSettings(t *testing.T) {
	for name, tc := range map[string]struct{ shell, startup string }{
		"no line editor":     {"bash", "set +o emacs"},
		"audited hooks":      {"bash", "readonly PROMPT_COMMAND='history -a' HISTIGNORE=ls"},
		"audited history":    {"bash", "readonly HISTIGNORE=ls"},
		"an ERR trap":        {"bash", "trap 'echo failed' ERR"},
		"sh emulation":       {"zsh", "emulate sh"},
		"a source of theirs": {"fish", "function source; echo theirs; builtin source $argv; end"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachShell(t, func(t *testing.T, f *fixture) {
				f.startup(tc.startup)
				f.expect(f.run("false"), 1, "")
				f.expect(f.line("exit 3"), 3, "")
				assert.EqualValues(t, 1, f.run("true").Terminal)
			}, tc.shell)
		})
	}
}

func TestAShellThatNeverAnswersFailsItsRuns(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	f.startup("enable -n bind")
	got := f.run("true")
	assert.Equal(t, record.Failed, got.State)
	assert.True(t, fault.Is(got.Error, fault.BadShell), "%v", got.Error)
	assert.EqualValues(t, 1, got.Terminal, "another terminal would fare no better")
}

func TestARunThatIsInterruptedWhileItIsPreparedNeverStarts(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup(f.say("_direnv_hook() { [ ! -e slow ] || sleep 600; }", "function __direnv_export_eval; test -e slow; and sleep 600; end"))
		terminal := f.open()
		f.write(filepath.Join(f.spec.Dir, "slow"), "")
		for _, interrupt := range []func(*Run){(*Run).Cancel, func(*Run) { terminal.Input([]byte{3}) }} {
			for _, request := range []Request{{Line: "touch ran"}, {Argv: []string{"touch", "ran"}}} {
				ticket := f.submit(request)
				f.inForeground(terminal, "sleep")
				interrupt(ticket.Run)
				got := f.await(ticket)
				assert.Equal(t, record.Cancelled, got.State, "%v", got.Error)
			}
		}
		assert.NoFileExists(t, filepath.Join(f.spec.Dir, "ran"))
	})
}
