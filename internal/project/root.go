package project

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/plain"
)

// CanonicalDir returns the directory that --cwd names for a caller.
func CanonicalDir(dir, callerDir string, vars []string) (string, error) {
	found, err := environ.NewResolver("", nil).Resolve(environ.Query{Spec: "none", Dir: dir, CallerDir: callerDir, Vars: vars})
	return found.Dir, err
}

// RootFor returns the ServicesRoot of a CanonicalDir or, if there is none, the directory itself.
func RootFor(dir, callerDir string, vars []string) (string, error) {
	dir, err := CanonicalDir(dir, callerDir, vars)
	if err != nil {
		return "", err
	}
	return cmp.Or(ServicesRoot(dir, envvar.Get(vars, "HOME")), dir), nil
}

// LoadServices reads a root's berth.toml or, if it has none, its Procfile for a caller with these variables.
func LoadServices(root string, vars []string) (File, error) {
	file, err := Load(root)
	if path := Procfile(root); errors.Is(err, fs.ErrNotExist) && path != "" {
		return LoadProcfile(path, vars)
	}
	return file, err
}

// NoSuchService is the error for a name that is not among those of a project's services.
func NoSuchService(root, name string, known []string) error {
	cause := fault.New(fault.NoService, "%s has no service %s", plain.Printable(root), plain.Printable(name))
	if len(known) == 0 {
		return cause.WithHint("Run 'berth up' to start those of its berth.toml.")
	}
	return cause.WithHint("It has %s.", strings.Join(known, ", "))
}
