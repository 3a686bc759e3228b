package ui

import (
	"cmp"

	"berth/internal/environ"
	"berth/terminals"
)

// here describes the focused terminal's project or, with no tabs, the client's directory.
func (m *Model) here() (terminals.Spec, bool) {
	if t := m.view.Focus.Terminal; t != nil {
		return m.caller(nil).Spec(t.Spec().Env, t.Spec().Dir), true
	}
	resolved, err := m.opts.Envs.Resolve(environ.Query{CallerDir: m.opts.Dir, Vars: m.opts.Vars})
	if err != nil {
		m.fail(err)
	}
	return m.caller(nil).Spec(resolved.Env, resolved.Dir), err == nil
}

// localDir is the directory on this machine that the person has in mind.
func (m *Model) localDir() string {
	if t := m.view.Focus.Terminal; t != nil && t.Spec().Env.Far == nil {
		return cmp.Or(t.Cwd(), t.Spec().Dir)
	}
	return m.opts.Dir
}

// submit starts a run that nobody waits for and shows its terminal.
func (m *Model) submit(request terminals.Request) { m.report(m.server().Run(request, m.caller(nil))) }
