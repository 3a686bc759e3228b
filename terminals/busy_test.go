package terminals

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/record"
	"berth/internal/testenv"
)

// typeLine types a command and waits for the prompt after it.
func (f *fixture) typeLine(t *Terminal, line string) {
	f.t.Helper()
	prompts := strings.Count(screenOf(t), "ready>")
	t.Input([]byte(line + "\r"))
	f.eventually("the next prompt shows", func() bool { return strings.Count(screenOf(t), "ready>") > prompts })
}

func TestAHalfTypedLineComesBack(t *testing.T) {
	viMode := map[string]string{"bash": "set -o vi", "zsh": "bindkey -v", "fish": "fish_vi_key_bindings; function fish_mode_prompt; end"}
	for name, tc := range map[string]struct {
		vi          bool
		keys, wants string
	}{
		"emacs":           {keys: "\x1b[D", wants: "halXf"},
		"half of a key":   {keys: "\x1b[D\x18", wants: "halXf"},
		"vi insert mode":  {vi: true, wants: "halfX"},
		"vi command mode": {vi: true, keys: "\x1b"},
	} {
		t.Run(name, func(t *testing.T) {
			inEachShell(t, func(t *testing.T, f *fixture) {
				if tc.vi {
					f.startup(viMode[f.shell])
				}
				terminal := f.open()
				f.typeLine(terminal, "cd sub")
				terminal.Input([]byte("touch half" + tc.keys))
				f.shows(terminal, "touch half")
				first, second := f.submit(Request{Argv: []string{"pwd"}}), f.submit(Request{Line: "echo two"})
				f.expect(f.await(first), 0, f.spec.Dir+"\n")
				f.expect(f.await(second), 0, "two\n")
				f.endsWith(terminal, "two\nready> touch half")
				assert.Len(t, f.List(), 1)
				assert.NoFileExists(t, filepath.Join(f.spec.Dir, "sub", "half"))
				if tc.wants == "" {
					return // shells differ in the mode of a new prompt
				}
				f.typeLine(terminal, "X")
				assert.FileExists(t, filepath.Join(f.spec.Dir, "sub", tc.wants), screenOf(terminal))
			}, "bash", "zsh", "fish")
		})
	}
}

func TestAHalfTypedLineComesBackWithoutKeyBindings(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		if f.shell == "bash" {
			f.startup("set -o posix")
		}
		terminal := f.open()
		f.typeLine(terminal, "cd sub")
		terminal.Input([]byte("touch half"))
		f.expect(f.run("pwd"), 0, f.spec.Dir+"\n")
		f.expect(f.line("echo two; exit 3"), 3, "two\n")
		f.endsWith(terminal, "\nready> touch half")
		assert.Contains(t, screenOf(terminal), "ready> cd sub\nready> pwd\n"+f.spec.Dir+"\nready> echo two; exit 3\ntwo\n")
		f.typeLine(terminal, "X")
		assert.FileExists(t, filepath.Join(f.spec.Dir, "sub", "halfX"))
		f.expect(f.run("true"), 0, "")
		f.endsWith(terminal, "true\nready>")
	}, "dash", "bash")
}

// expectHandOver sends ten runs to a terminal that a person holds.
func (f *fixture) expectHandOver(held *Terminal) {
	f.t.Helper()
	before := screenOf(held)
	var tickets []Ticket
	for i := range 10 {
		tickets = append(tickets, f.submit(Request{Argv: []string{"echo", fmt.Sprint(i)}}))
	}
	created := 0
	for i, ticket := range tickets {
		got := f.await(ticket)
		f.expect(got, 0, fmt.Sprintln(i))
		assert.EqualValues(f.t, 2, got.Terminal)
		if got.Created {
			created++
		}
	}
	assert.Equal(f.t, 1, created)
	assert.Equal(f.t, before, screenOf(held))
	assert.False(f.t, held.Info().Owner)
	held.Close()
	assert.EqualValues(f.t, 2, f.run("true").Terminal)
}

func TestAPersonsProgramIsNeverTypedInto(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte("sh -c 'stty raw -echo; echo list\"\"ening; exec cat >received'\r"))
		f.shows(terminal, "listening")
		f.inForeground(terminal, "cat")
		f.expectHandOver(terminal)
		received, err := os.ReadFile(filepath.Join(f.spec.Dir, "received"))
		require.NoError(t, err)
		assert.Empty(t, received)
	})
}

func TestAPythonPromptIsNotAShellPrompt(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte(testenv.Need(t, "/usr/bin/python3") + " -q\r"))
		f.endsWith(terminal, ">>>")
		f.expectHandOver(terminal)
	})
}

func TestAKeyBindingsProgramHoldsTheShell(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		pick := "echo only | " + testenv.Need(t, "fzf") + " --no-info --no-separator --pointer '>'"
		f.startup(map[string]string{
			"bash": `pick() { READLINE_LINE=$(` + pick + `); }; bind -x '"\C-t": pick'`,
			"zsh":  `pick() { LBUFFER=$(` + pick + `) }; zle -N pick; bindkey '^T' pick`,
			"fish": `function pick; commandline -r (` + pick + `); end; bind \ct pick`,
		}[f.shell])
		terminal := f.open()
		terminal.Input([]byte("\x14"))
		f.shows(terminal, "> only")
		f.endsWith(terminal, ">") // its prompt
		f.expectHandOver(terminal)
	}, "bash", "zsh", "fish")
}

func TestALineTypedAheadOfARunsEndHoldsTheShell(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		first, terminal := f.hanging(Request{Argv: []string{"sh", "-c", "echo going; until [ -e go ]; do sleep 0.01; done"}})
		second := f.submit(Request{Argv: []string{"true"}})
		terminal.Input([]byte("cat >received\r"))
		f.write(filepath.Join(f.spec.Dir, "go"), "")
		f.await(first)
		assert.EqualValues(t, 2, f.await(second).Terminal)
		f.inForeground(terminal, "cat")
		f.typeLine(terminal, "typed\r\x04")
		received, err := os.ReadFile(filepath.Join(f.spec.Dir, "received"))
		require.NoError(t, err)
		assert.Equal(t, "typed\n", string(received))
	})
}

func TestAnUnfinishedCommandHoldsTheShell(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		terminal.Input([]byte("echo 'first\rsecond"))
		f.shows(terminal, "second")
		got := f.run("true")
		assert.EqualValues(t, 2, got.Terminal)
	})
}

func TestAShellWithoutItsHooksIsHandedOver(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		f.typeLine(terminal, "exec "+f.shell)
		f.expectHandOver(terminal)
	})
}

func TestAStartUpFileThatAsksAQuestion(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup("printf 'Update? '; head -n 1 >answer")
		f.configure(func(s *Settings) { s.StartTimeout = 200 * time.Millisecond })
		late := f.run("true")
		assert.Equal(t, 125, late.code)
		assert.Equal(t, fault.NotReady, late.Error.Code)

		f.configure(func(s *Settings) { s.StartTimeout = 0 })
		ticket := f.submit(Request{Argv: []string{"cat", "answer"}})
		assert.Contains(t, ticket.Run.Status().WaitsFor, "t1")
		terminal := f.List()[0]
		f.shows(terminal, "Update?")
		require.NoError(t, terminal.Send([]byte("no\r")))
		f.expect(f.await(ticket), 0, "no\n")
		assert.Len(t, f.List(), 1)
	})
}

func TestIfBusy(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		request := func(ifBusy IfBusy) Request { return Request{Spec: f.spec, Argv: []string{"true"}, IfBusy: ifBusy} }
		for _, ifBusy := range []IfBusy{BusyFail, BusyFail, BusyNew, BusyInterrupt} {
			assert.EqualValues(t, 1, f.await(f.submit(request(ifBusy))).Terminal, "%s in a free terminal", ifBusy)
		}

		long, _ := f.hanging(Request{})
		_, err := f.Submit(request(BusyFail))
		assert.True(t, fault.Is(err, fault.Busy), "%v", err)
		f.expect(f.await(f.submit(request(BusyInterrupt))), 0, "")
		assert.Equal(t, record.Cancelled, f.await(long).State)

		long, _ = f.hanging(Request{})
		assert.EqualValues(t, 2, f.await(f.submit(request(BusyNew))).Terminal)
		assert.Equal(t, record.Running, long.Run.Record().State)

		held := f.open()
		f.leftAlone(held)
		held.Input([]byte("cat\r"))
		_, err = f.Submit(request(BusyFail))
		assert.True(t, fault.Is(err, fault.Busy), "%v", err)
		patient := f.submit(request(BusyQueue))
		assert.EqualValues(t, 3, f.await(f.submit(request(BusyInterrupt))).Terminal)
		assert.Equal(t, record.Queued, patient.Run.Record().State)
		f.inForeground(held, "cat")
		held.Input([]byte("\x04"))
		assert.EqualValues(t, 2, f.await(patient).Terminal)
	})
}

func TestBackgroundRunsBlockNobody(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		server := Request{Argv: []string{"/bin/sleep", "600"}, Background: true}
		first, again := f.submit(server), f.submit(server)
		assert.Same(t, first.Run, again.Run)
		assert.False(t, again.Created)
		assert.Equal(t, "sleep 600", f.List()[0].Info().Title)
		f.expect(f.run("echo", "hi"), 0, "hi\n")
		first.Run.Cancel()
		f.await(first)
		assert.NotSame(t, first.Run, f.submit(server).Run)
		assert.Len(t, f.List(), 2)
	})
}

func TestARequestFromInsideARunIsNotQueuedBehindIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	outer, _ := f.hanging(Request{})
	other := f.spec
	other.Name = "other"
	middle, _ := f.hanging(Request{Spec: other, Parent: outer.Run.id})
	for _, parent := range []Ticket{outer, middle} {
		ticket := f.submit(Request{Argv: []string{"true"}, Parent: parent.Run.id, SetVars: []string{"A=b"}})
		require.NotNil(t, ticket.Inline)
		assert.Equal(t, f.spec.Dir, ticket.Inline.Dir)
		assert.Contains(t, ticket.Inline.Vars, "A=b")
	}
	assert.Nil(t, f.submit(Request{Spec: other, Argv: []string{"true"}, Parent: outer.Run.id}).Inline)
}

func TestAShellWithoutIntegrationMakesATabAndPassesRunsOn(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		opening, err := f.Open(f.spec, false)
		require.NoError(t, err)
		require.NoError(t, opening.Wait(f.context()))
		opening.Release()
		tab := opening.Terminal
		tab.Input([]byte("echo $BERTH_TERMINAL''x\r"))
		f.shows(tab, "t1x")
		got := f.line("echo ${BASH_VERSION:+bash}")
		f.expect(got, 0, "bash\n")
		assert.EqualValues(t, 2, got.Terminal)
		assert.Len(t, f.List(), 2)
	}, "tcsh", "ksh")
}

func TestARunThatNeverStartsHidesNoOutputFromAWait(t *testing.T) {
	t.Parallel()
	for name, request := range map[string]Request{
		"moved":     {Line: "true"},
		"timed out": {Line: "true", IfBusy: BusyQueue, Timeout: time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "dash")
			terminal := f.open()
			terminal.Input([]byte("sed s/in/out/\r"))
			f.inForeground(terminal, "sed")
			f.await(f.submit(request))
			terminal.Input([]byte("input\r"))
			match, err := terminal.WaitText(f.context(), regexp.MustCompile("output"))
			require.NoError(t, err)
			assert.Equal(t, "output", match)
		})
	}
}

func TestAWaitSeesWhatAProgramPrintsWhileARunIsBehindIt(t *testing.T) {
	t.Parallel()
	for _, shell := range []string{"dash", "bash"} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, shell)
			terminal := f.open()
			shows := func(text string) {
				match, err := terminal.WaitText(f.context(), regexp.MustCompile(text))
				require.NoError(t, err)
				assert.Equal(t, text, match)
			}
			terminal.Input([]byte("sed s/in/out/\r"))
			f.inForeground(terminal, "sed")
			terminal.Input([]byte("in before\r"))
			shows("out before")

			queued := f.submit(Request{Line: "true", IfBusy: BusyQueue})
			terminal.Input([]byte("in meanwhile\r"))
			shows("out meanwhile")
			match, err := terminal.WaitText(f.context(), regexp.MustCompile(`out \w+`))
			require.NoError(t, err)
			assert.Equal(t, "out meanwhile", match, "what came before the run was asked for is no match")
			terminal.Input([]byte("\x04"))
			f.await(queued)
		})
	}
}
