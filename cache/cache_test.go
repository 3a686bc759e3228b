package cache_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"berth/cache"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A shell is a value whose initialization runs whatever the test sends it.
type shell struct {
	finish chan func() error
	reaped atomic.Bool
}

func newShell() (*shell, cache.Init) {
	s := &shell{finish: make(chan func() error)}
	return s, func(ctx context.Context) error {
		select {
		case result := <-s.finish:
			return result()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func succeed() error { return nil }
func idle() bool     { return true }

type fixture struct {
	cache.Cache[string, *shell]
	t *testing.T
}

// inBubble runs a test in which synctest.Wait parks every other goroutine at its next block.
func inBubble(t *testing.T, test func(*testing.T, *fixture)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		f := &fixture{t: t}
		defer f.Close()
		test(t, f)
	})
}

func (f *fixture) must(lease *cache.Lease[*shell], err error) *cache.Lease[*shell] {
	require.NoError(f.t, err)
	return lease
}

func (f *fixture) acquire(key string) *cache.Lease[*shell] { return f.must(f.Acquire(key, newShell)) }

func (f *fixture) ready(key string) *shell {
	lease := f.acquire(key)
	defer lease.Release()
	lease.Value().finish <- succeed
	require.NoError(f.t, lease.Wait(f.t.Context()))
	return lease.Value()
}

// waiting returns once a waiter is blocked on the lease.
func (f *fixture) waiting(ctx context.Context, lease *cache.Lease[*shell]) <-chan error {
	answer := make(chan error, 1)
	go func() { answer <- lease.Wait(ctx) }()
	synctest.Wait()
	require.Empty(f.t, answer, "the waiter did not wait")
	return answer
}

func TestRequestsAttachToThePendingEntry(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		first, second := f.acquire("a"), f.acquire("a")
		require.Same(t, first.Value(), second.Value())
		assert.True(t, first.Created())
		assert.False(t, second.Created())
		answer := f.waiting(t.Context(), second)
		first.Value().finish <- succeed
		assert.NoError(t, <-answer)
	})
}

func TestKeysDoNotWaitForEachOther(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		slow := f.acquire("slow")
		assert.NotSame(t, slow.Value(), f.ready("quick"))
		f.waiting(t.Context(), slow)
	})
}

func TestLeavingHarmsNoOne(t *testing.T) {
	for leaver, name := range []string{"the starter", "a later waiter"} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				leases := []*cache.Lease[*shell]{f.acquire("a"), f.acquire("a")}
				ctx, leave := context.WithCancel(t.Context())
				left, stayed := f.waiting(ctx, leases[leaver]), f.waiting(t.Context(), leases[1-leaver])
				leave()
				require.ErrorIs(t, <-left, context.Canceled)
				leases[leaver].Release()

				leases[0].Value().finish <- succeed
				require.NoError(t, <-stayed)
				assert.Same(t, leases[0].Value(), f.acquire("a").Value())
			})
		})
	}
}

func TestFailureReachesEveryWaiterAndIsNotCached(t *testing.T) {
	for want, fail := range map[string]func() error{
		"no such shell":    func() error { return errors.New("no such shell") },
		"panicked: boom":   func() error { panic("boom") },
		"without a result": func() error { runtime.Goexit(); return nil },
	} {
		t.Run(want, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				starter := f.acquire("a")
				first, second := f.waiting(t.Context(), starter), f.waiting(t.Context(), f.acquire("a"))
				starter.Value().finish <- fail
				require.ErrorContains(t, <-first, want)
				require.ErrorContains(t, <-second, want)
				assert.Empty(t, f.Snapshot())
				assert.True(t, f.acquire("a").Created())
			})
		})
	}
}

func TestValueThatDiesWhilePendingIsNotKept(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		lease := f.acquire("a")
		answer := f.waiting(t.Context(), lease)
		// The initialization is past its last look at the context, and will report success.
		letItSucceed := make(chan struct{})
		lease.Value().finish <- func() error { <-letItSucceed; return nil }

		died := errors.New("the shell exited")
		assert.True(t, f.Evict("a", lease.Value(), died))
		assert.ErrorIs(t, <-answer, died)
		close(letItSucceed)
		synctest.Wait()
		assert.Empty(t, f.Snapshot())
		assert.ErrorIs(t, lease.Wait(t.Context()), died)
	})
}

func TestOldCloseDuringNewInitialization(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		old := f.ready("a")
		fresh := f.must(f.Renew("a", newShell))
		answer := f.waiting(t.Context(), fresh)

		assert.False(t, f.Evict("a", old, nil))
		require.Same(t, fresh.Value(), f.acquire("a").Value())
		fresh.Value().finish <- succeed
		require.NoError(t, <-answer)
		assert.False(t, f.Evict("a", old, nil))
		assert.True(t, f.Evict("a", fresh.Value(), nil))
		assert.Empty(t, f.Snapshot())
	})
}

func TestOldInitializationFailsAfterItWasReplaced(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		old := f.acquire("a")
		fresh := f.must(f.Renew("a", newShell))
		old.Value().finish <- func() error { return errors.New("late") }
		require.ErrorContains(t, old.Wait(t.Context()), "late")
		owner, _ := f.Owner("a")
		assert.Same(t, fresh.Value(), owner)
	})
}

func TestReplacedValueThatDiesWhilePendingFailsItsWaiters(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		old := f.acquire("a")
		answer := f.waiting(t.Context(), old)
		f.must(f.Renew("a", newShell))
		assert.False(t, f.Evict("a", old.Value(), nil))
		assert.ErrorIs(t, <-answer, cache.ErrEvicted)
	})
}

func TestOneSuccessorForAllWhoReplace(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		old := f.ready("a")
		first, second := f.must(f.Replace("a", old, newShell)), f.must(f.Replace("a", old, newShell))
		assert.NotSame(t, old, first.Value())
		assert.Same(t, first.Value(), second.Value())
		assert.False(t, second.Created())
	})
}

// Each user of a snapshot is held between taking it and acting on it, while the value that it
// saw is removed and the key gets a successor.
func TestSnapshotRacesRemoval(t *testing.T) {
	for name, act := range map[string]func(*fixture, *shell){
		"list": func(f *fixture, stale *shell) {
			owner, _ := f.Owner("a")
			assert.NotSame(f.t, stale, owner)
		},
		"info":  func(f *fixture, _ *shell) { assert.Len(f.t, f.Snapshot(), 1) },
		"sweep": func(f *fixture, stale *shell) { f.Claim("a", stale, idle) },
		"close": func(f *fixture, stale *shell) { assert.False(f.t, f.Evict("a", stale, nil)) },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, f *fixture) {
				old := f.ready("a")
				removed, acted := make(chan struct{}), make(chan struct{})
				go func() {
					defer close(acted)
					snapshot := f.Snapshot()
					<-removed
					assert.Same(t, old, snapshot["a"], "a snapshot is a copy")
					act(f, snapshot["a"])
				}()
				synctest.Wait()
				assert.True(t, f.Evict("a", old, nil))
				successor := f.ready("a")
				close(removed)
				<-acted
				assert.Same(t, successor, f.Snapshot()["a"])
			})
		})
	}
}

func TestShutdownRacesRemoval(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		ready, starting := f.ready("ready"), f.acquire("starting")
		answer := f.waiting(t.Context(), starting)
		letItReturn := make(chan struct{})
		starting.Value().finish <- func() error { <-letItReturn; return nil }
		last := make(chan map[string]*shell, 1)
		go func() { last <- f.Close() }()

		assert.ErrorIs(t, <-answer, cache.ErrClosed)
		synctest.Wait()
		assert.Empty(t, last, "Close waits for initializations")
		assert.False(t, f.Evict("ready", ready, nil), "the value now belongs to Close's caller")
		_, err := f.Acquire("late", newShell)
		assert.ErrorIs(t, err, cache.ErrClosed)
		close(letItReturn)
		assert.Equal(t, map[string]*shell{"ready": ready, "starting": starting.Value()}, <-last)
	})
}

func TestClaimAndLeaseExcludeEachOther(t *testing.T) {
	inBubble(t, func(t *testing.T, f *fixture) {
		starter := f.acquire("a")
		starter.Release()
		s := starter.Value()
		assert.False(t, f.Claim("a", s, idle), "pending")
		s.finish <- succeed
		synctest.Wait()

		first, second := f.acquire("a"), f.acquire("a")
		first.Release()
		first.Release()
		assert.False(t, f.Claim("a", s, idle), "leased")
		second.Release()
		assert.False(t, f.Claim("a", s, func() bool { return false }), "not idle")
		assert.True(t, f.Claim("a", s, idle))
		assert.NotSame(t, s, f.acquire("a").Value())
	})
}

func TestStress(t *testing.T) {
	var c cache.Cache[int, *shell]
	var made, created atomic.Int64
	create := func() (*shell, cache.Init) {
		fails := made.Add(1)%7 == 0
		return &shell{}, func(context.Context) error {
			runtime.Gosched()
			if fails {
				return errors.New("failed")
			}
			return nil
		}
	}
	use := func(lease *cache.Lease[*shell], err error) {
		if !assert.NoError(t, err) {
			return
		}
		if lease.Created() {
			created.Add(1)
		}
		_ = lease.Wait(t.Context()) // some fail on purpose
		assert.False(t, lease.Value().reaped.Load(), "a leased value was claimed")
		lease.Release()
	}
	var callers sync.WaitGroup
	for seed := range uint64(16) {
		callers.Go(func() {
			rng := rand.New(rand.NewPCG(seed, 1))
			for range 2000 {
				key := rng.IntN(4)
				seen, ok := c.Snapshot()[key]
				switch op := rng.IntN(10); {
				case op == 0 && ok:
					// Keys 0 and 1 lose owners to the sweep alone, so their leases must hold it off.
					c.Claim(key, seen, func() bool { seen.reaped.Store(key < 2); return true })
				case op == 1 && ok && key >= 2:
					c.Evict(key, seen, nil)
				case op == 2 && ok && key >= 2:
					use(c.Replace(key, seen, create))
				case key < 2:
					use(c.Acquire(key, func() (*shell, cache.Init) {
						made.Add(1)
						return &shell{}, func(context.Context) error { runtime.Gosched(); return nil }
					}))
				default:
					use(c.Acquire(key, create))
				}
			}
		})
	}
	callers.Wait()
	c.Close()
	assert.Equal(t, made.Load(), created.Load(), "each value is reported as created exactly once")
	assert.Greater(t, made.Load(), int64(100))
}

func TestAPendingValueThatGetsItsKeyBackAnswersAllItsWaiters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var c cache.Cache[string, *shell]
		defer c.Close()
		first, _ := c.Acquire("key", newShell)
		second, _ := c.Renew("key", newShell)
		back, _ := c.Replace("key", second.Value(), func() (*shell, cache.Init) {
			return first.Value(), func(context.Context) error { return nil }
		})
		failure := errors.New("no prompt")
		first.Value().finish <- func() error { return failure }
		require.ErrorIs(t, first.Wait(t.Context()), failure)
		require.ErrorIs(t, back.Wait(t.Context()), failure)
	})
}
