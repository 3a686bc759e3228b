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
func findUV(dir string, v variables) (location, bool) {
	if !exists(dir + "/pyproject.toml") {
		return location{}, false
	}
	s := location{source: dir + "/uv.lock"}
	root, member, err := uvWorkspaceOf(dir)
	if err != nil {
		return location{source: filepath.Join(root, "pyproject.toml"), kind: UV, err: err}, true
	} else if member {
		s.source = filepath.Join(root, "pyproject.toml")
		// A member may be a submodule, and the root's environment is the outer repository's.
		_, s.repository = projectDirs(root, v)
	} else if root = dir; !exists(s.source) {
		return location{}, false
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
// nearest pyproject.toml above it can claim it. One that cannot be read is an error only where the
// lock files speak for a workspace, since it may have nothing to do with uv or with this project.
func uvWorkspaceOf(dir string) (root string, member bool, _ error) {
	for root = dir; root == dir || !exists(root+"/pyproject.toml"); root = filepath.Dir(root) {
		if root == "/" {
			return "", false, nil
		}
	}
	var outer, own uvManifest
	err := readTOML(root+"/pyproject.toml", &outer)
	if err != nil && exists(root+"/uv.lock") && !exists(dir+"/uv.lock") {
		return root, false, unreadable("uv", err)
	} else if err != nil || outer.Tool.UV.Workspace == nil {
		return "", false, nil
	}
	_ = readTOML(dir+"/pyproject.toml", &own) // a member stays one while its file is being edited
	if uv := own.Tool.UV; uv.Workspace != nil || uv.Managed != nil && !*uv.Managed {
		return "", false, nil
	}
	below, _ := filepath.Rel(root, dir)
	workspace := outer.Tool.UV.Workspace
	// uv lets a * reach across folders in exclude, but not in members.
	return root, matchesGlob(workspace.Members, "[^/]", below) && !matchesGlob(workspace.Exclude, ".", below), nil
}

// matchesGlob reports whether one of the globs, whose * and ? stand for wild, matches a path.
func matchesGlob(globs []string, wild, path string) bool {
	toRegexp := strings.NewReplacer(`\*\*/`, "(.*/)?", `\*\*`, ".*", `\*`, wild+"*", `\?`, wild, `\[!`, "[^", `\[`, "[", `\]`, "]")
	return slices.ContainsFunc(globs, func(glob string) bool {
		matched, _ := regexp.MatchString("^"+toRegexp.Replace(regexp.QuoteMeta(filepath.Clean(glob)))+"$", path)
		return matched
	})
}
