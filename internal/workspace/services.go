package workspace

import "berth/terminals"

// Service is one of a project's services, as a list shows it.
type Service struct {
	Name, State string
	// Terminal and Port are zero if it has none.
	Terminal terminals.ID
	Port     int
}

// SetServices replaces the services of the project that has this root. The list must not be changed afterwards.
func (w *Workspace) SetServices(root string, list []Service) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.services[root] = list
	w.outline++
	w.refresh()
}
