package environ

import (
	"os"
	"path/filepath"
	"strings"

	"berth/internal/fault"
)

// venvMarker is the file by which Python itself recognizes a virtual environment.
const venvMarker = "pyvenv.cfg"

const projectFolder = "a folder of the project"

// venvPlace is whether a tool has been told to keep its environment in the project's .venv.
type venvPlace uint8

const (
	placeUnset venvPlace = iota
	placeInside
	placeOutside
)

func placeOf(inside bool) venvPlace {
	if inside {
		return placeInside
	}
	return placeOutside
}

// findFolder looks for an environment in a folder of that name, as python -m venv, uv and editors
// make them.
func findFolder(name string) finder {
	return func(dir string, _ variables) (location, bool) {
		path := dir + "/" + name
		s := location{path: path, source: projectFolder}
		if !isDir(path) {
			if target, err := os.Readlink(path); err == nil && !exists(path) {
				s.err = fault.New(fault.BadEnvironment, "%s is broken: it links to %s, which is gone", path, target).
					WithHint("Remove the link, or " + doWithout)
			}
			return s, s.err != nil
		}
		if kindOf(path) == None {
			s.absent = "it has no pyvenv.cfg or conda-meta"
		}
		return s, true
	}
}

// findIfEnvironment is findFolder for a name that more often means something else, such as a
// variable file.
func findIfEnvironment(name string) finder {
	return func(dir string, _ variables) (location, bool) {
		path := dir + "/" + name
		return location{path: path, source: projectFolder}, isDir(path) && kindOf(path) != None
	}
}

// openVenv describes the virtual environment at a canonical prefix, whichever tool made it.
func openVenv(prefix string) (Env, error) {
	if err := checkVenv(prefix); err != nil {
		return Env{}, err
	}
	env := Env{ID: prefix, Label: filepath.Base(prefix), Kind: Venv}
	for _, line := range readLines(prefix + "/" + venvMarker) {
		if key, _, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(key), "uv") {
			env.Kind = UV
		}
	}
	return env, nil
}

func checkVenv(prefix string) error {
	if !isProgram(prefix+"/bin/python") && !isProgram(prefix+"/bin/python3") {
		return fault.New(fault.BadEnvironment, "%s is broken: its bin/python is missing, or links to an interpreter that is gone", prefix).
			WithHint("Create the environment again, or " + doWithout)
	}
	return nil
}

// venvActivation does what bin/activate would, without sourcing it: the script is the project's
// code, exists only for some shells, and names the old path after a move.
func venvActivation(prefix, label string) Activation {
	return Activation{
		Set:     []Var{{"VIRTUAL_ENV", prefix}, {"VIRTUAL_ENV_PROMPT", label}},
		Unset:   []string{"PYTHONHOME"},
		Path:    []string{prefix + "/bin"},
		Require: []string{prefix + "/" + venvMarker},
	}
}
