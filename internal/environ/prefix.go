package environ

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"berth/internal/fault"
)

// kindOf tells by its files what sort of environment a folder is: Venv, Conda, Pyenv or None.
func kindOf(prefix string) Kind {
	switch {
	case exists(prefix + "/" + venvMarker):
		return Venv
	case isDir(prefix + "/" + condaMarker):
		return Conda
	case isPyenvVersion(prefix):
		return Pyenv
	}
	return None
}

// openPath opens the environment that a path names: its folder, its bin, or a file in its bin.
func openPath(path string) (Env, error) {
	// Only the folder is resolved: bin/python itself links to an interpreter that many share.
	target := path
	if parent, name := filepath.Split(path); !isDir(path) && exists(parent) {
		if bin := canonical(parent); filepath.Base(bin) == "bin" && (name == "python" || exists(path)) {
			target = bin
		}
	}
	prefix, err := filepath.EvalSymlinks(target)
	if errors.Is(err, fs.ErrNotExist) {
		return Env{}, notEnvironment(filepath.Clean(path), "it does not exist")
	} else if err != nil {
		return Env{}, notEnvironment(filepath.Clean(path), cause(err).Error())
	}
	prefix = asStored(prefix)
	kind := kindOf(prefix)
	if kind == None && filepath.Base(prefix) == "bin" {
		prefix = filepath.Dir(prefix)
		kind = kindOf(prefix)
	}
	switch kind {
	case Venv:
		return openVenv(prefix)
	case Conda:
		if env, ok := openPixi(prefix); ok {
			return env, nil
		}
		return openConda(prefix), nil
	case Pyenv:
		return Env{ID: prefix, Label: filepath.Base(prefix), Kind: Pyenv}, nil
	default:
		return Env{}, notEnvironment(filepath.Clean(path), "it has no pyvenv.cfg or conda-meta")
	}
}

func notEnvironment(path, reason string) error {
	return fault.New(fault.BadEnvironment, "%s is not an environment: %s", path, reason).WithHint(seeEnvs)
}

// activatePrefix activates an environment that is a folder.
func (r *Resolver) activatePrefix(ctx context.Context, env Env, v variables) (Activation, error) {
	switch kind := kindOf(env.ID); {
	case kind == Venv:
		return venvActivation(env.ID, env.Label), checkVenv(env.ID)
	case kind == Conda && env.Kind == Pixi:
		return r.activatePixi(ctx, env.ID, v)
	case kind == Conda:
		return r.activateConda(ctx, env.ID, v)
	case kind == Pyenv:
		return pyenvActivation(env.ID), nil
	}
	return Activation{}, fault.New(fault.BadEnvironment, "the environment %s is gone", env.ID).WithHint(seeEnvs)
}
