package paint

import (
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"berth/internal/vt"
)

func TestTerminalAppShowsNoTraceOfTheQueries(t *testing.T) {
	t.Parallel()
	firstFrame := func(vars ...string) string {
		size := vt.Size{Cols: 40, Rows: 10}
		terminal := &outer{screen: vt.New(vt.Options{Size: size})}
		p := New(terminal, size, Detect(append(vars, "TERM=xterm-256color")))
		defer p.Close()
		p.Show(wholeScreen(newProgram(size.Cols, size.Rows)))
		return terminal.take()
	}
	synctest.Test(t, func(t *testing.T) {
		named := firstFrame("TERM_PROGRAM=Apple_Terminal")
		require.NotContains(t, named, "$p")
		require.Contains(t, named, "\x1b[c")

		_, after, asked := strings.Cut(firstFrame(), "\x1b[?2026$p")
		require.True(t, asked)
		require.Contains(t, after, "\x1b[2J", "over ssh it has no name, and what it printed must go")
	})
}

func TestAKittyIsAskedForWhatModifyOtherKeysNeeds(t *testing.T) {
	t.Parallel()
	for _, level := range []uint8{1, 2} {
		require.EqualValues(t, 5, wantedModes(vt.Modes{ModifyOtherKeys: level}, false, Features{KittyKeyboard: true}).kitty)
	}
}
