package server

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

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
	if target.Terminal == 0 {
		return proto.Location{}
	}
	return proto.Location{Session: target.Session.String(), Tab: target.Tab.String(), Terminal: target.Terminal.String()}
}

func (s *Server) serveResolve(_ context.Context, _ *caller, request proto.ResolveRequest) (proto.Resolved, error) {
	target, err := s.workspace.Resolve(string(request.Target), workspace.Caller{Dir: string(request.CallerDir), Home: string(request.Home)})
	return proto.Resolved{Location: describeLocation(target), Level: proto.Level(target.Level.String())}, err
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
	from := command.Caller{Dir: string(request.CallerDir), Vars: store.Strings(request.Vars)}
	from.Terminal, _ = terminals.ParseID(request.Inside.Terminal) // a caller outside berth has none
	starts := watchStarts(s.manager)
	defer starts.stop()
	config := s.config.Get()
	result, err := command.Server{Workspace: s.workspace, Services: s.services, Manager: s.manager, Envs: s.envs, Prefix: config.Keymap.Prefix()}.Do(ctx, invocation, from)
	if err == nil && result.Made != nil {
		if err = starts.wait(ctx, result.Made, config.StartTimeout); errors.Is(err, context.DeadlineExceeded) {
			c.remark(fmt.Sprintf("%s has shown no prompt yet: see it with 'berth attach %[1]s'", result.Terminal))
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

// startWatcher learns how terminals start, from before it is known which one matters.
type startWatcher struct {
	stop    func()
	changed chan struct{}

	mu       sync.Mutex
	outcomes map[*terminals.Terminal]error
}

func watchStarts(manager *terminals.Manager) *startWatcher {
	w := &startWatcher{changed: make(chan struct{}, 1), outcomes: map[*terminals.Terminal]error{}}
	w.stop = manager.Observe(func(event terminals.Event) {
		if event.Kind != terminals.Ready && event.Kind != terminals.ProcessExited && event.Kind != terminals.Closing {
			return
		}
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.outcomes[event.Terminal] = nil; event.Err != nil {
			w.outcomes[event.Terminal] = event.Err
		}
		select {
		case w.changed <- struct{}{}:
		default:
		}
	})
	return w
}

// wait returns once the terminal is ready or has closed, with the reason if it failed to start.
func (w *startWatcher) wait(ctx context.Context, t *terminals.Terminal, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		starting := t.Info().State == terminals.Starting
		w.mu.Lock()
		err, over := w.outcomes[t]
		w.mu.Unlock()
		if over || !starting {
			return err
		}
		select {
		case <-w.changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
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
