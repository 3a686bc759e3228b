package terminals

import (
	"slices"
	"time"

	"berth/internal/proc"
)

const (
	// unknownCallerPatience is how long a run waits after a restart for a caller whose process
	// cannot be seen, such as one outside the server's container.
	unknownCallerPatience = 15 * time.Second
	// callerLookEvery bounds how long a caller who has died holds up its command.
	callerLookEvery = 250 * time.Millisecond
)

// awaitCaller keeps a recovered run for its caller as long as that lives. One that is suspended, or
// is writing to a pager, learns of the restart only when it goes on.
func (r *Run) awaitCaller() {
	go func() {
		callers, mayComeBack := []proc.Identity{r.request.Caller}, proc.Identity.Alive
		if r.request.Caller.PID == 0 {
			callers, mayComeBack = r.request.likelyCallers(), r.manager.isAway
		}
		if len(callers) == 0 {
			time.Sleep(unknownCallerPatience)
		}
		for r.rejoinedBy.Load() == nil && slices.ContainsFunc(callers, mayComeBack) {
			time.Sleep(callerLookEvery)
		}
		if r.rejoinedBy.Load() == nil {
			r.Abandon()
		}
	}()
}

// isAway reports whether a process lives, and is not known to wait for a run. One that waits may be
// queued behind the very run that it is taken for the caller of.
func (m *Manager) isAway(process proc.Identity) bool {
	return process.Alive() && !slices.ContainsFunc(m.liveRuns(), func(r *Run) bool {
		back := r.rejoinedBy.Load()
		return r.request.Caller == process || back != nil && *back == process
	})
}

// likelyCallers finds each `berth run` of this command, since the first release noted no caller.
func (q Request) likelyCallers() (callers []proc.Identity) {
	for _, process := range proc.Find(q.isAskedBy) {
		callers = append(callers, process.Identity())
	}
	return callers
}

func (q Request) isAskedBy(commandLine []string) bool {
	at := slices.Index(commandLine, "run")
	if at < 1 {
		return false
	}
	words := commandLine[at+1:]
	if len(q.Argv) == 0 {
		return slices.Contains(words, q.Line)
	}
	return slices.Equal(words[max(0, len(words)-len(q.Argv)):], q.Argv)
}
