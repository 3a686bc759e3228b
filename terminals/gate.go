package terminals

import (
	"runtime/debug"
	"sync"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/lifecycle"
)

// A gate lets an upgrade stop the world between two steps. Unlike a read lock, a step may enter it
// again, since it shuts only when empty.
type gate struct {
	mu      sync.Mutex
	changed sync.Cond
	inside  int
	state   gateState
}

type gateState uint8

const (
	gateOpen gateState = iota
	// gateShutting holds back the ptys' readers, which would otherwise never all be outside at once.
	gateShutting
	gateShut
)

// step is the one way into the gate. Whatever changes what is saved runs as a step.
func (m *Manager) step(f func()) {
	m.gate.when(gateShut, func() { m.gate.inside++ })
	defer m.gate.when(gateShut, func() { m.gate.inside-- })
	f()
}

// step is the manager's, except that a panic ends this terminal and nothing else.
func (t *Terminal) step(f func()) {
	defer t.endOnPanic()
	t.manager.step(f)
}

func (t *Terminal) endOnPanic() {
	if cause := recover(); cause != nil {
		t.manager.options.Log.Error("a terminal failed", "terminal", t.id.String(), "stack", string(debug.Stack()))
		t.end(lifecycle.Failed, fault.New(fault.Internal, "terminal %s failed: %v", t.id, cause))
	}
}

// after is a timer whose work is a step.
func (t *Terminal) after(wait time.Duration, f func()) *time.Timer {
	return time.AfterFunc(wait, func() { t.step(f) })
}

// when makes a change once the gate is short of a state.
func (g *gate) when(shortOf gateState, change func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.state >= shortOf {
		g.changed.Wait()
	}
	if change(); g.state != gateOpen {
		g.changed.Broadcast()
	}
}

// shut waits until nobody is inside, and reports false if that takes longer than patience. It calls
// evict to get out the readers that are blocked there. Either way the gate stays to be opened.
func (g *gate) shut(patience time.Duration, evict func()) bool {
	g.set(gateShutting)
	evict()
	deadline := time.Now().Add(patience)
	defer time.AfterFunc(patience, func() { g.when(gateShut, func() {}) }).Stop()
	g.mu.Lock()
	defer g.mu.Unlock()
	for g.inside > 0 {
		if !time.Now().Before(deadline) {
			return false
		}
		g.changed.Wait()
	}
	g.state = gateShut
	return true
}

func (g *gate) set(state gateState) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.state = state
	g.changed.Broadcast()
}
