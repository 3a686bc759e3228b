package proto

import "berth/internal/store"

// The requests about the workspace.
var (
	// Resolve finds what a target names. Other requests take only a terminal's id, so a client asks this first.
	Resolve = Op[ResolveRequest, Resolved]{Name: "resolve", Traits: Traits{Repeatable: true}}
	// Do does an action, and is answered once any shell that it made is ready. Its notes are Remarks.
	Do = Op[DoRequest, DoReply]{Name: "do", key: func(r DoRequest) Key {
		return Key{Env: r.Args["env"], Dir: r.Args["cwd"], CallerDir: r.CallerDir, Vars: r.Vars}
	}}
	// AwaitExit takes a terminal's id, and is answered with the exit code of its program.
	AwaitExit = Op[string, int]{Name: "await-exit", Traits: Traits{Repeatable: true}}
	// ReadTree describes the sessions, their tabs and the tabs' panes.
	ReadTree = Op[None, Tree]{Name: "tree", Traits: Traits{Repeatable: true}}
)

// ResolveRequest is a target as the user wrote it, with what tells the caller's project.
type ResolveRequest struct {
	Target    store.Text `json:"target"`
	CallerDir store.Text `json:"caller_dir,omitzero"`
	Home      store.Text `json:"home,omitzero"`
}

// Location is the JSON of `berth do`.
type Location struct {
	Session  string `json:"session"`
	Tab      string `json:"tab"`
	Terminal string `json:"terminal"`
}

// Level is what a target names.
type Level string

// The levels.
const (
	LevelTerminal Level = "terminal"
	LevelTab      Level = "tab"
	LevelSession  Level = "session"
)

// Resolved is what a target names, and the terminal that stands for it.
type Resolved struct {
	Location
	Level Level `json:"level"`
}

// DoRequest is an action with its arguments by name, the target among them.
type DoRequest struct {
	Action    string                `json:"action"`
	Args      map[string]store.Text `json:"args,omitzero"`
	CallerDir store.Text            `json:"caller_dir,omitzero"`
	Vars      []store.Text          `json:"vars,omitzero"`
	Inside    Inside                `json:"inside,omitzero"`
}

// DoReply says where an action took place, and whether it made the terminal there.
type DoReply struct {
	Location
	Made bool `json:"made,omitzero"`
}

// Tree is the JSON of `berth tree`. Its text is valid UTF-8.
type Tree struct {
	Sessions []TreeSession `json:"sessions"`
}

// TreeSession is a session of a Tree.
type TreeSession struct {
	ID     string    `json:"id"`
	Name   string    `json:"name"`
	Root   string    `json:"root"`
	Branch string    `json:"branch"`
	Tabs   []TreeTab `json:"tabs"`
	// HiddenFloats are in no tab until they are shown.
	HiddenFloats []TreePane `json:"hidden_floats,omitempty"`
	// Status is that of its most urgent pane, and a tab's likewise. It is left out if there is none.
	Status *Status `json:"status,omitzero"`
}

// TreeTab is a tab of a Tree.
type TreeTab struct {
	ID     string     `json:"id"`
	Number int        `json:"number"`
	Name   string     `json:"name"`
	Zoomed bool       `json:"zoomed"`
	Synced bool       `json:"synced,omitzero"`
	Panes  []TreePane `json:"panes"`
	Status *Status    `json:"status,omitzero"`
}

// TreePane is a pane of a Tree.
type TreePane struct {
	Terminal string  `json:"terminal"`
	Name     string  `json:"name"`
	X        int     `json:"x"`
	Y        int     `json:"y"`
	Cols     int     `json:"cols"`
	Rows     int     `json:"rows"`
	Focused  bool    `json:"focused"`
	Floating bool    `json:"floating"`
	Status   *Status `json:"status,omitzero"`
}
