package terminals

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/cache"
	"berth/internal/fault"
	"berth/internal/proc"
)

// events returns the kinds of event that the manager has emitted for each terminal so far.
func (f *fixture) events() func() map[*Terminal][]EventKind {
	var mu sync.Mutex
	seen := map[*Terminal][]EventKind{}
	f.t.Cleanup(f.Observe(func(e Event) {
		mu.Lock()
		defer mu.Unlock()
		seen[e.Terminal] = append(seen[e.Terminal], e.Kind)
	}))
	return func() map[*Terminal][]EventKind {
		mu.Lock()
		defer mu.Unlock()
		return maps.Clone(seen)
	}
}

// holdFirst stops the first event of a kind in its first observer, until release is called.
func (f *fixture) holdFirst(kind EventKind) (held <-chan *Terminal, release func()) {
	reached, released := make(chan *Terminal, 1), make(chan struct{})
	var taken atomic.Bool
	f.t.Cleanup(f.Observe(func(e Event) {
		if e.Kind == kind && !taken.Swap(true) {
			reached <- e.Terminal
			<-released
		}
	}))
	release = sync.OnceFunc(func() { close(released) })
	f.t.Cleanup(release)
	return reached, release
}

// An observer that heard of the close first would keep a tab for ever. The test reads all
// goroutines' stacks, so it runs alone.
func TestACloseCannotOvertakeTheOpening(t *testing.T) {
	f := newFixture(t, "dash")
	held, release := f.holdFirst(Opened)
	seen := f.events()
	var callers sync.WaitGroup
	callers.Go(func() { _, _ = f.Spawn(f.spec) })
	terminal := <-held
	callers.Go(func() { f.Close(f.List()...) })
	f.eventually("the close has come as far as it can", func() bool {
		stacks := make([]byte, 4<<20)
		return len(seen()) > 0 || bytes.Contains(stacks[:runtime.Stack(stacks, true)], []byte("lifecycle.(*Life).Hold"))
	})
	release()
	callers.Wait()
	kinds := seen()[terminal]
	assert.Equal(t, Opened, kinds[0])
	assert.Equal(t, Closed, kinds[len(kinds)-1])
}

// The key's owner is visible in the cache before its creator has done anything with it.
func TestANewOwnerMayReplaceOneThatIsNotYetAnnounced(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	var first *Terminal
	lease, err := f.owners.Acquire(f.spec.key(), func() (*Terminal, cache.Init) {
		program, _ := chooseShell(*f.settings.Load(), f.spec, false)
		first = f.newTerminal(ID(f.terminalIDs.Next()), f.spec, program)
		return first, first.awaitReady
	})
	require.NoError(t, err)
	defer lease.Release()
	assert.Equal(t, Starting, first.Info().State)

	held, release := f.holdFirst(OwnerChanged)
	seen := f.events()
	var second sync.WaitGroup
	second.Go(func() {
		if opening, err := f.Open(f.spec, true); assert.NoError(t, err) {
			opening.Release()
		}
	})
	<-held
	release()
	f.publish(first)
	second.Wait()
	assert.Equal(t, Opened, seen()[first][0])
	assert.False(t, first.Info().Owner)
}

func TestClosedComesAfterTheRunsAndTheProcesses(t *testing.T) {
	t.Parallel()
	f := newFixture(t, "dash")
	f.graces.hangUp = shortGrace
	seen := f.events()
	_, terminal := f.hanging(Request{Argv: []string{"sh", "-c", "trap '' HUP TERM; echo $$ >pid; echo going; exec sleep 600"}})
	f.submit(Request{Argv: []string{"true"}})
	text, err := os.ReadFile(filepath.Join(f.spec.Dir, "pid"))
	require.NoError(t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	require.NoError(t, err)
	defer f.Observe(func(e Event) { assert.False(t, e.Kind == Closed && proc.Alive(pid), "its program lives") })()
	terminal.Close()
	kinds := slices.DeleteFunc(seen()[terminal], func(kind EventKind) bool { return kind == Changed || kind == Output })
	assert.Equal(t, []EventKind{RunFinished, RunFinished, Closed}, kinds[len(kinds)-3:])
}

// Observers run on the goroutine that caused the event, so each can panic in another of a terminal's.
func TestAPanicEndsItsTerminalOnly(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		kind  EventKind
		cause func(*fixture)
	}{
		"reader": {RunStarted, func(f *fixture) {
			assert.Contains(f.t, f.run("sleep", "600").Error.Message, "failed: forced")
		}},
		"driver": {RunWaiting, func(f *fixture) {
			assert.Contains(f.t, f.run("sh", "-c", "stty -echo; read x").Error.Message, "failed: forced")
		}},
		"timer": {RunFinished, func(f *fixture) {
			f.hanging(Request{})
			assert.Equal(f.t, fault.Timeout, f.await(f.submit(Request{Line: "true", Timeout: time.Second})).Error.Code)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "dash")
			bystander := f.open()
			f.spec.Name = "victim"
			victim := f.open()
			defer f.Observe(func(e Event) {
				if e.Terminal == victim && e.Kind == tc.kind {
					panic("forced")
				}
			})()
			tc.cause(f)
			f.eventually("the terminal has closed", func() bool { return isClosed(victim.Closed()) })
			assert.Equal(t, []*Terminal{bystander}, f.List())
			f.spec.Name = ""
			f.expect(f.run("echo", "alive"), 0, "alive\n")
		})
	}
}

func TestSettingsReachOpenTerminals(t *testing.T) {
	t.Parallel()
	history := func(t *Terminal) int { return strings.Count(screenOf(t), "\n") - defaultSize.Rows + 1 }
	for name, test := range map[string]func(*fixture, *Terminal){
		"scrollback": func(f *fixture, t *Terminal) {
			f.configure(func(s *Settings) { s.Scrollback = 100 })
			assert.InDelta(f.t, 100, history(t), 2)
			f.configure(func(s *Settings) { s.Scrollback = 3000 })
			f.run("seq", "5000")
			assert.InDelta(f.t, 3000, history(t), 2)
		},
		"scrollback_bytes": func(f *fixture, t *Terminal) {
			f.configure(func(s *Settings) { s.Scrollback, s.ScrollbackBytes = 100000, 64<<10 })
			f.run("seq", "100000")
			assert.Less(f.t, len(screenOf(t)), 80<<10)
			assert.Greater(f.t, history(t), 1000)
		},
		"save_contents": func(f *fixture, t *Terminal) {
			saved := func() bool { _, err := os.Stat(f.screenPath(t.id)); return err == nil }
			f.eventually("the screen is saved", saved)
			f.configure(func(s *Settings) { s.SaveContents = false })
			assert.False(f.t, saved())
			f.eventually("the screen is idle", func() bool { return !t.saver.ticking.Load() })
			f.configure(func(s *Settings) { s.SaveContents = true })
			f.eventually("the idle screen is saved", saved)
		},
		"idle_timeout": func(f *fixture, t *Terminal) {
			f.configure(func(s *Settings) { s.IdleTimeout = time.Millisecond })
			f.eventually("the sweep has closed it", func() bool { return isClosed(t.Closed()) })
		},
		"start_timeout": func(f *fixture, _ *Terminal) {
			f.startup("read answer")
			f.spec.Name = "slow"
			ticket := f.submit(Request{Line: "true"})
			f.configure(func(s *Settings) { s.StartTimeout = time.Millisecond })
			assert.Equal(f.t, fault.NotReady, f.await(ticket).Error.Code)
		},
		"history": func(f *fixture, _ *Terminal) {
			f.configure(func(s *Settings) { s.History = false })
			f.run("echo", "unlisted")
			listed := f.line("history").output
			assert.Contains(f.t, listed, "seq 2000")
			assert.NotContains(f.t, listed, "unlisted")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, "bash")
			terminal := f.open()
			f.run("seq", "2000")
			f.leftAlone(terminal)
			test(f, terminal)
		})
	}
}
