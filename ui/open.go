package ui

import (
	"cmp"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/project"
	"berth/terminals"
)

// spec describes a terminal that this client asks for. A new one joins the client's session.
func (m *Model) spec(env environ.Env, dir string) terminals.Spec {
	return terminals.Spec{Env: env, Dir: dir, Vars: m.opts.Vars, Size: m.paneSize(), ByPerson: true, Place: terminals.Place{Beside: m.view.Focus.Info.ID}}
}

// here describes the focused terminal's project or, with no tabs, the client's directory.
func (m *Model) here() (terminals.Spec, bool) {
	if t := m.view.Focus.Terminal; t != nil {
		return m.spec(t.Spec().Env, t.Spec().Dir), true
	}
	resolved, err := m.opts.Envs.Resolve(environ.Query{CallerDir: m.opts.Dir, Vars: m.opts.Vars})
	if err != nil {
		m.fail(err)
	}
	return m.spec(resolved.Env, resolved.Dir), err == nil
}

// localDir is the directory on this machine that the person has in mind.
func (m *Model) localDir() string {
	if t := m.view.Focus.Terminal; t != nil && t.Spec().Env.Far == nil {
		return cmp.Or(t.Cwd(), t.Spec().Dir)
	}
	return m.opts.Dir
}

// open goes to the terminal that owns a directory and the environment that the person chose, creating it if needed.
// A project's goes in the session of that project.
func (m *Model) open(env environ.Env, dir string) {
	spec := m.spec(env, dir)
	spec.EnvChosen = true
	if m.config.ProjectSessions && env.Far == nil && project.Find(dir, envvar.Get(spec.Vars, "HOME")) != "" {
		spec.Place = terminals.Place{}
	}
	opening, err := m.opts.Manager.Open(spec, false)
	if err != nil {
		m.fail(err)
		return
	}
	defer opening.Release()
	m.focus(opening.Terminal.ID())
}

// submit starts a run that nobody waits for and shows its terminal. It returns nil on failure.
func (m *Model) submit(request terminals.Request) *terminals.Run {
	request.NoWait = true
	ticket, err := m.opts.Manager.Submit(request)
	if err != nil {
		m.fail(err)
		return nil
	}
	m.opts.Workspace.ShowRun(m.client, ticket.Run)
	return ticket.Run
}
