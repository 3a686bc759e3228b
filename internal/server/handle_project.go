package server

import (
	"context"
	"slices"

	"berth/internal/project"
	"berth/internal/project/tabs"
	"berth/internal/project/trust"
	"berth/internal/proto"
	"berth/internal/workspace"
)

const panesFile = "project-panes.json"

func init() {
	handle(proto.Trusted, (*Server).serveTrusted)
	handle(proto.Survey, (*Server).serveSurvey)
}

func (s *Server) trust() trust.Store { return trust.Store{Dir: s.paths.Trusted()} }

func (s *Server) serveTrusted(_ context.Context, _ *caller, request proto.TrustedRequest) (proto.None, error) {
	s.workspace.FollowProjectName(string(request.Root), request.FormerName)
	return proto.None{}, nil
}

func (s *Server) serveSurvey(_ context.Context, _ *caller, request proto.SurveyRequest) (reply proto.SurveyReply, err error) {
	root := string(request.Root)
	survey := tabs.Survey{Root: root, Services: s.serviceTerminals(root), Caller: idOrZero(request.Inside.Terminal)}
	session, found := s.workspace.SessionOfProject(root)
	if own, err := s.workspace.Locate(survey.Caller); err == nil && !found {
		session = own
	}
	pane, _, gone := s.workspace.Pane(session.Terminal)
	if gone != nil {
		return reply, nil //nolint:nilerr // Without a session there are no tabs.
	}
	if name := pane.Session.Name; found && name != workspace.MainSession && !slices.Contains(project.Names(root, ""), name) {
		reply.Name = validText(name)
	}
	survey.Session, survey.Kept = session.Session, request.Services
	reply.Tabs, err = s.tabs.Describe(survey)
	return reply, err
}
