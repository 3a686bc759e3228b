package workspace

import "slices"

// Chrome is what a person has chosen for the bar and the sidebar. Each client has its own, and starts
// with the last choices that were made in any.
type Chrome struct {
	Bar     Choice `json:"bar,omitzero"`
	Sidebar Choice `json:"sidebar,omitzero"`
	// SidebarWidth is 0 until the sidebar has been resized.
	SidebarWidth int `json:"sidebar_width,omitzero"`
	// Folded are the sessions whose tabs the sidebar leaves out. The slice is never changed in place.
	Folded []SessionID `json:"folded,omitempty"`
}

// Choice overrules an option of the config, until that option is changed.
type Choice struct {
	Visibility Visibility `json:"visibility,omitzero"`
	// Option is the value that was overruled. It is empty until a client has seen the choice.
	Option string `json:"option,omitzero"`
}

// Visibility is whether a part of the screen is shown.
type Visibility string

// The visibilities.
const (
	AsConfigured Visibility = ""
	Shown        Visibility = "on"
	Hidden       Visibility = "off"
)

// Chrome returns what the next client starts with.
func (w *Workspace) Chrome() Chrome {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.chrome
}

// ChangeChrome changes what the next client starts with.
func (w *Workspace) ChangeChrome(change func(*Chrome)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(&w.chrome)
	w.chrome.Folded = slices.DeleteFunc(slices.Clone(w.chrome.Folded), func(id SessionID) bool {
		return w.findSession(func(s *session) bool { return s.id == id }) == nil
	})
	w.tellListeners()
}

// noteOutline follows any change to what a tab's panes are doing. It needs mu held.
func (w *Workspace) noteOutline(t *tab) {
	if t.lead == nil {
		return
	}
	if now := t.outline(); now != t.outlined {
		t.outlined = now
		w.outline++
	}
}
