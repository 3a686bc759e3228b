package tmux

import (
	"maps"
	"time"

	"berth/internal/store"
	"berth/internal/tmux/options"
	"berth/internal/workspace"
	"berth/terminals"
)

// state is what tmux has and the workspace has not. It is stored as it stands here.
type state struct {
	// Global has the options of the server, of all sessions and of all windows, by options.Scope.
	Global      [3]options.Values                     `json:"global"`
	Environment environment                           `json:"environment,omitempty"`
	Sessions    map[workspace.SessionID]*sessionState `json:"sessions"`
	Windows     map[workspace.TabID]*windowState      `json:"windows"`
	Panes       map[terminals.ID]*paneState           `json:"panes"`
	Bindings    []binding                             `json:"bindings,omitempty"`
	Marked      terminals.ID                          `json:"marked,omitzero"`
	ConfigFile  store.Text                            `json:"config_file,omitzero"`
	// ForTmux is set in a separate server that a tmux command started. Only such a one follows exit-empty.
	ForTmux bool `json:"for_tmux,omitzero"`
}

type sessionState struct {
	Options     options.Values `json:"options,omitempty"`
	Environment environment    `json:"environment,omitempty"`
	// Created is when a tmux command first saw the session.
	Created      time.Time `json:"created"`
	LastAttached time.Time `json:"last_attached,omitzero"`
}

type windowState struct {
	// Index holds only while the window is in Session.
	Session workspace.SessionID `json:"session"`
	Index   int                 `json:"index"`
	Options options.Values      `json:"options,omitempty"`
	// Layout is the name of the one chosen last, and Previous the string of what was before.
	Layout   string `json:"layout,omitzero"`
	Previous string `json:"previous,omitzero"`
	// movedAt is its tab's last use before it was moved, which takes it out of its session's history.
	movedAt uint64
}

type paneState struct {
	Options options.Values `json:"options,omitempty"`
	// Made is set if a tmux command made the pane. Global options decide only about such a one.
	Made bool `json:"made,omitzero"`
	// PID is that of the process that a tmux command started, which stays known after its end.
	PID int `json:"pid,omitzero"`
	// killed tells a pane that a command has closed from one whose program has ended.
	killed bool
	// starting is set from the start of its process until remain-on-exit has been applied to that.
	starting bool
}

func newState() *state {
	return &state{
		Sessions: map[workspace.SessionID]*sessionState{}, Windows: map[workspace.TabID]*windowState{}, Panes: map[terminals.ID]*paneState{},
	}
}

// entry returns what a map has for a key, which it adds if need be.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// forgetAllBut drops what belongs to sessions, windows and panes that are gone.
func (s *state) forgetAllBut(w *world) {
	sessions, windows := map[workspace.SessionID]bool{}, map[workspace.TabID]bool{}
	for window := range w.windows() {
		sessions[window.session.ID], windows[window.ID] = true, true
	}
	maps.DeleteFunc(s.Sessions, func(id workspace.SessionID, _ *sessionState) bool { return !sessions[id] })
	maps.DeleteFunc(s.Windows, func(id workspace.TabID, _ *windowState) bool { return !windows[id] })
	maps.DeleteFunc(s.Panes, func(id terminals.ID, _ *paneState) bool { return w.panes[id] == nil })
}
