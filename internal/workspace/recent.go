package workspace

import "slices"

const (
	// maxRecent is how many directories the switcher offers to open again.
	maxRecent = 50
	// maxRecentActions leaves room on a palette's first page for the others.
	maxRecentActions = 5
)

// Recent returns the local directories that terminals were opened in, the newest first.
func (w *Workspace) Recent() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.recent)
}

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
	w.actions = putFirst(w.actions, name, maxRecentActions)
}

// remember puts a directory first in Recent. It needs mu held.
func (w *Workspace) remember(dir string) { w.recent = putFirst(w.recent, dir, maxRecent) }

func putFirst(list []string, item string, most int) []string {
	list = slices.Insert(without(list, item), 0, item)
	return list[:min(len(list), most)]
}
