package barformat

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/internal/format"
	"berth/internal/proc"
)

const patience, glance = time.Minute, 5 * time.Millisecond

func newCommands(t *testing.T) (*Commands, string) {
	t.Helper()
	t.Parallel()
	c := NewCommands([]string{"PATH=" + os.Getenv("PATH"), "WHO=me"}, func() {})
	t.Cleanup(c.Close)
	return c, t.TempDir()
}

// await draws frames that have the line until its output is as wanted.
func await(t *testing.T, c *Commands, dir, line string, interval time.Duration, wanted func(string) bool) (output string) {
	t.Helper()
	require.Eventually(t, func() bool {
		output = c.Output(dir, format.Command{Line: line})
		c.EndFrame(interval)
		return wanted(output)
	}, patience, glance, line)
	return output
}

func some(output string) bool { return output != "" }

func TestOutputIsTheLastLineAsText(t *testing.T) {
	c, dir := newCommands(t)
	for line, want := range map[string]string{
		`printf 'a\r\nb\r\n\n'`:                       "b",
		`printf '\033[31mred\033]52;c;eA==\007\tend'`: "red end",
		`echo $WHO ${PWD##*/}`:                        "me " + filepath.Base(dir),
		`yes`:                                         "y",
		`echo left; sleep 600 &`:                      "left",
	} {
		await(t, c, dir, line, 0, func(output string) bool { return output == want })
	}
}

func TestACommandRepeats(t *testing.T) {
	c, dir := newCommands(t)
	await(t, c, dir, "echo >>count; wc -l <count", time.Millisecond, func(output string) bool {
		n, _ := strconv.Atoi(strings.TrimSpace(output))
		return n >= 3
	})
}

func TestACommandThatIsNoLongerShownIsKilledWithItsChildren(t *testing.T) {
	c, dir := newCommands(t)
	child, err := strconv.Atoi(await(t, c, dir, "sleep 600 & echo $!; wait", time.Millisecond, some))
	require.NoError(t, err)
	require.True(t, proc.Alive(child))
	c.EndFrame(time.Millisecond)
	assert.Eventually(t, func() bool { return !proc.Alive(child) }, patience, glance)
}

func TestAFailureIsToldOnce(t *testing.T) {
	c, dir := newCommands(t)
	await(t, c, dir, "echo >>count; test $(wc -l <count) -ge 3 && echo on; no-such-program", time.Millisecond, some)
	_, failures := c.News()
	require.Len(t, failures, 1)
	assert.Contains(t, failures[0], "not found")
}
