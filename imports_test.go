package main

import (
	"go/build"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// layers lists the main packages from the top down. None reaches one above it, even indirectly.
var layers = []string{"internal/cli", "internal/server", "internal/tmux", "ui", "internal/command", "internal/workspace", "terminals", "cache"}

// unknownTo lists what else a package must not reach, nor anything below it.
var unknownTo = map[string][]string{
	"cache":              {"berth"},
	"internal/layout":    {"berth"},
	"internal/format":    {"berth"},
	"internal/workspace": {"berth/keymap", "berth/internal/config", "berth/internal/paint", "charm.land"},
	"internal/command":   {"berth/internal/config", "berth/internal/proto", "berth/internal/paint", "charm.land"},
	"keymap":             {"berth"},
	"terminals":          {"berth/keymap", "berth/internal/config", "berth/internal/proto", "berth/internal/client", "charm.land"},
	"ui":                 {"berth/internal/client"},
	"internal/client":    {"berth/internal/server", "berth/ui", "berth/terminals"},
	"internal/picture":   {"berth/internal/vt"},
	"internal/vt":        {"berth/terminals", "charm.land"},
	".":                  {"testing", "berth/internal/testenv", "berth/internal/picture/picturetest"},
}

func TestImportsPointOneWay(t *testing.T) {
	imports := map[string][]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if path != "." && entry.Name()[0] == '.' {
			return fs.SkipDir
		}
		if pkg, err := build.ImportDir(path, 0); err == nil {
			imports[path] = pkg.Imports
		}
		return nil
	}))
	check := func(from string, forbidden []string) {
		require.Contains(t, imports, from)
		for reached, next := []string{from}, 0; next < len(reached); next++ {
			for _, path := range imports[reached[next]] {
				for _, tree := range forbidden {
					assert.False(t, strings.HasPrefix(path+"/", tree+"/"), "%s must not reach %s, which %s imports", from, path, reached[next])
				}
				if folder, ours := strings.CutPrefix(path, "berth/"); ours && !slices.Contains(reached, folder) {
					reached = append(reached, folder)
				}
			}
		}
	}
	var above []string
	for _, layer := range layers {
		check(layer, above)
		above = append(above, "berth/"+layer)
	}
	for from, forbidden := range unknownTo {
		check(from, forbidden)
	}
}
