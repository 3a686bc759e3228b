package environ

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
)

// The two words of --env that name no environment.
const (
	specAuto = "auto"
	specNone = "none"
)

// The next steps that several errors name.
const (
	seeEnvs   = "Run 'berth envs' to see what this directory has."
	doWithout = "do without it: pass --env none, or run 'berth envs --use none'."
)

// Resolver finds and activates environments. It is safe for concurrent use.
type Resolver struct {
	definitions func() map[string]Definition
	findOverlay FindOverlay
	pins        pins
	index       indexMemo
	helpers     helperMemo
}

// NewResolver makes a Resolver that keeps pins in pinsFile and asks definitions, which may be nil,
// for the config's current environments.
func NewResolver(pinsFile string, definitions func() map[string]Definition) *Resolver {
	if definitions == nil {
		definitions = func() map[string]Definition { return nil }
	}
	return &Resolver{pins: pins{file: pinsFile}, definitions: definitions}
}

// Query is a caller's request for an environment and a directory.
type Query struct {
	// Spec is --env as written. Empty means auto.
	Spec string
	// Dir is --cwd as written, or empty.
	Dir string
	// CallerDir is where relative paths start.
	CallerDir string
	// Vars are the caller's variables, with whatever it has active.
	Vars []string
}

// Chooses reports whether the query names an environment, and does not leave it to auto.
func (q Query) Chooses() bool { return q.Spec != "" && q.Spec != specAuto }

// Resolved is the answer to a Query.
type Resolved struct {
	Env Env
	// Dir is canonical and exists. On another machine it is as written, and empty for the home there.
	Dir string
	// Notes are remarks for the caller's stderr, such as an environment that auto passed over.
	Notes []string
}

// Resolve answers a query. It changes nothing and starts no program.
func (r *Resolver) Resolve(q Query) (Resolved, error) {
	if !q.Chooses() {
		return r.resolveAuto(q)
	}
	env, err := r.find(q.Spec, q.CallerDir, q.Vars)
	if err != nil {
		return Resolved{}, err
	}
	return r.place(env, q, "")
}

// place completes a query whose environment is known. local is its directory on this machine, if
// that has been worked out already.
func (r *Resolver) place(env Env, q Query, local string) (_ Resolved, err error) {
	resolved := Resolved{Env: env, Dir: local}
	switch {
	case env.Far != nil:
		resolved.Dir = q.Dir
	case local == "":
		if resolved.Dir, err = q.directory(); err != nil {
			return Resolved{}, err
		}
	}
	if env.isNamed() {
		if _, err := r.readLayers(env, resolved.Dir, Deactivated(q.Vars)); err != nil {
			return Resolved{}, err
		}
	}
	return resolved, nil
}

// find reads any spec but auto. Relative paths start at dir.
func (r *Resolver) find(spec, dir string, v variables) (Env, error) {
	switch {
	case spec == specNone:
		return Env{}, nil
	case isPathSpec(spec):
		return openPath(v.absolute(spec, dir))
	}
	if _, defined := r.definitions()[spec]; !defined {
		return findWord(spec, dir, v)
	}
	if others := wordPrefixes(spec, dir, v); len(others) > 0 {
		return Env{}, ambiguous(spec, append([]string{"[env." + spec + "] in the config"}, others...))
	}
	return r.openNamed(spec)
}

// findWord finds the one folder or conda environment that a bare word names.
func findWord(word, dir string, v variables) (Env, error) {
	switch prefixes := wordPrefixes(word, dir, v); {
	case len(prefixes) > 1:
		return Env{}, ambiguous(word, prefixes)
	case len(prefixes) == 1:
		return openPath(prefixes[0])
	case dir != "" && exists(dir+"/"+word):
		return openPath(dir + "/" + word)
	}
	return Env{}, fault.New(fault.BadEnvironment,
		"no environment is called %q: it is not in the config, a folder here or a conda environment", word).
		WithHint(seeEnvs)
}

func wordPrefixes(word, dir string, v variables) []string {
	prefixes := condaPrefixes(word, v)
	if folder := dir + "/" + word; dir != "" && kindOf(folder) != None {
		if folder = canonical(folder); !slices.Contains(prefixes, folder) {
			return append([]string{folder}, prefixes...)
		}
	}
	return prefixes
}

func ambiguous(word string, meanings []string) error {
	return fault.New(fault.BadEnvironment, "%q is ambiguous: it names %s", word, strings.Join(meanings, " and ")).
		WithHint("Give a path to choose a folder, or rename one of them.")
}

func isPathSpec(spec string) bool {
	return strings.Contains(spec, "/") || strings.HasPrefix(spec, ".") || spec == "~"
}

// directory gives the query's directory on this machine, in canonical form.
func (q Query) directory() (string, error) {
	path := q.CallerDir
	if q.Dir != "" {
		path = variables(q.Vars).absolute(q.Dir, q.CallerDir)
	}
	if q.CallerDir == "" && !filepath.IsAbs(q.Dir) && !strings.HasPrefix(q.Dir, "~") {
		return "", fault.New(fault.BadDirectory, "the current directory is gone").
			WithHint("Change to another one, or pass an absolute --cwd.")
	}
	dir, err := filepath.EvalSymlinks(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", fault.New(fault.BadDirectory, "no such directory: %s", filepath.Clean(path))
	case err == nil && !isDir(dir):
		return "", fault.New(fault.BadDirectory, "%s is not a directory", filepath.Clean(path))
	case err == nil:
		err = unix.Access(dir, unix.X_OK)
	}
	if err != nil {
		return "", fault.New(fault.BadDirectory, "cannot enter %s: %v", filepath.Clean(path), cause(err))
	}
	return asStored(dir), nil
}
