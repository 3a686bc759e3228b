package shell

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/testenv"
)

// On macOS env starts without the DYLD_ variables, as it does here without any.
func TestTheLoadersVariablesGetPastEnv(t *testing.T) {
	for _, kind := range []Kind{Bash, Zsh, Fish, Posix} {
		t.Run(string(kind), func(t *testing.T) {
			words := newWriter(kind).program([]string{"/usr/bin/env"}, []string{"PPID=1"})
			cmd := exec.Command(testenv.Need(t, string(kind)), "-c",
				"export DYLD_LIBRARY_PATH='/a b:*'; "+strings.Replace(words, "'--'", "-i", 1))
			cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=/usr/bin:/bin"}
			output, err := cmd.Output()
			require.NoError(t, err)
			assert.Equal(t, "DYLD_LIBRARY_PATH=/a b:*\nPPID=1\n", string(output))
		})
	}
}
