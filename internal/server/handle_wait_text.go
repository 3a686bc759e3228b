package server

import (
	"context"
	"errors"
	"io"

	"berth/internal/proto"
	"berth/internal/store"
	"berth/terminals"
)

func init() { handle(proto.WaitRunText, (*Server).serveWaitRunText) }

// serveWaitRunText outlasts the server's context, as serveWait does.
func (s *Server) serveWaitRunText(_ context.Context, c *caller, request proto.RunTextRequest) (proto.RunText, error) {
	pattern, err := proto.CompileText(request.Pattern)
	if err != nil {
		return proto.RunText{}, err
	}
	run, err := s.findRun(request.Run)
	if err != nil {
		return proto.RunText{}, err
	}
	ctx, cancel := until(c.present, request.Deadline)
	defer cancel()
	if parent, _ := terminals.ParseRunID(request.Inside.Run); ctx.Err() == nil {
		if err := run.MakeWayFor(parent, request.Inside.Group); err != nil {
			return proto.RunText{}, err
		}
	}
	match, end, err := run.WaitText(ctx, pattern, request.Since)
	if err == nil {
		return proto.RunText{Run: describeRun(run.Record()), Found: true, Match: store.Text(match), End: end}, nil
	}
	described := describeRun(run.Record())
	if !errors.Is(err, io.EOF) && described.State.Finished() {
		return s.serveWaitRunText(ctx, c, request) // its last words may match
	}
	return proto.RunText{Run: described, End: end, LastLines: store.Text(run.Output().LastLines())}, c.present.Err()
}

// RunText answers proto.WaitRunText.
func (p Past) RunText(request proto.RunTextRequest) (reply proto.RunText, found bool) {
	pattern, err := proto.CompileText(request.Pattern)
	run, found := p.Run(request.Run, request.Since, 0)
	if err != nil || !found {
		return reply, false
	}
	if at := pattern.FindStringIndex(string(run.Output)); at != nil {
		return proto.RunText{Run: run, Found: true, Match: run.Output[at[0]:at[1]], End: run.Offset - int64(len(run.Output)-at[1])}, true
	}
	id, _ := terminals.ParseRunID(run.ID)
	return proto.RunText{Run: run, End: run.Offset, LastLines: store.Text(p.log.Output(uint64(id)).LastLines())}, true
}
