package environ

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"berth/internal/fault"
)

// conda, mamba and micromamba share one layout.
const (
	condaMarker = "conda-meta"
	condaBase   = "base"
)

func openConda(prefix string) Env {
	return Env{ID: prefix, Label: filepath.Base(condaName(prefix)), Kind: Conda}
}

// condaName is what conda calls a prefix: base, its name in an envs folder, or else its path.
func condaName(prefix string) string {
	switch {
	case filepath.Base(filepath.Dir(prefix)) == "envs":
		return filepath.Base(prefix)
	case isDir(prefix + "/condabin"):
		return condaBase
	}
	return prefix
}

// findCondaFile finds the environment that an environment.yml names.
func findCondaFile(dir string, v variables) (location, bool) {
	file := dir + "/environment.yml"
	if !exists(file) {
		if file = dir + "/environment.yaml"; !exists(file) {
			return location{}, false
		}
	}
	s := location{source: file, kind: Conda}
	var document yaml.Node
	var declared struct{ Name string }
	err := readYAML(file, &document)
	if err == nil && len(document.Content) == 1 && document.Content[0].Kind == yaml.MappingNode {
		if err = document.Decode(&declared); err != nil {
			err = fmt.Errorf("%s: %w", file, err)
		}
	}
	if err != nil {
		// Other programs have files of this name, so it matters only where conda has environments.
		if s.absent = strings.Join(strings.Fields(err.Error()), " "); len(condaPrefixes("", v)) > 0 {
			s.err = unreadable("conda", errors.New(s.absent))
		}
		return s, true
	}
	name := declared.Name
	if name == "" || isPathSpec(name) {
		return location{}, false
	}
	switch prefixes := condaPrefixes(name, v); len(prefixes) {
	case 0:
		s.absent = "conda has no environment called " + name
		roots := condaRoots(v)
		if _, err := condaEnvsDirs(roots, v); err != nil && len(roots) > 0 {
			s.err = unreadable("conda", err)
		}
	case 1:
		s.path = prefixes[0]
	default:
		s.err = fault.New(fault.BadEnvironment, "%s: the name %q is ambiguous: it names %s", file, name, strings.Join(prefixes, " and ")).
			WithHint("Choose one with 'berth envs --use PATH'.")
	}
	return s, true
}

// condaPrefixes gives the canonical prefixes that have a name, or with "" all that are known.
func condaPrefixes(name string, v variables) []string {
	roots := condaRoots(v)
	var paths []string
	if name == "" || name == condaBase {
		paths = slices.Clone(roots)
	}
	dirs, _ := condaEnvsDirs(roots, v) // environments.txt still lists what conda has made
	for _, dir := range dirs {
		names := []string{name}
		if name == "" {
			names = list(dir)
		}
		for _, name := range names {
			paths = append(paths, dir+"/"+name)
		}
	}
	for _, known := range readLines(v.home() + "/.conda/environments.txt") {
		if !strings.Contains(known, pixiEnvs) && (name == "" || condaName(known) == name) {
			paths = append(paths, known)
		}
	}
	var prefixes []string
	for _, path := range paths {
		if isDir(path + "/" + condaMarker) {
			if prefix := canonical(path); !slices.Contains(prefixes, prefix) {
				prefixes = append(prefixes, prefix)
			}
		}
	}
	return prefixes
}

// condaRoots lists the installations that the variables point to, and those in the usual places.
func condaRoots(v variables) []string {
	roots := []string{v.get("MAMBA_ROOT_PREFIX"), v.get("CONDA_ROOT")}
	conda, _ := v.program("conda")
	mamba, _ := v.program("mamba")
	for _, program := range []string{v.get("CONDA_EXE"), conda, mamba} {
		if program != "" {
			roots = append(roots, filepath.Dir(filepath.Dir(canonical(program))))
		}
	}
	for _, name := range []string{"miniforge3", "mambaforge", "miniconda3", "anaconda3", "micromamba"} {
		roots = append(roots, v.home()+"/"+name)
	}
	roots = append(roots, v.folder("XDG_DATA_HOME", ".local/share")+"/mamba", "/opt/conda")
	return slices.DeleteFunc(roots, func(root string) bool { return !filepath.IsAbs(root) || !exists(root) })
}

// condaEnvsDirs lists the folders that hold environments by name. The error is that of the first
// settings file that cannot be read, whose folders are then missing.
func condaEnvsDirs(roots []string, v variables) (dirs []string, err error) {
	home := v.home()
	dirs = []string{home + "/.conda/envs"}
	settings := []string{v.get("CONDARC"), v.get("MAMBARC"), home + "/.condarc", home + "/.mambarc",
		home + "/.conda/.condarc", v.folder("XDG_CONFIG_HOME", ".config") + "/conda/.condarc"}
	for _, root := range roots {
		dirs = append(dirs, root+"/envs")
		settings = append(settings, root+"/.condarc")
	}
	for _, name := range []string{"CONDA_ENVS_PATH", "CONDA_ENVS_DIRS"} {
		dirs = append(dirs, filepath.SplitList(v.get(name))...)
	}
	for _, file := range settings {
		var condarc struct {
			Dirs []string `yaml:"envs_dirs"`
			Path []string `yaml:"envs_path"`
		}
		err = cmp.Or(err, readYAML(file, &condarc))
		for _, dir := range slices.Concat(condarc.Dirs, condarc.Path) {
			dirs = append(dirs, v.absolute(expand(dir, v.lookup), home))
		}
	}
	return dirs, err
}

// leaveConda undoes conda's and pixi's activation as far as variables show it: what the scripts
// saved comes back, and what points into an active prefix goes.
func (v *variables) leaveConda() {
	if v.get("CONDA_PREFIX") == "" {
		return
	}
	var prefixes []string
	for _, entry := range slices.Clone(*v) {
		name, value, _ := strings.Cut(entry, "=")
		switch {
		case name == "CONDA_PREFIX" || strings.HasPrefix(name, "CONDA_PREFIX_"):
			if prefix := filepath.Clean(value); filepath.IsAbs(prefix) && !within("/usr/local", prefix) {
				prefixes = append(prefixes, prefix)
			}
			v.unset(name)
		case strings.HasPrefix(name, "CONDA_BACKUP_"):
			v.set(strings.TrimPrefix(name, "CONDA_BACKUP_"), value)
			v.unset(name)
		case strings.HasPrefix(name, "CONDA_STACKED_"), strings.HasPrefix(name, "PIXI_PROJECT_"), strings.HasPrefix(name, "PIXI_ENVIRONMENT_"):
			v.unset(name)
		}
	}
	v.unset("CONDA_DEFAULT_ENV", "CONDA_PROMPT_MODIFIER", "CONDA_SHLVL", "PIXI_IN_SHELL", "PIXI_PROMPT")
	for _, prefix := range prefixes {
		declared, _ := condaVars(prefix) // a file that cannot be read has set nothing
		for _, set := range declared {
			if v.get(set.Name) == set.Value {
				v.unset(set.Name)
			}
		}
		v.dropInside(prefix)
	}
}

// dropInside removes the paths inside prefix from every variable, except the ways to conda itself,
// to other environments and to the shell.
func (v *variables) dropInside(prefix string) {
	for _, entry := range slices.Clone(*v) {
		name, value, _ := strings.Cut(entry, "=")
		if !strings.Contains(value, prefix) || strings.Contains(name, "CONDA_") || strings.HasPrefix(name, "MAMBA_") ||
			strings.HasPrefix(name, "BERTH_") || slices.Contains([]string{"SHELL", "HOME", "PWD", "OLDPWD"}, name) {
			continue
		}
		kept := slices.DeleteFunc(filepath.SplitList(value), func(path string) bool {
			return within(path, prefix) && path != prefix+"/condabin"
		})
		if len(kept) == 0 {
			v.unset(name)
		} else {
			v.set(name, strings.Join(kept, ":"))
		}
	}
}
