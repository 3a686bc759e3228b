package server

import (
	"context"
	"fmt"
	"time"

	"berth/internal/environ"
	"berth/internal/fault"
	"berth/internal/plain"
	"berth/internal/proto"
	"berth/internal/store"
	"berth/internal/vt"
	"berth/terminals"
)

// remarkAfter is how long a request waits before it says what for.
const remarkAfter = 2 * time.Second

func init() { handle(proto.Open, (*Server).serveOpen) }

func (s *Server) serveOpen(ctx context.Context, c *caller, request proto.OpenRequest) (proto.OpenReply, error) {
	spec, err := s.resolve(c, request.Key)
	if err != nil {
		return proto.OpenReply{}, err
	}
	spec.Keep = request.Keep
	opening, err := s.manager.Open(placed(spec, request.Placement, request.Inside), request.New)
	if err != nil {
		return proto.OpenReply{}, err
	}
	defer opening.Release()
	id := opening.Terminal.ID()
	s.askSize(id, request.Placement)
	if request.Placement.Show {
		_ = s.workspace.Focus(nil, id) // Wait says why it has closed
	}
	slow := time.AfterFunc(remarkAfter, func() { c.remarkOnMissingPrompt(id) })
	defer slow.Stop()
	if err := opening.Wait(ctx); err != nil {
		return proto.OpenReply{}, err
	}
	for _, warning := range opening.Warnings() {
		c.remark(warning)
	}
	return proto.OpenReply{Terminal: s.describeTerminal(opening.Terminal), Created: opening.Created}, nil
}

func (c *caller) remarkOnMissingPrompt(id terminals.ID) {
	c.remark(fmt.Sprintf("%s has shown no prompt yet: see it with 'berth attach %[1]s'", id))
}

// resolve makes a key canonical. It has no side effects, so a bad key starts nothing.
func (s *Server) resolve(c *caller, key proto.Key) (terminals.Spec, error) {
	if err := s.config.Err(); err != nil {
		c.remark(fault.From(err).Message + " (the last good config stays)")
	}
	spec, notes, err := resolveKey(s.envs, key)
	for _, note := range notes {
		c.remark(note)
	}
	return spec, err
}

func resolveKey(envs *environ.Resolver, key proto.Key) (_ terminals.Spec, notes []string, _ error) {
	vars := store.Strings(key.Vars)
	query := environ.Query{
		Spec: string(key.Env), Dir: string(key.Dir), CallerDir: string(key.CallerDir), Vars: vars,
	}
	resolved, err := envs.Resolve(query)
	if err != nil {
		return terminals.Spec{}, nil, err
	}
	return terminals.Spec{Env: resolved.Env, EnvChosen: query.Chooses(), Dir: resolved.Dir, Name: string(key.Name), Vars: vars}, resolved.Notes, nil
}

// askSize tells the workspace of a size that a request names, since its terminal may have a pane already.
func (s *Server) askSize(id terminals.ID, p proto.Placement) {
	if p.Cols > 0 && p.Rows > 0 {
		s.workspace.AskSize(id, vt.Size{Cols: p.Cols, Rows: p.Rows})
	}
}

// placed adds to a spec how large a new terminal is and where it appears.
func placed(spec terminals.Spec, p proto.Placement, inside proto.Inside) terminals.Spec {
	spec.Size = vt.Size{Cols: p.Cols, Rows: p.Rows}
	spec.Place.Session = plain.Printable(string(p.Session))
	switch p.Split {
	case proto.SplitRight:
		spec.Place.Split = terminals.SplitRight
	case proto.SplitDown:
		spec.Place.Split = terminals.SplitDown
	default:
		return spec
	}
	spec.Place.Beside = idOrZero(inside.Terminal) // zero is the one used last
	return spec
}
