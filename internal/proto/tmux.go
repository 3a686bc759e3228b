package proto

import "berth/internal/store"

// Tmux is a command line of tmux. Its standard output comes as output frames:
//
//	server: TmuxNews{WantsInput}   a command reads the standard input
//	client: TmuxInput...           until one with End
var Tmux = Op[TmuxRequest, TmuxReply]{Name: "tmux", Traits: Traits{Talks: true}}

// TmuxRequest has the words after tmux's own flags, and what those flags said.
type TmuxRequest struct {
	Words     []store.Text `json:"words"`
	CallerDir store.Text   `json:"caller_dir"`
	Vars      []store.Text `json:"vars"`
	// Terminal is the one that the caller is in, if any.
	Terminal string `json:"terminal,omitzero"`
	// Cols and Rows are those of the caller's standard input, if that is a terminal.
	Cols       int        `json:"cols,omitzero"`
	Rows       int        `json:"rows,omitzero"`
	ConfigFile store.Text `json:"config_file,omitzero"`
	Control    bool       `json:"control,omitzero"`
	Separate   bool       `json:"separate,omitzero"`
}

// TmuxNews is a server's note.
type TmuxNews struct {
	WantsInput bool `json:"wants_input,omitzero"`
	// Session is where a control client is, and so where it resumes with another server.
	Session string `json:"session,omitzero"`
}

// TmuxInput is a client's note.
type TmuxInput struct {
	Data []byte `json:"data,omitempty"`
	End  bool   `json:"end,omitzero"`
}

// TmuxReply says how the commands ended.
type TmuxReply struct {
	Code   int        `json:"code"`
	Stderr store.Text `json:"stderr,omitzero"`
	// Attach is the terminal at which the client attaches now, if any.
	Attach string `json:"attach,omitzero"`
	// Stopping has the processes of a server that stops now.
	Stopping []int `json:"stopping,omitempty"`
	// Again says that it has done nothing, and the next server is to be asked.
	Again bool `json:"again,omitzero"`
}
