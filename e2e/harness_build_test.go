package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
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
		testenv.Overlap(4)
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

var builds sync.Map // name -> func() (string, error)

// buildWith returns a build in which the linker has set a variable. Each name costs a link.
func buildWith(t testing.TB, name, variable string) string {
	t.Helper()
	once, _ := builds.LoadOrStore(name, sync.OnceValues(func() (string, error) { return build(name, variable) }))
	path, err := once.(func() (string, error))()
	require.NoError(t, err)
	return path
}

func build(name, variable string) (string, error) {
	if err := dependOnSources(); err != nil {
		return "", err
	}
	path := filepath.Join(buildDir, name, "berth")
	cmd := exec.Command("go", "build", "-o", path, "-buildvcs=false", "-ldflags=-w -X "+variable)
	cmd.Dir = ".."
	if raceDetector() {
		cmd.Args = append(cmd.Args, "-race")
	}
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building berth: %w\n%s", err, output)
	}
	return path, nil
}

// dependOnSources reads every folder of the tree. The test cache notes what a test reads, and
// would otherwise serve an old result after the product has changed.
func dependOnSources() error {
	return filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && path != ".." && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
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
