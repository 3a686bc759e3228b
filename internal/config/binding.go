package config

import (
	"errors"
	"fmt"
	"strings"

	"berth/internal/command"
	"berth/keymap"
)

var errNotABinding = errors.New(`a key takes an action's name, a list of them, "none", or a table such as { run = "a command" }`)

// The fields of a key's table. It has one of the first three.
const (
	doField     = "do"
	runField    = "run"
	shellField  = "shell"
	ifField     = "if"
	unlessField = "unless"
)

func bindingField(name string) (string, error) {
	fields := []string{doField, runField, shellField, ifField, unlessField}
	i, err := choose("field", name, fields)
	return fields[i], err
}

// readBinding reads a key's value, or else the fields of its table, whose paths have so many parts.
// What takes a key away does nothing.
func readBinding(v value, fields []entry, depth int) (binding keymap.Binding, err error) {
	if len(fields) == 0 && !v.isTable() {
		return binding, setActions(&binding, v)
	}
	effects, given := 0, map[string]bool{}
	for _, e := range fields {
		name, err := bindingField(e.path[depth-1])
		switch {
		case err != nil:
			return binding, err
		case len(e.path) > depth || given[name]:
			return binding, errNotABinding
		case e.undecodable():
			return binding, errNotUTF8
		}
		if given[name] = true; name != ifField && name != unlessField {
			effects++
		}
		if err := setBindingField(&binding, name, e.value); err != nil {
			return binding, err
		}
	}
	if effects != 1 {
		return binding, errors.New("a key's table takes one of do, run and shell, and may have if or unless")
	}
	return binding, nil
}

func setBindingField(binding *keymap.Binding, name string, v value) error {
	if name == doField {
		return setActions(binding, v)
	}
	isPattern := name == ifField || name == unlessField
	if bad := !v.isScalar() || notALine(v.text); bad && isPattern {
		return fmt.Errorf(`%s takes a regular expression for a program's name, as in "n?vim"`, name)
	} else if bad {
		return fmt.Errorf("%s takes one line for the shell", name)
	}
	switch name {
	case runField:
		binding.Command = v.text
	case shellField:
		binding.Shell = v.text
	case ifField:
		binding.If = v.text
	case unlessField:
		binding.Unless = v.text
	}
	if _, err := keymap.ProgramPattern(v.text); isPattern && err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

// setActions reads an action, or a list of them.
func setActions(binding *keymap.Binding, v value) error {
	texts, ok := v.strings()
	if !ok || len(texts) == 0 {
		return errNotABinding
	}
	var steps []string
	for _, text := range texts {
		step, err := actionBinding(text)
		switch {
		case err != nil:
			return err
		case len(texts) == 1:
			binding.Action, binding.Do = step.Action, step.Do
			return nil
		case step == keymap.Binding{}:
			return fmt.Errorf("%q takes a key away, and cannot stand in a list", unbound)
		}
		steps = append(steps, step.Action.String()+step.Do)
	}
	binding.Steps = &steps
	return nil
}

// actionBinding reads an action's name, however it is spelled, and any arguments after it.
func actionBinding(text string) (keymap.Binding, error) {
	action, err := chooseAction(text, command.Actions())
	switch {
	case action != nil:
		return action.Binding(), nil
	case err == nil:
		return keymap.Binding{}, nil
	}
	name, arguments, _ := strings.Cut(strings.TrimSpace(text), " ")
	if action, _ = chooseAction(name, command.Actions()); action == nil {
		return keymap.Binding{}, notAnAction(text, err)
	}
	binding := keymap.Binding{Do: action.Name + " " + strings.TrimSpace(arguments)}
	_, err = command.Bound(binding)
	return binding, err
}
