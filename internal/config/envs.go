package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"berth/internal/environ"
)

// define applies an entry under [env]. The fields are those that environ.Definition tags.
func (r *reader) define(e entry) error {
	name := e.path[1]
	if len(e.path) == 2 && !e.value.isTable() {
		return fmt.Errorf("an environment is a table with a name, as in [env.dev], and %q goes inside one", name)
	}
	if r.config.Envs == nil {
		r.config.Envs = map[string]environ.Definition{}
	}
	definition, known := r.config.Envs[name]
	if !known {
		r.lines["env."+name] = e.line
	}
	var err error
	if len(e.path) > 2 {
		err = r.setEnvField(&definition, e)
	}
	r.config.Envs[name] = definition
	return err
}

func envFields() []string {
	var names []string
	for field := range reflect.TypeFor[environ.Definition]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("toml"), ",")
		names = append(names, name)
	}
	return names
}

func (r *reader) setEnvField(definition *environ.Definition, e entry) error {
	fields := envFields()
	i, err := choose("field", e.path[2], fields)
	if err != nil {
		return err
	}
	name, inner := "env."+e.path[1]+"."+fields[i], e.path[3:]
	switch field := reflect.ValueOf(definition).Elem().Field(i).Addr().Interface().(type) {
	case *string:
		if len(inner) > 0 || !e.value.isScalar() {
			return fmt.Errorf("%s takes one string", name)
		}
		*field = e.value.text
	case *[]string:
		list, ok := e.value.strings()
		if len(inner) > 0 || !ok {
			return fmt.Errorf(`%s takes a list of strings, as in ["a", "b"]`, name)
		}
		*field = list
	case *map[string]string:
		if len(inner) == 0 && e.value.isTable() {
			r.lines[name] = e.line
			return nil
		}
		if len(inner) != 1 || !e.value.isScalar() {
			return fmt.Errorf(`%s takes names and strings, as in { NAME = "value" }`, name)
		}
		if *field == nil {
			*field = map[string]string{}
		}
		(*field)[inner[0]] = e.value.text
		name += "." + inner[0]
	default:
		return fmt.Errorf("%s cannot be set in the config", name)
	}
	return r.claim(name, e.line)
}

// checkEnvs validates each environment as a whole. One with a mistake is dropped, since half of
// it could run a command in the wrong place.
func (r *reader) checkEnvs() {
	for _, name := range r.faultyEnvs {
		delete(r.config.Envs, name)
	}
	for _, name := range slices.Sorted(maps.Keys(r.config.Envs)) {
		if err := r.config.Envs[name].Validate(name); err != nil {
			r.mistakes = append(r.mistakes, mistake{r.envLine(name, err), err})
			delete(r.config.Envs, name)
		}
	}
}

// envLine finds the line that a validation error is about.
func (r *reader) envLine(name string, err error) int {
	table := "env." + name
	if bad, ok := errors.AsType[*environ.FieldError](err); ok {
		field := table + "." + bad.Field
		return cmp.Or(r.lines[field+"."+bad.Variable], r.lines[field], r.lines[table])
	}
	return r.lines[table]
}
