package hooks

import (
	"cmp"
	"encoding/json"
	"slices"
	"time"

	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/timelimit"
	"berth/terminals"
)

// effect is what a request can bring about.
type effect struct {
	// runs is set if it queues a run, and arranges if it changes sessions, tabs or panes.
	runs, arranges bool
	// types and reports are set if it presses keys in the terminal, or sets its status.
	types, reports bool
	terminal       string
}

// Serving takes note of a request until done is called, in case a hook has caused it. session gives
// the caller's session id.
func (r *Runner) Serving(op string, body []byte, session func() int) (done func()) {
	readEffect := effectOf(op)
	var cause *chain
	if readEffect != nil {
		cause = r.causeOfCaller(session)
	}
	if cause == nil {
		return func() {}
	}
	e, now := readEffect(body), time.Now()
	own := &request{chain: cause, awaitsRun: e.runs}
	r.mu.Lock()
	defer r.mu.Unlock()
	c := &r.causes
	if e.runs || e.arranges {
		c.requests = append(c.requests, own)
	}
	if c.places[e.terminal].at(now) != nil {
		e.reports = false // that mark must outlast this request
	}
	if e.types || e.reports {
		c.places[e.terminal] = mark{cause, now.Add(timelimit.Of(effectTime))}
	}
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		c.requests = slices.DeleteFunc(c.requests, func(other *request) bool { return other == own })
		if e.reports { // which has no later effect
			delete(c.places, e.terminal)
		}
	}
}

// causeOfCaller returns the chain of the hook that a caller is, or that has just typed into the
// caller's terminal or started what runs there.
func (r *Runner) causeOfCaller(session func() int) *chain {
	r.mu.Lock()
	var id int
	if len(r.causes.sessions)+len(r.causes.places) > 0 {
		id = session()
	}
	cause, marked := r.causes.sessions[id].at(time.Now()), len(r.causes.places) > 0
	r.mu.Unlock()
	if cause != nil || !marked || id == 0 {
		return cause
	}
	terminal, found := r.options.TerminalOf(id)
	if !found {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.causes.inTerminal(terminal, time.Now())
}

// effectOf returns what reads the effect of an op's request, or nil if the op causes no event that is traced.
func effectOf(op string) func(body []byte) effect {
	switch op {
	case proto.Submit.Name, proto.JobRun.Name:
		return func([]byte) effect { return effect{runs: true} }
	case proto.Open.Name, proto.Close.Name:
		return func([]byte) effect { return effect{arranges: true} }
	case proto.SendInput.Name:
		return reading(func(r proto.SendRequest) effect { return effect{types: true, terminal: r.Terminal} })
	case proto.SetStatus.Name:
		return reading(func(r proto.SetStatusRequest) effect {
			return effect{reports: true, terminal: cmp.Or(r.Terminal, r.Inside.Terminal)}
		})
	case proto.Do.Name:
		return reading(effectOfAction)
	case proto.Tmux.Name:
		return reading(effectOfTmux)
	}
	return nil
}

func reading[Request any](effectOf func(Request) effect) func([]byte) effect {
	return func(body []byte) effect {
		var request Request
		_ = json.Unmarshal(body, &request) // its handler reports what is wrong with it
		return effectOf(request)
	}
}

func effectOfAction(r proto.DoRequest) effect {
	e := effect{arranges: true, types: slices.Contains([]string{"send-keys", "paste", "respawn"}, r.Action), terminal: anyTerminal}
	if id, err := terminals.ParseID(cmp.Or(string(r.Args["target"]), r.Inside.Terminal)); err == nil {
		e.terminal = id.String()
	}
	return e
}

// effectOfTmux gives none to a client in control mode, which stays while much else happens.
func effectOfTmux(r proto.TmuxRequest) effect {
	types := slices.ContainsFunc(r.Words, func(word store.Text) bool {
		return slices.Contains([]store.Text{"send-keys", "send", "paste-buffer", "pasteb"}, word)
	})
	return effect{arranges: !r.Control, types: types, terminal: anyTerminal}
}
