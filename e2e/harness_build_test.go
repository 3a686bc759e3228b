package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// buildDir holds the binaries of this test process.
var buildDir string

func TestMain(m *testing.M) {
	var err error
	if buildDir, err = os.MkdirTemp("", "berth-build-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(buildDir)
	if !raceDetector() { // with it, the cores are busy as it is
		testenv.Overlap(8)
	}
	m.Run()
}

// berthBinary returns the path of berth, built once from this tree.
func berthBinary(t testing.TB) string { return buildRelease(t, "") }

// buildRelease returns a build that calls itself by that version.
func buildRelease(t testing.TB, release string) string {
	t.Helper()
	return buildWith(t, "release"+release, "berth/internal/version.release="+release)
}

// withoutTimeLimits has the sandbox, which has started nothing yet, use a build that waits where a
// release gives up. It is for a test that holds something up and expects berth to outlast that.
func (sb *sandbox) withoutTimeLimits() *sandbox {
	sb.bin = buildWith(sb.t, "unlimited", "berth/internal/timelimit.lifted=true")
	sb.prependPath(filepath.Dir(sb.bin))
	return sb
}

// buildWith returns a build in which the linker has set a variable. Each name costs a link.
func buildWith(t testing.TB, name, variable string) string {
	t.Helper()
	return buildOnce(t, name, func(path string) error {
		return goBuild(path, "-ldflags=-w -X "+variable, "-race="+strconv.FormatBool(raceDetector()))
	})
}

// releasedBinary returns a build of the commit that .ci/released names. It needs the git history.
func releasedBinary(t *testing.T) string {
	t.Helper()
	testenv.Need(t, "git")
	name, err := os.ReadFile("../.ci/released")
	require.NoError(t, err)
	commit := strings.TrimSpace(string(name))
	if exec.Command("git", "cat-file", "-e", commit).Run() != nil && os.Getenv("CI") != "true" {
		t.Skipf("the git history lacks the released commit, %s", commit)
	}
	return buildOnce(t, "released", func(path string) error {
		sources, overlay := filepath.Join(buildDir, "sources"), filepath.Join(buildDir, "overlay.json")
		if output, err := exec.Command("sh", "-ec", `mkdir "$1"; git -C .. archive "$2" | tar -x -C "$1"`, "sh", sources, commit).CombinedOutput(); err != nil {
			return fmt.Errorf("checking out %s: %w\n%s", commit, err, output)
		}
		if err := writeOverlay(overlay, sources); err != nil {
			return err
		}
		return goBuild(path, "-ldflags=-w", "-race=false", "-overlay", overlay)
	})
}

// writeOverlay writes the file with which go build sees other sources in place of this tree's.
// Go's cache is keyed by folder, so a build in a temporary one would compile them all each time.
func writeOverlay(path, sources string) error {
	replace := map[string]string{} // An empty name hides the file.
	if err := errors.Join(
		walkTree("..", func(name string) { replace[name] = "" }),
		walkTree(sources, func(name string) { replace[name] = filepath.Join(sources, name) }),
	); err != nil {
		return err
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replace})
	if err != nil {
		return err
	}
	return os.WriteFile(path, overlay, 0o600)
}

var builds sync.Map // name -> func() error

// buildOnce returns the path of a binary, which the first caller with that name builds.
func buildOnce(t testing.TB, name string, build func(path string) error) string {
	t.Helper()
	path := filepath.Join(buildDir, name, "berth")
	once, _ := builds.LoadOrStore(name, sync.OnceValue(func() error { return build(path) }))
	require.NoError(t, once.(func() error)())
	return path
}

func goBuild(path string, flags ...string) error {
	// The test cache notes what a test reads, and would otherwise serve an old result after the
	// product has changed.
	if err := walkTree("..", func(string) {}); err != nil {
		return err
	}
	cmd := exec.Command("go", append([]string{"build", "-o", path, "-buildvcs=false"}, flags...)...)
	cmd.Dir = ".."
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building berth: %w\n%s", err, output)
	}
	return nil
}

// walkTree visits each file outside hidden folders, by its name relative to root.
func walkTree(root string, visit func(name string)) error {
	return fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case !entry.IsDir():
			visit(name)
		case name != "." && strings.HasPrefix(entry.Name(), "."):
			return fs.SkipDir
		}
		return err
	})
}

// raceDetector reports whether the tests, and so the binary, are built with -race.
func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}
