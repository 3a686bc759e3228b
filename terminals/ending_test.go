package terminals

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/record"
)

const endlessLine = "echo going; sleep 600; touch after"

func TestEveryEndingReleasesTheQueue(t *testing.T) {
	for name, tc := range map[string]struct {
		end      func(Ticket, *Terminal)
		state    record.State
		code     int
		terminal int
	}{
		"ctrl+c":      {func(_ Ticket, t *Terminal) { t.Input([]byte{3}) }, record.Done, 130, 1},
		"ctrl+z":      {func(_ Ticket, t *Terminal) { t.Input([]byte{0x1a}) }, record.Done, 148, 1},
		"cancel":      {func(r Ticket, _ *Terminal) { r.Run.Cancel() }, record.Cancelled, 130, 1},
		"closed pipe": {func(r Ticket, _ *Terminal) { r.Run.BreakPipe() }, record.Done, 141, 1},
		"killed shell": {
			func(_ Ticket, t *Terminal) { _ = syscall.Kill(t.Info().PID, syscall.SIGKILL) }, record.Lost, 125, 2,
		},
		"hung-up shell": {
			func(_ Ticket, t *Terminal) { _ = syscall.Kill(t.Info().PID, syscall.SIGHUP) }, record.Lost, 125, 2,
		},
	} {
		for form, request := range map[string]Request{"program": {}, "line": {Line: endlessLine}} {
			t.Run(name+"/"+form, func(t *testing.T) {
				inEachShell(t, func(t *testing.T, f *fixture) {
					long, terminal := f.hanging(request)
					next := f.submit(Request{Argv: []string{"pwd"}})
					f.inForeground(terminal, "sleep")
					tc.end(long, terminal)
					got := f.await(long)
					assert.Equal(t, tc.state, got.State)
					assert.Equal(t, tc.code, got.code)
					if name == "cancel" && form == "program" {
						assert.Equal(t, "going\n", got.output)
					}
					after := f.await(next)
					f.expect(after, 0, f.spec.Dir+"\n")
					assert.EqualValues(t, tc.terminal, after.Terminal, f.screens())
					if name != "ctrl+z" {
						assert.NoFileExists(t, filepath.Join(f.spec.Dir, "after"))
					}
				})
			})
		}
	}
}

func TestALoopOfBuiltinsCanBeInterrupted(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		loop := Request{Line: f.say("echo going; while :; do :; done", "echo going; while true; end")}
		long, terminal := f.hanging(loop)
		terminal.Input([]byte{3})
		assert.Equal(t, 130, f.await(long).code)
		long, _ = f.hanging(loop)
		long.Run.Cancel()
		assert.Equal(t, record.Cancelled, f.await(long).State)
		assert.EqualValues(t, 1, f.run("true").Terminal)
	})
}

func TestATimeoutKillsWhatIgnoresTheInterrupt(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.graces.interrupt, f.graces.kill = shortGrace, patience
		f.open()
		got := f.await(f.submit(Request{Line: `sh -c 'trap "" INT; exec sleep 600'; touch after`, Timeout: time.Second}))
		assert.Equal(t, record.Timeout, got.State)
		assert.Equal(t, 124, got.code)
		assert.EqualValues(t, 1, f.run("true").Terminal)
		assert.NoFileExists(t, filepath.Join(f.spec.Dir, "after"))
	})
}

func TestATimeoutMayCostTheShell(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	f.graces.interrupt, f.graces.kill = shortGrace, shortGrace
	long, _ := f.hanging(Request{Line: `trap '' INT URG; echo going; while :; do read -t 1; done`})
	next := f.submit(Request{Argv: []string{"true"}})
	long.Run.Cancel()
	assert.Equal(t, record.Cancelled, f.await(long).State)
	f.expect(f.await(next), 0, "")
}

func TestChildrenThatIgnoreTheInterruptAreKilled(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	f.graces.interrupt, f.graces.kill = shortGrace, patience
	long, _ := f.hanging(Request{Argv: []string{"sh", "-c", "sleep 600 & echo $! going; wait"}})
	long.Run.Cancel()
	child, err := strconv.Atoi(strings.Fields(f.await(long).output)[0])
	require.NoError(t, err)
	f.eventually("the child is gone", func() bool { return !proc.Alive(child) })
}

func TestQueuedRunsThatEndNeverStart(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	long, _ := f.hanging(Request{Format: PlainText})
	touch := Request{Argv: []string{"touch", "ran"}}
	cancelled, abandoned := f.submit(touch), f.submit(touch)
	touch.Timeout = time.Millisecond
	assert.Equal(t, 124, f.await(f.submit(touch)).code)
	cancelled.Run.Cancel()
	abandoned.Run.Abandon()
	assert.Equal(t, record.Cancelled, f.await(cancelled).State)
	assert.Equal(t, record.Cancelled, f.await(abandoned).State)

	long.Run.Abandon()
	assert.Equal(t, record.Running, long.Run.Record().State, "a started run outlives its caller")
	long.Run.Cancel()
	f.run("true")
	assert.NoFileExists(t, filepath.Join(f.spec.Dir, "ran"))
}

func TestClosingCancelsRunsAndEndsEveryProcess(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.graces.hangUp = shortGrace
		f.line(`sh -c 'trap "" HUP; (sleep 600 & echo $! >orphan)'`)
		long, terminal := f.hanging(Request{})
		queued := f.submit(Request{Argv: []string{"touch", "ran"}})
		terminal.Close()
		for _, ticket := range []Ticket{long, queued} {
			got := f.await(ticket)
			assert.Equal(t, record.Cancelled, got.State)
			assert.Equal(t, fault.Closed, got.Error.Code)
		}
		text, err := os.ReadFile(filepath.Join(f.spec.Dir, "orphan"))
		require.NoError(t, err)
		orphan, _ := strconv.Atoi(strings.TrimSpace(string(text)))
		assert.False(t, proc.Alive(orphan))
		assert.Empty(t, f.List())
		assert.NoDirExists(t, terminal.privateDir())
		assert.NoFileExists(t, filepath.Join(f.spec.Dir, "ran"))
	})
}

func TestASlowCallerSlowsOnlyItsOwnCommand(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	slow := f.submit(Request{Argv: []string{"seq", "200000"}, Format: PlainText})
	f.eventually("the command is held back", slow.Run.backedUp)
	assert.Equal(t, record.Running, slow.Run.Record().State)
	f.spec.Name = "other"
	f.expect(f.run("echo", "hi"), 0, "hi\n")
	assert.Equal(t, 200000, strings.Count(f.await(slow).output, "\n"))

	stuck := f.submit(Request{Argv: []string{"yes"}, Format: PlainText})
	f.eventually("the command is held back", stuck.Run.backedUp)
	stuck.Run.Cancel()
	f.expect(f.run("echo", "released"), 0, "released\n")
}

func TestACommandThatEndedBehindASlowCallerWaitsForNothing(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells who reads a terminal")
	}
	f := newFixture(t, "dash")
	terminal := f.open()
	fill := fmt.Sprintf("yes | head -c %d; until [ -e go ]; do sleep 0.01; done", streamRoom)
	slow := f.submit(Request{Argv: []string{"sh", "-c", fill}, Format: RawBytes}) // plain text would hold some back
	f.eventually("the reader is held back", slow.Run.backedUp)
	f.write(filepath.Join(f.spec.Dir, "go"), "")
	f.eventually("the shell is at its prompt", func() bool {
		look, err := terminal.process.Shell().Inspect()
		asks, _ := asksQuestion(look, cursorPlace{})
		return err == nil && asks
	})
	asks, _ := terminal.commandAsks(terminal.queue.Get().attempt)
	assert.False(t, asks)
	assert.Len(t, f.await(slow).output, streamRoom)
}

func TestStdinTakesAnyBytesAndEnds(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		for _, request := range []Request{{Argv: []string{"od", "-An", "-tx1"}}, {Line: "true; od -An -tx1"}} {
			request.Stdin = true
			ticket := f.submit(request)
			f.eventually("the run has started", func() bool { return ticket.Run.Status().StdinPath != "" })
			go func() {
				assert.NoError(t, os.WriteFile(ticket.Run.Status().StdinPath, []byte("\x00\x03\x04\r\xff"), 0))
			}()
			assert.Equal(t, []string{"00", "03", "04", "0d", "ff"}, strings.Fields(f.await(ticket).output))
		}
		left := f.submit(Request{Argv: []string{"cat"}, Stdin: true})
		f.eventually("the run has started", func() bool { return left.Run.Status().StdinPath != "" })
		left.Run.Abandon()
		f.expect(f.await(left), 0, "")

		unfed := f.submit(Request{Argv: []string{"cat"}, Stdin: true})
		f.eventually("the run has started", func() bool { return unfed.Run.Status().StdinPath != "" })
		unfed.Run.Cancel()
		f.await(unfed)
		assert.EqualValues(t, 1, f.run("true").Terminal)
	})
}

func TestACommandThatWaitsForInputSaysSo(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		ticket := f.submit(Request{Argv: []string{"sh", "-c", `stty -echo; printf 'Password: '; read p; stty echo; echo "${#p} going"; exec sleep 600`}})
		// The echo goes off before the question is printed, and may have been noticed first.
		f.eventually("it waits after its question", func() bool { return ticket.Run.Output().Size() > 0 && ticket.Run.Record().WaitingForInput })
		terminal := f.List()[0]
		assert.True(t, terminal.Info().Waiting)
		question, _, _ := ticket.Run.Output().Excerpt(0, 0)
		assert.Equal(t, "Password: ", string(question))
		require.NoError(t, terminal.Send([]byte("hunter2\r")))
		f.shows(terminal, "7 going")
		f.eventually("it no longer waits", func() bool { return !ticket.Run.Record().WaitingForInput })
	})
}

func TestWaitTextIgnoresTheEcho(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		terminal := f.open()
		require.NoError(t, terminal.Send([]byte("echo ok7 | tr 7 8\r")))
		match, err := terminal.WaitText(f.context(), regexp.MustCompile(`ok\d`))
		require.NoError(t, err)
		assert.Equal(t, "ok8", match)

		f.submit(Request{Line: "echo ok9 | tr 9 1; seq 100000", NoWait: true})
		match, err = terminal.WaitText(f.context(), regexp.MustCompile(`ok\d`))
		require.NoError(t, err)
		assert.Equal(t, "ok1", match)
		f.endsWith(terminal, "100000\nready>")
		match, err = terminal.WaitText(f.context(), regexp.MustCompile(`ok\d`))
		require.NoError(t, err)
		assert.Equal(t, "ok1", match, "the start of long output is found in the run's record")
	})
}
