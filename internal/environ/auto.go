package environ

import (
	"cmp"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

// A finder looks in one folder for the sign of one kind of environment.
type finder func(dir string, v variables) (location, bool)

// location is where a project's file says that its environment is.
type location struct {
	path   string
	source string // the file that says so, or a phrase
	kind   Kind   // the tool, where the environment's own files do not show it
	absent string // why there is no environment yet; auto looks further
	err    error  // why it cannot be told or used; auto stops
	// ignores is an environment in the folder that the tool has been told not to use.
	ignores string
	// repository is the one that holds path, if it may be another than the directory's.
	repository string
}

// finders are in the order in which auto tries them within one folder. A project's own tool
// comes before the folders that any tool may have left behind.
func finders() []finder {
	return []finder{
		findUV, findPoetry, findPipenv, findFolder(".venv"), findFolder("venv"), findPixi,
		findFolder(".conda"), findCondaFile, findIfEnvironment("env"), findIfEnvironment(".env"), findPyenv,
	}
}

// Candidate is an environment that a Survey came across.
type Candidate struct {
	// Env is the zero Env for a pin to none, and may be so if there is a Problem.
	Env Env
	// Spec names it for a Query.
	Spec string
	// Source tells a person where it was found.
	Source string
	// MachineWide is set if it would be listed for any directory.
	MachineWide bool
	// Problem says why auto does not take it, or is empty.
	Problem string
	Chosen  bool

	// err is set if auto fails here instead of looking further, since going on would run the
	// command in another environment than the project's.
	err error
	// remark is set if callers are to be told that it was passed over.
	remark bool
}

func (r *Resolver) resolveAuto(q Query) (Resolved, error) {
	dir, err := q.directory()
	if err != nil {
		// A pin here does not decide for a --cwd: whether a command runs on this machine or another
		// must not depend on which folders this one happens to have.
		if here, hereErr := (Query{CallerDir: q.CallerDir}).directory(); hereErr == nil {
			dirs, _ := projectDirs(here, q.Vars)
			if pin, ok := r.pinned(dirs); ok && pin.Env.Far != nil {
				err = fault.From(err).WithHint("For a directory on %s, pass --env %[1]s.", pin.Env.ID)
			}
		}
		return Resolved{}, err
	}
	var notes []string
	var env Env
	for c := range r.candidates(q, dir) {
		if c.err != nil {
			return Resolved{}, c.err
		}
		if c.Problem == "" {
			env = c.Env
			break
		}
		if c.remark {
			notes = append(notes, fmt.Sprintf("not using %s: %s; --env or 'berth envs --use' selects it all the same", c.Spec, c.Problem))
		}
	}
	resolved, err := r.place(env, q, dir)
	resolved.Notes = notes
	return resolved, err
}

// candidates yields what auto considers for a canonical directory, in its order.
func (r *Resolver) candidates(q Query, dir string) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		dirs, repository := projectDirs(dir, q.Vars)
		if pin, ok := r.pinned(dirs); ok && !yield(pin) {
			return
		}
		for _, at := range dirs {
			for s := range locations(at, q.Vars) {
				if !yield(r.candidateAt(s, cmp.Or(s.repository, repository))) {
					return
				}
			}
		}
		if c, ok := r.active(q.Vars, repository); ok {
			if c.Problem == "" && q.Dir != "" && canonical(q.CallerDir) != dir {
				c.Problem = "the directory is not the caller's own"
			}
			yield(c)
		}
	}
}

// locations yields what the finders see in one folder.
func locations(dir string, v variables) iter.Seq[location] {
	return func(yield func(location) bool) {
		var owner location
		for _, find := range finders() {
			s, ok := find(dir, v)
			if !ok {
				continue
			}
			if s.ignores != "" {
				owner = s
			} else if owner.ignores != "" && s.path == owner.ignores {
				s.absent, s.err = fmt.Sprintf("%s is set not to use it", owner.kind), nil
			}
			if !yield(s) {
				return
			}
		}
	}
}

// projectDirs lists dir and the folders above it, up to the repository's root, which it also
// returns. Outside a repository it stops below the home folder and below /.
func projectDirs(dir string, v variables) (dirs []string, repository string) {
	for at := dir; ; at = filepath.Dir(at) {
		dirs = append(dirs, at)
		if exists(at+"/.git") || exists(at+"/.hg") || exists(at+"/.jj") {
			return dirs, at
		}
		if at == "/" {
			home := canonical(v.home())
			return slices.DeleteFunc(dirs, func(above string) bool { return above != dir && within(home, above) }), ""
		}
	}
}

// candidateAt opens a location and applies the rules that keep auto from running a stranger's code.
func (r *Resolver) candidateAt(s location, repository string) Candidate {
	c := Candidate{Spec: s.path, Source: s.source, Problem: s.absent, err: s.err}
	if s.absent == "" && s.err == nil {
		c.Env, c.err = openPath(s.path)
		if c.Problem = r.whyUntrusted(s.path, repository); c.Problem != "" {
			c.remark, c.err = true, nil
		}
	}
	if c.err != nil {
		c.Problem = c.err.Error()
	}
	if s.kind != None && (c.Env.ID == "" || c.Env.Kind == Venv) {
		c.Env.Kind, c.Env.Label = s.kind, string(s.kind)
	}
	return c
}

// whyUntrusted says why auto must not pick the environment at path, or nothing. A link and what it
// leads to are both checked.
func (r *Resolver) whyUntrusted(path, repository string) string {
	for _, p := range slices.Compact([]string{filepath.Clean(path), canonical(path)}) {
		var st unix.Stat_t
		if unix.Lstat(p, &st) == nil && int(st.Uid) != os.Geteuid() {
			return fmt.Sprintf("another user (uid %d) owns it", st.Uid)
		}
		if repository == "" || !within(p, repository) {
			continue
		}
		switch tracked, err := r.index.tracks(repository, p); {
		case err != nil:
			return fmt.Sprintf("it may be checked into the repository (%v)", err)
		case tracked:
			return "it is checked into the repository"
		}
	}
	return ""
}

// active gives the environment that the caller has active.
func (r *Resolver) active(v variables, repository string) (Candidate, bool) {
	variable, id := activeIn(v)
	if id == "" {
		return Candidate{}, false
	}
	c := Candidate{Spec: id, Source: "active in the caller (" + variable + ")"}
	if filepath.IsAbs(id) {
		c = r.candidateAt(location{path: id, source: c.Source}, repository)
	} else if c.Env, c.err = r.openNamed(id); c.err != nil {
		c.Problem = c.err.Error()
	}
	// A variable left over from a deleted environment is no reason to refuse a command.
	c.err = nil
	return c, true
}
