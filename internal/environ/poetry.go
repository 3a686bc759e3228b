package environ

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"runtime"
	"slices"
	"strings"

	"berth/internal/fault"
)

// findPoetry finds the venv that Poetry keeps outside the project, as NAME-HASH-pyX.Y in its
// virtualenvs folder. Asking Poetry would take most of a second. Where Poetry uses the project's
// .venv, that is left to findFolder.
func findPoetry(dir string, v variables) (location, bool) {
	if !exists(dir + "/pyproject.toml") {
		return location{}, false
	}
	return findPoetryOn(runtime.GOOS, dir, v)
}

func findPoetryOn(system, dir string, v variables) (first location, found bool) {
	for i, folders := range poetryLayouts(system, v) {
		s, ok := findPoetryIn(folders, dir, v)
		if s.path != "" {
			return s, ok
		} else if i == 0 {
			first, found = s, ok
		}
	}
	return first, found
}

func findPoetryIn(folders poetryFolders, dir string, v variables) (location, bool) {
	manifest := dir + "/pyproject.toml"
	s := location{source: manifest, kind: Poetry}
	// The user's settings have no say in a project that may not be Poetry's.
	usesPoetry := exists(dir+"/poetry.lock") || exists(dir+"/poetry.toml")
	settings, err := readPoetrySettings(dir, v, folders)
	if err != nil {
		s.err = err
		return s, usesPoetry
	}
	if settings.place == placeOutside {
		s.ignores = dir + "/.venv"
	} else if isDir(dir + "/.venv") {
		return location{}, false
	}
	if !settings.creates {
		s.absent = "Poetry's virtualenvs.create is off"
		return s, usesPoetry
	}
	home, tag := settings.virtualenvs, "-"+pathHash(dir)
	names := slices.DeleteFunc(list(home), func(name string) bool { return !strings.Contains(name, tag+"-py") })
	if len(names) > 1 {
		if names, s.err = poetryCurrent(names, home, manifest, tag); s.err != nil {
			return s, true
		}
	}
	switch len(names) {
	case 0:
		s.absent = "not created yet: run 'poetry install'"
		return s, usesPoetry
	case 1:
		s.path = home + "/" + names[0]
	default:
		s.err = fault.New(fault.BadEnvironment, "%s is ambiguous: Poetry has %s for it in %s",
			manifest, strings.Join(names, " and "), home).WithHint("Run 'poetry env use' to choose one.")
	}
	return s, true
}

// pathHash is how Poetry and Pipenv tell projects of the same name apart.
func pathHash(path string) string {
	sum := sha256.Sum256([]byte(path))
	return base64.URLEncoding.EncodeToString(sum[:6])
}

// poetryCurrent narrows a folder's environments to those of the project's present name, and those
// to the one chosen by `poetry env use`.
func poetryCurrent(names []string, home, manifest, tag string) ([]string, error) {
	type named struct{ Name string }
	var project struct {
		Project named
		Tool    struct{ Poetry named }
	}
	var chosen map[string]struct{ Minor string }
	if err := cmp.Or(readTOML(manifest, &project), readTOML(home+"/envs.toml", &chosen)); err != nil {
		return nil, unreadable("Poetry", err)
	}
	wanted := lettersOf(cmp.Or(project.Project.Name, project.Tool.Poetry.Name))
	var current []string
	for _, name := range names {
		stem, minor, _ := strings.Cut(name, tag+"-py")
		// Poetry keeps 42 characters of the name.
		if letters := lettersOf(stem); letters != wanted && (len(stem) < 42 || !strings.HasPrefix(wanted, letters)) {
			continue
		}
		if chosen[stem+tag].Minor == minor {
			return []string{name}, nil
		}
		current = append(current, name)
	}
	if len(current) == 0 {
		return names, nil
	}
	return current, nil
}

// lettersOf reduces a name to what every version of Poetry's normalization keeps.
func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(name))
}
