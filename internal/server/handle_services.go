package server

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"berth/internal/project"
	"berth/internal/project/services"
	"berth/internal/project/tabs"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/workspace"
	"berth/terminals"
)

func init() {
	handle(proto.Up, (*Server).serveUp)
	handle(proto.Restart, (*Server).serveRestart)
	handle(proto.Down, (*Server).serveDown)
	handle(proto.Services, (*Server).serveServices)
	handle(proto.Logs, (*Server).serveLogs)
}

// openServices follows the workspace. cold says that no shell has outlived the last server.
func (s *Server) openServices(cold bool) (err error) {
	s.services, err = services.Open(services.Options{
		Dir: s.paths.State, Manager: s.manager, Envs: s.envs, Overlay: s.trust().Overlay, Log: s.log, Cold: cold, Changed: s.showServices,
		Notify: func(terminal terminals.ID, text string) {
			if s.workspace.Say(terminal, text) != nil {
				s.workspace.Notice(text)
			}
		},
	})
	return err
}

func (s *Server) showServices(root string, list []services.Info) {
	shown := make([]workspace.Service, len(list))
	for i, service := range list {
		shown[i] = workspace.Service{Name: service.Name, State: string(service.State), Terminal: service.Terminal, Port: service.Port}
	}
	s.workspace.SetServices(root, shown)
}

func (s *Server) serviceTerminals(root string) map[string]terminals.ID {
	found := map[string]terminals.ID{}
	for _, service := range s.services.List(root) {
		if service.Terminal != 0 {
			found[service.Name] = service.Terminal
		}
	}
	return found
}

func servicesRequest(request proto.ServicesRequest) services.Request {
	return services.Request{Root: string(request.Root), Names: store.Strings(request.Names), Token: request.Token, Vars: store.Strings(request.Vars)}
}

// serveUp lays out the tabs last, since they may show services or need them.
func (s *Server) serveUp(ctx context.Context, c *caller, request proto.ServicesRequest) (reply proto.ServicesReply, _ error) {
	q := servicesRequest(request)
	file, err := project.LoadServices(q.Root, q.Vars)
	if err != nil {
		return reply, err
	}
	if formerName := s.trust().Name(q.Root); !project.IsProcfile(file.Path) {
		if err := s.trust().Accept(q.Root, file); err != nil {
			return reply, err
		}
		s.workspace.FollowProjectName(q.Root, formerName)
	}
	pending, err := s.services.Up(q, file)
	if err != nil {
		return reply, err
	}
	if reply, err = s.awaitServices(ctx, c, pending); err != nil || reply.Setback != nil || len(q.Names) > 0 {
		return reply, err
	}
	return reply, s.tabs.LayOut(tabs.Request{
		Root: q.Root, Tabs: file.Tabs, Vars: q.Vars, Ports: s.services.PortsFor(q.Root), Services: s.serviceTerminals(q.Root),
	})
}

func (s *Server) serveRestart(ctx context.Context, c *caller, request proto.ServicesRequest) (proto.ServicesReply, error) {
	pending, err := s.services.Restart(servicesRequest(request))
	if err != nil {
		return proto.ServicesReply{}, err
	}
	return s.awaitServices(ctx, c, pending)
}

func (s *Server) serveDown(ctx context.Context, c *caller, request proto.ServicesRequest) (proto.ServicesReply, error) {
	pending, err := s.services.Down(servicesRequest(request))
	if err != nil {
		return proto.ServicesReply{}, err
	}
	return s.awaitServices(ctx, c, pending)
}

func (s *Server) serveServices(_ context.Context, _ *caller, request proto.ServicesRequest) (proto.ServicesReply, error) {
	return proto.ServicesReply{Services: s.describeServices(string(request.Root))}, nil
}

// awaitServices tells the caller of each state that the services concerned come to.
func (s *Server) awaitServices(ctx context.Context, c *caller, pending services.Pending) (reply proto.ServicesReply, _ error) {
	told := map[string]proto.ServiceState{}
	err := pending.Wait(ctx, func() {
		reply.Services = s.describeServices(pending.Root)
		for _, service := range reply.Services {
			if told[service.Name] != service.State && slices.Contains(pending.Names, service.Name) {
				told[service.Name] = service.State
				_ = proto.Send(c.conn, proto.KindNote, proto.ServiceNews{Service: &service}) // a caller who is gone ends ctx
			}
		}
	})
	for _, service := range s.services.List(pending.Root) {
		if run, err := s.manager.Run(service.Run()); err == nil && service.State != services.Stopped {
			for _, warning := range run.Record().Warnings {
				c.remark(warning)
			}
		}
	}
	setback, ended := errors.AsType[*services.SetbackError](err)
	if !ended {
		return reply, err
	}
	reply.Setback = &proto.Setback{Failure: proto.FailureOf(setback.Cause), Service: setback.Service.Name, ExitCode: setback.Service.ExitCode}
	if run, err := s.manager.Run(setback.Run); err == nil {
		run.ReleaseLines()
		reply.Setback.Output = validText(run.Output().LastLines())
	}
	return reply, nil
}

func (s *Server) describeServices(root string) (list []proto.Service) {
	for _, service := range s.services.List(root) {
		list = append(list, describeService(service))
	}
	return list
}

func describeService(info services.Info) proto.Service {
	service := proto.Service{
		Name: info.Name, State: proto.ServiceState(info.State), Terminal: idOrNone(info.Terminal), Run: idOrNone(info.Run()),
		Restarts: info.Restarts, ExitCode: info.ExitCode, Error: proto.FailureOf(info.Failure).Error,
	}
	if info.Port != 0 {
		service.Port = &info.Port
	}
	return service
}

func serviceEvent(root string, info services.Info) proto.Event {
	service := describeService(info)
	return proto.Event{
		Kind: proto.EventServiceChanged, Time: time.Now(), Terminal: service.Terminal, Run: service.Run, Cwd: store.Text(root),
		Name: store.Text(service.Name), ServiceState: service.State, ExitCode: service.ExitCode, Error: service.Error,
	}
}

// serveLogs sends what there is, service by service, and then follows them all.
func (s *Server) serveLogs(ctx context.Context, c *caller, request proto.LogsRequest) (proto.None, error) {
	var following sync.WaitGroup
	defer following.Wait()
	var followers []func()
	for _, name := range store.Strings(request.Names) {
		from, resumed := request.From[name]
		log := s.services.Log(string(request.Root), name, services.Mark{Run: terminals.RunID(from.Run), Offset: from.Offset})
		if !resumed && request.Last > 0 {
			log.Skip(request.Last)
		}
		send := func(text []byte) error {
			end := proto.LogMark{Run: uint64(log.At.Run), Offset: log.At.Offset}
			return proto.Send(c.conn, proto.KindNote, proto.LogLines{Service: name, Text: store.Text(text), End: end})
		}
		if err := log.Copy(ctx, false, send); err != nil {
			return proto.None{}, err
		}
		followers = append(followers, func() { _ = log.Copy(ctx, true, send) }) // it ends with the caller or the server
	}
	if !request.Follow {
		return proto.None{}, nil
	}
	for _, follow := range followers {
		following.Go(follow)
	}
	<-ctx.Done()
	return proto.None{}, s.endOfStream()
}
