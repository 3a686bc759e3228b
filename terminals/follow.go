package terminals

import (
	"slices"
	"time"

	"berth/internal/envvar"
	"berth/internal/timelimit"
	"berth/terminals/internal/lifecycle"
)

// followPatience bounds how long a slow prompt can keep a client from attaching.
const followPatience = 2 * time.Second

// followedVars are the ssh agent's and the display's, which follow the latest caller or client.
type followedVars struct {
	// values are the latest NAME=value entries; pending are those that the shell has yet to be given.
	values, pending []string
}

func followedIn(vars []string) (found []string) {
	for _, name := range []string{"SSH_AUTH_SOCK", "SSH_AGENT_PID", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"} {
		// A caller without an ssh agent, such as a schedule, takes nobody else's away.
		if value := envvar.Get(vars, name); value != "" {
			found = append(found, name+"="+value)
		}
	}
	return found
}

func (t *Terminal) deliveredVars(entries []string) {
	t.followed.Change(func(f *followedVars) { f.pending = without(f.pending, entries) })
}

func without[T comparable](list, entries []T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(entry T) bool { return slices.Contains(entries, entry) })
}

func (t *Terminal) follow(vars []string) {
	t.followed.Change(func(f *followedVars) {
		if changed := without(followedIn(vars), f.values); len(changed) > 0 && !t.isFar() && t.runnable() {
			f.values, f.pending = overlay(f.values, changed...), overlay(f.pending, changed...)
			t.wake()
		}
	})
}

// Follow passes an attaching client's ssh agent and display on to the open shells. It returns once
// each that is at its prompt, or about to be, has them. A line typed afterwards therefore sees them.
func (m *Manager) Follow(vars []string) {
	m.state.Change(func(s *managerState) { s.clientVars = vars })
	list, deadline := m.List(), time.Now().Add(timelimit.Of(followPatience))
	for _, t := range list {
		t.follow(vars)
	}
	for _, t := range list {
		for t.aboutToFollow() && time.Now().Before(deadline) {
			time.Sleep(time.Millisecond) // only a look at the processes tells that a shell is held
		}
	}
}

// aboutToFollow reports whether the shell lacks variables that it will get without anyone's help.
func (t *Terminal) aboutToFollow() bool {
	return len(t.followed.Get().pending) > 0 && t.life.Phase() == lifecycle.Ready && t.queue.Get().running() == nil && !t.heldByPerson()
}
