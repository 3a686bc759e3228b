package e2e

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestRedrawnRowsAreGivenOnce(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	// Each frame has a line that takes two rows of the screen, as its program knows.
	long := strings.Repeat("x", 50)
	frames := "before\na 0\n" + long + " 0\n"
	for i := range 50 {
		frames += fmt.Sprintf("\x1b[3A\x1b[Ja %d\n%s %[1]d\n", i+1, long)
	}
	sb.write("frames", frames)
	assert.Equal(t, "before\na 50\n"+long+" 50\n", sb.ok("run", "--size", "40x10", "--", "cat", "frames"))
}

func TestHeldLinesComeWhileTheCommandGoesOn(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	out, err := os.Create(sb.path("out"))
	require.NoError(t, err)
	defer out.Close()
	cmd := sb.command("run", "-c", `printf 'old\n\033[Anew\n'; sleep 600`)
	cmd.Stdout = out
	require.NoError(t, cmd.Start())
	sb.eventually("the line is given", func() bool { return sb.read("out") == "new\n" })
	sb.ok("cancel", "r1")
	require.Error(t, cmd.Wait())
}
