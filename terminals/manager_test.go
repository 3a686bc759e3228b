package terminals

import (
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/fault"
)

func TestOnlyTheOwnerEvicts(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	old := f.open()
	byHand, err := f.Spawn(f.spec)
	require.NoError(t, err)
	assert.False(t, byHand.Info().Owner)
	byHand.Close()
	assert.Same(t, old, f.open())

	fresh, err := f.Open(f.spec, true)
	require.NoError(t, err)
	defer fresh.Release()
	old.Close()
	assert.Same(t, fresh.Terminal, f.open())
	fresh.Terminal.Close()
	assert.True(t, f.run("true").Created)
}

func TestAShellThatEndsWhileStartingFailsItsWaiters(t *testing.T) {
	inEachShell(t, func(t *testing.T, f *fixture) {
		f.startup("echo no licence; exec false")
		got := f.run("true")
		assert.Equal(t, 125, got.code)
		assert.Equal(t, fault.BadShell, got.Error.Code)
		assert.Contains(t, got.Error.Message, "exited with code 1 before its first prompt: no licence")
		assert.Empty(t, f.owners.Snapshot())
		f.startup("")
		f.expect(f.run("true"), 0, "")
	})
}

func TestAMissingShellStartsNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	f.configure(func(s *Settings) { s.Shell = "/no/such/shell" })
	_, err := f.Submit(Request{Spec: f.spec, Line: "true"})
	assert.True(t, fault.Is(err, fault.BadShell), "%v", err)
	assert.Empty(t, f.List())
	assert.Empty(t, f.Runs())
}

// The sweep has looked at an idle terminal and is about to claim it when something else happens.
func TestTheSweepRaces(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		meanwhile func(*fixture, *Terminal)
		reaped    bool
	}{
		"get": {func(f *fixture, t *Terminal) { assert.Same(f.t, t, f.open()) }, false},
		"a held get": {func(f *fixture, _ *Terminal) {
			opening, err := f.Open(f.spec, false)
			require.NoError(f.t, err)
			f.t.Cleanup(opening.Release)
		}, false},
		"a run":          {func(f *fixture, _ *Terminal) { f.hanging(Request{}) }, false},
		"a finished run": {func(f *fixture, _ *Terminal) { f.run("true") }, false},
		"typing":         {func(_ *fixture, t *Terminal) { t.Input([]byte("x")) }, false},
		"looking":        {func(f *fixture, t *Terminal) { f.t.Cleanup(t.Watch(func() {})) }, false},
		"list":           {func(f *fixture, _ *Terminal) { assert.True(f.t, f.List()[0].Info().Owner) }, true},
		"info":           {func(f *fixture, _ *Terminal) { assert.Positive(f.t, f.DiskUsage()) }, true},
		"shutdown":       {func(f *fixture, _ *Terminal) { f.Shutdown(false) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "dash")
			terminal := f.open()
			looked := false
			reaped := terminal.reap(time.Now(), func() { looked = true; tc.meanwhile(f, terminal) })
			require.True(t, looked)
			assert.Equal(t, tc.reaped, reaped)
			if name != "shutdown" {
				assert.Equal(t, tc.reaped, f.open() != terminal)
			}
		})
	}
}

// A program that outlasts the timeout must not take its last output away with it. The terminal may
// close late on a slow machine, but never early.
func TestIdleTimeCountsFromAProgramsEnd(t *testing.T) {
	t.Parallel()
	const limit = 300 * time.Millisecond
	for name, line := range map[string]string{"foreground": "cat gate\r", "background": "cat gate &\r"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "dash")
			path := filepath.Join(f.spec.Dir, "gate")
			require.NoError(t, syscall.Mkfifo(path, 0o600))
			terminal := f.open()
			require.NoError(t, terminal.Send([]byte(line)))
			gate, err := os.OpenFile(path, os.O_WRONLY, 0) // it returns once cat reads
			require.NoError(t, err)
			began := time.Now()
			f.configure(func(s *Settings) { s.IdleTimeout = limit })
			f.Reconfigure()
			f.eventually("the program has outlasted the timeout", func() bool {
				looked := terminal.usage.Get().last // only a look finds a program in the background
				return time.Since(began) > limit*3/2 && (name == "foreground" || looked.After(began))
			})

			ended := time.Now()
			require.NoError(t, gate.Close())
			f.eventually("the sweep has closed it", func() bool { return terminal.ctx.Err() != nil })
			assert.GreaterOrEqual(t, time.Since(ended), limit)
		})
	}
}

// A request that comes between the sweep's claim and the end of the terminal gets another.
func TestNoRequestGetsAReapedTerminal(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	terminal := f.open()
	claimed, served := make(chan struct{}), make(chan struct{})
	defer f.Observe(func(e Event) {
		if e.Kind == Closing && e.Terminal == terminal {
			close(claimed)
			<-served
		}
	})()
	var sweep sync.WaitGroup
	sweep.Go(func() { assert.Equal(t, []*Terminal{terminal}, f.CloseIdle(0)) })
	<-claimed
	assert.EqualValues(t, 2, f.run("true").Terminal)
	close(served)
	sweep.Wait()
}

type heldFS struct {
	fs.FS
	entered, release chan struct{}
}

func (h heldFS) Open(name string) (fs.File, error) {
	if !isClosed(h.entered) {
		close(h.entered)
		<-h.release
	}
	return h.FS.Open(name)
}

func TestADiskWalkBlocksNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	f.run("echo", "something to count")
	entered, release, total := make(chan struct{}), make(chan struct{}), make(chan int64)
	go func() {
		total <- f.diskUsage(func(dir string) fs.FS { return heldFS{os.DirFS(dir), entered, release} })
	}()
	<-entered
	f.expect(f.run("echo", "hi"), 0, "hi\n")
	f.eventually("the sweep has closed it", func() bool { return len(f.CloseIdle(0)) == 1 })
	assert.True(t, f.run("true").Created)
	f.Shutdown(false)
	close(release)
	assert.Positive(t, <-total)
}

func TestEventsComeInOrder(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "bash")
	kinds := make(chan EventKind, 100)
	defer f.Observe(func(e Event) {
		if e.Kind < Changed {
			kinds <- e.Kind
		}
	})()
	terminal := f.open()
	f.run("true")
	terminal.Close()
	for _, want := range []EventKind{Opened, Ready, RunQueued, RunStarted, RunFinished, Closed} {
		assert.Equal(t, want, <-kinds)
	}
	assert.Empty(t, kinds)
}
