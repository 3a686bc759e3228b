package e2e

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTheHelpNamesEveryMCPTool(t *testing.T) {
	t.Parallel()
	sb := newSandbox(t)
	listed, err := sb.mcp().session.ListTools(t.Context(), nil)
	require.NoError(t, err)
	help := sb.ok("mcp", "--help")
	for _, tool := range listed.Tools {
		assert.Regexp(t, `\b`+tool.Name+`\b`, help)
	}
}

func TestEveryKindOfTargetIsCompletedAndFound(t *testing.T) {
	t.Parallel()
	sb := newShellSandbox(t, "sh")
	sb.open()
	sb.ok("do", "rename-tab", "editor", "--target", "t1")
	sb.ok("do", "split-right", "--name", "logs", "--target", "t1")
	sb.ok("do", "toggle-float", "notes", "--target", "t1")
	sb.ok("do", "toggle-float", "notes", "--target", "t1")
	targets := regexp.MustCompile(`(?m)^([^t\s]\S*)\t`)
	for begun, want := range map[string][]string{
		"s": {"s1"}, "w": {"w1"}, "l": {"logs"}, "n": {"notes"}, "m": {"main", "main:1", "main:editor"},
		"main:1.": {"main:1.1", "main:1.2"}, "main:editor.": {"main:editor.1", "main:editor.2"},
	} {
		var got []string
		for _, match := range targets.FindAllStringSubmatch(sb.ok("__complete", "capture", begun), -1) {
			got = append(got, match[1])
			sb.ok("capture", match[1])
		}
		assert.Equal(t, want, got, begun)
	}
}
