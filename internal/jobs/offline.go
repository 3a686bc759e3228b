package jobs

import (
	"errors"
	"path/filepath"

	"golang.org/x/sys/unix"

	"berth/internal/fault"
	"berth/internal/record"
)

// ErrServerRuns is OpenOffline's answer when a server has the jobs after all.
var ErrServerRuns = errors.New("a server is using the jobs")

// OpenOffline opens the jobs in the state folder of a server that is not running. They can be read,
// paused and removed, and none runs. A server that starts meanwhile waits for Close.
func OpenOffline(dir string) (*Scheduler, error) {
	log, err := record.Open(filepath.Join(dir, record.Folder), record.Options{OnDisk: true})
	if err != nil {
		return nil, err
	}
	s, err := open(dir, unix.LOCK_EX|unix.LOCK_NB, recordReader{log}, wallClock{}, nil)
	if err != nil {
		return nil, err
	}
	s.phase, s.notices = running, append(s.notices, log.Notices()...)
	for _, sl := range s.slots {
		sl.job, _ = s.refreshed(sl.job)
	}
	return s, nil
}

// recordReader knows past runs from their record, and starts none.
type recordReader struct{ log *record.Log }

func (recordReader) submit(Job, string) (record.Run, error) {
	return record.Run{}, fault.New(fault.NoServer, "no server is running")
}

// find passes over a run that had not ended, since with no server nothing is left of it.
func (r recordReader) find(e Entry) (record.Run, bool) {
	run, ok := r.log.ByToken(e.Token)
	return run, ok && run.State.Finished()
}

func (r recordReader) output(e Entry, limit int) (text []byte, truncated bool) {
	run, ok := r.log.ByToken(e.Token)
	if !ok {
		return nil, true
	}
	text, _, truncated = r.log.Output(run.ID).Excerpt(0, limit)
	return text, truncated || run.Truncated
}

func (recordReader) dismiss(Job) {}

func (recordReader) observe(func(string)) func() { return func() {} }
