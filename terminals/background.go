package terminals

import (
	"fmt"
	"slices"

	"berth/internal/fault"
)

// sameRun returns the run that a background request asks for, if that is in the queue already.
func (q Request) sameRun(runs []*Run) *Run {
	i := slices.IndexFunc(runs, func(r *Run) bool { return r.request.sameCommand(q) && r.stopped.Load() == nil })
	if !q.Background || q.Restart || i < 0 {
		return nil
	}
	return runs[i]
}

// replaceOrWarn deals with the runs that are ahead of a background one, which may never end. It
// cancels them if the request says so, and otherwise tells the caller.
func (r *Run) replaceOrWarn(q Request, runs []*Run) {
	ahead := slices.DeleteFunc(slices.Clone(runs), func(other *Run) bool { return other.id >= r.id || other.stopped.Load() != nil })
	switch {
	case q.Restart || q.IfBusy == BusyInterrupt:
		for _, old := range slices.Backward(ahead) { // so that none of them gets its turn
			old.stop(cancelled(fault.New(fault.Cancelled, "the run was interrupted by %s", r.id)))
		}
	case len(ahead) > 0:
		r.warn(fmt.Sprintf("%s is queued behind %s (%s), another command in the same terminal; ask again with --if-busy interrupt to replace it",
			r.id, ahead[0].id, abridged(ahead[0].Record().Command(), 60)))
	}
}
