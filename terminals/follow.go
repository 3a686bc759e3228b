package terminals

import (
	"slices"
	"strings"
	"sync"
	"time"

	"berth/internal/envvar"
	"berth/terminals/internal/lifecycle"
)

// followPatience bounds how long a slow prompt can keep a client from attaching.
const followPatience = 2 * time.Second

// followedVars are the ssh agent's and the display's, which follow the latest caller or client.
type followedVars struct {
	mu sync.Mutex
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

func (f *followedVars) change(change func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	change()
}

func (f *followedVars) undelivered() (entries []string) {
	f.change(func() { entries = slices.Clone(f.pending) })
	return entries
}

func (f *followedVars) delivered(entries []string) {
	f.change(func() { f.pending = without(f.pending, entries) })
}

func without(list, entries []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(entry string) bool { return slices.Contains(entries, entry) })
}

func (t *Terminal) follow(vars []string) {
	if f := &t.followed; !t.isFar() && t.runnable() {
		f.change(func() {
			for _, entry := range without(followedIn(vars), f.values) {
				name, value, _ := strings.Cut(entry, "=")
				f.values, f.pending = envvar.Set(f.values, name, value), envvar.Set(f.pending, name, value)
				t.wake()
			}
		})
	}
}

// Follow passes an attaching client's ssh agent and display on to the open shells. It returns once
// each that is at its prompt, or about to be, has them. A line typed afterwards therefore sees them.
func (m *Manager) Follow(vars []string) {
	m.mu.Lock()
	m.clientVars = vars
	m.mu.Unlock()
	list, deadline := m.List(), time.Now().Add(followPatience)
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
	return len(t.followed.undelivered()) > 0 && t.life.Phase() == lifecycle.Ready && t.queue.state().running() == nil && !t.heldByPerson()
}
