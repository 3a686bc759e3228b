// Package trust owns which project files the user has accepted. Nothing in a berth.toml applies
// before that. What runs does so on request, which is itself the acceptance, so only the parts that
// apply unasked are remembered: the session's name, and [env].
package trust

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/project"
	"berth/internal/store"
)

const (
	version = 1
	// keptEnvs lets a person go back and forth between branches without being asked each time.
	keptEnvs = 16
)

// Store is a folder with a record for each project. Any process may use it.
type Store struct{ Dir string }

type record struct {
	Root store.Text `json:"root"`
	Name string     `json:"name,omitzero"`
	// Envs are the digests of the [env] tables that were accepted, the latest first. They may hold
	// secrets, so their text is not kept. An empty one stands for no table.
	Envs []string `json:"envs"`
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

func digestOf(env environ.Definition) string {
	data, _ := json.Marshal(struct { // its types cannot fail
		Base  string            `json:"base,omitempty"`
		Files []string          `json:"files,omitempty"`
		Vars  map[string]string `json:"vars,omitempty"`
		Path  []string          `json:"path,omitempty"`
		Setup string            `json:"setup,omitempty"`
	}{env.Base, env.Files, env.Vars, env.Path, env.Setup})
	if string(data) == "{}" {
		return ""
	}
	return digest(data)
}

// HasEnv reports whether a file has an [env] to accept.
func HasEnv(file project.File) bool { return digestOf(file.Env) != "" }

func (s Store) path(root string) string {
	return filepath.Join(s.Dir, digest([]byte(root))[:32]+".json")
}

// load gives a project that was never accepted a record without Envs.
func (s Store) load(root string) (record, error) {
	r, err := store.Load[record](s.path(root), version)
	if errors.Is(err, fs.ErrNotExist) {
		// A record that was set aside may have had an [env], which runs must not go without.
		if _, err := os.Lstat(s.path(root) + store.DamagedSuffix); err != nil {
			return record{}, nil //nolint:nilerr // There is no record of either kind.
		}
		err = store.ErrDamaged
	}
	if errors.Is(err, store.ErrDamaged) {
		return record{Envs: []string{"unknown"}}, nil
	}
	return r, err
}

// Accept records what a project's file holds now. A project without one has the zero File.
func (s Store) Accept(root string, file project.File) error {
	r, err := s.load(root)
	env := digestOf(file.Env)
	if err == nil && (r.Name != file.Name || len(r.Envs) == 0 || r.Envs[0] != env) {
		earlier := slices.DeleteFunc(r.Envs, func(old string) bool { return old == env })
		err = store.Save(s.path(root), version, record{store.Text(root), file.Name, append([]string{env}, earlier[:min(len(earlier), keptEnvs-1)]...)})
	}
	if err != nil {
		return fault.New(fault.Storage, "cannot record that %s is accepted: %v", plain.Printable(root), err)
	}
	return nil
}

// Forget makes a project one that was never accepted.
func (s Store) Forget(root string) error {
	for _, path := range []string{s.path(root), s.path(root) + store.DamagedSuffix} {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fault.New(fault.Storage, "cannot forget %s: %v", plain.Printable(root), err)
		}
	}
	return nil
}

// Name returns the session's name in the file as it was last accepted, if any.
func (s Store) Name(root string) string {
	r, _ := s.load(root) // a run says what is wrong with it
	return r.Name
}

// Knows reports whether a project's file was ever accepted.
func (s Store) Knows(root string) bool {
	r, _ := s.load(root) // a run says what is wrong with it
	return r.Envs != nil
}

// Awaits reports whether a directory's project has a berth.toml that was never accepted.
func (s Store) Awaits(dir, home string) bool {
	root := project.Find(dir, home)
	if _, err := os.Lstat(filepath.Join(root, project.FileName)); err != nil || root == "" {
		return false
	}
	return !s.Knows(root)
}

// Overlay is an environ.FindOverlay. It fails where a project has relied on an [env] that its file
// no longer holds.
func (s Store) Overlay(dir, home string) (*environ.Overlay, error) {
	root, r, err := s.governing(dir, home)
	if err != nil {
		return nil, fault.New(fault.BadEnvironment, "cannot tell what was accepted for %s: %v", plain.Printable(root), err)
	}
	if !slices.ContainsFunc(r.Envs, func(env string) bool { return env != "" }) {
		return nil, nil
	}
	path := filepath.Join(root, project.FileName)
	file, err := Read(root)
	switch env := digestOf(file.Env); {
	case err == nil && env != "" && slices.Contains(r.Envs, env):
		return &environ.Overlay{File: path, Root: root, Definition: file.Env}, nil
	case env == "" && r.Envs[0] == "":
		return nil, nil
	case err != nil:
		return nil, fault.New(fault.BadEnvironment, "the project's [env] cannot be read: %v", err).
			WithHint("Correct the file, or pass --env to do without it.")
	case file.Path == "":
		return nil, fault.New(fault.BadEnvironment, "%s is gone, and with it the project's [env]", plain.Printable(path)).
			WithHint("Run 'berth trust' there to go on without it.")
	default:
		return nil, fault.New(fault.BadEnvironment, "the [env] of %s has changed since it was accepted", plain.Printable(path)).
			WithHint("Read it, then run 'berth trust' or 'berth up' there.")
	}
}

// governing returns the record of a directory's project. A folder on the way there that has one is
// a project whose file has gone.
func (s Store) governing(dir, home string) (root string, _ record, _ error) {
	if _, err := os.Stat(s.Dir); errors.Is(err, fs.ErrNotExist) {
		return "", record{}, nil
	}
	root = project.Find(dir, home)
	for at := dir; ; at = filepath.Dir(at) {
		r, err := s.load(at)
		if err != nil || at == root || len(r.Envs) > 0 && r.Envs[0] != "" || at == filepath.Dir(at) {
			return at, r, err
		}
	}
}

// Root returns the folder whose file `berth trust` accepts for a directory, or "".
func (s Store) Root(dir, home string) string {
	if root, r, _ := s.governing(dir, home); r.Envs != nil {
		return root
	}
	return project.Find(dir, home)
}

// Read reads a project's berth.toml, and gives the zero File if it has none.
func Read(root string) (project.File, error) {
	if _, err := os.Lstat(filepath.Join(root, project.FileName)); errors.Is(err, fs.ErrNotExist) {
		return project.File{}, nil
	}
	return project.Load(root)
}
