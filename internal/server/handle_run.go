package server

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"berth/internal/daemon"
	"berth/internal/envvar"
	"berth/internal/fault"
	"berth/internal/proc"
	"berth/internal/project"
	"berth/internal/proto"
	"berth/internal/record"
	"berth/internal/store"
	"berth/terminals"
)

// remarkAgainAfter keeps a long queue from filling its callers' stderr.
const remarkAgainAfter = 5 * time.Second

func init() { handle(proto.Submit, (*Server).serveRun) }

func (s *Server) serveRun(ctx context.Context, c *caller, request proto.RunRequest) (proto.RunReply, error) {
	submission, err := s.submission(ctx, c, request)
	if err != nil {
		return proto.RunReply{}, err
	}
	ticket, err := s.manager.Submit(submission)
	if err != nil {
		return proto.RunReply{}, err
	}
	if ticket.Inline != nil {
		return describeInline(submission, *ticket.Inline), nil
	}
	run := ticket.Run
	if request.Resume == nil {
		s.placeRun(run, request)
	}
	if !request.NoWait && !request.Background {
		if err := s.accompany(c, ticket, request); err != nil {
			return proto.RunReply{}, err
		}
	}
	result := describeWithOutput(run, 0, request.MaxOutput)
	if request.Background {
		result.Created = ticket.Created // the run may be an earlier request's
	}
	return proto.RunReply{Run: result}, nil
}

// placeRun sizes and shows a new run's terminal, as far as the request asks for that.
func (s *Server) placeRun(run *terminals.Run, request proto.RunRequest) {
	id := terminals.ID(run.Record().Terminal)
	s.askSize(id, request.Placement)
	switch {
	case !request.Placement.Show:
	case request.IfBusy == proto.BusyQueue: // it stays, whatever holds the terminal
		_ = s.workspace.Focus(nil, id) // if that has closed, the run says so
	default:
		s.workspace.ShowRun(nil, run)
	}
}

// submission translates a request. One that resumes is known by its token and is not resolved
// again, since its directory may have gone meanwhile.
func (s *Server) submission(ctx context.Context, c *caller, request proto.RunRequest) (terminals.Request, error) {
	r := terminals.Request{
		Argv: store.Strings(request.Argv), Line: string(request.Line), SetVars: store.Strings(request.SetVars),
		Timeout: request.Timeout, Token: request.Token,
		Background: request.Background, NoWait: request.NoWait || request.Background,
		Stdin: request.Stdin, Restart: request.Restart, NoPager: request.NoPager,
	}
	switch request.Format {
	case proto.Plain:
		r.Format = terminals.PlainText
	case proto.Styled:
		r.Format = terminals.StyledText
	case proto.Raw:
		r.Format = terminals.RawBytes
	}
	if request.Pipe {
		r.Format = terminals.PipedBytes
	}
	if request.IfBusy != "" {
		if err := r.IfBusy.UnmarshalText([]byte(request.IfBusy)); err != nil {
			return r, err
		}
	}
	// A caller that is in no run has no parent.
	r.Parent, _ = terminals.ParseRunID(request.Inside.Run)
	r.Group, r.Caller = request.Inside.Group, proc.Identify(daemon.PeerPID(c.socket))
	if at := request.Resume; at != nil {
		r.Resume = &terminals.Position{Bytes: at.Bytes, Text: at.Text}
		return r, nil
	}
	began := time.Now()
	spec, err := s.resolve(c, request.Key)
	if err != nil {
		return r, err
	}
	r.Spec = placed(spec, request.Placement, request.Inside)
	if request.Project && spec.Env.Far == nil {
		if root := project.Find(spec.Dir, envvar.Get(spec.Vars, "HOME")); root != "" && root != spec.Dir {
			r.Dir, r.StartDir = root, spec.Dir
		}
	}
	if r.Timeout > 0 {
		r.Timeout = max(r.Timeout-time.Since(began).Truncate(time.Second), time.Nanosecond)
	}
	select {
	case <-c.notes: // Before there is output, the only order is to cancel.
		return r, fault.New(fault.Cancelled, "the run was cancelled before it was queued")
	default:
		return r, ctx.Err()
	}
}

// accompany keeps a waiting caller in touch with its run until that is over. Output, progress and
// orders each have a goroutine, since a caller that does not read must still be able to cancel.
func (s *Server) accompany(c *caller, ticket terminals.Ticket, request proto.RunRequest) error {
	run := ticket.Run
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancel(c.present)
	defer cancel()

	// The first note goes before any output: it tells the caller to resume, not to start again.
	reporter := progressReporter{caller: c, run: run}
	err := reporter.report()
	helpers.Go(func() { obey(ctx, c, run) })
	helpers.Go(func() { reporter.follow(ctx) })
	if err == nil && ticket.Stream != nil {
		err = stream(ctx, c, ticket.Stream)
	}
	if err == nil && run.Piped() {
		err = streamPipes(ctx, c, run, request)
	}
	if err == nil {
		select {
		case <-run.Done():
			return nil
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	if !s.handingOver() {
		run.Abandon()
	}
	return err
}

func stream(ctx context.Context, c *caller, output *terminals.Stream) error {
	for {
		data, end, err := output.Next(ctx)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := c.conn.SendOutput(data, proto.Position{Bytes: end.Bytes, Text: end.Text}); err != nil {
			// The orders of a client that has hung up are still to be obeyed.
			<-ctx.Done()
			return err
		}
	}
}

// streamPipes sends nothing to a caller who wants only the reply.
func streamPipes(ctx context.Context, c *caller, run *terminals.Run, request proto.RunRequest) error {
	if request.Format == "" {
		run.ReleasePipes()
		return nil
	}
	return run.ReadPipes(ctx, cmp.Or(request.Resume, &proto.Position{}).Offsets(), func(data []byte, end record.Offsets) error {
		err := c.conn.SendOutput(data, proto.PositionIn(end))
		if err != nil {
			<-ctx.Done() // as in stream
		}
		return err
	})
}

func obey(ctx context.Context, c *caller, run *terminals.Run) {
	for {
		select {
		case <-ctx.Done():
			return
		case note := <-c.notes:
			switch order, _ := proto.Decode[proto.Order](note); order {
			case proto.OrderCancel:
				run.Cancel()
			case proto.OrderBreakPipe:
				run.BreakPipe()
			}
		}
	}
}

// progressReporter sends a run's progress whenever it differs from what was sent last.
type progressReporter struct {
	caller *caller
	run    *terminals.Run
	sent   proto.Progress
	warned int
	// waitsFor changes only when the timer of follow fires.
	waitsFor string
}

func (p *progressReporter) report() error {
	status := p.run.Status()
	for ; p.warned < len(status.Warnings); p.warned++ {
		p.caller.remark(status.Warnings[p.warned])
	}
	progress := proto.Progress{
		Run: terminals.RunID(status.ID).String(), Terminal: terminalName(status.Terminal), WaitsFor: p.waitsFor,
		WaitingForInput: status.WaitingForInput, StdinPath: store.Text(status.StdinPath),
		PipePaths: [2]store.Text(store.Texts(status.PipePaths[:])),
	}
	if progress == p.sent {
		return nil
	}
	p.sent = progress
	return proto.Send(p.caller.conn, proto.KindNote, progress)
}

func (p *progressReporter) follow(ctx context.Context) {
	queued := time.NewTimer(remarkAfter)
	defer queued.Stop()
	for {
		changed := p.run.Changed()
		if p.report() != nil {
			return
		}
		select {
		case <-ctx.Done():
			return
		case <-p.run.Done():
			return
		case <-changed:
		case <-queued.C:
			if status := p.run.Status(); status.State == record.Queued {
				p.waitsFor = status.WaitsFor
				queued.Reset(remarkAgainAfter)
			}
		}
	}
}

func describeInline(r terminals.Request, how terminals.Inline) proto.RunReply {
	return proto.RunReply{
		Run: describeRun(record.Run{
			Terminal: uint64(how.Terminal), Env: store.Text(r.Env.ID), Dir: store.Text(how.Dir), Name: store.Text(r.Name),
			Argv: store.Texts(r.Argv), Line: store.Text(r.Line),
		}),
		Inline: &proto.Inline{Dir: store.Text(how.Dir), Vars: store.Texts(how.Vars), Shell: store.Text(how.Shell)},
	}
}
