package hooks

import (
	"cmp"
	"maps"
	"os/exec"
	"slices"
	"time"

	"berth/internal/proto"
	"berth/internal/timelimit"
)

// An event does not say what caused it, so that is worked out from the requests that hooks make, by
// themselves or through a terminal. It can be wrong for an event that comes at the same moment, which
// is why a hook may come round again a few times before it is stopped.
const (
	maxRepeats = 8
	// effectTime is how long a terminal's events are put down to a hook that has opened it or typed there.
	effectTime = time.Second
	// backgroundTime is how long what a hook has left in the background is still known as the hook's.
	backgroundTime = time.Minute
)

// anyTerminal stands for one that a request does not name by its id.
const anyTerminal = ""

// A chain is the hooks that have led to an event, one causing the next. nil is the empty chain.
type chain struct {
	hooks []proto.EventKind
	// repeats counts the hooks that have come round again, in all the chains that share a start.
	repeats *int
}

// then returns the chain with one more hook, and whether that may run.
func (c *chain) then(hook proto.EventKind) (next *chain, allowed bool) {
	switch {
	case c == nil:
		return &chain{[]proto.EventKind{hook}, new(0)}, true
	case slices.Contains(c.hooks, hook):
		*c.repeats++
		return c, *c.repeats <= maxRepeats
	}
	return &chain{append(slices.Clip(c.hooks), hook), c.repeats}, true
}

// A mark puts something down to a chain, until a time or, if that is zero, until it is removed.
type mark struct {
	*chain
	until time.Time
}

func (m mark) over(now time.Time) bool { return !m.until.IsZero() && now.After(m.until) }

// at returns the chain, or nil if the mark is over.
func (m mark) at(now time.Time) *chain {
	if m.over(now) {
		return nil
	}
	return m.chain
}

// A request is one that a hook is making.
type request struct {
	*chain
	// awaitsRun is set until the run that it asks for is queued, and opened once it has opened a terminal.
	awaitsRun, opened bool
}

// causes knows what the hooks are doing. Runner.mu guards it.
type causes struct {
	// sessions are by the pids of the hooks' shells. places are terminals, tabs and sessions, by their ids.
	sessions map[int]mark
	places   map[string]mark
	runs     map[string]*chain
	requests []*request
}

func newCauses() causes {
	return causes{sessions: map[int]mark{}, places: map[string]mark{}, runs: map[string]*chain{}}
}

// of returns the chain that has caused an event, or nil.
func (c *causes) of(event proto.Event, now time.Time) (cause *chain) {
	maps.DeleteFunc(c.places, func(_ string, m mark) bool { return m.over(now) })
	switch event.Kind {
	case proto.EventRunQueued, proto.EventRunStarted, proto.EventRunWaiting, proto.EventRunFinished:
		return c.ofRun(event, now)
	case proto.EventStatusChanged, proto.EventTitleChanged, proto.EventBell, proto.EventNotification, proto.EventTerminalReady:
		return c.inTerminal(event.Terminal, now)
	case proto.EventTerminalClosed:
		cause = c.places[event.Terminal].chain
		delete(c.places, event.Terminal)
	case proto.EventTabClosed, proto.EventSessionClosed:
		cause = c.places[cmp.Or(event.Tab, event.Session)].chain
	default:
	}
	// What is left of a request that has opened its terminal is to show it, and to wait.
	i := slices.IndexFunc(c.requests, func(r *request) bool { return !r.opened || event.Kind == proto.EventFocusChanged })
	if i < 0 {
		return cause
	}
	r := c.requests[i]
	if event.Kind == proto.EventTerminalOpened {
		r.opened = true
		for _, id := range []string{event.Terminal, event.Tab, event.Session} {
			c.places[id] = mark{r.chain, now.Add(timelimit.Of(effectTime))}
		}
	}
	return r.chain
}

// inTerminal returns the chain that has caused what happens in a terminal just now, or nil.
func (c *causes) inTerminal(id string, now time.Time) *chain {
	return cmp.Or(c.places[id].at(now), c.places[anyTerminal].at(now))
}

func (c *causes) ofRun(event proto.Event, now time.Time) *chain {
	if i := slices.IndexFunc(c.requests, func(r *request) bool { return r.awaitsRun }); i >= 0 && event.Kind == proto.EventRunQueued {
		c.runs[event.Run] = c.requests[i].chain
		c.requests = slices.Delete(c.requests, i, i+1)
	}
	cause := c.runs[event.Run]
	switch {
	case cause == nil:
	case event.Kind == proto.EventRunFinished:
		delete(c.runs, event.Run)
		c.places[event.Terminal] = mark{cause, now.Add(timelimit.Of(effectTime))}
	default:
		c.places[event.Terminal] = mark{chain: cause}
	}
	return cause
}

// start starts a line's shell, and knows its requests as the chain's from then on. One that comes
// sooner is missed, which costs a loop one more round.
func (r *Runner) start(cmd *exec.Cmd, chain *chain) error {
	err := cmd.Start()
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.causes.sessions, func(_ int, m mark) bool { return m.over(time.Now()) })
	if err == nil && chain != nil {
		r.causes.sessions[cmd.Process.Pid] = mark{chain: chain}
	}
	return err
}

func (r *Runner) ended(pid int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if m, known := r.causes.sessions[pid]; known {
		r.causes.sessions[pid] = mark{m.chain, time.Now().Add(backgroundTime)}
	}
}
