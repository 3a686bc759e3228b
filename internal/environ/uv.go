package environ

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// findUV looks where uv keeps a project's environment: in the .venv of its workspace's root, or
// where UV_PROJECT_ENVIRONMENT says.
func findUV(dir string, v variables) (sighting, bool) {
	if !exists(dir + "/pyproject.toml") {
		return sighting{}, false
	}
	s := sighting{source: dir + "/uv.lock"}
	root, member := uvWorkspaceOf(dir)
	if member {
		s.source = filepath.Join(root, "pyproject.toml")
		// A member may be a submodule, and the root's environment is the outer repository's.
		_, s.repository = projectDirs(root, v)
	} else if root = dir; !exists(s.source) {
		return sighting{}, false
	}
	moved := v.get("UV_PROJECT_ENVIRONMENT")
	if s.path = v.absolute(cmp.Or(moved, ".venv"), root); moved != "" {
		s.kind = UV
	}
	if kindOf(s.path) == None {
		s.kind, s.absent = UV, "not created yet: run 'uv sync'"
		return s, member || moved != "" // findFolder tells what is amiss with a project's own .venv
	}
	return s, true
}

// uvManifest is what a pyproject.toml says about workspaces.
type uvManifest struct {
	Tool struct {
		UV struct {
			Managed   *bool
			Workspace *struct{ Members, Exclude []string }
		}
	}
}

// uvWorkspaceOf gives the root of the workspace of which the project in dir is a member. Only the
// nearest pyproject.toml above it can claim it. One that cannot be read claims nothing, since it
// may have nothing to do with uv or with this project.
func uvWorkspaceOf(dir string) (root string, member bool) {
	for root = dir; root == dir || !exists(root+"/pyproject.toml"); root = filepath.Dir(root) {
		if root == "/" {
			return "", false
		}
	}
	var outer, own uvManifest
	if readTOML(root+"/pyproject.toml", &outer) != nil || outer.Tool.UV.Workspace == nil {
		return "", false
	}
	_ = readTOML(dir+"/pyproject.toml", &own) // a member stays one while its file is being edited
	if uv := own.Tool.UV; uv.Workspace != nil || uv.Managed != nil && !*uv.Managed {
		return "", false
	}
	below, _ := filepath.Rel(root, dir)
	workspace := outer.Tool.UV.Workspace
	// uv lets a * reach across folders in exclude, but not in members.
	return root, matchesGlob(workspace.Members, "[^/]", below) && !matchesGlob(workspace.Exclude, ".", below)
}

// matchesGlob reports whether one of the globs, whose * and ? stand for wild, matches a path.
func matchesGlob(globs []string, wild, path string) bool {
	toRegexp := strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, wild+"*", `\?`, wild, `\[!`, "[^", `\[`, "[", `\]`, "]")
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := regexp.MatchString("^"+toRegexp.Replace(regexp.QuoteMeta(filepath.Clean(glob)))+"$", path)
		return matched
	})
}
