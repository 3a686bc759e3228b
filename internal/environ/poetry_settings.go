package environ

import (
	"cmp"
	"path/filepath"
	"strings"
)

// poetryFolders are the folders that Poetry has by default.
type poetryFolders struct {
	configs     []string
	cache, data string
}

// poetryLayouts gives the folders of each Poetry that a system may have, the current one's first.
// On macOS, older ones ignore the XDG variables.
func poetryLayouts(system string, v variables) []poetryFolders {
	layout := func(v variables, config, cache, data string) poetryFolders {
		return poetryFolders{
			configs: []string{v.folder("XDG_CONFIG_HOME", config) + "/pypoetry"},
			cache:   v.folder("XDG_CACHE_HOME", cache) + "/pypoetry",
			data:    v.folder("XDG_DATA_HOME", data) + "/pypoetry",
		}
	}
	if system != "darwin" {
		return []poetryFolders{layout(v, ".config", ".cache", ".local/share")}
	}
	const support, caches = "Library/Application Support", "Library/Caches"
	older := layout(variables{"HOME=" + v.home()}, support, caches, support)
	older.configs = append(older.configs, v.home()+"/Library/Preferences/pypoetry")
	return []poetryFolders{layout(v, support, caches, support), older}
}

// poetrySettings are those of Poetry's settings that say where a project's environment is.
type poetrySettings struct {
	virtualenvs string // the folder of the environments outside projects
	place       venvPlace
	creates     bool
}

// readPoetrySettings applies variables, then the project's file, then the user's.
func readPoetrySettings(dir string, v variables, folders poetryFolders) (poetrySettings, error) {
	if config := v.get("POETRY_CONFIG_DIR"); config != "" {
		folders.configs = []string{config}
	}
	files := []string{dir + "/poetry.toml"}
	for _, config := range folders.configs {
		files = append(files, config+"/config.toml")
	}
	cache, data, path := v.get("POETRY_CACHE_DIR"), v.get("POETRY_DATA_DIR"), v.get("POETRY_VIRTUALENVS_PATH")
	inProject, create := poetrySwitch(v, "POETRY_VIRTUALENVS_IN_PROJECT"), poetrySwitch(v, "POETRY_VIRTUALENVS_CREATE")
	for _, name := range files {
		var file struct {
			Cache       string `toml:"cache-dir"`
			Data        string `toml:"data-dir"`
			Virtualenvs struct {
				Path      string
				Create    *bool
				InProject *bool `toml:"in-project"`
			}
		}
		if err := readTOML(name, &file); err != nil {
			return poetrySettings{}, unreadable("Poetry", err)
		}
		cache, data, path = cmp.Or(cache, file.Cache), cmp.Or(data, file.Data), cmp.Or(path, file.Virtualenvs.Path)
		inProject, create = cmp.Or(inProject, file.Virtualenvs.InProject), cmp.Or(create, file.Virtualenvs.Create)
	}
	path = cmp.Or(path, "{cache-dir}/virtualenvs")
	// Each of the two folders may be given in terms of the other.
	for range 2 {
		path = strings.ReplaceAll(path, "{cache-dir}", cmp.Or(cache, folders.cache))
		path = strings.ReplaceAll(path, "{data-dir}", cmp.Or(data, v.get("POETRY_HOME"), folders.data))
	}
	path = strings.ReplaceAll(path, "{project-dir}", dir)
	settings := poetrySettings{virtualenvs: filepath.Clean(v.absolute(path, dir)), creates: create == nil || *create}
	if inProject != nil {
		settings.place = placeOf(*inProject)
	}
	return settings, nil
}

// poetrySwitch reads a variable as Poetry does. It is nil if the variable is not set.
func poetrySwitch(v variables, name string) *bool {
	value, set := v.lookup(name)
	if !set {
		return nil
	}
	return new(value == "1" || strings.EqualFold(value, "true"))
}
