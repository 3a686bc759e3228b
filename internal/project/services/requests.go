package services

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/store"
	"berth/terminals"
)

// keptRequests is how many tokens a project remembers: more than can be waiting when a server ends.
const keptRequests = 32

// Request names some of a project's services.
type Request struct {
	Root string
	// Names is empty for all of them.
	Names []string
	// Token is the caller's random name for the request. Asking again with it only waits.
	Token string
	// Vars are the caller's variables, or nil to keep those of the last.
	Vars []string
}

// A SetbackError is why a service did not come up.
type SetbackError struct {
	// Service is the one that ended, which may come before the one that was asked for.
	Service Info
	// Run is the one that ended, or zero if none was started.
	Run   terminals.RunID
	Cause *fault.Error
}

func (s *SetbackError) Error() string { return s.Cause.Message }
func (s *SetbackError) Unwrap() error { return s.Cause }

// lastSetback explains a service that is neither up nor on its way.
func (s *service) lastSetback() *SetbackError {
	switch {
	case s.setback != nil:
		return s.setback
	case s.Failure != nil:
		return &SetbackError{Service: s.info(), Run: s.info().Run(), Cause: s.Failure}
	}
	return &SetbackError{Service: s.info(), Cause: fault.New(fault.ServiceFailed, "%s was stopped", s.name())}
}

// Pending is a request that has been obeyed, and can be waited for.
type Pending struct {
	supervisor *Supervisor
	// check is called under the lock.
	check func() (over bool, err error)
	Root  string
	// Names are the services concerned.
	Names []string
}

// Wait calls changed now and after each change, until the request has had its effect. The error is a
// SetbackError if a service has ended instead of coming up.
func (p Pending) Wait(ctx context.Context, changed func()) error {
	for v := p.supervisor; ; {
		v.mu.Lock()
		stale := v.Stale()
		over, err := p.check()
		v.mu.Unlock()
		if changed(); over {
			return err
		}
		select {
		case <-stale:
		case <-v.ctx.Done():
			return errStopping()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Up takes the definitions of a file, and starts the services that are asked for with all that they
// come after, as far as they are not running or have changed. With no names, it also takes down what
// the file no longer has.
func (v *Supervisor) Up(q Request, file project.File) (Pending, error) {
	names := make([]string, len(file.Services))
	for i, s := range file.Services {
		names[i] = s.Name
	}
	for _, name := range q.Names {
		if !slices.Contains(names, name) {
			return Pending{}, project.NoSuchService(q.Root, name, names)
		}
	}
	all := len(q.Names) == 0
	if all {
		q.Names = names
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	g := v.group(q.Root)
	if g == nil {
		g = &group{Root: store.Text(q.Root)}
		v.groups = append(v.groups, g)
	}
	fresh := g.accept(q)
	if fresh {
		g.define(file, all)
	}
	return v.start(g, g.named(q.Names), fresh, nil)
}

// Restart ends the services that are named and starts them again, as they were last defined.
func (v *Supervisor) Restart(q Request) (Pending, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	g, named, err := v.lookUp(q)
	if err != nil {
		return Pending{}, err
	}
	if !slices.Contains(g.Requests, q.Token) {
		if err := v.checkAccepted(g, named); err != nil {
			return Pending{}, err
		}
	}
	return v.start(g, named, g.accept(q), named)
}

// Down stops the services that are named, each after those that come after it, and closes their terminals.
// One that was never up is down already.
func (v *Supervisor) Down(q Request) (Pending, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	g := cmp.Or(v.group(q.Root), &group{})
	named := slices.Clone(g.Services)
	if len(q.Names) > 0 {
		named = g.named(q.Names)
	}
	if q.Vars = nil; g.accept(q) && len(named) > 0 && v.ctx.Err() == nil {
		for _, s := range named {
			s.stop(removeTerminal)
		}
		v.advance(g)
	}
	return Pending{supervisor: v, Root: string(g.Root), Names: namesOf(named), check: func() (bool, error) {
		return !slices.ContainsFunc(named, func(s *service) bool { return s.Removal != keepAll }), nil
	}}, nil
}

func (s *service) stop(removal removal) {
	s.enter(Stopped)
	s.Removal, s.setback = max(s.Removal, removal), nil
	s.setback = s.lastSetback()
}

// The rest of this file needs the lock.

func (v *Supervisor) group(root string) *group {
	if i := slices.IndexFunc(v.groups, func(g *group) bool { return string(g.Root) == root }); i >= 0 {
		return v.groups[i]
	}
	return nil
}

func (v *Supervisor) lookUp(q Request) (*group, []*service, error) {
	g := cmp.Or(v.group(q.Root), &group{})
	for _, name := range q.Names {
		if g.find(name) == nil {
			return nil, nil, project.NoSuchService(q.Root, name, namesOf(g.Services))
		}
	}
	return g, g.named(q.Names), nil
}

// checkAccepted keeps a restart from ending a service that could not start again.
func (v *Supervisor) checkAccepted(g *group, services []*service) error {
	if !slices.ContainsFunc(services, func(s *service) bool { return !(environ.Query{Spec: s.Definition.Env}).Chooses() }) {
		return nil
	}
	_, err := v.options.Overlay(string(g.Root), envvar.Get(v.varsOf(g), "HOME"))
	return err
}

// varsOf falls back on the variables of the last client, and on the server's own, as after a reboot.
func (v *Supervisor) varsOf(g *group) []string {
	for _, vars := range [][]string{g.vars, v.options.Manager.ClientVars()} {
		if len(vars) > 0 {
			return vars
		}
	}
	return os.Environ()
}

func (g *group) named(names []string) []*service {
	return slices.DeleteFunc(slices.Clone(g.Services), func(s *service) bool { return !slices.Contains(names, s.name()) })
}

func namesOf(services []*service) (names []string) {
	for _, s := range services {
		names = append(names, s.name())
	}
	return names
}

// accept reports whether a request is new.
func (g *group) accept(q Request) (fresh bool) {
	if len(q.Vars) > 0 { // also from one that is asked again, of a server that may lack them
		g.vars = q.Vars
	}
	if slices.Contains(g.Requests, q.Token) {
		return false
	}
	if q.Token != "" {
		g.Requests = append(g.Requests[max(len(g.Requests)+1-keptRequests, 0):], q.Token)
	}
	return true
}

// define puts the file's services first, and with prune takes down the others.
func (g *group) define(file project.File, prune bool) {
	var defined []*service
	for _, definition := range file.Services {
		s := cmp.Or(g.find(definition.Name), &service{State: Stopped})
		if s.Definition.Port != definition.Port {
			s.Port = definition.Port.Number
		}
		s.Definition, s.Removal = definition, min(s.Removal, removeTerminal)
		defined = append(defined, s)
	}
	dropped := slices.DeleteFunc(g.Services, func(s *service) bool { return slices.Contains(defined, s) })
	for _, s := range dropped {
		if prune {
			s.stop(removeService)
		}
	}
	env, _ := json.Marshal(file.Env) // its types cannot fail
	g.Services, g.Env = slices.Concat(defined, dropped), fmt.Sprintf("%x", sha256.Sum256(env))
}

// start brings up the services and those that they come after, unless that has been asked before.
// Those in again are started even if they are up.
func (v *Supervisor) start(g *group, services []*service, fresh bool, again []*service) (Pending, error) {
	if v.ctx.Err() != nil {
		return Pending{}, errStopping()
	}
	wanted := g.needs(services...)
	if fresh {
		if err := v.assignPorts(g, wanted); err != nil {
			return Pending{}, err
		}
		for _, s := range wanted {
			switch forced := slices.Contains(again, s); {
			case forced && s.Launch != nil:
				s.Restarts++
			case forced:
			case (s.up() || s.State == Starting) && (again != nil || s.Digest == g.digest(s)):
				continue
			case s.State == Stopped:
				s.Restarts = 0
			}
			s.enter(Waiting)
		}
	}
	before := make([]*SetbackError, len(wanted))
	for i, s := range wanted {
		before[i] = s.setback
	}
	v.advance(g)
	return Pending{supervisor: v, Root: string(g.Root), Names: namesOf(wanted), check: func() (over bool, err error) {
		over = !slices.ContainsFunc(g.Services, func(s *service) bool { return s.Removal == removeService })
		for i, s := range wanted {
			if s.setback != before[i] || !s.up() && !s.coming() {
				return true, s.lastSetback()
			}
			over = over && s.up()
		}
		return over, nil
	}}, nil
}

// assignPorts gives a port to each service that lacks one. One that is about to start gets another if
// something else has taken its own meanwhile.
func (v *Supervisor) assignPorts(g *group, wanted []*service) (err error) {
	for _, s := range g.Services {
		idle := s.Launch == nil && s.Removal == keepAll && !s.up() && slices.Contains(wanted, s)
		if s.Definition.Port.Picked && (s.Port == 0 || idle && (portInUse(s.Port) || v.promised(s))) {
			if s.Port, err = v.freePort(); err != nil {
				return err
			}
		}
	}
	return nil
}
