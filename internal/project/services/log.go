package services

import (
	"bytes"
	"context"
	"slices"

	"berth/terminals"
)

// logChunk is the most output that is given out at once.
const logChunk = 128 << 10

// Mark is a place in a service's log: an offset in the output of one of its runs.
type Mark struct {
	Run    terminals.RunID
	Offset int64
}

// Log reads the output of one service, run after run.
type Log struct {
	supervisor *Supervisor
	root, name string
	// At is how far it has been read.
	At Mark
}

// Log returns a reader of a service's log that starts at a mark.
func (v *Supervisor) Log(root, name string, from Mark) *Log {
	return &Log{supervisor: v, root: root, name: name, At: from}
}

func (l *Log) runs() []terminals.RunID {
	for _, s := range l.supervisor.List(l.root) {
		if s.Name == l.name {
			return slices.DeleteFunc(slices.Clone(s.Runs), func(id terminals.RunID) bool { return id < l.At.Run })
		}
	}
	return nil
}

// Next returns the next whole lines. With none yet, it returns a channel that is closed when the
// latest run may have more, or nil if that is over.
func (l *Log) Next() (text []byte, more <-chan struct{}) {
	for _, id := range l.runs() {
		run, err := l.supervisor.options.Manager.Run(id)
		if id != l.At.Run {
			l.At = Mark{Run: id}
		}
		if err != nil {
			continue // it is no longer on record
		}
		written, over := run.Output().Changed(), run.Record().State.Finished()
		text, start := run.Output().ReadFrom(l.At.Offset, logChunk)
		if end := bytes.LastIndexByte(text, '\n'); len(text) == logChunk && end >= 0 {
			text = text[:end+1]
		}
		if l.At.Offset = start + int64(len(text)); len(text) > 0 {
			return text, nil
		}
		if !over {
			return nil, written
		}
	}
	return nil, nil
}

// Skip goes on to where at most size bytes are left, which may be within a line.
func (l *Log) Skip(size int64) {
	for _, id := range slices.Backward(l.runs()) {
		if run, err := l.supervisor.options.Manager.Run(id); err == nil {
			if size -= run.Output().Size(); size <= 0 {
				l.At = Mark{Run: id, Offset: -size}
				return
			}
		}
	}
}

// Copy gives send all that there is, and with follow all that comes, until ctx ends.
func (l *Log) Copy(ctx context.Context, follow bool, send func(text []byte) error) error {
	for ctx.Err() == nil {
		stale := l.supervisor.Stale()
		text, more := l.Next()
		if len(text) > 0 {
			if err := send(text); err != nil {
				return err
			}
			continue
		}
		if !follow {
			return nil
		}
		select {
		case <-more:
		case <-stale:
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
