package environ

import (
	"path/filepath"
	"slices"
	"strings"
)

// findPipenv finds the venv that Pipenv keeps outside the project, as FOLDER-HASH in WORKON_HOME.
// Where Pipenv uses the project's .venv, that is left to findFolder.
func findPipenv(dir string, v variables) (location, bool) {
	pipfile := dir + "/Pipfile"
	if !exists(pipfile) {
		return location{}, false
	}
	s := location{path: pipenvOutside(dir, v), source: pipfile, kind: Pipenv}
	switch where, err := pipenvPlace(pipfile, v); {
	case err != nil && isDir(dir+"/.venv") && exists(s.path):
		// With only one of the two, a Pipfile that is being edited keeps its environment.
		s.err = unreadable("Pipenv", err)
	case isDir(dir + "/.venv"):
		// Which of the two wins has changed twice.
		if where == placeOutside && pipenvSince(v, 2023, 11, 14) {
			s.ignores = dir + "/.venv"
		} else if where != placeUnset || !exists(s.path) || !pipenvSince(v, 2026, 2) {
			return location{}, false
		}
	case where == placeInside && !exists(dir+"/.venv"):
		s.path = dir + "/.venv"
	}
	if kindOf(s.path) == None {
		s.absent = "not created yet: run 'pipenv install'"
	}
	return s, true
}

// pipenvOutside gives the path of a project's environment if that is not its .venv folder.
func pipenvOutside(dir string, v variables) string {
	home := v.folder("XDG_DATA_HOME", ".local/share") + "/virtualenvs"
	if workon := v.get("WORKON_HOME"); workon != "" {
		home = v.absolute(expand(workon, v.lookup), dir)
	}
	name := v.get("PIPENV_CUSTOM_VENV_NAME")
	if name == "" {
		name = pipenvName(filepath.Base(dir)) + "-" + pathHash(dir+"/Pipfile")
		if python := v.get("PIPENV_PYTHON"); python != "" {
			name += "-" + filepath.Base(python)
		}
	}
	// A .venv that is a file holds the environment's name or path.
	if lines := readLines(dir + "/.venv"); len(lines) > 0 {
		if name = lines[0]; strings.Contains(name, "/") {
			home = dir
		}
	}
	return filepath.Clean(v.absolute(name, home))
}

func pipenvPlace(pipfile string, v variables) (venvPlace, error) {
	on := func(value string) bool {
		return !slices.Contains([]string{"0", "false", "no", "off"}, strings.ToLower(value))
	}
	if value := v.get("PIPENV_VENV_IN_PROJECT"); value != "" {
		return placeOf(on(value)), nil
	}
	if value := v.get("PIPENV_NO_VENV_IN_PROJECT"); value != "" {
		return placeOf(!on(value)), nil
	}
	var file struct {
		Pipenv struct {
			InProject *bool `toml:"venv_in_project"`
		}
	}
	switch err := readTOML(pipfile, &file); {
	case err == nil && file.Pipenv.InProject == nil, !pipenvSince(v, 2026):
		return placeUnset, nil
	case err != nil:
		return placeUnset, err
	}
	return placeOf(*file.Pipenv.InProject), nil
}

// pipenvSince reports whether the Pipenv in PATH is of that release or later, by the name of its
// package's metadata. One that does not show its release, such as a shim, is taken to be current.
func pipenvSince(v variables, release ...int) bool {
	program, ok := v.program("pipenv")
	if !ok {
		return true
	}
	lib := filepath.Dir(filepath.Dir(canonical(program))) + "/lib/"
	for _, python := range list(lib) {
		if !strings.HasPrefix(python, "python") {
			continue
		}
		for _, name := range slices.Concat(list(lib+python+"/site-packages"), list(lib+python+"/dist-packages")) {
			if rest, ok := strings.CutPrefix(name, "pipenv-"); ok {
				if installed := releaseNumbers(strings.TrimSuffix(rest, filepath.Ext(rest))); installed != nil {
					return slices.Compare(installed, release) >= 0
				}
			}
		}
	}
	return true
}

// pipenvName makes a folder's name safe for a #! line, as Pipenv does.
func pipenvName(folder string) string {
	name := []rune(folder)
	for i, r := range name {
		if strings.ContainsRune(" &$`!*@\"()[]\\\r\n\t", r) {
			name[i] = '_'
		}
	}
	return string(name[:min(len(name), 42)])
}
