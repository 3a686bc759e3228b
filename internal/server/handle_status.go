package server

import (
	"context"
	"errors"
	"strings"

	"berth/internal/fault"
	"berth/internal/proto"
	"berth/internal/vt"
	"berth/internal/workspace"
)

func init() {
	handle(proto.SetStatus, (*Server).serveSetStatus)
	handle(proto.WaitStatus, (*Server).serveWaitStatus)
}

func (s *Server) serveSetStatus(_ context.Context, _ *caller, request proto.SetStatusRequest) (proto.StatusReply, error) {
	if request.Terminal == "" {
		target, found, err := s.workspace.DefaultTarget(workspace.Caller{Terminal: idOrZero(request.Inside.Terminal)})
		if err != nil {
			return proto.StatusReply{}, err
		} else if !found {
			return proto.StatusReply{}, fault.New(fault.NoTerminal, "no terminals are open")
		}
		request.Terminal = target.Terminal.String()
	}
	t, err := s.terminal(request.Terminal)
	if err != nil {
		return proto.StatusReply{}, err
	}
	report := vt.Status{State: request.State, Kind: request.Kind, App: string(request.App), Message: string(request.Message)}
	if request.Progress != nil {
		report.Progress, report.HasProgress = *request.Progress, true
	}
	t.SetStatus(report)
	return proto.StatusReply{Terminal: t.ID().String(), Status: proto.StatusOf(report.Valid())}, nil
}

func (s *Server) serveWaitStatus(ctx context.Context, _ *caller, request proto.WaitStatusRequest) (proto.StatusReply, error) {
	t, err := s.terminal(request.Terminal)
	if err != nil {
		return proto.StatusReply{}, err
	}
	ctx, cancel := until(ctx, request.Deadline)
	defer cancel()
	status, err := t.WaitStatus(ctx, request.States...)
	if errors.Is(err, context.DeadlineExceeded) {
		wanted, now := make([]string, len(request.States)), "has no status"
		for i, state := range request.States {
			wanted[i] = state.String()
		}
		if state := t.Status().State; state != vt.NoState {
			now = "has the status " + state.String()
		}
		err = fault.New(fault.Timeout, "timed out: %s %s, not %s", t.ID(), now, strings.Join(wanted, " or ")).
			WithHint("Wait again, or run 'berth capture %s' to see its screen.", t.ID())
	}
	return proto.StatusReply{Terminal: t.ID().String(), Status: proto.StatusOf(status.Status)}, err
}
