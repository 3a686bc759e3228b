package command

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"berth/keymap"
)

var update = flag.Bool("update", false, "rewrite the tables in docs/keys.md")

func TestTheManualListsTheDefaultKeys(t *testing.T) {
	const path = "../../docs/keys.md"
	page, err := os.ReadFile(path)
	require.NoError(t, err)

	actions := []string{"| Keys | Action | Does | Takes |", "|---|---|---|---|"}
	for i, entry := range Entries(DefaultKeys()) {
		var takes []string
		for _, p := range Actions()[i].Params {
			takes = append(takes, inCell(p.String()))
		}
		actions = append(actions, fmt.Sprintf("| %s | `%s` | %s | %s |", inMarkdown(entry.Prefixed), Actions()[i], entry.Help, strings.Join(takes, " ")))
	}
	copying := []string{"| vi | emacs | Action | Does |", "|---|---|---|---|"}
	for _, action := range keymap.CopyActions() {
		copying = append(copying, fmt.Sprintf("| %s | %s | `%s` | %s |",
			inMarkdown(keymap.ViCopy().Keys(action)), inMarkdown(keymap.EmacsCopy().Keys(action)), action, action.Help()))
	}
	want := withTable(t, withTable(t, string(page), "actions", actions), "copy", copying)
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(want), 0o644))
		return
	}
	assert.Equal(t, want, string(page), "run: go test ./internal/command -update")
}

// inCell writes code for a table, whose cell a bare | would end.
func inCell(code string) string { return "`" + strings.ReplaceAll(code, "|", `\|`) + "`" }

func inMarkdown(keys []keymap.Key) string {
	words := make([]string, len(keys))
	for i, key := range keys {
		words[i] = inCell(key.String())
	}
	return strings.Join(words, " ")
}

func withTable(t *testing.T, page, name string, rows []string) string {
	t.Helper()
	start, end := "<!-- "+name+" -->\n", "<!-- end -->"
	before, rest, found := strings.Cut(page, start)
	require.True(t, found, start)
	_, after, found := strings.Cut(rest, end)
	require.True(t, found, end)
	return before + start + strings.Join(rows, "\n") + "\n" + end + after
}
