package e2e

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startPiped starts berth with its stdout in a pipe that the test reads, or does not.
func startPiped(sb *sandbox, args ...string) (*process, *os.File) {
	reader, writer, err := os.Pipe()
	require.NoError(sb.t, err)
	defer writer.Close()
	sb.t.Cleanup(func() { reader.Close() })
	cmd := sb.command(args...)
	cmd.Stdout = writer
	return sb.launch(cmd), reader
}

func TestCallerSignalCancelsItsRun(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			sb := newSandbox(t)
			running := sb.start("run", "--", "sh", "-c", "echo started; exec sleep 600")
			running.waitStdout("started")
			queued := sb.start("run", "--json", "--", "touch", "ran")
			sb.waitState("r2", "queued")

			queued.signal(signal)
			assert.Equal(t, 130, queued.wait().code)
			assert.Equal(t, "cancelled", decode[runJSON](t, queued.wait().stdout).State)
			running.signal(signal)
			assert.Equal(t, 130, running.wait().code)
			assert.Equal(t, "cancelled", sb.runs()[0].State)
			assert.Equal(t, "t1", sb.run("--", "true").Terminal)
			assert.NoFileExists(t, sb.path("ran"))
		})
	}
}

func TestCallerWhoseOutputIsNotReadCanCancel(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	caller, pipe := startPiped(sb, "run", "--", "yes")
	_, err := pipe.Read(make([]byte, 1))
	require.NoError(t, err)
	var offset int64
	sb.eventually("the command is held up", func() bool {
		before := offset
		offset = decode[runJSON](t, sb.berth("wait", "r1", "--timeout", "0.1", "--json", "--max-output", "1").stdout).Offset
		return offset == before && offset > 128<<10 // more than the pipe holds
	})
	caller.signal(syscall.SIGTERM)
	sb.waitState("r1", "cancelled")
	_ = caller.cmd.Process.Signal(syscall.SIGTERM) // after some seconds it stops waiting by itself
	assert.Equal(t, 130, caller.wait().code)
	assert.Equal(t, "next\n", sb.ok("run", "--", "echo", "next"))
}

func TestCallerWhoseOutputFails(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	caller, pipe := startPiped(sb, "run", "--", "yes")
	_, err := pipe.Read(make([]byte, 1))
	require.NoError(t, err)
	require.NoError(t, pipe.Close())
	assert.Equal(t, result{code: 141}, caller.wait().unhurried())
	assert.Equal(t, 141, sb.runs()[0].code())

	readOnly, err := os.Open(os.DevNull)
	require.NoError(t, err)
	defer readOnly.Close()
	cmd := sb.command("run", "--", "echo", "unwritable")
	cmd.Stdout = readOnly
	failed := sb.launch(cmd).wait()
	assert.Equal(t, 125, failed.code)
	assert.Contains(t, failed.stderr, "stdout")
}

func TestCallerIsToldWhatItWaitsFor(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	asking := sb.start("run", "--", "sh", "-c", "printf 'name? '; read name")
	asking.waitStderr("r1 is waiting for input in t1")
	silent := sb.start("run", "--quiet", "--", "true")
	sb.waitState("r2", "queued")
	queued := sb.start("run", "--", "echo", "mine")
	queued.waitStderr("r3 is queued")
	assert.Contains(t, queued.stderr.String(), "r1")

	sb.ok("send", "t1", "--enter", "me")
	assert.Equal(t, "mine\n", queued.wait().stdout)
	assert.Equal(t, result{}, silent.wait())
	assert.Equal(t, 1, strings.Count(asking.wait().stderr, "waiting for input"))
}

func TestCallerFeedsAnyBytes(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	data := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data)
	cmd := sb.command("run", "--stdin", "--raw", "--", "cat")
	cmd.Stdin = bytes.NewReader(data)
	echoed := sb.launch(cmd).wait()
	assert.Zero(t, echoed.code)
	assert.Equal(t, sha256.Sum256(data), sha256.Sum256([]byte(echoed.stdout)), "%d bytes came back", len(echoed.stdout))

	endless := sb.launch(sb.program("sh", "-c", "yes | berth run --stdin -- head -1")).wait()
	assert.Equal(t, "y\n", endless.stdout)
	assert.Zero(t, endless.code)
	unreadable := sb.launch(sb.program("sh", "-c", "berth run --stdin -- cat <.")).wait()
	assert.Equal(t, 125, unreadable.code)
}

func TestCallerOnATerminalKeepsColour(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	s := sb.attach("run", "--", "printf", `\033[31mred\033[m\nplain\n`)
	above, _, _ := strings.Cut(s.shows("red\nplain"), "red\nplain")
	assert.Zero(t, s.wait().code)
	assert.EqualValues(t, 1, s.cell(0, strings.Count(above, "\n")).FG)
}

func TestCallerInADeletedDirectory(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	gone := sb.launch(sb.program("sh", "-c", `mkdir gone; cd gone; rmdir ../gone
		berth run -- echo ran; echo $?; berth run --cwd "$HOME" -- pwd`)).wait()
	assert.Equal(t, "125\n"+sb.home+"\n", gone.stdout)
	assert.Contains(t, gone.stderr, "the current directory is gone")
}

func TestNestedRunIsExecutedByItsCaller(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.mkdir("sub")
	for script, want := range map[string]string{
		`berth run -c 'printf "\033[1mout\n"; echo err >&2; exit 3' | cat`:     "out\nerr\n",
		`berth run -- sh -c 'exit 3'; echo $?`:                                 "3\n",
		`berth run -q -- no-such-program; echo $?`:                             "127\n",
		`cd sub; berth run --cwd .. -e A=b -c 'echo $A $PWD'`:                  "b " + sb.dir + "\n",
		`echo fed | berth run --stdin -- cat`:                                  "fed\n",
		`berth run -- yes | head -1`:                                           "y\n",
		`berth run -c 'sleep 600 & echo left' | cat`:                           "left\n",
		`berth run -q --timeout 0.1 -c 'sleep 600; echo no'; echo $?`:          "124\n",
		`berth run --json -- echo hi | grep -o '"state":.*"truncated":[a-z]*'`: `"state":"done","exit_code":0,"output":"hi\n","truncated":false` + "\n",
	} {
		assert.Equal(t, want, sb.ok("run", "--", "sh", "-c", script), script)
	}
	assert.Equal(t, "stripped\n", sb.ok("run", "--", "env", "-u", "BERTH_RUN", "berth", "run", "--", "echo", "stripped"))
	assert.Len(t, sb.ls(), 1)
}

func TestWaitFromInsideARunDoesNotDeadlock(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	assert.Equal(t, "125\n", sb.ok("run", "-c", `berth wait $BERTH_RUN 2>/dev/null; echo $?`))
	script := `a=$(berth run --no-wait -c 'echo a >>order'); b=$(berth run --no-wait -c 'echo b >>order; cat order'); berth wait $b 2>/dev/null`
	assert.Equal(t, "a\nb\n", sb.ok("run", "-c", script))
}

func TestCallersOutlastTheServer(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	running := sb.start("run", "-c", `gate() { until [ -e $1 ]; do sleep 0.05; done; }
		echo once >>ran; echo before; gate go; echo after; gate seen; exit 7`)
	running.waitStdout("before")
	waiting, watching, listening := sb.start("wait", "r1"), sb.start("wait", "t1", "--text", "^aft.*"), sb.start("events")
	waiting.waitStdout("before")
	listening.waitStdout(`"listening"`)
	queued := sb.start("run", "--", "echo", "queued")
	sb.waitState("r2", "queued")
	sb.ok("run", "--name", "other", "--", "true")

	require.NoError(t, syscall.Kill(sb.info().PID, syscall.SIGKILL))
	listening.waitStdout(`"missed"`)
	sb.write("go", "")
	// The watcher may come back late, and looks only at the latest run.
	assert.Equal(t, "after\n", watching.wait().stdout)
	sb.write("seen", "")
	for _, caller := range []*process{running, waiting} {
		assert.Equal(t, "before\nafter\n", caller.wait().stdout)
		assert.Equal(t, 7, caller.wait().code)
	}
	assert.Equal(t, "queued\n", queued.wait().stdout)
	assert.Equal(t, "once\n", sb.read("ran"))
}

func TestCallersOfAServerThatIsGoneForGood(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	running := sb.start("run", "--json", "-c", "echo started; sleep 600")
	sb.waitState("r1", "running")
	waiting := sb.start("wait", "r1")
	waiting.waitStdout("started")

	sb.cutPower(running, waiting)
	lost := decode[runJSON](t, running.wait().stdout)
	assert.Equal(t, "r1 lost lost 125", fmt.Sprint(lost.ID, " ", lost.State, " ", lost.ErrorCode, " ", lost.code()))
	assert.Equal(t, 125, running.wait().code)
	assert.Equal(t, 125, waiting.wait().code)
	assert.Contains(t, waiting.wait().stderr, "the server went away")
}

func TestWaitSaysWhatWasNotKept(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	line := strings.Repeat("x", 999)
	sb.ok("run", "--quiet", "-c", "echo first; yes "+line+" | head -9000; echo last")
	waited := sb.berth("wait", "r1")
	assert.True(t, strings.HasPrefix(waited.stdout, "first\n") && strings.HasSuffix(waited.stdout, "\nlast\n"))
	assert.Equal(t, fmt.Sprintf("berth: %d bytes of the output were not kept\n", 9_000_011-len(waited.stdout)), waited.stderr)
}

type eventJSON struct {
	Event, Terminal, Run, State string
	ExitCode                    *int `json:"exit_code"`
	Count                       int
}

func TestEvents(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open("--name", "first")
	listener := sb.start("events")
	listener.waitStdout(`"listening"`)
	asking := sb.start("run", "--", "sh", "-c", "read answer; exit 3")
	listener.waitStdout("run_waiting_for_input")
	sb.ok("send", "t2", "--enter")
	asking.wait()
	sb.open("--new")
	sb.ok("close", "t2")
	sb.ok("stop")

	require.Zero(t, listener.wait().code)
	var events []string
	for line := range strings.Lines(listener.wait().stdout) {
		event := decode[eventJSON](t, line)
		events = append(events, strings.TrimSpace(strings.Join([]string{event.Event, event.Terminal, event.Run, event.State}, " ")))
		if event.Event == "run_finished" {
			assert.Equal(t, new(3), event.ExitCode)
		}
	}
	for _, order := range [][]string{
		{"listening", "terminal_opened t2", "terminal_ready t2", "run_started t2 r1 running", "run_waiting_for_input t2 r1 running",
			"run_finished t2 r1 done", "terminal_opened t3", "terminal_ready t3", "terminal_closed t2", "terminal_closed t3"},
		{"terminal_opened t2", "run_queued t2 r1 queued", "run_started t2 r1 running", "owner_changed t3"},
	} {
		rest := order
		for _, event := range events {
			if len(rest) > 0 && event == rest[0] {
				rest = rest[1:]
			}
		}
		assert.Empty(t, rest, "these are missing or out of order in %q", events)
	}
}

func TestSlowListenerIsToldWhatItMissed(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	sb.open("--name", "first")
	quick := sb.start("events")
	quick.waitStdout(`"listening"`)
	_, pipe := startPiped(sb, "events")
	slow := bufio.NewReader(pipe)
	skipTo := func(event string) {
		for text := ""; !strings.Contains(text, event); {
			var err error
			text, err = slow.ReadString('\n')
			require.NoError(t, err)
		}
	}
	// Both count what comes after one terminal is ready, up to its end.
	const first = `"terminal_ready"`
	skipTo("listening")
	sb.open()
	skipTo(`"t2"`)
	skipTo(first)

	// Each event repeats the command, so a long one soon fills all that lies before the listener.
	const runs = 30
	line := ": " + strings.Repeat("x", 100_000)
	for range runs {
		sb.ok("run", "-c", line)
	}
	sb.ok("close", "t2")
	quick.waitStdout(`"terminal_closed"`)
	heard := quick.stdout.String()
	all := strings.Count(heard[strings.LastIndex(heard, first):strings.Index(heard, `"terminal_closed"`)], "\n")
	require.Greater(t, all, 3*runs)

	seen, missed := 0, 0
	for seen+missed < all {
		text, err := slow.ReadString('\n')
		require.NotErrorIs(t, err, io.EOF)
		if event := decode[eventJSON](t, text); event.Event == "missed" {
			missed += event.Count
		} else {
			seen++
		}
	}
	assert.Positive(t, missed)
	assert.Equal(t, all, seen+missed)
}

func TestUsersTextIsPrintedAsText(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	const odd = "a\x1b[2J\n\xffb"
	assert.Equal(t, "found\n", sb.in(sb.mkdir(odd)).ok("run", "--name", odd, "--", "sh", "-c", `test -d "../$0" && echo found`, odd))
	for _, args := range [][]string{{"ls"}, {"runs"}} {
		printed := sb.ok(args...)
		assert.Contains(t, printed, `a\x1b[2J\n\xffb`)
		assert.NotContains(t, printed, "\x1b")
		assert.Equal(t, 2, strings.Count(printed, "\n"))
	}
	assert.Equal(t, "a\x1b[2J\n\uFFFDb", sb.ls()[0].Name)
	assert.NotContains(t, sb.berth("open", "--cwd", odd+"missing").stderr, "\x1b")
}

func TestCompletionInFish(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "fish")
	sb.open("--name", "logs")
	offered := sb.launch(sb.program("fish", "-c", `berth completion fish | source; complete -C 'berth capture '; complete -C 'berth run --if-busy q'`)).wait()
	assert.Equal(t, "t1\tlogs\nqueue\n", offered.stdout, offered.stderr)
}
