package ui

import (
	"strconv"

	"berth/internal/vt"
	"berth/internal/workspace"
)

func indicatorOf(status workspace.Status) line {
	switch status.Indicator {
	case workspace.Waiting:
		return text(warning, "?")
	case workspace.Bell:
		return text(warning, "!")
	case workspace.Running:
		return text(accent, "●")
	case workspace.Starting:
		return text(muted, "○")
	case workspace.Failed:
		if status.ExitCode == 0 {
			return text(bad, "✗")
		}
		return text(bad, "✗"+strconv.Itoa(status.ExitCode))
	case workspace.Passed:
		return text(good, "✓")
	case workspace.NewOutput:
		return text(accent, "*")
	case workspace.NoIndicator:
	}
	return nil
}

// needOf words what a blocked program wants.
func needOf(kind vt.BlockedKind) string {
	return [...]string{vt.NoKind: "needs you", vt.Permission: "needs permission", vt.Question: "has a question", vt.Auth: "needs a login"}[kind]
}
