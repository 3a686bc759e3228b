package client

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"slices"

	"berth/internal/fault"
	"berth/internal/project"
	"berth/internal/proto"
	"berth/internal/store"
)

// Project is a caller's way to the services of one project.
type Project struct {
	client *Client
	Root   string
	vars   []store.Text
	// OnChange, if set, is given each state that a service comes to during Up, Restart or Down.
	OnChange func(proto.Service)
}

// Project returns the project of a directory, as --cwd names it.
func (c *Client) Project(dir store.Text) (Project, error) {
	key, err := Locate(proto.Key{Dir: dir})
	if err != nil {
		return Project{}, err
	}
	root, err := project.RootFor(string(dir), string(key.CallerDir), store.Strings(key.Vars))
	return Project{client: c, Root: root, vars: key.Vars}, err
}

// Up brings services up, or with no names all. A file with a mistake starts no server.
func (p Project) Up(ctx context.Context, names []string) (proto.ServicesReply, error) {
	if _, err := project.LoadServices(p.Root, store.Strings(p.vars)); errors.Is(err, fs.ErrNotExist) {
		return proto.ServicesReply{}, fault.From(err).WithHint("Run 'berth init' to write one.")
	} else if err != nil {
		return proto.ServicesReply{}, err
	}
	return p.change(ctx, proto.Up, names)
}

// Restart starts services again.
func (p Project) Restart(ctx context.Context, names []string) (proto.ServicesReply, error) {
	return p.change(ctx, proto.Restart, names)
}

// Down stops services, or with no names all.
func (p Project) Down(ctx context.Context, names []string) (proto.ServicesReply, error) {
	all, err := p.Named(ctx, nil)
	if len(names) > 0 && err == nil {
		_, err = p.Named(ctx, names)
	}
	if errors.Is(err, fs.ErrNotExist) || len(names) > 0 && err != nil {
		return proto.ServicesReply{}, err
	}
	reply, err := p.change(ctx, proto.Down, names)
	if fault.Is(err, fault.NoServer) {
		return proto.ServicesReply{Services: all}, nil
	}
	return reply, err
}

func (p Project) change(ctx context.Context, op proto.Op[proto.ServicesRequest, proto.ServicesReply], names []string) (proto.ServicesReply, error) {
	request := proto.ServicesRequest{Root: store.Text(p.Root), Names: store.Texts(names), Vars: p.vars, Token: rand.Text()}
	heedful, _ := p.client.heeding()
	return persist(ctx, heedful, op, &request, func(conn *proto.Conn) (proto.ServicesReply, error) {
		return await[proto.ServicesReply](ctx, conn, func(frame proto.Frame) error {
			news, err := proto.Decode[proto.ServiceNews](frame)
			if err != nil || news.Service == nil {
				return heedful.showRemark(frame)
			}
			if p.OnChange != nil {
				p.OnChange(*news.Service)
			}
			return nil
		})
	})
}

// Named describes the services with these names, or with none all: those that the server knows, and
// as stopped those that only the file has. It starts no server.
func (p Project) Named(ctx context.Context, names []string) ([]proto.Service, error) {
	reply, err := Call(ctx, p.client, proto.Services, proto.ServicesRequest{Root: store.Text(p.Root)})
	if err != nil && !fault.Is(err, fault.NoServer) {
		return nil, err
	}
	file, err := project.LoadServices(p.Root, store.Strings(p.vars))
	if err != nil && len(reply.Services) == 0 {
		return nil, err
	}
	all := reply.Services
	for _, defined := range file.Services {
		if !slices.ContainsFunc(all, func(s proto.Service) bool { return s.Name == defined.Name }) {
			all = append(all, proto.Service{Name: defined.Name, State: proto.ServiceStopped})
		}
	}
	known := make([]string, len(all))
	for i, s := range all {
		known[i] = s.Name
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, project.NoSuchService(p.Root, name, known)
		}
	}
	return slices.DeleteFunc(all, func(s proto.Service) bool { return len(names) > 0 && !slices.Contains(names, s.Name) }), nil
}

// Logs passes on the output of services, through any change of server. See proto.LogsRequest.
func (p Project) Logs(ctx context.Context, of []proto.Service, follow bool, last int64, each func(proto.LogLines) error) error {
	request := proto.LogsRequest{Follow: follow, Last: last, From: map[string]proto.LogMark{}}
	request.Root = store.Text(p.Root)
	for _, s := range of {
		request.Names = append(request.Names, store.Text(s.Name))
	}
	_, err := persist(ctx, p.client, proto.Logs, &request, func(conn *proto.Conn) (proto.None, error) {
		return await[proto.None](ctx, conn, func(frame proto.Frame) error {
			lines, err := proto.Decode[proto.LogLines](frame)
			if err != nil || lines.Service == "" {
				return err
			}
			request.From[lines.Service] = lines.End
			return each(lines)
		})
	})
	return err
}
