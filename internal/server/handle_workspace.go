package server

import (
	"context"
	"errors"

	"berth/internal/command"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/workspace"
	"berth/terminals"
)

func init() {
	handle(proto.Resolve, (*Server).serveResolve)
	handle(proto.Do, (*Server).serveDo)
	handle(proto.AwaitExit, (*Server).serveAwaitExit)
	handle(proto.ReadTree, (*Server).serveTree)
}

func describeLocation(target workspace.Target) proto.Location {
	return proto.Location{Session: idOrNone(target.Session), Tab: idOrNone(target.Tab), Terminal: idOrNone(target.Terminal)}
}

func (s *Server) serveResolve(_ context.Context, _ *caller, request proto.ResolveRequest) (proto.Resolved, error) {
	target, err := s.workspace.Resolve(string(request.Target), workspace.Caller{Dir: string(request.CallerDir), Home: string(request.Home)})
	return proto.Resolved{Location: describeLocation(target), Level: proto.Level(target.Level.String())}, err
}

// actions is what an action works on, with the config as it is now.
func (s *Server) actions() command.Server {
	return command.Server{Workspace: s.workspace, Services: s.services, Manager: s.manager, Envs: s.envs, Prefix: s.config.Get().Keymap.Prefix()}
}

func (s *Server) serveDo(ctx context.Context, c *caller, request proto.DoRequest) (proto.DoReply, error) {
	action := command.Lookup(request.Action)
	if action == nil {
		return proto.DoReply{}, proto.Mismatch(c.greeting, proto.Own()) // the client's table has it
	}
	args := map[string]string{}
	for name, text := range request.Args {
		args[name] = string(text)
	}
	invocation, err := action.With(args)
	if err != nil {
		return proto.DoReply{}, err
	}

	from := command.Caller{Dir: string(request.CallerDir), Vars: store.Strings(request.Vars), Terminal: idOrZero(request.Inside.Terminal)}
	result, err := s.actions().Do(ctx, invocation, from)
	if err == nil && result.Made != nil {
		ctx, cancel := context.WithTimeout(ctx, s.config.Get().StartTimeout)
		defer cancel()
		if err = result.Made.AwaitPrompt(ctx); errors.Is(err, context.DeadlineExceeded) {
			c.remarkOnMissingPrompt(result.Terminal)
			err = nil
		}
	}
	return proto.DoReply{Location: describeLocation(result.Target), Made: result.Made != nil}, err
}

func (s *Server) serveAwaitExit(ctx context.Context, _ *caller, terminal string) (int, error) {
	id, err := terminals.ParseID(terminal)
	if err != nil {
		return 0, err
	}
	return s.manager.AwaitExit(ctx, id)
}

func (s *Server) serveTree(context.Context, *caller, proto.None) (tree proto.Tree, _ error) {
	tree.Sessions = []proto.TreeSession{}
	for _, session := range s.workspace.Tree() {
		described := proto.TreeSession{
			ID: session.ID.String(), Name: validText(session.Name), Root: validText(session.Root),
			Branch: branchOf(session.Session), Tabs: []proto.TreeTab{},
		}
		var ofSession workspace.Status
		for i, t := range session.Tabs {
			var ofTab workspace.Status
			tab := proto.TreeTab{ID: t.ID.String(), Number: i + 1, Name: validText(t.Title), Zoomed: t.Zoomed, Synced: t.Synced}
			for _, p := range t.Panes {
				ofTab.Include(&p.Status)
				tab.Panes = append(tab.Panes, describePane(p, t))
			}
			for _, p := range t.HiddenFloats {
				described.HiddenFloats = append(described.HiddenFloats, describePane(p, t))
				ofSession.Include(&p.Status)
			}
			ofSession.Include(&ofTab)
			tab.Status = proto.StatusOf(ofTab.Report.Status)
			described.Tabs = append(described.Tabs, tab)
		}
		described.Status = proto.StatusOf(ofSession.Report.Status)
		tree.Sessions = append(tree.Sessions, described)
	}
	return tree, nil
}

func describePane(p workspace.Pane, in workspace.TabTree) proto.TreePane {
	return proto.TreePane{
		Terminal: p.Info.ID.String(), Name: validText(p.Name), Focused: p.Info.ID == in.Focus, Floating: p.Layer != workspace.Tiled,
		X: p.Area.X, Y: p.Area.Y, Cols: p.Area.W, Rows: p.Area.H, Status: proto.StatusOf(p.Status.Report.Status),
	}
}
