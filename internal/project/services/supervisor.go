package services

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/store"
	"berth/terminals"
)

const stateFile, stateVersion = "services.json", 1

// Options are what a Supervisor works with.
type Options struct {
	// Dir is the server's state folder.
	Dir     string
	Manager *terminals.Manager
	Envs    *environ.Resolver
	// Overlay fails for a project whose [env] has yet to be accepted.
	Overlay environ.FindOverlay
	Log     *slog.Logger
	// Cold says that no shell has outlived the last server, as after a reboot.
	Cold bool
	// Changed is given a project's services when they have changed, and Notify what a person should
	// be told. They must not block.
	Changed func(root string, services []Info)
	Notify  func(terminal terminals.ID, text string)
}

// Supervisor runs the services of all projects. It is safe for concurrent use.
type Supervisor struct {
	options Options
	notices []string
	// ctx ends with Close.
	ctx   context.Context
	close context.CancelFunc
	// view is for readers, who must not wait for the lock.
	view atomic.Pointer[view]
	// observers has keys of type *func(string, Info).
	observers sync.Map

	// mu is also held from Open or Pause to Resume, so that nothing changes behind what is saved.
	mu     sync.Mutex
	groups []*group
}

// A view is every project's services at one moment, by root. It is never changed.
type view struct {
	services map[string][]Info
	ports    map[string][]string
	// stale is closed when there is a newer view.
	stale chan struct{}
}

type saved struct {
	Projects []*group `json:"projects"`
}

// Open reads what an earlier server left, and leaves the supervisor paused.
func Open(options Options) (*Supervisor, error) {
	v := &Supervisor{options: options}
	v.ctx, v.close = context.WithCancel(context.Background())
	state, err := store.Load[saved](v.path(), stateVersion)
	switch {
	case errors.Is(err, store.ErrDamaged):
		v.notices = []string{"the services are no longer watched; 'berth up' starts them again: " + err.Error()}
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, err
	}
	for _, g := range state.Projects {
		if g == nil {
			continue
		}
		g.Services = slices.DeleteFunc(g.Services, func(s *service) bool { return s == nil })
		if _, err := os.Stat(string(g.Root)); options.Cold && errors.Is(err, fs.ErrNotExist) {
			continue
		}
		var newest terminals.ID
		for _, s := range g.Services {
			if t, err := options.Manager.Get(s.Terminal); err != nil {
				s.Terminal = 0
			} else if vars := t.OpenedWith(); len(vars) > 0 && s.Terminal > newest {
				g.vars, newest = vars, s.Terminal
			}
			if options.Cold {
				s.enter(Stopped)
				s.Launch, s.Restarts, s.ExitCode = nil, 0, nil
			}
		}
		v.groups = append(v.groups, g)
	}
	options.Manager.Observe(v.noteClosing)
	v.view.Store(&view{stale: make(chan struct{})})
	v.publish()
	v.mu.Lock()
	return v, nil
}

// noteClosing takes a terminal that closes from its service.
func (v *Supervisor) noteClosing(event terminals.Event) {
	if event.Kind != terminals.Closing {
		return
	}
	id, killed := event.Terminal.ID(), event.Killed // a closure over the event would put every event on the heap
	if root, name, found := v.In(id); found {
		go func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			if s := v.group(root).find(name); s != nil && s.Terminal == id && v.ctx.Err() == nil {
				if s.Terminal = 0; !s.RestartAt.IsZero() && !killed && s.Launch == nil {
					s.stop(keepAll)
				}
				v.advance(v.group(root))
			}
		}()
	}
}

func (v *Supervisor) path() string { return filepath.Join(v.options.Dir, stateFile) }

// Notices returns what a person should be told about the state that Open found.
func (v *Supervisor) Notices() []string { return v.notices }

// Pause holds back every change until Resume, for a successor.
func (v *Supervisor) Pause() { v.mu.Lock() }

// Resume follows Open or Pause.
func (v *Supervisor) Resume() {
	defer v.mu.Unlock()
	if len(v.groups) > 0 {
		v.advance(v.groups...)
	}
}

// Close ends the watching, and leaves the runs to the manager.
func (v *Supervisor) Close() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.close()
}

// List returns a project's services, in the order of its file. They must not be changed.
func (v *Supervisor) List(root string) []Info { return v.view.Load().services[root] }

// PortsFor returns the NAME_PORT=number entries of a directory's project.
func (v *Supervisor) PortsFor(dir string) []string {
	ports := v.view.Load().ports
	if len(ports) == 0 {
		return nil
	}
	if own, found := ports[dir]; found {
		return own
	}
	return ports[project.ServicesRoot(dir, "")]
}

// Observe calls f with each service whose state is new, until cancel is called. f must not block.
func (v *Supervisor) Observe(f func(root string, service Info)) (cancel func()) {
	v.observers.Store(&f, true)
	return func() { v.observers.Delete(&f) }
}

// In returns the service that has a terminal.
func (v *Supervisor) In(terminal terminals.ID) (root, name string, found bool) {
	for root, services := range v.view.Load().services {
		if i := slices.IndexFunc(services, func(s Info) bool { return s.Terminal == terminal }); i >= 0 && terminal != 0 {
			return root, services[i].Name, true
		}
	}
	return "", "", false
}

// change makes a change to a group and does what follows from it, unless the supervisor is closed.
func (v *Supervisor) change(g *group, change func()) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.ctx.Err() == nil {
		change()
		v.advance(g)
	}
}

// advance starts and stops what can be now. The lock is held.
func (v *Supervisor) advance(groups ...*group) {
	var work []func()
	for _, g := range groups {
		v.stopInterrupted(g)
		g.passOnSetbacks()
		for _, s := range g.Services {
			if next := v.nextStep(g, s); next != nil {
				work = append(work, next)
			}
		}
	}
	if err := store.SaveFast(v.path(), stateVersion, saved{v.groups}); err != nil {
		v.options.Log.Error("cannot save the services", "error", err)
	}
	v.publish()
	for _, next := range work {
		go next()
	}
}

// nextStep returns what is to be done for a service outside the lock, once its state has been saved.
func (v *Supervisor) nextStep(g *group, s *service) (work func()) {
	if s.State == Waiting && s.Launch == nil && s.Removal == keepAll && v.mayStart(g, s) {
		s.State, s.Launch, s.Digest = Starting, &launch{Token: rand.Text()}, g.digest(s)
		if s.ExitCode, s.Failure = nil, nil; !s.RestartAt.IsZero() {
			s.Restarts, s.RestartAt = s.Restarts+1, time.Time{}
		}
	}
	if l := s.Launch; l != nil && l.cancel == nil {
		w := v.newWatcher(g, s)
		l.cancel, work = w.cancel, w.watch
	}
	switch {
	case s.State.running() || s.clearing || s.Removal != keepAll && g.stillNeeded(s):
	case s.Launch != nil:
		s.Launch.cancel()
	case s.Removal != keepAll:
		s.clearing = true
		info := s.info()
		work = func() { v.clear(g, s, info) }
	}
	return work
}

func (v *Supervisor) mayStart(g *group, s *service) bool {
	if pause := time.Until(s.RestartAt); pause > 0 {
		if s.restart != nil {
			s.restart.Stop()
		}
		s.restart = time.AfterFunc(pause, func() { v.change(g, func() {}) })
		return false
	}
	return !slices.ContainsFunc(s.Definition.After, func(name string) bool {
		before := g.find(name)
		// A restart does not wait for what nobody is going to start.
		return before != nil && !before.up() && (s.RestartAt.IsZero() || before.State == Waiting || before.State == Starting)
	})
}

// stopInterrupted stops the services in whose tabs Ctrl-C was pressed while they waited for a restart.
func (v *Supervisor) stopInterrupted(g *group) {
	for _, s := range g.Services {
		if s.RestartAt.IsZero() || s.ExitCode == nil {
			continue
		}
		if run, err := v.options.Manager.Run(s.info().Run()); err == nil && run.Interrupted() {
			s.stop(keepAll)
		}
	}
}

// passOnSetbacks stops the services that wait for one which has ended instead of becoming ready.
func (g *group) passOnSetbacks() {
	for again := true; again; {
		again = false
		for _, s := range g.Services {
			for _, name := range s.Definition.After {
				before := g.find(name)
				if s.State != Waiting || !s.RestartAt.IsZero() || before == nil || before.up() || before.coming() {
					continue
				}
				s.enter(Stopped)
				s.setback, again = before.lastSetback(), true
			}
		}
	}
}

// coming reports whether the service is on its way up, and has not just ended.
func (s *service) coming() bool {
	return s.State == Starting || s.State == Waiting && s.RestartAt.IsZero()
}

// stillNeeded reports whether a service that comes after this one has yet to be taken down.
func (g *group) stillNeeded(s *service) bool {
	going := slices.DeleteFunc(slices.Clone(g.Services), func(other *service) bool { return other == s || other.Removal == keepAll })
	return slices.Contains(g.needs(going...), s)
}

// clear carries out a removal.
func (v *Supervisor) clear(g *group, s *service, info Info) {
	v.options.Manager.EndLeftovers(mark(info.Name), info.Runs...)
	if t, err := v.options.Manager.Get(info.Terminal); err == nil {
		t.Close()
	}
	v.change(g, func() {
		if s.Removal == removeService {
			g.Services = slices.DeleteFunc(g.Services, func(other *service) bool { return other == s })
		}
		s.Terminal, s.Removal, s.clearing = 0, keepAll, false
	})
}

// publish replaces the view, and tells of each state that is new.
func (v *Supervisor) publish() {
	now := &view{services: map[string][]Info{}, ports: map[string][]string{}, stale: make(chan struct{})}
	for _, g := range v.groups {
		for _, s := range g.Services {
			now.services[string(g.Root)] = append(now.services[string(g.Root)], s.info())
		}
		if ports := g.ports(nil); len(ports) > 0 {
			now.ports[string(g.Root)] = ports.entries()
		}
	}
	before := v.view.Swap(now)
	close(before.stale)
	for _, g := range v.groups {
		root := string(g.Root)
		if !reflect.DeepEqual(before.services[root], now.services[root]) {
			v.options.Changed(root, now.services[root])
		}
		for _, s := range now.services[root] {
			if !slices.ContainsFunc(before.services[root], func(old Info) bool { return old.Name == s.Name && old.State == s.State }) {
				v.tell(root, s)
			}
		}
	}
}

func (v *Supervisor) tell(root string, s Info) {
	for observer := range v.observers.Range {
		(*observer.(*func(string, Info)))(root, s)
	}
}

// Stale returns a channel that is closed at the next change of any service. Take it before List.
func (v *Supervisor) Stale() <-chan struct{} { return v.view.Load().stale }

func errStopping() error { return fault.New(fault.Stopping, "the server is stopping") }
