package project

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"berth/internal/environ"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/plain"
)

// VariableFile is the one that a Procfile's processes get their variables from.
const VariableFile = ".env"

// As in foreman, the first process has the first port, and each next one is a step higher.
const firstPort, portStep = 5000, 100

// Procfile returns the path of a folder's Procfile, or "". One for development comes first, since
// the other is then for production.
func Procfile(dir string) string {
	for _, name := range []string{"Procfile.dev", "Procfile"} {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return filepath.Join(dir, name)
		}
	}
	return ""
}

// IsProcfile reports whether a path is named as one.
func IsProcfile(path string) bool { return strings.HasPrefix(filepath.Base(path), "Procfile") }

// ReadProcfile returns a Procfile's processes as services that each want a port.
func ReadProcfile(path string) ([]Service, error) {
	services, mistakes := readProcfile(path)
	return services, firstOf(path, mistakes)
}

// LoadProcfile is ReadProcfile with the variables and ports that foreman would give a caller with those variables.
func LoadProcfile(path string, vars []string) (File, error) {
	services, err := ReadProcfile(path)
	if err != nil {
		return File{}, err
	}
	set := map[string]string{}
	if file := filepath.Join(filepath.Dir(path), VariableFile); HasVariableFile(filepath.Dir(path)) {
		if err = checkOwner(file); err == nil {
			set, err = environ.ReadVariables(file, vars)
		}
		if err != nil {
			return File{}, fault.New(fault.BadConfig, "%s", plain.Printable(err.Error()))
		}
	}
	given := cmp.Or(set["PORT"], envvar.Get(vars, "PORT"))
	first, err := strconv.ParseUint(cmp.Or(given, strconv.Itoa(firstPort)), 10, 16)
	if err != nil || first == 0 || int(first)+portStep*(len(services)-1) > maxPort {
		return File{}, fault.New(fault.BadConfig, "PORT is %q, which cannot be the first port of %s", given, plain.Printable(path))
	}
	digest := ""
	if len(set) > 0 {
		digest = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", set))) // fmt sorts a map
	}
	for i := range services {
		s := &services[i]
		s.Port = Port{Picked: given == "", Number: int(first) + i*portStep}
		s.Vars, s.DotEnv = map[string]string{"PS": s.Name + ".1"}, digest
	}
	return File{Path: path, Services: services}, nil
}

// HasVariableFile is false for a folder of that name, which is most likely a venv.
func HasVariableFile(dir string) bool {
	info, err := os.Stat(filepath.Join(dir, VariableFile))
	return err == nil && !info.IsDir()
}

func readProcfile(path string) ([]Service, []error) {
	text, err := readText(path)
	if err != nil {
		return nil, []error{err}
	}
	services, mistakes := parseProcfile(text)
	return services, describeMistakes(path, mistakes)
}

func parseProcfile(text string) (services []Service, mistakes []mistake) {
	for i, line := range strings.Split(text, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' || len(mistakes) == maxMistakes {
			continue
		}
		name, run, found := strings.Cut(line, ":")
		name, run = strings.TrimSpace(name), strings.TrimSpace(run)
		var cause string
		switch {
		case !found || !ValidServiceName(name):
			cause = "a line reads name: command, and a name has only letters, digits, _, - and ."
		case run == "" || strings.Contains(run, "\x00"):
			cause = name + " needs a command, without a NUL"
		case slices.ContainsFunc(services, func(s Service) bool { return PortVariable(s.Name) == PortVariable(name) }):
			cause = name + " is there twice"
		case len(services) == MaxServices:
			return nil, append(mistakes, mistake{i + 1, "there are more than " + strconv.Itoa(MaxServices) + " processes, which is the limit"})
		default:
			// Heroku's release is a task, whose end must not count as a failure.
			services = append(services, Service{Name: name, Run: run, Port: Port{Picked: true}, Once: name == "release"})
			continue
		}
		mistakes = append(mistakes, mistake{i + 1, cause})
	}
	if services == nil && mistakes == nil {
		mistakes = []mistake{{1, "there is no process; a line reads name: command"}}
	}
	return services, mistakes
}
