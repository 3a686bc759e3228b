package workspace

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"berth/internal/envvar"
	"berth/internal/gitbranch"
	"berth/internal/project"
	"berth/terminals"
)

// origin is where a terminal's key lies, which decides the session that it joins.
type origin struct {
	// dir is the home folder for a terminal on another machine.
	dir, home string
	// project is the root of dir's project, if it has one, and names are those for its session.
	project    string
	repository string
	names      []string
}

// originOf reads the disk, so the lock must not be held.
func (w *Workspace) originOf(spec terminals.Spec) origin {
	home := cmp.Or(envvar.Get(spec.Vars, "HOME"), "/")
	if spec.Place.Project != "" {
		spec.Dir, spec.Env.Far = spec.Place.Project, nil
	}
	if spec.Env.Far != nil {
		return origin{dir: home, home: home}
	}
	o := origin{dir: spec.Dir, home: home, project: project.Find(spec.Dir, home)}
	if o.project != "" {
		o.names, o.repository = project.Names(o.project, w.givenName(o.project)), gitbranch.Find(o.project).Repository
	}
	return o
}

func (w *Workspace) givenName(root string) string {
	if w.options.ProjectName == nil {
		return ""
	}
	return w.options.ProjectName(root)
}

// FollowProjectName follows a change to what is accepted of a project, whose file gave the former
// name, if any. Its session takes the new one, unless a person has named it.
func (w *Workspace) FollowProjectName(root, former string) {
	given := w.givenName(root)
	before, now := slices.Concat(project.Names(root, former), project.Names(root, "")), project.Names(root, given)
	w.mu.Lock()
	defer w.mu.Unlock()
	if s := w.sessionOfProject(root); s != nil && given != former && slices.Contains(before, s.name) {
		s.name = ""
		s.name = w.freeName(now)
	}
	w.changed()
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
		w.adopt(s, o)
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
		w.adopt(s, o)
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
		if byPerson || slices.Contains(o.names, word) {
			w.adopt(s, o)
		}
	}
	return s
}

// adopt makes a new session that of the project at its root, if there is one that has none, and puts
// it after those of the same repository.
func (w *Workspace) adopt(s *session, o origin) {
	if o.project == "" || s.root != o.project || w.sessionOfProject(s.root) != nil {
		return
	}
	s.ofProject, s.repository = true, o.repository
	for i, other := range slices.Backward(w.sessions[:len(w.sessions)-1]) {
		if other.repository == s.repository && s.repository != "" {
			w.sessions = slices.Insert(without(w.sessions, s), i+1, s)
			return
		}
	}
}

func (w *Workspace) mainSession(home string) *session {
	if s := w.sessionWithName(MainSession); s != nil {
		return s
	}
	return w.newSession(MainSession, home)
}

// looksLikeID reports whether an id may one day hide a name.
func looksLikeID(name string) bool {
	return len(name) > 1 && strings.ContainsAny(name[:1], "stw") && strings.Trim(name[1:], "0123456789") == ""
}

// freeName returns the first of the names that no session has or will need, or else the first with a number.
func (w *Workspace) freeName(names []string) string {
	free := func(name string) bool {
		return name != MainSession && !looksLikeID(name) && w.sessionWithName(name) == nil
	}
	if i := slices.IndexFunc(names, free); i >= 0 {
		return names[i]
	}
	for n := 2; ; n++ {
		if name := names[0] + "-" + strconv.Itoa(n); free(name) {
			return name
		}
	}
}
