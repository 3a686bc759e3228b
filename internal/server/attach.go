package server

import (
	"context"
	"time"

	"berth/internal/daemon"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/workspace"
	"berth/terminals"
	"berth/ui"
)

func init() { handle(proto.Attach, (*Server).serveAttach) }

func (s *Server) serveAttach(ctx context.Context, c *caller, request proto.AttachRequest) (proto.AttachReply, error) {
	ctx, returned := s.attached.begin(ctx)
	defer returned()
	file := c.conn.TakeFile()
	outer, err := takeOuter(file)
	if err != nil {
		return proto.AttachReply{}, err
	}
	defer outer.Close()

	start, opening, err := s.startingPoint(c, request, outer)
	if err != nil {
		return proto.AttachReply{}, err
	}
	if opening != nil {
		go func() {
			defer opening.Release()
			_ = opening.Wait(ctx) // startFailure asks again, if it matters
		}()
	}
	if inside := s.enclosing(request); inside != 0 {
		if start == 0 {
			start = inside
		}
		if err := s.workspace.Focus(nil, start); err != nil {
			return proto.AttachReply{}, err
		}
		return proto.AttachReply{Ending: proto.Switched, Terminal: start.String()}, nil
	}
	if lent, err := awaitRawMode(ctx, c, start); !lent {
		return proto.AttachReply{Ending: proto.Recalled}, err
	}

	vars := store.Strings(request.Key.Vars)
	s.manager.Follow(vars)
	a := newAttachment(outer, vars, ui.Options{
		Workspace: s.workspace, Manager: s.manager, Config: s.config, Envs: s.envs, Jobs: s.jobs, Services: s.services, Unaccepted: s.trust().Awaits, Hooks: s.hooks.Runner,
		Socket: s.paths.Socket, Terminal: start, Vars: vars, Dir: string(request.Key.CallerDir),
		Peer: workspace.Peer{PID: daemon.PeerPID(c.socket), TTY: proc.TTYName(file), Term: envvar.Get(vars, "TERM"), Since: time.Now()},
	})
	result, err := a.run(ctx, c, s.handingOver)
	switch {
	case s.handingOver():
		return result, context.Canceled // without a reply, the client goes on to the successor
	case s.running.Err() != nil:
		result.Ending = proto.Stopped // its tabs close first
	case err == nil && result.Ending == proto.Emptied:
		return result, startFailure(ctx, opening)
	}
	return result, err
}

// startingPoint returns the terminal to show first, or 0 for the one used last.
func (s *Server) startingPoint(c *caller, request proto.AttachRequest, outer outerTerminal) (terminals.ID, *terminals.Opening, error) {
	name := string(request.SessionName)
	session, exists := s.workspace.SessionNamed(name)
	switch {
	case request.Open && exists:
		return session.Terminal, nil, nil
	case request.Open:
		spec, err := s.resolve(c, request.Key)
		if err != nil {
			return 0, nil, err
		}
		size, _ := outer.measure()
		spec.Size, spec.ByPerson = ui.PaneSize(size), true
		if name != "" {
			return s.makeSession(name, spec)
		}
		opening, err := s.manager.Open(spec, false)
		if err != nil {
			return 0, nil, err
		}
		return opening.Terminal.ID(), opening, nil
	case request.Terminal != "":
		terminal, err := s.terminal(request.Terminal)
		if err == nil {
			return terminal.ID(), nil, nil
		}
		if !request.Resume {
			return 0, nil, err
		}
	}
	return 0, nil, nil
}

// startFailure returns the fault of its shell or environment that closed a terminal, since a client
// that has no other tab would not see that. It is nil for a nil opening.
func startFailure(ctx context.Context, opening *terminals.Opening) error {
	if opening != nil {
		if err := opening.Wait(ctx); fault.Is(err, fault.BadShell) || fault.Is(err, fault.BadEnvironment) {
			return err
		}
	}
	return nil
}

// enclosing returns the terminal of this server that the client runs in, or 0.
func (s *Server) enclosing(request proto.AttachRequest) terminals.ID {
	if request.Resume {
		return 0
	}
	for _, terminal := range s.manager.List() {
		info := terminal.Info()
		if info.ID.String() == request.Inside.Terminal || info.PID != 0 && info.PID == request.Session {
			return info.ID
		}
	}
	return 0
}

// awaitRawMode accepts the request and waits until the client has made its terminal ready.
func awaitRawMode(ctx context.Context, c *caller, start terminals.ID) (lent bool, err error) {
	news := proto.AttachNews{Accepted: true, Focused: idOrNone(start)}
	if err := proto.Send(c.conn, proto.KindNote, news); err != nil {
		return false, err
	}
	for {
		select {
		case <-ctx.Done():
			return false, ctx.Err()
		case frame := <-c.notes:
			if event := eventOf(frame); event == proto.Lend || event == proto.Recall {
				return event == proto.Lend, nil
			}
		}
	}
}

// eventOf reads a client's note. One that makes no sense has no event.
func eventOf(frame proto.Frame) proto.AttachEvent {
	note, _ := proto.Decode[proto.AttachNote](frame)
	return note.Event
}
