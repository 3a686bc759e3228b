package record

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"berth/internal/fault"
	"berth/internal/store"
)

// Folder is the name of the log's folder in a server's state.
const Folder = "runs"

// retryAfter spaces the attempts to rewrite the journal while the disk is full.
const retryAfter = time.Second

// Options say where output goes.
type Options struct {
	// OnDisk false keeps output in memory only.
	OnDisk bool

	// maxAge and maxRuns limit the records, which go with their output. Zero means the default.
	maxAge  time.Duration
	maxRuns int
	// maxBytes limits the output on the disk, which goes without its record.
	maxBytes int64
}

// Log is the record of one server's runs. It is safe for concurrent use.
type Log struct {
	dir     string
	notices []string

	mu      sync.Mutex // taken before an Output's
	options Options
	journal journal
	entries map[uint64]*entry
	tokens  map[string]uint64
	outputs map[uint64]*Output
	// finished lists the runs that are over, in the order in which they ended.
	finished []uint64
	// byJob lists those of them that each job asked for, in the same order.
	byJob map[store.Text][]uint64
	// lineBytes is the length of all the entries' lines.
	lineBytes int64
	// held is the room that each finished run's output takes, and total is the sum.
	held  map[uint64]footprint
	total footprint
	// damaged and orphans were found by Open and are dealt with by the first Put.
	damaged [][]byte
	orphans []uint64
	// failure is why the journal could not be rewritten at failedAt.
	failure  error
	failedAt time.Time
	closed   bool
}

// Open reads the record in dir, and writes nothing. A journal in a newer format is refused with
// an error that wraps store.ErrNewer.
func Open(dir string, options Options) (*Log, error) {
	options.maxAge = cmp.Or(options.maxAge, defaultMaxAge)
	options.maxBytes = cmp.Or(options.maxBytes, defaultMaxBytes)
	options.maxRuns = cmp.Or(options.maxRuns, defaultMaxRuns)
	path := filepath.Join(dir, journalName)
	data, err := os.ReadFile(path)
	exists := !errors.Is(err, fs.ErrNotExist)
	if err != nil && exists {
		return nil, fmt.Errorf("cannot read the record of runs: %w", err)
	}
	found, err := parseJournal(data)
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	l := &Log{
		dir: dir, options: options, entries: found.entries, damaged: found.damaged,
		journal: journal{path: path, size: int64(len(data)), tidy: found.tidy},
		tokens:  map[string]uint64{}, outputs: map[uint64]*Output{}, held: map[uint64]footprint{},
		byJob: map[store.Text][]uint64{},
	}
	if found.cut && exists {
		l.notices = append(l.notices, fmt.Sprintf("the record of runs lost its latest entries: %s was cut short", path))
	}
	if n := len(found.damaged); n > 0 {
		l.notices = append(l.notices, fmt.Sprintf("the record of runs lost %d damaged of its %d entries; they are set aside in %s",
			n, n+len(l.entries), path+store.DamagedSuffix))
	}
	entries := l.sorted()
	slices.SortStableFunc(entries, func(a, b *entry) int { return a.Finished.Compare(b.Finished) })
	for _, e := range entries {
		l.lineBytes += e.span.length
		l.tokens[e.Token] = e.ID
		if e.State.Finished() {
			l.addFinished(e)
		}
	}
	l.findOutputs()
	return l, nil
}

func (l *Log) findOutputs() {
	files, _ := os.ReadDir(l.dir) // A new log has no folder yet.
	for _, file := range files {
		name, isOutput := strings.CutSuffix(file.Name(), outputSuffix)
		name, _, _ = strings.Cut(name, ".") // the name of a pipe may follow
		id, err := strconv.ParseUint(name, 10, 64)
		if !isOutput || err != nil {
			continue
		}
		if e := l.entries[id]; e == nil {
			l.orphans = append(l.orphans, id)
		} else if info, err := file.Info(); err == nil && e.State.Finished() {
			l.hold(id, footprint{disk: l.held[id].disk + info.Size()})
		}
	}
}

// Notices returns what a person should be told about the state that Open found.
func (l *Log) Notices() []string { return l.notices }

// Put records a run's new state. It is in the journal when Put returns, unless there is an
// error, in which case it is kept in memory and saved with a later Put.
func (l *Log) Put(run Run) error {
	if run.State.Finished() {
		run.HadVars, run.Vars, run.Detail = run.HadVars || len(run.Vars) > 0, nil, nil
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	e := &entry{journalLine: journalLine{Run: run}}
	old := cmp.Or(l.entries[run.ID], &entry{})
	e.OutputBytes, e.PipeBytes = old.OutputBytes, old.PipeBytes
	output := l.outputs[run.ID]
	if output != nil {
		e.OutputBytes = output.Size()
		if pipes := output.Pipes(); len(pipes) > 0 {
			e.PipeBytes = new(pipes.Sizes())
		}
	}
	line, err := json.Marshal(e.journalLine)
	if err != nil {
		return fmt.Errorf("cannot record run r%d: %w", run.ID, err)
	}
	l.entries[run.ID], l.tokens[run.Token] = e, run.ID
	if l.closed {
		return fault.New(fault.Stopping, "the record of runs is closed")
	}
	e.span = l.journal.add(line)
	l.journal.erase(old.span)
	l.lineBytes += e.span.length - old.span.length
	if run.State.Finished() {
		if !old.State.Finished() {
			l.addFinished(e)
		}
		if output != nil {
			l.hold(run.ID, output.footprint())
		}
	}
	l.prune()
	if l.failure != nil && time.Since(l.failedAt) < retryAfter {
		return l.failure
	}
	return l.mend()
}

// mend rewrites the journal if it is damaged, out of date or mostly blanks.
func (l *Log) mend() error {
	if l.journal.tidy && l.journal.size <= 2*l.lineBytes+journalSlack {
		return nil
	}
	var err error
	if len(l.damaged) > 0 {
		err = store.WriteFile(l.journal.path+store.DamagedSuffix, append(bytes.Join(l.damaged, []byte("\n")), '\n'))
	}
	if err == nil {
		entries := l.sorted()
		err = l.journal.rewrite(entries)
		l.damaged, l.lineBytes = nil, 0
		for _, e := range entries {
			l.lineBytes += e.span.length
		}
	}
	l.failure = nil
	if err != nil {
		l.failure, l.failedAt = fault.New(fault.Storage, "cannot save the record of runs: %v", err), time.Now()
	}
	return l.failure
}

func (l *Log) outputPath(id uint64) string {
	return filepath.Join(l.dir, strconv.FormatUint(id, 10)+outputSuffix)
}

func (l *Log) sorted() []*entry {
	return slices.SortedFunc(maps.Values(l.entries), func(a, b *entry) int { return cmp.Compare(a.ID, b.ID) })
}

// Get returns a run by its id.
func (l *Log) Get(id uint64) (Run, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.get(id)
}

// ByToken returns the run that a caller asked for under this token.
func (l *Log) ByToken(token string) (Run, bool) {
	if token == "" {
		return Run{}, false
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.get(l.tokens[token])
}

func (l *Log) get(id uint64) (Run, bool) {
	if e := l.entries[id]; e != nil && !l.expired(e) {
		return e.Run, true
	}
	return Run{}, false
}

// List returns every run, oldest first.
func (l *Log) List() []Run {
	l.mu.Lock()
	defer l.mu.Unlock()
	runs := make([]Run, 0, len(l.entries))
	for _, e := range l.sorted() {
		if !l.expired(e) {
			runs = append(runs, e.Run)
		}
	}
	return runs
}

// Output returns a run's output, which is empty for a new run. It is never nil.
func (l *Log) Output(id uint64) *Output {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.output(id)
}

func (l *Log) output(id uint64) *Output {
	if output := l.outputs[id]; output != nil {
		return output
	}
	output := &Output{path: l.outputPath(id), inMemory: !l.options.OnDisk}
	if e := l.entries[id]; e != nil {
		output.closed = e.State.Finished()
		if e.PipeBytes != nil {
			output.AddPipes()
		}
		output.load(e.OutputBytes)
		for i, pipe := range output.pipes {
			pipe.load(e.PipeBytes[i])
		}
	}
	l.outputs[id] = output
	return output
}

// SetOnDisk changes Options.OnDisk. Switching it off takes all output off the disk: that of
// unfinished runs moves to memory, and the rest is gone.
func (l *Log) SetOnDisk(onDisk bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.options.OnDisk = onDisk; onDisk || l.closed {
		return
	}
	l.prune()
	for _, output := range l.outputs {
		output.leaveDisk()
	}
}

// Close ends all writing. The log can still be read.
func (l *Log) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var err error
	if l.failure != nil && !l.closed {
		err = l.mend()
	}
	l.closed = true
	for _, output := range l.outputs {
		output.Close()
	}
	return errors.Join(err, l.journal.close())
}
