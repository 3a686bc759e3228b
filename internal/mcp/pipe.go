package mcp

import (
	"fmt"
	"strings"

	"berth/internal/proto"
	"berth/internal/store"
)

// reportPipes tells of a piped run. Its stdout and stderr share the room, and the shorter is cut last.
func reportPipes(state runReport, run proto.Run, l limit) runReport {
	pipes := [2]excerpt{}
	for i, text := range [2]string{string(*run.Stdout), string(*run.Stderr)} {
		size := run.PipeBytes[i]
		pipes[i] = excerptOf(proto.Run{Output: store.Text(text), Offset: size, Truncated: int64(len(text)) != size}, 0)
	}
	return fit(l, func(room int) runReport {
		report := state
		stderr, stderrOmitted := pipes[1].cut(max(room/2, room-int(min(pipes[0].Until, int64(room)))))
		stdout, stdoutOmitted := pipes[0].cut(room - len(stderr))
		report.Stdout, report.Stderr = new(strings.ToValidUTF8(stdout, "\uFFFD")), new(strings.ToValidUTF8(stderr, "\uFFFD"))
		if report.Truncated = stdoutOmitted != nil || stderrOmitted != nil; report.Truncated {
			report.Next = strings.TrimSpace(fmt.Sprintf("%s To read all of both, merged, call wait with run %q, since 0 and until %d.", report.Next, run.ID, run.Offset))
		}
		return report
	})
}
