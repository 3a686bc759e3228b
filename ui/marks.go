package ui

import (
	"strconv"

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
