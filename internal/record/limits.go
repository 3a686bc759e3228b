package record

import (
	"os"
	"slices"
	"time"
)

// The default limits. They apply to finished runs, and are enforced as runs come and go.
const (
	defaultMaxAge   = 7 * 24 * time.Hour
	defaultMaxBytes = 256 << 20
	defaultMaxRuns  = 5000
)

// JobShare is how many of a job's latest runs have the same claim to room as any other run. Its
// older ones go first, so that a frequent job does not push out everybody else's.
const JobShare = 100

const (
	// maxMemory bounds the output of finished runs that is not on the disk.
	maxMemory = 32 << 20
	// maxJournal bounds the records, which are all in memory and may hold long commands.
	maxJournal = 16 << 20
)

func (l *Log) addFinished(e *entry) {
	l.finished = append(l.finished, e.ID)
	if e.Job != "" {
		l.byJob[e.Job] = append(l.byJob[e.Job], e.ID)
	}
}

// prune enforces the limits.
func (l *Log) prune() {
	for _, id := range l.orphans {
		if l.entries[id] == nil && l.outputs[id] == nil {
			l.dropOutput(id)
		}
	}
	l.orphans = nil
	for len(l.finished) > 0 && l.expired(l.entries[l.finished[0]]) {
		l.forget(l.entries[l.finished[0]])
	}
	for len(l.finished) > l.options.maxRuns || len(l.finished) > 0 && l.lineBytes > maxJournal {
		l.forget(l.entries[l.leastWanted()])
	}
	for _, runs := range l.byJob {
		l.shedOutput(runs[:max(len(runs)-JobShare, 0)])
	}
	l.shedOutput(l.finished)
}

// leastWanted returns the oldest run of the job that is furthest over its share, or else the
// oldest of all.
func (l *Log) leastWanted() uint64 {
	id, most := l.finished[0], JobShare
	for _, runs := range l.byJob {
		if len(runs) > most {
			id, most = runs[0], len(runs)
		}
	}
	return id
}

// forget removes a finished run with its output.
func (l *Log) forget(e *entry) {
	l.dropOutput(e.ID)
	l.journal.erase(e.span)
	l.lineBytes -= e.span.length
	l.finished = without(l.finished, e.ID)
	if l.byJob[e.Job] = without(l.byJob[e.Job], e.ID); len(l.byJob[e.Job]) == 0 {
		delete(l.byJob, e.Job)
	}
	delete(l.entries, e.ID)
	delete(l.tokens, e.Token)
	delete(l.outputs, e.ID)
}

// without takes an id out of a list. It moves those before it, since that is mostly none.
func without(ids []uint64, id uint64) []uint64 {
	i := slices.Index(ids, id)
	if i < 0 {
		return ids
	}
	copy(ids[1:], ids[:i])
	return ids[1:]
}

// shedOutput drops the output of these runs, in order, until the rest is within the limits.
func (l *Log) shedOutput(ids []uint64) {
	maxDisk := l.options.maxBytes
	if !l.options.OnDisk {
		maxDisk = 0
	}
	for _, id := range ids {
		overDisk, overMemory := l.total.disk > maxDisk, l.total.memory > maxMemory
		if !overDisk && !overMemory {
			return
		}
		if held := l.held[id]; overDisk && held.disk > 0 || overMemory && held.memory > 0 {
			l.dropOutput(id)
		}
	}
}

func (l *Log) expired(e *entry) bool {
	return e.State.Finished() && !e.Finished.IsZero() && time.Now().Round(0).Sub(e.Finished) > l.options.maxAge
}

func (l *Log) hold(id uint64, now footprint) {
	before := l.held[id]
	l.total.disk += now.disk - before.disk
	l.total.memory += now.memory - before.memory
	if l.held[id] = now; now == (footprint{}) {
		delete(l.held, id)
	}
}

func (l *Log) dropOutput(id uint64) {
	if output := l.outputs[id]; output != nil {
		output.drop()
	} else {
		path := l.outputPath(id)
		for _, path := range []string{path, pipePath(path, Stdout), pipePath(path, Stderr)} {
			_ = os.Remove(path) // Most runs have no file; one that stays is an orphan for the next server.
		}
	}
	l.hold(id, footprint{})
}
