package environ

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/fault"
)

// layer is one definition of those that a named environment is built from.
type layer struct {
	name string
	// field names it in an error, and dir is where its relative paths start.
	field, dir string
	Definition
	files []assignment
}

// stack is a named environment, read but not yet activated.
type stack struct {
	// base is what the lowest layer builds on, if that is on this machine.
	base Env
	// layers are in the order in which they apply: the lowest first.
	layers []layer
}

// chain follows a definition's bases through the config.
func (r *Resolver) chain(name string) ([]layer, *Far, error) {
	definitions := r.definitions()
	var layers []layer
	var far *Far
	for {
		d, defined := definitions[name]
		switch {
		case !defined && len(layers) == 0:
			return nil, nil, fault.New(fault.BadEnvironment, "the config has no [env.%s]", name).WithHint(seeEnvs)
		case !defined:
			slices.Reverse(layers)
			return layers, far, nil
		case slices.ContainsFunc(layers, func(l layer) bool { return l.name == name }):
			return nil, nil, fault.New(fault.BadEnvironment, "env.%s.base: the environment builds on itself", name)
		case far != nil && d.far() != nil:
			return nil, nil, fault.New(fault.BadEnvironment, "env.%s.base: %s leads to another machine too", layers[len(layers)-1].name, name).
				WithHint("For a jump host, use ProxyJump in ssh's config.")
		}
		if err := d.Validate(name); err != nil {
			return nil, nil, fault.New(fault.BadEnvironment, "%v", err)
		}
		if far == nil {
			far = d.far()
		}
		layers = append(layers, layer{name: name, field: "env." + name, Definition: d})
		name = d.Base
	}
}

func (r *Resolver) openNamed(name string) (Env, error) {
	_, far, err := r.chain(name)
	if err != nil {
		return Env{}, err
	}
	env := Env{ID: name, Label: name, Kind: Named, Far: far}
	if far != nil {
		if env.Kind = Wrapper; far.SSH != "" {
			env.Kind = SSH
		}
	}
	return env, nil
}

// readLayers reads everything that a named environment needs in dir, and starts no program.
func (r *Resolver) readLayers(env Env, dir string, v variables) (stack, error) {
	layers, far, err := r.chain(env.ID)
	if err != nil {
		return stack{}, err
	}
	if !far.Equal(env.Far) {
		return stack{}, fault.New(fault.BadEnvironment, "env.%s leads to another machine than when its terminal was opened", env.ID).
			WithHint("Close that terminal, or pass --if-busy new.")
	}
	s := stack{layers: layers}
	if far == nil {
		if s.base, err = r.findBase(layers[0].Base, dir, v); err != nil {
			return stack{}, layers[0].inField("base", err)
		}
	} else if err := checkFar(layers); err != nil {
		return stack{}, err
	}
	for i := range layers {
		layers[i].dir = dir
		if err := layers[i].readFiles(v); err != nil {
			return stack{}, err
		}
	}
	return s, nil
}

func (l *layer) readFiles(v variables) error {
	for _, file := range l.Files {
		assignments, err := readVariableFile(filepath.Clean(v.absolute(file, l.dir)))
		if err != nil {
			return l.inField("files", err)
		}
		l.files = append(l.files, assignments...)
	}
	return nil
}

// findBase reads a base that is not in the config. Its auto is the project's own environment.
func (r *Resolver) findBase(spec, dir string, v variables) (Env, error) {
	if spec == "" {
		return Env{}, nil
	}
	if spec != specAuto {
		return r.find(spec, dir, v)
	}
	for c := range r.candidates(Query{Vars: v}, dir) {
		if !c.Env.isNamed() && (c.err != nil || c.Problem == "") {
			return c.Env, c.err
		}
	}
	return Env{}, nil
}

func (l *layer) inField(field string, err error) error {
	inner := fault.From(err)
	return &fault.Error{Code: fault.BadEnvironment, Message: l.field + "." + field + ": " + inner.Message, Hint: inner.Hint}
}

func (r *Resolver) activateNamed(ctx context.Context, env Env, dir string, v variables) (Activation, error) {
	s, err := r.readLayers(env, dir, v)
	if err != nil {
		return Activation{}, err
	}
	return r.activateStack(ctx, s, env, dir, v)
}

func (r *Resolver) activateStack(ctx context.Context, s stack, env Env, dir string, v variables) (a Activation, err error) {
	locate := func(path, dir string) string {
		if env.Far != nil {
			return farPath(path, dir)
		}
		return filepath.Clean(v.absolute(path, dir))
	}
	switch base := s.layers[0].Base; {
	case s.base.ID != "":
		if a, err = r.activatePrefix(ctx, s.base, v); err != nil {
			return Activation{}, s.layers[0].inField("base", err)
		}
	case env.Far != nil && isPathSpec(base):
		prefix := locate(base, dir)
		a = venvActivation(prefix, filepath.Base(prefix))
	}
	lookup := func(name string) (string, bool) {
		if i := slices.IndexFunc(a.Set, func(set Var) bool { return set.Name == name }); i >= 0 {
			return a.Set[i].Value, true
		}
		switch name {
		case "PATH":
			return strings.Join(slices.Concat(a.Path, v.path()), ":"), true
		case "PWD":
			return dir, true
		}
		return v.lookup(name)
	}
	var setup []string
	for _, l := range s.layers {
		for _, assigned := range l.files {
			if !shellOwned(assigned.name) {
				a.setOrPrepend(Var{assigned.name, assigned.value(lookup)}, v)
			}
		}
		for _, name := range slices.Sorted(maps.Keys(l.Vars)) {
			a.set(name, l.Vars[name])
		}
		for _, folder := range slices.Backward(l.Path) {
			a.prepend(locate(folder, l.dir))
		}
		// A file's PATH=~/bin:$PATH means what it does in a shell.
		for i, folder := range a.Path {
			if atHome(folder) {
				a.Path[i] = locate(folder, l.dir)
			}
		}
		if l.Setup != "" {
			setup = append(setup, l.Setup)
		}
	}
	a.Setup = strings.Join(setup, "\n")
	return a, nil
}
