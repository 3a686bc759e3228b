package environ

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/internal/fault"
)

// findPyenv finds the first version that a .python-version names among those that pyenv has.
func findPyenv(dir string, v variables) (location, bool) {
	file := dir + "/.python-version"
	if !exists(file) {
		return location{}, false
	}
	s := location{source: file, kind: Pyenv}
	versions := v.folder("PYENV_ROOT", ".pyenv") + "/versions"
	lines := readLines(file)
	if len(lines) == 0 {
		s.absent = "it names no version"
		return s, true
	}
	for _, line := range lines {
		name := strings.Fields(line)[0]
		if name == "system" {
			s.absent = "it names the system's Python"
			return s, true
		}
		if version, installed := pyenvVersion(versions, name); installed {
			s.path = versions + "/" + version
			return s, true
		}
	}
	switch wanted := strings.Fields(lines[0])[0]; {
	case !isDir(versions):
		s.absent = "pyenv is not installed"
	case exists(dir + "/pyproject.toml"):
		// uv writes this file too, and fetches the version itself.
		s.absent = "pyenv does not have " + wanted
	default:
		s.err = fault.New(fault.BadEnvironment, "%s asks for Python %s, which is not in %s", file, wanted, versions).
			WithHint("Install it with pyenv, or " + doWithout)
	}
	return s, true
}

// pyenvVersion gives the version of that name or, as pyenv does, the latest release that starts so.
func pyenvVersion(versions, wanted string) (string, bool) {
	if !filepath.IsLocal(wanted) {
		return "", false
	}
	if isDir(versions + "/" + wanted) {
		return wanted, true
	}
	wanted = strings.TrimPrefix(wanted, "python-")
	var best string
	var bestNumbers []int
	for _, name := range list(versions) {
		if name == wanted {
			return name, true
		}
		if rest, ok := strings.CutPrefix(name, wanted+"."); ok {
			if numbers := releaseNumbers(rest); slices.Compare(numbers, bestNumbers) > 0 {
				best, bestNumbers = name, numbers
			}
		}
	}
	return best, best != ""
}

// releaseNumbers reads "12.1". It gives nil for a pre-release or a variant, such as "13.0rc1".
func releaseNumbers(s string) []int {
	var numbers []int
	for part := range strings.SplitSeq(s, ".") {
		n, err := strconv.Atoi(part)
		if err != nil {
			return nil
		}
		numbers = append(numbers, n)
	}
	return numbers
}

// isPyenvVersion reports whether prefix is an interpreter that pyenv built, or a Python installed
// elsewhere that is linked into its versions folder.
func isPyenvVersion(prefix string) bool {
	return isProgram(prefix+"/bin/python") && prefix != "/usr" && prefix != "/" &&
		(filepath.Base(filepath.Dir(prefix)) == "versions" ||
			slices.ContainsFunc(list(prefix+"/lib"), func(name string) bool {
				return strings.HasPrefix(name, "python") && exists(prefix+"/lib/"+name+"/os.py")
			}))
}

// pyenvActivation goes round the shims, so it works in shells without `pyenv init`.
func pyenvActivation(prefix string) Activation {
	return Activation{Path: []string{prefix + "/bin"}, Require: []string{prefix + "/bin/python"}}
}
