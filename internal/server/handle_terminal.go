package server

import (
	"context"
	"errors"
	"time"

	"berth/internal/command"
	"berth/internal/fault"
	"berth/internal/input"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals"
)

func init() {
	handle(proto.List, (*Server).serveList)
	handle(proto.SendInput, (*Server).serveSend)
	handle(proto.Capture, (*Server).serveCapture)
	handle(proto.Close, (*Server).serveClose)
	handle(proto.WaitText, (*Server).serveWaitText)
}

func (s *Server) describeTerminal(terminal *terminals.Terminal) proto.Terminal {
	terminal.Refresh()
	target, _ := s.workspace.Locate(terminal.ID()) // one that is closing is in no tab
	info, at := terminal.Info(), describeLocation(target)
	t := proto.Terminal{
		ID: info.ID.String(), Env: store.Text(info.Env), Cwd: store.Text(info.Dir), Name: store.Text(info.Name),
		Owner: info.Owner, State: proto.TerminalState(info.State.String()), PID: info.PID,
		Title: store.Text(info.Title), EnvLabel: store.Text(info.EnvLabel),
		Run: idOrNone(info.Run), Queued: info.Queued, WaitingForInput: info.Waiting, Session: at.Session, Tab: at.Tab,
		Program: store.Text(info.Foreground), ProgramTitle: store.Text(info.ProgramTitle), CurrentCwd: store.Text(info.CurrentDir),
		Status: proto.StatusOf(info.Status.Status),
	}
	if info.State == terminals.Exited {
		t.ExitCode = info.LastExit
	}
	return t
}

func (s *Server) serveList(context.Context, *caller, proto.None) ([]proto.Terminal, error) {
	var list []proto.Terminal
	for _, t := range s.manager.List() {
		list = append(list, s.describeTerminal(t))
	}
	return list, nil
}

func (s *Server) serveSend(_ context.Context, _ *caller, request proto.SendRequest) (proto.None, error) {
	t, err := s.terminal(request.Terminal)
	if err != nil {
		return proto.None{}, err
	}
	data, modes := []byte(request.Text), t.Modes()
	for _, name := range request.Keys {
		key, err := command.ParseKey(name)
		if err != nil {
			return proto.None{}, fault.New(fault.Usage, "%v", err)
		}
		data = append(data, input.Encode(key, modes)...)
	}
	return proto.None{}, t.Send(data)
}

func (s *Server) serveCapture(_ context.Context, _ *caller, request proto.CaptureRequest) ([]byte, error) {
	t, err := s.terminal(request.Terminal)
	if err != nil {
		return nil, err
	}
	var text *vt.Text
	t.View(func(screen vt.Emulator) { text = screen.Freeze(request.Scrollback) })
	return text.Capture(vt.CaptureOptions{ANSI: request.ANSI, Join: request.Scrollback}), nil
}

func (s *Server) serveClose(_ context.Context, _ *caller, request proto.CloseRequest) (closed []string, err error) {
	var chosen []*terminals.Terminal
	switch {
	case request.All:
		chosen = s.manager.List()
	case request.Idle != nil:
		chosen = s.manager.CloseIdle(*request.Idle)
	default:
		if chosen, err = s.named(request.Terminals); err != nil {
			return nil, err
		}
	}
	s.manager.Close(chosen...)
	for _, t := range chosen {
		closed = append(closed, t.ID().String())
	}
	return closed, nil
}

func (s *Server) serveWaitText(ctx context.Context, _ *caller, request proto.WaitTextRequest) (store.Text, error) {
	pattern, err := proto.CompileText(request.Pattern)
	if err != nil {
		return "", err
	}
	t, err := s.terminal(request.Terminal)
	if err != nil {
		return "", err
	}
	ctx, cancel := until(ctx, request.Deadline)
	defer cancel()
	match, err := t.WaitText(ctx, pattern)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = fault.New(fault.Timeout, "timed out: nothing in the output of %s matches %s", t.ID(), request.Pattern).
			WithHint("Run 'berth capture %s' to see its screen.", t.ID())
	}
	return store.Text(match), err
}

// until is context.WithDeadline, except that the zero time is no deadline.
func until(ctx context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	if deadline.IsZero() {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, deadline)
}
