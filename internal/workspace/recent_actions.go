package workspace

import "slices"

// maxRecentActions leaves room on a palette's first page for the others.
const maxRecentActions = 5

// RecentActions names what was chosen last in any client's palette, the newest first.
func (w *Workspace) RecentActions() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.actions)
}

// NoteAction puts a name first in RecentActions.
func (w *Workspace) NoteAction(name string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.actions = slices.Insert(slices.DeleteFunc(w.actions, func(other string) bool { return other == name }), 0, name)
	w.actions = w.actions[:min(len(w.actions), maxRecentActions)]
}
