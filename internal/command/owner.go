package command

import (
	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/terminals"
)

// These are for a person at a client. Unlike the actions that make a terminal, they go to the owner
// of a terminal key, as `berth open` and `berth run` do.

// Open goes to the terminal that owns a directory and an environment, which auto has picked unless it is chosen.
// A new one joins the session of its project, or else the caller's.
func (s Server) Open(env environ.Env, dir string, chosen bool, caller Caller) error {
	spec := caller.Spec(env, dir)
	spec.EnvChosen = chosen
	if env.Far == nil && s.Workspace.HasOwnSession(dir, envvar.Get(caller.Vars, "HOME")) {
		spec.Place = terminals.Place{}
	}
	opening, err := s.Manager.Open(spec, false)
	if err != nil {
		return err
	}
	defer opening.Release()
	_ = s.Workspace.Focus(caller.Client, opening.Terminal.ID()) // a shell that has failed already is reported as that
	return nil
}

// RunLine is Run for a line, in the directory and environment of the caller's terminal or, with no
// tabs, in the caller's directory.
func (s Server) RunLine(line string, caller Caller) error {
	if caller.Terminal == 0 {
		here, err := s.Envs.Resolve(environ.Query{CallerDir: caller.Dir, Vars: caller.Vars})
		if err != nil {
			return err
		}
		return s.Run(terminals.Request{Spec: caller.Spec(here.Env, here.Dir), Line: line}, caller)
	}
	t, err := s.Manager.Get(caller.Terminal)
	if err != nil {
		return err
	}
	spec := caller.Spec(t.Spec().Env, t.Spec().Dir)
	spec.EnvChosen = t.Spec().EnvChosen
	return s.Run(terminals.Request{Spec: spec, Line: line}, caller)
}

// Run starts a run that nobody waits for, and shows the terminal that it starts in.
func (s Server) Run(request terminals.Request, caller Caller) error {
	request.NoWait = true
	ticket, err := s.Manager.Submit(request)
	if err == nil {
		s.Workspace.ShowRun(caller.Client, ticket.Run)
	}
	return err
}

// Spec describes a terminal that the caller asks for. A new one joins the caller's session.
func (c Caller) Spec(env environ.Env, dir string) terminals.Spec {
	return terminals.Spec{Env: env, Dir: dir, Vars: c.Vars, Size: c.Size, ByPerson: true, Place: terminals.Place{Beside: c.Terminal}}
}
