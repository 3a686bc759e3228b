package ui

import (
	"slices"
	"strconv"

	"berth/internal/project/services"
	"berth/internal/workspace"
)

// serviceOf returns the service that has a tab to itself.
func serviceOf(session *workspace.SessionOutline, tab *workspace.Tab) *workspace.Service {
	i := slices.IndexFunc(session.Services, func(s workspace.Service) bool { return s.Terminal == tab.Focus })
	if i < 0 || tab.Panes > 1 {
		return nil
	}
	return &session.Services[i]
}

// serviceState is the word for a service's state, with the port on which one that is ready listens.
func serviceState(s *workspace.Service) line {
	switch services.State(s.State) {
	case services.Ready:
		if s.Port != 0 {
			return join(text(good, s.State), text(muted, " :"+strconv.Itoa(s.Port)))
		}
		return text(good, s.State)
	case services.Failed:
		return text(bad, s.State)
	case services.Waiting, services.Starting:
		return text(warning, s.State)
	default:
		return text(muted, s.State)
	}
}

// addServices gives a row to each service that has no tab to itself, unless the project is down.
func (s *sidebar) addServices(session *workspace.SessionOutline) {
	if !slices.ContainsFunc(session.Services, func(s workspace.Service) bool { return s.State != string(services.Stopped) }) {
		return
	}
	shown := map[*workspace.Service]bool{}
	for i := range session.Tabs {
		shown[serviceOf(session, &session.Tabs[i])] = true
	}
	last := s.rows[len(s.rows)-1]
	for i := range session.Services {
		if service := &session.Services[i]; !shown[service] {
			s.rows = append(s.rows, sidebarRow{id: last.id, follows: true, leadsTo: service.Terminal, draw: func(width int) line {
				return join(gap(messageIndent), besideState(text(normal, service.Name), service, width-messageIndent))
			}})
		}
	}
}

// besideState puts a service's state at the right of a name, and leaves the name at least a third.
func besideState(name line, service *workspace.Service, width int) line {
	state := serviceState(service)
	if state.width() > width-1-min(name.width(), width/3) {
		state = state[:1]
	}
	return spread(name.cut(max(width-state.width()-1, 1)), state, width)
}
