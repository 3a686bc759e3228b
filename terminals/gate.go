package terminals

import (
	"context"
	"runtime/debug"
	"time"

	"berth/internal/fault"
	"berth/terminals/internal/lifecycle"
)

// A gate lets an upgrade stop the world between two steps. Unlike a read lock, a step may enter it
// again, since it shuts only when empty.
type gate struct {
	state  gateState
	inside int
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
	_ = m.gate.When(context.Background(), func(g *gate) bool {
		if g.state != gateShut {
			g.inside++
		}
		return g.state != gateShut
	})
	defer m.gate.Change(func(g *gate) { g.inside-- })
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

func (m *Manager) setGate(state gateState) { m.gate.Change(func(g *gate) { g.state = state }) }

// shutGate waits until nobody is inside, and reports false if that takes longer than patience. It
// calls evict to get out the readers that are blocked there. Either way the gate stays to be opened.
func (m *Manager) shutGate(patience time.Duration, evict func()) bool {
	m.setGate(gateShutting)
	evict()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return m.gate.When(ctx, func(g *gate) bool {
		if g.inside == 0 {
			g.state = gateShut
		}
		return g.inside == 0
	}) == nil
}

func (g *gate) isOpen() bool { return g.state == gateOpen }
