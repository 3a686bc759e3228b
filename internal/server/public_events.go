package server

import (
	"time"

	"berth/internal/project/services"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/internal/workspace"
	"berth/terminals"
)

// observe calls f with each event that is public, until cancel is called. f must not block.
func (s *Server) observe(f func(proto.Event)) (cancel func()) {
	stopChanges := s.workspace.Observe(func(change workspace.Change) { f(describeChange(change)) })
	stopEvents := s.manager.Observe(func(e terminals.Event) {
		event := describeEvent(e)
		if event.Kind == "" {
			return
		}
		if e.Terminal != nil {
			target, _ := s.workspace.Locate(e.Terminal.ID()) // one that is closing is in no tab
			event.Session, event.Tab = idOrNone(target.Session), idOrNone(target.Tab)
		}
		f(event)
	})
	stopServices := s.services.Observe(func(root string, service services.Info) { f(serviceEvent(root, service)) })
	return func() {
		stopServices()
		stopChanges()
		stopEvents()
	}
}

// describeEvent gives no kind to what only the UI cares about.
func describeEvent(e terminals.Event) (event proto.Event) {
	switch {
	case e.Kind == terminals.Opened:
		event = terminalEvent(proto.EventTerminalOpened, e)
	case e.Kind == terminals.Ready:
		event = terminalEvent(proto.EventTerminalReady, e)
	case e.Kind == terminals.Closed:
		event = terminalEvent(proto.EventTerminalClosed, e)
	case e.Kind == terminals.OwnerChanged:
		event = terminalEvent(proto.EventOwnerChanged, e)
	case e.Kind == terminals.RunQueued:
		event = runEvent(proto.EventRunQueued, e)
	case e.Kind == terminals.RunStarted:
		event = runEvent(proto.EventRunStarted, e)
	case e.Kind == terminals.RunWaiting:
		event = runEvent(proto.EventRunWaiting, e)
	case e.Kind == terminals.RunFinished:
		event = runEvent(proto.EventRunFinished, e)
	case e.Kind == terminals.StatusChanged:
		event = terminalEvent(proto.EventStatusChanged, e)
		event.Status = proto.StatusNews{Present: true, Status: proto.StatusOf(e.Status.Status)}
	case e.Kind == terminals.Changed && e.Screen.Kind == vt.TitleChanged:
		event = terminalEvent(proto.EventTitleChanged, e)
		event.Title = new(e.Screen.Title)
	case e.Kind == terminals.Signalled && e.Screen.Kind == vt.Bell:
		event = terminalEvent(proto.EventBell, e)
	case e.Kind == terminals.Signalled && e.Screen.Kind == vt.Notification:
		event = terminalEvent(proto.EventNotification, e)
		event.Title, event.Message = new(e.Screen.Title), new(e.Screen.Text)
	}
	return event
}

func terminalEvent(kind proto.EventKind, e terminals.Event) proto.Event {
	info, failure := e.Terminal.Info(), proto.FailureOf(e.Err)
	return proto.Event{
		Kind: kind, Time: e.Time, Terminal: info.ID.String(), Owner: &info.Owner,
		Env: store.Text(info.Env), Cwd: store.Text(info.Dir), Name: store.Text(info.Name),
		Error: failure.Error, ErrorCode: failure.ErrorCode,
	}
}

func runEvent(kind proto.EventKind, e terminals.Event) proto.Event {
	run := describeRun(e.Run)
	return proto.Event{
		Kind: kind, Time: e.Time, Terminal: run.Terminal, Run: run.ID, Env: run.Env, Cwd: run.Cwd, Name: run.Name,
		Command: run.Command, State: &run.State, ExitCode: run.ExitCode, Error: run.Error, ErrorCode: run.ErrorCode,
	}
}

func describeChange(change workspace.Change) proto.Event {
	kinds := [...]proto.EventKind{
		workspace.SessionOpened: proto.EventSessionOpened, workspace.SessionRenamed: proto.EventSessionRenamed,
		workspace.SessionClosed: proto.EventSessionClosed, workspace.TabOpened: proto.EventTabOpened,
		workspace.TabRenamed: proto.EventTabRenamed, workspace.TabMoved: proto.EventTabMoved, workspace.TabClosed: proto.EventTabClosed,
		workspace.ClientAttached: proto.EventClientAttached, workspace.ClientDetached: proto.EventClientDetached,
		workspace.FocusChanged: proto.EventFocusChanged,
	}
	return proto.Event{
		Kind: kinds[change.Kind], Time: time.Now(), Name: store.Text(change.Name), Client: uint64(change.Client),
		Session: idOrNone(change.Session), Tab: idOrNone(change.Tab), Terminal: idOrNone(change.Terminal),
	}
}
