package workspace

import (
	"cmp"
	"slices"
	"strconv"

	"berth/internal/envvar"
	"berth/internal/project"
	"berth/terminals"
)

// origin is where a terminal's key lies, which decides the session that it joins.
type origin struct {
	// dir is the home folder for a terminal on another machine.
	dir, home string
	// project is the root of dir's project, if it has one, and names are those for its session.
	project string
	names   []string
}

// originOf reads the disk, so the lock must not be held.
func originOf(spec terminals.Spec) origin {
	home := cmp.Or(envvar.Get(spec.Vars, "HOME"), "/")
	if spec.Env.Far != nil {
		return origin{dir: home, home: home}
	}
	o := origin{dir: spec.Dir, home: home, project: project.Find(spec.Dir, home)}
	if o.project != "" {
		o.names = project.Names(o.project)
	}
	return o
}

func (o origin) root() string { return cmp.Or(o.project, o.dir) }

// HasOwnSession reports whether the terminals of a local directory belong in a project's session.
func (w *Workspace) HasOwnSession(dir, home string) bool {
	return w.options.ProjectSessions() && project.Find(dir, home) != ""
}

// The rest of this file needs mu held.

// sessionFor returns the session that a new tab joins, and makes it if need be.
func (w *Workspace) sessionFor(place placement) *session {
	o := place.origin
	if place.NewSession != nil && w.sessionWithName(place.NewSession.Name) == nil {
		s := w.newSession(place.NewSession.Name, cmp.Or(place.NewSession.Root, o.root()))
		s.ofProject = s.root == o.project && w.sessionOfProject(s.root) == nil
		return s
	}
	if place.NewSession != nil {
		return w.sessionWithName(place.NewSession.Name) // another request was quicker
	}
	beside := w.panes[place.Beside]
	switch {
	case beside != nil && (place.Cut != nil || place.session == ""):
		return beside.tab.session
	case place.session != "":
		return w.namedSession(place.session, o, !place.asked)
	case !w.options.ProjectSessions() && len(w.sessions) > 0:
		return cmp.Or(w.sessionWithName(MainSession), w.sessions[0])
	case !w.options.ProjectSessions() || o.project == "":
		return w.mainSession(o.home)
	}
	s := w.sessionOfProject(o.project)
	if s == nil {
		s = w.newSession(w.freeName(o.names), o.project)
		s.ofProject = true
	}
	return s
}

// namedSession returns the session that a request names. A new one becomes its project's if a
// person makes it, or if it has the name that that would get.
func (w *Workspace) namedSession(word string, o origin, byPerson bool) *session {
	s := w.sessionCalled(word)
	switch {
	case s != nil:
	case word == MainSession:
		s = w.mainSession(o.home)
	default:
		s = w.newSession(word, o.root())
		s.ofProject = o.project != "" && (byPerson || slices.Contains(o.names, word)) && w.sessionOfProject(s.root) == nil
	}
	return s
}

func (w *Workspace) mainSession(home string) *session {
	if s := w.sessionWithName(MainSession); s != nil {
		return s
	}
	return w.newSession(MainSession, home)
}

// freeName returns the first of the names that no session has or will need, or else the first with a number.
func (w *Workspace) freeName(names []string) string {
	free := func(name string) bool { return name != MainSession && w.sessionWithName(name) == nil }
	if i := slices.IndexFunc(names, free); i >= 0 {
		return names[i]
	}
	for n := 2; ; n++ {
		if name := names[0] + "-" + strconv.Itoa(n); free(name) {
			return name
		}
	}
}
