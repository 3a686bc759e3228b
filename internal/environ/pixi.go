package environ

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/fault"
	"berth/internal/textfile"
)

const (
	pixiEnvs    = "/.pixi/envs"
	pixiDefault = "default"
)

// findPixi finds a pixi workspace's default environment.
func findPixi(dir string, _ variables) (location, bool) {
	if !exists(dir+"/pixi.toml") && !exists(dir+"/pixi.lock") {
		return location{}, false
	}
	s := location{path: dir + pixiEnvs + "/" + pixiDefault, source: pixiManifestIn(dir), kind: Pixi}
	if kindOf(s.path) == None {
		s.absent = "not installed yet: run 'pixi install'"
	}
	return s, true
}

func pixiManifestIn(dir string) string {
	if !exists(dir+"/pixi.toml") && exists(dir+"/pyproject.toml") {
		return dir + "/pyproject.toml"
	}
	return dir + "/pixi.toml"
}

// pixiManifest gives the manifest that a conda prefix belongs to, or "" if it is not pixi's. Where
// the prefix lies counts first, because what pixi recorded in it is stale after a move.
func pixiManifest(prefix string) string {
	if workspace, ok := strings.CutSuffix(filepath.Dir(prefix), pixiEnvs); ok {
		return pixiManifestIn(workspace)
	}
	var record struct {
		Manifest string `json:"manifest_path"`
	}
	text, err := textfile.Read(prefix + "/" + condaMarker + "/pixi")
	if err != nil || json.Unmarshal([]byte(text), &record) != nil || filepath.Base(record.Manifest) == "pixi-global.toml" {
		return ""
	}
	return record.Manifest
}

func openPixi(prefix string) (Env, bool) {
	env := Env{ID: prefix, Label: "pixi", Kind: Pixi}
	if name := filepath.Base(prefix); name != pixiDefault {
		env.Label += ":" + name
	}
	return env, pixiManifest(prefix) != ""
}

// activatePixi asks pixi, which alone knows how a manifest's features combine. It is told not to
// solve or install anything.
func (r *Resolver) activatePixi(ctx context.Context, prefix string, v variables) (Activation, error) {
	manifest := pixiManifest(prefix)
	return r.helpers.activation(ctx, prefix, v, func(ctx context.Context, inputs *inputs) (Activation, error) {
		inputs.add(manifest, prefix+condaScripts, prefix+"/"+condaMarker)
		inputs.add(condaScriptFiles(prefix)...)
		inPath, _ := v.program("pixi")
		programs := []string{inPath, v.get("PIXI_EXE"), v.folder("PIXI_HOME", ".pixi") + "/bin/pixi"}
		found := slices.IndexFunc(programs, isProgram)
		if found < 0 {
			return Activation{}, fault.New(fault.BadEnvironment, "cannot activate %s: pixi is not in PATH", prefix).
				WithHint("Install pixi, or " + doWithout)
		}
		out, stderr, err := runProgram(ctx, filepath.Dir(manifest), v, programs[found], "shell-hook", "--json", "--frozen", "--no-install",
			"--color", "never", "--manifest-path", manifest, "--environment", filepath.Base(prefix))
		var hook struct {
			Variables map[string]string `json:"environment_variables"`
			Scripts   []string          `json:"activation_scripts"`
		}
		if err == nil {
			err = json.Unmarshal(out, &hook)
		}
		if err != nil {
			complaint := pixiComplaint(stderr)
			if place, what, ok := pixiMistake(string(complaint), manifest); ok {
				return Activation{}, fault.New(fault.BadEnvironment, "pixi cannot read %s: %s", place, what).
					WithHint("Mend the file, or " + doWithout)
			}
			return Activation{}, fault.New(fault.BadEnvironment, "pixi cannot activate %s: %v", manifest, withOutput(err, complaint))
		}
		inputs.add(hook.Scripts...)
		after := slices.Clone(v)
		for name, value := range hook.Variables {
			after.set(name, value)
		}
		a := Activation{Path: []string{prefix + "/bin"}, Require: []string{prefix + "/" + condaMarker}}
		a.addDifference(v, after)
		return a, nil
	})
}

// pixiComplaint keeps the caller's secrets out of a message: when a script fails, pixi prints every
// variable as that script's output.
func pixiComplaint(stderr []byte) []byte {
	complaint, rest, _ := bytes.Cut(bytes.ReplaceAll(stderr, []byte("│"), nil), []byte("Stdout:"))
	_, said, _ := bytes.Cut(rest, []byte("Stderr:"))
	said, _, _ = bytes.Cut(said, []byte("Script:"))
	return slices.Concat(complaint, bytes.TrimRight(said, ". \n"))
}

// pixiMistake finds the place and the cause in pixi's drawing of a mistake in a file.
func pixiMistake(complaint, manifest string) (place, what string, ok bool) {
	_, complaint, _ = strings.Cut(complaint, "×") // warnings come before it, with drawings of their own
	if what, place, ok = strings.Cut(complaint, "╭─["); ok {
		place, _, _ = strings.Cut(place, "]\n")
	} else if what, _, ok = strings.Cut(complaint, "[Failed to read contents"); ok {
		// pixi cannot draw a mistake at the very end of the file.
		text, _ := textfile.Read(manifest)
		place = fmt.Sprintf("%s:%d", manifest, lineAt(text, len(text)-1))
	}
	return place, strings.Join(strings.Fields(what), " "), filepath.IsAbs(place)
}
