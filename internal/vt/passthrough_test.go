package vt

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func wrapped(text string) string {
	return passthroughStart + strings.ReplaceAll(text, "\x1b", "\x1b\x1b") + stringTerminator
}

func TestPassthroughActsAsWhatItHolds(t *testing.T) {
	t.Parallel()
	const inside = "\x1b]52;c;aGk=\a\x1b]777;notify;a;b\x1b\\\x1b]2;title\x1b\\\x1b[1m終\x1b[c\x1b]7501;state=done\x1b\\"
	want := newTerm(10, 2).send(inside + "x").observe()
	require.Len(t, want.Events, 4)
	for name, output := range map[string]string{
		"once":            wrapped(inside),
		"twice":           wrapped(wrapped(inside)),
		"in two wrappers": wrapped(inside[:9]) + wrapped(inside[9:]),
	} {
		for cut := range len(output) {
			term := newTerm(10, 2).send(output[:cut])
			term.reload(t)
			require.Equal(t, want, term.send(output[cut:]+"x").observe(), "%s, saved after %d bytes", name, cut)
		}
	}
}

func TestABrokenPassthroughCostsOnlyItself(t *testing.T) {
	t.Parallel()
	deep := "\x1b]2;title\a"
	for range maxPassthroughDepth + 1 {
		deep = wrapped(deep)
	}
	for _, output := range []string{
		passthroughStart + "\x1b\x1b]2;cut\x1b[m",
		passthroughStart + "\x1b\x1b]2;cancelled\x18",
		wrapped("\x1b]2;never ended"),
		"\x1bPtmuy;text\x1b\\",
		deep,
	} {
		require.Equal(t, "x", newTerm(10, 2).send(output+"x").shown(), "%q", output)
	}
}
