package server

import (
	"context"

	"berth/internal/jobs"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/terminals"
)

func init() {
	handle(proto.JobAdd, (*Server).serveJobAdd)
	handle(proto.JobList, (*Server).serveJobList)
	handle(proto.JobLog, (*Server).serveJobLog)
	handle(proto.JobRun, (*Server).serveJobRun)
	handle(proto.JobPause, (*Server).serveJobPause)
	handle(proto.JobRemove, (*Server).serveJobRemove)
}

func (s *Server) serveJobAdd(_ context.Context, c *caller, request proto.JobAddRequest) (proto.Job, error) {
	spec, err := s.resolve(c, request.Key)
	if err == nil {
		// What no run could get past is refused now, and not in the night.
		err = terminals.Request{
			Spec: spec, Argv: store.Strings(request.Argv), Line: string(request.Line), SetVars: store.Strings(request.SetVars),
		}.Vet(s.settings())
	}
	if err != nil {
		return proto.Job{}, err
	}
	job, err := s.jobs.Add(jobs.Job{
		Name: string(request.Name), Token: request.Token,
		Schedule: jobs.Schedule{Every: request.Every, Cron: request.Cron, At: request.At, Zone: request.Zone},
		Env:      spec.Env, EnvChosen: spec.EnvChosen,
		Dir: store.Text(spec.Dir), TerminalName: store.Text(spec.Name), Vars: request.Key.Vars, SetVars: request.SetVars,
		Cols: request.Placement.Cols, Rows: request.Placement.Rows,
		Argv: request.Argv, Line: request.Line, Timeout: request.Timeout,
	})
	return job.Describe(), err
}

func (s *Server) serveJobList(context.Context, *caller, proto.None) ([]proto.Job, error) {
	return s.jobs.Describe(), nil
}

func (s *Server) serveJobLog(_ context.Context, _ *caller, request proto.JobLogRequest) ([]proto.JobEntry, error) {
	return s.jobs.Log(request)
}

func (s *Server) serveJobRun(_ context.Context, _ *caller, request proto.JobRequest) (proto.JobEntry, error) {
	entry, err := s.jobs.RunNow(string(request.Name))
	return entry.Describe(), err
}

func (s *Server) serveJobPause(_ context.Context, _ *caller, request proto.JobPauseRequest) (proto.None, error) {
	return proto.None{}, s.jobs.SetPaused(string(request.Name), request.Paused)
}

func (s *Server) serveJobRemove(_ context.Context, _ *caller, request proto.JobRequest) (proto.None, error) {
	return proto.None{}, s.jobs.Remove(string(request.Name))
}
