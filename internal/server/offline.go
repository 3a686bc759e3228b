package server

import (
	"path/filepath"

	"berth/internal/config"
	"berth/internal/daemon"
	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
	"berth/terminals"
)

// This file answers, in a caller's process, what can be known while no server runs.

// CheckKey returns the error with which a new server would refuse the key, so that a mistake need
// not start one: that would also restore tabs and run jobs. It changes nothing.
func CheckKey(paths daemon.Paths, key proto.Key) error {
	shell, definitions := config.LoadShellAndEnvs(paths.Config)
	envs := environ.NewResolver(paths.Pins(), func() map[string]environ.Definition { return definitions })
	spec, _, err := resolveKey(envs, key)
	if err == nil {
		err = terminals.Request{Spec: spec}.Vet(terminals.Settings{Shell: shell})
	}
	if err != nil && len(config.Check(paths.Config)) > 0 {
		return nil //nolint:nilerr // The server says what is wrong with its config, which may be the cause.
	}
	return err
}

// Past is the record of runs of a server that is not running.
type Past struct{ log *record.Log }

// OpenPast reads the record in a server's state folder, and writes nothing.
func OpenPast(paths daemon.Paths) (Past, error) {
	log, err := record.Open(filepath.Join(paths.State, record.Folder), record.Options{OnDisk: true})
	if err != nil {
		return Past{}, stateError(err)
	}
	return Past{log}, nil
}

// Notices returns what a person should be told about damage to the record.
func (p Past) Notices() []string { return p.log.Notices() }

// Runs answers proto.Runs.
func (p Past) Runs() (list []proto.Run) {
	for _, run := range p.log.List() {
		list = append(list, describePast(run))
	}
	return list
}

// Run returns a run with its output from an offset on, cut to limit bytes if that is positive.
func (p Past) Run(word string, since int64, limit int) (_ proto.Run, found bool) {
	id, err := terminals.ParseRunID(word)
	past, found := p.log.Get(uint64(id))
	if err != nil || !found {
		return proto.Run{}, false
	}
	output := p.log.Output(past.ID)
	return withExcerpt(describePast(past).WithPipes(output.Pipes(), limit), output, since, limit), true
}

// RunText answers proto.WaitRunText.
func (p Past) RunText(request proto.RunTextRequest) (reply proto.RunText, found bool) {
	pattern, err := proto.CompileText(request.Pattern)
	run, found := p.Run(request.Run, request.Since, 0)
	if err != nil || !found {
		return reply, false
	}
	if at := pattern.FindStringIndex(string(run.Output)); at != nil {
		return proto.RunText{Run: run, Found: true, Match: run.Output[at[0]:at[1]], End: run.Offset - int64(len(run.Output)-at[1])}, true
	}
	id, _ := terminals.ParseRunID(run.ID)
	return proto.RunText{Run: run, End: run.Offset, LastLines: store.Text(p.log.Output(uint64(id)).LastLines())}, true
}

// describePast calls a run that had not ended lost, as the next server will.
func describePast(run record.Run) proto.Run {
	if !run.State.Finished() {
		run.State, run.ExitCode, run.Finished, run.WaitingForInput = record.Lost, new(proto.ExitFailed), run.Started, false
		run.Error = fault.New(fault.Lost, "the server ended before the run's result was known")
	}
	return describeRun(run)
}
