package testenv

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Tmux returns the path of tmux 3.6, whose answers berth's are compared with. It skips as Need does.
func Tmux(t testing.TB) string {
	t.Helper()
	path := Need(t, "tmux")
	version, _ := exec.Command(path, "-V").Output()
	if strings.HasPrefix(string(version), "tmux 3.6") {
		return path
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("tmux 3.6 is not installed, but %s: see .ci/run", version)
	}
	t.Skipf("tmux 3.6 is not installed, but %s", version)
	return ""
}
