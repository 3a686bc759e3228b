package server

import (
	"context"
	"strings"

	"berth/internal/fault"
	"berth/internal/gitbranch"
	"berth/internal/proto"
	"berth/internal/workspace"
	"berth/terminals"
)

func init() { handle(proto.ListSessions, (*Server).serveSessions) }

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// branchOf leaves out a repository in the home folder, which is no project.
func branchOf(session workspace.Session) string {
	if session.Name == workspace.MainSession && !session.OfProject {
		return ""
	}
	return validText(gitbranch.Find(session.Root).Head())
}

func (s *Server) serveSessions(context.Context, *caller, proto.None) ([]proto.Session, error) {
	all := []proto.Session{}
	for _, session := range s.workspace.Sessions(nil) {
		all = append(all, proto.Session{
			ID: session.ID.String(), Name: validText(session.Name), Root: validText(session.Root), Branch: branchOf(session.Session),
			Tabs: len(session.Tabs), Clients: session.Clients,
		})
	}
	return all, nil
}

// makeSession starts a session with the spec's terminal or, if that is open elsewhere, with another
// like it. The opening is nil for such a one.
func (s *Server) makeSession(name string, spec terminals.Spec) (terminals.ID, *terminals.Opening, error) {
	made, opening, err := s.workspace.OpenSession(name, spec)
	if there, found := s.workspace.SessionNamed(name); found && fault.Is(err, fault.SessionExists) {
		return there.Terminal, nil, nil // another client was quicker
	} else if err != nil {
		return 0, nil, err
	}
	return made.ID(), opening, nil
}
