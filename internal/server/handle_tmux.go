package server

import (
	"context"
	"fmt"
	"io"
	"sync"

	"berth/internal/daemon"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/tmux"
	"berth/internal/workspace"
)

func init() { handle(proto.Tmux, (*Server).serveTmux) }

func (s *Server) serveTmux(ctx context.Context, c *caller, request proto.TmuxRequest) (proto.TmuxReply, error) {
	streams := &tmuxStreams{ctx: ctx, caller: c}
	result := s.tmux.Serve(ctx, tmux.Request{
		Words: store.Strings(request.Words), Dir: string(request.CallerDir), Vars: store.Strings(request.Vars),
		Pane: idOrZero(request.Terminal), PID: daemon.PeerPID(c.socket), Cols: request.Cols, Rows: request.Rows,
		ConfigFile: string(request.ConfigFile), Control: request.Control, Separate: request.Separate,
		Stdin: streams, Stdout: streams,
		Entered: func(id workspace.SessionID) { go streams.tell(proto.TmuxNews{Session: fmt.Sprintf("$%d", id)}) },
	})
	answer := proto.TmuxReply{Code: result.Code, Stderr: store.Text(result.Stderr), Attach: idOrNone(result.Attach), Again: result.Again}
	if result.Stopping {
		answer.Stopping = s.pids()
	}
	return answer, nil
}

// tmuxStreams are a caller's standard input and output. The input is asked for at the first Read.
type tmuxStreams struct {
	ctx    context.Context
	caller *caller
	asked  sync.Once
	unread proto.TmuxInput
}

// tell sends a note. A client that is gone is noticed elsewhere.
func (t *tmuxStreams) tell(news proto.TmuxNews) { _ = proto.Send(t.caller.conn, proto.KindNote, news) }

func (t *tmuxStreams) Write(data []byte) (int, error) {
	if len(data) == 0 {
		return 0, nil
	}
	return len(data), t.caller.conn.SendOutput(data, proto.Position{})
}

func (t *tmuxStreams) Read(into []byte) (n int, err error) {
	t.asked.Do(func() { t.tell(proto.TmuxNews{WantsInput: true}) })
	for len(t.unread.Data) == 0 {
		if t.unread.End {
			return 0, io.EOF
		}
		select {
		case <-t.ctx.Done():
			return 0, t.ctx.Err()
		case frame := <-t.caller.notes:
			if t.unread, err = proto.Decode[proto.TmuxInput](frame); err != nil {
				return 0, err
			}
		}
	}
	n = copy(into, t.unread.Data)
	t.unread.Data = t.unread.Data[n:]
	return n, nil
}
