package remote

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"berth/internal/proc"
)

// Whatever another machine reports, a loop of parents included, each line makes one process at most.
func FuzzLook(f *testing.F) {
	f.Add("icanon echo\nprocesses\nstat 7 (sh) S 1 7 7 34816 9\nstat 9 (a) b) R 7 9 7 34816 9\nreads 9\n")
	f.Add("-icanon\nprocesses\n7 9 7 9 Ss -bash\n9 7 9 9 T+ /bin/vi a\n9 9 9 9 Z x\n")
	f.Fuzz(func(t *testing.T, text string) {
		look := parseLook(text, 7)
		require.LessOrEqual(t, len(look.Processes), strings.Count(text, "\n"))
		for _, p := range look.Processes {
			require.True(t, p.Input == proc.NoInput || p.Group == look.Foreground)
		}
	})
}
