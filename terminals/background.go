package terminals

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"berth/internal/record"
	"berth/internal/store"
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
			old.stopFor(r)
		}
	case len(ahead) > 0:
		r.warn(fmt.Sprintf("%s is queued behind %s (%s), another command in the same terminal; ask again with --if-busy interrupt to replace it",
			r.id, ahead[0].id, abridged(ahead[0].Record().Command(), 60)))
	}
}

// backgroundName is the name of the terminal dedicated to a command: the command itself, with a
// digest if that does not tell it from every other.
func (q Request) backgroundName() string {
	short := q.newRecord(0)
	command := short.Command()
	if len(q.Argv) > 0 {
		short.Argv[0] = store.Text(filepath.Base(q.Argv[0]))
	}
	if name := abridged(short.Command(), 24); name != command || len(q.SetVars) > 0 || q.StartDir != "" || strings.Contains(command, `\`) {
		digest := sha256.Sum256(fmt.Appendf(nil, "%q %q %q%s", q.Argv, q.Line, q.SetVars, q.StartDir))
		return fmt.Sprintf("%s%s #%x", record.BackgroundPrefix, name, digest[:4])
	}
	return record.BackgroundPrefix + command
}

// shortName leaves out of a name what backgroundName has put around the command.
func shortName(name string) string {
	command, background := strings.CutPrefix(name, record.BackgroundPrefix)
	if digestAt := len(command) - len(" #00000000"); background && digestAt > 0 && command[digestAt:digestAt+2] == " #" {
		return command[:digestAt]
	}
	return command
}

func (q Request) sameCommand(other Request) bool {
	return slices.Equal(q.Argv, other.Argv) && q.Line == other.Line && q.StartDir == other.StartDir && slices.Equal(q.SetVars, other.SetVars)
}
